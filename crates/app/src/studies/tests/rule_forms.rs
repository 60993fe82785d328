use std::collections::{BTreeMap, BTreeSet};

use tacit_forms::compose::{Composition, ItemSource, compose};
use tacit_forms::definition::{Definition, ProposedRule, RuleChoice};
use tacit_reasoner::Rules;

use crate::studies::design::{built_in, drafting};

fn composed(rules: &Rules, change: impl FnOnce(&mut Definition)) -> Result<Composition, String> {
    let mut draft = built_in::named("relation-logic").unwrap().draft("s", &[]).unwrap();
    change(&mut draft.definition);
    let source = ItemSource::of_rules("r".into(), rules.clone());
    compose(&draft.definition, &drafting::template(&draft).unwrap(), &[source], Ok)
        .map_err(|error| error.to_string())
}

fn naming(names: &[&str]) -> impl FnOnce(&mut Definition) {
    let relations = names.iter().map(|&name| name.to_owned()).collect();
    |definition| definition.rules = Some(RuleChoice { relations, ..RuleChoice::default() })
}

/// The rule base's answer to each rule, written as "inverse parent child".
fn answers(composition: &Composition) -> BTreeMap<String, String> {
    let subjects = composition.forms.iter().flat_map(|form| form.key.subjects.values());
    let answers = subjects.filter_map(|subject| {
        let ProposedRule { kind, relations } = ProposedRule::from_tags(&subject.tags)?;
        Some((format!("{} {}", kind.as_str(), relations.join(" ")), subject.expected.clone()?))
    });
    answers.collect()
}

#[test]
fn the_rule_base_answers_each_kind_of_rule() {
    let composition = composed(Rules::built_in(), |definition| {
        naming(&["Parent of", "sibling"])(definition);
        definition.rows = Some(12);
    });
    let answers = answers(&composition.unwrap());
    for (rule, answer) in [
        ("inverse parent child", "yes"),
        ("inverse parent parent", "no"),
        ("inverse sibling sibling", "yes"),
        ("compose parent parent grandparent", "yes"),
        ("compose sibling parent uncle or aunt", "yes"),
        // Only usual, since they may be half-siblings.
        ("compose parent sibling parent", "no"),
        ("incompatible parent child", "yes"),
        ("asymmetric parent parent", "yes"),
        ("exclusive parent parent", "no"),
    ] {
        assert_eq!(answers.get(rule).map(String::as_str), Some(answer), "{rule}: {answers:#?}");
    }
}

#[test]
fn any_draw_gives_one_form_with_both_answers_to_each_measure_and_no_rule_twice() {
    for seed in 0..10 {
        let forms = composed(Rules::built_in(), |definition| definition.seed = seed).unwrap().forms;
        assert_eq!(forms.len(), 1);
        let subjects = || forms[0].key.subjects.values().filter(|it| it.context.is_some());
        let asked: BTreeSet<_> = subjects().map(|it| (&it.measure, &it.expected)).collect();
        assert_eq!(asked.len(), 8, "seed {seed}: {asked:?}");
        let ids: BTreeSet<_> = subjects().map(|it| &it.item).collect();
        assert_eq!(ids.len(), subjects().count());
        let conflicts = subjects()
            .filter(|it| it.measure == "conflict")
            .filter_map(|it| ProposedRule::from_tags(&it.tags));
        let mut seen = BTreeSet::new();
        assert!(conflicts.into_iter().all(|it| seen.insert((it.kind, BTreeSet::from_iter(it.relations)))));
    }
}

#[test]
fn a_bare_list_of_relations_can_be_labelled_even_if_their_names_are_alike() {
    let rules = Rules::parse("r.json", r#"{ "relations": ["liege/lord", "liege lord", "vassal"] }"#).unwrap();
    let composition = composed(&rules, |_| {}).unwrap();
    let contexts: BTreeSet<_> = composition.forms[0].key.contexts.iter().map(|it| &it.id).collect();
    assert_eq!(contexts.len(), 3 + 9);
    assert!(answers(&composition).values().all(|answer| answer == "no"));
}

#[test]
fn an_unknown_relation_is_refused_with_the_nearest() {
    let error = composed(Rules::built_in(), naming(&["cuosin"])).err().unwrap();
    assert!(error.contains("no relation `cuosin`"), "{error}");
    assert!(error.contains("`cousin`"), "{error}");
}
