//! Making a study, its wording and design, and closing or deleting it.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::{Actor, Role, members};
use tacit_app::workbench::annotation;
use tacit_app::workbench::annotation::{MAX_PER_DOCUMENT, Settings};
use tacit_app::workbench::rules::{BUILT_IN, Version};
use tacit_base::error::Result;
use tacit_forms::definition::{MAX_PROSE_CHARS, MAX_TITLE_CHARS};
use tacit_items::adjudication::assignment::Design;

use super::Open;
use crate::console::erasing::with_traces;
use crate::console::form::Form;
use crate::console::request::Visit;

pub async fn ask_new(visit: Visit) -> Result<HttpResponse> {
    new_page(&visit, &filled(&tacit_app::workbench::annotation::starter_settings()).with("rules", BUILT_IN))
        .await
}

pub async fn create(visit: Visit, mut form: Form) -> Result<HttpResponse> {
    let (name, settings) = (form.name("name", "study"), read(&mut form)?);
    let rules = Version::find(&mut visit.store().read().await?, form.text("rules")).await;
    if let Some(rules) = form.accept("rules", rules)?.filter(|_| form.is_sound()) {
        let made =
            annotation::create(visit.store(), &name, &settings, &rules, Some(visit.who.id), visit.now).await;
        if let Some(study) = form.accept("name", made)? {
            return Open { visit, study }
                .done("created it", "The study is made. Add its documents next.", "/documents")
                .await;
        }
    }
    new_page(&visit, &form).await
}

pub async fn ask(open: Open) -> Result<HttpResponse> {
    open.page("settings", json!({}), &filled(&open.study.settings).seen()).await
}

pub async fn save(open: Open, mut form: Form) -> Result<HttpResponse> {
    let mut reading = Ok(());
    annotation::change(open.visit.store(), open.study.id, |study| {
        form.catch_up(&filled(&study.settings));
        reading = read(&mut form).map(|settings| {
            if form.is_sound() {
                study.settings = Settings { questionnaire: study.settings.questionnaire.take(), ..settings };
            }
        });
    })
    .await?;
    reading?;
    if !form.is_sound() {
        return open.page("settings", json!({}), &form).await;
    }
    open.done("changed the settings", "The settings are saved.", "").await
}

pub async fn set_state(open: Open, form: Form) -> Result<HttpResponse> {
    let closed_at = form.is_ticked("close").then_some(open.visit.now);
    annotation::change(open.visit.store(), open.study.id, |study| study.closed_at = closed_at).await?;
    match closed_at {
        Some(_) => open.done("closed it", "The study is closed. Its links open no more work.", "").await,
        None => open.done("opened it again", "The study is open again.", "").await,
    }
}

pub async fn delete(open: Open) -> Result<HttpResponse> {
    let traces = annotation::delete(open.visit.store(), &open.study).await?;
    open.audit("deleted it").await?;
    open.visit.flash(&with_traces("The study is deleted.", &traces), "/annotations").await
}

pub async fn offer(open: Open) -> Result<HttpResponse> {
    let Open { visit, study } = &open;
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

async fn new_page(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    let stored = visit.store().read().await?.rule_bases().await?.into_iter();
    let stored = stored
        .map(|it| [format!("{}@{}", it.name, it.number), format!("{}, version {}", it.name, it.number)]);
    let rules: Vec<_> = [[BUILT_IN.to_owned(), "Built-in".to_owned()]].into_iter().chain(stored).collect();
    visit.form_page("annotation/new", json!({ "rules": rules }), form).await
}

fn filled(Settings { title, instructions, consent, contact, design, .. }: &Settings) -> Form {
    let form =
        Form::default().with("title", title).with("instructions", instructions).with("consent", consent);
    let form =
        form.with("contact", contact).with("per_document", design.per_document).with("seed", design.seed);
    form.with_any("conditions", json!(design.conditions).as_str())
}

fn read(form: &mut Form) -> Result<Settings> {
    Ok(Settings {
        title: form.required("title", "a title", MAX_TITLE_CHARS),
        design: Design {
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
