//! Annotators' pages. There is no account and no cookie: the personal link is the key.

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_app::workbench;
use tacit_app::workbench::annotation::session::AnnotatorSession;
use tacit_app::workbench::annotation::{AnnotationTask, cohort, session};
use tacit_base::error::{Error, Result};
use tacit_base::id::{TaskId, WorkbenchId};
use tacit_items::curation::{CurationMode, RelationScope, RelationStanding};

use crate::AppState;
use crate::failure::HttpResult;
use crate::fields::FormFields;
use crate::markdown::markdown;
use crate::participant::with_retry;
use crate::templates::see_other;
use crate::workbench::{
    EditorHost, {self as editor},
};

type AppData = web::Data<AppState>;
type TokenPath = web::Path<String>;
type TaskPath = web::Path<(String, TaskId)>;

pub fn routes(config: &mut web::ServiceConfig) {
    for resource in [
        web::resource("/annotate/{token}").get(home).post(consent),
        web::resource("/annotate/{token}/withdraw").get(ask_to_withdraw).post(withdraw),
        web::resource("/annotate/{token}/{task:[0-9]{1,18}}").get(task).post(call),
        web::resource("/annotate/{token}/{task:[0-9]{1,18}}/hand-in").get(review).post(hand_in),
    ] {
        config.service(with_retry(resource));
    }
}

async fn home(server: AppData, token: TokenPath) -> HttpResult {
    let desk = AnnotatorSession::from_token(&server.store, &token).await?;
    if desk.annotator.left_at.is_some() || desk.study.closed_at.is_some() {
        return Ok(page(&server, &desk, "ended", json!({ "standing": desk.annotator.standing() }))?);
    }
    if !desk.may_work() {
        return Ok(consent_page(&server, &desk, false)?);
    }
    let documents = server.store.read().await?.annotation_documents(desk.study.id).await?;
    let row = |task: &AnnotationTask| {
        let document = documents.iter().find(|document| document.id == task.document)?;
        let (stage, is_assisted) = (task.stage(), task.mode == CurationMode::Assisted);
        Some(json!({ "id": task.id, "name": document.name, "stage": stage, "is_assisted": is_assisted }))
    };
    let view = json!({
        "tasks": desk.tasks.iter().filter_map(row).collect::<Vec<_>>(),
        "finished": desk.tasks.iter().filter(|task| task.finished_at.is_some()).count(),
        "next": desk.tasks.iter().find(|task| task.finished_at.is_none()).map(|task| task.id),
        "questionnaire": desk.questionnaire(&server.store).await?.map(|link| server.site.join_link(&link)),
    });
    Ok(page(&server, &desk, "list", view)?)
}

async fn consent(server: AppData, token: TokenPath, mut fields: FormFields) -> HttpResult {
    let desk = AnnotatorSession::from_token(&server.store, &token).await?;
    if fields.take("consent").as_deref() != Some("yes") {
        return Ok(page(&server, &desk, "ended", json!({ "standing": "declined" }))?);
    }
    if desk.annotator.standing() == "invited" && desk.study.closed_at.is_none() {
        if fields.take("version") != Some(desk.consent_version()) {
            return Ok(consent_page(&server, &desk, true)?);
        }
        desk.consent(&server.store, Timestamp::now()).await?;
    }
    Ok(see_other(&address(&server, &desk)))
}

async fn task(server: AppData, path: TaskPath) -> HttpResult {
    let desk = AnnotatorSession::from_token(&server.store, &path.0).await?;
    if !desk.may_work() {
        return Ok(see_other(&address(&server, &desk)));
    }
    let task = desk.task(path.1)?;
    desk.open(&server.store, task, Timestamp::now()).await?;
    Ok(page(&server, &desk, "task", about(&server, &desk, task).await?)?)
}

async fn call(server: AppData, path: TaskPath, mut fields: FormFields) -> HttpResult {
    let desk = AnnotatorSession::from_token(&server.store, &path.0).await?;
    let Ok(workbench) = begun(&desk, path.1) else {
        return Ok(HttpResponse::Forbidden()
            .json(json!({ "error": "This task is no longer open. Go back to your list." })));
    };
    let host = EditorHost { server: &server, workbench, author: None, may_ask_model: false };
    Ok(editor::answer(host, &fields.take("call").unwrap_or_default()).await?)
}

