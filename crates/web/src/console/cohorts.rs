//! Cohorts: their settings, their links, and their lists.

mod importing;
mod lists;
mod rehearsal;
mod settings;

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::{drafting, payments, recruitment, simulation};
use tacit_base::error::{ErrorKind, Result};
use tacit_forms::definition::{Cohort, Draft};
use tacit_forms::observations::CohortKind;
use tacit_store::cohorts::StoredCohort;

use super::form::FormState;
use super::router::ConsoleRouter;
use crate::console::request::StudyRequest;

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
        .post("/cohort/{cohort}/simulate", rehearsal::simulate)
        .post("/cohort/{cohort}/clear", rehearsal::clear)
        .upload("/cohort/{cohort}/invitations", lists::MAX_FILE_MEBIBYTES, lists::invite)
        .get("/cohort/{cohort}/invitations", lists::links)
        .get("/cohort/{cohort}/payments", lists::payments);
    importing::routes(table);
}

/// What any member may know of a cohort, and for organisers the link that everyone in it uses.
pub fn about(visit: &StudyRequest, cohort: &Cohort, link: &str) -> Value {
    let simulated = cohort.kind == CohortKind::Simulated;
    let shows_link = visit.may_organise() && cohort.has_shared_link();
    json!({
        "name": cohort.name,
        "simulated": simulated,
        "entry": cohort.entry,
        "quota": cohort.quota,
        "adaptive": cohort.adaptive,
        "opens": cohort.opens.map(|opens| opens.start()).filter(|&start| start > visit.now),
        "closes": cohort.closes.map(|closes| closes.end()),
        "has_closed": cohort.closes.is_some_and(|closes| closes.end() <= visit.now),
        "link": shows_link.then(|| visit.site().cohort_link(link, cohort)),
    })
}

async fn list(visit: StudyRequest) -> Result<HttpResponse> {
    let cohorts = visit.store().read().await?.cohorts(visit.study().id).await?;
    let cohorts: Vec<Value> = cohorts.iter().map(|it| about(&visit, &it.settings, &it.link)).collect();
    visit.page("study/cohorts", json!({ "cohorts": cohorts })).await
}

async fn page(visit: StudyRequest) -> Result<HttpResponse> {
    show(&visit, &stored(&visit).await?, &visit.query()?.over(rehearsal::usual_form(&visit))).await
}

async fn show(visit: &StudyRequest, stored: &StoredCohort, form: &FormState) -> Result<HttpResponse> {
    let cohort = &stored.settings;
    let payments = match cohort.kind {
        CohortKind::People => payments::of_cohort(visit.store(), stored.study, &cohort.name).await?,
        _ => Vec::new(),
    };
    let rehearsal = match cohort.kind {
        CohortKind::Simulated => Some(simulation::summary(visit.store(), stored).await?),
        _ => None,
    };
    let bonuses: Vec<f64> = payments.iter().filter_map(|payment| payment.bonus).collect();
    let invited = visit.store().read().await?.invitations(stored.id).await?.len();
    let used = visit.store().read().await?.cohort_is_used(stored.id).await?;
    let view = json!({
        "about": about(visit, cohort, &stored.link),
        "settings": cohort,
        "id_parameter": recruitment::id_parameter(cohort),
        "is_local": visit.site().is_local(),
        "invited": invited,
        "used": used,
        "rehearsal": rehearsal,
        "started": payments.len(),
        "approved": payments.iter().filter(|payment| payment.approved).count(),
        "bonuses": bonuses.len(),
        "bonus_total": format!("{:.2}", bonuses.iter().sum::<f64>().abs()),
    });
    visit.form_page("study/cohort", view, form).await
}

async fn new_page(visit: StudyRequest) -> Result<HttpResponse> {
    show_settings(&visit, None, &settings::to_form(&Cohort::default())).await
}

async fn settings_page(visit: StudyRequest) -> Result<HttpResponse> {
    let cohort = stored(&visit).await?.settings;
    show_settings(&visit, Some(&cohort), &settings::to_form(&cohort).seen()).await
}

async fn add(visit: StudyRequest, form: FormState) -> Result<HttpResponse> {
    save(&visit, None, form).await
}

async fn change(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let cohort = stored(&visit).await?.settings;
    form.merge_stored(&settings::to_form(&cohort));
    save(&visit, Some(&cohort), form).await
}

async fn save(visit: &StudyRequest, stored: Option<&Cohort>, mut form: FormState) -> Result<HttpResponse> {
    let cohort = settings::from_form(&mut form, stored)?;
    let name = &cohort.name;
    let put = |Draft { definition, .. }: &mut Draft| {
        match definition.cohorts.iter_mut().find(|other| other.name == *name) {
            Some(place) if stored == Some(place) => *place = cohort.clone(),
            Some(place) if stored.is_some() && *place == cohort => {}
            _ if stored.is_some() => return Err(drafting::edit_conflict()),
            _ => definition.add_cohort(cohort.clone())?,
        }
        Ok(())
    };
    settings::check(&mut form, &cohort);
    if form.is_valid() {
        match drafting::edit(visit.store(), &visit.study().name, put).await {
            Err(error) if error.kind() == ErrorKind::Invalid => form.refuse("name", error.problem()),
            Err(other) => return Err(other),
            Ok(_) => {
                let action =
                    format!("{} the cohort {name}", if stored.is_some() { "changed" } else { "added" });
                return visit.done(&action, "The cohort is saved.", &format!("/cohort/{name}")).await;
            }
        }
    }
    show_settings(visit, stored, &form).await
}

async fn show_settings(
    visit: &StudyRequest,
    stored: Option<&Cohort>,
    form: &FormState,
) -> Result<HttpResponse> {
    visit.form_page("study/cohort_settings", json!({ "name": stored.map(|cohort| &cohort.name) }), form).await
}

async fn remove(visit: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let name = stored(&visit).await?.settings.name;
    drafting::remove_cohort(visit.store(), &visit.study().name, &name).await?;
    visit
        .done(&format!("removed the cohort {name}"), &format!("The cohort `{name}` is removed."), "/cohorts")
        .await
}

async fn stored(visit: &StudyRequest) -> Result<StoredCohort> {
    visit.store().read().await?.cohort_named(visit.study().id, visit.part("cohort")).await
}
