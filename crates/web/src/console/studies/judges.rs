//! Users' own judges: their ranking, a new version, and running one.

mod adding;
mod reviewing;

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::jobs;
use tacit_app::jobs::{JobOptions, Submission};
use tacit_app::studies::judges;
use tacit_app::studies::judges::{JudgeStatus, Scope};
use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped};
use tacit_files::tabular::write::TableFormat;
use tacit_forms::judge::Part;
use tacit_report::render::judges::RankingTable;

use crate::console::form::FormState;
use crate::console::remedies::worded;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::console::runs::spending;
use crate::downloads;

const HOME: &str = "/judges";

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Organiser)
        .get(HOME, page)
        .get("/judges/new", adding::page)
        .post("/judges/new", adding::add)
        .get("/judges/review", reviewing::working_part)
        .post("/judges/review", reviewing::hidden_part)
        .get("/judges/{name}/run", run_page)
        .post("/judges/{name}/run", run)
        .post("/judges/{name}/stop", stop)
        .post("/judges/{name}/delete", delete)
        .get("/judges/{name}/labels", labels);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, FormState::default()).await
}

async fn show(request: &StudyRequest, form: FormState) -> Result<HttpResponse> {
    let study = request.study().name.clone();
    let all = match JudgeStatus::all(request.store(), request.actor(), &study).await {
        Err(obstacle) if obstacle.is_refusal() => {
            return request.page("judges/list", json!({ "obstacle": worded(&obstacle.message()) })).await;
        }
        all => all?,
    };
    let mut view = json!({
        "judges": Vec::from_iter(all.iter().rev().map(card)),
        "live": all.iter().any(|judge| judge.stage.is_live()),
    });
    // The script takes only the cards, and loads the page again once nothing is at work.
    if request.is_refresh() {
        return request.page("judges/list", view).await;
    }

    let ranking =
        request.requester().queue(async move |store, actor, _| judges::rank(store, actor, &study, &[]).await);
    let judges::Ranking { notice, results } = ranking.await?;
    let judges = all.iter().map(|judge| (&judge.name, &judge.recipe.criterion));
    let columns = results.rankings.iter().filter(|it| it.part == Part::Working).flat_map(|ranking| {
        ranking.ranking.iter().filter(|it| it.is_column).map(|it| (&it.name, &ranking.criterion))
    });
    let entrants = Vec::from_iter(judges.rev().chain(columns));
    let has_criteria = entrants.iter().any(|(_, criterion)| *criterion != entrants[0].1);
    let option = |&(name, criterion): &(&String, &String)| {
        [name.clone(), if has_criteria { format!("{name} ({criterion})") } else { name.clone() }]
    };
    view["names"] = json!(Vec::from_iter(entrants.iter().map(option)));
    view["notice"] = json!(notice);
    view["tables"] = json!(Vec::from_iter(results.rankings.iter().map(RankingTable::from)));
    view["warnings"] = json!(results.warnings);
    view["hidden_use"] = json!(results.hidden_use.in_words());

    // The newest judge that has a rival on its criterion, against the one before it or else a column.
    let with_rival = |(place, &(later, criterion)): (usize, &(&String, &String))| {
        let &(earlier, _) = entrants[place + 1..].iter().find(|(_, own)| *own == criterion)?;
        Some((earlier.clone(), later.clone()))
    };
    let (earlier, later) = entrants.iter().enumerate().find_map(with_rival).unzip();
    let usual = FormState::default().with_any("earlier", earlier).with_any("later", later);
    request.form_page("judges/list", view, &form.over(usual)).await
}

fn card(status: &JudgeStatus) -> Value {
    json!({
        "status": status,
        "live": status.stage.is_live(),
        "progress": format!("{} of {}", grouped(status.rows_done), counted(status.rows, "row")),
        "reading": status.recipe.reading.in_words(),
        "usage": status.usage.to_string(),
        "at_budget": status.job.is_at_budget(),
        "error": status.last_error.as_ref().map(worded),
    })
}

