//! The fit of people's answers on the models', and what it says of the table and of its parts.

use super::mean::{Outcome, TableMean};
use super::sample::Sample;
use super::variance::Term;
use crate::matrix::Matrix;

/// Each slope is held towards 0 as by this many rows that show none.
const RIDGE: f64 = 10.0;

/// One outcome, fitted over the rated rows.
#[derive(Clone, Debug)]
pub struct Regression<'a> {
    sample: &'a Sample,
    outcome: Outcome,
    votes: Vec<f64>,
    /// The first is the intercept.
    coefficients: Vec<f64>,
    /// By row.
    fitted: Vec<f64>,
    /// By row, from the fit that lacks its context.
    held_out: Vec<f64>,
}

/// Some of a table's rows, such as one system's.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    /// Those that are rated.
    pub members: &'a [Member],
    /// The mean of each predictor over all its rows, rated or not. A reversed row counts with the opposite sign.
    pub predictors: &'a [f64],
    /// The share of all its rows that are reversed.
    pub reversed_share: f64,
}

/// A rated row of a [`Group`].
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// As the [`Sample`] numbers it.
    pub row: usize,
    /// The group gets 1 less the outcome, as the second system of a comparison does.
    pub is_reversed: bool,
}

impl<'a> Regression<'a> {
    /// `votes` has the outcome of each of the sample's votes: a score, or 1 for a label and 0 for any other. Each of
    /// the `predictors` has a value for each of its rows, and has mean 0 and variance 1 over the whole table.
    pub fn fit(sample: &'a Sample, outcome: Outcome, votes: Vec<f64>, predictors: &[&[f64]]) -> Self {
        let rows = sample.contexts.len();
        let mean = |row: usize| crate::mean(sample.votes[row].iter().map(|&(vote, _)| votes[vote]));
        let outcomes: Vec<f64> = (0..rows).map(|row| mean(row).unwrap_or(0.0)).collect();

        if votes.iter().all(|&vote| vote == votes[0]) {
            let coefficients = votes.first().copied().into_iter().collect();
            return Self {
                sample,
                outcome,
                votes,
                coefficients,
                fitted: outcomes.clone(),
                held_out: outcomes,
            };
        }

        let design = Design::new(sample, predictors);
        let all: Vec<usize> = sample.rows().collect();
        let coefficients = design.solve(&all, &Vec::from_iter(all.iter().map(|&row| outcomes[row])));
        let fitted: Vec<f64> = (0..rows).map(|row| dot(design.row(row), &coefficients)).collect();

        let mut held_out = fitted.clone();
        for rows in sample.by_context.iter().filter(|_| sample.contexts() > 1) {
            let residuals = rows.iter().map(|&row| outcomes[row] - fitted[row]).collect();
            for (&row, residual) in rows.iter().zip(design.residuals_without(rows, residuals)) {
                held_out[row] = outcomes[row] - residual;
            }
        }
        Self { sample, outcome, votes, coefficients, fitted, held_out }
    }

    /// The outcome's mean over all the table's rows.
    pub fn of_table(&self) -> TableMean {
        let members: Vec<Member> = self.sample.rows().map(|row| Member { row, is_reversed: false }).collect();
        self.mean(Group { members: &members, predictors: &[], reversed_share: 0.0 }, true)
    }

    /// The outcome's mean over a group's rows: what the fit predicts there, plus its mean error on those that are
    /// rated. So a model that favours one system does not carry that into the estimate.
    pub fn of_group(&self, group: Group) -> TableMean {
        self.mean(group, false)
    }

