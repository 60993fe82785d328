//! The rules that a study's participants accepted, as a rule file.

use jiff::Timestamp;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::words::{counted, grouped};
use tacit_forms::definition::SourceKind;
use tacit_reasoner::Listing;
use tacit_report::analysis::RuleLabel;
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::accounts;
use crate::accounts::{Actor, Role};
use crate::studies::design::drafting;
use crate::studies::results::observing;

pub struct RuleBase {
    pub listing: Listing,
    /// What it holds and leaves out, in a sentence or two.
    pub summary: String,
}

/// From the cohorts called `cohorts`, or with none from all cohorts of people.
pub async fn rule_base(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohorts: &[String],
    now: Timestamp,
) -> Result<RuleBase> {
    actor.require_role(store, &study.name, Role::Analyst).await?;
    let name = &study.name;
    if study.draft.definition.rules.is_none() {
        return Err(Error::invalid(format!("`{name}` is not a study of {}.", SourceKind::Rules.noun()))
            .with_remedy(Remedy::CreateRuleStudy));
    }

    let mut plan = drafting::plan(&study.draft)?;
    plan.resamples = 0;
    let results = observing::results(store, study, cohorts, plan).await?;
    let Some(labels) = results.study.as_ref().and_then(|study| study.rule_labels.as_ref()) else {
        return Err(Error::invalid(format!(
            "no included participant of `{name}` has labelled a rule. Wait for someone to finish, or choose another cohort."
        )));
    };

    let listing = labels.rule_base(name, results.stamp())?;
    let count = |label| labels.labelled(label).count();
    let mut summary = format!(
        "The rule base holds {}. Its notes list the unsure ones ({}). {}",
        counted(count(RuleLabel::Yes), "accepted rule"),
        grouped(count(RuleLabel::Unsure)),
        labels.certainty.in_words()
    );
    summary.extend(results.stamp().map(|notice| format!(" {notice}.")));
    if listing.notes["contradictions"].get(0).is_some() {
        summary += " Some accepted rules contradict each other: `tacit rules check` shows which.";
    }

    accounts::audit(store, actor, Some(name), "exported the accepted rules", now).await?;
    Ok(RuleBase { listing, summary })
}

impl RuleBase {
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&self.listing).map_err(Error::internal)? + "\n")
    }
}
