use proptest::prelude::*;
use tacit_test_support::property_config;

use super::names::{NormalisedName, alias_groups};
use super::*;
use crate::graph::Character;

fn person(names: &[&str]) -> Character {
    let aliases = names[1..].iter().map(|&name| name.to_owned()).collect();
    Character { name: names[0].to_owned(), aliases, ..Character::default() }
}

#[test]
fn a_name_is_found_however_it_is_set_and_never_inside_another_word() {
    let found = |text, name| excerpts(text, &mentions(text, name));
    assert_eq!(
        found("🙂 Mr. Vane, MR VANE’s dog, Mr.\nVane, Mrs. Vane.", "Mr Vane"),
        ["Mr. Vane", "MR VANE", "Mr.\nVane"]
    );
    assert_eq!(found("_Will_ will see William.", "Will"), ["Will"]);
    assert_eq!(found("I saw Ada. Vane left. Ada\n\nVane", "Ada Vane"), [""; 0]);
    assert_eq!(found("Zoe\u{308} and O’Hara", "Zoë"), ["Zoe\u{308}"]);
    assert_eq!(found("Zoë and O’Hara", "O'Hara"), ["O’Hara"]);
    assert_eq!(found("那天林黛玉来了。", "黛玉"), ["黛玉"]);
    assert_eq!(found("Anything.", " - "), [""; 0]);
}

#[test]
fn the_longer_of_two_overlapping_names_has_the_mention() {
    let text = "Mrs. Vane met Vane, and Ada Vane met Ada.";
    let cast = [person(&["Vane"]), person(&["Mrs. Vane"]), person(&["Ada Vane", "Ada"])];
    let found: Vec<_> =
        PassageIndex::new(text).cast_mentions(&cast).iter().map(|spans| excerpts(text, spans)).collect();
    assert_eq!(found, [vec!["Vane"], vec!["Mrs. Vane"], vec!["Ada Vane", "Ada"]]);
}

#[test]
fn people_who_share_a_surname_are_never_proposed_as_one() {
    let names = [
        "Mr. Vane",
        "Mrs. Vane",
        "Miss Vane",
        "Vane",
        "Ada Vane",
        "Miss Ada",
        "Ada",
        "Miss Ida Vane",
        "Ida",
        "Ada's aunt",
        "Mr. Orr",
        "Orr",
        "Tom Lee",
        "Tom Lee Jr.",
    ];
    let groups = alias_groups(&names.map(|name| vec![NormalisedName::new(name)]));
    let groups: Vec<Vec<&str>> =
        groups.iter().map(|group| group.iter().map(|&at| names[at]).collect()).collect();
    assert_eq!(
        groups,
        [vec!["Ada Vane", "Miss Ada", "Ada"], vec!["Miss Ida Vane", "Ida"], vec!["Mr. Orr", "Orr"]]
    );
}

#[test]
fn passages_end_with_sentences_and_pieces_with_paragraphs() {
    let text = "“Is that really Dr. J. Orr at the gate?” asked Ada. It was. He had come about the roof.\n\n\
        Nobody let him in that day. He went home by the river.";
    assert_eq!(
        excerpts(text, PassageIndex::new(text).spans()),
        [
            "“Is that really Dr. J. Orr at the gate?” asked Ada.",
            "It was. He had come about the roof.",
            "Nobody let him in that day.",
            "He went home by the river."
        ]
    );
    assert_eq!(excerpts(text, &pieces(text, 30)), text.split("\n\n").collect::<Vec<_>>());
}

#[test]
fn the_passage_with_both_people_and_the_relation_ranks_first() {
    let text = "The miller's sister kept the bees. Ada walked to town with Ida that day. The rain did not stop \
        for a week. Nothing else happened in March. Addie and Ida were sisters, people said. The end came quickly \
        after that.";
    let ada = person(&["Ada", "Addie"]);
    let ida = person(&["Ida"]);
    let passages = PassageIndex::new(text);
    let ranked = passages.rank(&PassageQuery::about(&[&ada, &ida], "sister"), 2);
    assert_eq!(
        excerpts(text, &ranked),
        ["Addie and Ida were sisters, people said.", "Ada walked to town with Ida that day."]
    );
    assert_eq!(
        excerpts(text, &passages.in_context(&ranked[..1])),
        ["Nothing else happened in March. Addie and Ida were sisters, people said."]
    );
    assert_eq!(passages.rank(&PassageQuery::about(&[&person(&["Bo"])], "rival"), 2), []);
}

#[test]
fn a_passage_that_both_rankings_hold_beats_the_first_of_either() {
    let [a, b, c] = [0, 1, 2].map(|start| Span { start, end: start + 1 });
    let mut nearest = NearestPassages::to(vec![1.0, 0.0], 2);
    for (passage, embedding) in [(a, [0.0, 1.0]), (b, [0.6, 0.8]), (c, [1.0, 0.0])] {
        nearest.offer(passage, &embedding);
    }
    assert_eq!(nearest.ranking(), [c, b]);
    assert_eq!(fuse(&[vec![a, b], nearest.ranking()], 2), [b, a]);
}

proptest! {
    #![proptest_config(property_config())]
    #[test]
    fn cutting_loses_nothing_and_keeps_to_the_limit(text in "[aB.。”é玉 \n]{0,200}", tokens in 1usize..30) {
        let solid = |text: &str| text.split_whitespace().collect::<String>();
        let cut = excerpts(&text, &pieces(&text, tokens));
        prop_assert_eq!(solid(&cut.concat()), solid(&text));
        prop_assert!(cut.iter().all(|piece| (1..=tokens * 4).contains(&piece.chars().count())));
        prop_assert_eq!(solid(&excerpts(&text, PassageIndex::new(&text).spans()).concat()), solid(&text));
    }
}

#[test]
fn capitalised_runs_end_at_a_mark_and_lose_the_word_that_only_opens_a_sentence() {
    let text = "But Mr. Bennet, Lizzy and I saw Sir William\nLucas--Jane's friend. Perhaps; perhaps I'll go.";
    assert_eq!(Vec::from_iter(names::candidates(text)), ["Jane", "Lizzy", "Mr. Bennet", "Sir William Lucas"]);
}
