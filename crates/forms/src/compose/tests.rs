use proptest::prelude::*;
use serde_json::json;
use tacit_items::extraction::Run;
use tacit_test_support::property_config;

use super::*;
use crate::form::QuestionSubject;

const TEMPLATE: &str = include_str!("../../../../forms/iie.toml");

fn run(contexts: usize) -> Run {
    let context = |number: usize| {
        json!({
            "id": number.to_string(),
            "text": format!("Ines dropped cup {number} and swept up."),
            "triplets": [
                { "id": 1, "triplet": ["Ines", "drops", "cup"], "status": "explicit", "aspect": "event" },
                { "id": 2, "triplet": ["Ines", "sweepsUp", null], "status": "explicit", "aspect": "event" },
                { "id": 3, "triplet": ["cup", "is", "broken"], "status": "validated", "aspect": "state" },
                { "id": 4, "triplet": ["Ines", "is", "angry"], "status": "discarded", "reason": "Unsaid.", "correction": "none_possible" },
                { "id": 5, "triplet": ["cup", "falls", null], "status": "duplicate" },
                { "id": 6, "triplet": ["Ines", "owns", "broom"], "status": "unjudged" },
            ],
            "temporal": [{ "first": 1, "second": 2, "forward": "before", "backward": "after" }],
            "fabricated": [["cup", "drops", "Ines"]],
        })
    };
    let contexts: Vec<_> = (1..=contexts).map(context).collect();
    serde_json::from_value(json!({ "format": 1, "name": "r", "model": "test", "contexts": contexts }))
        .unwrap()
}

fn composed(run: Run, template: &str, change: impl FnOnce(&mut Definition)) -> Result<Composition, String> {
    let text = "format = 1\nname = 's'\ntitle = 'T'\nconsent = 'C'\nruns = ['r']";
    let mut definition = Definition::parse("s.toml", text).unwrap();
    change(&mut definition);
    let template = Template::parse("iie.toml", template, &BTreeMap::new(), None).unwrap();
    compose(&definition, &template, &[run.into()]).map_err(|error| error.to_string())
}

fn only_form(change: impl FnOnce(&mut Definition)) -> ComposedForm {
    composed(run(1), TEMPLATE, change).unwrap().forms.remove(0)
}

fn subjects<'a>(form: &'a ComposedForm, measure: &str) -> Vec<&'a QuestionSubject> {
    let all = form.form.questions().map(|question| &form.key.subjects[&question.id]);
    all.filter(|subject| subject.measure == measure).collect()
}

fn labels(form: &ComposedForm, measure: &str) -> Vec<String> {
    let label = |subject: &QuestionSubject| {
        format!("{} {}", subject.text, subject.expected.as_deref().unwrap_or("-"))
    };
    let mut labels: Vec<String> = subjects(form, measure).into_iter().map(label).collect();
    labels.sort();
    labels
}

fn check(triplet: &str, answer: &str) -> AttentionCheck {
    AttentionCheck { context: "r/1".into(), statement: triplet.into(), answer: answer.into() }
}

#[test]
fn each_section_asks_about_the_right_triplets_and_never_a_duplicate_or_an_unjudged_one() {
    let form = only_form(|_| {});
    let expected = [
        "(Ines, drops, cup) factual",
        "(Ines, is, angry) wrong",
        "(Ines, sweepsUp, <none>) factual",
        "(cup, is, broken) deducible",
    ];
    assert_eq!(labels(&form, "classification"), expected);
    assert_eq!(labels(&form, "attention"), ["(cup, drops, Ines) wrong"]);
    assert_eq!(labels(&form, "correction"), ["(Ines, is, angry) fully"]);
    assert_eq!(
        labels(&form, "event_state"),
        ["(Ines, drops, cup) event", "(Ines, sweepsUp, <none>) event", "(cup, is, broken) state"]
    );
    assert_eq!(labels(&form, "removal").len(), 3);
    let shown = serde_json::to_string(&form.form).unwrap();
    assert!(shown.contains("no way to correct it"));
    assert!(shown.contains("sweeps up"));
    assert!(!shown.contains("r/1"));
}

