//! From runs and a template to forms and their keys.
//!
//! `iie` turns a run into [`Material`]; the rest knows only named lists of items with named fields.

mod builder;
mod checks;
mod iie;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Serialize;

pub use iie::{WRONG, checks_in_force, context_id, fabricated_check, statement_id};

use crate::definition::Definition;
use crate::error::{Error, Result};
use crate::extraction::{Context, Run, StatementId};
use crate::form::template::Template;
use crate::form::{Form, Key, Stimulus, Voice};
use crate::names;

pub struct Composition {
    pub forms: Vec<ComposedForm>,
    /// Every attention check, for the organiser to review.
    pub checks: Vec<CheckReview>,
    pub warnings: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct ComposedForm {
    /// Such as `pilot-2`. It stays the same from one version of a study to the next.
    pub name: String,
    pub form: Form,
    pub key: Key,
}

/// The size of a form without its extras.
#[derive(Debug, Serialize)]
pub struct Outline {
    pub name: String,
    pub contexts: usize,
    pub questions: usize,
    pub minutes: u32,
}

#[derive(Debug, Serialize)]
pub struct CheckReview {
    /// `RUN/CONTEXT`.
    pub context: String,
    pub text: String,
    pub triplet: String,
    pub answer: String,
    /// Written by the organiser, and not taken from the run.
    pub supplied: bool,
}

/// What one source offers to ask about one context.
struct Material {
    /// `RUN/CONTEXT`.
    id: String,
    context: Context,
    /// A template's `items` names one of these lists.
    lists: BTreeMap<&'static str, Vec<Item>>,
    checks: Vec<AttentionCheck>,
}

#[derive(Clone, Default)]
struct Item {
    id: String,
    statements: Vec<StatementId>,
    text: String,
    fields: BTreeMap<&'static str, Stimulus>,
    /// The model's answer, by measure.
    answers: BTreeMap<&'static str, &'static str>,
}

struct AttentionCheck {
    stimulus: Stimulus,
    answer: String,
    supplied: bool,
}

/// `runs` are those that the definition names. The same input always gives the same forms.
pub fn compose(definition: &Definition, template: &Template, runs: &[Run]) -> Result<Composition> {
    check_names(definition, template)?;
    iie::check_references(definition, runs)?;
    let voice = voice(definition, template, runs);
    let mut composition = Composition { forms: Vec::new(), checks: Vec::new(), warnings: Vec::new() };
    for run in runs {
        let materials = iie::materials(definition, run, &mut composition.warnings)?;
        if materials.is_empty() {
            return Err(Error::Invalid(format!(
                "the run `{}` has no context to ask about. Remove it from `runs`.",
                run.name
            )));
        }
        if checks::are_asked(template) {
            composition.checks.extend(materials.iter().flat_map(checks::review));
        }
        for (index, share) in even_shares(&materials, definition.contexts_per_form).enumerate() {
            let (form, key) = builder::build(definition, template, voice.clone(), &run.name, share)?;
            composition.forms.push(ComposedForm { name: format!("{}-{}", run.name, index + 1), form, key });
        }
    }
    Ok(composition)
}

impl ComposedForm {
    pub fn outline(&self) -> Outline {
        Outline {
            name: self.name.clone(),
            contexts: self.key.contexts.len(),
            questions: self.key.subjects.values().filter(|subject| subject.context.is_some()).count(),
            minutes: self.form.estimated_minutes(&[]),
        }
    }
}

/// As few shares of at most `limit` as will do, differing in size by at most one: 11 by 5 is 4, 4 and 3.
fn even_shares<T>(mut rest: &[T], limit: usize) -> impl Iterator<Item = &[T]> {
    (1..=rest.len().div_ceil(limit)).rev().map(move |shares_left| {
        let share;
        (share, rest) = rest.split_at(rest.len().div_ceil(shares_left));
        share
    })
}

fn voice(definition: &Definition, template: &Template, runs: &[Run]) -> Voice {
    Voice {
        title: definition.title.clone(),
        contact: definition.contact.clone(),
        language: template.language.clone(),
        right_to_left: template.right_to_left,
        wording: template.wording.iter().map(|(key, text)| (key.get_ref().clone(), text.clone())).collect(),
        example: runs.iter().any(|run| run.example),
    }
}

fn check_names(definition: &Definition, template: &Template) -> Result<()> {
    let ids = || template.sections.iter().map(|section| section.id.get_ref());
    if let Some(unknown) = definition.instructions.keys().find(|&id| !ids().any(|known| known == id)) {
        let nearest = names::nearest(unknown, ids());
        return Err(Error::Invalid(format!(
            "[instructions] names `{unknown}`, which is no section of the form.{nearest}"
        )));
    }
    let offers = |extra| template.sections.iter().any(|section| section.extra == Some(extra));
    match definition.cohorts.iter().find(|cohort| !cohort.extras().into_iter().all(offers)) {
        Some(cohort) => Err(Error::Invalid(format!(
            "cohort `{}` asks for practice or demographics, but the form has no section with that `extra`.",
            cohort.name
        ))),
        None => Ok(()),
    }
}
