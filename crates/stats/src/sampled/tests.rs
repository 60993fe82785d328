//! The estimator against its definition, and its coverage in simulated studies.

use proptest::prelude::*;
use tacit_base::seeded::Seeded;
use tacit_test_support::property_config;

use super::*;
use crate::matrix::Matrix;
use crate::{Interval, Undefined, mean};

/// Each row has one vote, by a person of its own.
fn single_votes(contexts: &[u32], table_contexts: usize) -> Sample {
    Sample::new(contexts, (0..contexts.len()).map(|row| (row, row as u32)), table_contexts)
}

/// The ridge fit on the rows that `counts` accepts, with an intercept.
fn refit(
    predictors: &[Vec<f64>],
    outcomes: &[f64],
    counts: impl Fn(usize) -> bool,
) -> impl Fn(Option<usize>) -> f64 {
    let size = predictors.len() + 1;
    let x = move |row: usize, column: usize| if column == 0 { 1.0 } else { predictors[column - 1][row] };
    let (mut products, mut sums) = (Matrix::zeros(size), vec![0.0; size]);
    (1..size).for_each(|slope| products[slope][slope] = 10.0);
    for row in (0..outcomes.len()).filter(|&row| counts(row)) {
        for one in 0..size {
            sums[one] += x(row, one) * outcomes[row];
            (0..size).for_each(|other| products[one][other] += x(row, one) * x(row, other));
        }
    }
    let inverse = products.inverse();
    let fit: Vec<f64> =
        (0..size).map(|one| (0..size).map(|other| inverse[one][other] * sums[other]).sum()).collect();
    move |row| row.map_or(fit[0], |row| (0..size).map(|column| fit[column] * x(row, column)).sum())
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn the_estimate_and_its_variance_are_those_of_refitting_without_each_context(
        seed: u64, contexts in 2..12_u32, size in 1..9_u32, models in 1..15_usize, unrated in 0..50_usize,
    ) {
        let mut random = Seeded::new(seed, "definition");
        let context_of: Vec<u32> = (0..contexts * size).map(|row| row % contexts).collect();
        let rows = context_of.len();
        let mut column = || Vec::from_iter((0..rows).map(|_| random.normal()));
        let (outcomes, predictors) = (column(), Vec::from_iter((0..models).map(|_| column())));

        let sample = single_votes(&context_of, contexts as usize + unrated);
        let columns: Vec<&[f64]> = predictors.iter().map(Vec::as_slice).collect();
        let unbounded = Outcome::Score(f64::NEG_INFINITY, f64::INFINITY);
        let found = Regression::fit(&sample, unbounded, outcomes.clone(), &columns).of_table();

        let (people, count) = (mean(outcomes.iter().copied()).unwrap(), f64::from(contexts));
        let (mut residual, mut alone) = (0.0, 0.0);
        for context in 0..contexts {
            let without = refit(&predictors, &outcomes, |row| context_of[row] != context);
            let own = || (0..rows).filter(|&row| context_of[row] == context);
            residual += own().map(|row| outcomes[row] - without(Some(row))).sum::<f64>().powi(2);
            alone += own().map(|row| outcomes[row] - people).sum::<f64>().powi(2) * count / (count - 1.0);
        }
        let rated = count / (count + unrated as f64);
        let gain = alone / ((1.0 - rated) * residual + rated * alone);
        prop_assert!((found.corrected().value.unwrap() - refit(&predictors, &outcomes, |_| true)(None)).abs() < 1e-9);
        prop_assert!((found.gain().unwrap() / gain - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_share_of_nothing_has_wilsons_interval_and_one_context_has_none() {
    let contexts: Vec<u32> = (0..50).collect();
    let none = Regression::fit(&single_votes(&contexts, 500), Outcome::Share, vec![0.0; 50], &[]).of_table();
    assert_eq!(none.corrected().interval, Ok(Interval::wilson(0.0, 50.0)));
    assert_eq!(none.gain(), Err(Undefined::NoVariation));

    let one = Regression::fit(&single_votes(&[7, 7], 500), Outcome::Share, vec![0.0, 1.0], &[]).of_table();
    assert_eq!((one.corrected().value, one.corrected().interval), (Ok(0.5), Err(Undefined::OneContext)));
}

#[test]
fn without_models_the_estimate_is_peoples_own() {
    let sample = single_votes(&[0, 0, 1, 2, 3], 500);
    let share = Regression::fit(&sample, Outcome::Share, vec![1.0, 0.0, 1.0, 1.0, 0.0], &[]).of_table();
    let [corrected, alone] = [share.corrected(), share.people_only()].map(|it| it.interval.unwrap());
    assert!((corrected.low - alone.low).abs() + (corrected.high - alone.high).abs() < 1e-12);
    assert_eq!(share.gain(), Ok(1.0));
}

#[test]
fn a_model_that_made_no_error_in_the_sample_may_still_make_some() {
    let contexts: Vec<u32> = (0..400).collect();
    let votes: Vec<f64> = (0..400).map(|row| f64::from(row % 2)).collect();
    let model: Vec<f64> = votes.iter().map(|vote| 2.0 * vote - 1.0).collect();
    let share =
        Regression::fit(&single_votes(&contexts, 10_000_000), Outcome::Share, votes, &[&model]).of_table();
    assert!(share.corrected().interval.unwrap().contains(0.5 + 0.9 / 400.0));
}

#[test]
fn intervals_cover_when_a_model_seldom_errs_and_always_the_same_way() {
    let sample = single_votes(&Vec::from_iter(0..170), 1_000_000);
    let mut random = Seeded::new(1, "one way");
    for errors in [0.005, 0.01, 0.02, 0.04] {
        let covers = |_: &usize| {
            let lots = Vec::from_iter((0..170).map(|_| random.unit()));
            let votes = lots.iter().map(|&lot| f64::from(lot < 0.5 - errors)).collect();
            let model = Vec::from_iter(lots.iter().map(|&lot| if lot < 0.5 { 1.0 } else { -1.0 }));
            let share = Regression::fit(&sample, Outcome::Share, votes, &[&model]).of_table();
            share.corrected().interval.unwrap().contains(0.5 - errors)
        };
        let covered = (0..1000).filter(covers).count();
        assert!(covered >= 935, "{covered} with {errors}");
    }
}

/// Who judges a row, given its number.
type Design = fn(usize) -> Vec<u32>;

/// How often the intervals hold the truth: of the table, of the first of two systems, and of their difference.
/// Contexts, people and people's liking for a system all vary, and the model favours the first system.
fn coverage(design: Design) -> [f64; 3] {
    const TRIALS: usize = 400;
    const ROWS: usize = 360;
    let mut random = Seeded::new(1, "coverage");
    let contexts: Vec<u32> = (0..ROWS as u32).map(|row| row / 2).collect();
    let votes: Vec<(usize, u32)> =
        (0..ROWS).flat_map(|row| design(row).into_iter().map(move |it| (row, it))).collect();
    let sample = Sample::new(&contexts, votes.iter().copied(), 1_000_000);
    let side = |row: usize| if row.is_multiple_of(2) { 1.0 } else { -1.0 };

    let mut hits = [0.0; 3];
    for _ in 0..TRIALS {
        let mut draw =
            |count: usize, spread: f64| Vec::from_iter((0..count).map(|_| spread * random.normal()));
        let (of_context, of_row, of_model) = (draw(ROWS, 0.5), draw(ROWS, 0.5), draw(ROWS, 0.5));
        let (leniency, liking, slips) =
            (draw(votes.len(), 0.3), draw(votes.len(), 0.1), draw(votes.len(), 0.5));
        let quality = |row: usize| of_context[row / 2] + of_row[row];
        let model: Vec<f64> = (0..ROWS).map(|row| quality(row) + of_model[row] + 0.5 * side(row)).collect();
        let score = |(&(row, rater), slip): (&(usize, u32), &f64)| {
            quality(row) + leniency[rater as usize] + liking[rater as usize] * side(row) + slip
        };

        let scores = votes.iter().zip(&slips).map(score).collect();
        let fit =
            Regression::fit(&sample, Outcome::Score(f64::NEG_INFINITY, f64::INFINITY), scores, &[&model]);
        let [first, second] = [0, 1].map(|system| {
            let members: Vec<Member> =
                (system..ROWS).step_by(2).map(|row| Member { row, is_reversed: false }).collect();
            fit.of_group(Group { members: &members, predictors: &[0.5 * side(system)], reversed_share: 0.0 })
        });
        for (hits, figure) in hits.iter_mut().zip([&fit.of_table(), &first, &first.minus(&second)]) {
            *hits += f64::from(figure.corrected().interval.unwrap().contains(0.0)) / TRIALS as f64;
        }
    }
    hits
}

#[test]
fn intervals_cover_whoever_judges_what() {
    let designs: [(&str, Design); 4] = [
        ("30 rows each, and a tenth by three", |row| {
            Vec::from_iter(
                (0..if row / 2 % 10 == 0 { 3 } else { 1 }).map(|vote| (row as u32 / 30 + vote) % 12),
            )
        }),
        ("a panel of three", |_| vec![0, 1, 2]),
        ("a person for each vote", |row| vec![row as u32]),
        ("one busy person among ten", |row| vec![(row as u32 / 20).saturating_sub(8)]),
    ];
    for (name, design) in designs {
        let covered = coverage(design);
        println!("{name}: {covered:.3?}");
        assert!(covered.iter().all(|&share| share >= 0.92), "{name}: {covered:?}");
        assert!(name.contains("busy") || covered.iter().all(|&share| share < 0.985), "{name}: {covered:?}");
    }
}
