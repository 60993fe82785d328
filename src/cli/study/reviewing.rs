//! Looking a study over, and publishing it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_app::accounts::Actor;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::versions::change_impact::ChangeChoices;
use tacit_app::studies::versions::publishing;
use tacit_app::studies::versions::publishing::{Composition, PreparedDraft};
use tacit_base::error::{Error, Result};
use tacit_base::text::reading::word_count;
use tacit_base::text::words::shortened;
use tacit_forms::compose::ComposedForm;
use tacit_forms::definition::{Draft, FileOrigin};
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_store::studies::packed_form::PackedForm;
use tacit_web::preview;

use super::{status, versions};
use crate::cli::{GlobalArgs, output};

/// How `study publish` was called.
pub struct PublishOptions {
    /// The attention checks have been reviewed.
    pub reviewed: bool,
    pub choices: ChangeChoices,
    /// Where the draft was read from.
    pub file: Option<FileOrigin>,
}

pub async fn check(store: &Store, global: &GlobalArgs, draft: Draft, stored: Option<Study>) -> Result<()> {
    let PreparedDraft { composition, impact, .. } =
        publishing::prepare(store, draft, stored, &ChangeChoices::default()).await?;
    let forms: Vec<Value> = composition.forms.iter().map(|form| json!(form.outline)).collect();
    let value = json!({
        "forms": forms,
        "checks": composition.checks,
        "warnings": composition.warnings,
        "changes": impact.changes,
        "participants": impact.participants,
    });
    global.print(&value, || {
        format!("{}{}\nNo faults found.", review(&composition), versions::in_words(&impact))
    })
}

pub async fn preview(store: &Store, global: &GlobalArgs, draft: &Draft, out: Option<PathBuf>) -> Result<()> {
    let composition = publishing::compose(store, draft).await?;
    let forms = composition.forms.iter().map(PackedForm::unpack);
    let Some(folder) = out else {
        let forms = forms.collect::<Result<Vec<_>>>()?;
        return global.print(&forms, || forms.iter().map(questions).collect());
    };
    let mut paths = Vec::new();
    for composed in forms {
        let ComposedForm { name, form, .. } = composed?;
        let page = preview::whole_form(&composition.consent, &form)?;
        paths.extend(output::files(&folder, &[(format!("{name}.html"), page.into_bytes())])?);
    }
    global.print(&paths, || paths.iter().map(|path| format!("Wrote {}\n", path.display())).collect())
}

pub async fn publish(
    store: &Store,
    global: &GlobalArgs,
    draft: Draft,
    stored: Option<Study>,
    options: PublishOptions,
) -> Result<()> {
    let PublishOptions { reviewed, mut choices, file } = options;
    let mut prepared = publishing::prepare(store, draft.clone(), stored.clone(), &choices).await?;
    output::note(&(review(&prepared.composition) + &versions::in_words(&prepared.impact)));
    if prepared.impact.undecided().next().is_some() {
        versions::ask_about(&prepared.impact, &mut choices)?;
        prepared = publishing::prepare(store, draft.clone(), stored, &choices).await?;
    }
    if !reviewed && !prepared.composition.checks.is_empty() {
        confirm()?;
    }

    let name = &draft.definition.name;
    let published = prepared.publish(store, Actor::CommandLine, file.as_ref(), Timestamp::now()).await?;

    let study = catalogue::named(store, name).await?;
    let links = status::links(store, global, &study).await?;
    let value = json!({
        "study": name,
        "state": study.state,
        "version": published.version,
        "new_version": published.new_version,
        "links": links,
        "warnings": prepared.composition.warnings,
        "changes": prepared.impact.changes,
        "participants": prepared.impact.participants,
    });
    global.print(&value, || {
        let what = if published.new_version {
            "Published version"
        } else {
            "Saved the cohorts. The forms are still version"
        };
        let links: String =
            links.iter().map(|(cohort, link)| format!("Link for cohort {cohort}: {link}\n")).collect();
        format!(
            "{what} {} of {name}, which is {}.\n{links}Serve it with: tacit serve",
            published.version,
            study.state.as_str()
        )
    })
}

fn confirm() -> Result<()> {
    let remedy = match output::ask("Would every careful reader give these answers? Publish [y/N]")?.as_deref()
    {
        Some("y" | "yes") => return Ok(()),
        Some(_) => "To replace a check, add a [[check]] to the study's file.",
        None => "Review the attention checks above, then add --yes.",
    };
    Err(Error::invalid(format!("nothing was published. {remedy}")))
}

fn review(composition: &Composition) -> String {
    const MAX_FORMS: usize = 20;
    let row = |PackedForm { outline, .. }: &PackedForm| {
        let counts =
            [outline.contexts, outline.questions, outline.minutes as usize].map(|count| count.to_string());
        [vec![outline.name.clone()], counts.to_vec()].concat()
    };
    let mut text = output::table(
        &["Form", "Contexts", "Questions", "Minutes (estimate)"],
        composition.forms.iter().take(MAX_FORMS).map(row),
    );
    if composition.forms.len() > MAX_FORMS {
        text += &format!("and {} more\n", composition.forms.len() - MAX_FORMS);
    }

    if !composition.checks.is_empty() {
        text += "\nAttention checks\n";
    }
    for check in &composition.checks {
        let origin = match (check.supplied, check.made_by_tacit) {
            (true, _) => "yours",
            (_, true) => "made up by Tacit",
            _ => "from the source",
        };
        text += &format!(
            "  {}  {}\n    {}: {} ({origin})\n",
            check.context,
            opening(&check.text),
            check.statement,
            check.answer
        );
    }
    text + &composition.warnings.iter().map(|warning| format!("\nwarning: {warning}\n")).collect::<String>()
}

/// Enough of a text to know it by, on one line.
fn opening(text: &str) -> String {
    const MAX_WORDS: usize = 40;
    let words: Vec<&str> = text.split_whitespace().take(MAX_WORDS + 1).collect();
    let opening = if words.len() > MAX_WORDS {
        format!("{} …", words[..MAX_WORDS].join(" "))
    } else {
        words.join(" ")
    };
    // Without spaces, a whole text may be one word.
    if word_count(&opening) > 2 * MAX_WORDS { shortened(&opening, 2 * MAX_WORDS) } else { opening }
}

fn questions(composed: &ComposedForm) -> String {
    let subjects = composed.form.questions().filter_map(|question| composed.key.subjects.get(&question.id));
    let rows = subjects.map(|subject| {
        vec![
            subject.measure.clone(),
            subject.item.clone(),
            subject.expected.clone().unwrap_or_default(),
            opening(&subject.text),
        ]
    });
    let label = if composed.form.presentation.example { " (model-written example items)" } else { "" };
    format!(
        "Form {}{label}\n{}\n",
        composed.name,
        output::table(&["Measure", "Item", "Model's answer", "Shown"], rows)
    )
}
