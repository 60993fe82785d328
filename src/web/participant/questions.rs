//! Showing and saving one page of a form.

use std::collections::BTreeMap;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use serde_json::json;

use super::frame::Frame;
use super::leaving::{address, frame};
use super::retry::{SOON, retry_after};
use super::view::{Filling, PageView, understood};
use crate::error::{Error, Result};
use crate::form::{Input, Post, Submitted};
use crate::study::answering::{self, Desk, Stage};
use crate::web::fields::Fields;
use crate::web::templates::see_other;
use crate::web::{Server, failure};

type PagePath = web::Path<(String, usize)>;

pub async fn show(server: web::Data<Server>, path: PagePath) -> Result<HttpResponse> {
    let (token, page) = path.into_inner();
    let desk = answering::open(&server.store, &token).await?;
    if !matches!(desk.stage(), Stage::Answering(_)) || !desk.route().reaches(page) {
        return Ok(see_other(&address(&server, &desk, None)));
    }
    render(&server, &desk, page, StatusCode::OK, Filling::of(desk.sheet.latest(page)))
}

pub async fn submit(
    server: web::Data<Server>,
    path: PagePath,
    request: HttpRequest,
    mut fields: Fields,
) -> Result<HttpResponse> {
    let (token, page) = path.into_inner();
    let going_back = fields.take("go").as_deref() == Some("back");
    let post = read_post(page, fields)?;
    let outcome =
        if going_back { go_back(&server, &token, &post).await } else { go_on(&server, &token, &post).await };
    match outcome {
        Ok(response) => Ok(for_script(&request, response)),
        // The answers are shown on their own page if that can still be read. If not, `retry` keeps them.
        Err(error @ Error::Database(_)) => {
            failure::log(&request, &error);
            let desk = answering::open(&server.store, &token).await?;
            if !desk.route().reaches(page) {
                return Err(error);
            }
            let filling = Filling { warning: Some("retry"), ..Filling::of(Some(&post.fields)) };
            Ok(retry_after(SOON, render(&server, &desk, page, StatusCode::SERVICE_UNAVAILABLE, filling)?))
        }
        Err(error) => Err(error),
    }
}

/// Autosave. The reply says how each triplet box was understood.
pub async fn keep_draft(server: web::Data<Server>, path: PagePath, fields: Fields) -> Result<HttpResponse> {
    let (token, page) = path.into_inner();
    let post = read_post(page, fields)?;
    let (desk, kept) = answering::keep_draft(&server.store, &token, &post, Timestamp::now()).await?;
    let (frame, mut readings) = (frame(&server, &desk)?, BTreeMap::new());
    let boxes = desk.route().blocks(page).into_iter().filter(|block| block.input == Input::Triplets);
    for question in boxes.flat_map(|block| &block.questions) {
        let entries = understood(post.fields.get(&question.id).map_or("", String::as_str));
        readings.insert(
            &question.id,
            server.templates.html("participant/understood.html", &frame.around(entries))?,
        );
    }
    Ok(HttpResponse::Ok().json(json!({ "kept": kept, "understood": readings })))
}

async fn go_on(server: &Server, token: &str, post: &Post) -> Result<HttpResponse> {
    let (desk, submitted) = answering::submit(&server.store, token, post, Timestamp::now()).await?;
    if matches!(submitted, Submitted::Saved) {
        server.metrics.page_saved();
    }
    let as_posted = Filling::of(Some(&post.fields));
    let (status, filling) = match &submitted {
        Submitted::Saved | Submitted::Repeated => {
            return Ok(see_other(&address(server, &desk, desk.route().next(post.page))));
        }
        Submitted::OutOfTurn => return Ok(see_other(&address(server, &desk, None))),
        Submitted::Invalid(problems) => (StatusCode::UNPROCESSABLE_ENTITY, Filling { problems, ..as_posted }),
        Submitted::Stale => (StatusCode::CONFLICT, Filling { warning: Some("stale"), ..as_posted }),
        Submitted::Closed => (StatusCode::CONFLICT, Filling::of(desk.sheet.latest(post.page))),
    };
    render(server, &desk, post.page, status, filling)
}

/// Going back is a post too, so that a half-filled page is kept without JavaScript.
async fn go_back(server: &Server, token: &str, post: &Post) -> Result<HttpResponse> {
    let (desk, _) = answering::keep_draft(&server.store, token, post, Timestamp::now()).await?;
    Ok(see_other(&address(server, &desk, desk.route().previous(post.page))))
}

fn read_post(page: usize, mut fields: Fields) -> Result<Post> {
    let revision = fields.take("revision").and_then(|revision| revision.parse().ok());
    let revision = revision.ok_or_else(|| {
        Error::invalid("The page arrived incomplete. Go back, reload it and send it again.")
    })?;
    let pasted = fields.take("pasted").is_some_and(|pasted| !pasted.is_empty());
    Ok(Post { page, revision, pasted, fields: fields.0 })
}

fn render(
    server: &Server,
    desk: &Desk,
    page: usize,
    status: StatusCode,
    filling: Filling<'_>,
) -> Result<HttpResponse> {
    let (mut frame, route) = (Frame::new(&desk.form.form.voice)?, desk.route());
    // Its addresses are relative, so that a page not yet filled in is the same for many people.
    frame.withdraw = desk.sitting.withdrawn_at.is_none().then(|| "withdraw".to_owned());
    let mut view = PageView::new(&frame, &desk.form.form, &route, page, &route.blocks(page), filling)?;
    view.revision = desk.sheet.revision(page);
    view.resume = route.is_closed(page).then(|| address(server, desk, None));
    view.can_go_back = route.previous(page).is_some();
    view.closes_next = route.closes_after(page);
    if filling.values.is_none() && view.resume.is_none() {
        return server.templates.common_page(status, "participant/page.html", &frame.around(view));
    }
    frame.respond(server, status, "page", view)
}

/// A script cannot read a redirect without following it, so it is told the address instead.
fn for_script(request: &HttpRequest, response: HttpResponse) -> HttpResponse {
    let wants_json = request.headers().get(header::ACCEPT).is_some_and(|accept| accept == "application/json");
    match response.headers().get(header::LOCATION).and_then(|location| location.to_str().ok()) {
        Some(location) if wants_json => HttpResponse::Ok().json(json!({ "next": location })),
        _ => response,
    }
}
