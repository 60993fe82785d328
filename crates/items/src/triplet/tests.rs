use proptest::prelude::*;
use serde_json::{Value, json};
use tacit_test_support::property_config;

use super::*;

fn triplet(text: &str) -> Triplet {
    text.parse().unwrap()
}

#[test]
fn parts_may_hold_accents_apostrophes_commas_and_brackets() {
    for (text, expected) in [
        (" ( Zoë ,rereads,  O'Neill’s   novel ) ", json!(["Zoë", "rereads", "O'Neill’s novel"])),
        ("(Ana, livesIn, Paris, Texas)", json!(["Ana", "livesIn", "Paris, Texas"])),
        ("(kayak, is, a, boat)", json!(["kayak", "is", "a boat"])),
        ("(12,500 fans, pay, $1,000)", json!(["12,500 fans", "pay", "$1,000"])),
        ("(Sam (a vet, retired), has, (old) dog)", json!(["Sam (a vet, retired)", "has", "(old) dog"])),
        (r#"("Smith, Jr.", says, "none")"#, json!(["Smith, Jr.", "says", "none"])),
        (r#"("Jaws" poster, shows, "shark")"#, json!(["\"Jaws\" poster", "shows", "shark"])),
        ("('Ana's dog', 'eats', “bone”)", json!(["Ana's dog", "eats", "bone"])),
        ("（小明，喜欢，茶）", json!(["小明", "喜欢", "茶"])),
        ("(Ana, sleeps, <NONE>)", json!(["Ana", "sleeps", null])),
        ("(Ana, sleeps)", json!(["Ana", "sleeps", null])),
        (
            "(Ana, hopes, (Bo, stops, (Bo, hums, none)))",
            json!(["Ana", "hopes", ["Bo", "stops", ["Bo", "hums", null]]]),
        ),
    ] {
        assert_eq!(json!(triplet(text)), expected, "{text}");
    }
}

#[test]
fn what_is_not_a_triplet_is_refused_with_the_reason() {
    let nested = |depth| format!("{}c{}", "(a, b, ".repeat(depth), ")".repeat(depth));
    assert_eq!(triplet(&nested(MAX_DEPTH)).levels().count(), MAX_DEPTH);
    for (text, expected) in [
        ("Ana, reads, letter", TripletError::NotBracketed),
        ("(Ana, hopes, (Bo, reads, letter)", TripletError::Unclosed),
        ("(Ana, reads, letter) twice", TripletError::TrailingText),
        ("(Ana)", TripletError::TooFewParts),
        ("(Washington, D.C., is, capital)", TripletError::TooManyParts),
        ("(, reads, letter)", TripletError::Empty("subject")),
        ("((Ana, reads, letter), upsets, Bo)", TripletError::MisplacedNesting),
        (&nested(MAX_DEPTH + 1), TripletError::TooDeep),
        (&"(".repeat(100_000), TripletError::TooDeep),
        (&format!("(a, b, {})", "c".repeat(MAX_PART_CHARS + 1)), TripletError::TooLong("object")),
    ] {
        assert_eq!(text.parse::<Triplet>(), Err(expected));
    }
}

#[test]
fn sameness_ignores_case_spacing_and_normalisation_but_not_roles_or_accents() {
    let original = triplet("(Zoë, hopes, (Bo's aunt, livesIn, Straße))");
    assert!(original.same_as(&triplet("(ZOE\u{308}, Hopes, (bo’s  aunt, lives in, STRASSE))")));
    assert!(!original.same_as(&triplet("(Zoe, hopes, (Bo's aunt, livesIn, Straße))")));
    assert!(!original.same_as(&triplet("(Bo's aunt, livesIn, Straße)")));
    assert!(!triplet("(Ana, calls, Bo)").same_as(&triplet("(Bo, calls, Ana)")));
}

#[test]
fn json_from_elsewhere_may_have_loose_spaces_and_a_written_none() {
    let read: Triplet = serde_json::from_value(json!([" Ana", "hopes ", ["Bo", "naps", "<NONE>"]])).unwrap();
    assert_eq!(read, triplet("(Ana, hopes, (Bo, naps))"));
}

fn understood(text: &str) -> Value {
    let shown = |entry: Entry| entry.triplet.map_or(json!({ "raw": entry.raw }), |triplet| json!(triplet));
    read_lines(text).into_iter().map(shown).collect()
}

#[test]
fn two_triplets_are_understood_however_they_are_typed() {
    for text in [
        "(Ana, has, cat)\r\n\r\n(cat, is, old)\n",
        "(Ana, has, cat), (cat, is, old).",
        "[(Ana, has, cat); (cat, is, old)]",
        "[Ana, has, cat] [cat, is, old]",
        "Ana, has, cat; cat, is, old",
        "Ana,has,cat.\ncat; is; old;",
        "Ana\thas\tcat\ncat | is | old",
        "1. (Ana; has; cat)\n2) cat, is, old",
        "- (Ana, has, cat\n• cat, is, old)",
    ] {
        assert_eq!(understood(text), json!([["Ana", "has", "cat"], ["cat", "is", "old"]]), "{text:?}");
    }
    assert_eq!(understood("Ana, hopes, (cat, eats"), json!([["Ana", "hopes", ["cat", "eats", null]]]));
    assert_eq!(understood("Ana\tlives in\tParis, Texas"), json!([["Ana", "lives in", "Paris, Texas"]]));
}

#[test]
fn remarks_are_kept_and_not_taken_for_triplets() {
    for remark in ["No, nothing", "well, maybe, yes, no", "none", "?", "(not sure)"] {
        assert_eq!(understood(remark), json!([{ "raw": remark }]));
    }
    let mixed = json!([{ "raw": "Perhaps" }, ["Ana", "has", "cat"], { "raw": "too" }]);
    assert_eq!(understood("Perhaps (Ana, has, cat) too"), mixed);
}

fn any_triplet() -> impl Strategy<Value = Triplet> {
    let whole = |(subject, relation, object)| Triplet { subject, relation, object };
    let part = || "([a-c1é,，()\\[\\]\"'“”\\\\;<> \n\t-]|none|000){0,5}[a-c,)\"'][ ]?";
    let leaf =
        prop_oneof![Just(Object::None), Just(Object::Entity("none".into())), part().prop_map(Object::Entity)];
    let object = leaf.prop_recursive(3, 4, 1, move |inner| {
        (part(), part(), inner).prop_map(move |parts| Object::Nested(Box::new(whole(parts))))
    });
    (part(), part(), object).prop_map(whole)
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn what_is_written_is_read_back(triplet in any_triplet()) {
        prop_assert_eq!(triplet.to_string().parse(), Ok(triplet));
    }

    #[test]
    fn typed_text_loses_no_letter(text in "[a-cé茶,，()（）\\[\\]\"'\\\\;|. \n\t-]{0,60}") {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        let kept: String = read_lines(&text).into_iter().map(|entry| entry.raw).collect();
        prop_assert_eq!(letters(&kept), letters(&text));
    }
}
