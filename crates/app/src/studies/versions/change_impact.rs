//! What a study's changes do to its earlier answers, and the organiser's decisions about them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::id::StudyId;
use tacit_base::text::names;
use tacit_base::text::words::{first_few, listed};
use tacit_forms::compose::ComposedForm;
use tacit_forms::definition::Draft;
use tacit_forms::lineage::{
    ChangeDecision, ChangeDecisions, Lineage, Recoding, RecordedDecision, VersionChange,
};
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use super::history::History;
use super::marking::StandingChanges;
use super::{history, marking};
use crate::accounts::{Actor, Role};

/// In place of a change's id: every change that awaits a decision.
pub const ALL: &str = "all";

/// The ids of the changes whose earlier answers are to be kept, and of those whose are to be set aside.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChangeChoices {
    pub keep: Vec<String>,
    pub set_aside: Vec<String>,
    /// By the id of a change that is kept, or [`ALL`] for any: which new option an earlier one is.
    pub read: BTreeMap<String, Recoding>,
}

/// What would follow from some decisions, and perhaps a new version. Nothing of it is stored yet.
#[derive(Default, Serialize)]
pub struct ChangeImpact {
    /// Those that touch earlier answers. With a new version, only its own.
    pub changes: Vec<VersionChange>,
    pub participants: StandingChanges,
    #[serde(skip)]
    basis: Option<ImpactBasis>,
}

struct ImpactBasis {
    study: StudyId,
    history: History,
    /// Those that are made now.
    decisions: ChangeDecisions,
    lineage: Lineage,
}

/// The changes in the study's published versions, as they would be after `choices`.
pub async fn review(store: &Store, study: &Study, choices: &ChangeChoices) -> Result<ChangeImpact> {
    let history = History::load(&mut store.read().await?, study.id).await?;
    ChangeImpact::compute(store, study.id, history, (&study.draft, None), choices).await
}

/// Decides about published changes, or decides otherwise than before.
pub async fn decide(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    choices: &ChangeChoices,
    now: Timestamp,
) -> Result<ChangeImpact> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    let mut impact = review(store, study, choices).await?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    impact.store(&mut db).await?;
    if let Some(decided) = impact.decisions_in_words() {
        actor.record(&mut db, Some(&study.name), &decided, now).await?;
    }
    db.commit().await?;
    Ok(impact)
}

impl ChangeImpact {
    /// `next` has the forms of `draft`, if that is to be a new version.
    pub(crate) async fn compute(
        store: &Store,
        study: StudyId,
        history: History,
        (draft, next): (&Draft, Option<&[ComposedForm]>),
        choices: &ChangeChoices,
    ) -> Result<Self> {
        let next = next.map(|forms| (&draft.definition, forms));
        let mut lineage = history.lineage_under(&history.decisions, next);
        let counts = match lineage.has_changes() {
            true => history::answer_counts(store, study, draft).await?,
            false => Default::default(),
        };
        let touching = |lineage: &Lineage| {
            let mut changes = lineage.changes(&counts);
            changes.retain(|change| next.is_none() || change.version > history.version());
            changes
        };

        let decisions = choices.resolve(&touching(&lineage))?;
        if !decisions.is_empty() {
            let all = history.decisions.clone().into_iter().chain(decisions.clone()).collect();
            lineage = history.lineage_under(&all, next);
        }
        let changes = touching(&lineage);
        changes.iter().filter(|change| decisions.contains_key(&change.id)).try_for_each(check_clear)?;
        let participants =
            marking::preview_marks(&mut store.read().await?, study, &history, &lineage).await?;
        Ok(Self { changes, participants, basis: Some(ImpactBasis { study, history, decisions, lineage }) })
    }

    /// The changes of which only the organiser can say what they mean.
    pub fn undecided(&self) -> impl Iterator<Item = &VersionChange> {
        self.changes.iter().filter(|change| change.awaits_decision)
    }

    /// The decisions that it makes, if any, as the audit log has them.
    pub fn decisions_in_words(&self) -> Option<String> {
        let made = &self.basis.as_ref()?.decisions;
        let verbs = [(ChangeDecision::Keep, "kept"), (ChangeDecision::SetAside, "set aside")];
        let parts = verbs.into_iter().filter_map(|(decision, verb)| {
            let changes = first_few(
                made.iter().filter(|(_, made)| made.decision == decision).map(|(id, _)| id.clone()),
            );
            (!changes.is_empty()).then(|| format!("{verb} the answers from before change {changes}"))
        });
        parts.reduce(|kept, set_aside| format!("{kept}; {set_aside}"))
    }

