//! The analyses of relations, rules and opinions, on answers whose results are worked out by hand.

use tacit_forms::definition::{ProposedRule, RuleKind};
use tacit_forms::observations::Standing;
use tacit_forms::observations::fixture::Fixture;
use tacit_forms::plan::AgreementThreshold;

use super::{LogicEffectVerdict, Metric, Results, RuleLabel, RuleLabels, StudyResults};
use crate::analysis::fixture::Analysed;

fn study(results: &Results) -> &StudyResults {
    results.study.as_ref().unwrap()
}

fn with_scales(raters: usize, measures: &[&str], codes: &[&str]) -> Fixture {
    let mut fixture = Fixture::new(raters);
    let codes: Vec<String> = codes.iter().map(|&code| code.to_owned()).collect();
    fixture.0.scales = measures.iter().map(|&measure| (measure.to_owned(), codes.clone())).collect();
    fixture
}

/// Each group is an origin, how many relations have it, and the answers to each, which people give in turn.
fn judged(groups: &[(&str, usize, [&str; 3])]) -> Results {
    let mut fixture = with_scales(3, &["relation"], &["right", "wrong"]);
    for &(origin, count, mut answers) in groups {
        for _ in 0..count {
            answers.rotate_left(1);
            let context = fixture.0.items.len() % 40;
            fixture.item(
                "relation",
                ("a", context),
                if origin == "rejected" { "wrong" } else { "right" },
                &answers,
            );
            fixture.0.items.last_mut().unwrap().tags.insert("origin".into(), origin.into());
        }
    }
    fixture.results_of("relations")
}

const ACCEPTED: [&str; 3] = ["right", "right", "wrong"];
const REFUSED: [&str; 3] = ["wrong"; 3];

#[test]
fn acceptance_is_by_origin_and_leaves_out_ties() {
    let results = judged(&[
        ("extracted", 6, ACCEPTED),
        ("extracted", 4, REFUSED),
        ("inferred", 18, ACCEPTED),
        ("inferred", 2, REFUSED),
        ("inferred", 1, ["right", "wrong", ""]),
        ("rejected", 1, ACCEPTED),
        ("rejected", 9, REFUSED),
    ]);
    let acceptance = &study(&results).acceptance[0];
    let rates = acceptance
        .origins
        .iter()
        .map(|it| (it.origin.as_str(), it.estimates.value(Metric::Acceptance), it.ties));
    let expected = [("extracted", Some(0.6), 0), ("inferred", Some(0.9), 1), ("rejected", Some(0.1), 0)];
    assert_eq!(rates.collect::<Vec<_>>(), expected);
    let interval = acceptance.origins[0].estimates.interval(Metric::Acceptance).unwrap();
    assert!(interval.low < 0.5);
    assert!(interval.high > 0.7);
    let logic = &acceptance.logic;
    assert_eq!((logic.changes, logic.upheld, logic.verdict), (30, 27, LogicEffectVerdict::Helped));
    // Twice the chance of at most 3 heads in 30 tosses.
    let p = 2.0 * (1.0 + 30.0 + 435.0 + 4060.0) / 2f64.powi(30);
    assert!((logic.estimates.value(Metric::SignP).unwrap() / p - 1.0).abs() < 1e-6);
    assert_eq!(results.assessments[0].models[0].estimates.value(Metric::Mha), Some(33.0 / 40.0));
}

#[test]
fn a_unanimous_rate_has_wilsons_interval() {
    let results = judged(&[("inferred", 4, ACCEPTED), ("rejected", 1, REFUSED)]);
    let ends = |rate: &super::OriginRate| {
        rate.estimates.interval(Metric::Acceptance).map(|it| format!("{:.4} {:.4}", it.low, it.high)).unwrap()
    };
    let intervals: Vec<_> = study(&results).acceptance[0].origins.iter().map(ends).collect();
    assert_eq!(intervals, ["0.5101 1.0000", "0.0000 0.7935"]);
}

#[test]
fn the_logic_gets_a_verdict_only_on_enough_evidence() {
    let verdict = |groups| study(&judged(groups)).acceptance[0].logic.verdict;
    assert_eq!(verdict(&[("inferred", 4, ACCEPTED)]), LogicEffectVerdict::Unclear);
    assert_eq!(verdict(&[("extracted", 30, ACCEPTED)]), LogicEffectVerdict::Unclear);
    assert_eq!(verdict(&[("inferred", 10, REFUSED), ("rejected", 10, ACCEPTED)]), LogicEffectVerdict::Harmed);
}

fn labelled(raters: usize, rules: &[(RuleKind, &str, &str)]) -> Fixture {
    let mut fixture = with_scales(raters, &["inverse", "composition", "conflict"], &["yes", "no"]);
    for (context, &(kind, relations, answers)) in rules.iter().enumerate() {
        fixture.item(kind.measure(), ("a", context), "yes", &answers.split(' ').collect::<Vec<_>>());
        let rule = ProposedRule { kind, relations: relations.split(' ').map(str::to_owned).collect() };
        fixture.0.items.last_mut().unwrap().tags = rule.to_tags();
    }
    fixture
}