fn scope(form: &FormState) -> Scope {
    if form.text("rows") == "all" { Scope::WholeTable } else { Scope::Rated }
}

async fn run_page(request: StudyRequest) -> Result<HttpResponse> {
    let status =
        JudgeStatus::load(request.store(), request.actor(), &request.study().name, request.part("name"))
            .await?;
    show_cost(&request, request.query()?.over(spending::form_of(status.job.policy.budget))).await
}

/// What is left to ask, and a budget for it.
async fn show_cost(request: &StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let (study, name, scope) = (request.study().name.clone(), request.part("name").to_owned(), scope(&form));
    let status = JudgeStatus::load(request.store(), request.actor(), &study, &name).await?;
    let mut estimate = None;
    if let Some(model) = form.accept("", jobs::usable(&request.server.config, &status.recipe.model))? {
        let forecast = request.requester().queue(async move |store, actor, _| {
            judges::forecast_rest(store, actor, (&study, &name), scope).await
        });
        if let Some(forecast) = form.accept("", forecast.await)? {
            let mut model = model.clone();
            model.sampling = status.recipe.sampling;
            let said = forecast.estimate.for_model(Some(request.store()), &model).await?.to_string();
            estimate = Some(json!({ "words": said, "rows": counted(forecast.rows, "row") }));
        }
    }
    let view =
        json!({ "judge": card(&status), "is_whole": scope == Scope::WholeTable, "estimate": estimate });
    request.form_page("judges/run", view, &form).await
}

async fn run(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let (store, config) = (request.store(), &request.server.config);
    let judge = (request.study().name.as_str(), request.part("name"));
    let status = JudgeStatus::load(store, request.actor(), judge.0, judge.1).await?;
    let prices =
        status.job.policy.prices.or(config.model_config(&status.recipe.model).and_then(|it| it.prices));
    let options = JobOptions {
        skip_failed: form.is_ticked("skip_failed"),
        ..JobOptions::replacing(spending::budget(&mut form, prices))
    };
    if form.is_valid() {
        let started = judges::start(store, request.actor(), config, judge, scope(&form), options).await;
        if let Some(submission) = form.accept("", started)? {
            return announce(&request, judge.1, submission).await;
        }
    }
    show_cost(&request, form).await
}

async fn announce(request: &StudyRequest, name: &str, submission: Submission) -> Result<HttpResponse> {
    let news = match submission {
        Submission::Started => "has started. You can leave this page.",
        Submission::BudgetChanged => "is at work already, and now keeps to this budget.",
        Submission::Unchanged => "is at work already.",
    };
    request.flash(&format!("`{name}` {news}"), HOME).await
}

async fn stop(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let stopped =
        judges::stop(request.store(), request.actor(), &request.study().name, request.part("name")).await;
    if form.accept("", stopped)?.is_none() {
        return show(&request, form).await;
    }
    request.flash("Stopped. Its verdicts so far are kept.", HOME).await
}

async fn delete(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let (study, name) = (request.study().name.clone(), request.part("name").to_owned());
    let deleted = request
        .requester()
        .queue(async move |store, actor, _| judges::delete(store, actor, &study, &name).await);
    if form.accept("", deleted.await)?.is_none() {
        return show(&request, form).await;
    }
    request.flash(&format!("`{}` is deleted.", request.part("name")), HOME).await
}

async fn labels(request: StudyRequest) -> Result<HttpResponse> {
    let (requester, study, name) =
        (request.requester(), request.study().name.clone(), request.part("name").to_owned());
    let file = format!("{name}.csv");
    let write = async move |out| {
        judges::export(&requester.store, requester.actor(), (&study, &name), TableFormat::Csv, out).await
    };
    downloads::spooled(&file, write).await.map(downloads::already_logged)
}
