//! Making a study, its wording and design, and closing or deleting it.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::workbench::annotation::{AnnotationSettings, MAX_PER_DOCUMENT};
use tacit_app::workbench::rules::BUILT_IN;
use tacit_app::workbench::{annotation, rules};
use tacit_base::error::Result;
use tacit_forms::definition::{MAX_PROSE_CHARS, MAX_TITLE_CHARS};
use tacit_items::adjudication::assignment::AssignmentDesign;

use super::AnnotationRequest;
use crate::console::erasing::with_traces;
use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;

pub async fn ask_new(request: ConsoleRequest) -> Result<HttpResponse> {
    new_page(&request, &filled(&annotation::starter_settings()).with("rules", BUILT_IN)).await
}

pub async fn create(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = form.name("name", "study");
    let settings = read(&mut form)?;
    let rules = rules::named(request.store(), form.text("rules")).await;

    if let Some(rules) = form.accept("rules", rules)?
        && form.is_valid()
    {
        let actor = request.actor();
        let made = annotation::create(request.store(), actor, &name, &settings, &rules, request.now).await;
        if let Some(study) = form.accept("name", made)? {
            let path = format!("/annotation/{}/documents", study.name);
            return request.flash("The study is made. Add its documents next.", &path).await;
        }
    }
    new_page(&request, &form).await
}

pub async fn ask(request: ConsoleRequest) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    current.page("settings", json!({}), &filled(&current.study.settings).seen()).await
}

pub async fn save(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let change = |stored: AnnotationSettings| {
        form.merge_stored(&filled(&stored));
        let typed = read(&mut form)?;
        if !form.is_valid() {
            return Ok(None);
        }
        Ok(Some(AnnotationSettings { questionnaire: stored.questionnaire, ..typed }))
    };
    annotation::change_settings(current.store, current.actor, &current.study, change, request.now).await?;

    if !form.is_valid() {
        return current.page("settings", json!({}), &form).await;
    }
    current.flash("The settings are saved.", "").await
}

pub async fn set_state(request: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let is_closed = form.is_ticked("close");
    annotation::set_closed(current.store, current.actor, &current.study, is_closed, request.now).await?;

    let news = if is_closed {
        "The study is closed. Its links open no more work."
    } else {
        "The study is open again."
    };
    current.flash(news, "").await
}

pub async fn delete(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let (_, traces) = annotation::delete(current.store, current.actor, &current.study, request.now).await?;
    request.flash(&with_traces("The study is deleted.", &traces), "/annotations").await
}

pub async fn offer_questionnaire(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    annotation::offer_questionnaire(current.store, current.actor, &current.study, request.now).await?;
    current.flash("Annotators are now offered the questionnaire.", "").await
}

async fn new_page(request: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let stored = rules::list(request.store()).await?.into_iter();
    let stored = stored
        .map(|it| [format!("{}@{}", it.name, it.number), format!("{}, version {}", it.name, it.number)]);
    let rules: Vec<_> = [[BUILT_IN.to_owned(), "Built-in".to_owned()]].into_iter().chain(stored).collect();
    request.form_page("annotation/new", json!({ "rules": rules }), form).await
}

fn filled(
    AnnotationSettings { title, instructions, consent, contact, design, .. }: &AnnotationSettings,
) -> FormState {
    let form =
        FormState::default().with("title", title).with("instructions", instructions).with("consent", consent);
    let form =
        form.with("contact", contact).with("per_document", design.per_document).with("seed", design.seed);
    form.with_any("conditions", json!(design.conditions).as_str())
}

fn read(form: &mut FormState) -> Result<AnnotationSettings> {
    Ok(AnnotationSettings {
        title: form.required("title", "a title", MAX_TITLE_CHARS),
        design: AssignmentDesign {
            per_document: form.whole("per_document", 1..=MAX_PER_DOCUMENT),
            conditions: form.choice("conditions")?,
            seed: form.whole("seed", 0..=u64::MAX),
        },
        instructions: form.required("instructions", "the instructions", MAX_PROSE_CHARS),
        consent: form.required("consent", "the consent text", MAX_PROSE_CHARS),
        contact: form.limited("contact", MAX_TITLE_CHARS),
        questionnaire: None,
    })
}
