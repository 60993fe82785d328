//! All that an estimate needs of the rows that nobody rated: sums of the predictors, over the table and each group.

use tacit_forms::observations::population::{ModelColumn, Population};
use tacit_stats::{Estimate, Undefined};

use super::figures::Quantity;
use super::groupings::Grouping;
use super::question::{Counted, Question, number};
use super::rated::GroupId;

/// Turns a predictor into one with mean 0 and variance 1 over the table.
#[derive(Clone, Copy, Debug)]
pub struct Standard {
    pub centre: f64,
    /// 0 for a predictor that does not vary.
    pub factor: f64,
}

/// One model's answers. An empty cell counts as the model's mean.
pub struct ModelSums {
    /// An index into the table's models.
    pub column: usize,
    /// Its number predicts every outcome, so it has one slot and not one for each.
    has_scores: bool,
    /// By the place of a value in its column.
    counted: Vec<Option<Counted>>,
    /// By slot.
    standards: Vec<Standard>,
    whole: Totals,
    /// By grouping and group.
    groups: Vec<Vec<Totals>>,
}

#[derive(Clone, Debug)]
struct Totals {
    answered: f64,
    /// Of those.
    reversed: f64,
    /// By slot. A reversed row counts with the opposite sign.
    sums: Vec<f64>,
}

/// Being in one group, as a predictor: 1, or -1 for a reversed row.
pub struct GroupSums {
    pub id: GroupId,
    pub standard: Standard,
    /// By grouping and group, signed as in [`Totals`].
    pub sums: Vec<Vec<f64>>,
}

impl Standard {
    fn new(centre: f64, variance: f64) -> Self {
        let varies = variance > 1e-20 * centre * centre;
        Self { centre, factor: if varies { variance.sqrt().recip() } else { 0.0 } }
    }

    pub fn of(self, value: f64) -> f64 {
        (value - self.centre) * self.factor
    }
}

impl ModelSums {
    pub fn new(
        table: &Population,
        column: usize,
        question: &Question,
        quantity: Quantity,
        groupings: &[Grouping],
    ) -> Self {
        let ModelColumn { has_scores, answers, .. } = &table.models[column];
        let count = |code: &String| {
            if *has_scores { Some(vec![(0, number(code)?)]) } else { question.count(quantity, code) }
        };
        let counted: Vec<Option<Counted>> = answers.values.iter().map(count).collect();

        let slots = if *has_scores { 1 } else { question.outcomes(quantity).len() };
        let mut whole = Totals { answered: 0.0, reversed: 0.0, sums: vec![0.0; slots] };
        let mut groups: Vec<_> = groupings.iter().map(|it| vec![whole.clone(); it.values.len()]).collect();
        let mut uses = vec![0.0; counted.len()];
        for row in 0..table.rows() {
            let Some(place) = answers.place(row) else { continue };
            let Some(answer) = &counted[place] else { continue };
            uses[place] += 1.0;
            whole.add(answer, false);
            for (grouping, totals) in groupings.iter().zip(&mut groups) {
                grouping.groups(table, row).for_each(|(group, reversed)| totals[group].add(answer, reversed));
            }
        }

        // The squares are taken about the mean. The rows that give a slot nothing are added last.
        let centres: Vec<f64> = whole.sums.iter().map(|sum| sum / whole.answered.max(1.0)).collect();
        let mut spreads = vec![(0.0, whole.answered); slots];
        for (answer, uses) in counted.iter().zip(uses) {
            for &(slot, value) in answer.iter().flatten() {
                let (squares, zeros) = spreads[slot];
                spreads[slot] = (squares + uses * (value - centres[slot]).powi(2), zeros - uses);
            }
        }
        let standard = |(&centre, (squares, zeros)): (&f64, (f64, f64))| {
            Standard::new(centre, (squares + zeros * centre * centre) / table.rows().max(1) as f64)
        };
        let standards = centres.iter().zip(spreads).map(standard).collect();
        Self { column, has_scores: *has_scores, counted, standards, whole, groups }
    }

    /// For some of the table's `rows`.
    pub fn predictor(&self, table: &Population, rows: &[usize], outcome: usize) -> Vec<f64> {
        let (answers, slot) = (&table.models[self.column].answers, self.slot(outcome));
        let value = |row: usize| Some(value_in(self.counted[answers.place(row)?].as_ref()?, slot));
        rows.iter().map(|&row| value(row).map_or(0.0, |value| self.standards[slot].of(value))).collect()
    }

    /// The sum of the predictor over a group.
    pub fn predictor_sum(&self, group: GroupId, outcome: usize) -> f64 {
        let (totals, slot) = (self.totals(Some(group)), self.slot(outcome));
        let Standard { centre, factor } = self.standards[slot];
        (totals.sums[slot] - centre * (totals.answered - 2.0 * totals.reversed)) * factor
    }

    /// The model's own figure, over the rows that it answered.
    pub fn raw(&self, group: Option<GroupId>, quantity: Quantity, outcome: usize) -> Estimate {
        let totals = self.totals(group);
        if self.has_scores && quantity != Quantity::Mean {
            Err(Undefined::ContinuousModel)
        } else if totals.answered > 0.0 {
            Ok((totals.sums[self.slot(outcome)] + totals.reversed) / totals.answered)
        } else {
            Err(Undefined::NoData)
        }
    }

    fn slot(&self, outcome: usize) -> usize {
        if self.has_scores { 0 } else { outcome }
    }

    fn totals(&self, group: Option<GroupId>) -> &Totals {
        group.map_or(&self.whole, |(grouping, group)| &self.groups[grouping][group])
    }
}

impl Totals {
    fn add(&mut self, answer: &Counted, is_reversed: bool) {
        self.answered += 1.0;
        self.reversed += f64::from(is_reversed);
        answer.iter().for_each(|&(slot, value)| self.sums[slot] += sign(is_reversed) * value);
    }
}

impl GroupSums {
    /// For each group of the groupings that may predict.
    pub fn all(table: &Population, groupings: &[Grouping]) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, own) in groupings.iter().enumerate().filter(|(_, grouping)| grouping.may_predict) {
            let zeros: Vec<Vec<f64>> = groupings.iter().map(|it| vec![0.0; it.values.len()]).collect();
            let mut sums = vec![zeros; own.values.len()];
            for row in 0..table.rows() {
                for (group, is_reversed) in own.groups(table, row) {
                    for (other, sums) in groupings.iter().zip(&mut sums[group]) {
                        let others = other.groups(table, row);
                        others.for_each(|(other, too)| sums[other] += sign(is_reversed != too));
                    }
                }
            }

            all.extend(sums.into_iter().enumerate().map(|(group, sums)| {
                let share = |rows: usize| rows as f64 / table.rows().max(1) as f64;
                let centre = share(own.rows[group]) - 2.0 * share(own.reversed[group]);
                let standard = Standard::new(centre, share(own.rows[group]) - centre * centre);
                Self { id: (index, group), standard, sums }
            }));
        }
        all
    }
}

pub fn value_in(answer: &Counted, outcome: usize) -> f64 {
    answer.iter().find(|&&(own, _)| own == outcome).map_or(0.0, |&(_, value)| value)
}

pub fn sign(is_reversed: bool) -> f64 {
    if is_reversed { -1.0 } else { 1.0 }
}
