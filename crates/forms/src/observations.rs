//! Everything a study observed, as one long table. The analysis reads nothing else.

pub(crate) mod codes;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixture;
pub mod population;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tacit_items::entailment::{Pair, Scores};
use tacit_items::extraction::{Context, Run, StatementId};
use tacit_items::model_use::ModelUse;

use self::codes::Codes;
use self::population::Population;
use crate::definition::{
    AdaptiveSettings, CohortKind, EntryMethod, PanelSettings, Provenance, SampleSettings, SourceKind,
};
use crate::form::AnswerShape;
use crate::judge::ObservedJudges;
use crate::lineage::{ChangeKind, ChangeOutcome, VersionChange};
use crate::model_cohort::ModelCohort;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observations {
    pub study: String,
    pub title: String,
    /// The seed that the forms were composed with.
    pub seed: u64,
    /// Where the items came from. A source's name is the `source` of its items.
    pub sources: Vec<Provenance>,
    /// Those of them that are implicit-information runs, whose triplets are counted and coded.
    pub runs: Vec<Run>,
    /// The cohorts being reported on.
    pub cohorts: Vec<ObservedCohort>,
    /// The measures on which a cohort that weighs raters does so. Empty without such a cohort.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub weighed_measures: BTreeSet<String>,
    /// The answer codes of each closed measure, in the form's order.
    pub scales: BTreeMap<String, Vec<String>>,
    /// Of those whose answers are sets of these codes, or numbers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub shapes: BTreeMap<String, AnswerShape>,
    pub contexts: Vec<Context>,
    /// Every item of the latest version, answered or not, and earlier ones whose answers count.
    pub items: Vec<Item>,
    /// Everyone who started, whatever their standing.
    pub raters: Vec<Rater>,
    /// Every answer that was shown and given, by every rater, unless it is set aside.
    pub ratings: Vec<Rating>,
    /// For each comparison on a rater's form, the code of the answer that stood first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shown_first: Vec<Rating>,
    pub codes: Codes,
    /// How each model that suggested codes was asked.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub coding_model_use: BTreeMap<String, ModelUse>,
    /// What NLI models made of the items.
    #[serde(with = "tacit_items::entailment::as_list")]
    pub entailment: Scores,
    /// The models that sat the study, but for any that is among [`Self::cohorts`].
    pub model_cohorts: Vec<ModelCohort>,
    /// `None` unless users have run prompts of their own as judges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judges: Option<ObservedJudges>,
    /// `None` while the study has one version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub versions: Option<Versions>,
    /// `None` unless the items were drawn from a larger table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<ObservedSample>,
    /// Who approved the study, and under what number. Empty if it does not say.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub approval: String,
}

/// How a study's items were drawn, and from what.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObservedSample {
    pub settings: SampleSettings,
    pub population: Population,
    /// Some votes were collected elsewhere, and so not in the order of the draw.
    pub has_imports: bool,
}

/// Which of a study's versions the ratings come from, and what was changed between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    /// Items, labels and models' answers are as it has them.
    pub latest: i64,
    /// By version, the included raters whose answers count.
    pub pooled: BTreeMap<i64, usize>,
    /// Raters who are left out altogether, as all that they judged is set aside.
    pub participants_set_aside: usize,
    pub changes: Vec<ChangeGroup>,
}

/// The changes of one version that are of one kind and end alike. They hold no text of an item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeGroup {
    pub version: i64,
    pub kind: ChangeKind,
    pub outcome: ChangeOutcome,
    /// Only the organiser can tell what they mean, and has not said.
    pub undecided: bool,
    pub changes: usize,
    /// The earlier answers that they touch.
    pub answers: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObservedCohort {
    pub name: String,
    pub kind: CohortKind,
    /// How many failed attention checks exclude a rater; `None` if no number does.
    pub exclude_after: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adaptive: Option<AdaptiveSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub panel: Option<PanelSettings>,
    #[serde(default)]
    pub recruitment: Recruitment,
}

/// Where a cohort's people came from, and what they were promised. Empty for made-up people and models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recruitment {
    /// `None` also if answers were imported, as Tacit did not see those people come.
    pub entry: Option<EntryMethod>,
    pub pay: Option<f64>,
    pub bonus: Option<f64>,
    pub currency: Option<String>,
}

/// One thing judged under one measure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Stable, and shared by the measures that ask about the same thing.
    pub id: String,
    pub measure: String,
    /// Empty for a question about the participant, such as their age.
    pub source: String,
    /// An index into [`Observations::contexts`]. Sources that read the same text share it.
    pub context: Option<usize>,
    /// The statements of the source's run that the item shows: one, or the two of a pair as A and B.
    pub statements: Vec<StatementId>,
    /// The item in words, for tables.
    pub text: String,
    /// The model's answer, or an attention check's right one, in the same codes as the ratings.
    pub model_answer: Option<String>,
    /// What else its source knows of it, such as its `origin`.
    pub tags: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rater {
    pub pseudonym: String,
    /// An index into [`Observations::cohorts`].
    pub cohort: usize,
    pub standing: Standing,
    pub failed_checks: u32,
    /// From consent to the last page, if they finished.
    pub seconds: Option<f64>,
    /// Their consent let Tacit count copying and leaving the tab.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_activity_counted: bool,
    /// They pasted, copied or often left the tab, as someone who asks a model would. So do many who do not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_flagged: bool,
}

