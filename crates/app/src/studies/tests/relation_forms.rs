use proptest::prelude::*;
use serde_json::{Value, json};
use tacit_forms::compose::relations::passages::{MAX_CHARS, MAX_PASSAGES};
use tacit_forms::compose::{ComposedForm, Composition, ItemSource, compose};
use tacit_forms::definition::Definition;
use tacit_forms::form::QuestionSubject;
use tacit_items::graph::GraphRun;
use tacit_test_support::property_config;

use crate::studies::design::{built_in, drafting};

fn composed(run: GraphRun, change: impl FnOnce(&mut Definition)) -> Composition {
    let mut draft =
        built_in::named("relations").unwrap().draft("s", std::slice::from_ref(&run.name)).unwrap();
    change(&mut draft.definition);
    compose(
        &draft.definition,
        &drafting::template(&draft).unwrap(),
        &[ItemSource::of_graphs(run).unwrap()],
        Ok,
    )
    .unwrap()
}

fn story() -> GraphRun {
    serde_json::from_str(include_str!("../../../../../examples/story.json")).unwrap()
}

fn run_of(document: Value) -> GraphRun {
    serde_json::from_value(json!({ "format": 1, "name": "r", "model": "m", "documents": [document] }))
        .unwrap()
}

/// A line of `fathers`, far apart in the text and with no evidence given, and the grandfathers that follow.
fn saga(fathers: usize) -> GraphRun {
    let filler = "The wind blew over the empty moor all through that long night. ".repeat(12);
    let text: String =
        (0..fathers).map(|n| format!("{filler}Olaf{n} was the father of Olaf{}.\n\n", n + 1)).collect();
    let claim = |n: usize, relation: &str, steps: usize| json!({ "subject": format!("Olaf{n}"), "relation": relation, "object": format!("Olaf{}", n + steps) });
    let mut relations = Vec::new();
    for n in 0..fathers {
        relations.push(claim(n, "father", 1));
        relations.last_mut().unwrap()["origin"] = json!("extracted");
        if n > 0 {
            let mut inferred = claim(n - 1, "grandfather", 2);
            inferred["origin"] = json!("inferred");
            inferred["because"] = json!([claim(n - 1, "father", 1), claim(n, "father", 1)]);
            relations.push(inferred);
        }
    }
    run_of(json!({ "id": "saga", "text": text, "relations": relations }))
}

fn grid(form: &ComposedForm) -> Vec<&QuestionSubject> {
    let rows = form.form.questions().filter(|question| question.row.is_some());
    rows.map(|question| &form.key.subjects[&question.id]).collect()
}

fn origin(subject: &QuestionSubject) -> &str {
    subject.tags.get("origin").map_or("check", String::as_str)
}

#[test]
fn a_short_text_is_shown_whole_with_the_rare_origins_kept_in_its_sample() {
    let Composition { forms, warnings, .. } = composed(story(), |_| {});
    assert_eq!(forms[0].key.contexts[0].text, story().documents[0].context.text);
    let rows = grid(&forms[0]);
    let count = |wanted| rows.iter().filter(|subject| origin(subject) == wanted).count();
    assert_eq!(["extracted", "inferred", "rejected", "check"].map(count), [7, 4, 1, 1]);
    for subject in rows {
        let is_held = ["extracted", "inferred"].contains(&origin(subject));
        assert_eq!(subject.expected.as_deref(), Some(if is_held { "right" } else { "wrong" }));
    }
    assert_eq!(
        warnings,
        ["example-story/the-ferry has 17 relations, and a sample of 12 is asked about, in 1 passage."]
    );
}

#[test]
fn what_participants_get_is_the_same_whatever_the_origins_are() {
    let all_rows = |definition: &mut Definition| definition.rows = Some(50);
    let mut other = story();
    let origins: Vec<_> = other.documents[0].relations.iter().rev().map(|edge| edge.origin).collect();
    other.documents[0].relations.iter_mut().zip(origins).for_each(|(edge, origin)| edge.origin = origin);
    let [one, other] = [story(), other].map(|run| composed(run, all_rows).forms.remove(0));
    assert_eq!(one.form, other.form);
    assert_ne!(one.key, other.key);
}

