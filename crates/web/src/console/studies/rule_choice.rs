//! The fields that say which relations of a rule base a study asks about.

use tacit_forms::definition::{MAX_PROSE_CHARS, MAX_RULE_RELATIONS, RuleChoice};

use crate::console::form::FormState;

pub fn fill(form: FormState, choice: &RuleChoice) -> FormState {
    form.with("relations", choice.relations.join(", ")).with("sample", choice.sample)
}

/// Of the rule base `base`.
pub fn read(form: &mut FormState, base: &str) -> RuleChoice {
    let mut relations: Vec<String> = Vec::new();
    for name in form.limited("relations", MAX_PROSE_CHARS).split([',', ';', '\n']).map(str::trim) {
        if !name.is_empty() && relations.iter().all(|known| known != name) {
            relations.push(name.to_owned());
        }
    }
    RuleChoice { base: base.to_owned(), relations, sample: form.whole("sample", 1..=MAX_RULE_RELATIONS) }
}
