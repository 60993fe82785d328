//! A sitting's own link: back to work, the completion code, or withdrawal.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, web};
use jiff::Timestamp;
use tacit_app::studies::answering;
use tacit_app::studies::answering::{LoadedSitting, SittingStage};
use tacit_base::error::Result;
use tacit_forms::definition::EntryMethod;

use super::frame::{Notice, PageLayout};
use crate::AppState;
use crate::failure::HttpResult;
use crate::templates::see_other;

/// The query of the withdrawal page for someone who refused their consent after starting.
pub(super) const DECLINED: &str = "declined";

pub async fn resume_or_end(
    server: web::Data<AppState>,
    token: web::Path<String>,
    request: HttpRequest,
) -> HttpResult {
    let desk = answering::open(&server.store, &token).await?;
    let (cohort, stage) = (&desk.cohort.settings, desk.stage());
    let is_sona = cohort.entry == EntryMethod::Sona;
    let key = match stage {
        SittingStage::Answering(page) => return Ok(see_other(&address(&server, &desk, Some(page)))),
        SittingStage::Withdrawn => "withdrawn",
        SittingStage::TooLate => "closed",
        SittingStage::Finished if is_sona && !desk.sitting.is_approved(cohort) => "held",
        SittingStage::Finished => "done",
    };

    let notice = if stage == SittingStage::Withdrawn && desk.sitting.finished_at.is_none() {
        Notice::without_consent(key, cohort)
    } else {
        // Someone who finished and then withdrew still needs the way to their pay.
        let label = if is_sona { "return_sona" } else { "return_prolific" };
        Notice {
            key,
            completion_code: desk.sitting.completion_code(cohort),
            onward: answering::return_url(&server.store, &desk).await?.map(|url| (url, label)),
            own_link: (stage != SittingStage::Withdrawn).then(|| own_link(&server, &desk, &request)),
            ..Notice::default()
        }
    };
    Ok(frame(&server, &desk)?.respond(&server, StatusCode::OK, "notice", notice)?)
}

pub async fn confirm_withdrawal(
    server: web::Data<AppState>,
    token: web::Path<String>,
    request: HttpRequest,
) -> HttpResult {
    let desk = answering::open(&server.store, &token).await?;
    let back = address(&server, &desk, None);
    if desk.stage() == SittingStage::Withdrawn {
        return Ok(see_other(&back));
    }
    let view = serde_json::json!({ "back": back, "has_declined": request.query_string() == DECLINED });
    Ok(PageLayout::new(&desk.form.form.voice)?.respond(&server, StatusCode::OK, "withdraw", view)?)
}

pub async fn withdraw(server: web::Data<AppState>, token: web::Path<String>) -> HttpResult {
    answering::withdraw(&server.store, &token, Timestamp::now()).await?;
    Ok(see_other(&server.site.path(&format!("/s/{token}"))))
}

/// The path of the screen that a page of the sitting is on, or with `None` of its own link.
pub(super) fn address(server: &AppState, desk: &LoadedSitting, page: Option<usize>) -> String {
    let page = page.map(|page| format!("/{}", desk.form.form.screen(page).start)).unwrap_or_default();
    server.site.path(&format!("/s/{}{page}", desk.sitting.token))
}

/// A server that was not told its public address knows it only from its visitor.
fn own_link(server: &AppState, desk: &LoadedSitting, request: &HttpRequest) -> String {
    if !server.site.is_local() {
        return server.site.sitting_link(&desk.sitting.token);
    }
    let connection = request.connection_info();
    format!("{}://{}{}", connection.scheme(), connection.host(), address(server, desk, None))
}

pub(super) fn frame<'a>(server: &AppState, desk: &'a LoadedSitting) -> Result<PageLayout<'a>> {
    let mut frame = PageLayout::new(&desk.form.form.voice)?;
    frame.withdraw = desk.sitting.withdrawn_at.is_none().then(|| address(server, desk, None) + "/withdraw");
    Ok(frame)
}