#[test]
fn a_rejected_relation_can_stand_in_any_row() {
    let place = |seed| {
        let forms = composed(story(), |definition| definition.seed = seed).forms;
        grid(&forms[0]).iter().position(|subject| origin(subject) == "rejected").unwrap()
    };
    assert_eq!((0..100).map(place).collect::<std::collections::BTreeSet<_>>().len(), 13);
}

#[test]
fn suggestions_and_repeats_get_no_row_and_a_check_names_nobody_in_the_text() {
    let edge = |relation, origin| json!({ "subject": "Mycroft", "relation": relation, "object": "Sherlock", "origin": origin });
    let relations = [
        edge("brother", "rejected"),
        edge("Brother of", "extracted"),
        edge("rival", "suggested"),
        edge("sparring_partner_of", "extracted"),
    ];
    let text = "Mycroft Holmes read\nCrusoe, Quixote and Poppins to Sherlock.";
    let Composition { forms, checks, .. } =
        composed(run_of(json!({ "id": "d", "text": text, "relations": relations })), |_| {});
    let mut rows: Vec<_> =
        grid(&forms[0]).into_iter().filter(|it| !it.is_check()).map(|it| (&*it.text, origin(it))).collect();
    rows.sort_unstable();
    assert_eq!(
        rows,
        [
            ("Mycroft is a brother of Sherlock", "extracted"),
            ("Mycroft is sparring partner of Sherlock", "extracted")
        ]
    );
    assert!(checks[0].statement.ends_with("of Cleopatra"), "{}", checks[0].statement);
    assert_eq!(forms[0].key.contexts[0].text, text.replace('\n', " "));
}

#[test]
fn a_name_that_only_the_unseen_text_has_is_explained() {
    let text = format!(
        "Elizabeth Hale was born. {}Lizzy married Tom.",
        "Many quiet years went by in that house. ".repeat(100)
    );
    let end = text.len();
    let document = json!({
        "id": "d", "text": text, "characters": [{ "name": "Elizabeth Hale", "aliases": ["Lizzy"] }],
        "relations": [{ "subject": "Elizabeth Hale", "relation": "wife", "object": "Tom", "evidence": [{ "start": end - 18, "end": end }] }],
    });
    let passage = &composed(run_of(document), |_| {}).forms[0].key.contexts[0].text;
    assert!(passage.ends_with("Lizzy married Tom.\n\n[Lizzy = Elizabeth Hale]"), "{passage}");
    assert!(passage.len() < 200, "{passage}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..property_config() })]

    #[test]
    fn a_long_text_gives_bounded_passages_that_hold_the_premises_of_every_row(fathers in 5..90usize, rows in 1..30usize, seed: u64) {
        let forms = composed(saga(fathers), |it| (it.rows, it.seed) = (Some(rows), seed)).forms;
        prop_assert!(forms.iter().map(|form| form.key.contexts.len()).sum::<usize>() <= MAX_PASSAGES);
        for form in &forms {
            for (place, context) in form.key.contexts.iter().enumerate() {
                prop_assert!(context.text.chars().count() < MAX_CHARS + 400);
                let own: Vec<_> = grid(form).into_iter().filter(|it| it.context == Some(place) && !it.is_check()).collect();
                prop_assert!((1..=rows).contains(&own.len()));
                for subject in own {
                    let ends: Vec<usize> = subject.text.split(' ').filter_map(|word| word.strip_prefix("Olaf")?.parse().ok()).collect();
                    for n in ends[0]..ends[1] {
                        let premise = format!("Olaf{n} was the father of Olaf{}.", n + 1);
                        prop_assert!(context.text.contains(&premise), "{}: {}", subject.text, context.text);
                    }
                }
            }
        }
    }
}
