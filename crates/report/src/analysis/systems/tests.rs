use Winner::{First, Second, Tie};

use super::*;

/// Ten questions on which system 0 met system 1, whose answer is the longer. People choose the first on eight.
fn compared(judge: impl Fn(u32) -> Vec<(u32, Winner)>) -> Systems {
    let outputs = Outputs {
        systems: vec!["short".to_owned(), "long".to_owned()],
        makers: Makers::Pair(vec![Some([0, 1]); 10]),
        lengths: vec![Some(-5.0); 10],
    };
    let votes = verdicts(10, (0..10).map(|item| (item, item % 3, if item < 8 { First } else { Second })));
    let own =
        (0..10).flat_map(|item| judge(item).into_iter().map(move |(side, winner)| (item, side, winner)));
    let judges =
        [JudgeVotes { name: "judge".to_owned(), votes: verdicts(10, Vec::from_iter(own).into_iter()) }];

    let clusters = Vec::from_iter(0..10);
    let settings = AnalysisSettings::USUAL;
    let sampling =
        Sampling { settings, clusters: &clusters, people: Some(&votes), polarity: None, draws: None };
    Systems::compute(&outputs, &votes, &judges, &sampling)
}

fn rounded(estimates: &Estimates, metric: Metric) -> Option<f64> {
    estimates.value(metric).map(|value| (value * 100.0).round() / 100.0)
}

#[test]
fn two_systems_are_as_far_apart_as_their_odds() {
    let systems = compared(|_| vec![(0, First)]);
    let (name, first) = &systems.ranked.0[0];
    assert_eq!((&**name, first.rank, first.count), ("short", Some(1), 10));
    assert_eq!(rounded(&first.estimates, Metric::WinRate), Some(0.8));
    // 400 x log10(8 / 2).
    assert_eq!(rounded(&systems.differences[0].estimates, Metric::RatingDifference), Some(240.82));
}

#[test]
fn a_judge_that_votes_as_people_do_has_no_bias_though_it_mostly_takes_the_first() {
    let systems = compared(|item| vec![(0, if item < 8 { First } else { Second })]);
    let figures = [Metric::FirstShare, Metric::FirstBias, Metric::LongerShare, Metric::LongerBias];
    let figures = figures.map(|metric| rounded(&systems.judges[0].estimates, metric));
    assert_eq!(figures, [0.8, 0.0, 0.2, 0.0].map(Some));
}

#[test]
fn in_both_orders_a_judge_that_takes_what_it_reads_first_is_found_out() {
    let systems = compared(|_| vec![(0, First), (1, Second)]);
    let figures = [Metric::FirstShare, Metric::FirstBias, Metric::OrderConsistency];
    assert_eq!(
        figures.map(|metric| rounded(&systems.judges[0].estimates, metric)),
        [1.0, 0.5, 0.0].map(Some)
    );
}

#[test]
fn a_liking_for_the_longer_answer_is_measured_beyond_peoples_and_without_ties() {
    let systems = compared(|item| vec![(0, if item < 5 { Tie } else { Second })]);
    assert_eq!(rounded(&systems.people, Metric::LongerShare), Some(0.2));
    assert_eq!(rounded(&systems.judges[0].estimates, Metric::LongerShare), Some(1.0));
    assert_eq!(rounded(&systems.judges[0].estimates, Metric::LongerBias), Some(0.6));
}
