//! Showing and saving one screen of a form.

use std::collections::BTreeMap;

use actix_web::http::header::HeaderValue;
use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use serde_json::json;
use tacit_app::studies::fieldwork::answering::{LoadedSitting, SittingStage};
use tacit_app::studies::fieldwork::{answering, panel};
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_forms::form::{Activity, Input, PostedPage, SubmitOutcome};

use super::frame::PageLayout;
use super::leaving::{address, frame};
use super::retry::{RETRY_DELAY, retry_after};
use super::view::{FieldValues, PageView, parse_triplet_lines};
use crate::failure::HttpResult;
use crate::fields::FormFields;
use crate::templates::see_other;
use crate::{AppState, failure};

type PagePath = web::Path<(String, usize)>;

/// The query with which a screen shows why it was refused.
const CHECK: &str = "check";

pub async fn show(server: web::Data<AppState>, path: PagePath, request: HttpRequest) -> HttpResult {
    let (token, page) = path.into_inner();
    let loaded = answering::open(&server.store, &token).await?;
    let route = loaded.route();
    let screen = loaded.form.form.screen(page);
    if !matches!(loaded.stage(Timestamp::now()), SittingStage::Answering(_)) || !route.reaches(screen.start) {
        return Ok(see_other(&address(&server, &loaded, None)));
    }

    let was_refused = request.query_string() == CHECK;
    let is_reopened = loaded.sheet.saved(screen.start).is_some_and(|saved| saved.reopened);
    let problems = if was_refused || is_reopened { loaded.problems(&screen) } else { Vec::new() };
    let status = match (was_refused, problems.is_empty()) {
        (true, false) => StatusCode::UNPROCESSABLE_ENTITY,
        (true, true) if route.is_closed(screen.start) => StatusCode::CONFLICT,
        _ => StatusCode::OK,
    };
    let warning = (is_reopened && !problems.is_empty()).then_some("reopened");
    let values = loaded.sheet.latest(&screen);
    Ok(render(
        &server,
        &loaded,
        page,
        status,
        FieldValues { values: values.as_ref(), problems: &problems, warning },
    )
    .await?)
}

pub async fn submit(
    server: web::Data<AppState>,
    path: PagePath,
    request: HttpRequest,
    mut fields: FormFields,
) -> HttpResult {
    let (token, page) = path.into_inner();
    let going_back = fields.take("go").as_deref() == Some("back");
    let post = read_post(page, fields)?;
    let outcome =
        if going_back { go_back(&server, &token, &post).await } else { go_on(&server, &token, &post).await };
    match outcome {
        Ok(response) => Ok(for_client(&request, response)),
        // The answers are shown on their own page if that can still be read. If not, `retry` keeps them.
        Err(error) if error.kind() == ErrorKind::Database => {
            failure::log(&request, &error);
            let loaded = answering::open(&server.store, &token).await?;
            if !loaded.route().reaches(page) {
                return Err(error.into());
            }
            let filling =
                FieldValues { warning: Some("retry"), ..FieldValues::from_answers(Some(&post.fields)) };
            Ok(retry_after(
                RETRY_DELAY,
                render(&server, &loaded, page, StatusCode::SERVICE_UNAVAILABLE, filling).await?,
            ))
        }
        Err(error) => Err(error.into()),
    }
}

/// Autosave. The reply says how each triplet box was understood, and whether a change is incomplete.
pub async fn keep_draft(server: web::Data<AppState>, path: PagePath, fields: FormFields) -> HttpResult {
    let (token, page) = path.into_inner();
    let post = read_post(page, fields)?;
    let (loaded, kept) = answering::keep_draft(&server.store, &token, &post, Timestamp::now()).await?;
    let frame = frame(&server, &loaded)?;
    let mut readings = BTreeMap::new();
    let screen = loaded.form.form.screen(page);
    let boxes = loaded.route().offered(&screen).into_iter().filter(|block| block.input == Input::Triplets);
    for question in boxes.flat_map(|block| &block.questions) {
        let entries = parse_triplet_lines(post.fields.get(&question.id).map_or("", String::as_str));
        readings.insert(
            &question.id,
            server.templates.html("participant/understood.html", &frame.around(entries))?,
        );
    }
    let is_incomplete = loaded.sheet.saved(screen.start).is_some() && !loaded.problems(&screen).is_empty();
    Ok(HttpResponse::Ok().json(json!({ "kept": kept, "incomplete": is_incomplete, "understood": readings })))
}

