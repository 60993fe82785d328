//! Published values, values from SciPy, and properties.

use proptest::prelude::*;
use tacit_test_support::property_config;

use crate::tests::close;
use crate::*;

fn some(values: &[f64]) -> Vec<Option<f64>> {
    values.iter().copied().map(Some).collect()
}

/// A row for each item, in which a rater is a position.
fn scores(rows: &[&[f64]]) -> Ratings {
    let votes = rows
        .iter()
        .zip(0..)
        .flat_map(|(row, item)| row.iter().zip(0..).map(move |(&it, rater)| (item, rater, it)));
    Ratings::from_scores(rows.len(), votes)
}

#[test]
fn the_example_of_shrout_and_fleiss_gives_their_correlations() {
    let rows = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]];
    let ratings = Ratings::from_rows(11, &rows);
    close(Icc::new(&ratings, IccForm::OneWay).estimate(), 0.165_741_768, 1e-8);
    close(Icc::new(&ratings, IccForm::OneWayMean).estimate(), 0.442_797_134, 1e-8);
    close(Icc::new(&ratings, IccForm::TwoWay).estimate(), 0.289_763_780, 1e-8);
    close(Icc::new(&ratings, IccForm::TwoWayMean).estimate(), 0.620_050_548, 1e-8);
}

#[test]
fn a_two_way_correlation_needs_a_full_table() {
    let ratings = scores(&[&[1.0, 2.0, 2.0], &[4.0, 5.0], &[3.0, 3.0, 4.0]]);
    assert_eq!(Icc::new(&ratings, IccForm::TwoWay).estimate(), Err(Undefined::NotFullyCrossed));
    // The mean squares are 5.083 and 0.367, at an adjusted 2.625 votes an item.
    close(Icc::new(&ratings, IccForm::OneWay).estimate(), 0.830_5, 1e-4);
}

#[test]
fn interval_alpha_goes_by_the_scores_and_leaves_out_lone_votes() {
    let ratings = Ratings::from_rows(3, &[vec![0, 0], vec![1, 2], vec![2, 2], vec![0, 1], vec![2]]);
    close(IntervalAlpha::new(&ratings).estimate(), 0.708_333_333, 1e-8);
    close(IntervalAlpha::new(&ratings.with_scores(&[0.0, 0.0, 1e9])).estimate(), 8.0 / 15.0, 1e-12);
}

#[test]
fn correlations_with_ties_match_scipy() {
    let model = some(&[1.0, 2.0, 2.0, 3.0, 5.0, 4.0, 4.0, 1.0]);
    let people = some(&[1.5, 1.0, 2.5, 2.5, 4.0, 5.0, 3.0, 2.0]);
    let pairs = ScorePairs::between(&model, &people);
    close(Pearson::new(&pairs).estimate(), 0.798_433_993, 1e-8);
    close(Spearman::new(&pairs).estimate(), 0.835_427_978, 1e-8);
    close(Kendall::new(&pairs).estimate(), 0.692_820_323, 1e-8);
    close(pairs.mean_absolute_error().estimate(), 6.5 / 8.0, 1e-12);
    close(pairs.root_mean_squared_error().estimate(), (5.75f64 / 8.0).sqrt(), 1e-12);
    close(pairs.mean_error().estimate(), 0.5 / 8.0, 1e-12);
}

#[test]
fn means_that_differ_only_by_rounding_are_tied() {
    let ratings = scores(&[&[0.1, 0.2, 0.3], &[0.3, 0.2, 0.1], &[0.9]]);
    assert_ne!(ratings.mean_score(0), ratings.mean_score(1));
    let pairs = ScorePairs::new(&some(&[1.0, 1.0, 2.0]), &ratings);
    close(Spearman::new(&pairs).estimate(), 1.0, 1e-12);
    close(Kendall::new(&pairs).estimate(), 1.0, 1e-12);
}

#[test]
fn a_model_that_never_varies_has_errors_and_no_correlation() {
    let pairs = ScorePairs::new(&some(&[0.1; 3]), &scores(&[&[1.0], &[2.0], &[3.0]]));
    assert_eq!(Pearson::new(&pairs).estimate(), Err(Undefined::NoVariation));
    assert_eq!(Spearman::new(&pairs).estimate(), Err(Undefined::NoVariation));
    assert_eq!(Kendall::new(&pairs).estimate(), Err(Undefined::NoVariation));
    close(pairs.mean_absolute_error().estimate(), 1.9, 1e-12);
}

#[test]
fn leniency_does_not_lower_the_ceiling() {
    let rows: Vec<[Label; 3]> = (0..6).map(|quality| [quality, quality + 3, quality + 9]).collect();
    let ratings = Ratings::from_rows(15, &rows);
    close(HeldOutScores::people(&ratings, |_| true).estimate(), 1.0, 1e-12);
    close(HeldOutScores::model(&ratings, &some(&[5.0, 4.0, 3.0, 2.0, 1.0, 0.0])).estimate(), -1.0, 1e-12);
    close(HeldOutScores::model(&ratings, &some(&[2.0; 6])).estimate(), 0.0, 0.0);
    assert_eq!(HeldOutScores::people(&ratings, |item| item < 4).estimate(), Err(Undefined::TooFewItemsEach));
}

