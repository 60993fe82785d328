//! The consent page, and what its buttons do.

use std::time::{Duration, Instant};

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use serde::Serialize;
use tacit_app::studies::fieldwork::admission::Admission;
use tacit_app::studies::fieldwork::entry::{EntryPoint, OfferedShare};
use tacit_app::studies::fieldwork::exits::EarlyExit;
use tacit_app::studies::fieldwork::{entry, recruitment};
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_base::secret;
use tacit_forms::definition::EntryMethod;
use tacit_forms::form::{Answers, Form};
use tacit_store::fieldwork::recruits::Recruit;

use super::arrival::EntryRequest;
use super::frame::PageLayout;
use super::notice::Notice;
use super::retry::{RetryView, retry_after};
use super::turning_away::{RETURNING, decline, may_be_returning, too_early, turn_away};
use crate::AppState;
use crate::failure::HttpResult;
use crate::fields::FormFields;
use crate::markdown::markdown;
use crate::templates::see_other;

#[derive(Default, Serialize)]
pub(super) struct ConsentView {
    text: String,
    version: String,
    duration: String,
    /// Each of the next three is empty if there is nothing to say.
    pay: String,
    approval: String,
    own_work: String,
    entry_key: String,
    /// The key of the label of the box for a recruitment id, if one must be typed.
    id_label: Option<&'static str>,
    id: String,
    id_is_wrong: bool,
    /// The text changed while the page was open.
    changed: bool,
}

pub async fn consent(
    server: web::Data<AppState>,
    link: web::Path<String>,
    request: HttpRequest,
) -> HttpResult {
    let arrival = match EntryRequest::new(&server, &link, &request).await {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return too_early(&server, &link, &request, error).await;
        }
        arrival => arrival?,
    };
    let entry_point = &arrival.entry_point;
    let recruit = &arrival.recruit;
    let admission =
        entry::check_admission(&server.store, entry_point, recruit.as_ref(), Timestamp::now()).await?;
    match admission {
        Admission::Welcome => Ok(consent_page(&arrival, recruit.as_ref(), StatusCode::OK, |_| {}).await?),
        Admission::Admitted(token) => Ok(to_sitting(&server, &token)),
        // Whether they hold a place shows only once they have typed their id.
        Admission::Refused(refusal)
            if may_be_returning(entry_point, refusal) && request.query_string() == RETURNING =>
        {
            Ok(consent_page(&arrival, None, StatusCode::OK, |_| {}).await?)
        }
        Admission::Refused(refusal) => Ok(turn_away(&arrival, recruit.as_ref(), refusal, StatusCode::OK)?),
    }
}

pub async fn enter(
    server: web::Data<AppState>,
    link: web::Path<String>,
    request: HttpRequest,
    mut fields: FormFields,
) -> HttpResult {
    if let Some(token) = fields.take("resume").filter(|token| secret::is_token(token)) {
        return Ok(to_sitting(&server, &token));
    }
    let arrival = EntryRequest::new(&server, &link, &request).await?;
    let entry_point = &arrival.entry_point;
    let posted = fields.0.clone();
    let from_link = &arrival.recruit;
    let typed = fields.take("id").unwrap_or_default();
    let recruit = from_link.clone().or_else(|| {
        id_label(entry_point)
            .and_then(|_| recruitment::recruit(entry_point.cohort.settings.entry, &typed, None))
    });
    let entry_key = fields.take("entry_key").filter(|key| secret::is_token(key));
    let (entry_key, is_someone_else) = match (fields.take("consent").as_deref(), entry_key) {
        (Some("yes"), Some(entry_key)) => (entry_key, false),
        (Some("someone_else"), Some(entry_key)) => (entry_key, true),
        (Some("no"), entry_key) => {
            return Ok(decline(&arrival, recruit.as_ref(), &entry_key.unwrap_or_default()).await?);
        }
        (Some("again"), entry_key) => {
            return Ok(come_back(&arrival, recruit.as_ref(), &entry_key.unwrap_or_default()).await?);
        }
        _ => return Err(Error::invalid("Open the study's link again, and press one of its buttons.").into()),
    };

    let id_is_wrong = recruit.is_none() && id_label(entry_point).is_some();
    let changed = fields.take("version") != Some(entry_point.consent_version());
    if id_is_wrong || changed {
        let status = if changed { StatusCode::CONFLICT } else { StatusCode::UNPROCESSABLE_ENTITY };
        return Ok(consent_page(&arrival, from_link.as_ref(), status, |view| {
            (view.id_is_wrong, view.changed, view.entry_key) = (id_is_wrong, changed, entry_key);
            view.id = from_link.as_ref().map_or(typed, |recruit| recruit.id.clone());
        })
        .await?);
    }

    let store = &server.store;
    let cohort = &entry_point.cohort;
    let recruit = recruit.as_ref();
    let address = server.proxies.visitor(&request);
    let limit = cohort.settings.entries_per_hour;
    let outcome = match entry::reenter(store, entry_point, recruit, &entry_key).await? {
        Some(outcome) => outcome,
        // The page was opened before another tab started. Opened again, it asks who they are.
        None if arrival.earlier.is_some() && !is_someone_else => return Ok(see_other(&arrival.path)),
        None => match server.entry_rate.take(cohort.id, address, limit, Instant::now()) {
            Err(wait) => return Ok(ask_to_wait(&arrival, recruit, &posted, wait)?),
            Ok(permit) => {
                let outcome = entry::enter(store, entry_point, recruit, &entry_key, Timestamp::now()).await?;
                outcome.inspect(|_| permit.spend())
            }
        },
    };

    match outcome {
        Ok(token) => Ok(arrival.remember(&token, to_sitting(&server, &token))?),
        Err(refusal) => Ok(turn_away(&arrival, recruit, refusal, StatusCode::CONFLICT)?),
    }
}

