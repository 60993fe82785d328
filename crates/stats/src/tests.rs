//! Published values, values worked out by hand, and properties that span several statistics.

use proptest::prelude::*;
use tacit_test_support::property_config;

use super::*;

#[track_caller]
pub fn close(estimate: Estimate, expected: f64, tolerance: f64) {
    assert!((estimate.unwrap() - expected).abs() <= tolerance, "{estimate:?} should be {expected}");
}

/// From counts: a row for each model label, a column for each consensus label.
fn pairs<const N: usize>(counts: [[usize; N]; N]) -> Pairs {
    let cells = (0..N * N).flat_map(|cell| vec![(cell / N, cell % N); counts[cell / N][cell % N]]);
    let (model, human): (Vec<_>, Vec<_>) = cells.map(|(a, b)| (Some(a as Label), Some(b as Label))).unzip();
    Pairs::new(N, &model, &human)
}

fn reliabilities(ratings: &Ratings) -> [Estimate; 4] {
    let (nominal, ordinal) = (NominalAlpha(ratings).estimate(), OrdinalAlpha(ratings).estimate());
    [FleissKappa(ratings).estimate(), GwetAc1::new(ratings).estimate(), nominal, ordinal]
}

#[test]
fn the_confusion_matrices_of_the_iie_paper_give_its_figures() {
    let tables = [
        ([[24, 2, 0], [7, 20, 2], [0, 13, 3]], [0.662, 0.4573, 2.2e-6, 0.00048]),
        ([[25, 1, 1], [17, 13, 0], [2, 9, 0]], [0.559, 0.2541, 2.5e-24, 8.7e-5]),
        ([[25, 6, 2], [5, 121, 14], [0, 24, 6]], [0.749, 0.4379, 0.1346, 0.0647]),
        ([[22, 7, 2], [8, 21, 4], [1, 4, 5]], [0.649, 0.4255, 0.9407, 0.7055]),
    ];
    for (counts, [mha, kappa, chi_squared, binomial]) in tables {
        let pairs = pairs(counts);
        close(pairs.agreement().estimate(), mha, 5e-4);
        close(CohenKappa(&pairs).estimate(), kappa, 5e-5);
        close(goodness_of_fit(&pairs.confusion()).map(|test| test.p), chi_squared, chi_squared * 0.025);
        close(Strictness::new(&pairs, 2).binomial_p(), binomial, binomial * 0.01);
    }
}

#[test]
fn the_paired_tests_and_the_standard_error_match_statsmodels() {
    let pairs = pairs([[25, 1, 1], [17, 13, 0], [2, 9, 0]]);
    close(pairs.constant_baseline().estimate(), 44.0 / 68.0, 1e-12);
    close(kappa_standard_error(&pairs.confusion()), 0.081_303_004, 1e-9);
    close(stuart_maxwell(&pairs.confusion()).map(|test| test.p), 8.627_034e-5, 1e-11);
    close(Strictness::new(&pairs, 2).mcnemar_p(), 26.0 / 4096.0, 1e-12);
}

#[test]
fn the_baseline_holds_one_label_in_every_resample() {
    let pairs = pairs([[51, 0], [0, 49]]);
    let clusters = Vec::from_iter(0..100);
    let bootstrap = Bootstrap::new(&clusters, 2000, 1);
    let interval = bootstrap.intervals(&[&pairs.constant_baseline()])[0].unwrap();
    // The binomial's ends. A resample's own commonest label of two could never score below a half.
    close(Ok(interval.low), 0.41, 0.015);
    close(Ok(interval.high), 0.61, 0.015);
}

#[test]
fn labels_never_confused_with_each_other_add_up_as_separate_tests() {
    let counts = [[5, 4, 0, 0, 0], [0, 5, 0, 0, 0], [0, 0, 9, 0, 0], [0, 0, 0, 5, 1], [0, 0, 0, 3, 5]];
    let test = stuart_maxwell(&pairs(counts).confusion()).unwrap();
    assert_eq!((test.statistic, test.degrees_of_freedom), (16.0 / 4.0 + 4.0 / 4.0, 2));
}

