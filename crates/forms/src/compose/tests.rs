use serde_json::json;
use tacit_items::extraction::Run;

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
            "fabricated": [["cup", "eats", "Ines"]],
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
    compose(&definition, &template, &[run.into()], Ok).map_err(|error| error.to_string())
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
    assert_eq!(labels(&form, "attention"), ["(cup, eats, Ines) wrong"]);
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
    assert_eq!(labels(&form, "attention"), ["(Ines, touches, cup) factual", "(cup, eats, Ines) wrong"]);
    let form = only_form(|definition| definition.checks = vec![check("(Ines, eats, cup)", "wrong")]);
    assert_eq!(labels(&form, "attention"), ["(Ines, eats, cup) wrong"]);
}

#[test]
fn a_check_that_honest_people_cannot_pass_is_refused() {
    let fault =
        |check| composed(run(1), TEMPLATE, |definition| definition.checks = vec![check]).err().unwrap();
    assert!(fault(check("(Ines, eats, cup)", "false")).contains("Use one of: factual, deducible, wrong."));
    assert!(fault(check("(ines, sweeps up, <none>)", "wrong")).contains("also another row"));
}

#[test]
fn a_models_check_is_used_only_if_the_study_asks_for_it_and_a_reversed_row_never() {
    let check_of = |fabricated: &[&str], is_a_models: bool, model_checks: bool| {
        let mut run = run(1);
        run.contexts[0].fabricated = fabricated.iter().map(|it| it.parse().unwrap()).collect();
        run.prompts.extend(is_a_models.then(|| ("fabricate".to_owned(), "digest".to_owned())));
        composed(run, TEMPLATE, |definition| definition.model_checks = model_checks)
            .unwrap()
            .checks
            .remove(0)
            .statement
    };
    let (plausible, reversed) = ("(Ines, wears, gloves)", "(cups, drop, Ines)");
    assert_eq!(check_of(&[plausible], true, true), plausible);
    assert_eq!(check_of(&[plausible], false, false), plausible, "a run file's own check is its author's");

    let absurd = check_of(&[], true, false);
    assert_eq!(check_of(&[plausible], true, false), absurd);
    assert_eq!(check_of(&[reversed], true, true), absurd);
    assert_eq!(check_of(&[reversed], false, false), absurd);
}

#[test]
fn a_study_may_ask_about_more_pairs_of_events() {
    let mut run = run(1);
    let pairs = json!([{ "first": 1, "second": 3, "forward": "before", "backward": "after" }]);
    run.contexts[0].temporal.append(&mut serde_json::from_value(pairs).unwrap());
    let asked = |event_pairs| {
        let composition = composed(run.clone(), TEMPLATE, |definition| definition.event_pairs = event_pairs);
        subjects(&composition.unwrap().forms[0], "timing").len()
    };
    assert_eq!([None, Some(2), Some(9)].map(asked), [1, 2, 2]);
}

#[test]
fn a_full_event_grid_has_the_discarded_triplets_and_the_check_which_nobody_can_fail_there() {
    let by_template = TEMPLATE
        .replacen("items = \"final\"", "items = \"judged\"", 1)
        .replace("scale = \"aspect\"", "scale = \"aspect\"\nchecks = true");
    let form = only_form(|definition| definition.full_event_grid = true);
    assert_eq!(form, composed(run(1), &by_template, |_| {}).unwrap().forms.remove(0));

    assert!(labels(&form, "event_state").contains(&"(Ines, is, angry) -".to_owned()));
    assert_eq!(labels(&form, "event_state_on_checks"), ["(cup, eats, Ines) -"]);
    assert_eq!(labels(&form, "attention"), ["(cup, eats, Ines) wrong"]);
    assert_eq!(form.key.scales["attention"], ["factual", "deducible", "wrong"]);
    assert_eq!(labels(&form, "removal").len(), 3);
}

/// The first context has `rows` more triplets, and each other one a tenth as many.
fn wordy_run(contexts: usize, rows: u32) -> Run {
    let mut run = run(contexts);
    for (place, context) in run.contexts.iter_mut().enumerate() {
        for id in 10..10 + if place == 0 { rows } else { rows / 10 } {
            let statement =
                json!({ "id": id, "triplet": ["Ines", "counts", id.to_string()], "status": "validated" });
            context.triplets.push(serde_json::from_value(statement).unwrap());
        }
    }
    run
}

#[test]
fn forms_keep_within_the_minutes_and_a_context_that_cannot_is_pointed_out() {
    let within = |minutes| composed(wordy_run(10, 80), TEMPLATE, |it| it.minutes_per_form = minutes).unwrap();
    let outlines =
        |of: &Composition| -> Vec<FormOutline> { of.forms.iter().map(ComposedForm::outline).collect() };
    assert!(outlines(&within(None)).iter().any(|form| form.minutes > 20));
    assert_eq!(within(Some(200)).forms, within(None).forms);

    let sized = within(Some(20));
    assert!(outlines(&sized).iter().all(|form| form.minutes <= 20));
    assert_eq!(outlines(&sized).iter().map(|form| form.contexts).sum::<usize>(), 10);
    assert_eq!(sized.warnings, [""; 0]);

    let tight = within(Some(10));
    assert_eq!(outlines(&tight).iter().filter(|form| form.minutes > 10).count(), 1);
    assert!(tight.warnings[0].starts_with("Even on a form of its own, r/1 would take over 10 minutes."));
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
