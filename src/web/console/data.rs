//! What comes out of a study: the report, exports and the release. None holds a recruitment id.

use std::io::{Cursor, Write};

use actix_web::HttpResponse;
use actix_web::http::header;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::form::Form;
use super::table::Table;
use super::visit::{StudyVisit, download};
use super::{aside, screening};
use crate::accounts::Role;
use crate::analysis::Results;
use crate::error::{Error, Result};
use crate::observations::CohortKind;
use crate::report;
use crate::study::export::{self, Options};
use crate::study::{dashboard, drafting, observing};

/// The report is one file, with its styles inside it and no script.
const REPORT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn routes(table: &mut Table) {
    table
        .open_to(Role::Analyst)
        .get("/data", page)
        .get("/data/report", report_page)
        .get("/data/report.zip", report_files)
        .get("/data/export", export_answers)
        .get("/data/release", release)
        .get("/data/rules", rule_base);
}

async fn page(visit: StudyVisit) -> Result<HttpResponse> {
    let (store, study, now) = (visit.store().clone(), visit.study().clone(), visit.now);
    let progress = aside::run(async move || dashboard::progress(&store, &study, now).await).await?;
    let has_people = progress.iter().any(|it| it.cohort.kind == CohortKind::People && it.total.started > 0);
    let (mut form, mut cohorts) = (Form::default().with("shape", "long").with("format", "csv"), Vec::new());
    for dashboard::CohortProgress { cohort, total, .. } in progress {
        let simulated = cohort.kind == CohortKind::Simulated;
        form = form.ticked(&field(&cohort.name), total.started > 0 && simulated != has_people);
        cohorts.push(json!({ "name": cohort.name, "field": field(&cohort.name), "simulated": simulated, "total": total }));
    }
    let texts = screening::texts(&visit).await?;
    let waiting = texts.iter().filter(|text| text.verdict.is_none()).count();
    visit
        .form_page(
            "study/data",
            json!({ "cohorts": cohorts, "texts": texts.len(), "waiting": waiting }),
            &form,
        )
        .await
}

async fn report_page(visit: StudyVisit) -> Result<HttpResponse> {
    let html = from_results(&visit, report::html).await?;
    let links = json!({ "here": visit.home(), "query": visit.query()?.to_query() });
    let way_back = visit.server.templates.html("console/study/report_links.html", &links)?;
    Ok(HttpResponse::Ok()
        .content_type("text/html; charset=utf-8")
        .insert_header((header::CONTENT_SECURITY_POLICY, REPORT_POLICY))
        .body(html.replacen("<header>", &format!("<header>{way_back}"), 1)))
}

async fn report_files(visit: StudyVisit) -> Result<HttpResponse> {
    let archive = from_results(&visit, |results| zipped(report::files(results)?)).await?;
    Ok(download(&format!("{}-report.zip", visit.study().name), archive))
}

async fn from_results<T: Send + 'static>(visit: &StudyVisit, make: fn(&Results) -> Result<T>) -> Result<T> {
    let (store, study, cohorts) = (visit.store().clone(), visit.study().clone(), chosen(visit)?);
    aside::queue(async move || {
        make(&observing::results(&store, &study, &cohorts, drafting::plan(&study.draft)?).await?)
    })
    .await
}

async fn export_answers(visit: StudyVisit) -> Result<HttpResponse> {
    let (query, store, study) = (visit.query()?, visit.store().clone(), visit.study().id);
    let (format, shape) = (query.choice("format")?, query.text("shape"));
    let options =
        Options { cohorts: chosen(&visit)?, format, wide: shape == "wide", unanswered: shape == "full" };
    let name = format!(
        "{}-{}.{}",
        visit.study().name,
        if options.wide { "wide" } else { "long" },
        format.extension()
    );
    let content =
        aside::queue(async move || export::export(&store, study, &options, Vec::new()).await).await?;
    visit.audit(&format!("downloaded {name}")).await?;
    Ok(download(&name, content))
}

async fn release(visit: StudyVisit) -> Result<HttpResponse> {
    let (store, study) = (visit.store().clone(), visit.study().clone());
    let (name, cohorts, format) =
        (format!("{}-release.zip", study.name), chosen(&visit)?, visit.query()?.choice("format")?);
    let archive =
        aside::queue(async move || zipped(export::release(&store, &study, &cohorts, format).await?.files))
            .await?;
    visit.audit(&format!("downloaded {name}")).await?;
    Ok(download(&name, archive))
}

async fn rule_base(visit: StudyVisit) -> Result<HttpResponse> {
    let (store, study, cohorts) = (visit.store().clone(), visit.study().clone(), chosen(&visit)?);
    let name = format!("{}-rules.json", study.name);
    let text =
        aside::queue(async move || export::rule_base(&store, &study, &cohorts).await?.to_json()).await?;
    visit.audit(&format!("downloaded {name}")).await?;
    Ok(download(&name, text))
}

/// The ticked cohorts, or with none ticked all cohorts of people.
fn chosen(visit: &StudyVisit) -> Result<Vec<String>> {
    let (query, cohorts) = (visit.query()?, &visit.study().draft.definition.cohorts);
    let mut chosen: Vec<_> = cohorts.iter().filter(|cohort| query.is_ticked(&field(&cohort.name))).collect();
    if chosen.is_empty() {
        chosen.extend(cohorts.iter().filter(|cohort| cohort.kind == CohortKind::People));
    }
    Ok(chosen.into_iter().map(|cohort| cohort.name.clone()).collect())
}

fn field(cohort: &str) -> String {
    format!("cohort-{cohort}")
}

fn zipped(files: Vec<(String, Vec<u8>)>) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(name, SimpleFileOptions::default()).map_err(Error::internal)?;
        archive.write_all(&content).map_err(Error::internal)?;
    }
    Ok(archive.finish().map_err(Error::internal)?.into_inner())
}