    /// Stores the decisions, and marks the sittings by them. The study must be locked, and have no new version yet.
    pub(crate) async fn store(&mut self, db: &mut Db) -> Result<()> {
        let Some(ImpactBasis { study, history, decisions, lineage }) = &self.basis else { return Ok(()) };
        let (_, version) = db.lock_study(*study).await?;
        let stored = db.change_decisions(*study).await?;
        let is_known = |(change, decision): (&String, &RecordedDecision)| {
            history.decisions.get(change) == Some(decision) || decisions.get(change) == Some(decision)
        };
        if version != history.version() || !stored.iter().all(is_known) {
            return Err(changed_meanwhile());
        }
        for (change, decision) in decisions {
            db.save_change_decision(*study, change, decision).await?;
        }
        self.participants = marking::mark(db, *study, history, lineage).await?;
        Ok(())
    }
}

/// Has each of the `changes` that is being kept, and had the option `old`, read it as `new`.
fn state_recoding<'a>(
    decisions: &mut ChangeDecisions,
    changes: impl Iterator<Item = &'a VersionChange>,
    old: &str,
    new: &str,
) -> Result<()> {
    let mut is_used = false;
    for change in changes.filter(|change| change.earlier_options.iter().any(|option| option.code == old)) {
        let Some(kept) = decisions.get_mut(&change.id).filter(|it| it.decision == ChangeDecision::Keep)
        else {
            continue;
        };
        let codes = || change.later_options.iter().map(|option| &option.code);
        if !new.is_empty() && codes().all(|code| code != new) {
            return Err(Error::invalid(format!(
                "`{new:.80}` is none of the new labels: {}.",
                listed(codes())
            )));
        }
        kept.recoding.insert(old.to_owned(), new.to_owned());
        is_used = true;
    }

    if !is_used {
        return Err(Error::invalid(format!(
            "no change that you keep here rewords labels of which `{old:.80}` was one. Name the change to keep too."
        )));
    }
    Ok(())
}

/// Kept answers must not be scored against labels that they cannot match.
fn check_clear(change: &VersionChange) -> Result<()> {
    if change.decision != Some(ChangeDecision::Keep) || change.unclear.is_empty() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "nothing was changed. To keep the answers from before change {}, say what has become of {}. The labels \
         are now {}.",
        change.id,
        listed(change.unclear.iter().map(|code| format!("`{code}`"))),
        listed(change.later_options.iter().map(|option| format!("`{}`", option.code))),
    )).with_remedy(Remedy::MapOldLabels))
}

pub(crate) fn changed_meanwhile() -> Error {
    Error::invalid("someone changed the study at this very moment, so nothing was done. Look it over again.")
}

impl ChangeChoices {
    pub fn add(&mut self, change: &str, decision: ChangeDecision) {
        let list = if decision == ChangeDecision::Keep { &mut self.keep } else { &mut self.set_aside };
        list.push(change.to_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.keep.is_empty() && self.set_aside.is_empty() && self.read.is_empty()
    }

    /// A change that is named goes before [`ALL`].
    fn resolve(&self, changes: &[VersionChange]) -> Result<ChangeDecisions> {
        if let Some(id) = self.keep.iter().find(|id| self.set_aside.contains(id)) {
            return Err(Error::invalid(format!(
                "`{id}` is both to be kept and to be set aside. Choose one."
            )));
        }

        let open = || changes.iter().filter(|change| change.kind.takes_decision());
        let mut decisions = ChangeDecisions::new();
        for (ids, decision) in
            [(&self.keep, ChangeDecision::Keep), (&self.set_aside, ChangeDecision::SetAside)]
        {
            for id in ids {
                if id == ALL {
                    for change in open().filter(|change| change.awaits_decision) {
                        decisions.entry(change.id.clone()).or_insert(decision.into());
                    }
                } else if open().any(|change| change.id == *id) {
                    decisions.insert(id.clone(), decision.into());
                } else {
                    let nearest = names::nearest(id, open().map(|change| &change.id));
                    return Err(Error::invalid(format!("no change to decide has the id `{id}`.{nearest}")));
                }
            }
        }

        for (id, recoding) in &self.read {
            for (old, new) in recoding {
                let named = changes.iter().filter(|change| id == ALL || change.id == *id);
                state_recoding(&mut decisions, named, old, new)?;
            }
        }
        Ok(decisions)
    }
}
