use proptest::prelude::*;
use tacit_test_support::property_config;

use super::*;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (triplet, expected) in cases {
        assert_eq!(sentence(&triplet.parse().unwrap()), *expected);
    }
}

#[test]
fn relations_are_split_into_words() {
    let cases = [
        ("isNeighbourOf", "is neighbour of"),
        ("works_for", "works for"),
        ("isCEOOf", "is CEO of"),
        ("isA", "is a"),
        ("flies to McMurdo", "flies to McMurdo"),
    ];
    for (relation, words) in cases {
        assert_eq!(in_words(relation), words);
    }
}

#[test]
fn joined_words_are_split_but_names_stay_whole() {
    check(&[
        ("(nightPorter, looksFor, spare_key)", "Night porter looks for spare key"),
        ("(McMurdo, is far from, New_York)", "McMurdo is far from New York"),
        ("(Ana, owns, iPhone)", "Ana owns iPhone"),
        ("(élève, aÉcrit, cafe\u{301}Noir)", "Élève a écrit café noir"),
    ]);
}

#[test]
fn a_missing_object_leaves_no_gap_and_listed_relations_are_rewritten() {
    check(&[
        ("(wind, drops, <none>)", "Wind drops"),
        ("(kite, hasAttribute, longTail)", "Kite has long tail"),
        ("(Ana, has_emotion, relief)", "Ana feels relief"),
    ]);
}

#[test]
fn a_nested_triplet_is_a_clause() {
    check(&[
        ("(Ana, hopes, (Ben, knows, (shop, isOpen, <none>)))", "Ana hopes that Ben knows that shop is open"),
        ("(Ana, knows, (Ana, isLate, <none>))", "Ana knows that Ana is late"),
        ("(Ana, leavesBecause, (rain, starts, <none>))", "Ana leaves because rain starts"),
    ]);
}

#[test]
fn a_shared_subject_is_dropped_after_listed_verbs() {
    check(&[
        ("(crew, want, (Crew, rest, <none>))", "Crew want to rest"),
        ("(Ana, wantsTo, (Ana, catches, bus))", "Ana wants to catch bus"),
        ("(Ana, doesNotWant, (Ana, isLate, <none>))", "Ana does not want to be late"),
        ("(Ana, planned, (Ana, tries, (Ana, goesTo, Oslo)))", "Ana planned to try to go to Oslo"),
        ("(Ana, forgets, (Ana, closes, gate))", "Ana forgets to close gate"),
        ("(Ben, helps, (Ben, carries, box))", "Ben helps by carrying box"),
        ("(Ben, smiles, (Ben, dances, <none>))", "Ben smiles when dancing"),
        ("(Ben, stops, (Ben, runs, <none>))", "Ben stops running"),
    ]);
}

#[test]
fn a_shared_subject_stays_before_a_verb_that_has_no_fitting_form() {
    check(&[
        ("(Ana, hopes, (Ana, canSwim, <none>))", "Ana hopes that Ana can swim"),
        ("(Ana, hopes, (Ana, doesNotFall, <none>))", "Ana hopes that Ana does not fall"),
        ("(Ana, hopes, (Ana, passed, exam))", "Ana hopes that Ana passed exam"),
    ]);
}

fn triplets(part: &'static str) -> impl Strategy<Value = Triplet> {
    let with = move |object: BoxedStrategy<Object>| {
        let subject = prop_oneof![Just("Ana".to_owned()), part];
        let relation = prop_oneof![Just("wants".to_owned()), Just("helps".to_owned()), part];
        (subject, relation, object).prop_map(|(subject, relation, object)| Triplet {
            subject,
            relation,
            object,
        })
    };
    let innermost = with(prop_oneof![Just(Object::None), part.prop_map(Object::Entity)].boxed());
    innermost.prop_recursive(4, 4, 1, move |inner| with(inner.prop_map(|t| Object::Nested(t.into())).boxed()))
}

proptest! {
    #![proptest_config(property_config())]
    #[test]
    fn any_triplet_gives_words_with_single_spaces(triplet in triplets("[\\PC_ \t]{0,8}(s|ies|ed|e)?")) {
        let said = sentence(&triplet);
        prop_assert!(!said.contains('_'), "{said:?}");
        prop_assert!(!said.contains("  "), "{said:?}");
        prop_assert!(said.trim() == said, "{said:?}");
    }

    #[test]
    fn no_name_is_lost(triplet in triplets("[a-zé]{2,8}")) {
        let said = sentence(&triplet).to_lowercase();
        prop_assert!(triplet.names().all(|name| said.contains(&name.to_lowercase())), "{said}");
    }

    #[test]
    fn the_way_words_are_joined_makes_no_difference(words in prop::collection::vec("[a-z][a-zé]{1,5}", 1..4)) {
        let capitalised = words[1..].iter().map(|word| word[..1].to_uppercase() + &word[1..]);
        let camel_case = words[0].clone() + &capitalised.collect::<String>();
        let [camel, snake, spaced] = [camel_case, words.join("_"), words.join(" ")].map(|part| {
            sentence(&Triplet { subject: part.clone(), relation: part.clone(), object: Object::Entity(part) })
        });
        prop_assert_eq!((&camel, &snake), (&spaced, &spaced));
    }
}
