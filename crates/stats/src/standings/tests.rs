use proptest::prelude::*;
use tacit_test_support::property_config;

use super::*;
use crate::tests::close;

/// From (first, second, the first's score), each an item, a cluster and a rater of its own.
fn rated(votes: &[(u32, u32, f64)]) -> [Standings; 2] {
    let ratings =
        Ratings::from_scores(votes.len(), (0..).zip(votes).map(|(item, vote)| (item, item, vote.2)));
    let pairs: Vec<_> = votes.iter().map(|&(first, second, _)| Some([first, second])).collect();
    let clusters = Vec::from_iter(0..votes.len() as u32);
    let votes = SystemVotes::new(&ratings, 0).with_clusters(&clusters).with_people();
    [Standings::bradley_terry(votes, &pairs), Standings::win_rates(votes, &pairs)]
}

#[test]
fn odds_of_ten_to_one_are_400_points_with_the_binomials_error() {
    let votes = [vec![(0, 1, 1.0); 1000], vec![(1, 0, 1.0); 100]].concat();
    let [ratings, rates] = rated(&votes);
    close(ratings.value(0), 1200.0, 1e-6);
    close(ratings.value(1), 800.0, 1e-6);
    close(rates.value(1), 1.0 / 11.0, 1e-12);

    let (lead, interval) = ratings.difference(0, 1);
    let error = 400.0 / std::f64::consts::LN_10 * (1.0 / 1000.0 + 1.0 / 100.0f64).sqrt();
    close(Ok(interval.unwrap().high - lead.unwrap()), 1.96 * error, 0.1);
}

#[test]
fn a_tie_is_half_a_win() {
    let [ratings, rates] = rated(&[(0, 1, 1.0), (0, 1, 0.5)]);
    close(rates.value(0), 0.75, 0.0);
    close(ratings.difference(0, 1).0, 400.0 * 3f64.log10(), 1e-6);
}

#[test]
fn a_system_without_a_finite_rating_says_why_and_moves_no_other() {
    let linked = [(0, 1, 1.0), (0, 1, 1.0), (1, 0, 1.0), (1, 2, 0.5)];
    let others = [(3, 0, 1.0), (4, 1, 0.0), (5, 6, 0.5)];
    let [alone, _] = rated(&linked);
    let [ratings, rates] = rated(&[&linked[..], &others].concat());

    close(ratings.value(0), alone.value(0).unwrap(), 1e-9);
    assert_eq!(ratings.value(3), Err(Undefined::NeverLost));
    assert_eq!(ratings.value(4), Err(Undefined::NeverWon));
    assert_eq!(ratings.value(5), Err(Undefined::NotConnected));
    assert_eq!(rates.value(3), Ok(1.0));
}

#[test]
fn a_system_that_always_won_has_no_certain_win_rate() {
    let [ratings, rates] = rated(&[(0, 1, 1.0); 3]);
    assert_eq!([ratings.value(0), ratings.value(1)], [Err(Undefined::NeverLost), Err(Undefined::NeverWon)]);
    close(Ok(rates.interval(0).unwrap().low), 0.4385, 1e-4);
}

#[test]
fn what_questions_share_widens_a_mean_and_cancels_in_a_difference() {
    // The second system scores one or two more than the first, on questions that differ far more than that.
    let score = |item: u32| f64::from(item / 2 * 10 + item % 2 * (1 + item / 2 % 2));
    let ratings = Ratings::from_scores(40, (0..40).map(|item| (item, 0, score(item))));
    let systems: Vec<_> = (0..40).map(|item| Some(item % 2)).collect();
    let clusters: Vec<u32> = (0..40).map(|item| item / 2).collect();
    let means = Standings::mean_scores(SystemVotes::new(&ratings, 2).with_clusters(&clusters), &systems);

    assert!(means.interval(0).unwrap().contains(means.value(1).unwrap()));
    let (lead, interval) = means.difference(1, 0);
    close(lead, 1.5, 1e-12);
    // A paired t-test's margin.
    close(Ok(interval.unwrap().low), 1.5 - 2.093_024 * (0.25f64 / 19.0).sqrt(), 1e-5);
}

#[test]
fn an_order_is_compared_over_three_systems_or_more() {
    let means = |scores: &[f64]| {
        let ratings =
            Ratings::from_scores(scores.len(), (0..).zip(scores).map(|(item, &score)| (item, 0, score)));
        Standings::mean_scores(
            SystemVotes::new(&ratings, 0),
            &Vec::from_iter((0..scores.len() as u32).map(Some)),
        )
    };
    let order = means(&[1.0, 2.0, 3.0, 4.0]).order_agreement(&means(&[1.0, 3.0, 2.0, 9.0]), 100, 1);
    close(order.kendall.0, 4.0 / 6.0, 1e-12);
    assert_eq!(order.kendall.1, None);
    assert_eq!(
        means(&[1.0, 2.0]).order_agreement(&means(&[1.0, 2.0]), 0, 1).kendall.0,
        Err(Undefined::TooFewSystems)
    );
}

proptest! {
    #![proptest_config(property_config())]

    /// That is what maximises the likelihood.
    #[test]
    fn each_rated_system_is_expected_to_win_as_often_as_it_did(
        votes in prop::collection::vec((0..5u32, 0..5u32, prop::sample::select(&[0.0, 0.5, 1.0, 1.0][..])), 0..40),
    ) {
        let [ratings, rates] = rated(&votes);
        let mut surprises = [0.0; 5];
        for &(first, second, score) in votes.iter().filter(|(first, second, _)| first != second) {
            let Ok(lead) = ratings.difference(first as usize, second as usize).0 else { continue };
            let surprise = score - 1.0 / (1.0 + 10f64.powf(-lead / 400.0));
            surprises[first as usize] += surprise;
            surprises[second as usize] -= surprise;
        }
        prop_assert!(surprises.iter().all(|surprise| surprise.abs() < 1e-6), "{surprises:?}");

        for interval in (0..5).flat_map(|system| [ratings.interval(system), rates.interval(system)]).flatten() {
            prop_assert!((interval.high - interval.low).is_finite(), "{interval:?}");
        }
    }
}
