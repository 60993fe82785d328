//! A sitting's own link: back to work, the completion code, or withdrawal.

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use jiff::Timestamp;

use super::frame::{Frame, Notice};
use crate::definition::Entry;
use crate::error::Result;
use crate::study::answering::{self, Desk, Stage};
use crate::web::Server;
use crate::web::templates::see_other;

pub async fn resume_or_end(server: web::Data<Server>, token: web::Path<String>) -> Result<HttpResponse> {
    let desk = answering::open(&server.store, &token).await?;
    let cohort = &desk.cohort.settings;
    let is_sona = cohort.entry == Entry::Sona;
    let key = match desk.stage() {
        Stage::Answering(page) => return Ok(see_other(&address(&server, &desk, Some(page)))),
        Stage::Withdrawn => "withdrawn",
        Stage::TooLate => "closed",
        Stage::Finished if is_sona && !desk.sitting.is_approved(cohort) => "held",
        Stage::Finished => "done",
    };
    // Someone who finished and then withdrew still needs the way to their pay.
    let label = if is_sona { "return_sona" } else { "return_prolific" };
    let onward = answering::return_url(&server.store, &desk).await?.map(|url| (url, label));
    let notice =
        Notice { key, completion_code: desk.sitting.completion_code(cohort), onward, other_code: None };
    frame(&server, &desk)?.respond(&server, StatusCode::OK, "notice", notice)
}

pub async fn confirm_withdrawal(server: web::Data<Server>, token: web::Path<String>) -> Result<HttpResponse> {
    let desk = answering::open(&server.store, &token).await?;
    let own_link = address(&server, &desk, None);
    if desk.stage() == Stage::Withdrawn {
        return Ok(see_other(&own_link));
    }
    Frame::new(&desk.form.form.voice)?.respond(
        &server,
        StatusCode::OK,
        "withdraw",
        serde_json::json!({ "back": own_link }),
    )
}

pub async fn withdraw(server: web::Data<Server>, token: web::Path<String>) -> Result<HttpResponse> {
    answering::withdraw(&server.store, &token, Timestamp::now()).await?;
    Ok(see_other(&server.site.path(&format!("/s/{token}"))))
}

/// The path of a page of the sitting, or with `None` of its own link.
pub(super) fn address(server: &Server, desk: &Desk, page: Option<usize>) -> String {
    let page = page.map(|page| format!("/{page}")).unwrap_or_default();
    server.site.path(&format!("/s/{}{page}", desk.sitting.token))
}

pub(super) fn frame<'a>(server: &Server, desk: &'a Desk) -> Result<Frame<'a>> {
    let mut frame = Frame::new(&desk.form.form.voice)?;
    frame.withdraw = desk.sitting.withdrawn_at.is_none().then(|| address(server, desk, None) + "/withdraw");
    Ok(frame)
}
