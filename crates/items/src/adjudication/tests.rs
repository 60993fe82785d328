use proptest::prelude::*;
use tacit_stats::{NominalAlpha, Ratings, Statistic};

use super::agreement::{Alpha, Coincidences};
use super::results::{AnnotationCondition, AnnotationResults, DocumentInfo, DocumentMeasures};
use super::*;
use crate::extraction::Context;
use crate::graph::{Character, Claim, Edge, EdgeOrigin, Span};

const PEOPLE: [&str; 5] = ["Ann", "Bo", "Cy", "Di", "Ed"];

fn context() -> Context {
    Context { id: "story".into(), text: "x".repeat(200), tags: Default::default() }
}

/// A character is `Name` or `Name@0,10`, with the starts of its mentions. A relation is `Ann/mother/Bo`,
/// after a `-` if rejected. Odd annotators are assisted.
fn work(annotator: u32, characters: &[&str], relations: &[&str]) -> AnnotatorGraph {
    let character = |given: &&str| {
        let (name, starts) = given.split_once('@').unwrap_or((given, ""));
        let mentions =
            starts.split(',').flat_map(str::parse).map(|start| Span { start, end: start + 3 }).collect();
        Character { name: name.into(), mentions, ..Character::default() }
    };
    let edge = |given: &&str| {
        let parts: Vec<String> = given.trim_start_matches('-').split('/').map(str::to_owned).collect();
        let [subject, relation, object] = parts.try_into().unwrap();
        let origin = if given.starts_with('-') { EdgeOrigin::Rejected } else { EdgeOrigin::Annotated };
        Edge::new(Claim { subject, relation, object }, origin)
    };
    let characters = characters.iter().map(character).collect();
    let relations = relations.iter().map(edge).collect();
    let (mode, minutes) =
        if annotator % 2 == 1 { (CurationMode::Assisted, 10.0) } else { (CurationMode::Manual, 25.0) };
    AnnotatorGraph {
        annotator,
        mode,
        minutes,
        graph: Graph { characters, relations, ..Graph::empty(context()) },
    }
}

fn pool<'a>(works: &'a [AnnotatorGraph], rulings: &[Ruling]) -> Pool<'a> {
    Pool::new(Rules::built_in(), works, rulings).unwrap()
}

fn ties(pool: &Pool) -> Vec<String> {
    let line =
        |tie: &PooledRelation| format!("{}: {:?} {:?}", pool.sentence(tie.fact), tie.verdict, tie.stances);
    pool.ties.iter().map(line).collect()
}

fn roles(pool: &Pool) -> Vec<String> {
    let members = |role: &PooledCharacter| {
        role.members.iter().map(|(it, _)| it.to_string()).collect::<Vec<_>>().join(", ")
    };
    pool.roles.iter().map(members).collect()
}

fn on(pool: &Pool, label: &str, accept: bool) -> Ruling {
    let role = pool.roles.iter().find(|role| role.name == label).map(|role| &role.id);
    let tie = pool.ties.iter().find(|tie| pool.sentence(tie.fact).contains(label)).map(|tie| &tie.id);
    pool.rule_on(role.or(tie).unwrap(), accept).unwrap()
}

fn measured(genre: &str, works: &[AnnotatorGraph], rulings: &[Ruling]) -> DocumentMeasures {
    DocumentMeasures::compute(
        &DocumentInfo { document: "story", genre, letters: 200 },
        Rules::built_in(),
        works,
        rulings,
    )
    .unwrap()
}

#[test]
fn characters_are_matched_by_their_mentions_before_their_names() {
    let first = work(1, &["Old Tom@0,10,20", "Tom@30", "Mr. Ray"], &[]);
    let second = work(2, &["Tom@0,10,20", "Young Tom@30", "mr ray@50", "Sue@60"], &[]);
    let expected = ["A1: Old Tom, A2: Tom", "A1: Tom, A2: Young Tom", "A1: Mr. Ray, A2: mr ray", "A2: Sue"];
    assert_eq!(roles(&pool(&[first, second], &[])), expected);
}