#[test]
fn agreed_rules_make_a_rule_base_and_any_disagreement_is_unsure() {
    let mut fixture = labelled(
        3,
        &[
            (RuleKind::Inverse, "parent child", "yes yes no"),
            (RuleKind::Inverse, "friend friend", "yes yes no"),
            (RuleKind::Compose, "parent parent grandparent", "yes yes"),
            (RuleKind::Incompatible, "parent child", "yes yes"),
            (RuleKind::Asymmetric, "parent parent", "yes yes"),
            (RuleKind::Exclusive, "spouse spouse", "yes yes"),
            (RuleKind::Inverse, "parent parent", "no no"),
            (RuleKind::Compose, "friend friend friend", "no no"),
            (RuleKind::Incompatible, "friend rival", "yes no"),
            (RuleKind::Incompatible, "friend spouse", "no yes"),
            (RuleKind::Incompatible, "rival spouse", "yes"),
        ],
    );
    fixture.0.raters[2].standing = Standing::FailedChecks;
    let results = fixture.results_of("relation-logic");
    let labels = study(&results).rule_labels.as_ref().unwrap();
    let mut file = serde_json::to_value(labels.rule_base("s", None).unwrap()).unwrap();
    let notes = file.as_object_mut().unwrap().remove("notes").unwrap();
    let expected = serde_json::json!({
        "relations": ["child", "friend", "grandparent", "parent", "rival", "spouse"],
        "symmetric": ["friend"], "inverse": [["parent", "child"]], "subtype": [],
        "compose": [["parent", "parent", "grandparent"]],
        "incompatible": [["parent", "child"]], "asymmetric": [["parent", "parent"]], "exclusive": ["spouse"],
    });
    assert_eq!(file, expected);
    assert_eq!(
        (notes["unsure"].as_array().unwrap().len(), &notes["contradictions"]),
        (3, &serde_json::json!([]))
    );
    // They agree on 8 of 10, and each says yes to 7, so chance is 0.58.
    let [pair] = &labels.pairs[..] else { panic!("{:?}", labels.pairs) };
    assert_eq!((pair.shared, pair.differing), (10, 2));
    assert!((pair.estimates.value(Metric::CohenKappa).unwrap() - 0.22 / 0.42).abs() < 1e-12);
}

#[test]
fn a_plan_can_settle_for_a_majority_and_contradictions_are_noted() {
    let fixture = labelled(
        5,
        &[
            (RuleKind::Inverse, "ally ally", "yes yes yes yes no"),
            (RuleKind::Asymmetric, "ally ally", "yes yes yes yes yes"),
        ],
    );
    let settings = fixture.results_of("relation-logic").settings;
    let under = |agreement| {
        RuleLabels::compute(&fixture.0, AgreementThreshold { agreement, votes: 2 }, settings).unwrap()
    };
    assert_eq!([0.8, 0.81].map(|share| under(share).rules[0].label), [RuleLabel::Yes, RuleLabel::Unsure]);
    assert_eq!(under(0.8).rule_base("s", None).unwrap().notes["contradictions"][0]["rule"], "ally");
}

#[test]
fn an_answer_that_gives_no_view_is_in_neither_share() {
    let codes = ["hindered", "no_help", "helped_a_little", "helped", "helped_a_lot", "not_used"];
    let mut fixture = with_scales(6, &["conflicts"], &codes);
    fixture.item(
        "conflicts",
        ("", 0),
        "",
        &["helped", "helped_a_lot", "helped_a_little", "hindered", "not_used", "helped"],
    );
    fixture.0.raters[5].standing = Standing::Unfinished;
    let results = fixture.results_of("usability");
    let opinion = &study(&results).opinions[0];
    let shares = [Metric::Favourable, Metric::Unfavourable].map(|metric| opinion.estimates.value(metric));
    assert_eq!((opinion.answered(), shares), (5, [Some(0.5), Some(0.25)]));
}

#[test]
fn typed_lines_are_counted_once_for_each_person_however_they_are_written() {
    let mut fixture = with_scales(2, &[], &[]);
    fixture.item(
        "missing",
        ("a", 0),
        "",
        &["Ann is Bo's aunt.\r\nann is bo's aunt\n\nCy is a cook", "- ANN is  Bo's aunt"],
    );
    let results = fixture.results_of("relations");
    let entries: Vec<_> = study(&results).lists.iter().map(|entry| (&*entry.text, entry.people)).collect();
    assert_eq!(entries, [("Ann is Bo's aunt", 2), ("Cy is a cook", 1)]);
}

#[test]
fn a_change_counts_once_and_a_restated_relation_not_at_all() {
    let mut fixture = with_scales(3, &["relation"], &["right", "wrong"]);
    let wordings = [
        ("upheld", ACCEPTED),
        ("upheld", ACCEPTED),
        ("lost", REFUSED),
        ("tied", ACCEPTED),
        ("tied", REFUSED),
    ];
    for (context, (change, answers)) in
        [(super::NO_CHANGE, ACCEPTED); 20].into_iter().chain(wordings).enumerate()
    {
        fixture.item("relation", ("a", context), "right", &answers);
        let tags = [("origin", "inferred"), (super::CHANGE_TAG, change)];
        fixture.0.items.last_mut().unwrap().tags = tags.map(|(tag, value)| (tag.into(), value.into())).into();
    }
    let results = fixture.results_of("relations");
    let logic = &study(&results).acceptance[0].logic;
    assert_eq!((logic.changes, logic.upheld, logic.left_out), (2, 1, 23));
    assert_eq!(logic.verdict, LogicEffectVerdict::Unclear);
}
