//! The regressions behind one kind of figure: one for each label's share, or one for a mean or a win rate.

use statrs::distribution::{ContinuousCDF, Normal};
use tacit_forms::observations::population::Population;
use tacit_stats::Estimate;
use tacit_stats::sampled::{Group, Regression, TableMean};

use super::figures::{Figure, Quantity};
use super::groupings::Grouping;
use super::question::Question;
use super::rated::{GroupId, Rated};
use super::sums::{GroupSums, ModelSums, sign, value_in};
use crate::analysis::estimates::OrderedMap;

/// How often a random sample may be said to be unlike its table.
const FALSE_ALARMS: f64 = 0.01;

pub struct Series<'a> {
    pub quantity: Quantity,
    table: &'a Population,
    question: &'a Question,
    rated: &'a Rated<'a>,
    models: &'a [ModelSums],
    groups: Vec<&'a GroupSums>,
    /// The code and the wording of each.
    outcomes: Vec<(String, String)>,
    /// By outcome.
    regressions: Vec<Regression<'a>>,
    /// By model, the most standard errors by which its answers to the rated rows differ from the table's.
    drifts: Vec<f64>,
}

/// By outcome, the mean of a table or of a group, and each model's raw figure.
pub struct Means(Vec<(TableMean, Vec<Estimate>)>);

impl<'a> Series<'a> {
    pub fn fit(
        table: &'a Population,
        question: &'a Question,
        (quantity, models): &'a (Quantity, Vec<ModelSums>),
        groups: &'a [GroupSums],
        rated: &'a Rated<'a>,
    ) -> Self {
        let can_fit: Vec<bool> = (0..rated.members.len()).map(|grouping| rated.can_fit(grouping)).collect();
        let groups: Vec<&GroupSums> = groups.iter().filter(|group| can_fit[group.id.0]).collect();
        let indicator = |&&GroupSums { id: (grouping, group), standard, .. }: &&GroupSums| {
            let mut column = vec![standard.of(0.0); rated.rows.len()];
            for member in &rated.members[grouping][group] {
                column[member.row] = standard.of(sign(member.is_reversed));
            }
            column
        };
        let indicators: Vec<Vec<f64>> = groups.iter().map(indicator).collect();
        let answers: Vec<_> = rated
            .answers
            .iter()
            .map(|answer| question.count(*quantity, answer).unwrap_or_default())
            .collect();

        let outcomes = question.outcomes(*quantity);
        let mut drifts = vec![0.0; models.len()];
        let regression = |outcome: usize| {
            let own: Vec<Vec<f64>> =
                models.iter().map(|it| it.predictor(table, &rated.rows, outcome)).collect();
            for (drift, predictor) in drifts.iter_mut().zip(&own) {
                *drift = rated.sample.drift(predictor).abs().max(*drift);
            }
            let predictors: Vec<&[f64]> = own.iter().chain(&indicators).map(Vec::as_slice).collect();
            let votes = rated.answer_of_vote.iter().map(|&answer| value_in(&answers[answer], outcome));
            Regression::fit(&rated.sample, question.range(*quantity), votes.collect(), &predictors)
        };
        let regressions = (0..outcomes.len()).map(regression).collect();
        Self { quantity: *quantity, table, question, rated, models, groups, outcomes, regressions, drifts }
    }

    pub fn of_table(&self) -> Means {
        self.means(self.regressions.iter().map(Regression::of_table).collect(), None)
    }

    pub fn of_group(&self, grouping: &Grouping, id @ (index, group): GroupId) -> Means {
        let rows = grouping.rows[group] as f64;
        let reversed_share = grouping.reversed[group] as f64 / rows;
        let indicator = |own: &&GroupSums| {
            let centre = own.standard.centre * (1.0 - 2.0 * reversed_share);
            (own.sums[index][group] / rows - centre) * own.standard.factor
        };
        let mean = |(outcome, regression): (usize, &Regression)| {
            let models = self.models.iter().map(|model| model.predictor_sum(id, outcome) / rows);
            let predictors: Vec<f64> = models.chain(self.groups.iter().map(indicator)).collect();
            let members = &self.rated.members[index][group];
            regression.of_group(Group { members, predictors: &predictors, reversed_share })
        };
        self.means(self.regressions.iter().enumerate().map(mean).collect(), Some(id))
    }

    fn means(&self, mut means: Vec<TableMean>, group: Option<GroupId>) -> Means {
        if self.quantity == Quantity::Share && self.question.is_exclusive() {
            TableMean::make_whole(&mut means);
        }
        let raw =
            |outcome| self.models.iter().map(|model| model.raw(group, self.quantity, outcome)).collect();
        Means(means.into_iter().zip((0..).map(raw)).collect())
    }

    /// So many `judgments` lie behind the means.
    pub fn figures(&self, means: &Means, judgments: usize) -> Vec<Figure> {
        let figure =
            |((mean, raw), (label, wording)): (&(TableMean, Vec<Estimate>), &(String, String))| Figure {
                quantity: self.quantity,
                label: label.clone(),
                wording: wording.clone(),
                estimate: mean.corrected(),
                people_only: mean.people_only(),
                gain: mean.gain(),
                judgments,
                models: OrderedMap(self.model_names().cloned().zip(raw.iter().copied()).collect()),
            };
        means.0.iter().zip(&self.outcomes).map(figure).collect()
    }

    pub fn model_names(&self) -> impl Iterator<Item = &'a String> {
        self.models.iter().map(|model| &self.table.models[model.column].answers.name)
    }
}

impl Means {
    pub fn minus(&self, other: &Self) -> Self {
        let differences = self.0.iter().zip(&other.0).map(|((own, own_raw), (other, other_raw))| {
            (own.minus(other), own_raw.iter().zip(other_raw).map(|(&a, &b)| Ok(a? - b?)).collect())
        });
        Self(differences.collect())
    }
}

/// The models whose answers to the rated rows differ from their answers to the table by more than chance.
pub fn unlike_table(all: &[Series]) -> Vec<String> {
    let tests: usize = all.iter().map(|series| series.outcomes.len() * series.models.len()).sum();
    let limit = Normal::standard().inverse_cdf(1.0 - FALSE_ALARMS / 2.0 / tests.max(1) as f64);
    let names = all.iter().take(1).flat_map(Series::model_names).enumerate();
    let unlike = names.filter(|&(model, _)| all.iter().any(|series| series.drifts[model] > limit));
    unlike.map(|(_, name)| name.clone()).collect()
}
