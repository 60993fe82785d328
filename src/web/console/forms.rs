//! The forms that a draft makes: listed, previewed and published.

use actix_web::HttpResponse;
use serde_json::json;

use super::form::Form;
use super::readiness::Readiness;
use super::table::Table;
use super::visit::StudyVisit;
use crate::accounts::Role;
use crate::definition::State;
use crate::digest;
use crate::error::{Error, Result};
use crate::study::publishing;
use crate::web::aside;
use crate::web::preview::{self, Steps};

pub fn routes(table: &mut Table) {
    table.open_to(Role::Analyst).get("/forms", list).get("/forms/{form}/{page}", preview);
    table.open_to(Role::Organiser).get("/publish", review).post("/publish", publish);
}

async fn list(visit: StudyVisit) -> Result<HttpResponse> {
    let readiness = Readiness::of(&visit).await?;
    let publications = visit.store().read().await?.publications(visit.study().id).await?;
    let versions: Vec<_> =
        publications.iter().rev().map(|it| json!({ "version": it.version, "at": it.published_at })).collect();
    visit.page("study/forms", json!({ "readiness": readiness, "versions": versions })).await
}

/// Page 0 is the consent page.
async fn preview(visit: StudyVisit) -> Result<HttpResponse> {
    let Some(composition) = Readiness::of(&visit).await?.composition else {
        return Ok(visit.redirect("/forms"));
    };
    let (name, page) = (visit.part("form"), visit.number::<usize>("page")?);
    let composed = composition.forms.iter().find(|it| it.name == name && page <= it.form.pages.len());
    let form =
        &composed.ok_or_else(|| Error::NotFound("the study has no such form or page.".to_owned()))?.form;
    let exit = format!("{}/forms", visit.home());
    let address = |page: usize| format!("{exit}/{name}/{page}");
    let (previous, next) = (page.checked_sub(1), (page < form.pages.len()).then(|| page + 1));
    let steps = Steps { previous: previous.map(address), next: next.map(address), exit };
    let consent = &visit.study().draft.definition.consent;
    let html = preview::one_page(&visit.server.templates, consent, form, previous, steps)?;
    Ok(HttpResponse::Ok().content_type("text/html; charset=utf-8").body(html))
}

async fn review(visit: StudyVisit) -> Result<HttpResponse> {
    show_review(&visit, Readiness::of(&visit).await?, &Form::default()).await
}

async fn publish(visit: StudyVisit, mut form: Form) -> Result<HttpResponse> {
    let (study, readiness) = (visit.study(), Readiness::of(&visit).await?);
    match &readiness.composition {
        None => form.refuse("", "nothing was published."),
        Some(_) if form.text("draft") != fingerprint(&visit)? => {
            form = Form::default();
            form.refuse("", "the study changed after you opened this page. Look it over again.");
        }
        Some(composition) if !composition.checks.is_empty() && !form.is_ticked("reviewed") => {
            form.refuse("reviewed", "read the attention checks, and tick the box to say that they are fair.");
        }
        Some(_) => {}
    }
    if !form.is_sound() {
        return show_review(&visit, readiness, &form).await;
    }
    let (store, draft, now) = (visit.store().clone(), study.draft.clone(), visit.now);
    let published = aside::run(async move || publishing::publish(&store, &draft, now).await).await?;
    let version = published.version;
    if !published.new_version {
        return visit
            .flash(&format!("Nothing had changed, so participants still get version {version}."), "")
            .await;
    }
    let outlook = match study.state {
        State::Draft => "The study is open: give out a cohort's link.".to_owned(),
        State::Open => "Those under way keep the version they began with.".to_owned(),
        state => format!("The study is still {}.", state.as_str()),
    };
    visit
        .done(
            &format!("published version {version}"),
            &format!("Version {version} is published. {outlook}"),
            "",
        )
        .await
}

async fn show_review(visit: &StudyVisit, readiness: Readiness, form: &Form) -> Result<HttpResponse> {
    let checks = readiness.composition.iter().flat_map(|composition| &composition.checks);
    let checks: Vec<_> = checks.map(|check| json!({ "about": check, "stimulus": check.stimulus })).collect();
    let contact = &visit.study().draft.definition.contact;
    let view =
        json!({ "readiness": readiness, "checks": checks, "contact": contact, "draft": fingerprint(visit)? });
    visit.form_page("study/publish", view, form).await
}

/// What is published must be what was looked over.
fn fingerprint(visit: &StudyVisit) -> Result<String> {
    Ok(digest::of(&serde_json::to_string(&visit.study().draft).map_err(Error::internal)?))
}