#[test]
fn by_distance_a_model_between_the_people_wins_though_it_matches_none() {
    let ratings = Ratings::from_rows(5, &[[0, 4]; 30]);
    assert_eq!(AltTest::by_distance(&ratings, &[Some(2.0); 30], 0.1).unwrap().winning_rate, 1.0);
    // As far on one side as the person is on the other: a tie, which counts for the model.
    let ratings = scores(&[&[0.1, 0.2, 0.3][..]; 30]);
    let test = AltTest::by_distance(&ratings, &[Some(0.4); 30], 0.1).unwrap();
    close(Ok(test.advantage_probability), 1.0 / 3.0, 1e-12);
}

fn points() -> impl Strategy<Value = Vec<(f64, f64)>> {
    prop::collection::vec((0..6, 0..9).prop_map(|(x, y)| (f64::from(x), f64::from(y) / 3.0)), 0..40)
}

fn pairs(points: &[(f64, f64)]) -> ScorePairs {
    let (first, second): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    ScorePairs::between(&some(&first), &some(&second))
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn tau_is_what_counting_every_pair_gives(points in points()) {
        let sign = |one: f64, other: f64| one.total_cmp(&other) as i32 as f64;
        let every = || points.iter().flat_map(|a| points.iter().map(move |b| (sign(a.0, b.0), sign(a.1, b.1))));
        let untied = every().map(|(x, _)| x * x).sum::<f64>() * every().map(|(_, y)| y * y).sum::<f64>();
        match Kendall::new(&pairs(&points)).estimate() {
            Ok(tau) => prop_assert!((tau - every().map(|(x, y)| x * y).sum::<f64>() / untied.sqrt()).abs() < 1e-12),
            Err(_) => prop_assert_eq!(untied, 0.0),
        }
    }

    /// One more copy of a point, among many copies of all, moves a correlation by that point's influence.
    #[test]
    fn an_items_influence_is_how_far_it_moves_the_ranks(points in points()) {
        let more = [points.repeat(200), points.iter().take(1).copied().collect()].concat();
        let (before, after) = (pairs(&points), pairs(&more));
        let both: [(&dyn Statistic, Estimate); 2] = [
            (&Spearman::new(&before), Spearman::new(&after).estimate()),
            (&Kendall::new(&before), Kendall::new(&after).estimate()),
        ];
        for (statistic, after) in both.into_iter().filter(|(_, after)| after.is_ok()) {
            let mut sums = [0.0; 2];
            statistic.add(0, &mut sums);
            let moved = (after.unwrap() - statistic.estimate().unwrap()) * more.len() as f64;
            prop_assert!((moved - sums[0]).abs() < 0.02 * (1.0 + sums[0].abs()), "{moved} against {}", sums[0]);
        }
    }

    #[test]
    fn interval_alpha_of_ranks_is_ordinal_alpha(rows in prop::collection::vec(prop::collection::vec(0..5 as Label, 0..5), 0..12)) {
        let ratings = Ratings::from_rows(5, &rows);
        let (ordinal, of_ranks) = (OrdinalAlpha(&ratings).estimate(), IntervalAlpha::of_ranks(&ratings).estimate());
        prop_assert_eq!(ordinal.is_ok(), of_ranks.is_ok());
        prop_assert!((ordinal.unwrap_or(0.0) - of_ranks.unwrap_or(0.0)).abs() < 1e-9);
    }

    #[test]
    fn every_interval_is_finite_and_holds_its_figure(
        rows in prop::collection::vec(prop::collection::vec(0..4 as Label, 0..5), 0..14),
        model in prop::collection::vec(prop::option::of(0..4 as Label), 14),
    ) {
        let ratings = Ratings::from_rows(4, &rows);
        let scores: Vec<Option<f64>> = model.iter().map(|label| label.map(f64::from)).collect();
        let (by_score, by_label) = (ScorePairs::new(&scores, &ratings), Pairs::new(4, &model, &consensus::plurality(&ratings)));
        let statistics: [&dyn Statistic; _] = [
            &Pearson::new(&by_score),
            &Kendall::new(&by_score),
            &by_score.root_mean_squared_error(),
            &Icc::new(&ratings, IccForm::TwoWayMean),
            &Icc::new(&ratings, IccForm::OneWay),
            &HeldOutScores::model(&ratings, &scores),
            &by_label.agreement(),
            &ClassScore::macro_f1(&by_label),
            &WeightedKappa(&by_label),
            &OrdinalAlpha(&ratings),
            &FleissKappa(&ratings),
        ];
        let clusters = Vec::from_iter((0..rows.len() as u32).map(|item| item / 2));
        let intervals = Bootstrap::new(&clusters, 32, 1).with_people(&ratings).intervals(&statistics);
        for (statistic, interval) in statistics.iter().zip(intervals).filter_map(|(it, interval)| Some((it, interval?))) {
            let value = statistic.estimate().unwrap();
            prop_assert!((interval.high - interval.low).is_finite(), "{interval:?}");
            prop_assert!(Interval::new(interval.low - 1e-9, interval.high + 1e-9).contains(value), "{value} {interval:?}");
        }
    }
}
