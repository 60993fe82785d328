//! Studies, form templates, plans, rules and runs. What is accepted is also put to use.

use tacit_forms::compose::{ItemSource, compose};
use tacit_forms::definition::Definition;
use tacit_forms::form::template::Template;
use tacit_forms::form::{Form, Route, Sheet};
use tacit_forms::plan::AnalysisPlan;
use tacit_reasoner::{Fact, Premises, Rules, reason};
use tacit_store::runs::AnyRun;
use tacit_test_support::fuzz::{FILE, placed, run, run_text};

use crate::pipelines::{read_any_run, read_run};
use crate::studies::design::wording;

pub const TEMPLATE: &str = include_str!("../../../../forms/iie.toml");
pub const STUDY: &str = "format = 1\nname = 's'\ntitle = 'T'\nconsent = 'You may **stop**.'\nruns = ['r']\n";
const RUN: &str = r#"{"format": 1, "name": "r", "model": "example", "contexts": [
{"id": "1", "tags": {"set": "a"}, "text": "Ines dropped a cup and swept up.", "triplets": [
{"id": 1, "triplet": ["Ines", "drops", "cup"], "status": "explicit", "aspect": "event"},
{"id": 2, "triplet": ["Ines", "sweepsUp", null], "status": "explicit", "aspect": "event"},
{"id": 3, "triplet": ["Ines", "sees", ["cup", "is", "broken"]], "status": "validated", "premises": [1], "aspect": "state"},
{"id": 4, "triplet": ["Ines", "is", "sad"], "status": "discarded", "reason": "Unsaid.", "correction": "none_possible"},
{"id": 5, "triplet": ["cup", "falls", null], "status": "duplicate", "of": 1}],
"temporal": [{"first": 1, "second": 2, "forward": "before", "backward": "after"}],
"fabricated": [["cup", "drops", "Ines"]]}]}"#;

pub fn forms(study: &str, template: &str) -> Option<Vec<Form>> {
    forms_of(read_run(FILE, RUN.as_bytes()).unwrap().into(), study, template)
}

fn forms_of(source: ItemSource, study: &str, template: &str) -> Option<Vec<Form>> {
    let definition = placed(Definition::parse(FILE, study))?;
    let template = placed(Template::parse(FILE, template, wording::built_in().unwrap(), None))?;
    let composed = compose(&definition, &template, &[source], Ok).ok()?;
    let forms: Vec<Form> = composed.forms.into_iter().map(|composed| composed.form).collect();
    for form in &forms {
        let stored = serde_json::to_string(form).unwrap();
        assert_eq!(serde_json::to_string(&serde_json::from_str::<Form>(&stored).unwrap()).unwrap(), stored);
        assert!(Route::new(form, &Sheet::default(), &[]).frontier().is_some(), "a form has no first page");
    }
    Some(forms)
}

#[test]
fn a_study_is_written_as_it_was_read_and_gives_forms() {
    let full = format!(
        "{STUDY}contact = 'lab@example.org'\ncontexts_per_form = 3\nseed = 7\ndrop = ['r/1/t4']\n\
         [[check]]\ncontext = 'r/1'\nstatement = '(cup, eats, Ines)'\nanswer = 'wrong'\n\
         [[cohort]]\nname = 'main'\nentry = 'worker_id'\nquota = 5\nlease_minutes = 30\n\
         [[cohort]]\nname = 'crowd'\nkind = 'simulated'\n"
    );
    run_text(300, &[&full], |text| {
        let Some(definition) = placed(Definition::parse(FILE, text)) else { return false };
        let written = definition.to_toml().unwrap();
        assert_eq!(Definition::parse(FILE, &written).unwrap().to_toml().unwrap(), written);
        forms(text, TEMPLATE).is_some()
    });
}

#[test]
fn a_template_gives_forms_or_says_where_it_is_wrong() {
    run_text(60, &[TEMPLATE], |text| forms(STUDY, text).is_some());
}

#[test]
fn a_plan_is_read_or_says_where_it_is_wrong() {
    let samples =
        [include_str!("../../../../analysis/iie.toml"), include_str!("../../../../analysis/relations.toml")];
    run_text(200, &samples, |text| placed(AnalysisPlan::parse(FILE, text)).is_some());
}

#[test]
fn a_run_is_written_as_it_was_read_and_gives_forms() {
    run(300, &[RUN], |bytes| {
        let Some(AnyRun::Iie(run)) = placed(read_any_run(FILE, bytes)) else { return false };
        assert_eq!(read_run(FILE, &serde_json::to_vec(&run).unwrap()).unwrap(), run);
        forms_of(run.into(), STUDY, TEMPLATE).is_some()
    });
}

#[test]
fn rules_that_are_accepted_prove_all_that_they_derive() {
    let listing = r#"{"relations": ["wife", "husband", "spouse", "mother", "kin"],
"symmetric": ["spouse", "kin"],
"inverse": [["wife", "husband"]],
"subtype": [["wife", "spouse"], ["mother", "kin"]],
"compose": [["kin", "kin", "kin"]],
"incompatible": [["wife", "mother"]],
"asymmetric": [["mother", "mother"]],
"exclusive": ["wife"]}"#;
    run_text(60, &[listing, Rules::BUILT_IN], |text| {
        let Some(rules) = placed(Rules::parse(FILE, text)) else { return false };
        let fact = |(relation, at): (_, u32)| Fact { subject: at % 5, relation, object: (at + 1) % 5 };
        let facts = rules.relations().step_by(3).zip(0..6).map(fact).collect();
        let premises = Premises::new(facts).assuming_usual(true);
        let closure = reason(&rules, &premises).unwrap();
        assert!(premises.facts.iter().all(|&fact| closure.contains(fact)));
        assert!(closure.facts().all(|fact| closure.proof(fact).is_some()));
        true
    });
}
