//! The pages of those who go no further than the study's link.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use tacit_app::studies::fieldwork::admission::EntryRefusal;
use tacit_app::studies::fieldwork::entry::EntryPoint;
use tacit_app::studies::fieldwork::exits::EarlyExit;
use tacit_app::studies::fieldwork::{entry, exits, recruitment};
use tacit_base::error::{Error, Result};
use tacit_forms::definition::{Cohort, EntryMethod};
use tacit_forms::form::FormPresentation;
use tacit_forms::language::ENGLISH;
use tacit_store::fieldwork::recruits::Recruit;

use super::arrival::{EntryRequest, recruit_in_query};
use super::frame::PageLayout;
use super::leaving::DECLINED;
use super::notice::Notice;
use crate::failure::HttpResult;
use crate::templates::see_other;
use crate::{AppState, fields};

/// The query of the consent page for someone who says that they have started.
pub(super) const RETURNING: &str = "returning";
/// The query of the page for someone who declines with an id that has a sitting.
const STARTED: &str = "started";

pub(super) fn turn_away(
    arrival: &EntryRequest<'_>,
    recruit: Option<&Recruit>,
    refusal: EntryRefusal,
    status: StatusCode,
) -> Result<HttpResponse> {
    let key = match refusal {
        EntryRefusal::Full => "full",
        EntryRefusal::Settled => "settled",
        EntryRefusal::Awaited => "awaited",
        EntryRefusal::NotOpen => "not_open",
        EntryRefusal::Closed => "closed",
        EntryRefusal::NeedsInvitation => "invitation",
        EntryRefusal::AlreadyStarted => "taken",
    };
    let cohort = &arrival.entry_point.cohort.settings;
    let id = recruit.map(|recruit| recruit.id.as_str());
    let has_started = refusal == EntryRefusal::AlreadyStarted;
    let notice = Notice {
        returning: may_be_returning(&arrival.entry_point, refusal).then(|| format!("?{RETURNING}")),
        started_as: id.filter(|_| has_started),
        retype: (has_started && arrival.recruit.is_none()).then_some(&arrival.path),
        ..Notice::unfinished(key, cohort, EarlyExit::TurnedAway, id.unwrap_or_default())
            .first_say("taken_before", has_started && cohort.is_from_a_site())
    };
    arrival.frame()?.respond(arrival.server, status, "notice", notice)
}

pub(super) fn may_be_returning(entry_point: &EntryPoint, refusal: EntryRefusal) -> bool {
    let cohort = &entry_point.cohort;
    cohort.settings.entry == EntryMethod::WorkerId
        && !matches!(refusal, EntryRefusal::NeedsInvitation | EntryRefusal::AlreadyStarted)
        && cohort.takes_answers(Timestamp::now())
}

/// A site may send people before the study is published. `error` is for any other link.
pub(super) async fn too_early(
    server: &AppState,
    link: &str,
    request: &HttpRequest,
    error: Error,
) -> HttpResult {
    let cohort = entry::unpublished_cohort(&server.store, link).await?;
    let Some(cohort) = cohort.filter(Cohort::is_from_a_site) else { return Err(error.into()) };
    let id = recruit_in_query(&cohort, request)?.map(|recruit| recruit.id).unwrap_or_default();
    let presentation = FormPresentation { language: ENGLISH.to_owned(), ..FormPresentation::default() };
    let notice = Notice::unfinished("not_open", &cohort, EarlyExit::TurnedAway, &id);
    Ok(PageLayout::for_cohort(&presentation, &cohort)?.respond(
        server,
        StatusCode::NOT_FOUND,
        "notice",
        notice,
    )?)
}

/// Someone who has started is told that their answers are stored, and offered withdrawal. Nothing is erased
/// unasked: the browser may be shared, and a typed id may be a guess.
pub(super) async fn decline(
    arrival: &EntryRequest<'_>,
    recruit: Option<&Recruit>,
    entry_key: &str,
) -> Result<HttpResponse> {
    let server = arrival.server;
    let is_latest = |token: &str| arrival.earlier.as_ref().is_none_or(|sitting| sitting.token == token);
    let mut query = match entry::reenter(&server.store, &arrival.entry_point, recruit, entry_key).await? {
        Some(Ok(token)) if is_latest(&token) => {
            return Ok(see_other(&server.site.path(&format!("/s/{token}/withdraw?{DECLINED}"))));
        }
        Some(Err(_)) => vec![STARTED.to_owned()],
        _ => Vec::new(),
    };

    // Nothing is stored of them, so an id that the way back needs travels in the address.
    let cohort = &arrival.entry_point.cohort.settings;
    let id = recruitment::id_parameter(cohort).zip(recruit).filter(|_| exits::needs_id(cohort));
    query.extend(id.map(|(parameter, recruit)| format!("{parameter}={}", fields::encode(&recruit.id))));
    let address = format!("{}/declined?{}", arrival.path, query.join("&"));
    Ok(see_other(address.trim_end_matches('?')))
}

pub async fn declined(
    server: web::Data<AppState>,
    link: web::Path<String>,
    request: HttpRequest,
) -> HttpResult {
    let arrival = EntryRequest::new(&server, &link, &request).await?;
    let cohort = &arrival.entry_point.cohort.settings;
    let id = arrival.recruit.as_ref().map_or("", |recruit| &recruit.id);
    let notice = |key| Notice::unfinished(key, cohort, EarlyExit::NoConsent, id);
    let notice = match &arrival.earlier {
        _ if request.query_string().split('&').any(|part| part == STARTED) => notice("declined_late"),
        // It may be someone else's, so withdrawing must not look like the next step of declining.
        Some(sitting) => Notice {
            withdraw_earlier: Some(server.site.path(&format!("/s/{}/withdraw", sitting.token))),
            ..notice("declined_here")
        },
        None => notice("declined"),
    };
    Ok(arrival.plain_frame()?.respond(&server, StatusCode::OK, "notice", notice)?)
}
