use proptest::prelude::*;
use tacit_items::graph::Span;
use tacit_items::retrieval::{PassageIndex, passages};

use super::*;
use crate::pipelines::relations::sampling::ChunkSamples;

/// Each piece is given by its samples' replies.
fn elected(pieces: &[&[&str]]) -> (DocumentCharacters, Vec<String>) {
    let text = "Jane and Elizabeth, or Lizzy, came. Miss Bennet met Mr. Darcy. Darcy bowed to Mrs. Darcy.";
    let heard = |samples: &&[&str]| ChunkSamples {
        piece: Span { start: 0, end: text.len() },
        samples: samples.iter().map(|reply| replies::characters(reply, text).unwrap()).collect(),
    };
    let (passages, mut warnings) = (PassageIndex::new(text), Vec::new());
    let heard: Vec<_> = pieces.iter().map(heard).collect();
    let cast = DocumentCharacters::vote_on_characters(&heard, 2, &passages, &mut warnings);
    warnings.extend(cast.absent_names(&passages, None));
    (cast, warnings)
}

fn names(pieces: &[&[&str]]) -> Vec<String> {
    elected(pieces).0.characters.iter().map(|it| it.names().collect::<Vec<_>>().join("=")).collect()
}

#[test]
fn a_name_needs_its_votes_within_one_piece_and_a_sample_votes_once() {
    assert_eq!(names(&[&["Jane\nLizzy\nLizzy", "JANE", "Jane"], &["Lizzy", "none"]]), ["Jane"]);
}

#[test]
fn names_are_joined_by_vote_but_never_through_one_that_two_people_bear() {
    let first = "Elizabeth | Lizzy\nJane | Miss Bennet";
    let later = "Elizabeth | Miss Bennet";
    assert_eq!(names(&[&[first, first, first], &[later, later]]), ["Elizabeth=Lizzy", "Jane=Miss Bennet"]);
    assert_eq!(names(&[&["Elizabeth | Lizzy", "Elizabeth\nLizzy"]]), ["Elizabeth", "Lizzy"]);
    assert_eq!(names(&[&["Mr. Darcy | Mrs. Darcy"; 3]]), ["Mr. Darcy", "Mrs. Darcy"]);
}

#[test]
fn a_likeness_of_names_is_only_proposed_and_a_name_from_nowhere_is_told() {
    let (cast, warnings) = elected(&[&["Mr. Darcy\nDarcy\nHeathcliff"; 2]]);
    assert_eq!(
        (cast.characters.len(), cast.alias_groups),
        (3, vec![vec!["Mr. Darcy".to_owned(), "Darcy".to_owned()]])
    );
    assert_eq!(warnings, ["The model gave names that are not in the text: Heathcliff."]);
}

#[tokio::test]
async fn only_with_logic_do_two_wordings_of_one_fact_vote_together() {
    let model = by_sample(model(""), "relations", &["Cy | father of | Bo", "Bo | child of | Cy", "none"]);
    assert_eq!(
        edges(&graph_of(&model, TEXT, by(Method::Symbolic)).await, EdgeOrigin::Extracted),
        ["Bo child Cy"]
    );
    assert_eq!(graph_of(&model, TEXT, by(Method::SelfConsistency)).await.relations, []);
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]
    #[test]
    fn pieces_and_their_halves_hold_every_word_and_keep_to_their_size(
        text in "([A-Zé][a-z]{0,9}( [a-z字]{1,9}){0,20}[.,!](\n\n| )){1,60}",
        tokens in 100usize..400,
    ) {
        let pieces = document_index::pieces(&text, &passages(&text), tokens);
        prop_assert!(pieces.iter().all(|piece| tacit_llm::estimate_tokens(&piece.text) as usize <= tokens * 5 / 4));
        let halves: Vec<_> = pieces.iter().flat_map(document_index::Chunk::halves).collect();
        prop_assert!(halves.iter().all(|half| excerpts(&text, &[half.span]) == [&*half.text]));
        for (start, _) in text.chars().enumerate().filter(|(_, letter)| !letter.is_whitespace()) {
            let letter = Span { start, end: start + 1 };
            prop_assert!(halves.iter().any(|half| half.span.overlaps(letter)));
        }
    }
}
