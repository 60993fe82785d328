//! How much a mean of votes varies with the contexts and the people that happened to be drawn.
//!
//! The contexts' part is the sum of their squared errors. The people's part is the covariance of one person's errors in
//! different contexts, so nothing counts twice. Together they are two-way clustering, by context and by rater.

use crate::Variance;

/// What one vote adds to the error of a mean.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub context: u32,
    pub rater: u32,
    /// Its part in the mean. The weights add to 1.
    pub weight: f64,
    /// From people's mean, times the weight.
    pub deviation: f64,
    /// From what the models predict, times the weight.
    pub residual: f64,
}

/// One person's sums over pairs of different contexts.
struct Person {
    weight: f64,
    paired_weights: f64,
    paired_errors: f64,
}

impl Term {
    /// Sorts the terms by context, and counts the contexts.
    pub fn contexts(terms: &mut [Self]) -> usize {
        terms.sort_by_key(|term| term.context);
        terms.chunk_by(|a, b| a.context == b.context).count()
    }
}

/// Of the sum of the deviations, and of the residuals. The contexts' parts have `freedom` degrees of freedom.
pub(super) fn variances(terms: &[Term], freedom: f64) -> [Variance; 2] {
    let mut by_context = terms.to_vec();
    Term::contexts(&mut by_context);
    let mut by_rater = by_context.clone();
    by_rater.sort_by_key(|term| term.rater);

    let errors: [fn(&Term) -> f64; 2] = [|term| term.deviation, |term| term.residual];
    errors.map(|error| {
        let contexts = context_sums(&by_context, error).map(|sum| sum * sum).sum();
        let person = |own: &[Term]| Person {
            weight: own.iter().map(|term| term.weight).sum(),
            paired_weights: paired(own, |term| term.weight),
            paired_errors: paired(own, error),
        };
        let people: Vec<Person> = by_rater.chunk_by(|a, b| a.rater == b.rater).map(person).collect();
        Variance { contexts: (contexts, freedom), people: peoples_part(&people, contexts) }
    })
}

fn context_sums(terms: &[Term], value: fn(&Term) -> f64) -> impl Iterator<Item = f64> {
    terms.chunk_by(|a, b| a.context == b.context).map(move |own| own.iter().map(value).sum())
}

/// The sum of products over every ordered pair of different contexts.
fn paired(terms: &[Term], value: fn(&Term) -> f64) -> f64 {
    let add = |(before, products): (f64, f64), sum: f64| (before + sum, products + 2.0 * before * sum);
    context_sums(terms, value).fold((0.0, 0.0), add).1
}

/// With its degrees of freedom. One person alone cannot show how people differ.
fn peoples_part(people: &[Person], of_contexts: f64) -> (f64, f64) {
    if people.len() < 2 {
        return (0.0, 0.0);
    }
    // Errors are measured from a mean that holds the person's own votes. That takes a share of the contexts' part
    // from the products, and hides a share of the person's leniency. Both are put back.
    let concentration: f64 = people.iter().map(|person| person.weight.powi(2)).sum();
    let own = |person: &Person| {
        let visible = 1.0 - 2.0 * person.weight + concentration;
        (person.paired_errors + person.paired_weights * of_contexts) / visible.max(f64::EPSILON)
    };
    let variance: f64 = people.iter().map(own).sum();

    // With equal shares of the work, this is one less than the people. A few busy people make it smaller.
    let fourth_powers: f64 = people.iter().map(|person| person.weight.powi(4)).sum();
    (variance.max(0.0), concentration.powi(2) / fourth_powers * (1.0 - 1.0 / people.len() as f64))
}
