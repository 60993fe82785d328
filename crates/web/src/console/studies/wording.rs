//! A study's language, title, contact, consent text, debrief and instructions.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::design::editing::DraftChange;
use tacit_app::studies::design::{drafting, languages};
use tacit_base::error::Result;
use tacit_forms::definition::{Definition, Draft, MAX_PROSE_CHARS, MAX_TITLE_CHARS};

use super::language_choice;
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
    let Definition { language, title, contact, consent, instructions, .. } = &draft.definition;
    let mut form =
        FormState::default().with("title", title).with("contact", contact).with("consent", consent);
    let Definition { approval, debrief, retention, count_activity, .. } = &draft.definition;
    form = form.with("approval", approval).with("debrief", debrief).with("retention", retention);
    form = form.ticked("count_activity", *count_activity);
    form = form.with(language_choice::FIELD, language.as_deref().unwrap_or_default());
    for section in drafting::template(draft)?.sections {
        let id = section.id.get_ref();
        form = form.with(&field(id), instructions.get(id).unwrap_or(&section.instructions));
    }
    Ok(form)
}

async fn save(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    form.merge_stored(&stored(&request.study().draft)?);
    let language = language_choice::read(&mut form);
    let title = form.required("title", "a title", MAX_TITLE_CHARS);
    let contact = form.limited("contact", MAX_TITLE_CHARS);
    let consent = form.required("consent", "a consent text", MAX_PROSE_CHARS);
    let approval = form.limited("approval", MAX_TITLE_CHARS);
    let debrief = form.limited("debrief", MAX_PROSE_CHARS);
    let retention = form.limited("retention", MAX_PROSE_CHARS);
    let count_activity = form.is_ticked("count_activity");
    let mut instructions = BTreeMap::new();
    for section in drafting::template(&request.study().draft)?.sections {
        let text = form.limited(&field(section.id.get_ref()), MAX_PROSE_CHARS);
        if !text.is_empty() && text != section.instructions.trim() {
            instructions.insert(section.id.into_inner(), text);
        }
    }

    let saved = request.edit_draft(&mut form, DraftChange::Wording, |draft| {
        draft.definition = Definition {
            title,
            contact,
            consent,
            approval,
            debrief,
            retention,
            count_activity,
            instructions,
            ..draft.definition.clone()
        };
        if draft.definition.language != language {
            draft.definition.language = language;
            languages::translate_defaults(draft)?;
        }
        Ok(())
    });
    if saved.await? {
        return request.flash("The wording is saved.", "/wording").await;
    }
    show(&request, &form).await
}

async fn show(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    let draft = &request.study().draft;
    let template = drafting::template(draft)?;
    let sections = template.sections.iter().map(|section| {
        let id = section.id.get_ref();
        let is_edited = draft.definition.instructions.contains_key(id);
        json!({ "field": field(id), "title": section.title, "edited": is_edited })
    });
    let language = draft.definition.language.as_deref();
    let view = json!({
        "sections": sections.collect::<Vec<_>>(),
        "languages": language_choice::options(language)?,
        // A choice that has no effect must still be there to take back.
        "has_languages": languages::can_choose(draft) || language.is_some(),
        "form_language": template.language.get_ref(),
        "language_warnings": languages::warnings(draft, &template)?,
        "readiness": Readiness::at_a_glance(request).await?,
    });
    request.form_page("study/wording", view, form).await
}

fn field(section: &str) -> String {
    format!("instructions-{section}")
}