/// Whether a rater's answers count, under their cohort's rule and any decision of the organiser.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "standing", rename_all = "snake_case")]
pub enum Standing {
    Included,
    IncludedByOrganiser {
        reason: String,
    },
    Unfinished,
    FailedChecks,
    ExcludedByOrganiser {
        reason: String,
    },
    /// Their answers are erased.
    Withdrawn,
    /// They gave their place back to the recruitment service, and may have meant to withdraw. Their answers are
    /// kept, but are observed nowhere.
    Returned,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rating {
    /// An index into [`Observations::items`].
    pub item: u32,
    /// An index into [`Observations::raters`].
    pub rater: u32,
    /// A code of the measure's scale, or free text as typed.
    pub value: Box<str>,
}

impl Observations {
    /// Finds an index that points nowhere, in observations that were read from a file.
    pub fn check(&self) -> Result<(), String> {
        let is_item = |item: u32| (item as usize) < self.items.len();
        let mut model_answers = self.model_cohorts.iter().flat_map(|cohort| &cohort.answers);
        let faults = [
            (self.ratings.iter().all(|it| is_item(it.item)), "a rating is of no item"),
            (
                self.ratings.iter().all(|it| (it.rater as usize) < self.raters.len()),
                "a rating is by no rater",
            ),
            (self.raters.iter().all(|it| it.cohort < self.cohorts.len()), "a rater is in no cohort"),
            (self.items.iter().all(|it| it.context < Some(self.contexts.len())), "an item is of no context"),
            (model_answers.all(|it| is_item(it.item)), "a model's answer is to no item"),
            (
                self.sample.iter().all(|it| it.population.is_sound()),
                "the table's columns do not fit its rows",
            ),
        ];
        faults.into_iter().find(|(is_sound, _)| !is_sound).map_or(Ok(()), |(_, fault)| Err(fault.to_owned()))
    }

    /// Whether the answers of the rater with this index count.
    pub fn includes(&self, rater: u32) -> bool {
        self.raters[rater as usize].standing.is_included()
    }

    pub fn has_included(&self) -> bool {
        self.raters.iter().any(|rater| rater.standing.is_included())
    }

    /// By rater, the index of their cohort if it is adaptive. Empty if no cohort is.
    pub fn adaptive_cohort_of_raters(&self) -> Vec<Option<usize>> {
        if self.cohorts.iter().all(|cohort| cohort.adaptive.is_none()) {
            return Vec::new();
        }
        self.raters.iter().map(|rater| self.cohorts[rater.cohort].adaptive.map(|_| rater.cohort)).collect()
    }

    /// Every source that has items: the study's in their order, then any others.
    pub fn source_names(&self) -> Vec<&str> {
        let mut others: BTreeSet<&str> = self.items.iter().map(|item| item.source.as_str()).collect();
        let mut sources: Vec<&str> = self.sources.iter().map(|source| source.name.as_str()).collect();
        sources.retain(|name| others.remove(name));
        sources.extend(others);
        sources
    }

    /// The different entailment pairs among the items that `wanted` accepts, in the order of their premises.
    pub fn entailment_pairs(&self, wanted: impl Fn(&Item) -> bool) -> Vec<Pair> {
        let items = self.items.iter().filter(|item| wanted(item));
        let mut pairs: Vec<Pair> =
            items.filter_map(|item| Pair::new(self.context_text(item), &item.text)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Whether the items are the rows of a user's table.
    pub fn is_of_table(&self) -> bool {
        self.sources.iter().any(|source| source.kind == SourceKind::Table)
    }

    /// The text of an item's context; empty if it has none.
    pub fn context_text(&self, item: &Item) -> &str {
        item.context.map_or("", |context| &self.contexts[context].text)
    }
}

impl ChangeGroup {
    pub fn all(changes: &[VersionChange]) -> Vec<Self> {
        let mut groups: BTreeMap<_, (usize, usize)> = BTreeMap::new();
        for change in changes.iter().filter(|change| change.answers > 0) {
            let group = (change.version, change.kind, change.outcome, change.awaits_decision);
            let (changes, answers) = groups.entry(group).or_default();
            *changes += 1;
            *answers += change.answers;
        }
        let alike = |((version, kind, outcome, undecided), (changes, answers))| Self {
            version,
            kind,
            outcome,
            undecided,
            changes,
            answers,
        };
        groups.into_iter().map(alike).collect()
    }
}

impl Standing {
    pub fn has_finished(&self) -> bool {
        !matches!(self, Self::Unfinished) && !self.has_left()
    }

    /// Whether they took their consent back, or may have.
    pub fn has_left(&self) -> bool {
        matches!(self, Self::Withdrawn | Self::Returned)
    }

    pub fn is_included(&self) -> bool {
        matches!(self, Self::Included | Self::IncludedByOrganiser { .. })
    }
}