#[test]
fn a_model_that_never_or_always_gives_the_strict_label_is_still_tested() {
    close(Strictness::new(&pairs([[3, 1], [0, 0]]), 1).binomial_p(), 1.0, 0.0);
    close(Strictness::new(&pairs([[0, 0], [3, 1]]), 1).binomial_p(), 0.0, 0.0);
    close(Strictness::new(&pairs([[2, 0], [0, 2]]), 1).mcnemar_p(), 1.0, 0.0);
}

#[test]
fn unequal_numbers_of_votes_are_weighed_as_gwet_and_krippendorff_do() {
    let ratings = Ratings::from_rows(2, &[vec![0, 0, 0], vec![0, 1], vec![1, 1, 1], vec![1, 1], vec![]]);
    for (estimate, expected) in
        reliabilities(&ratings).into_iter().zip([7.0 / 15.0, 9.0 / 17.0, 0.625, 0.625])
    {
        close(estimate, expected, 1e-12);
    }
    close(ratings.mean_over_items(|tally| tally.top_share()).estimate(), 0.875, 0.0);
    assert_eq!(consensus::plurality(&ratings), [Some(0), None, Some(1), Some(1), None]);
}

#[test]
fn near_misses_on_an_ordered_scale_cost_less() {
    let ratings = Ratings::from_rows(3, &[[0, 0], [1, 2], [2, 2], [0, 1]]);
    close(NominalAlpha(&ratings).estimate(), 1.0 / 3.0, 1e-12);
    close(OrdinalAlpha(&ratings).estimate(), 17.0 / 24.0, 1e-12);
    close(WeightedKappa(&pairs([[1, 0, 0], [1, 0, 0], [0, 1, 1]])).estimate(), 9.0 / 13.0, 1e-12);
}

#[test]
fn sets_that_overlap_cost_less_as_in_nltk() {
    let ratings = Ratings::from_rows(4, &[[0, 0, 1], [1, 1, 2], [3, 3, 2], [0, 2, 3], [1, 1, 1]]);
    close(
        MasiAlpha::new(&ratings, &[vec![0], vec![0, 1], vec![1, 2], vec![2]]).estimate(),
        0.288_888_888,
        1e-8,
    );

    let apart = MasiAlpha::new(&ratings, &[vec![0], vec![1], vec![2], vec![]]);
    close(apart.estimate(), NominalAlpha(&ratings).estimate().unwrap(), 1e-12);
}

#[test]
fn a_class_that_the_model_never_gives_has_no_precision_and_an_f1_of_zero() {
    let pairs = pairs([[6, 2, 1, 0], [1, 3, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]]);
    let of = |measure, label| ClassScore::new(&pairs, measure, label).estimate();
    close(of(ClassMeasure::Precision, 0), 6.0 / 9.0, 1e-12);
    close(of(ClassMeasure::Recall, 0), 6.0 / 7.0, 1e-12);
    assert_eq!(of(ClassMeasure::Precision, 2), Err(Undefined::NeverTheModelsLabel));
    close(of(ClassMeasure::F1, 2), 0.0, 0.0);
    // The last label is nobody's, and is left out.
    close(ClassScore::macro_f1(&pairs).estimate(), (0.75 + 0.6 + 0.0) / 3.0, 1e-12);
}

#[test]
fn an_undefined_figure_says_why() {
    assert_eq!(reliabilities(&Ratings::from_rows(3, &[[1, 1, 1]; 7])), [Err(Undefined::OneLabel); 4]);
    assert_eq!(reliabilities(&Ratings::from_rows(2, &[[0], [1]])), [Err(Undefined::NoItemRatedTwice); 4]);
    assert_eq!(CohenKappa(&pairs([[4, 0], [0, 0]])).estimate(), Err(Undefined::OneLabel));
    assert_eq!(CohenKappa(&pairs([[0, 0], [0, 0]])).estimate(), Err(Undefined::NothingCompared));
    assert_eq!(stuart_maxwell(&pairs([[4, 0], [0, 2]]).confusion()), Err(Undefined::NoDisagreement));
    assert_eq!(goodness_of_fit(&pairs([[4, 0], [1, 0]]).confusion()), Err(Undefined::LabelNeverExpected));
    assert_eq!(TTest::above_zero(&[0.1; 3]), Err(Undefined::NoVariation));
}

