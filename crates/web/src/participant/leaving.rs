//! A sitting's own link: back to work, on to an expert's next form, the completion code, or withdrawal.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, web};
use jiff::Timestamp;
use tacit_app::studies::fieldwork::answering::{Farewell, LoadedSitting, SittingStage};
use tacit_app::studies::fieldwork::exits::EarlyExit;
use tacit_app::studies::fieldwork::panel::AfterForm;
use tacit_app::studies::fieldwork::{answering, panel};
use tacit_base::error::Result;
use tacit_forms::definition::EntryMethod;

use super::frame::PageLayout;
use super::notice::Notice;
use crate::AppState;
use crate::failure::HttpResult;
use crate::markdown::markdown;
use crate::templates::see_other;

/// The query of the withdrawal page for someone who refused their consent after starting.
pub(super) const DECLINED: &str = "declined";

pub async fn resume_or_end(
    server: web::Data<AppState>,
    token: web::Path<String>,
    request: HttpRequest,
) -> HttpResult {
    let store = &server.store;
    let loaded = panel::latest(store, answering::open(store, &token).await?).await?;
    let cohort = &loaded.cohort.settings;
    let now = Timestamp::now();
    let stage = loaded.stage(now);
    let ahead = match stage {
        SittingStage::Finished => panel::after_form(store, &loaded, now).await?,
        _ => None,
    };
    let is_approved = loaded.sitting.is_approved(cohort);
    let key = match stage {
        SittingStage::Answering(page) => return Ok(see_other(&address(&server, &loaded, Some(page)))),
        SittingStage::Withdrawn => "withdrawn",
        SittingStage::TooLate => "closed",
        SittingStage::Finished if ahead == Some(AfterForm::TooLate) => "closed",
        SittingStage::Finished if ahead == Some(AfterForm::Another) => "interval",
        SittingStage::Finished if cohort.entry == EntryMethod::Sona && !is_approved => "held",
        SittingStage::Finished => "done",
    };

    let completion_code = answering::completion_code(store, &loaded).await?;
    let Farewell { recruitment_id: id, debrief } = answering::farewell(store, &loaded).await?;
    let mut notice = match (completion_code.as_deref(), stage) {
        _ if ahead == Some(AfterForm::Another) => Notice { key, goes_on: true, ..Notice::default() },
        // Someone who finished and then withdrew still needs the way to their pay.
        (Some(code), _) => Notice::finished(key, cohort, code, &id, is_approved),
        (None, SittingStage::Withdrawn) => Notice::unfinished(key, cohort, EarlyExit::NoConsent, &id),
        (None, _) => Notice::unfinished(key, cohort, EarlyExit::TurnedAway, &id)
            .first_say("ask_for_pay", cohort.is_paid() && key == "closed"),
    };
    if !notice.goes_on {
        notice.debrief = markdown(&debrief);
        notice.own_link = (stage != SittingStage::Withdrawn).then(|| own_link(&server, &loaded, &request));
        // The button would lead them away before they get to it.
        let is_below = !debrief.is_empty() && notice.way_back.is_some();
        notice = notice.first_say("read_debrief", is_below);
    }

    let mut frame = frame(&server, &loaded)?;
    if stage != SittingStage::Withdrawn {
        frame.show_share(panel::progress(store, &loaded).await?);
    }
    Ok(frame.respond(&server, StatusCode::OK, "notice", notice)?)
}

pub async fn go_on(server: web::Data<AppState>, token: web::Path<String>) -> HttpResult {
    let loaded = answering::open(&server.store, &token).await?;
    panel::go_on(&server.store, &loaded, Timestamp::now()).await?;
    Ok(see_other(&address(&server, &loaded, None)))
}

pub async fn confirm_withdrawal(
    server: web::Data<AppState>,
    token: web::Path<String>,
    request: HttpRequest,
) -> HttpResult {
    let loaded = answering::open(&server.store, &token).await?;
    let back = address(&server, &loaded, None);
    if loaded.sitting.withdrawn_at.is_some() {
        return Ok(see_other(&back));
    }
    let has_finished = answering::completion_code(&server.store, &loaded).await?.is_some();
    let about_pay = if has_finished { "withdraw_finished" } else { "withdraw_unfinished" };
    let view = serde_json::json!({
        "back": back,
        "has_declined": request.query_string() == DECLINED,
        "about_pay": loaded.cohort.settings.is_paid().then_some(about_pay),
    });
    let frame = PageLayout::for_cohort(&loaded.form.form.presentation, &loaded.cohort.settings)?;
    Ok(frame.respond(&server, StatusCode::OK, "withdraw", view)?)
}

pub async fn withdraw(server: web::Data<AppState>, token: web::Path<String>) -> HttpResult {
    answering::withdraw(&server.store, &token, Timestamp::now()).await?;
    Ok(see_other(&server.site.path(&format!("/s/{token}"))))
}

/// The path of the screen that a page of the sitting is on, or with `None` of its own link.
pub(super) fn address(server: &AppState, loaded: &LoadedSitting, page: Option<usize>) -> String {
    let page = page.map(|page| format!("/{}", loaded.form.form.screen(page).start)).unwrap_or_default();
    server.site.path(&format!("/s/{}{page}", loaded.sitting.token))
}

/// A server that was not told its public address knows it only from its visitor.
fn own_link(server: &AppState, loaded: &LoadedSitting, request: &HttpRequest) -> String {
    if !server.site.is_local() {
        return server.site.sitting_link(&loaded.sitting.token);
    }
    let connection = request.connection_info();
    format!("{}://{}{}", connection.scheme(), connection.host(), address(server, loaded, None))
}

pub(super) fn frame<'a>(server: &AppState, loaded: &'a LoadedSitting) -> Result<PageLayout<'a>> {
    server.languages.remember(&loaded.sitting.token, &loaded.form.form.presentation);
    let mut frame = PageLayout::for_cohort(&loaded.form.form.presentation, &loaded.cohort.settings)?;
    frame.withdraw =
        loaded.sitting.withdrawn_at.is_none().then(|| address(server, loaded, None) + "/withdraw");
    Ok(frame)
}
