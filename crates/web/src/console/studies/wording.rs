//! A study's title, contact, consent text and instructions.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::design::drafting;
use tacit_app::studies::design::editing::DraftChange;
use tacit_base::error::Result;
use tacit_forms::definition::{Definition, Draft, MAX_PROSE_CHARS, MAX_TITLE_CHARS};

use super::readiness::Readiness;
use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Organiser).get("/wording", page).post("/wording", save);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, &stored(&request.study().draft)?.seen()).await
}

fn stored(draft: &Draft) -> Result<FormState> {
    let Definition { title, contact, consent, instructions, .. } = &draft.definition;
    let mut form =
        FormState::default().with("title", title).with("contact", contact).with("consent", consent);
    for section in drafting::template(draft)?.sections {
        let id = section.id.get_ref();
        form = form.with(&field(id), instructions.get(id).unwrap_or(&section.instructions));
    }
    Ok(form)
}

async fn save(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    form.merge_stored(&stored(&request.study().draft)?);
    let title = form.required("title", "a title", MAX_TITLE_CHARS);
    let contact = form.limited("contact", MAX_TITLE_CHARS);
    let consent = form.required("consent", "a consent text", MAX_PROSE_CHARS);
    let mut instructions = BTreeMap::new();
    for section in drafting::template(&request.study().draft)?.sections {
        let text = form.limited(&field(section.id.get_ref()), MAX_PROSE_CHARS);
        if !text.is_empty() && text != section.instructions.trim() {
            instructions.insert(section.id.into_inner(), text);
        }
    }

    let saved = request.edit_draft(&mut form, DraftChange::Wording, |draft| {
        draft.definition = Definition { title, contact, consent, instructions, ..draft.definition.clone() };
        Ok(())
    });
    if saved.await? {
        return request.flash("The wording is saved.", "/wording").await;
    }
    show(&request, &form).await
}

async fn show(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    let draft = &request.study().draft;
    let sections = drafting::template(draft)?.sections.into_iter().map(|section| {
        let id = section.id.get_ref();
        let is_edited = draft.definition.instructions.contains_key(id);
        json!({ "field": field(id), "title": section.title, "edited": is_edited })
    });
    let view =
        json!({ "sections": sections.collect::<Vec<_>>(), "readiness": Readiness::load(request).await? });
    request.form_page("study/wording", view, form).await
}

fn field(section: &str) -> String {
    format!("instructions-{section}")
}