async fn go_on(server: &AppState, token: &str, post: &PostedPage) -> Result<HttpResponse> {
    let (loaded, submitted) = answering::submit(&server.store, token, post, Timestamp::now()).await?;
    if matches!(submitted, SubmitOutcome::Saved) {
        server.metrics.page_saved();
    }

    let screen = loaded.form.form.screen(post.page);
    let as_posted = FieldValues::from_answers(Some(&post.fields));
    let stored = loaded.sheet.latest(&screen);
    let (status, filling, can_be_shown_again) = match &submitted {
        SubmitOutcome::Saved | SubmitOutcome::Repeated => {
            return Ok(see_other(&address(server, &loaded, loaded.route().next(screen.end - 1))));
        }
        SubmitOutcome::OutOfTurn => return Ok(see_other(&address(server, &loaded, None))),
        // A made-up field or value is not kept, so a draft may not show what was wrong.
        SubmitOutcome::Invalid(problems) => (
            StatusCode::UNPROCESSABLE_ENTITY,
            FieldValues { problems, ..as_posted },
            loaded.problems(&screen) == *problems,
        ),
        SubmitOutcome::Stale => {
            (StatusCode::CONFLICT, FieldValues { warning: Some("stale"), ..as_posted }, false)
        }
        SubmitOutcome::Closed => (StatusCode::CONFLICT, FieldValues::from_answers(stored.as_ref()), true),
    };

    let mut response = render(server, &loaded, post.page, status, filling).await?;
    if can_be_shown_again {
        let again = format!("{}?{CHECK}", address(server, &loaded, Some(post.page)));
        let again = HeaderValue::try_from(again).map_err(Error::internal)?;
        response.headers_mut().insert(header::CONTENT_LOCATION, again);
    }
    Ok(response)
}

/// Going back is a post too, so that a half-filled page is kept without JavaScript.
async fn go_back(server: &AppState, token: &str, post: &PostedPage) -> Result<HttpResponse> {
    let (loaded, _) = answering::keep_draft(&server.store, token, post, Timestamp::now()).await?;
    let previous = loaded.route().previous(loaded.form.form.screen(post.page).start);
    Ok(see_other(&address(server, &loaded, previous)))
}

fn read_post(page: usize, mut fields: FormFields) -> Result<PostedPage> {
    let revision = fields.take("revision").and_then(|revision| revision.parse().ok());
    let revision = revision.ok_or_else(|| {
        Error::invalid("The page arrived incomplete. Go back, reload it and send it again.")
    })?;
    let pasted = fields.take("pasted").is_some_and(|pasted| !pasted.is_empty());
    let mut count = |name| fields.take(name).and_then(|count| count.parse().ok()).unwrap_or(0);
    let activity = Activity { copied: count("copied"), left_tab: count("left_tab") };
    Ok(PostedPage { page, revision, pasted, activity, fields: fields.0 })
}

async fn render(
    server: &AppState,
    loaded: &LoadedSitting,
    page: usize,
    status: StatusCode,
    filling: FieldValues<'_>,
) -> Result<HttpResponse> {
    server.languages.remember(&loaded.sitting.token, &loaded.form.form.presentation);
    let mut frame = PageLayout::for_cohort(&loaded.form.form.presentation, &loaded.cohort.settings)?;
    frame.closing = loaded.cohort.answers_until.map(|until| {
        frame.fill("closing", &[("minutes", &until.duration_since(Timestamp::now()).as_mins().max(1))])
    });
    frame.show_share(panel::progress(&server.store, loaded).await?);
    let route = loaded.route();
    // Its addresses are relative, so that a page not yet filled in is the same for many people.
    frame.withdraw = loaded.sitting.withdrawn_at.is_none().then(|| "withdraw".to_owned());
    let form = &loaded.form.form;
    let screen = loaded.form.form.screen(page);
    let mut view = PageView::new(&frame, form, &route, &screen, &route.offered(&screen), filling)?;
    view.revision = loaded.sheet.joint_revision(&screen);
    view.is_closed = route.is_closed(screen.start);
    view.can_go_back = route.previous(screen.start).is_some();
    view.closes_next = route.closes_after(screen.end - 1);
    if loaded.sitting.expert.is_some() && route.is_last(screen.end - 1) {
        // An expert may have other forms to come, and cannot go back to this one.
        view.forward = frame.wording_for("continue");
        view.closes_next = true;
    }
    if route.frontier().is_none_or(|frontier| frontier >= screen.end) {
        view.resume = Some(address(server, loaded, None));
        view.may_skip = status == StatusCode::OK;
    }
    if filling.values.is_none() && view.resume.is_none() && loaded.sitting.expert.is_none() {
        return server.templates.common_page(status, "participant/page.html", &frame.around(view));
    }
    frame.respond(server, status, "page", view)
}

/// A browser must not be left on the result of a post: reloading would send old answers again, and Back would
/// fail. So it is sent to where a refusal can be fetched, status and all. A script goes there by itself, but
/// cannot read a redirect without following it, and is told that address instead.
fn for_client(request: &HttpRequest, response: HttpResponse) -> HttpResponse {
    let sent = request.headers();
    let address = |name| response.headers().get(name)?.to_str().ok();
    let is_script = sent.get(header::ACCEPT).is_some_and(|accept| accept == "application/json");
    // Over plain HTTP, browsers send only the second.
    let is_browser = sent.get("sec-fetch-mode").is_some_and(|mode| mode == "navigate")
        || sent.contains_key(header::UPGRADE_INSECURE_REQUESTS);
    match (address(header::LOCATION), address(header::CONTENT_LOCATION)) {
        (Some(next), _) if is_script => HttpResponse::Ok().json(json!({ "next": next })),
        (_, Some(refusal)) if is_browser => see_other(refusal),
        _ => response,
    }
}
