//! The list of studies, and making one from runs or from another.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde_json::json;

use super::form::Form;
use super::table::Table;
use super::visit::{StudyVisit, Visit, download};
use crate::accounts::{self, Actor, Rank, Role, members};
use crate::definition::MAX_TITLE_CHARS;
use crate::error::Result;
use crate::store::Store;
use crate::store::runs::{Kind, RunSummary};
use crate::store::studies::Study;
use crate::study::drafting;

pub fn routes(table: &mut Table) {
    table.open_to(Rank::Guest).get("", list);
    table.open_to(Rank::Researcher).get("/studies/new", new_page).post("/studies/new", create);
    table
        .open_to(Role::Organiser)
        .get("/duplicate", duplicate_page)
        .post("/duplicate", duplicate)
        .get("/definition", definition);
}

/// Whether any of the study's items are model-written examples.
pub fn is_example(study: &Study, runs: &[RunSummary]) -> bool {
    runs.iter().any(|run| run.example && study.draft.definition.runs.contains(&run.name))
}

/// The runs that a study can be made of, newest first.
pub async fn finished_runs(store: &Store) -> Result<Vec<RunSummary>> {
    let mut runs = store.read().await?.runs().await?;
    runs.retain(|run| run.finished && run.kind == Kind::Iie);
    runs.sort_by_key(|run| std::cmp::Reverse(run.id));
    Ok(runs)
}

pub fn tick_runs(form: Form, runs: &[String]) -> Form {
    runs.iter().fold(form, |form, run| form.with(&format!("run-{run}"), "yes"))
}

pub async fn ticked_runs(store: &Store, form: &mut Form) -> Result<Vec<String>> {
    let names = finished_runs(store).await?.into_iter().rev().map(|run| run.name);
    let ticked: Vec<String> = names.filter(|run| form.is_ticked(&format!("run-{run}"))).collect();
    if ticked.is_empty() {
        form.refuse("runs", "tick at least one run.");
    }
    Ok(ticked)
}

async fn list(visit: Visit) -> Result<HttpResponse> {
    let runs = visit.store().read().await?.runs().await?;
    let row = |(study, role): (Study, Role)| {
        let definition = &study.draft.definition;
        json!({
            "name": study.name,
            "title": definition.title,
            "state": study.state,
            "example": is_example(&study, &runs),
            "runs": definition.runs.len(),
            "cohorts": definition.cohorts.len(),
            "created_at": study.created_at,
            "role": role,
        })
    };
    let studies: Vec<_> =
        members::studies(visit.store(), &visit.who).await?.into_iter().rev().map(row).collect();
    let has_run = runs.iter().any(|run| run.finished);
    visit.page("studies", json!({ "studies": studies, "has_run": has_run })).await
}

async fn new_page(visit: Visit) -> Result<HttpResponse> {
    let run = Vec::from_iter(visit.query()?.optional("run"));
    let title = drafting::starter("new", &["any".to_owned()])?.definition.title;
    show_new(&visit, &tick_runs(Form::default().with("name", run.concat()).with("title", title), &run)).await
}

async fn create(visit: Visit, mut form: Form) -> Result<HttpResponse> {
    let runs = ticked_runs(visit.store(), &mut form).await?;
    let title = form.required("title", "a title", MAX_TITLE_CHARS);
    let name = form.name("name", "study");
    if form.is_sound() {
        let mut draft = drafting::starter(&name, &runs)?;
        draft.definition.title = title;
        if let Some(study) = form.accept("name", drafting::create(visit.store(), &draft, visit.now).await)? {
            return adopt(&visit, &study, &format!("created the study from {}", runs.join(", "))).await;
        }
    }
    show_new(&visit, &form).await
}

async fn show_new(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    visit.form_page("new_study", json!({ "runs": finished_runs(visit.store()).await? }), form).await
}

async fn duplicate_page(visit: StudyVisit) -> Result<HttpResponse> {
    let form = Form::default().with("name", format!("{}-copy", visit.study().name));
    visit.form_page("study/duplicate", (), &form).await
}

async fn duplicate(visit: StudyVisit, mut form: Form) -> Result<HttpResponse> {
    if visit.who.account.rank < Rank::Researcher {
        return visit.problem(StatusCode::FORBIDDEN, "Only researchers make new studies.");
    }
    let (original, name) = (&visit.study().name, form.name("name", "study"));
    if form.is_sound()
        && let Some(copy) =
            form.accept("name", drafting::duplicate(visit.store(), original, &name, visit.now).await)?
    {
        visit.audit(&format!("copied the study as {name}")).await?;
        return adopt(&visit.outside(), &copy, &format!("created the study as a copy of {original}")).await;
    }
    visit.form_page("study/duplicate", (), &form).await
}

/// Whoever makes a study owns it.
async fn adopt(visit: &Visit, study: &Study, action: &str) -> Result<HttpResponse> {
    let (store, actor) = (visit.store(), Actor::Account(&visit.who));
    accounts::audit(store, actor, Some(&study.name), action, visit.now).await?;
    members::set_role(store, actor, study, &visit.who, Some(Role::Owner), visit.now).await?;
    visit
        .flash(
            "The study is made. Nobody can take part until you publish it.",
            &format!("/study/{}", study.name),
        )
        .await
}

async fn definition(visit: StudyVisit) -> Result<HttpResponse> {
    let study = visit.study();
    Ok(download(&format!("{}.toml", study.name), study.draft.definition.to_toml()?))
}
