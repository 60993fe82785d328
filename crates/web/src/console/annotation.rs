//! Annotation studies. Every researcher may follow and adjudicate one. Whoever made it, or an
//! administrator, is its organiser, and alone may change it or see who the annotators are.

mod adjudicating;
mod cohort;
mod documents;
mod settings;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde_json::{Value, json};
use tacit_app::accounts::Rank;
use tacit_app::workbench::annotation;
use tacit_app::workbench::annotation::progress::AnnotationProgress;
use tacit_app::workbench::annotation::{AnnotationStudy, judging};
use tacit_app::workbench::rules::RuleBaseVersion;
use tacit_base::error::{Error, Result};
use tacit_base::id::DocumentId;
use tacit_report::render;

use super::form::FormState;
use super::router::ConsoleRouter;
use crate::console::request::ConsoleRequest;
use crate::downloads::download;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/annotations", list)
        .get("/annotations/new", settings::ask_new)
        .post("/annotations/new", settings::create)
        .get("/annotation/{name}", async |visit| overview(AnnotationRequest::load(visit).await?).await)
        .get("/annotation/{name}/results", async |visit| results(AnnotationRequest::load(visit).await?).await)
        .get("/annotation/{name}/results/{file}", async |visit| {
            results_file(AnnotationRequest::load(visit).await?).await
        })
        .get("/annotation/{name}/gold", async |visit| gold(AnnotationRequest::load(visit).await?).await)
        .get("/annotation/{name}/document/{document}", async |visit| {
            adjudicating::show(AnnotationRequest::load(visit).await?).await
        })
        .get("/annotation/{name}/document/{document}/text", async |visit| {
            adjudicating::text(AnnotationRequest::load(visit).await?).await
        })
        .post("/annotation/{name}/document/{document}", async |visit, form| {
            adjudicating::rule(AnnotationRequest::load(visit).await?, form).await
        })
        .get("/annotation/{name}/settings", async |visit| organising(visit, settings::ask).await)
        .post("/annotation/{name}/settings", async |visit, form| {
            organising(visit, |it| settings::save(it, form)).await
        })
        .post("/annotation/{name}/state", async |visit, form| {
            organising(visit, |it| settings::set_state(it, form)).await
        })
        .post("/annotation/{name}/delete", async |visit, _| organising(visit, settings::delete).await)
        .post("/annotation/{name}/questionnaire", async |visit, _| organising(visit, settings::offer).await)
        .get("/annotation/{name}/documents", async |visit| organising(visit, documents::show).await)
        .upload(
            "/annotation/{name}/documents",
            annotation::documents::MAX_MEBIBYTES,
            async |visit, form, file| organising(visit, |it| documents::add(it, form, file)).await,
        )
        .post("/annotation/{name}/documents/{document}", async |visit, form| {
            organising(visit, |it| documents::change(it, form)).await
        })
        .get("/annotation/{name}/annotators", async |visit| organising(visit, cohort::show).await)
        .upload("/annotation/{name}/annotators", cohort::MAX_MEBIBYTES, async |visit, form, file| {
            organising(visit, |it| cohort::invite(it, form, file)).await
        })
        .post("/annotation/{name}/purge", async |visit, form| {
            organising(visit, |it| cohort::purge(it, form)).await
        })
        .get("/annotation/{name}/links", async |visit| organising(visit, cohort::links).await)
        .post("/annotation/{name}/assign", async |visit, _| organising(visit, cohort::assign).await)
        .get("/annotation/{name}/annotator/{annotator}", async |visit| {
            organising(visit, cohort::show_one).await
        })
        .get("/annotation/{name}/annotator/{annotator}/graphs", async |visit| {
            organising(visit, cohort::graphs).await
        })
        .post("/annotation/{name}/annotator/{annotator}", async |visit, form| {
            organising(visit, |it| cohort::change(it, form)).await
        });
}

/// A visit to the study that the path names.
struct AnnotationRequest {
    visit: ConsoleRequest,
    study: AnnotationStudy,
}