/// Leads to the sitting that the key began, or says that the id is taken. It starts nothing.
async fn come_back(
    arrival: &EntryRequest<'_>,
    recruit: Option<&Recruit>,
    entry_key: &str,
) -> Result<HttpResponse> {
    match entry::reenter(&arrival.server.store, &arrival.entry_point, recruit, entry_key).await? {
        Some(Ok(token)) => Ok(to_sitting(arrival.server, &token)),
        Some(Err(refusal)) => turn_away(arrival, recruit, refusal, StatusCode::CONFLICT),
        None => Ok(see_other(&arrival.path)),
    }
}

fn to_sitting(server: &AppState, token: &str) -> HttpResponse {
    see_other(&server.site.path(&format!("/s/{token}")))
}

impl ConsentView {
    pub(super) fn new(frame: &PageLayout<'_>, consent: &str, form: &Form, minutes: u32) -> Self {
        let duration = frame.fill("duration", &[("minutes", &minutes)]);
        let approval = Some(&form.presentation.approval).filter(|approval| !approval.is_empty());
        Self {
            text: markdown(consent),
            version: entry::consent_version(consent),
            duration,
            approval: approval.map(|it| frame.fill("approval", &[("approval", it)])).unwrap_or_default(),
            own_work: frame.wording_for("own_work").trim().to_owned(),
            ..Self::default()
        }
    }
}

async fn consent_page(
    arrival: &EntryRequest<'_>,
    recruit: Option<&Recruit>,
    status: StatusCode,
    adjust: impl FnOnce(&mut ConsentView),
) -> Result<HttpResponse> {
    let entry_point = &arrival.entry_point;
    let cohort = &entry_point.cohort.settings;
    let pay = cohort.pay.filter(|&pay| pay > 0.0);
    let frame = arrival.frame()?;
    let mut view = ConsentView {
        entry_key: secret::token()?,
        id_label: id_label(entry_point).filter(|_| recruit.is_none()),
        id: recruit.map(|recruit| recruit.id.clone()).unwrap_or_default(),
        pay: pay.map(|pay| frame.fill("pay", &[("amount", &cohort.money(pay))])).unwrap_or_default(),
        ..ConsentView::new(
            &frame,
            &entry_point.consent,
            &entry_point.longest_form.form,
            entry_point.minutes(),
        )
    };
    if let Some(OfferedShare { items, minutes }) = entry::share(&arrival.server.store, entry_point).await? {
        view.duration = frame.fill("share_duration", &[("count", &items), ("minutes", &minutes)]);
    }
    adjust(&mut view);
    frame.respond(arrival.server, status, "consent", view)
}

fn ask_to_wait(
    arrival: &EntryRequest<'_>,
    recruit: Option<&Recruit>,
    posted: &Answers,
    wait: Duration,
) -> Result<HttpResponse> {
    let frame = arrival.frame()?;
    let message = frame.fill("crowded", &[("minutes", &wait.as_secs().div_ceil(60).max(1))]);
    // Their site's time may not allow for the wait.
    let id = recruit.map_or("", |recruit| &recruit.id);
    let way_out =
        Notice::unfinished("crowded", &arrival.entry_point.cohort.settings, EarlyExit::TurnedAway, id);
    let view = RetryView {
        heading: frame.wording_for("crowded_title"),
        message: &message,
        fields: Some(posted),
        way_out: Some(way_out),
    };
    Ok(retry_after(wait, frame.respond(arrival.server, StatusCode::TOO_MANY_REQUESTS, "retry", view)?))
}

fn id_label(entry_point: &EntryPoint) -> Option<&'static str> {
    match entry_point.cohort.settings.entry {
        EntryMethod::Open | EntryMethod::Invitation => None,
        EntryMethod::WorkerId => Some("worker_id"),
        EntryMethod::Prolific => Some("prolific_id"),
        EntryMethod::Connect => Some("connect_id"),
        EntryMethod::Sona => Some("sona_id"),
    }
}
