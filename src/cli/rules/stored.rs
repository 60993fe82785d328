//! The `tacit rules` commands for stored rule bases.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::workbench;
use tacit_app::workbench::rules;
use tacit_app::workbench::rules::{CheckedRules, RuleBaseEdit, RuleBaseVersion, RuleSaveOutcome};
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::line_changes::DiffLine;
use tacit_base::text::words::{counted, listed};
use tacit_base::text::{encoding, line_changes};
use tacit_items::curation::RuleEffect;
use tacit_store::Store;
use tacit_store::workbench::rule_bases::RuleVersion;

use crate::cli::{GlobalArgs, output};

const ACTOR: Actor<'static> = Actor::CommandLine;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a file of rules, and store it as the next version of a rule base
    #[command(after_help = "Example:\n  tacit rules save court court.toml --note \"Add regent\"")]
    Save {
        /// The rule base's name
        name: String,
        /// Its rules, as TOML or JSON
        file: PathBuf,
        /// What changed, in a line
        #[arg(long, default_value = "")]
        note: String,
        /// Refuse if the latest version is no longer this one
        #[arg(long, value_name = "VERSION")]
        after: Option<i64>,
        /// Store it even if it contradicts itself
        #[arg(long)]
        despite_contradictions: bool,
    },
    /// List the stored rule bases, or the versions of one
    #[command(after_help = "Example:\n  tacit rules list court")]
    List {
        /// The rule base's name
        name: Option<String>,
    },
    /// Print a stored rule base
    #[command(after_help = "Example:\n  tacit rules export court@2 > court.toml")]
    Export {
        /// NAME for its latest version, NAME@2, or built-in
        rules: String,
    },
    /// Show what a version changed
    #[command(after_help = "Example:\n  tacit rules diff court@3 --from court@1")]
    Diff {
        /// NAME for its latest version, NAME@2, or built-in
        rules: String,
        /// [default: the version before it]
        #[arg(long, value_name = "RULES")]
        from: Option<String>,
    },
    /// Make an earlier version the latest again
    #[command(after_help = "Example:\n  tacit rules restore court@1")]
    Restore {
        /// NAME for its latest version, NAME@2, or built-in
        rules: String,
    },
    /// Show what other rules would change in a workbench's graph
    #[command(after_help = "Example:\n  tacit rules preview --file court.toml --workbench demo")]
    Preview {
        /// NAME for its latest version, NAME@2, or built-in
        #[arg(required_unless_present = "file")]
        rules: Option<String>,
        /// Rules that are not stored yet
        #[arg(long, conflicts_with = "rules")]
        file: Option<PathBuf>,
        /// The workbench's name
        #[arg(long, value_name = "NAME")]
        workbench: String,
    },
    /// Let a workbench reason by a stored rule base
    #[command(after_help = "Example:\n  tacit rules adopt court --workbench demo")]
    Adopt {
        /// NAME for its latest version, NAME@2, or built-in
        rules: String,
        /// The workbench's name
        #[arg(long, value_name = "NAME")]
        workbench: String,
    },
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    let is_first = matches!(command, Command::Save { .. });
    let store = &if is_first { global.store().await? } else { global.existing_store().await? };
    let find = async |reference: &str| rules::named(store, reference).await;
    let workbench_id = async |name: &str| workbench::named(store, ACTOR, name).await.map(|it| it.id);

    match command {
        Command::Save { name, file, note, after, despite_contradictions } => {
            let edit = RuleBaseEdit { name: &name, after, note: &note, despite_contradictions };
            save(store, &checked(&file).await?, &edit, global).await
        }
        Command::List { name } => {
            let versions = match name {
                Some(name) => rules::history(store, &find(&name).await?).await?,
                None => rules::list(store).await?,
            };
            global.print(&versions, || listing(&versions))
        }
        Command::Export { rules } => {
            let RuleBaseVersion { stored, text } = find(&rules).await?;
            if global.json {
                output::json(&json!({ "version": stored, "text": text }))
            } else {
                output::bytes(text.as_bytes())
            }
        }
        Command::Diff { rules, from } => {
            let new = find(&rules).await?;
            let old = match from {
                Some(from) => find(&from).await?,
                None => rules::previous(store, &new).await?,
            };
            let changes = line_changes::between(&old.text, &new.text);
            let value = json!({ "from": old.reference(), "to": new.reference(), "changes": changes });
            global.print(&value, || {
                format!("From {} to {}\n{}", old.label(), new.label(), difference(&changes))
            })
        }
        Command::Restore { rules } => {
            let earlier = find(&rules).await?;
            let latest = rules::restore(store, ACTOR, &earlier, None, Timestamp::now()).await?;
            global.print(&latest.stored, || {
                format!("These rules are the latest again, as {}.", latest.reference())
            })
        }
        Command::Preview { rules, file, workbench } => {
            let rules = match file {
                Some(file) => checked(&file).await?.rules,
                None => find(&rules.unwrap_or_default()).await?.rules()?,
            };
            let effect = rules::effect(store, workbench_id(&workbench).await?, rules).await?;
            global.print(&effect, || described(&effect))
        }
        Command::Adopt { rules, workbench } => {
            let version = find(&rules).await?;
            let id = workbench_id(&workbench).await?;
            let effect = rules::effect(store, id, version.rules()?).await?;
            rules::adopt(store, ACTOR, id, &version, Timestamp::now()).await?;
            global.print(&effect, || {
                format!("{workbench} now reasons by {}.\n\n{}", version.label(), described(&effect))
            })
        }
    }
}

