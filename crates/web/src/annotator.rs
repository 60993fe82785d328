//! Annotators' pages. There is no account and no cookie: the personal link is the key.

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_app::workbench::annotation::session::AnnotatorSession;
use tacit_app::workbench::annotation::{AnnotationTask, documents};
use tacit_base::error::Result;
use tacit_base::id::TaskId;
use tacit_items::curation::CurationMode;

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
    let session = AnnotatorSession::from_token(&server.store, &token).await?;
    if session.has_ended() {
        return Ok(page(&server, &session, "ended", json!({ "standing": session.annotator.standing() }))?);
    }
    if session.awaits_consent() {
        return Ok(consent_page(&server, &session, false)?);
    }

    let documents = documents::list(&server.store, &session.study).await?;
    let row = |task: &AnnotationTask| {
        let document = documents.iter().find(|document| document.id == task.document)?;
        let is_assisted = task.mode == CurationMode::Assisted;
        Some(
            json!({ "id": task.id, "name": document.name, "stage": task.stage(), "is_assisted": is_assisted }),
        )
    };
    let view = json!({
        "tasks": session.tasks.iter().filter_map(row).collect::<Vec<_>>(),
        "finished": session.tasks.iter().filter(|task| task.finished_at.is_some()).count(),
        "next": session.tasks.iter().find(|task| task.finished_at.is_none()).map(|task| task.id),
        "questionnaire": session.questionnaire(&server.store).await?.map(|link| server.site.join_link(&link)),
    });
    Ok(page(&server, &session, "list", view)?)
}

async fn consent(server: AppData, token: TokenPath, mut fields: FormFields) -> HttpResult {
    let session = AnnotatorSession::from_token(&server.store, &token).await?;
    if fields.take("consent").as_deref() != Some("yes") {
        return Ok(page(&server, &session, "ended", json!({ "standing": "declined" }))?);
    }
    if session.awaits_consent() {
        if fields.take("version") != Some(session.consent_version()) {
            return Ok(consent_page(&server, &session, true)?);
        }
        session.consent(&server.store, Timestamp::now()).await?;
    }
    Ok(see_other(&address(&server, &session)))
}

async fn task(server: AppData, path: TaskPath) -> HttpResult {
    let session = AnnotatorSession::from_token(&server.store, &path.0).await?;
    if !session.may_work() {
        return Ok(see_other(&address(&server, &session)));
    }
    let task = session.task(path.1)?;
    session.open(&server.store, task, Timestamp::now()).await?;
    Ok(page(&server, &session, "task", about(&server, &session, task).await?)?)
}

async fn call(server: AppData, path: TaskPath, mut fields: FormFields) -> HttpResult {
    let session = AnnotatorSession::from_token(&server.store, &path.0).await?;
    let Ok(workbench) = session.begun(path.1) else {
        return Ok(HttpResponse::Forbidden()
            .json(json!({ "error": "This task is no longer open. Go back to your list." })));
    };
    let host = EditorHost { server: &server, workbench, author: None, asker: None };
    Ok(editor::answer(host, &fields.take("call").unwrap_or_default()).await?)
}

async fn review(server: AppData, path: TaskPath) -> HttpResult {
    let session = AnnotatorSession::from_token(&server.store, &path.0).await?;
    let task = session.task(path.1).ok().filter(|task| task.finished_at.is_none());
    let (Some(task), Ok(_)) = (task, session.begun(path.1)) else {
        return Ok(see_other(&address(&server, &session)));
    };

    let mut view = json!(session.hand_in_summary(&server.store, task.id).await?);
    view["task"] = about(&server, &session, task).await?;
    Ok(page(&server, &session, "hand_in", view)?)
}

async fn hand_in(server: AppData, path: TaskPath) -> HttpResult {
    let session = AnnotatorSession::from_token(&server.store, &path.0).await?;
    session.hand_in(&server.store, path.1, Timestamp::now()).await?;
    Ok(see_other(&address(&server, &session)))
}

async fn ask_to_withdraw(server: AppData, token: TokenPath) -> HttpResult {
    Ok(page(&server, &AnnotatorSession::from_token(&server.store, &token).await?, "withdraw", json!({}))?)
}

async fn withdraw(server: AppData, token: TokenPath) -> HttpResult {
    let session = AnnotatorSession::from_token(&server.store, &token).await?;
    session.withdraw(&server.store, Timestamp::now()).await?;
    Ok(see_other(&address(&server, &session)))
}

async fn about(server: &AppState, session: &AnnotatorSession, task: &AnnotationTask) -> Result<Value> {
    let document = session.document(&server.store, task).await?;
    let is_finished = task.finished_at.is_some();
    Ok(
        json!({ "id": task.id, "name": document.name, "example": document.example, "is_finished": is_finished }),
    )
}

fn consent_page(server: &AppState, session: &AnnotatorSession, has_changed: bool) -> Result<HttpResponse> {
    let view = json!({
        "consent": markdown(&session.study.settings.consent),
        "version": session.consent_version(),
        "has_changed": has_changed,
    });
    page(server, session, "consent", view)
}

fn address(server: &AppState, session: &AnnotatorSession) -> String {
    server.site.path(&format!("/annotate/{}", session.annotator.token))
}

fn page(server: &AppState, session: &AnnotatorSession, template: &str, view: Value) -> Result<HttpResponse> {
    let settings = &session.study.settings;
    let framed = json!({
        "title": settings.title,
        "instructions": markdown(&settings.instructions),
        "contact": settings.contact,
        "home": address(server, session),
        "may_withdraw": session.annotator.consented_at.is_some() && session.annotator.identity.is_some(),
        "page": view,
    });
    server.templates.page(StatusCode::OK, &format!("annotator/{template}.html"), &framed)
}