#[test]
fn two_people_whom_one_annotator_took_for_one_stay_two() {
    let works = [work(1, &["Tom@0,10,20"], &[]), work(2, &["Tom@0,10", "Tommy@20"], &[])];
    let pool = pool(&works, &[]);
    assert_eq!(roles(&pool), ["A1: Tom, A2: Tom", "A2: Tommy"]);
    assert_eq!((pool.shared_characters(0, 1).f1(), pool.open()), (Ok(2.0 / 3.0), 1));
}

#[test]
fn a_relation_is_one_item_however_it_is_worded() {
    let works = ["Ann/mother/Bo", "Bo/son/Ann", "Ann/parent/Bo"];
    let works: Vec<AnnotatorGraph> =
        (1..).zip(works).map(|(number, it)| work(number, &PEOPLE, &[it])).collect();
    let pool = pool(&works, &[]);
    assert_eq!((pool.ties.len(), pool.ties[0].wordings.len(), pool.open()), (1, 3, 0));
    assert_eq!(pool.shared_relations(0, 1).f1(), Ok(1.0));
}

#[test]
fn what_follows_need_not_be_stated_and_a_disputed_sex_is_a_disagreement() {
    let first = work(1, &PEOPLE, &["Ann/mother/Bo", "Cy/son/Bo", "Di/sister/Ed", "-Ann/friend/Ed"]);
    let second = work(
        2,
        &PEOPLE,
        &["Ann/mother/Bo", "Cy/son/Bo", "Ann/grandmother/Cy", "Di/brother/Ed", "Ann/friend/Ed"],
    );
    let works = [first, second];
    let pool = pool(&works, &[]);
    let lines = ties(&pool);
    let has =
        |relation: &str, rest: &str| lines.iter().any(|line| line.contains(relation) && line.ends_with(rest));
    assert!(has("grandmother", "Agreed [Implied, Stated]"), "{lines:#?}");
    assert!(has("friend", "Open [Rejected, Stated]"), "{lines:#?}");
    assert!(has("sister", "Open [Stated, Silent]"), "{lines:#?}");
    assert!(has("brother", "Open [Silent, Stated]"), "{lines:#?}");
    assert_eq!(pool.shared_relations(0, 1).f1(), Ok(5.0 / 8.0));
}

#[test]
fn one_annotator_alone_agrees_with_nobody() {
    assert_eq!(pool(&[work(1, &["Ann", "Bo"], &["Ann/friend/Bo"])], &[]).open(), 3);
}

#[test]
fn alpha_does_not_depend_on_who_comes_first_or_on_which_way_a_relation_is_worded() {
    for second_family in ["Cy/parent/Di", "Di/parent/Cy", "Cy/child/Di"] {
        let works = [
            work(1, &PEOPLE[..4], &["Ann/parent/Bo", second_family, "Ann/enemy/Cy"]),
            work(2, &PEOPLE[..4], &["Ann/parent/Bo", second_family]),
        ];
        // Twelve votes: four for a parent, one for an enemy and seven for nothing.
        let expected = 1.0 - 11.0 * 2.0 / (144.0 - 16.0 - 1.0 - 49.0);
        let sums = [pool(&works, &[]).relation_coincidences(&[0, 1])];
        assert!((Alpha::new(&sums).estimate().unwrap() - expected).abs() < 1e-12, "{second_family}");
    }
}

#[test]
fn a_ruling_outlasts_the_arrival_and_the_withdrawal_of_other_graphs() {
    let [first, second, third] = [
        work(1, &["Ann@0", "Bo@10"], &["Ann/enemy/Bo"]),
        work(2, &["Annie@0", "Bo@10"], &[]),
        work(3, &["Annie@0", "Bob@10"], &["Bob/enemy/Annie"]),
    ];
    let ruling = on(&pool(&[first, second.clone()], &[]), "enemy", false);
    let rulings = [ruling];
    assert!(pool(std::slice::from_ref(&second), &rulings).ties.is_empty());
    assert_eq!(pool(&[second, third], &rulings).ties[0].verdict, PoolVerdict::Rejected);
}

