//! `tacit study versions`, and what publishing says and asks about earlier answers.

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::versions::change_impact::{ALL, ChangeChoices, ChangeImpact};
use tacit_app::studies::versions::{change_impact, history};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed};
use tacit_forms::lineage::{ChangeDecision, Recoding, VersionChange};
use tacit_store::Store;

use crate::cli::{GlobalArgs, output};

/// Of a longer list, `--json` gives the rest.
const MAX_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct DecisionArgs {
    /// A change that is only a mend: keep its earlier answers. `all` for every undecided one
    #[arg(long, value_name = "CHANGE", value_delimiter = ',')]
    keep: Vec<String>,
    /// A change of meaning: take its earlier answers out of the figures. `all` for every undecided one
    #[arg(long, value_name = "CHANGE", value_delimiter = ',')]
    set_aside: Vec<String>,
    /// With --keep: which new label an earlier one is, or with nothing after = that it is gone; repeat for each
    #[arg(long, value_name = "OLD=NEW", value_parser = labels, requires = "keep", allow_hyphen_values = true)]
    read: Vec<(String, String)>,
}

fn labels(pair: &str) -> Result<(String, String), &'static str> {
    let (old, new) = pair.split_once('=').ok_or("write it as in yes=correct")?;
    Ok((old.trim().to_owned(), new.trim().to_owned()))
}

impl From<DecisionArgs> for ChangeChoices {
    fn from(DecisionArgs { keep, set_aside, read }: DecisionArgs) -> Self {
        let read = (!read.is_empty()).then(|| (ALL.to_owned(), read.into_iter().collect()));
        Self { keep, set_aside, read: read.into_iter().collect() }
    }
}

pub async fn run(store: &Store, global: &GlobalArgs, name: &str, choices: &ChangeChoices) -> Result<()> {
    let study = catalogue::named(store, name).await?;
    let impact = if choices.is_empty() {
        change_impact::review(store, &study, choices).await?
    } else {
        change_impact::decide(store, Actor::CommandLine, &study, choices, Timestamp::now()).await?
    };
    if !choices.is_empty() && impact.decisions_in_words().is_none() {
        output::note("Nothing was undecided, so nothing has changed. To decide otherwise, name the change.");
    }

    let publications = history::publications(store, &study).await?;
    let versions =
        publications.iter().map(|it| json!({ "version": it.version, "published_at": it.published_at }));
    let versions: Vec<_> = versions.collect();
    let value =
        json!({ "versions": versions, "changes": impact.changes, "participants": impact.participants });
    global.print(&value, || {
        let rows =
            publications.iter().map(|it| vec![it.version.to_string(), output::minute(it.published_at)]);
        let next = match impact.undecided().count() {
            0 => String::new(),
            _ => format!("\nDecide with: tacit study versions {name} --keep CHANGE, or --set-aside CHANGE\n"),
        };
        output::table(&["Version", "Published"], rows) + &in_words(&impact) + &next
    })
}

/// Empty if no earlier answer is touched.
pub fn in_words(impact: &ChangeImpact) -> String {
    let mut changes: Vec<&VersionChange> = impact.changes.iter().collect();
    changes.sort_by_key(|change| (!change.awaits_decision, change.version));

    let mut text = if changes.is_empty() { String::new() } else { "\nEarlier answers\n".to_owned() };
    for change in changes.iter().take(MAX_SHOWN) {
        let consequence = change.kind.consequence(change.outcome);
        text += &described(change);
        text += &match change.effective_decision() {
            _ if change.awaits_decision => {
                "    Not decided: is it a mend, or a change of meaning?\n".to_owned()
            }
            Some(ChangeDecision::Keep) => {
                format!("    {consequence} To undo that: --set-aside {}\n", change.id)
            }
            Some(ChangeDecision::SetAside) => {
                format!("    {consequence} To undo that: --keep {}\n", change.id)
            }
            None => format!("    {consequence}\n"),
        };
    }

    if changes.len() > MAX_SHOWN {
        text += &format!("  and {} more, which --json lists\n", changes.len() - MAX_SHOWN);
    }
    text + &impact.participants.in_words().map(|sentence| format!("  {sentence}\n")).unwrap_or_default()
}

/// Asks about each change that awaits a decision. Without a terminal, it fails with the options that would answer.
pub fn ask_about(impact: &ChangeImpact, choices: &mut ChangeChoices) -> Result<()> {
    let undecided: Vec<&VersionChange> = impact.undecided().collect();
    let unanswered = || {
        Error::invalid(format!(
            "nothing was published, as Tacit cannot tell a mend from a change of meaning ({} above). Add --keep \
             CHANGE to go on counting the earlier answers, or --set-aside CHANGE to take them out of the figures. \
             CHANGE is an id such as {}, or `all`.",
            counted(undecided.len(), "change"),
            undecided.first().map_or("", |change| &change.id)
        ))
    };
    if undecided.len() > MAX_SHOWN {
        return Err(unanswered());
    }

    for change in &undecided {
        let [keep, set_aside] = [ChangeDecision::Keep, ChangeDecision::SetAside].map(|decision| {
            let kind = change.kind;
            format!("{} {}", kind.reason(decision), kind.consequence(kind.outcome(Some(decision))))
        });
        let question =
            format!("\n{}    k: {keep}\n    s: {set_aside}\nKeep, or set aside? [k/s]", described(change));
        match output::ask(&question)?.as_deref() {
            Some("k" | "keep") => {
                choices.add(&change.id, ChangeDecision::Keep);
                choices.read.insert(change.id.clone(), ask_about_labels(change)?);
            }
            Some("s" | "set aside") => choices.add(&change.id, ChangeDecision::SetAside),
            _ => return Err(unanswered()),
        }
    }
    Ok(())
}

fn ask_about_labels(change: &VersionChange) -> Result<Recoding> {
    let codes = || change.later_options.iter().map(|option| option.code.as_str());
    let mut recoding = Recoding::new();
    for old in &change.unclear {
        let question = format!("Which is `{old}` now: {}? Leave it empty if it is gone.", listed(codes()));
        let Some(reply) = output::ask(&output::printable(&question))? else { break };
        let new = codes().find(|code| code.to_lowercase() == reply).unwrap_or(&reply);
        recoding.insert(old.clone(), new.to_owned());
    }
    Ok(recoding)
}

fn described(change: &VersionChange) -> String {
    let VersionChange { id, version, kind, about, before, after, recoded, answers, .. } = change;
    let touched = if *answers == 0 { "someone under way".to_owned() } else { counted(*answers, "answer") };
    let recoded: Vec<String> = recoded.iter().map(|(from, to)| format!("{from} as {to}")).collect();
    let unclear = match &change.unclear[..] {
        [] => String::new(),
        codes => format!("{}: which new label is each? Keeping needs --read OLD=NEW.", codes.join(", ")),
    };
    let details = [
        ("about", about),
        ("was", before),
        ("now", after),
        ("reads", &recoded.join(", ")),
        ("open", &unclear),
    ];

    let mut text = format!("  {id}  {} (version {version}, {touched})\n", kind.title());
    for (name, detail) in details.into_iter().filter(|(_, detail)| !detail.is_empty()) {
        text += &format!("    {name:<6}{}\n", output::printable(detail).replace('\n', "\n          "));
    }
    text
}
