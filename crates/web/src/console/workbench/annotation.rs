//! The pages of annotation studies.

mod adjudicating;
mod cohort;
mod documents;
mod settings;

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::{Actor, Rank};
use tacit_app::workbench::annotation;
use tacit_app::workbench::annotation::progress::AnnotationProgress;
use tacit_app::workbench::annotation::{AnnotationDocument, AnnotationStudy, judging};
use tacit_base::error::{Error, Result};
use tacit_report::render;
use tacit_store::Store;

use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;
use crate::console::router::ConsoleRouter;
use crate::downloads::download;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/annotations", list)
        .get("/annotations/new", settings::ask_new)
        .post("/annotations/new", settings::create)
        .get("/annotation/{name}", overview)
        .get("/annotation/{name}/results", results)
        .get("/annotation/{name}/results/{file}", results_file)
        .get("/annotation/{name}/gold", gold)
        .get("/annotation/{name}/document/{document}", adjudicating::show)
        .get("/annotation/{name}/document/{document}/text", adjudicating::text)
        .post("/annotation/{name}/document/{document}", adjudicating::rule)
        .get("/annotation/{name}/settings", settings::ask)
        .post("/annotation/{name}/settings", settings::save)
        .post("/annotation/{name}/state", settings::set_state)
        .post("/annotation/{name}/delete", settings::delete)
        .post("/annotation/{name}/questionnaire", settings::offer_questionnaire)
        .get("/annotation/{name}/documents", documents::show)
        .upload("/annotation/{name}/documents", annotation::documents::MAX_MEBIBYTES, documents::add)
        .post("/annotation/{name}/documents/{document}", documents::change)
        .get("/annotation/{name}/annotators", cohort::show)
        .upload("/annotation/{name}/annotators", cohort::MAX_MEBIBYTES, cohort::invite)
        .post("/annotation/{name}/purge", cohort::purge)
        .get("/annotation/{name}/links", cohort::links)
        .post("/annotation/{name}/assign", cohort::assign)
        .get("/annotation/{name}/annotator/{annotator}", cohort::show_one)
        .get("/annotation/{name}/annotator/{annotator}/graphs", cohort::graphs)
        .post("/annotation/{name}/annotator/{annotator}", cohort::change);
}

/// A request about the study that its path names.
struct AnnotationRequest<'a> {
    request: &'a ConsoleRequest,
    store: &'a Store,
    actor: Actor<'a>,
    study: AnnotationStudy,
}

impl<'a> AnnotationRequest<'a> {
    async fn load(request: &'a ConsoleRequest) -> Result<Self> {
        let store = request.store();
        let actor = request.actor();
        let study = annotation::named(store, actor, request.part("name")).await?;
        Ok(Self { request, store, actor, study })
    }

    /// For the pages that nobody else may see, not even to be shown a form's faults.
    async fn by_organiser(request: &'a ConsoleRequest) -> Result<Self> {
        let loaded = Self::load(request).await?;
        annotation::require_organiser(loaded.actor, &loaded.study)?;
        Ok(loaded)
    }

    /// The document that the path names.
    async fn document(&self) -> Result<AnnotationDocument> {
        annotation::documents::with_id(self.store, &self.study, self.request.number("document")?).await
    }

    async fn progress(&self) -> Result<AnnotationProgress> {
        AnnotationProgress::load(self.store, self.actor, &self.study).await
    }

    async fn page(&self, template: &str, mut view: Value, form: &FormState) -> Result<HttpResponse> {
        view["study"] = json!(self.study);
        view["may_organise"] = json!(annotation::may_organise(self.actor, &self.study));
        view["home"] = json!(format!("{}/annotation/{}", self.request.home(), self.study.name));
        self.request.form_page(&format!("annotation/{template}"), view, form).await
    }

    /// `path` goes on from the study's address.
    async fn flash(&self, message: &str, path: &str) -> Result<HttpResponse> {
        self.request.flash(message, &format!("/annotation/{}{path}", self.study.name)).await
    }
}

async fn list(request: ConsoleRequest) -> Result<HttpResponse> {
    let actor = request.actor();
    let mut rows = Vec::new();
    for study in annotation::list(request.store(), actor).await? {
        let AnnotationProgress { tasks, finished, documents, .. } =
            AnnotationProgress::load(request.store(), actor, &study).await?;
        rows.push(
            json!({ "study": study, "tasks": tasks, "finished": finished, "documents": documents.len() }),
        );
    }
    request.page("annotation/list", json!({ "studies": rows })).await
}

async fn overview(request: ConsoleRequest) -> Result<HttpResponse> {
    let current = AnnotationRequest::load(&request).await?;
    let rules = annotation::rules(current.store, &current.study).await?;
    let view = json!({ "progress": current.progress().await?, "rules": [rules.reference(), rules.label()] });
    current.page("overview", view, &FormState::default()).await
}

async fn results(request: ConsoleRequest) -> Result<HttpResponse> {
    let current = AnnotationRequest::load(&request).await?;
    let results = judging::results(current.store, current.actor, &current.study).await?;

    let view = json!({
        "stamp": render::annotation::stamp(&results),
        "warnings": render::annotation::warnings(&results),
        "tables": render::annotation::views(&results),
        "adjudicated": results.documents.iter().filter(|document| document.open == 0).count(),
    });
    current.page("results", view, &FormState::default()).await
}

async fn results_file(request: ConsoleRequest) -> Result<HttpResponse> {
    let AnnotationRequest { store, actor, study, .. } = AnnotationRequest::load(&request).await?;
    let files = render::annotation::files(&judging::results(store, actor, &study).await?)?;

    let file = files.into_iter().find(|(name, _)| name == request.part("file"));
    let (name, content) = file.ok_or_else(|| Error::not_found("the results have no such file."))?;
    Ok(download(&format!("{}-{name}", study.name), content))
}

async fn gold(request: ConsoleRequest) -> Result<HttpResponse> {
    let AnnotationRequest { store, actor, study, .. } = AnnotationRequest::load(&request).await?;
    let gold = judging::gold(store, actor, &study).await?.value;
    Ok(download(&format!("{}-gold.json", study.name), judging::to_json(&gold)?))
}