#[test]
fn a_moved_character_brings_its_relations_and_leaves_its_rejection_behind() {
    let works =
        [work(1, &["Eleanor", "Bo"], &["Eleanor/wife/Bo"]), work(2, &["Nell", "Bo"], &["Bo/husband/Nell"])];
    let mut rulings = vec![on(&pool(&works, &[]), "Nell", false)];
    assert_eq!(pool(&works, &rulings).ties.iter().filter(|tie| tie.verdict == PoolVerdict::Moot).count(), 1);
    rulings.push(pool(&works, &rulings).rematch("A2: Nell", Some("Eleanor")).unwrap());
    let joined = pool(&works, &rulings);
    assert_eq!((joined.roles.len(), joined.ties.len(), joined.ties[0].verdict), (2, 1, PoolVerdict::Agreed));
    assert_eq!(joined.gold(context()).unwrap().characters[1].aliases, ["Nell"]);
    rulings.push(joined.rematch("A2: Nell", None).unwrap());
    assert_eq!(pool(&works, &rulings).roles.len(), 3);
}

#[test]
fn the_gold_has_what_was_agreed_accepted_or_added_and_names_its_conflicts() {
    let works = [work(1, &["Ann", "Bo"], &["Ann/mother/Bo"]), work(2, &["Ann", "Bo"], &["Ann/daughter/Bo"])];
    let raw = pool(&works, &[]);
    let mut rulings =
        vec![on(&raw, "mother", true), on(&raw, "daughter", true), raw.add_character(" Cy ").unwrap()];
    assert!(!pool(&works, &rulings).gold(context()).unwrap().warnings.is_empty());
    rulings.extend([
        on(&raw, "daughter", false),
        pool(&works, &rulings).add_relation("Cy", "Son of", "Bo").unwrap(),
    ]);
    let gold = pool(&works, &rulings).gold(context()).unwrap();
    let origin =
        |relation: &str| gold.relations.iter().find(|it| it.claim.relation == relation).map(|it| it.origin);
    let expected =
        [Some(EdgeOrigin::Annotated), Some(EdgeOrigin::Annotated), Some(EdgeOrigin::Inferred), None];
    assert_eq!(["mother", "son", "grandmother", "daughter"].map(origin), expected);
    assert_eq!((gold.check(), gold.warnings.len()), (Ok(()), 0));
}

#[test]
fn alpha_counts_the_pairs_that_both_leave_unrelated() {
    let works =
        [work(1, &PEOPLE[..3], &["Ann/friend/Bo", "Bo/enemy/Cy"]), work(2, &PEOPLE[..4], &["Bo/friend/Ann"])];
    // The three pairs that both have: friend twice, enemy against none, and none twice.
    let sums = [pool(&works, &[]).relation_coincidences(&[0, 1])];
    assert!((Alpha::new(&sums).estimate().unwrap() - (1.0 - 5.0 * 2.0 / 22.0)).abs() < 1e-12);
    let works = [work(1, &["Ann@0,10"], &[]), work(2, &["Ann@0"], &[])];
    // Of 400 votes on letters, 9 are for Ann, and 3 letters are disputed.
    let sums = [pool(&works, &[]).mention_coincidences(&[0, 1], "story", 200)];
    assert!(
        (Alpha::new(&sums).estimate().unwrap() - (1.0 - 399.0 * 6.0 / (2.0 * 9.0 * 391.0))).abs() < 1e-12
    );
}

