//! What comes out of a study: the report, exports and the release. None holds a recruitment id.

use std::fs::File;

use actix_web::HttpResponse;
use actix_web::http::header;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::export::ExportOptions;
use tacit_app::studies::reporting::ReportRequest;
use tacit_app::studies::{cohorts, dashboard, export};
use tacit_base::error::Result;
use tacit_base::secret;
use tacit_forms::observations::CohortKind;
use tacit_report::render;

use super::form::FormState;
use super::router::ConsoleRouter;
use super::screening;
use crate::console::request::StudyRequest;
use crate::downloads::{already_logged, download, zipped};
use crate::{downloads, offload};

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Analyst)
        .get("/data", page)
        .get("/data/report", report_page)
        .get("/data/report.zip", report_files)
        .get("/data/export", export_answers)
        .get("/data/release", release)
        .get("/data/rules", rule_base);
}

async fn page(visit: StudyRequest) -> Result<HttpResponse> {
    let store = visit.store().clone();
    let study = visit.study().clone();
    let now = visit.now;
    let progress = offload::run(async move || dashboard::progress(&store, &study, now).await).await?;
    let has_people = progress.iter().any(|it| it.cohort.kind == CohortKind::People && it.total.started > 0);

    let mut form = FormState::default().with("shape", "long").with("format", "csv");
    let mut cohorts = Vec::new();
    for dashboard::CohortProgress { cohort, total, .. } in progress {
        let simulated = cohort.kind == CohortKind::Simulated;
        form = form.ticked(&field(&cohort.name), total.started > 0 && simulated != has_people);
        cohorts.push(json!({ "name": cohort.name, "field": field(&cohort.name), "simulated": simulated, "total": total }));
    }

    let models: Vec<[String; 2]> = cohorts::model_names(visit.store(), visit.study())
        .await?
        .into_iter()
        .map(|name| [field(&name), name])
        .collect();
    let texts = screening::texts(&visit).await?;
    let waiting = texts.iter().filter(|text| text.verdict.is_none()).count();
    visit
        .form_page(
            "study/data",
            json!({ "cohorts": cohorts, "models": models, "texts": texts.len(), "waiting": waiting }),
            &form,
        )
        .await
}

async fn report_page(visit: StudyRequest) -> Result<HttpResponse> {
    let request = report_request(&visit)?;
    let html =
        downloads::from_results(visit.requester(), visit.study(), request, |it| render::html(&it)).await?;
    let links = json!({ "here": visit.home(), "query": visit.query()?.to_query() });
    let way_back = visit.server.templates.html("console/study/report_links.html", &links)?;

    // The report is one file, with one style sheet inside it and no script.
    let nonce = secret::token()?;
    let html = html.replacen("<style>", &format!("<style nonce=\"{nonce}\">"), 1);
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'"
    );
    Ok(HttpResponse::Ok()
        .content_type("text/html; charset=utf-8")
        .insert_header((header::CONTENT_SECURITY_POLICY, policy))
        .body(html.replacen("<header>", &format!("<header>{way_back}"), 1)))
}

async fn report_files(visit: StudyRequest) -> Result<HttpResponse> {
    downloads::report(visit.requester(), visit.study(), report_request(&visit)?).await
}

async fn export_answers(visit: StudyRequest) -> Result<HttpResponse> {
    let query = visit.query()?;
    let format = query.choice("format")?;
    let shape = query.text("shape");
    let mut models = cohorts::model_names(visit.store(), visit.study()).await?;
    models.retain(|name| query.is_ticked(&field(name)));
    let cohorts = if models.is_empty() { chosen(&visit)? } else { [ticked(&visit)?, models].concat() };
    let options = ExportOptions { cohorts, format, wide: shape == "wide", unanswered: shape == "full" };
    downloads::answers(visit.requester(), visit.study(), options).await
}

async fn release(visit: StudyRequest) -> Result<HttpResponse> {
    let cohorts = chosen(&visit)?;
    let format = visit.query()?.choice("format")?;

    let requester = visit.requester();
    let study = visit.study().clone();
    let write = async move |file: File| {
        let release =
            export::release(&requester.store, requester.actor(), &study, &cohorts, format, requester.now)
                .await?;
        zipped(release.files, file)
    };
    downloads::spooled(&format!("{}-release.zip", visit.study().name), write).await.map(already_logged)
}

async fn rule_base(visit: StudyRequest) -> Result<HttpResponse> {
    let study = visit.study().clone();
    let cohorts = chosen(&visit)?;
    let text = visit.requester().queue(async move |store, actor, now| {
        export::rule_base(store, actor, &study, &cohorts, now).await?.to_json()
    });
    Ok(already_logged(download(&format!("{}-rules.json", visit.study().name), text.await?)))
}

fn report_request(visit: &StudyRequest) -> Result<ReportRequest> {
    let as_of = visit.query()?.text("as_of").to_owned();
    Ok(ReportRequest { cohorts: chosen(visit)?, as_of, plan_file: None })
}

/// The ticked cohorts, or with none ticked all cohorts of people.
fn chosen(visit: &StudyRequest) -> Result<Vec<String>> {
    let mut chosen = ticked(visit)?;
    if chosen.is_empty() {
        let cohorts = visit.study().draft.definition.cohorts.iter();
        chosen.extend(cohorts.filter(|cohort| cohort.kind == CohortKind::People).map(|it| it.name.clone()));
    }
    Ok(chosen)
}

fn ticked(visit: &StudyRequest) -> Result<Vec<String>> {
    let query = visit.query()?;
    let cohorts = visit.study().draft.definition.cohorts.iter();
    Ok(cohorts.map(|cohort| cohort.name.clone()).filter(|name| query.is_ticked(&field(name))).collect())
}

fn field(cohort: &str) -> String {
    format!("cohort-{cohort}")
}
