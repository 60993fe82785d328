use proptest::prelude::*;
use tacit_items::extraction::{Aspect, EntityKind, InferenceKind, Temporal};
use tacit_test_support::property_config;

use super::*;

fn triplet(text: &str) -> Triplet {
    text.parse().unwrap()
}

#[test]
fn a_list_of_triplets_reads_the_same_in_every_usual_dress() {
    let expected = vec![
        (triplet("(Zoë, owns, kite)"), "her kite, (new)".into()),
        (triplet("(kite, rises)"), "rose".into()),
    ];
    for reply in [
        "(Zoë, owns, kite) | her kite, (new)\n(kite, rises, <none>) | rose",
        "(Zoë, owns, kite) | her kite, (new); (kite, rises, <none>) | rose",
        "Here they are:\n```text\n1. (Zoë, owns, kite) | \"her kite, (new)\"\n2. **(kite, rises)** | rose\n```\nThat is all.",
        "[(Zoë, owns, kite) `her kite, (new)`; (kite, rises, none) `rose`, (kite, rises, none) `rose`, (kite, rises) `ro",
    ] {
        assert_eq!(explicit(reply), Ok(expected.clone()), "{reply}");
    }
    assert_eq!(implicit("None."), Ok(vec![]));
}

#[test]
fn a_broken_line_makes_a_list_unreadable_and_the_rest_is_salvage() {
    for broken in
        ["(Bo, denies, (Bo, tears, kite) `denied it`)", "Bo, has, kite", "So (Bo, has, kite).", "(Bo, has"]
    {
        let bad = implicit(&format!("(kite, rises)\n{broken}")).unwrap_err();
        assert_eq!(bad.salvage, Some(vec![triplet("(kite, rises)")]), "{broken}");
    }
    assert_eq!(implicit("I cannot help with that.").unwrap_err().salvage, None);
}

#[test]
fn entities_are_unique_and_keep_an_unknown_type_for_the_warning() {
    let read =
        entities("- Zoë: Person\n5:30: time\nLima <gpe>; Acme (organization); zoë <obj>\nkite: toy").unwrap();
    let known = [
        ("Zoë", EntityKind::Person),
        ("5:30", EntityKind::Time),
        ("Lima", EntityKind::GeoPolitical),
        ("Acme", EntityKind::Organisation),
    ];
    assert_eq!(read[..4], known.map(|(name, kind)| (name.to_owned(), Ok(kind))));
    assert_eq!(read[4..], [("kite".to_owned(), Err("toy".to_owned()))]);
    assert!(entities("Zoë <per>; kite <tag>: <obj>").is_err());
}

#[test]
fn a_verdict_is_read_only_where_it_is_plain() {
    for reply in ["yes", "**Yes.**", "Answer: YES, it follows", "\"yes\""] {
        assert_eq!(verdict(reply), Ok(ChallengeVerdict::Keep), "{reply}");
    }
    for reply in ["no: Too bold.", "No; Too bold.", "No - Too bold.", "no\nToo  bold."] {
        assert_eq!(verdict(reply), Ok(ChallengeVerdict::Discard { reason: "Too bold.".into() }), "{reply}");
    }
    for reply in
        ["no", "No doubt it follows.", "Yes and no.", "yes/no", "Yes?", "yesterday", "Not sure", "I say yes"]
    {
        assert!(verdict(reply).is_err(), "{reply}");
    }
}

#[test]
fn numbers_stand_for_the_listed_statements_and_no_others() {
    assert_eq!(likeness("Same as #2.", &[4, 7]), Ok(DuplicateVerdict::Same(Some(7))));
    assert_eq!(likeness("New, since it adds to 2", &[4, 7]), Ok(DuplicateVerdict::New));
    assert_eq!(premises("2, 1 and 2.", &[4, 7]), Ok(vec![4, 7]));
    for reply in ["same as 3", "same as 0", "not the same as 1", "3", "1 but not 2", "1\n2"] {
        assert!(likeness(reply, &[4, 7]).is_err(), "{reply}");
        assert!(premises(reply, &[4, 7]).is_err(), "{reply}");
    }
}

#[test]
fn a_correction_is_one_triplet_or_none() {
    assert_eq!(correction("Correction: (Bo, naps, <none>)"), Ok(Some(triplet("(Bo, naps)"))));
    assert_eq!(correction("<none>"), Ok(None));
    assert!(correction("(Bo, naps) -> (Bo, rests)").is_err());
    assert!(correction("(Bo, naps)\n(Bo, rests)").is_err());
}

#[test]
fn answers_go_by_their_numbers_even_after_an_echo_of_the_question() {
    let reply = "2. A: (Bo, naps) B: (Bo, eats, before) -> **After**\n1) while";
    assert_eq!(orders(reply, 2), Ok(vec![Some(Temporal::While), Some(Temporal::After)]));
    assert_eq!(
        orders("1. before\n1. after\n2. none", 2).unwrap_err().salvage,
        Some(vec![None, Some(Temporal::None)])
    );
    assert!(orders("1. A: (Bo, naps) B: (Bo, eats)", 1).is_err());
    let timed = vec![Some((Aspect::Event, Some("at 5:30".into()))), Some((Aspect::State, None))];
    assert_eq!(aspects("1. (Bo, naps) event | \"at 5:30\"\n2: State | none", 2), Ok(timed));
    assert_eq!(label("Precondition."), Ok(InferenceKind::PreCondition));
}

#[test]
fn every_example_in_the_built_in_prompts_is_readable() {
    let ids = [1, 2, 3];
    for (step, source) in crate::pipelines::iie_prompts(None).unwrap().sources() {
        for example in source.parse::<toml::Table>().unwrap()["examples"].as_array().unwrap() {
            let reply = example["reply"].as_str().unwrap();
            let is_read = match step.as_str() {
                "entities" => entities(reply).is_ok_and(|list| list.iter().all(|(_, kind)| kind.is_ok())),
                "explicit" | "implicit" => {
                    explicit(reply).is_ok_and(|list| list.len() == reply.lines().count())
                }
                "duplicate" => likeness(reply, &ids).is_ok(),
                "challenge" => verdict(reply).is_ok(),
                "premises" => premises(reply, &ids).is_ok(),
                "inference" => label::<InferenceKind>(reply).is_ok(),
                "aspect" => aspects(reply, reply.lines().count()).is_ok(),
                "temporal" => orders(reply, reply.lines().count()).is_ok(),
                _ => correction(reply).is_ok(),
            };
            assert!(is_read, "{step}: {reply}");
        }
    }
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn no_reply_causes_a_panic_or_gives_an_invalid_triplet(reply in "([()\\[\\]<>,;:|`\"*é→ \n-]|1\\. |A:|no|event|\\(a, b, ){0,30}") {
        let listed = implicit(&reply).unwrap_or_else(|bad| bad.salvage.unwrap_or_default());
        prop_assert!(listed.iter().all(|triplet| triplet.check().is_ok()));
        prop_assert!(aspects(&reply, 2).iter().all(|answers| answers.len() == 2));
        let _ = (entities(&reply), verdict(&reply), likeness(&reply, &[1]), premises(&reply, &[1]));
    }
}
