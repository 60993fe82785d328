//! The forms that a draft makes: listed, previewed and published.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::design::sources;
use tacit_app::studies::versions::change_impact::{ALL, ChangeChoices, ChangeImpact};
use tacit_app::studies::versions::publishing;
use tacit_app::studies::versions::publishing::PreparedDraft;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_forms::definition::StudyState;
use tacit_forms::lineage::VersionChange;
use tacit_store::studies::packed_form::PackedForm;

use super::readiness::Readiness;
use super::versions;
use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::preview::PreviewLinks;
use crate::{offload, preview};

/// Begins the name of the field that decides about a change.
const CHANGE: &str = "change-";
/// The ids of the changes that the page listed. One more field decides about all the others.
const LISTED: &str = "listed";
const MAX_LISTED: usize = 30;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("/forms", list).get("/forms/{form}/{page}", preview);
    table.open_to(Role::Organiser).get("/publish", review).post("/publish", publish);
}

async fn list(request: StudyRequest) -> Result<HttpResponse> {
    let readiness = Readiness::load(&request).await?;
    request.page("study/forms", json!({ "readiness": readiness })).await
}

/// Page 0 is the consent page.
async fn preview(request: StudyRequest) -> Result<HttpResponse> {
    let readiness = Readiness::load(&request).await?;
    let Some(composition) = &readiness.composition else {
        return Ok(request.redirect("/forms"));
    };
    let name = request.part("form");
    let page = request.number::<usize>("page")?;
    let composed = composition.forms.iter().find(|it| it.outline.name == name).map(PackedForm::unpack);
    let composed = composed.transpose()?.filter(|it| page <= it.form.pages.len());
    let form = &composed.ok_or_else(|| Error::not_found("the study has no such form or page."))?.form;
    let exit = format!("{}/forms", request.home());
    let address = |page: usize| format!("{exit}/{name}/{page}");
    let previous = page.checked_sub(1);
    let next = (page < form.pages.len()).then(|| page + 1);
    let steps = PreviewLinks { previous: previous.map(address), next: next.map(address), exit };
    let html = preview::one_page(&request.server.templates, &composition.consent, form, previous, steps)?;
    Ok(HttpResponse::Ok().content_type("text/html; charset=utf-8").body(html))
}

async fn review(request: StudyRequest) -> Result<HttpResponse> {
    show_review(&request, FormState::default()).await
}

async fn publish(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    if form.text("draft") != fingerprint(&request)? {
        form = FormState::default();
        form.refuse("", "nothing was published: the study changed after you opened this page. Look again.");
        return show_review(&request, form).await;
    }

    let choices = choices(&mut form);
    if !form.is_valid() {
        return show_review(&request, form).await;
    }
    let Some(mut prepared) = form.accept("", prepare(&request, choices).await)? else {
        return show_review(&request, form).await;
    };

    if let Some(change) = prepared.impact.undecided().next() {
        let is_listed = form.text(LISTED).contains(&change.id);
        let field = if is_listed { format!("{CHANGE}{}", change.id) } else { format!("{CHANGE}{ALL}") };
        form.refuse(&field, "say what becomes of the earlier answers.");
    }
    if !prepared.composition.checks.is_empty() && !form.is_ticked("reviewed") {
        form.refuse("reviewed", "read the attention checks, and tick the box to say that they are fair.");
    }
    if !form.is_valid() {
        return show_review(&request, form).await;
    }

    let publishing = request
        .requester()
        .run(async move |store, actor, now| Ok((prepared.publish(store, actor, None, now).await?, prepared)));
    let Some((published, prepared)) = form.accept("", publishing.await)? else {
        return show_review(&request, form).await;
    };
    let version = published.version;
    if !published.new_version {
        return request
            .flash(&format!("Nothing had changed, so participants still get version {version}."), "")
            .await;
    }

    let outlook = match request.study().state {
        StudyState::Draft => "The study is open: give out a cohort's link.".to_owned(),
        StudyState::Open => "Those under way keep the version they began with.".to_owned(),
        state => format!("The study is still {}.", state.as_str()),
    };
    let participants = prepared.impact.participants.in_words().map(|sentence| format!(" {sentence}"));
    let message = format!("Version {version} is published. {outlook}{}", participants.unwrap_or_default());
    request.flash(&message, "").await
}

async fn prepare(request: &StudyRequest, choices: ChangeChoices) -> Result<PreparedDraft> {
    let store = request.store().clone();
    let study = request.study().clone();
    let is_large = sources::is_large(&store, &study.draft).await?;
    let work = async move || publishing::prepare(&store, study.draft.clone(), Some(study), &choices).await;
    offload::by_size(is_large, work).await
}

fn choices(form: &mut FormState) -> ChangeChoices {
    let mut choices = ChangeChoices::default();
    for (change, _) in form.starting_with(CHANGE) {
        if let Ok(decision) = form.choice(&format!("{CHANGE}{change}")) {
            choices.add(change, decision);
        }
    }
    versions::read_lists(form, &mut choices);
    choices
}

async fn show_review(request: &StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let readiness = Readiness::load(request).await?;
    let checks = readiness.composition.iter().flat_map(|composition| &composition.checks);
    let checks: Vec<_> = checks.map(|check| json!({ "about": check, "stimulus": check.stimulus })).collect();

    let mut impact = ChangeImpact::default();
    if readiness.composition.is_some() && readiness.unpublished && request.study().version > 0 {
        let prepared = form.accept("", prepare(request, ChangeChoices::default()).await)?;
        impact = prepared.map(|prepared| prepared.impact).unwrap_or_default();
    }
    let mut changes: Vec<&VersionChange> = impact.changes.iter().collect();
    changes.sort_by_key(|change| change.awaits_decision);
    let unlisted = changes.split_off(changes.len().min(MAX_LISTED)).len();
    for change in &changes {
        let usual = json!(change.effective_decision());
        form = form.over(FormState::default().with_any(&format!("{CHANGE}{}", change.id), usual.as_str()));
    }

    let view = json!({
        "readiness": readiness,
        "checks": checks,
        "contact": request.study().draft.definition.contact,
        "draft": fingerprint(request)?,
        "changes": changes.iter().copied().map(versions::about).collect::<Vec<_>>(),
        "unlisted": unlisted,
        "participants": impact.participants.in_words(),
    });
    request.form_page("study/publish", view, &form).await
}

/// What is published must be what was looked over.
fn fingerprint(request: &StudyRequest) -> Result<String> {
    Ok(digest::sha256_hex(&serde_json::to_string(&request.study().draft).map_err(Error::internal)?))
}
