use proptest::prelude::*;
use tacit_base::seeded::Seeded;
use tacit_test_support::property_config;

use super::replay::Outcome;
use super::*;
use crate::{FleissKappa, Label, Statistic};

fn race_of(votes: &[Label]) -> Race {
    Race::of((0..3).map(|label| votes.iter().filter(|&&vote| vote == label).count() as u32))
}

/// The votes up to the one that settles the item.
fn stopped<'a>(rule: &Rule, votes: &'a [Label]) -> &'a [Label] {
    let is_enough = |&taken: &usize| rule.settles(race_of(&votes[..taken]), votes.len() as u32);
    &votes[..(0..=votes.len()).find(is_enough).unwrap()]
}

#[test]
fn against_gold_a_tie_is_a_toss_and_an_item_without_gold_is_left_out() {
    let ratings =
        Ratings::from_rows(3, &[[0, 0, 1, 1], [0, 0, 0, 1], [0, 0, 0, 1], [1, 1, 1, 1], [0, 0, 0, 0]]);
    let replay = Replay::of(&ratings, &[Some(1), Some(0), Some(1), Some(2), None], 1);
    assert_eq!(replay.gold_accuracy_of_all_votes, Some(1.5 / 4.0));
    assert_eq!(replay.default.gold_accuracy, Some(1.5 / 4.0));
}

#[test]
fn a_leader_is_clear_where_the_binomial_sum_says_so() {
    let rule = Rule::new(60);
    for (runner_up, &clear) in (0u32..).zip(&rule.clear_at) {
        // P(Bin(a + b + 1, 1/2) <= a).
        let chance = |leader: u32| {
            let trials = leader + runner_up + 1;
            let choose = |k: u32| (0..k).map(|i| f64::from(trials - i) / f64::from(i + 1)).product::<f64>();
            (0..=leader).map(choose).sum::<f64>() / 2f64.powi(trials as i32)
        };
        assert!(chance(clear) >= 0.95, "{clear} to {runner_up}");
        assert!(chance(clear - 1) < 0.95, "{clear} to {runner_up}");
    }
    assert_eq!(rule.clear_at[..3], [4, 6, 8]);
}

#[test]
fn only_the_plain_rule_waits_for_a_possible_tie_and_neither_stops_before_four_votes() {
    let (rule, race) = (Rule::new(10), Race::of([5, 3]));
    assert!(rule.settles(race, 10));
    assert!(!rule.clone().keeping_ties().settles(race, 10));
    assert!(!rule.settles(Race::of([3, 0]), 5));
    assert!(rule.settles(Race::of([3, 0]), 3));
    assert_eq!(rule.fewest_more(Race::default(), 10), FIRST_VOTES);
}

#[test]
fn a_replay_matches_what_every_order_gives() {
    // Of the 70 orders of four and four, two begin with four alike.
    let replay = Replay::of(&Ratings::from_rows(2, &[[0, 0, 0, 0, 1, 1, 1, 1]; 10]), &[], 1);
    assert_eq!((replay.ties, replay.default.changed, replay.default.ties_decided), (10, None, Some(1.0)));
    assert!((replay.plain.ties_decided.unwrap() - 2.0 / 70.0).abs() < 0.005, "{replay:?}");
    assert!((replay.plain.saved.unwrap() - 1.0 / 70.0).abs() < 0.003, "{replay:?}");

    let replay = Replay::of(&Ratings::from_rows(2, &[&[1; 10][..], &[0, 1, 1], &[]]), &[], 1);
    assert_eq!(
        replay.default,
        Outcome { saved: Some(6.0 / 13.0), changed: Some(0.0), ties_decided: None, gold_accuracy: None }
    );
}

#[test]
fn first_votes_are_counted_for_each_adaptive_group_and_other_raters_keep_theirs() {
    let ratings = Ratings::from_rows(2, &[[0; 16]; 2]);
    let first = first_votes(&ratings, |rater| [Some(0), Some(1), None][(rater / 5).min(2) as usize]);
    let raters: Vec<u32> = first.votes(1).iter().map(|vote| vote.rater).collect();
    assert_eq!(raters, [0, 1, 2, 3, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15]);
}

#[test]
fn stopping_inflates_kappa_and_the_first_votes_undo_it() {
    let (mut lot, rule) = (Seeded::new(1, "votes"), Rule::new(20));
    let item = |item: u16| -> Vec<Label> {
        let right = 0.55 + 0.35 * lot.unit();
        (0..20).map(|_| (item + if lot.chance(right) { 0 } else { 1 + lot.below(2) as u16 }) % 3).collect()
    };
    let all: Vec<_> = (0..4000).map(item).collect();
    let collected = Ratings::from_rows(3, &all.iter().map(|votes| stopped(&rule, votes)).collect::<Vec<_>>());
    let kappa = |ratings: &Ratings| FleissKappa(ratings).estimate().unwrap();
    let truth = kappa(&Ratings::from_rows(3, &all));
    assert!(kappa(&collected) > truth + 0.08);
    assert!((kappa(&first_votes(&collected, |_| Some(0))) - truth).abs() < 0.02);
}

fn items() -> impl Strategy<Value = Vec<Vec<Label>>> {
    prop::collection::vec(prop::collection::vec(prop_oneof![3 => Just(0), 2 => 0..3 as Label], 0..21), 1..4)
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn stopping_never_touches_the_first_votes(all in items()) {
        let rule = Rule::new(20);
        let collected: Vec<_> = all.iter().map(|votes| stopped(&rule, votes)).collect();
        let [fixed, adaptive] = [Ratings::from_rows(3, &all), Ratings::from_rows(3, &collected)]
            .map(|ratings| first_votes(&ratings, |_| Some(0)));
        prop_assert_eq!(fixed.all_votes(), adaptive.all_votes());
    }

    #[test]
    fn no_item_settles_with_fewer_votes_than_were_asked_for(all in items()) {
        let rule = Rule::new(20);
        for votes in &all {
            let needed = stopped(&rule, votes).len();
            for taken in 0..needed {
                let more = rule.fewest_more(race_of(&votes[..taken]), votes.len() as u32) as usize;
                prop_assert!(more > 0);
                prop_assert!(taken + more <= needed);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..property_config() })]

    #[test]
    fn the_default_rule_saves_no_less_and_changes_the_same_in_any_order_of_rows(mut all in items()) {
        let replay = Replay::of(&Ratings::from_rows(3, &all), &[], 1);
        prop_assert!(replay.default.saved >= replay.plain.saved);
        prop_assert_eq!(replay.default.changed, replay.plain.changed);
        all.reverse();
        all.iter_mut().for_each(|votes| votes.reverse());
        prop_assert_eq!(replay, Replay::of(&Ratings::from_rows(3, &all), &[], 1));
    }
}
