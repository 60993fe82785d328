//! The models that sat a study, each against the crowd's answers to the items that it answered too.
//! `docs/guides/models-as-participants.md` defines every figure.

mod board;
mod statistics;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_base::text::words::{counted, listed};
use tacit_forms::form::{ATTENTION, passes_check};
use tacit_forms::model_cohort::{ModelCohort, ReplyUsage};
use tacit_forms::observations::Observations;
use tacit_items::model_use::ModelUse;
use tacit_stats::{Undefined, share};

pub use self::board::{AgreementDifference, LeaderboardEntry, MeasureLeaderboard};
use super::agreement::panel::AnalysisSettings;
use super::{Assessment, Estimates, Metric};

/// Above this share of unparseable answers, a model's figures speak of too select a part of the items.
const MAX_UNPARSEABLE: f64 = 0.05;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Leaderboard {
    pub models: Vec<LeaderboardModel>,
    /// In the plan's order.
    pub measures: Vec<MeasureLeaderboard>,
}

/// One model cohort, over all measures.
#[derive(Clone, Debug, Serialize)]
pub struct LeaderboardModel {
    pub cohort: String,
    pub model: String,
    pub model_use: ModelUse,
    pub shuffled: bool,
    /// A digest of each prompt, by step.
    pub prompts: BTreeMap<String, String>,
    pub samples: usize,
    /// Those that are finished. No other counts.
    pub sittings: usize,
    pub unfinished: usize,
    /// The sittings whose unreadable answers were asked for again.
    pub retaken: usize,
    /// Closed questions, with the attention checks.
    pub asked: usize,
    pub unparseable: usize,
    pub checks: usize,
    pub checks_passed: usize,
    #[serde(flatten)]
    pub effort: ReplyUsage,
    #[serde(flatten)]
    pub estimates: Estimates,
}

impl Leaderboard {
    pub(super) fn compute(
        observations: &Observations,
        assessments: &[Assessment],
        settings: AnalysisSettings,
    ) -> Self {
        if observations.model_cohorts.is_empty() {
            return Self::default();
        }

        let by_measure = Assessment::by_measure(assessments);
        let boards = by_measure
            .filter(|same| same[0].measure().name != ATTENTION)
            .map(|same| MeasureLeaderboard::compute(observations, same, settings));
        Self {
            models: observations
                .model_cohorts
                .iter()
                .map(|cohort| LeaderboardModel::from_cohort(cohort, observations))
                .collect(),
            measures: boards.filter(|board| !board.ranking.is_empty()).collect(),
        }
    }

    /// The head of the first measure's ranking, with no more claimed than the paired interval backs.
    pub(super) fn finding(&self) -> Option<String> {
        let (board, reading, first, figure) = self.measures.iter().find_map(|board| {
            let (first, reading) = (board.ranking.first()?, board.readings[0]);
            Some((board, reading, first, first.estimates.value(reading.headline())?))
        })?;

        let figure = reading.headline().format().show(figure);
        let did = reading.either(
            format!("gave the consensus answer {figure} of the time"),
            format!("tracked people's mean score with a rank correlation of {figure}"),
        );
        let items = counted(first.items(reading), "item");
        let opening = format!("As a participant, {} {did} on “{}” ({items})", first.cohort, board.title);

        let difference = board.differences.first().filter(|difference| difference.first == first.cohort);
        let against_second =
            difference.and_then(|it| Some((&it.second, it.estimates.direction(reading.difference())?)));
        let [more, less] = reading.either(["more often", "less often"], ["more closely", "less closely"]);
        Some(match against_second {
            Some((second, Ordering::Greater)) => {
                format!("{opening}, and {more} than {second} on the items that both answered.")
            }
            Some((second, Ordering::Less)) => {
                format!("{opening}, but {less} than {second} on the items that both answered.")
            }
            Some((second, Ordering::Equal)) => format!("{opening}; the data do not tell it from {second}."),
            None => format!("{opening}."),
        })
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let those = |test: fn(&LeaderboardModel) -> bool| {
            let names = listed(self.models.iter().filter(|it| test(it)).map(|it| it.cohort.as_str()));
            Some(names).filter(|names| !names.is_empty())
        };
        let is_garbled = |it: &LeaderboardModel| {
            it.estimates.value(Metric::UnparseableShare).is_some_and(|it| it > MAX_UNPARSEABLE)
        };
        let uneven = self.measures.first().filter(|board| !board.same_items);

        let warnings = [
            those(|it| it.unfinished > 0)
                .map(|names| format!("Unfinished sittings of {names} are left out of the leaderboard.")),
            those(is_garbled).map(|names| {
                format!(
                    "Over {}% of the answers of {names} were unparseable. Agreement is over the rest, which may be \
                     the easier items.",
                    MAX_UNPARSEABLE * 100.0
                )
            }),
            uneven.map(|board| {
                format!(
                    "The models on the leaderboard did not all answer the same items of “{}”. Compare them by the \
                     paired differences, not by rank.",
                    board.title
                )
            }),
        ];
        warnings.into_iter().flatten().collect()
    }

    /// For the methods paragraph.
    pub(super) fn method(&self) -> Option<String> {
        let described = self.models.iter().filter(|it| it.sittings > 0).map(|it| {
            let shuffled = if it.shuffled { ", options shuffled" } else { "" };
            let retaken = match it.retaken {
                0 => String::new(),
                count => format!(", unreadable answers asked for again in {}", counted(count, "sitting")),
            };
            let (used, samples) = (it.model_use.after_name(), counted(it.samples, "sample"));
            format!("{} (model {}{used}, {samples}{shuffled}{retaken})", it.cohort, it.model)
        });
        let models = Some(listed(described)).filter(|models| !models.is_empty())?;
        Some(format!(
            "The same forms were put, a page at a time, to {models}. None of their answers entered the consensus; a \
             model's agreement on an item is the share of its readable answers that equal it."
        ))
    }
}

impl LeaderboardModel {
    fn from_cohort(cohort: &ModelCohort, observations: &Observations) -> Self {
        let with_items =
            cohort.answers.iter().map(|answer| (answer, &observations.items[answer.item as usize]));
        let checks: Vec<_> = with_items.filter(|(_, item)| item.measure == ATTENTION).collect();
        let passed = checks.iter().filter(|(answer, item)| {
            let given = answer.code.as_deref().zip(item.model_answer.as_deref());
            given.is_some_and(|(given, right)| passes_check(given, right))
        });
        let asked = cohort.answers.len();
        let checks_passed = passed.count();
        let unparseable = cohort.answers.iter().filter(|answer| answer.code.is_none()).count();

        let mut estimates = Estimates::default();
        estimates.set(Metric::ChecksPassedShare, share(checks_passed, checks.len()));
        estimates.set(Metric::UnparseableShare, share(unparseable, asked));
        let cost = match cohort.cost {
            Some(_) if cohort.effort.unmetered_calls > 0 => Err(Undefined::NoUsage),
            cost => cost.ok_or(Undefined::NoPrices),
        };
        estimates.set(Metric::Cost, cost);

        Self {
            cohort: cohort.name.clone(),
            model: cohort.model.clone(),
            model_use: cohort.model_use.clone(),
            shuffled: cohort.shuffled,
            prompts: cohort.prompts.clone(),
            samples: cohort.answers.iter().map(|answer| answer.sample).collect::<BTreeSet<_>>().len(),
            sittings: cohort.sittings,
            unfinished: cohort.unfinished,
            retaken: cohort.retaken,
            asked,
            unparseable,
            checks: checks.len(),
            checks_passed,
            effort: cohort.effort,
            estimates,
        }
    }
}
