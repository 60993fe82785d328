//! What people would say of a whole table, from their votes on a sample of it and the models' answers to all of it.
//!
//! An [`Estimator`] is prepared once, from the whole table. Each estimate then costs only as much as its votes.

mod figures;
mod groupings;
mod question;
mod rated;
mod sample;
mod series;
mod sums;
#[cfg(test)]
mod tests;

use std::borrow::Borrow;

use tacit_forms::observations::population::Population;

pub use self::figures::{Contrast, Figure, Figures, PartEstimates, Quantity, TableEstimates};
use self::groupings::{Grouping, GroupingKind};
pub use self::question::Question;
use self::rated::Rated;
pub use self::rated::SampleVote;
pub use self::sample::{SampleOrigin, SampleResults};
use self::series::{Means, Series};
use self::sums::{GroupSums, ModelSums};
use super::estimates::OrderedMap;

/// With more systems than this, each is set only against the next.
const EVERY_PAIR_UP_TO: usize = 20;

/// For one measure of one table, which it may own, share or borrow.
pub struct Estimator<P> {
    population: P,
    question: Question,
    contexts: usize,
    groupings: Vec<Grouping>,
    /// The columns with too many values to estimate one by one.
    left_out: Vec<String>,
    models: Vec<(Quantity, Vec<ModelSums>)>,
    groups: Vec<GroupSums>,
}

/// Which figures are wanted. Those of the whole table are the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    WholeTable,
    Everything,
}

/// A group, with the means behind its figures.
struct Estimated {
    name: String,
    part: PartEstimates,
    /// By series.
    means: Vec<Means>,
}

impl<P: Borrow<Population>> Estimator<P> {
    pub fn new(population: P, question: Question) -> Self {
        let table: &Population = population.borrow();
        let (groupings, left_out) = Grouping::all(table, &question);
        let is_paired = groupings.iter().any(|grouping| grouping.kind == GroupingKind::Pairs);
        let quantities = question.quantities().chain(is_paired.then_some(Quantity::WinRate));

        let columns = (0..table.models.len()).filter(|&column| table.models[column].measure == question.name);
        let sums = |quantity| {
            let sums = |column| ModelSums::new(table, column, &question, quantity, &groupings);
            (quantity, columns.clone().map(sums).collect())
        };
        let models = quantities.map(sums).collect();
        let groups = GroupSums::all(table, &groupings);
        Self { contexts: table.context_count(), population, question, groupings, left_out, models, groups }
    }

    pub fn population(&self) -> &Population {
        self.population.borrow()
    }

    /// A vote on no row of the table, or whose answer is none of the question's, is left out.
    pub fn estimate<'a>(
        &self,
        votes: impl IntoIterator<Item = SampleVote<'a>>,
        detail: Detail,
    ) -> TableEstimates {
        let (table, question) = (self.population(), &self.question);
        let rated = Rated::new(table, self.contexts, question, &self.groupings, votes);
        let fit = |models| Series::fit(table, question, models, &self.groups, &rated);
        let all: Vec<Series> = self.models.iter().map(fit).collect();

        let mut whole = rated.part(table.rows(), None);
        for series in all.iter().filter(|series| series.quantity != Quantity::WinRate) {
            whole.figures.0.extend(series.figures(&series.of_table(), whole.judgments));
        }
        let models = || table.models.iter().filter(|model| model.measure == question.name);
        let with_own_scale = models().filter(|model| model.has_scores && question.has_labels());
        let workloads = rated.workloads();
        let mut estimates = TableEstimates {
            measure: question.name.clone(),
            title: question.title.clone(),
            contexts: self.contexts,
            raters: workloads.len(),
            effective_raters: (whole.judgments as f64).powi(2)
                / workloads.iter().map(|&work| (work as f64).powi(2)).sum::<f64>().max(1.0),
            models: models().map(|model| model.answers.name.clone()).collect(),
            models_with_own_scale: with_own_scale.map(|model| model.answers.name.clone()).collect(),
            models_unlike_table: series::unlike_table(&all),
            columns_left_out: self.left_out.clone(),
            whole,
            systems: OrderedMap(Vec::new()),
            differences: Vec::new(),
            tags: OrderedMap(Vec::new()),
        };

        for (index, grouping) in self.groupings.iter().enumerate().filter(|_| detail == Detail::Everything) {
            let suited: Vec<&Series> = all.iter().filter(|series| grouping.suits(series.quantity)).collect();
            let mut groups = groups(grouping, index, &rated, &suited);
            if grouping.kind == GroupingKind::Tag {
                estimates.tags.0.push((grouping.name.clone(), by_name(groups)));
            } else {
                let merit = |group: &Estimated| group.part.figures.merit().unwrap_or(f64::MIN);
                groups.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
                estimates.differences = differences(&groups, &suited);
                estimates.systems = by_name(groups);
            }
        }
        estimates
    }
}

fn groups(grouping: &Grouping, index: usize, rated: &Rated, all: &[&Series]) -> Vec<Estimated> {
    let estimate = |group: usize| {
        let mut part = rated.part(grouping.rows[group], Some((index, group)));
        let means: Vec<Means> = all.iter().map(|series| series.of_group(grouping, (index, group))).collect();
        for (series, means) in all.iter().zip(&means) {
            part.figures.0.extend(series.figures(means, part.judgments));
        }
        Estimated { name: grouping.values[group].clone(), part, means }
    };
    grouping.in_order().into_iter().map(estimate).collect()
}

fn differences(systems: &[Estimated], all: &[&Series]) -> Vec<Contrast> {
    let reach = if systems.len() <= EVERY_PAIR_UP_TO { systems.len() } else { 1 };
    let mut differences = Vec::new();
    for (place, first) in systems.iter().enumerate() {
        for second in systems[place + 1..].iter().take(reach) {
            let judgments = first.part.judgments + second.part.judgments;
            let sides = all.iter().zip(first.means.iter().zip(&second.means));
            let figures =
                sides.flat_map(|(series, (own, other))| series.figures(&own.minus(other), judgments));
            let figures = Figures(figures.collect());
            differences.push(Contrast { first: first.name.clone(), second: second.name.clone(), figures });
        }
    }
    differences
}

fn by_name(groups: Vec<Estimated>) -> OrderedMap<String, PartEstimates> {
    OrderedMap(groups.into_iter().map(|group| (group.name, group.part)).collect())
}
