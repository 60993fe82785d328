//! Making a study, its wording and design, and closing or deleting it.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::{Actor, Role, members};
use tacit_app::workbench::annotation;
use tacit_app::workbench::annotation::{AnnotationSettings, MAX_PER_DOCUMENT};
use tacit_app::workbench::rules::{BUILT_IN, RuleBaseVersion};
use tacit_base::error::Result;
use tacit_forms::definition::{MAX_PROSE_CHARS, MAX_TITLE_CHARS};
use tacit_items::adjudication::assignment::AssignmentDesign;

use super::AnnotationRequest;
use crate::console::erasing::with_traces;
use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;

pub async fn ask_new(visit: ConsoleRequest) -> Result<HttpResponse> {
    new_page(&visit, &filled(&tacit_app::workbench::annotation::starter_settings()).with("rules", BUILT_IN))
        .await
}

pub async fn create(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let (name, settings) = (form.name("name", "study"), read(&mut form)?);
    let rules = RuleBaseVersion::find(&mut visit.store().read().await?, form.text("rules")).await;
    if let Some(rules) = form.accept("rules", rules)?.filter(|_| form.is_valid()) {
        let made =
            annotation::create(visit.store(), &name, &settings, &rules, Some(visit.who.id), visit.now).await;
        if let Some(study) = form.accept("name", made)? {
            return AnnotationRequest { visit, study }
                .done("created it", "The study is made. Add its documents next.", "/documents")
                .await;
        }
    }
    new_page(&visit, &form).await
}

pub async fn ask(open: AnnotationRequest) -> Result<HttpResponse> {
    open.page("settings", json!({}), &filled(&open.study.settings).seen()).await
}

pub async fn save(open: AnnotationRequest, mut form: FormState) -> Result<HttpResponse> {
    let mut reading = Ok(());
    annotation::change(open.visit.store(), open.study.id, |study| {
        form.merge_stored(&filled(&study.settings));
        reading = read(&mut form).map(|settings| {
            if form.is_valid() {
                study.settings =
                    AnnotationSettings { questionnaire: study.settings.questionnaire.take(), ..settings };
            }
        });
    })
    .await?;
    reading?;
    if !form.is_valid() {
        return open.page("settings", json!({}), &form).await;
    }
    open.done("changed the settings", "The settings are saved.", "").await
}

pub async fn set_state(open: AnnotationRequest, form: FormState) -> Result<HttpResponse> {
    let closed_at = form.is_ticked("close").then_some(open.visit.now);
    annotation::change(open.visit.store(), open.study.id, |study| study.closed_at = closed_at).await?;
    match closed_at {
        Some(_) => open.done("closed it", "The study is closed. Its links open no more work.", "").await,
        None => open.done("opened it again", "The study is open again.", "").await,
    }
}

pub async fn delete(open: AnnotationRequest) -> Result<HttpResponse> {
    let traces = annotation::delete(open.visit.store(), &open.study).await?;
    open.audit("deleted it").await?;
    open.visit.flash(&with_traces("The study is deleted.", &traces), "/annotations").await
}

pub async fn offer(open: AnnotationRequest) -> Result<HttpResponse> {
    let AnnotationRequest { visit, study } = &open;
    if study.settings.questionnaire.is_none() {
        let (asking, actor) = (
            annotation::offer_questionnaire(visit.store(), study, visit.now).await?,
            Actor::Account(&visit.who),
        );
        members::set_role(visit.store(), actor, &asking, &visit.who, Some(Role::Owner), visit.now).await?;
    }
    open.done("offered the usability questionnaire", "Annotators are now offered the questionnaire.", "")
        .await
}

async fn new_page(visit: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let stored = visit.store().read().await?.rule_bases().await?.into_iter();
    let stored = stored
        .map(|it| [format!("{}@{}", it.name, it.number), format!("{}, version {}", it.name, it.number)]);
    let rules: Vec<_> = [[BUILT_IN.to_owned(), "Built-in".to_owned()]].into_iter().chain(stored).collect();
    visit.form_page("annotation/new", json!({ "rules": rules }), form).await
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