/// What would be handed in, and what would not count.
async fn review(server: AppData, path: TaskPath) -> HttpResult {
    let desk = AnnotatorSession::from_token(&server.store, &path.0).await?;
    let task = desk.task(path.1).ok().filter(|task| task.finished_at.is_none());
    let (Some(task), Ok(id)) = (task, begun(&desk, path.1)) else {
        return Ok(see_other(&address(&server, &desk)));
    };
    let confirmed = workbench::graph(&server.store, id, RelationScope::Confirmed).await?;
    let everything = workbench::graph(&server.store, id, RelationScope::Everything).await?;
    // A relation and its inverse are one, as in the editor's table.
    let counting = workbench::open(&server.store, id).await?.compute(|snapshot| {
        let count = |standing| snapshot.view().ties.iter().filter(|tie| tie.standing == standing).count();
        (
            count(RelationStanding::Confirmed),
            count(RelationStanding::Proposed) + count(RelationStanding::Likely),
        )
    });
    let (relations, undecided_relations) = counting.await?;
    let view = json!({
        "task": about(&server, &desk, task).await?,
        "characters": confirmed.characters.len(),
        "relations": relations,
        "undecided_characters": everything.characters.len() - confirmed.characters.len(),
        "undecided_relations": undecided_relations,
        "has_conflict": confirmed.relations.iter().any(|edge| !edge.conflicts_with.is_empty()),
    });
    Ok(page(&server, &desk, "hand_in", view)?)
}

async fn hand_in(server: AppData, path: TaskPath) -> HttpResult {
    let desk = AnnotatorSession::from_token(&server.store, &path.0).await?;
    session::submit_task(&server.store, begun(&desk, path.1)?, Timestamp::now()).await?;
    Ok(see_other(&address(&server, &desk)))
}

async fn ask_to_withdraw(server: AppData, token: TokenPath) -> HttpResult {
    Ok(page(&server, &AnnotatorSession::from_token(&server.store, &token).await?, "withdraw", json!({}))?)
}

/// Possible even after the study has closed.
async fn withdraw(server: AppData, token: TokenPath) -> HttpResult {
    let desk = AnnotatorSession::from_token(&server.store, &token).await?;
    cohort::remove(&server.store, &desk.annotator, true, Timestamp::now()).await?;
    Ok(see_other(&address(&server, &desk)))
}

fn begun(desk: &AnnotatorSession, task: TaskId) -> Result<WorkbenchId> {
    let workbench = desk.task(task)?.workbench.filter(|_| desk.may_work());
    workbench.ok_or_else(|| Error::invalid("This task is not open. Go back to your list."))
}

async fn about(server: &AppState, desk: &AnnotatorSession, task: &AnnotationTask) -> Result<Value> {
    let document = desk.document(&mut server.store.read().await?, task).await?;
    let is_finished = task.finished_at.is_some();
    Ok(
        json!({ "id": task.id, "name": document.name, "example": document.example, "is_finished": is_finished }),
    )
}

fn consent_page(server: &AppState, desk: &AnnotatorSession, has_changed: bool) -> Result<HttpResponse> {
    let (consent, version) = (markdown(&desk.study.settings.consent), desk.consent_version());
    page(
        server,
        desk,
        "consent",
        json!({ "consent": consent, "version": version, "has_changed": has_changed }),
    )
}

fn address(server: &AppState, desk: &AnnotatorSession) -> String {
    server.site.path(&format!("/annotate/{}", desk.annotator.token))
}

fn page(server: &AppState, desk: &AnnotatorSession, template: &str, view: Value) -> Result<HttpResponse> {
    let settings = &desk.study.settings;
    let framed = json!({
        "title": settings.title,
        "instructions": markdown(&settings.instructions),
        "contact": settings.contact,
        "home": address(server, desk),
        "may_withdraw": desk.annotator.consented_at.is_some() && desk.annotator.identity.is_some(),
        "page": view,
    });
    server.templates.page(StatusCode::OK, &format!("annotator/{template}.html"), &framed)
}