#[test]
fn the_seed_moves_the_check_to_every_row_and_the_models_answer_follows_a_swapped_pair() {
    let (mut rows, mut timings) = (std::collections::BTreeSet::new(), std::collections::BTreeSet::new());
    for seed in 0..40 {
        let form = only_form(|definition| definition.seed = seed);
        let grid = form
            .form
            .pages
            .iter()
            .flat_map(|page| &page.blocks)
            .find(|block| block.questions.len() == 5)
            .unwrap();
        rows.extend(grid.questions.iter().position(|question| form.key.subjects[&question.id].is_check()));
        timings.extend(
            subjects(&form, "timing")
                .iter()
                .map(|pair| (pair.statements.clone(), pair.expected.clone().unwrap())),
        );
        assert_eq!(form, only_form(|definition| definition.seed = seed));
    }
    assert_eq!(rows.len(), 5);
    assert_eq!(timings, [(vec![1, 2], "a_first".to_owned()), (vec![2, 1], "b_first".to_owned())].into());
}

#[test]
fn a_dropped_item_leaves_every_section_and_takes_its_pairs_along() {
    let form = only_form(|definition| definition.drop = vec!["r/1/t2".into()]);
    assert!(form.key.subjects.values().all(|subject| !subject.statements.contains(&2)));
    assert!(form.form.sections.iter().all(|section| section.title != "Which comes first?"));
}

#[test]
fn an_organisers_false_check_replaces_the_models_and_a_true_one_joins_it() {
    let true_check = check("(Ines, touches, cup)", "factual");
    let form = only_form(|definition| definition.checks = vec![true_check.clone()]);
    assert_eq!(labels(&form, "attention"), ["(Ines, touches, cup) factual", "(cup, drops, Ines) wrong"]);
    let form = only_form(|definition| definition.checks = vec![check("(Ines, eats, cup)", "wrong")]);
    assert_eq!(labels(&form, "attention"), ["(Ines, eats, cup) wrong"]);
}

#[test]
fn a_check_that_honest_people_cannot_pass_is_refused() {
    let fault =
        |check| composed(run(1), TEMPLATE, |definition| definition.checks = vec![check]).err().unwrap();
    assert!(fault(check("(Ines, eats, cup)", "false")).contains("Use one of: factual, deducible, wrong."));
    assert!(fault(check("(ines, sweeps up, <none>)", "wrong")).contains("also another row"));
    let mut unchecked = run(1);
    unchecked.contexts[0].fabricated.clear();
    assert!(composed(unchecked, TEMPLATE, |_| {}).err().unwrap().contains("r/1 has no attention check"));
}

#[test]
fn a_mistyped_id_or_a_translated_code_is_refused() {
    let fault =
        |template: &str, change: fn(&mut Definition)| composed(run(1), template, change).err().unwrap();
    assert!(
        fault(TEMPLATE, |definition| definition.drop = vec!["r/1/t9".into()]).contains("such as `r/1/t1`")
    );
    assert!(
        fault(TEMPLATE, |definition| drop(definition.instructions.insert("timin".into(), String::new())))
            .contains("timing")
    );
    assert!(
        fault(&TEMPLATE.replace("code = \"state\"", "code = \"Zustand\""), |_| {}).contains("keep the codes")
    );
}

#[test]
fn a_failed_context_is_left_out_with_a_warning() {
    let mut run = run(2);
    run.contexts[0].failure = Some("no readable reply".into());
    let composition = composed(run, TEMPLATE, |_| {}).unwrap();
    assert_eq!(composition.forms[0].key.contexts.len(), 1);
    assert_eq!(
        composition.warnings,
        ["r/1 is left out, because the pipeline failed on it: no readable reply"]
    );
}

proptest! {
    #![proptest_config(property_config())]
    #[test]
    fn shares_cover_every_context_once_and_differ_by_at_most_one(count in 1usize..80, limit in 1usize..12) {
        let contexts: Vec<usize> = (0..count).collect();
        let shares: Vec<&[usize]> = even_shares(&contexts, limit).collect();
        prop_assert_eq!(shares.len(), count.div_ceil(limit));
        prop_assert!(shares[0].len() <= limit);
        prop_assert!(shares[0].len() - shares[shares.len() - 1].len() <= 1);
        prop_assert_eq!(shares.concat(), contexts);
    }
}