#[test]
fn recall_waits_for_adjudication_and_a_difference_uses_only_documents_done_both_ways() {
    let works = [
        work(1, &PEOPLE, &["Ann/friend/Bo", "Bo/enemy/Cy", "Di/servant/Ed"]),
        work(2, &PEOPLE[..4], &["Ann/friend/Bo"]),
    ];
    let raw = pool(&works, &[]);
    let rulings = [on(&raw, "Ed", true), on(&raw, "enemy", true), on(&raw, "servant", false)];
    let slow = [AnnotatorGraph { minutes: 90.0, ..works[0].clone() }];
    let results = AnnotationResults::compute(
        &[measured("novel", &works, &rulings), measured("novel", &slow, &[])],
        1,
        false,
    );
    let rows = results.conditions.iter().map(|row| {
        (
            row.condition,
            row.tasks,
            [row.recall, row.character_recall, row.minutes].map(|it| (it.value.unwrap() * 10.0).round()),
        )
    });
    let expected = [
        (AnnotationCondition::Manual, 1, [5.0, 8.0, 250.0]),
        (AnnotationCondition::Assisted, 2, [10.0, 10.0, 500.0]),
        (AnnotationCondition::Difference, 2, [5.0, 2.0, -150.0]),
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
    assert_eq!((results.tasks[0].precision, results.tasks[2].recall), (Some(2.0 / 3.0), None));
    assert_eq!((results.agreement.len(), results.agreement[0].relation_f1.value), (1, Ok(0.5)));
}

#[test]
fn five_documents_give_an_interval_and_four_do_not() {
    let relations = ["Ann/friend/Bo", "Bo/enemy/Cy", "Di/servant/Ed"];
    let document = |n: usize| {
        measured("novel", &[work(1, &PEOPLE, &relations), work(2, &PEOPLE, &relations[n % 3..])], &[])
    };
    let documents: Vec<DocumentMeasures> = (0..5).map(document).collect();
    let f1 = |documents| AnnotationResults::compute(documents, 1, false).agreement[0].relation_f1;
    let four = f1(&documents[..4]);
    let five = f1(&documents);
    let interval = five.interval.unwrap();
    assert!(four.interval.is_none());
    assert!(interval.low < interval.high);
    assert!(interval.contains(five.value.unwrap()));
}

fn any_work(annotator: u32) -> impl Strategy<Value = AnnotatorGraph> {
    let relation =
        prop::sample::select(vec!["mother", "son", "parent", "sibling", "wife", "friend", "grandfather"]);
    prop::collection::vec((0..5usize, relation, 1..5usize), 0..6).prop_map(move |drawn| {
        let said = drawn
            .iter()
            .map(|(a, relation, step)| format!("{}/{relation}/{}", PEOPLE[*a], PEOPLE[(a + step) % 5]));
        let said: Vec<String> = said.collect();
        work(annotator, &PEOPLE, &said.iter().map(String::as_str).collect::<Vec<_>>())
    })
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]

    #[test]
    fn a_copy_agrees_entirely_and_order_makes_no_difference(first in any_work(1), second in any_work(2)) {
        prop_assert_eq!(pool(&[first.clone(), AnnotatorGraph { annotator: 2, ..first.clone() }], &[]).open(), 0);
        let (forward, backward) = ([first.clone(), second.clone()], [second, first]);
        let (forward, backward) = (pool(&forward, &[]), pool(&backward, &[]));
        prop_assert_eq!(forward.shared_relations(0, 1), backward.shared_relations(0, 1));
        prop_assert_eq!(forward.open(), backward.open());
    }

    #[test]
    fn ruling_on_every_open_item_leaves_a_sound_graph(works in (any_work(1), any_work(2)), accept: u32) {
        let works = <[AnnotatorGraph; 2]>::from(works);
        let raw = pool(&works, &[]);
        let open = raw.ties.iter().filter(|tie| tie.verdict == PoolVerdict::Open).zip(0..);
        let rulings: Vec<Ruling> = open.map(|(tie, bit)| raw.rule_on(&tie.id, accept >> bit & 1 == 1).unwrap()).collect();
        let ruled = pool(&works, &rulings);
        prop_assert_eq!((ruled.open(), ruled.ties.len()), (0, raw.ties.len()));
        prop_assert_eq!(ruled.gold(context()).unwrap().check(), Ok(()));
    }

    #[test]
    fn alpha_from_sums_is_alpha_from_ratings(rows in prop::collection::vec(prop::collection::vec(0u16..4, 0..5), 0..12)) {
        let mut sums = [Coincidences::default(), Coincidences::default()];
        for (place, row) in rows.iter().enumerate() {
            sums[place % 2].add(row.iter().map(u16::to_string).collect());
        }
        let rounded = |alpha: f64| (alpha * 1e6 + 0.25).floor();
        let expected = NominalAlpha(&Ratings::from_rows(4, &rows)).estimate().map(rounded);
        prop_assert_eq!(Alpha::new(&sums).estimate().map(rounded), expected);
    }
}
