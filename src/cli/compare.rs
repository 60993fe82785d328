//! `tacit compare`.

use serde_json::Value;
use tacit_app::pipelines::queries;
use tacit_base::error::Result;
use tacit_base::text::line_changes;
use tacit_base::text::words::{counted, grouped, listed, one_line};
use tacit_items::run_diff::{DiffSummary, FindingChange, FindingKind, PromptChange, RunDiff, SettingChange};
use tacit_store::runs::RunKind;

use super::GlobalArgs;

const SHOWN_SETTING_CHARS: usize = 60;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show how two runs differ, after a change of prompt, model or method
    #[command(after_help = "Example:\n  tacit compare pilot-1 pilot-2")]
    Compare {
        /// A run's name
        first: String,
        /// The run to compare it with
        second: String,
        /// Leave out the changes to each text
        #[arg(long)]
        summary: bool,
    },
}

pub async fn run(Command::Compare { first, second, summary }: Command, global: &GlobalArgs) -> Result<()> {
    let (mut changes, kind) = queries::compare(&global.existing_store().await?, &first, &second).await?;
    let held = match kind {
        RunKind::Iie => "Triplets",
        RunKind::Relations => "Relations",
    };
    if summary {
        changes.contexts.clear();
    }
    global.print(&changes, || readable(&changes, held))
}

fn readable(changes: &RunDiff, held: &str) -> String {
    let RunDiff { first, second, settings, prompts, .. } = changes;
    let example = if changes.example { " Example items are model-written, and no run's output." } else { "" };
    let mut making = vec![format!("From \"{first}\" (-) to \"{second}\" (+).{example}")];
    making.extend(settings.iter().map(setting).chain(prompts.iter().map(prompt)));
    if making.len() == 1 {
        making.push("They record the same model, settings and prompts.".to_owned());
    }
    let contexts = changes.contexts.iter().map(|context| {
        let lines: String = context.changes.iter().map(|it| format!("\n  {}", change(it))).collect();
        format!("[{}] {}{lines}", context.id, one_line(&context.text))
    });
    let blocks = [making.join("\n")].into_iter().chain(contexts).chain([totals(changes, held)]);
    blocks.collect::<Vec<_>>().join("\n\n")
}

fn setting(SettingChange { name, first, second }: &SettingChange) -> String {
    let [first, second] = [first, second].map(|value| match value {
        Value::Null => "not set".to_owned(),
        Value::String(text) if !text.contains('\n') => text.clone(),
        other if other.to_string().len() > SHOWN_SETTING_CHARS => "its own (see --json)".to_owned(),
        other => other.to_string(),
    });
    format!("Setting {name}: {first} -> {second}")
}

fn prompt(PromptChange { step, first, second, lines }: &PromptChange) -> String {
    let how = match (first, second) {
        (None, _) => "only the second records it",
        (_, None) => "only the first records it",
        _ => "changed",
    };
    let lines = lines.iter().map(|line| {
        let sign = if line.change == line_changes::LineChange::Removed { '-' } else { '+' };
        format!("\n  {sign} {}", line.text)
    });
    format!("Prompt {step}: {how}{}", lines.collect::<String>())
}

fn change(FindingChange { kind, what, first, second }: &FindingChange) -> String {
    let what = match kind {
        FindingKind::Failure => "failed".to_owned(),
        FindingKind::Entity => format!("entity {what}"),
        FindingKind::Character => format!("character {what}"),
        FindingKind::Order => format!("order of {what}"),
        FindingKind::Triplet | FindingKind::Relation => what.clone(),
    };
    let or_plain = |state: &str| if state.is_empty() { "no other name" } else { state }.to_owned();
    let (sign, state) = match (first, second) {
        (Some(first), Some(second)) => ('~', format!("{} -> {}", or_plain(first), or_plain(second))),
        (Some(first), None) => ('-', first.clone()),
        (None, second) => ('+', second.clone().unwrap_or_default()),
    };
    format!("{sign} {what}{}{state}", if state.is_empty() { "" } else { ": " })
}

fn totals(changes: &RunDiff, held: &str) -> String {
    let DiffSummary { shared_contexts, changed_contexts, .. } = changes.summary;
    let DiffSummary { held_by_both, held_by_first_only, held_by_second_only, .. } = changes.summary;
    let mut lines = vec![match shared_contexts {
        0 => "They have no text in common.".to_owned(),
        _ => format!(
            "Of {} that both read, {} changed.\n{held} held true: {} by both, {} by the first only, {} by the second \
             only.",
            counted(shared_contexts, "text"),
            grouped(changed_contexts),
            grouped(held_by_both),
            grouped(held_by_first_only),
            grouped(held_by_second_only),
        ),
    }];
    for (name, ids) in [(&changes.first, &changes.only_in_first), (&changes.second, &changes.only_in_second)]
    {
        if !ids.is_empty() {
            lines.push(format!("Only \"{name}\" read {}: {}.", counted(ids.len(), "text"), listed(ids)));
        }
    }
    lines.join("\n")
}
