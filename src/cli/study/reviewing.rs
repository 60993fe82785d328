//! Looking a study over, and publishing it.

use std::io::IsTerminal;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::status;
use crate::cli::{Global, audit, output};
use crate::compose::{ComposedForm, Composition};
use crate::definition::Draft;
use crate::error::{Error, Result};
use crate::observations::CohortKind;
use crate::store::Store;
use crate::study::publishing;
use crate::web::preview;

pub async fn check(store: &Store, global: &Global, draft: &Draft) -> Result<()> {
    let composition = publishing::compose(store, draft).await?;
    let forms: Vec<Value> = composition.forms.iter().map(|form| json!(form.outline())).collect();
    let value = json!({ "forms": forms, "checks": composition.checks, "warnings": composition.warnings });
    global.print(&value, || format!("{}\nNo faults found.", review(&composition)))
}

pub async fn preview(store: &Store, global: &Global, draft: &Draft, out: Option<PathBuf>) -> Result<()> {
    let composition = publishing::compose(store, draft).await?;
    let Some(folder) = out else {
        return global.print(&composition.forms, || composition.forms.iter().map(questions).collect());
    };
    let page = |form: &ComposedForm| {
        Ok((
            format!("{}.html", form.name),
            preview::whole_form(&draft.definition.consent, &form.form)?.into_bytes(),
        ))
    };
    let paths = output::files(&folder, &composition.forms.iter().map(page).collect::<Result<Vec<_>>>()?)?;
    global.print(&paths, || paths.iter().map(|path| format!("Wrote {}\n", path.display())).collect())
}

pub async fn publish(store: &Store, global: &Global, draft: &Draft, reviewed: bool) -> Result<()> {
    let composition = publishing::compose(store, draft).await?;
    output::note(&review(&composition));
    if !reviewed && !composition.checks.is_empty() {
        confirm()?;
    }
    let name = &draft.definition.name;
    let published = publishing::publish(store, draft, Timestamp::now()).await?;
    audit(store, name, &format!("published version {}", published.version)).await?;
    let study = store.read().await?.study(name).await?;
    let links = status::links(store, global, &study).await?;
    let value = json!({ "study": name, "state": study.state, "version": published.version, "new_version": published.new_version, "links": links });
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

/// A file may be older than the stored study, which the console and imports also change.
pub async fn compare_cohorts(store: &Store, draft: &Draft, may_remove: bool) -> Result<()> {
    let Some(stored) = store.read().await?.find_study(&draft.definition.name).await? else { return Ok(()) };
    for cohort in &stored.draft.definition.cohorts {
        let (name, study) = (&cohort.name, &stored.name);
        match draft.definition.cohorts.iter().find(|other| other.name == *name) {
            Some(other) if other != cohort => {
                output::note(&format!("This changes the settings of the cohort `{name}`."))
            }
            None if cohort.kind == CohortKind::Simulated => {
                output::note(&format!("This removes the simulated cohort `{name}`, which the file lacks."))
            }
            None if !may_remove => {
                return Err(Error::Invalid(format!(
                    "the file lacks the stored cohort `{name}`, whose link would stop working. Copy it from \
                     `tacit study show {study}`, or add --remove-cohorts."
                )));
            }
            _ => {}
        }
    }
    Ok(())
}

fn confirm() -> Result<()> {
    if !std::io::stdin().is_terminal() {
        return Err(Error::invalid(
            "nothing was published. Review the attention checks above, then add --yes.",
        ));
    }
    eprint!("Would every careful reader give these answers? Publish [y/N] ");
    let mut reply = String::new();
    std::io::stdin().read_line(&mut reply).map_err(Error::internal)?;
    match reply.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::invalid(
            "nothing was published. To replace a check, add a [[check]] to the study's file.",
        )),
    }
}

fn review(composition: &Composition) -> String {
    const MAX_FORMS: usize = 20;
    let row = |form: &ComposedForm| {
        let outline = form.outline();
        let counts =
            [outline.contexts, outline.questions, outline.minutes as usize].map(|count| count.to_string());
        [vec![outline.name], counts.to_vec()].concat()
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
        let origin = if check.supplied { "yours" } else { "from the source" };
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
    if words.len() > MAX_WORDS { format!("{} …", words[..MAX_WORDS].join(" ")) } else { words.join(" ") }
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
    let label = if composed.form.voice.example { " (model-written example items)" } else { "" };
    format!(
        "Form {}{label}\n{}\n",
        composed.name,
        output::table(&["Measure", "Item", "Model's answer", "Shown"], rows)
    )
}
