use tacit_items::extraction::Aspect;

use super::super::{ChallengeVerdict, aspects, entities, explicit, implicit, verdict};
use super::*;

const ENDINGS: [&str; 12] = [
    "Let me know if you want more",
    "\nLet me know if you'd like more (e.g., feelings, or aims)!",
    "Would you like more, fewer, or other ones?",
    "*Hope this helps: good luck*",
    "If you want more, I can add some (feelings, aims).",
    "(Of course, these are guesses, not facts.)",
    "\nExcluded (inferred, not stated):\n- (Bo, is, poor)",
    "Happy to help!",
    "Dropped: (Bo, is, tall)",
    "That should cover it, more or less, right?",
    "\nNote: I left out (Bo, is, tall), as it is only a guess.",
    "\n**Notes:**\n- kite: might be a bird",
];

#[test]
fn a_list_reads_the_same_whatever_is_said_after_it() {
    for ending in ENDINGS {
        let listed = "Zoë: person\nnote: object";
        assert_eq!(
            entities(&out_of_entities(&format!("{listed}\n{ending}"), |_| false)),
            entities(listed),
            "{ending}"
        );
        let listed = "(Zoë, owns, kite) | if you like\n(kite, rises, <none>)";
        assert_eq!(implicit(&out_of_triplets(&format!("{listed}\n{ending}"))), implicit(listed), "{ending}");
    }
}

#[test]
fn what_may_be_a_triplet_or_the_whole_answer_is_no_remark() {
    for broken in ["So it is that (Bo, has, kite).", "Bo, has, a red kite"] {
        assert!(implicit(&out_of_triplets(&format!("(kite, rises)\n{broken}"))).is_err(), "{broken}");
    }
    assert_eq!(implicit(&out_of_triplets("None, as the text implies nothing.")), Ok(vec![]));
}

#[test]
fn a_reason_ends_with_its_own_statement() {
    for reply in [
        "no: It is too bold.\n\nIn more detail, the text only says that she ran.",
        "no: It is too bold.\nIn more detail, the text only says that she ran.",
        "**No**\n\nIt is too\nbold.\n\n- She only ran.",
        "**Verdict: No**\n\nHere's why:\n\n- It is too bold.\n- It is a guess.",
        "No.\n\n### Explanation\nIt is too bold.",
        "No ❌\n\n**Reason:** It is too bold.",
        "Let me think.\n\nShe ran.\n\n**Answer: no** — It is too bold.",
        "No, It is too bold. Let me know if you want more.",
    ] {
        let reason = "It is too bold.".to_owned();
        assert_eq!(verdict(&out_of_verdict(reply)), Ok(ChallengeVerdict::Discard { reason }), "{reply}");
    }
    let reason = "If you want a map of a place, Mr. Bo, you do not know it.".to_owned();
    assert_eq!(verdict(&out_of_verdict(&format!("no\n{reason}"))), Ok(ChallengeVerdict::Discard { reason }));
    assert_eq!(verdict(&out_of_verdict("Yes.\n\nIt follows.")), Ok(ChallengeVerdict::Keep));
    assert!(verdict(&out_of_verdict("no\n\nLet me know if you want more.")).is_err());
}

#[test]
fn only_a_time_is_taken_for_one() {
    let time = |line: &str| {
        let read = aspects(
            &out_of_aspects(line, |words| words == "at noon (or so)", |words| words.contains("noon")),
            1,
        );
        let (aspect, time) = read.unwrap().remove(0).unwrap();
        assert_eq!(aspect, Aspect::Event, "{line}");
        time
    };
    for line in
        ["1. event (she drops it once)", "1. event - dropped the kite", "1. Event. It happens.", "event"]
    {
        assert_eq!(time(line), None, "{line}");
    }
    for line in ["1. event | at noon", "1. event | at noon (a single act)", "1. (Bo, naps) event (at noon)"] {
        assert_eq!(time(line).as_deref(), Some("at noon"), "{line}");
    }
}

#[test]
fn a_time_keeps_brackets_that_the_text_has() {
    let read = aspects(&out_of_aspects("1. event | Friday (3 May)", |_| true, |_| false), 1);
    assert_eq!(read, Ok(vec![Some((Aspect::Event, Some("Friday (3 May)".into())))]));
}

#[test]
fn a_table_or_a_labelled_line_reads_as_the_plain_list() {
    let table =
        "| Entity | Type |\n|---|---|\n| Zoë | person |\n| kite | toy |\n\n**Total: 2**\nAnimals: none";
    assert_eq!(entities(&out_of_entities(table, |name| name == "kite")), entities("Zoë: person\nkite: toy"));

    let expected = explicit("(Zoë, livesIn, U.S.) | at home");
    for reply in [
        "Here they are:\n| # | Subject | Relation | Object | Snippet |\n|-|-|-|-|:-:|\n| 1 | Zoë | livesIn | U.S. | at home |",
        "1. `(Zoë, livesIn, U.S.)` | \"at home\"",
        "Original: (Zoë, livesIn, Peru)\nCorrected: (Zoë, livesIn, U.S.) | at home",
    ] {
        assert_eq!(explicit(&out_of_triplets(reply)), expected, "{reply}");
    }
    assert_eq!(out_of_triplets("(Zoë, lives in, the U.S.)"), "(Zoë, lives in, the U.S.)");
}