#[test]
fn an_even_split_is_not_agreement() {
    let ratings = Ratings::from_rows(3, &[vec![0, 1, 1], vec![0, 2], vec![1], vec![]]);
    assert_eq!(consensus::polarity(&ratings, &[1.0, 0.0, -1.0]), [Some(0), Some(2), Some(2), None]);
}

#[test]
fn people_and_the_model_are_scored_against_the_same_held_out_consensuses() {
    // Holding out a 0 of the second item leaves a tie, so only its 1 is scored.
    let ratings = Ratings::from_rows(2, &[vec![0, 0, 0], vec![0, 0, 1], vec![1]]);
    close(HeldOut::people(&ratings, |_| true).estimate(), 0.75, 0.0);
    close(HeldOut::model(&ratings, &[Some(1), Some(0), Some(1)]).estimate(), 0.25, 0.0);
}

#[test]
fn a_t_test_matches_the_closed_form_for_two_degrees_of_freedom() {
    let test = TTest::above_zero(&[1.0, 2.0, 3.0]).unwrap();
    close(Ok(test.t), 12f64.sqrt(), 1e-12);
    close(Ok(test.p), 0.5 - 0.5 * (12f64 / 14.0).sqrt(), 1e-12);
}

#[test]
fn quantiles_interpolate_and_bands_follow_mchugh() {
    close(quantile(&[1.0, 2.0, 4.0], 0.75), 3.0, 0.0);
    close(median([4.0, 1.0, 2.0, 9.0]), 3.0, 0.0);
    let bands = [-0.3, 0.204, 0.21, 0.396, 0.6, 0.9, 0.91].map(kappa_band);
    assert_eq!(bands, ["none", "none", "minimal", "weak", "moderate", "strong", "almost perfect"]);
}

fn rows() -> impl Strategy<Value = Vec<Vec<Label>>> {
    prop::collection::vec(prop::collection::vec(0..4 as Label, 0..6), 0..12)
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn no_figure_is_nan_or_above_one(rows in rows(), model in prop::collection::vec(prop::option::of(0..4 as Label), 12)) {
        let ratings = Ratings::from_rows(4, &rows);
        let pairs = Pairs::new(4, &model, &consensus::plurality(&ratings));
        let (confusion, strictness) = (pairs.confusion(), Strictness::new(&pairs, 3));
        let chance = AgainstChance::new(&ratings, 4);
        let others = [
            CohenKappa(&pairs).estimate(),
            WeightedKappa(&pairs).estimate(),
            stuart_maxwell(&confusion).map(|test| test.p),
            goodness_of_fit(&confusion).map(|test| test.p),
            strictness.mcnemar_p(),
            strictness.binomial_p(),
            chance.chance,
            chance.test.map(|test| test.p),
        ];
        let raters = DawidSkene::fit(&ratings).map_or(Vec::new(), |fit| fit.reliability);
        for figure in reliabilities(&ratings).into_iter().chain(others).chain(raters).flatten() {
            prop_assert!(figure.is_finite(), "{figure}");
            prop_assert!(figure <= 1.0 + 1e-12, "{figure}");
        }
    }

    #[test]
    fn reversing_the_items_and_the_scale_changes_no_reliability(rows in rows()) {
        let reversed: Vec<Vec<Label>> = rows.iter().rev().map(|row| row.iter().map(|label| 3 - label).collect()).collect();
        let [before, after] = [rows, reversed].map(|rows| reliabilities(&Ratings::from_rows(4, &rows)));
        for (before, after) in before.into_iter().zip(after) {
            prop_assert_eq!(before.err(), after.err());
            prop_assert!((before.unwrap_or(0.0) - after.unwrap_or(0.0)).abs() < 1e-9);
        }
    }
}
