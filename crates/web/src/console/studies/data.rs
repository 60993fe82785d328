//! What comes out of a study: the report, exports and the release. None holds a recruitment id.

use std::fs::File;

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::fieldwork::{cohorts, dashboard};
use tacit_app::studies::results::export;
use tacit_app::studies::results::export::ExportOptions;
use tacit_app::studies::results::reporting::ReportRequest;
use tacit_base::error::Result;
use tacit_forms::definition::CohortKind;
use tacit_report::render;

use super::screening;
use crate::console::form::FormState;
use crate::console::report_page;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::downloads::{already_logged, download, zipped};
use crate::{downloads, offload};

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Analyst)
        .get("/data", page)
        .get("/data/report", report)
        .get("/data/report.zip", report_files)
        .get("/data/export", export_answers)
        .get("/data/release", release)
        .get("/data/rules", rule_base);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    let store = request.store().clone();
    let study = request.study().clone();
    let now = request.now;
    let progress = offload::run(async move || dashboard::progress(&store, &study, now).await).await?;
    let has_people = progress.iter().any(|it| it.cohort.kind == CohortKind::People && it.total.started > 0);

    let mut form = FormState::default().with("shape", "long").with("format", "csv");
    let mut cohorts = Vec::new();
    for dashboard::CohortProgress { cohort, total, .. } in progress {
        let simulated = cohort.kind == CohortKind::Simulated;
        form = form.ticked(&field(&cohort.name), total.started > 0 && simulated != has_people);
        cohorts.push(json!({ "name": cohort.name, "field": field(&cohort.name), "simulated": simulated, "total": total }));
    }

    let models: Vec<[String; 2]> = cohorts::model_names(request.store(), request.study())
        .await?
        .into_iter()
        .map(|name| [field(&name), name])
        .collect();
    let texts = screening::texts(&request).await?;
    let waiting = texts.iter().filter(|text| text.verdict.is_none()).count();
    request
        .form_page(
            "study/data",
            json!({ "cohorts": cohorts, "models": models, "texts": texts.len(), "waiting": waiting }),
            &form,
        )
        .await
}

async fn report(request: StudyRequest) -> Result<HttpResponse> {
    let wanted = report_request(&request)?;
    let html =
        downloads::from_results(request.requester(), request.study(), wanted, |it| render::html(&it)).await?;
    let back = ("Back to the study", format!("{}/data", request.home()));
    let archive = format!("{}/data/report.zip{}", request.home(), request.query()?.to_query());
    report_page::respond(&request, &html, &[back, (report_page::ARCHIVE, archive)])
}

async fn report_files(request: StudyRequest) -> Result<HttpResponse> {
    downloads::report(request.requester(), request.study(), report_request(&request)?).await
}

async fn export_answers(request: StudyRequest) -> Result<HttpResponse> {
    let query = request.query()?;
    let format = query.choice("format")?;
    let shape = query.text("shape");
    let mut models = cohorts::model_names(request.store(), request.study()).await?;
    models.retain(|name| query.is_ticked(&field(name)));
    let cohorts = if models.is_empty() { chosen(&request)? } else { [ticked(&request)?, models].concat() };
    let options = ExportOptions { cohorts, format, wide: shape == "wide", unanswered: shape == "full" };
    downloads::answers(request.requester(), request.study(), options).await
}

async fn release(request: StudyRequest) -> Result<HttpResponse> {
    let cohorts = chosen(&request)?;
    let format = request.query()?.choice("format")?;

    let requester = request.requester();
    let study = request.study().clone();
    let write = async move |file: File| {
        let release =
            export::release(&requester.store, requester.actor(), &study, &cohorts, format, requester.now)
                .await?;
        zipped(release.files, file)
    };
    downloads::spooled(&format!("{}-release.zip", request.study().name), write).await.map(already_logged)
}

async fn rule_base(request: StudyRequest) -> Result<HttpResponse> {
    let study = request.study().clone();
    let cohorts = chosen(&request)?;
    let text = request.requester().queue(async move |store, actor, now| {
        export::rule_base(store, actor, &study, &cohorts, now).await?.to_json()
    });
    Ok(already_logged(download(&format!("{}-rules.json", request.study().name), text.await?)))
}

fn report_request(request: &StudyRequest) -> Result<ReportRequest> {
    let as_of = request.query()?.text("as_of").to_owned();
    Ok(ReportRequest { cohorts: chosen(request)?, as_of, plan_file: None })
}

/// The ticked cohorts, or with none ticked all cohorts of people.
fn chosen(request: &StudyRequest) -> Result<Vec<String>> {
    let mut chosen = ticked(request)?;
    if chosen.is_empty() {
        let cohorts = request.study().draft.definition.cohorts.iter();
        chosen.extend(cohorts.filter(|cohort| cohort.kind == CohortKind::People).map(|it| it.name.clone()));
    }
    Ok(chosen)
}

fn ticked(request: &StudyRequest) -> Result<Vec<String>> {
    let query = request.query()?;
    let cohorts = request.study().draft.definition.cohorts.iter();
    Ok(cohorts.map(|cohort| cohort.name.clone()).filter(|name| query.is_ticked(&field(name))).collect())
}

fn field(cohort: &str) -> String {
    format!("cohort-{cohort}")
}