async fn checked(file: &std::path::Path) -> Result<CheckedRules> {
    let name = file.display().to_string();
    let bytes = in_file::read_file_within(file, rules::MAX_MEBIBYTES)?;
    rules::check(&name, &encoding::decode(&name, &bytes)?.value).await
}

async fn save(
    store: &Store,
    checked: &CheckedRules,
    edit: &RuleBaseEdit<'_>,
    global: &GlobalArgs,
) -> Result<()> {
    match rules::save(store, ACTOR, checked, edit, Timestamp::now()).await? {
        RuleSaveOutcome::New(version) => {
            global.print(&version.stored, || format!("Saved {}.", version.reference()))
        }
        RuleSaveOutcome::Same(version) => {
            global.print(&version.stored, || format!("{} already has this text.", version.reference()))
        }
        RuleSaveOutcome::Overtaken(theirs) => Err(Error::invalid(format!(
            "{0} has been saved meanwhile. See what it changed with `tacit rules diff {0}`.",
            theirs.reference()
        ))),
        RuleSaveOutcome::Contradictory => {
            checked.contradictions.iter().for_each(|contradiction| output::note(&contradiction.to_string()));
            let found = counted(checked.contradictions.len(), "contradiction");
            Err(Error::invalid(format!(
                "the rules have {found}. Mend them, or add --despite-contradictions."
            )))
        }
    }
}

fn listing(versions: &[RuleVersion]) -> String {
    if versions.is_empty() {
        return "Nothing is stored. Save a rule base with `tacit rules save NAME FILE`.".to_owned();
    }
    let row = |RuleVersion { name, number, about, .. }: &RuleVersion| {
        vec![
            format!("{name}@{number}"),
            about.saved_at.strftime("%F %R").to_string(),
            about.author.clone(),
            about.relations.to_string(),
            about.contradictions.to_string(),
            about.note.clone(),
        ]
    };
    output::table(
        &["Rules", "Saved (UTC)", "By", "Relations", "Contradictions", "Note"],
        versions.iter().map(row),
    )
}

fn difference(changes: &[Vec<DiffLine>]) -> String {
    let line = |DiffLine { change, number, text }: &DiffLine| {
        let sign = match change {
            line_changes::LineChange::Kept => ' ',
            line_changes::LineChange::Removed => '-',
            line_changes::LineChange::Added => '+',
        };
        format!("{number:>5} {sign} {text}\n")
    };
    let runs: String =
        changes.iter().map(|run| format!("\n{}", run.iter().map(line).collect::<String>())).collect();
    if runs.is_empty() { "Nothing changed.".to_owned() } else { runs }
}

fn described(effect: &RuleEffect) -> String {
    let list =
        |(title, lines): (&str, &[String])| format!("{title} ({})\n  {}", lines.len(), lines.join("\n  "));
    let mut parts: Vec<String> = effect.lists().into_iter().map(list).collect();
    if !effect.unknown.is_empty() {
        parts.push(format!("The graph uses {}, which these rules lack.", listed(&effect.unknown)));
    }
    parts.extend(effect.problem.as_ref().map(|problem| format!("Nothing is inferred: {problem}")));
    if parts.is_empty() { "Nothing changes in the graph.".to_owned() } else { parts.join("\n\n") }
}
