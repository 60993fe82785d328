//! Reading free text before it may be released.

use std::collections::HashSet;

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::participants::screening;
use tacit_app::studies::participants::screening::FreeText;
use tacit_base::digest;
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_forms::form::MAX_TEXT_CHARS;
use tacit_store::fieldwork::screenings::ScreeningVerdict;

use crate::console::form::FormState;
use crate::console::paging::Paged;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::offload;

/// Few enough that a page of the longest answers fits in one post.
const PAGE_SIZE: usize = 10;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("/screening", page).post("/screening", save);
}

pub async fn texts(request: &StudyRequest) -> Result<Vec<FreeText>> {
    let store = request.store().clone();
    let study = request.study().id;
    offload::run(async move || screening::list(&store, study).await).await
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, texts(&request).await?, FormState::default()).await
}

async fn save(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let texts = texts(&request).await?;
    let verdicts: Vec<(String, ScreeningVerdict)> =
        texts.iter().filter_map(|text| Some((text.id.clone(), new_verdict(&mut form, text)?))).collect();
    if form.is_valid() {
        let saved = screening::decide(
            request.store(),
            request.actor(),
            request.study(),
            &verdicts,
            &texts,
            request.now,
        )
        .await;
        form.accept("", saved)?;
    }

    if !form.is_valid() {
        return show(&request, texts, form).await;
    }

    let count = verdicts.len();
    let onward = format!("/screening{}", request.query()?.to_query());
    let mut news = format!("{} screened.", counted(count, "answer"));
    let lost = count_lost(&form, &texts);
    if lost > 0 {
        let choices = counted(lost, "choice");
        news +=
            &format!(" Not saved: {choices} on answers that their authors have since edited or withdrawn.");
    }
    request.flash(&news, &onward).await
}

/// What the form asks for the answer, unless that is nothing new.
fn new_verdict(form: &mut FormState, text: &FreeText) -> Option<ScreeningVerdict> {
    let field = field(text);
    let typed = form.optional(&redacted_field(&field));
    let seen = seen_verdict(form, &field);
    let is_rest = typed.is_some() && form.is_ticked("rest") && text.concerns.is_empty();
    let verdict = match form.text(&field) {
        "release" => Some(ScreeningVerdict::Release),
        "withhold" => Some(ScreeningVerdict::Withhold),
        "redact" => Some(ScreeningVerdict::Redact(form.required(
            &redacted_field(&field),
            "the text to release",
            MAX_TEXT_CHARS,
        ))),
        _ => (is_rest && text.verdict.is_none()).then_some(ScreeningVerdict::Release),
    };

    let shown = form.optional(&shown_field(&field)).unwrap_or_else(|| text_stamp(&text.text));
    if typed.is_some_and(|typed| text_stamp(&typed) != shown)
        && !matches!(verdict, Some(ScreeningVerdict::Redact(_)))
    {
        let remedy = "Choose Edit first to release your version, or save again to drop it.";
        form.refuse(
            &field,
            &format!("nothing was saved: you edited {} without choosing that. {remedy}", text.id),
        );
    }

    let wanted = stamp(verdict.as_ref());
    let stored = stamp(text.verdict.as_ref());
    if verdict.is_none() || wanted == seen || wanted == stored {
        return None;
    }
    if stored != seen {
        let theirs = match text.verdict {
            Some(ScreeningVerdict::Withhold) => "left out",
            Some(ScreeningVerdict::Redact(_)) => "edited",
            Some(ScreeningVerdict::Release) | None => "released",
        };
        let problem = format!("after you opened this page, someone {theirs} {}", text.id);
        form.refuse(&field, &format!("nothing was saved: {problem}. Save again to replace that."));
    }
    verdict
}

/// How many choices were made on answers that are no longer there as they were read.
fn count_lost(form: &FormState, texts: &[FreeText]) -> usize {
    let present: HashSet<String> = texts.iter().map(field).collect();
    let is_lost = |(field, _): &(&str, &str)| !present.contains(*field) && !form.text(field).is_empty();
    form.starting_with("was-").filter(is_lost).count()
}

/// A refused form keeps its answers, wherever they now stand in the list, and what was changed in it.
async fn show(request: &StudyRequest, texts: Vec<FreeText>, mut form: FormState) -> Result<HttpResponse> {
    let waiting = texts.iter().filter(|text| text.verdict.is_none()).count();
    let mut paged = Paged::from_query(texts.iter().collect(), PAGE_SIZE, &request.query()?);
    if !form.is_valid() {
        paged.rows = texts.iter().filter(|text| was_sent(&form, &field(text))).collect();
    }

    let mut fields = Vec::new();
    for text in &paged.rows {
        let field = field(text);
        let stored = &text.verdict;
        if !is_changed(&form, &field) {
            let (choice, redacted) = match stored {
                None => ("", &text.text),
                Some(ScreeningVerdict::Release) => ("release", &text.text),
                Some(ScreeningVerdict::Withhold) => ("withhold", &text.text),
                Some(ScreeningVerdict::Redact(redacted)) => ("redact", redacted),
            };
            form = form.with(&field, choice).with(&redacted_field(&field), redacted);
        }
        let shown = text_stamp(form.text(&redacted_field(&field)));
        fields.push(json!({ "name": field, "was": stamp(stored.as_ref()), "shown": shown }));
    }
    let view = json!({ "texts": paged, "fields": fields, "waiting": waiting });
    request.form_page("study/screening", view, &form).await
}

fn was_sent(form: &FormState, field: &str) -> bool {
    form.optional(&shown_field(field)).is_some()
}

/// Whether the answer's choice or text was changed on the page that sent `form`.
fn is_changed(form: &FormState, field: &str) -> bool {
    let typed = form.text(&redacted_field(field));
    let chosen = match form.text(field) {
        "redact" => text_stamp(typed),
        other => other.to_owned(),
    };
    was_sent(form, field)
        && (chosen != seen_verdict(form, field) || text_stamp(typed) != form.text(&shown_field(field)))
}

/// The [`stamp`] of the verdict that the page showed.
fn seen_verdict(form: &FormState, field: &str) -> String {
    form.text(&format!("was-{field}")).to_owned()
}

/// Tells verdicts apart, in a form that a page can send back. Empty for none.
fn stamp(verdict: Option<&ScreeningVerdict>) -> String {
    match verdict {
        None => String::new(),
        Some(ScreeningVerdict::Release) => "release".to_owned(),
        Some(ScreeningVerdict::Withhold) => "withhold".to_owned(),
        Some(ScreeningVerdict::Redact(text)) => text_stamp(text),
    }
}

/// Browsers change line ends.
fn text_stamp(text: &str) -> String {
    digest::sha256_hex(&text.trim().lines().collect::<Vec<_>>().join("\n"))
}

/// It follows the text, so that a verdict cannot land on an answer that was edited after it was read.
fn field(text: &FreeText) -> String {
    format!("v{}", &digest::sha256_hex(&format!("{} {}", text.id, text.text))[..16])
}

fn redacted_field(field: &str) -> String {
    format!("{field}-text")
}

/// Holds the [`text_stamp`] of what the page put in the box, so that an edit is noticed.
fn shown_field(field: &str) -> String {
    format!("{field}-shown")
}
