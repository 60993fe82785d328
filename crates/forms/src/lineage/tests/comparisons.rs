//! Rows of several texts: a context, and two answers to it.

use super::*;

/// Each row has a long question, and the two answers that `answers` gives for its word.
fn version(answers: impl Fn(&str) -> [String; 2]) -> (Definition, Composition) {
    let study = "format = 1\nname = 's'\ntitle = 'T'\nconsent = 'C'\n[table]\nfile = 't.csv'\n\
        question = 'Which?'\nid = 'id'\ncontext = 'prompt'\na = 'a'\nb = 'b'";
    let row = |word| {
        format!("{word},Tell me about the {word} and {},{}\n", WORDS.join(" "), answers(word).join(","))
    };
    let csv = format!("id,prompt,a,b\n{}", WORDS.map(row).concat());
    publish(study, &tacit_test_support::repository_file("forms", "comparison.toml"), &csv)
}

fn usual(word: &str) -> [String; 2] {
    [format!("A lovely {word}"), format!("No idea what {word} means")]
}

fn traded(word: &str) -> [String; 2] {
    let [a, b] = usual(word);
    [b, a]
}

/// How many of the first version's questions read a vote for A as one for B.
fn turned(traced: &Traced) -> usize {
    traced
        .questions()
        .filter(|(_, it)| [it.code("a"), it.code("b"), it.code("tie")] == ["b", "a", "tie"])
        .count()
}

#[test]
fn a_vote_stays_with_its_answer_when_the_two_trade_places() {
    let one_row = || version(|word| if word == "violin" { traded(word) } else { usual(word) });
    for (later, rows) in
        [(vec![one_row()], 1), (vec![version(traded)], 12), (vec![version(traded), one_row()], 1)]
    {
        let traced = trace_published([version(usual)].into_iter().chain(later).collect(), None);
        // Each row is on two twin forms.
        assert_eq!((traced.asks(), traced.fates(), turned(&traced)), (false, [24, 0, 0], 2 * rows));
    }
}

#[test]
fn so_it_does_when_one_of_them_is_mended_too() {
    let mended = version(|word| traded(word).map(|answer| answer.replace("lovely", "lovly")));
    let traced = trace_published(vec![version(usual), mended], Some(ChangeDecision::Keep));
    assert_eq!((traced.fates(), turned(&traced)), ([24, 0, 0], 24));
}

#[test]
fn new_answers_to_the_same_long_questions_are_a_new_table() {
    let others = version(|word| [format!("Ask someone else ({})", word.len()), "Certainly!".to_owned()]);
    let traced = trace_published(vec![version(usual), others], Some(ChangeDecision::Keep));
    assert_eq!((traced.kinds(), traced.fates()), (vec![ChangeKind::TableReplaced], [0, 24, 0]));
}
