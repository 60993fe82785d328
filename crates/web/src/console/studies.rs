//! The list of studies, and making a new one or a copy.

pub(super) mod appendix;
pub(super) mod coding;
pub(super) mod cohorts;
pub(super) mod contexts;
pub(super) mod data;
pub(super) mod design;
pub(super) mod forms;
pub(super) mod items;
pub(super) mod judges;
mod language_choice;
pub(super) mod members;
pub(super) mod overview;
pub(super) mod planning;
pub(super) mod readiness;
pub mod rule_choice;
mod sample_choice;
pub(super) mod screening;
pub(super) mod sit;
pub(super) mod sittings;
pub(super) mod tasks;
pub(super) mod versions;
pub(super) mod wording;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde_json::json;
use tacit_app::accounts::{Rank, Role};
use tacit_app::studies::design::built_in::BuiltInTemplate;
use tacit_app::studies::design::catalogue::{MemberStudies, StudySource};
use tacit_app::studies::design::{built_in, catalogue, drafting, editing, sources};
use tacit_app::studies::versions::publishing;
use tacit_base::error::Result;
use tacit_forms::definition::{BUILT_IN_RULES, MAX_TITLE_CHARS, RuleChoice, SourceKind};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::form::FormState;
use super::router::ConsoleRouter;
use crate::console::request::{ConsoleRequest, StudyRequest};
use crate::downloads::download;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Rank::Guest).get("", list);
    table.open_to(Rank::Researcher).get("/studies/new", new_page).post("/studies/new", create);
    table
        .open_to(Role::Organiser)
        .get("/duplicate", duplicate_page)
        .post("/duplicate", duplicate)
        .get("/definition", definition);
}

pub fn tick_runs(form: FormState, runs: &[String]) -> FormState {
    runs.iter().fold(form, |form, run| form.with(&format!("run-{run}"), "yes"))
}

pub async fn ticked_runs(store: &Store, form: &mut FormState) -> Result<Vec<String>> {
    let names = catalogue::finished_runs(store).await?.into_iter().rev().map(|run| run.name);
    let ticked: Vec<String> = names.filter(|run| form.is_ticked(&format!("run-{run}"))).collect();
    if ticked.is_empty() {
        form.refuse("runs", "tick at least one run.");
    }
    Ok(ticked)
}

async fn list(request: ConsoleRequest) -> Result<HttpResponse> {
    let MemberStudies { studies, has_finished_run } =
        catalogue::of_member(request.store(), &request.who).await?;
    let row = |(study, role, source): (Study, Role, StudySource)| {
        let definition = &study.draft.definition;
        json!({
            "name": study.name,
            "title": definition.title,
            "state": study.state,
            "example": source.is_example,
            "runs": definition.runs.len(),
            "form": definition.form,
            "cohorts": definition.cohorts.len(),
            "created_at": study.created_at,
            "role": role,
        })
    };
    let studies: Vec<_> = studies.into_iter().rev().map(row).collect();
    request.page("studies", json!({ "studies": studies, "has_run": has_finished_run })).await
}

async fn new_page(request: ConsoleRequest) -> Result<HttpResponse> {
    let query = request.query()?;
    let run = Vec::from_iter(query.optional("run"));
    let built_in = match query.optional("form") {
        Some(name) => built_in::named(&name)?,
        None => {
            let runs = catalogue::finished_runs(request.store()).await?;
            let wanted = runs.iter().find(|it| run.contains(&it.name)).or(runs.first());
            built_in::usual(wanted.map_or(SourceKind::Table, sources::kind_of))?
        }
    };
    if built_in.source == SourceKind::Table {
        return tasks::show_upload(&request, &FormState::default()).await;
    }
    let name = if built_in.source.is_run() { run.concat() } else { built_in.name.clone() };
    let form = FormState::default().with("name", name).with("title", &built_in.title);
    show_new(&request, built_in, &tick_runs(rule_choice::fill(form, &RuleChoice::default()), &run)).await
}

async fn create(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let store = request.store();
    let built_in = built_in::named(form.text("form"))?;
    let runs = if built_in.source.is_run() { ticked_runs(store, &mut form).await? } else { Vec::new() };
    let rules = (built_in.source == SourceKind::Rules).then(|| rule_choice::read(&mut form, BUILT_IN_RULES));
    let title = form.required("title", "a title", MAX_TITLE_CHARS);
    let name = form.name("name", "study");

    if form.is_valid()
        && let Some(mut draft) =
            form.accept("runs", drafting::starter(store, &name, &runs, Some(&built_in.name)).await)?
    {
        (draft.definition.title, draft.definition.rules) = (title, rules);
        if draft.definition.rules.is_some() {
            form.accept("relations", publishing::compose(store, &draft).await)?;
        }
        if form.is_valid()
            && let Some(study) =
                form.accept("name", editing::create(store, request.actor(), &draft, None, request.now).await)?
        {
            return tasks::announce_study(&request, &study).await;
        }
    }
    show_new(&request, built_in, &form).await
}

async fn show_new(
    request: &ConsoleRequest,
    built_in: &BuiltInTemplate,
    form: &FormState,
) -> Result<HttpResponse> {
    let view = json!({
        "forms": built_in::all()?,
        "chosen": built_in,
        "needs_runs": built_in.source.is_run(),
        "runs": catalogue::runs_of_kind(request.store(), built_in.source).await?,
    });
    request.form_page("new_study", view, form).await
}

async fn duplicate_page(request: StudyRequest) -> Result<HttpResponse> {
    let form = FormState::default().with("name", format!("{}-copy", request.study().name));
    request.form_page("study/duplicate", (), &form).await
}

async fn duplicate(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    if request.who.account.rank < Rank::Researcher {
        return request.problem(StatusCode::FORBIDDEN, "Only researchers make new studies.");
    }

    let name = form.name("name", "study");
    if form.is_valid() {
        let copied =
            editing::duplicate(request.store(), request.actor(), request.study(), &name, request.now).await;
        if let Some(copy) = form.accept("name", copied)? {
            return tasks::announce_study(&request.outside(), &copy).await;
        }
    }
    request.form_page("study/duplicate", (), &form).await
}

async fn definition(request: StudyRequest) -> Result<HttpResponse> {
    let study = request.study();
    Ok(download(&format!("{}.toml", study.name), study.draft.to_file()?))
}
