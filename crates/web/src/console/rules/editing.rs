//! The editor of a rule base. Whatever is refused, the page comes back with the text as it was typed.

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_app::workbench::rules;
use tacit_app::workbench::rules::{Change, Checked, Saved, Version};
use tacit_base::error::Result;
use tacit_base::text::line_changes::Line;
use tacit_base::text::words::counted;
use tacit_base::text::{encoding, line_changes};
use tacit_reasoner::Contradiction;

use super::{Bench, MAX_SHOWN, named, path};
use crate::console::form::Form;
use crate::console::request::Visit;
use crate::console::upload::File;

/// What the check found.
#[derive(Default, Serialize)]
struct Findings {
    /// `None` until the text has been read as rules.
    relations: Option<usize>,
    contradictions: Vec<Contradiction>,
    contradiction_count: usize,
    effect: Option<Value>,
    /// What someone else saved meanwhile.
    theirs: Vec<Vec<Line>>,
}

pub async fn ask(visit: Visit) -> Result<HttpResponse> {
    let version = named(&visit).await?;
    // Not the latest version's number: a link on an old page leads here, and its reader has not seen that one.
    let after = version.stored.as_ref().map_or(0, |stored| stored.number);
    let form = Form::default().with("text", &version.text).with("after", after);
    page(&visit, &version, &form, Findings::default()).await
}

pub async fn answer(visit: Visit, mut form: Form, file: Option<File>) -> Result<HttpResponse> {
    let (base, bench) = (named(&visit).await?, Bench::of(&visit).await?);
    if let Some(file) = file
        && let Some(read) = form.accept("file", encoding::decode(&file.name, &file.bytes))?
    {
        form = form.with("text", read.value);
    }
    let checked = rules::check("Rules", form.exact("text")).await;
    let Some(checked) = form.accept("text", checked)? else {
        return page(&visit, &base, &form, Findings::default()).await;
    };
    let mut findings = Findings {
        relations: Some(checked.rules.relations().count()),
        contradictions: checked.contradictions.iter().take(MAX_SHOWN).cloned().collect(),
        contradiction_count: checked.contradictions.len(),
        ..Findings::default()
    };
    let wish = form.text("wish").to_owned();
    match if wish == "check" { None } else { save(&visit, &base, &checked, &mut form).await? } {
        Some(Saved::New(version)) => {
            visit.audit(&format!("saved the rules {}", version.label())).await?;
            return leave(&visit, &version, bench.as_ref(), &wish, "The rules are saved.").await;
        }
        Some(Saved::Same(version)) => {
            return leave(&visit, &version, bench.as_ref(), &wish, "These rules were already saved.").await;
        }
        Some(Saved::Overtaken(Version { stored: Some(theirs), text })) => {
            let (author, number) = (theirs.about.author, theirs.number);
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
        findings.effect = Some(bench.effect(&visit, checked.rules).await?);
    }
    page(&visit, &base, &form, findings).await
}

/// `None` if the form has faults.
async fn save(visit: &Visit, base: &Version, checked: &Checked, form: &mut Form) -> Result<Option<Saved>> {
    let name = base.stored.as_ref().map_or_else(|| form.name("name", "rule base"), |it| it.name.clone());
    let (note, after) = (form.limited("note", rules::MAX_NOTE_CHARS), form.whole("after", 0..=i64::MAX));
    if !form.is_sound() {
        return Ok(None);
    }
    let change = Change {
        name: &name,
        after: Some(after),
        note: &note,
        author: &visit.who.name,
        despite_contradictions: form.is_ticked("despite"),
    };
    let saved = rules::save(visit.store(), checked, &change, visit.now).await;
    form.accept(if base.stored.is_none() { "name" } else { "" }, saved)
}

async fn leave(
    visit: &Visit,
    saved: &Version,
    bench: Option<&Bench>,
    wish: &str,
    news: &str,
) -> Result<HttpResponse> {
    match bench {
        Some(bench) if wish == "adopt" => bench.adopt(visit, saved).await,
        _ => visit.flash(news, &path(saved, bench)).await,
    }
}

async fn page(visit: &Visit, base: &Version, form: &Form, findings: Findings) -> Result<HttpResponse> {
    let bench = Bench::of(visit).await?;
    let view = json!({
        "reference": base.reference(),
        "version": base.stored,
        "changes": findings.relations.map(|_| line_changes::between(&base.text, form.exact("text"))),
        "findings": findings,
        "limit": rules::MAX_MEBIBYTES,
        "query": Bench::query(bench.as_ref()),
        "bench": bench,
    });
    visit.form_page("rules/edit", view, form).await
}
