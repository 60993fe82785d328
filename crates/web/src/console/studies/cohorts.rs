//! Cohorts: their settings, their links, and their lists.

mod importing;
mod lists;
mod panel;
mod paying;
mod rehearsal;
mod settings;

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::design::editing;
use tacit_app::studies::fieldwork::{cohorts, recruitment};
use tacit_base::error::{ErrorKind, Result};
use tacit_forms::definition::{Cohort, CohortKind, PROLIFIC_REVIEW_DAYS, PanelSettings};
use tacit_store::studies::cohorts::StoredCohort;

use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Organiser)
        .get("/cohorts", list)
        .get("/cohorts/new", new_page)
        .post("/cohorts/new", add)
        .get("/cohort/{cohort}", page)
        .get("/cohort/{cohort}/settings", settings_page)
        .post("/cohort/{cohort}/settings", change)
        .post("/cohort/{cohort}/remove", remove)
        .get("/cohort/{cohort}/panel", panel::page)
        .post("/cohort/{cohort}/panel", panel::excuse)
        .post("/cohort/{cohort}/simulate", rehearsal::simulate)
        .post("/cohort/{cohort}/clear", rehearsal::clear)
        .upload("/cohort/{cohort}/invitations", lists::MAX_FILE_MEBIBYTES, lists::invite)
        .get("/cohort/{cohort}/invitations", lists::links)
        .get("/cohort/{cohort}/payments", paying::list)
        .upload("/cohort/{cohort}/submissions", lists::MAX_FILE_MEBIBYTES, paying::import)
        .post("/cohort/{cohort}/bonuses", paying::record_round)
        .post("/cohort/{cohort}/bonuses/{round}/cancel", paying::cancel_round);
    importing::routes(table);
}

/// What any member may know of a cohort, and for organisers the link that everyone in it uses.
pub fn about(request: &StudyRequest, cohort: &Cohort, link: &str) -> Value {
    let simulated = cohort.kind == CohortKind::Simulated;
    let shows_link = request.may_organise() && cohort.has_shared_link();
    json!({
        "name": cohort.name,
        "simulated": simulated,
        "entry": cohort.entry,
        "quota": cohort.quota,
        "adaptive": cohort.adaptive,
        "panel": cohort.panel.map(PanelSettings::in_words),
        "opens": cohort.opens.map(|opens| opens.start()).filter(|&start| start > request.now),
        "closes": cohort.closes.map(|closes| closes.end()),
        "has_closed": cohort.closes.is_some_and(|closes| closes.end() <= request.now),
        "link": shows_link.then(|| request.site().cohort_link(link, cohort)),
    })
}

async fn list(request: StudyRequest) -> Result<HttpResponse> {
    let cohorts = cohorts::list(request.store(), request.actor(), request.study()).await?;
    let cohorts: Vec<Value> = cohorts.iter().map(|it| about(&request, &it.settings, &it.link)).collect();
    request.page("study/cohorts", json!({ "cohorts": cohorts })).await
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, &stored(&request).await?, &request.query()?.over(rehearsal::usual_form(&request))).await
}

async fn show(request: &StudyRequest, stored: &StoredCohort, form: &FormState) -> Result<HttpResponse> {
    let cohort = &stored.settings;
    let overview = cohorts::overview(request.store(), request.study(), stored, request.now).await?;

    let view = json!({
        "about": about(request, cohort, &stored.link),
        "settings": cohort,
        "id_parameter": recruitment::id_parameter(cohort),
        "is_local": request.site().is_local(),
        "invited": overview.invited,
        "used": overview.is_used,
        "rehearsal": overview.rehearsal,
        "warnings": overview.warnings,
        "description": overview.description,
        "minutes": overview.minutes,
        "is_measured": overview.is_measured,
        "is_paid": cohort.is_paid(),
        "base_pay": cohort.pay.map(|pay| cohort.money(pay)),
        "pay_rate": overview.pay_rate,
        "review_days": PROLIFIC_REVIEW_DAYS,
        "pay": paying::view(&overview.ledger, cohort),
    });
    request.form_page("study/cohort", view, form).await
}

async fn new_page(request: StudyRequest) -> Result<HttpResponse> {
    show_settings(&request, None, &settings::to_form(&Cohort::default())).await
}

async fn settings_page(request: StudyRequest) -> Result<HttpResponse> {
    let cohort = stored(&request).await?.settings;
    show_settings(&request, Some(&cohort), &settings::to_form(&cohort).seen()).await
}

async fn add(request: StudyRequest, form: FormState) -> Result<HttpResponse> {
    save(&request, None, form).await
}

async fn change(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let cohort = stored(&request).await?.settings;
    form.merge_stored(&settings::to_form(&cohort));
    save(&request, Some(&cohort), form).await
}

async fn save(request: &StudyRequest, stored: Option<&Cohort>, mut form: FormState) -> Result<HttpResponse> {
    let cohort = settings::from_form(&mut form, stored)?;
    settings::check(&mut form, &cohort);
    if form.is_valid() && request.study().draft.definition.lacks_contact_for(&cohort) {
        form.refuse(
            "pay",
            "a paid study needs a contact. Give it one under Questionnaire, Wording, and then state the pay.",
        );
    }
    if form.is_valid() {
        match put(request, stored, &cohort).await {
            Err(error) if error.kind() == ErrorKind::Invalid => form.refuse("name", error.problem()),
            Err(other) => return Err(other),
            Ok(()) => {
                return request.flash("The cohort is saved.", &format!("/cohort/{}", cohort.name)).await;
            }
        }
    }
    show_settings(request, stored, &form).await
}

/// Adds `cohort`, or has it replace `read` unless someone has changed that since.
async fn put(request: &StudyRequest, read: Option<&Cohort>, cohort: &Cohort) -> Result<()> {
    let Some(read) = read else {
        return cohorts::add(request.store(), request.actor(), request.study(), cohort, request.now).await;
    };

    let replace = |stored: &mut Cohort| {
        if stored != read && stored != cohort {
            return Err(editing::edit_conflict());
        }
        stored.clone_from(cohort);
        Ok(())
    };
    cohorts::change(request.store(), request.actor(), request.study(), &cohort.name, replace, request.now)
        .await
}

async fn show_settings(
    request: &StudyRequest,
    stored: Option<&Cohort>,
    form: &FormState,
) -> Result<HttpResponse> {
    let is_sampled = request.study().draft.definition.sample.is_some();
    let view = json!({ "name": stored.map(|cohort| &cohort.name), "is_sampled": is_sampled });
    request.form_page("study/cohort_settings", view, form).await
}

async fn remove(request: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let name = request.part("cohort");
    cohorts::remove(request.store(), request.actor(), request.study(), name, request.now).await?;
    request.flash(&format!("The cohort `{name}` is removed."), "/cohorts").await
}

async fn stored(request: &StudyRequest) -> Result<StoredCohort> {
    cohorts::named(request.store(), request.actor(), request.study(), request.part("cohort")).await
}