    fn mean(&self, group: Group, is_whole: bool) -> TableMean {
        let sample = self.sample;
        let mut members = group.members.to_vec();
        members.retain(|member| !sample.votes[member.row].is_empty());
        let rows = members.len() as f64;
        let seen = |member: &Member, value: f64| if member.is_reversed { 1.0 - value } else { value };

        let mut terms = Vec::new();
        for member in &members {
            let votes = &sample.votes[member.row];
            terms.extend(votes.iter().map(|&(vote, rater)| Term {
                context: sample.contexts[member.row],
                rater,
                weight: 1.0 / (rows * votes.len() as f64),
                deviation: seen(member, self.votes[vote]),
                residual: seen(member, self.votes[vote]) - seen(member, self.held_out[member.row]),
            }));
        }

        let row_mean = |member: &Member| {
            let votes = sample.votes[member.row].iter().map(|&(vote, _)| seen(member, self.votes[vote]));
            crate::mean(votes).unwrap_or(0.0)
        };
        let people = members.iter().map(row_mean).sum::<f64>() / rows;
        let in_sample =
            members.iter().map(|member| seen(member, self.fitted[member.row])).sum::<f64>() / rows;
        let (intercept, slopes) = self.coefficients.split_first().unwrap_or((&0.0, &[]));
        let in_table = group.reversed_share
            + intercept * (1.0 - 2.0 * group.reversed_share)
            + dot(slopes, group.predictors);

        // The whole table's mean is the intercept, which was fitted without each context in turn. A group's is not.
        let centre = if is_whole { 0.0 } else { terms.iter().map(|term| term.weight * term.residual).sum() };
        let contexts = Term::contexts(&mut terms) as f64;
        let for_centring = (contexts / (contexts - 1.0).max(1.0)).sqrt();
        for term in &mut terms {
            term.deviation = term.weight * (term.deviation - people) * for_centring;
            term.residual =
                term.weight * (term.residual - centre) * if is_whole { 1.0 } else { for_centring };
        }
        TableMean::new(self.outcome, people, in_table - in_sample, terms, members.len(), sample.rated_share)
    }
}

/// The predictors, row by row, after a 1 for the intercept.
struct Design {
    cells: Vec<f64>,
    /// Of the rated rows' sums of products, with the ridge.
    inverse: Matrix,
}

impl Design {
    fn new(sample: &Sample, predictors: &[&[f64]]) -> Self {
        let size = predictors.len() + 1;
        let row = |row: usize| std::iter::once(1.0).chain(predictors.iter().map(move |column| column[row]));
        let cells: Vec<f64> = (0..sample.contexts.len()).flat_map(row).collect();

        let mut products = Matrix::zeros(size);
        (1..size).for_each(|slope| products[slope][slope] = RIDGE);
        for row in sample.rows().map(|row| &cells[row * size..][..size]) {
            (0..size).for_each(|column| add(&mut products[column], row[column], row));
        }
        Self { cells, inverse: products.inverse() }
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.inverse.size..][..self.inverse.size]
    }

    /// The coefficients if these rows had these outcomes, and all others 0.
    fn solve(&self, rows: &[usize], outcomes: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.inverse.size];
        rows.iter().zip(outcomes).for_each(|(&row, &outcome)| add(&mut sums, outcome, self.row(row)));
        (0..sums.len()).map(|column| dot(&self.inverse[column], &sums)).collect()
    }

    /// What the `residuals` of some rows would be in a fit without them. They solve (I - H) u = e, where H is those
    /// rows' block of the hat matrix. Conjugate gradients take one step for one row, and few for any number.
    fn residuals_without(&self, rows: &[usize], residuals: Vec<f64>) -> Vec<f64> {
        let mut found = vec![0.0; rows.len()];
        let (mut direction, mut left) = (residuals.clone(), residuals);
        let mut size = dot(&left, &left);
        let negligible = size * 1e-24;

        for _ in 0..rows.len().min(2 * self.inverse.size) {
            let pull = self.solve(rows, &direction);
            let image: Vec<f64> =
                rows.iter().zip(&direction).map(|(&row, own)| own - dot(self.row(row), &pull)).collect();
            let curvature = dot(&direction, &image);
            if size <= negligible || curvature <= 0.0 {
                break;
            }
            add(&mut found, size / curvature, &direction);
            add(&mut left, -size / curvature, &image);
            let before = std::mem::replace(&mut size, dot(&left, &left));
            direction.iter_mut().zip(&left).for_each(|(step, left)| *step = left + *step * size / before);
        }
        found
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
