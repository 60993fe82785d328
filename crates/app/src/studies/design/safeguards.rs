//! What Tacit adds to a study in its own words, and what it warns of where people are paid.

use tacit_base::error::Result;
use tacit_base::seeded::Seeded;
use tacit_forms::compose::{ComposedForm, Composition};
use tacit_forms::definition::{Cohort, Definition};
use tacit_forms::form;
use tacit_forms::form::FormPresentation;
use tacit_store::studies::forms::PublishedForm;

use super::{translation, wording};
use crate::studies::fieldwork::pay_rate::PayRate;

/// From this length on, Prolific wants two failed checks for a rejection.
const MINUTES_FOR_TWO_CHECKS: u32 = 5;
const ANSWER: &str = "{answer}";

/// Goes through a study's forms one by one, and then completes their composition.
pub struct Safeguards<'a> {
    definition: &'a Definition,
    presentation: FormPresentation,
    /// With the minutes of its longest form so far.
    paid_cohorts: Vec<(&'a Cohort, Option<u32>)>,
}

impl<'a> Safeguards<'a> {
    pub fn new(definition: &'a Definition) -> Self {
        let paid = definition.cohorts.iter().filter(|cohort| cohort.is_paid());
        let paid_cohorts = paid.map(|cohort| (cohort, None)).collect();
        Self { definition, presentation: FormPresentation::default(), paid_cohorts }
    }

    pub fn add_to(&mut self, ComposedForm { name, form, key }: &mut ComposedForm) -> Result<()> {
        self.presentation.clone_from(&form.presentation);
        if let Some(count @ 1..) = self.definition.instructed_checks {
            let instruction = say(&self.presentation, "instructed_check", ANSWER)?;
            let lot = Seeded::new(self.definition.seed, &format!("instructed checks {name}"));
            form::add_instructed_checks((form, key), count, lot, |answer| {
                instruction.replace(ANSWER, answer)
            });
        }
        for (cohort, minutes) in &mut self.paid_cohorts {
            *minutes = Some(form.estimated_minutes(&cohort.extras())).max(*minutes);
        }
        Ok(())
    }

    /// Nothing is counted that the consent text does not disclose, since the one setting does both.
    pub fn complete<F>(self, composition: &mut Composition<F>) -> Result<()> {
        if self.definition.count_activity {
            let notice = say(&self.presentation, "activity_notice", "")?;
            composition.consent = format!("{}\n\n{notice}", self.definition.consent.trim_end());
        }
        for (cohort, minutes) in self.paid_cohorts {
            composition.warnings.extend(warnings(self.definition, cohort, minutes.unwrap_or(0)));
            composition.warnings.extend(low_pay(cohort, minutes));
        }
        Ok(())
    }
}

/// What people should know before they take a place, for the study's page on a service.
pub(crate) fn description(longest: &PublishedForm, minutes: u32) -> Result<String> {
    let presentation = &longest.form.presentation;
    let task = longest.form.sections.iter().find(|section| section.extra.is_none());
    let task = task.and_then(|section| section.instructions.trim().split("\n\n").next());
    let mut lines = Vec::from_iter(task.filter(|task| !task.is_empty()).map(|task| task.replace("**", "")));
    lines.push(say(presentation, "duration_timed", "")?.replace("{minutes}", &minutes.to_string()));
    if presentation.wording.get("own_work").is_none_or(|own| !own.trim().is_empty()) {
        lines.push(say(presentation, "own_work", "")?);
    }
    if presentation.counts_activity {
        lines.push(say(presentation, "activity_notice", "")?);
    }
    Ok(lines.join("\n"))
}

/// In the form's language. The form's own wording serves only if it is not blank, and has what is `needed`.
fn say(presentation: &FormPresentation, key: &str, needed: &str) -> Result<String> {
    let own = presentation.wording.get(key).filter(|text| !text.trim().is_empty() && text.contains(needed));
    let translated = translation::for_tag(&presentation.language)?.and_then(|it| it.wording.get(key));
    Ok(own.or(translated).or(wording::built_in()?.get(key)).cloned().unwrap_or_default())
}

/// Of a cohort whose longest form takes `minutes`.
pub(crate) fn warnings(definition: &Definition, cohort: &Cohort, minutes: u32) -> Vec<String> {
    let name = &cohort.name;
    let mut warnings = Vec::new();
    if cohort.is_paid() && definition.contact.trim().is_empty() {
        let meanwhile = if cohort.is_from_a_site() {
            " Until then they are told to write through the site that sent them."
        } else {
            ""
        };
        warnings.push(format!(
            "The cohort `{name}` is paid, and the study has no `contact`. Give it one.{meanwhile}"
        ));
    }

    let limit = cohort
        .withholding_limit()
        .filter(|_| cohort.is_paid() && cohort.entry.allows_only_instructed_checks());
    let instructed = definition.instructed_checks.unwrap_or(0);
    match limit {
        Some(limit) if instructed < limit as usize => warnings.push(format!(
            "In the cohort `{name}`, no failed check can hold back payment: Prolific accepts only instructed ones. \
             Give each form {limit} of them: `instructed_checks`, or in the console under Questionnaire, Design. If \
             you never hold back payment, set the cohort's `withhold_after` to 0."
        )),
        Some(1) if minutes >= MINUTES_FOR_TWO_CHECKS => warnings.push(format!(
            "In a study of {MINUTES_FOR_TWO_CHECKS} minutes or more, Prolific accepts a rejection only after two failed \
             checks. Give the cohort `{name}` `withhold_after = 2`."
        )),
        _ => {}
    }
    warnings
}

/// An adaptive form's length is its cohort's own matter, and shows on that cohort's page.
fn low_pay(cohort: &Cohort, minutes: Option<u32>) -> Option<String> {
    let rate = PayRate::estimated(cohort, minutes.filter(|_| cohort.adaptive.is_none())?)?;
    rate.below_least.map(|_| format!("In the cohort `{}`, {}", cohort.name, rate.in_words))
}