impl AnnotationRequest {
    async fn load(visit: ConsoleRequest) -> Result<Self> {
        let study = visit.store().read().await?.annotation_study_named(visit.part("name")).await?;
        Ok(Self { visit, study })
    }

    fn may_organise(&self) -> bool {
        self.visit.who.rank == Rank::Administrator || self.study.made_by == Some(self.visit.who.id)
    }

    /// The document that the path names.
    async fn document(&self) -> Result<annotation::AnnotationDocument> {
        let id: DocumentId = self.visit.number("document")?;
        let documents = self.visit.store().read().await?.annotation_documents(self.study.id).await?;
        let missing = || Error::not_found("the study has no such document.");
        documents.into_iter().find(|document| document.id == id).ok_or_else(missing)
    }

    async fn progress(&self) -> Result<AnnotationProgress> {
        AnnotationProgress::load(self.visit.store(), &self.study, self.may_organise()).await
    }

    async fn page(&self, template: &str, mut view: Value, form: &FormState) -> Result<HttpResponse> {
        view["study"] = json!(self.study);
        view["may_organise"] = json!(self.may_organise());
        view["home"] = json!(format!("{}/annotation/{}", self.visit.home(), self.study.name));
        self.visit.form_page(&format!("annotation/{template}"), view, form).await
    }

    async fn audit(&self, action: &str) -> Result<()> {
        self.visit.audit(&annotation::audited(&self.study, action)).await
    }

    /// `path` goes on from the study's address.
    async fn done(&self, action: &str, message: &str, path: &str) -> Result<HttpResponse> {
        self.audit(action).await?;
        self.visit.flash(message, &format!("/annotation/{}{path}", self.study.name)).await
    }
}

async fn organising<F>(
    visit: ConsoleRequest,
    handler: impl FnOnce(AnnotationRequest) -> F,
) -> Result<HttpResponse>
where
    F: Future<Output = Result<HttpResponse>>,
{
    match AnnotationRequest::load(visit).await? {
        open if open.may_organise() => handler(open).await,
        open => open
            .visit
            .problem(StatusCode::FORBIDDEN, "This is for whoever made the study, and for administrators."),
    }
}

async fn list(visit: ConsoleRequest) -> Result<HttpResponse> {
    let studies = visit.store().read().await?.annotation_studies().await?;
    let mut rows = Vec::new();
    for study in studies {
        let AnnotationProgress { tasks, finished, documents, .. } =
            AnnotationProgress::load(visit.store(), &study, false).await?;
        rows.push(
            json!({ "study": study, "tasks": tasks, "finished": finished, "documents": documents.len() }),
        );
    }
    visit.page("annotation/list", json!({ "studies": rows })).await
}

async fn overview(open: AnnotationRequest) -> Result<HttpResponse> {
    let rules = RuleBaseVersion::with_id(&mut open.visit.store().read().await?, open.study.rules).await?;
    let view = json!({ "progress": open.progress().await?, "rules": [rules.reference(), rules.label()] });
    open.page("overview", view, &FormState::default()).await
}

async fn results(open: AnnotationRequest) -> Result<HttpResponse> {
    let results = judging::results(open.visit.store(), &open.study).await?;
    let view = json!({
        "stamp": render::annotation::stamp(&results),
        "warnings": render::annotation::warnings(&results),
        "tables": render::annotation::views(&results),
        "adjudicated": results.documents.iter().filter(|document| document.open == 0).count(),
    });
    open.page("results", view, &FormState::default()).await
}

async fn results_file(open: AnnotationRequest) -> Result<HttpResponse> {
    let files = render::annotation::files(&judging::results(open.visit.store(), &open.study).await?)?;
    let file = files.into_iter().find(|(name, _)| name == open.visit.part("file"));
    let (name, content) = file.ok_or_else(|| Error::not_found("the results have no such file."))?;
    Ok(download(&format!("{}-{name}", open.study.name), content))
}

async fn gold(open: AnnotationRequest) -> Result<HttpResponse> {
    let gold = judging::gold(open.visit.store(), &open.study).await?.value;
    Ok(download(&format!("{}-gold.json", open.study.name), judging::to_json(&gold)?))
}
