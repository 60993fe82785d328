//! Reading free text before it may be released.

use actix_web::HttpResponse;
use serde_json::json;

use super::form::Form;
use super::paging::Paged;
use super::table::Table;
use super::visit::StudyVisit;
use crate::accounts::Role;
use crate::digest;
use crate::error::Result;
use crate::form::MAX_TEXT_CHARS;
use crate::store::screenings::Verdict;
use crate::study::screening::{self, FreeText};
use crate::web::aside;

/// Few enough that a page of the longest answers fits in one post.
const PAGE_SIZE: usize = 10;

pub fn routes(table: &mut Table) {
    table.open_to(Role::Analyst).get("/screening", page).post("/screening", save);
}

pub async fn texts(visit: &StudyVisit) -> Result<Vec<FreeText>> {
    let (store, study) = (visit.store().clone(), visit.study().id);
    aside::run(async move || screening::list(&store, study).await).await
}

async fn page(visit: StudyVisit) -> Result<HttpResponse> {
    show(&visit, texts(&visit).await?, Form::default()).await
}

async fn save(visit: StudyVisit, mut form: Form) -> Result<HttpResponse> {
    let texts = texts(&visit).await?;
    let verdicts: Vec<(String, Verdict)> =
        texts.iter().filter_map(|text| Some((text.id.clone(), new_verdict(&mut form, text)?))).collect();
    if !form.is_sound()
        || form.accept("", screening::decide(visit.store(), visit.study().id, &verdicts).await)?.is_none()
    {
        return show(&visit, texts, form).await;
    }
    let (count, onward) = (verdicts.len(), format!("/screening{}", visit.query()?.to_query()));
    let noun = if count == 1 { "answer" } else { "answers" };
    visit
        .done(&format!("screened {count} free-text {noun}"), &format!("{count} {noun} screened."), &onward)
        .await
}

fn new_verdict(form: &mut Form, text: &FreeText) -> Option<Verdict> {
    let field = field(text);
    let was_shown = form.optional(&redacted_field(&field)).is_some();
    let verdict = match form.text(&field) {
        "release" => Verdict::Release,
        "withhold" => Verdict::Withhold,
        "redact" => {
            Verdict::Redact(form.required(&redacted_field(&field), "the text to release", MAX_TEXT_CHARS))
        }
        _ if was_shown && form.is_ticked("rest") && text.concerns.is_empty() => Verdict::Release,
        _ => return None,
    };
    Some(verdict).filter(|verdict| text.verdict.as_ref() != Some(verdict))
}

async fn show(visit: &StudyVisit, texts: Vec<FreeText>, sent: Form) -> Result<HttpResponse> {
    let waiting = texts.iter().filter(|text| text.verdict.is_none()).count();
    let paged = Paged::of(texts, PAGE_SIZE, &visit.query()?);
    let mut stored = Form::default();
    for text in &paged.rows {
        let (choice, redacted) = match &text.verdict {
            None => ("", &text.text),
            Some(Verdict::Release) => ("release", &text.text),
            Some(Verdict::Withhold) => ("withhold", &text.text),
            Some(Verdict::Redact(redacted)) => ("redact", redacted),
        };
        stored = stored.with(&field(text), choice).with(&redacted_field(&field(text)), redacted);
    }
    let fields: Vec<String> = paged.rows.iter().map(field).collect();
    let view = json!({ "texts": paged, "fields": fields, "waiting": waiting });
    visit.form_page("study/screening", view, &sent.over(stored)).await
}

/// It follows the text, so that a verdict cannot land on an answer that was edited after it was read.
fn field(text: &FreeText) -> String {
    format!("v{}", &digest::of(&format!("{} {}", text.id, text.text))[..16])
}

fn redacted_field(field: &str) -> String {
    format!("{field}-text")
}
