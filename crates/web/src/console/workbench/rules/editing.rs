//! The editor of a rule base. Whatever is refused, the page comes back with the text as it was typed.

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_app::workbench::rules;
use tacit_app::workbench::rules::{CheckedRules, RuleBaseEdit, RuleBaseVersion, RuleSaveOutcome};
use tacit_base::error::Result;
use tacit_base::text::line_changes::DiffLine;
use tacit_base::text::words::counted;
use tacit_base::text::{encoding, line_changes};
use tacit_reasoner::Contradiction;

use super::{LinkedWorkbench, MAX_SHOWN, named, path};
use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;
use crate::console::upload::UploadedFile;

/// What the check found.
#[derive(Default, Serialize)]
struct RuleCheckView {
    /// `None` until the text has been read as rules.
    relations: Option<usize>,
    contradictions: Vec<Contradiction>,
    contradiction_count: usize,
    effect: Option<Value>,
    /// What someone else saved meanwhile.
    theirs: Vec<Vec<DiffLine>>,
}

pub async fn ask(request: ConsoleRequest) -> Result<HttpResponse> {
    let version = named(&request).await?;
    // Not the latest version's number: a link on an old page leads here, and its reader has not seen that one.
    let after = version.stored.as_ref().map_or(0, |stored| stored.number);
    let form = FormState::default().with("text", &version.text).with("after", after);
    page(&request, &version, &form, RuleCheckView::default()).await
}

pub async fn answer(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let base = named(&request).await?;
    let bench = LinkedWorkbench::from_query(&request).await?;
    if let Some(file) = file
        && let Some(read) = form.accept("file", encoding::decode(&file.name, &file.bytes))?
    {
        form = form.with("text", read.value);
    }

    let checked = rules::check("Rules", form.exact("text")).await;
    let Some(checked) = form.accept("text", checked)? else {
        return page(&request, &base, &form, RuleCheckView::default()).await;
    };
    let mut findings = RuleCheckView {
        relations: Some(checked.rules.relations().count()),
        contradictions: checked.contradictions.iter().take(MAX_SHOWN).cloned().collect(),
        contradiction_count: checked.contradictions.len(),
        ..RuleCheckView::default()
    };

    let button = form.text("wish").to_owned();
    let outcome = if button == "check" { None } else { save(&request, &base, &checked, &mut form).await? };
    match outcome {
        Some(RuleSaveOutcome::New(version)) => {
            return leave(&request, &version, bench.as_ref(), &button, "The rules are saved.").await;
        }
        Some(RuleSaveOutcome::Same(version)) => {
            return leave(&request, &version, bench.as_ref(), &button, "These rules were already saved.")
                .await;
        }
        Some(RuleSaveOutcome::Overtaken(RuleBaseVersion { stored: Some(theirs), text })) => {
            let author = theirs.about.author;
            let number = theirs.number;
            let remedy =
                "Their changes are shown below. Take what you want of them into your text, and save again.";
            form.refuse(
                "",
                &format!("{author} saved version {number} after the one that you began from. {remedy}"),
            );
            form = form.with("after", number);
            findings.theirs = line_changes::between(&base.text, &text);
        }
        Some(_) => {
            let found = counted(checked.contradictions.len(), "contradiction");
            form.refuse("despite", &format!("the rules have {found}. Mend them, or choose to save anyway."));
        }
        None => {}
    }

    if let Some(bench) = bench {
        findings.effect = Some(bench.effect(&request, checked.rules).await?);
    }
    page(&request, &base, &form, findings).await
}

/// `None` if the form has faults.
async fn save(
    request: &ConsoleRequest,
    base: &RuleBaseVersion,
    checked: &CheckedRules,
    form: &mut FormState,
) -> Result<Option<RuleSaveOutcome>> {
    let name = base.stored.as_ref().map_or_else(|| form.name("name", "rule base"), |it| it.name.clone());
    let note = form.limited("note", rules::MAX_NOTE_CHARS);
    let after = form.whole("after", 0..=i64::MAX);
    if !form.is_valid() {
        return Ok(None);
    }

    let edit = RuleBaseEdit {
        name: &name,
        after: Some(after),
        note: &note,
        despite_contradictions: form.is_ticked("despite"),
    };
    let saved = rules::save(request.store(), request.actor(), checked, &edit, request.now).await;
    form.accept(if base.stored.is_none() { "name" } else { "" }, saved)
}

async fn leave(
    request: &ConsoleRequest,
    saved: &RuleBaseVersion,
    bench: Option<&LinkedWorkbench>,
    button: &str,
    news: &str,
) -> Result<HttpResponse> {
    match bench {
        Some(bench) if button == "adopt" => bench.adopt(request, saved).await,
        _ => request.flash(news, &path(saved, bench)).await,
    }
}

async fn page(
    request: &ConsoleRequest,
    base: &RuleBaseVersion,
    form: &FormState,
    findings: RuleCheckView,
) -> Result<HttpResponse> {
    let bench = LinkedWorkbench::from_query(request).await?;
    let view = json!({
        "reference": base.reference(),
        "version": base.stored,
        "changes": findings.relations.map(|_| line_changes::between(&base.text, form.exact("text"))),
        "findings": findings,
        "limit": rules::MAX_MEBIBYTES,
        "query": LinkedWorkbench::query(bench.as_ref()),
        "bench": bench,
    });
    request.form_page("rules/edit", view, form).await
}
