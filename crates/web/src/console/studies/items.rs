//! Leaving items and contexts out, and editing attention checks.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::design::editing::DraftChange;
use tacit_app::studies::design::sources;
use tacit_base::digest;
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_forms::compose;
use tacit_forms::compose::ContextReview;
use tacit_forms::definition::{AttentionCheck, Draft, SourceKind};

use super::contexts;
use super::contexts::{ContextAddress, ReviewedContext};
use super::readiness::Readiness;
use crate::console::form::FormState;
use crate::console::paging::Paged;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::offload;

const PAGE_SIZE: usize = 50;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Organiser)
        .get("/items", list)
        .get("/items/{run}/{number}", page)
        .post("/items/{run}/{number}", save);
}

/// One context, and the addresses of its neighbours.
struct ContextPage {
    context: ReviewedContext,
    previous: Option<String>,
    next: Option<String>,
}

async fn list(request: StudyRequest) -> Result<HttpResponse> {
    let (contexts, query) = match load_contexts(&request).await {
        // The page then gives the fault, and the way to the design.
        Err(error) if error.kind() == ErrorKind::Invalid => (Vec::new(), request.query()?),
        other => (other?, request.query()?),
    };
    // Other pages link to a context by its id.
    if let Some(wanted) = contexts.iter().find(|context| context.place.id == query.exact("context")) {
        return Ok(request.redirect(&wanted.place.path));
    }
    let view = json!({ "contexts": Paged::from_query(contexts, PAGE_SIZE, &query), "readiness": Readiness::at_a_glance(&request).await? });
    request.page("study/items", view).await
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    let opened = open(&request, None).await?;
    show(&request, &opened, &stored(&request, &opened).seen()).await
}

fn stored(request: &StudyRequest, opened: &ContextPage) -> FormState {
    let mut form = FormState::default();
    for (id, field) in opened.context.boxes() {
        form = form.ticked(&field, !request.study().draft.definition.drop.contains(id));
    }
    for (row, check) in opened.context.about.checks.iter().enumerate() {
        form = form.with(&check_field(row), &check.statement).with(&answer_field(row), &check.answer);
    }
    form
}

async fn save(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let opened = open(&request, Some(&form)).await?;
    form.merge_stored(&stored(&request, &opened));
    let ReviewedContext { place, about, .. } = &opened.context;
    let checks =
        own_checks(&mut form, request.source(), about, &contexts::check_answers(&request.study().draft)?)?;
    let choices: Vec<_> = opened.context.boxes().map(|(id, field)| (id, form.is_ticked(&field))).collect();

    let saved = request.edit_draft(
        &mut form,
        DraftChange::Items { context: &place.id },
        |Draft { definition, .. }| {
            for (id, kept) in choices {
                definition.drop.retain(|dropped| dropped != id);
                definition.drop.extend((!kept).then(|| id.clone()));
            }
            definition.checks.retain(|check| check.context != place.id);
            definition.checks.extend(checks);
            Ok(())
        },
    );
    if !saved.await? {
        return show(&request, &opened, &form).await;
    }
    let onward = opened.next.as_ref().filter(|_| form.is_ticked("onward")).unwrap_or(&place.path);
    request.flash(&format!("Saved `{}`.", place.id), onward).await
}

/// The checks in the form, without the source's own if it would be used anyway.
fn own_checks(
    form: &mut FormState,
    kind: SourceKind,
    context: &ContextReview,
    answers: &[(String, String)],
) -> Result<Vec<AttentionCheck>> {
    let mut checks = Vec::new();
    for row in 0..=context.checks.len() {
        let Some(typed) = form.optional(&check_field(row)) else { continue };
        let answer = form.text(&answer_field(row)).to_owned();
        if answers.iter().all(|(code, _)| *code != answer) {
            form.refuse(&answer_field(row), "choose the right answer to the check.");
        }
        if let Some(statement) = form.accept(&check_field(row), compose::typed_check(kind, &typed))? {
            checks.push(AttentionCheck { context: context.id.clone(), statement, answer });
        }
    }
    if let Some(made) = &context.made_check
        && checks.iter().filter(|check| check.answer == made.answer).count() == 1
    {
        checks.retain(|check| check != made);
    }
    Ok(checks)
}

async fn show(request: &StudyRequest, opened: &ContextPage, form: &FormState) -> Result<HttpResponse> {
    let view = json!({
        "context": opened.context,
        "text_digest": digest::sha256_hex(&opened.context.about.text),
        "previous": opened.previous,
        "next": opened.next,
        "answers": contexts::check_answers(&request.study().draft)?,
        "readiness": Readiness::at_a_glance(request).await?,
    });
    request.form_page("study/context", view, form).await
}

async fn load_contexts(request: &StudyRequest) -> Result<Vec<ReviewedContext>> {
    let store = request.store().clone();
    let draft = request.study().draft.clone();
    let is_large = sources::is_large(&store, &draft).await?;
    offload::by_size(is_large, async move || contexts::all(&store, &draft).await).await
}

/// A page that is `sent` back names its context and its text, since another may have its address or id by now.
async fn open(request: &StudyRequest, sent: Option<&FormState>) -> Result<ContextPage> {
    let mut contexts = load_contexts(request).await?;
    let path = format!("/items/{}/{}", request.part("run"), request.part("number"));
    let [id, text] = ["context", "text"].map(|field| sent.and_then(|form| form.optional(field)));
    let is_in_place =
        |place: &ContextAddress| id.as_ref().map_or(place.path == path, |id| place.id.trim() == id);
    let has_text = |context: &ReviewedContext| {
        text.as_ref().is_none_or(|text| digest::sha256_hex(&context.about.text) == *text)
    };
    let mut index = contexts.iter().position(|context| is_in_place(&context.place) && has_text(context));
    if text.is_some() && request.source() == SourceKind::Table {
        index = index.or_else(|| contexts.iter().position(has_text));
    }
    let index = index.ok_or_else(|| Error::not_found("the study has no such text, or no longer."))?;
    let path_at = |index: usize| contexts.get(index).map(|context| context.place.path.clone());
    let previous = index.checked_sub(1).and_then(path_at);
    let next = path_at(index + 1);
    Ok(ContextPage { context: contexts.swap_remove(index), previous, next })
}

fn check_field(row: usize) -> String {
    format!("check-{row}")
}

fn answer_field(row: usize) -> String {
    format!("answer-{row}")
}
