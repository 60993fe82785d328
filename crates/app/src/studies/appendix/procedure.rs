//! A study's settings in sentences, for someone who does not know Tacit.

use tacit_base::text::words::{counted, grouped};
use tacit_forms::definition::{Cohort, Definition, EntryMethod, PROLIFIC_REVIEW_DAYS};
use tacit_forms::form::Form;

use crate::studies::fieldwork::pay_rate::PayRate;

/// `has_checks` is about those that hide among the items.
pub(super) fn of_forms(
    definition: &Definition,
    longest: &Form,
    forms: usize,
    has_checks: bool,
) -> Vec<String> {
    let minutes = longest.estimated_minutes(&[]);
    let mut sentences = vec![
        "People take part in a web browser, on their own device. They read the consent text first, and the pages \
         store nothing about them unless they agree."
            .to_owned(),
        match forms {
            1 => format!("There is one form, which is estimated to take {minutes} minutes."),
            _ => format!("The questions are spread over {} forms, estimated to take up to {minutes} minutes each.", grouped(forms)),
        },
    ];
    if has_checks {
        sentences.push(
            "Some items have an obvious answer, and serve as attention checks. They are not marked."
                .to_owned(),
        );
    }
    if let Some(count) = definition.instructed_checks.filter(|&count| count > 0) {
        let checks = counted(count, "instructed attention check");
        sentences.push(format!("Each form has {checks}: a question that says which answer to choose."));
    }
    sentences.push(
        "Every page leads to withdrawal, which erases the answers at once. It stays possible after the study has closed, \
         and someone who had finished is still paid."
            .to_owned(),
    );
    sentences
}

pub(super) fn of_cohort(
    definition: &Definition,
    cohort: &Cohort,
    longest: &Form,
    has_checks: bool,
) -> Vec<String> {
    let who = cohort.quota.map_or("People are".to_owned(), |quota| match quota {
        1 => "One person is".to_owned(),
        _ => format!("{} people are", grouped(quota as usize)),
    });
    let mut sentences = vec![format!("{who} to be recruited {}.", cohort.entry.in_words())];
    sentences
        .extend(cohort.opens.map(|opens| format!("It opens on {}.", opens.start().strftime("%Y-%m-%d"))));
    sentences.extend(cohort.closes.map(|closes| format!("Nobody can start after {closes}.")));
    sentences.extend(cohort.panel.map(|panel| format!("They are a panel, on which {}.", panel.in_words())));
    if cohort.adaptive.is_some() || (definition.sample.is_some() && cohort.panel.is_none()) {
        sentences.push("Each gets a form drawn from the items that still need answers.".to_owned());
    }
    if cohort.entry.is_timed() {
        sentences.push("Their time is limited there, so they are asked to do it in one go.".to_owned());
    }
    if cohort.demographics {
        sentences.push("They are also asked about themselves, as the sample form shows.".to_owned());
    }
    sentences.extend(pay(cohort, longest));

    let instructed = definition.instructed_checks.unwrap_or(0);
    if has_checks || instructed > 0 {
        sentences.extend(check_rules(cohort, instructed));
    }
    sentences
}

fn pay(cohort: &Cohort, longest: &Form) -> Vec<String> {
    let is_as_long = cohort.panel.is_none() && cohort.adaptive.is_none_or(|it| it.items_per_form.is_none());
    let rate = PayRate::estimated(cohort, longest.estimated_minutes(&cohort.extras())).filter(|_| is_as_long);
    let base = match (rate, cohort.pay) {
        (Some(rate), _) => format!("The pay of {}", rate.in_words),
        (None, Some(pay)) => format!("Each is paid {}.", cohort.money(pay)),
        (None, None) if cohort.entry == EntryMethod::Sona => "They get course credit.".to_owned(),
        (None, None) => "The study states no pay for them.".to_owned(),
    };
    let bonus = cohort.bonus.filter(|&bonus| bonus > 0.0);
    let bonus = bonus.map(|bonus| format!("Each who is approved gets a bonus of {}.", cohort.money(bonus)));
    [base].into_iter().chain(bonus).collect()
}

fn check_rules(cohort: &Cohort, instructed: usize) -> Vec<String> {
    let mut sentences = vec![match cohort.exclusion_limit() {
        Some(limit) => {
            let checks = counted(limit as usize, "attention check");
            format!(
                "Whoever fails {checks} or more is left out of the analysis, which does not affect their pay."
            )
        }
        None => "Failed attention checks exclude nobody.".to_owned(),
    }];
    let is_prolific = cohort.entry.allows_only_instructed_checks();
    let limit = cohort.withholding_limit().filter(|&limit| !is_prolific || limit as usize <= instructed);
    sentences.extend(cohort.is_paid().then(|| match limit {
        Some(limit) if is_prolific => format!(
            "Whoever fails {} or more may be rejected. Prolific pays everyone who is not rejected within \
             {PROLIFIC_REVIEW_DAYS} days.",
            counted(limit as usize, "instructed check")
        ),
        Some(limit) => {
            format!("Payment is held back from whoever fails {} or more.", counted(limit as usize, "check"))
        }
        None => "No failed check holds back payment.".to_owned(),
    }));
    sentences
}

/// What is kept of each participant.
pub(super) fn stored<'a>(
    definition: &Definition,
    cohorts: impl Iterator<Item = &'a Cohort> + Clone,
) -> Vec<&'static str> {
    let any = |test: fn(&Cohort) -> bool| cohorts.clone().any(test);
    let stored = [
        (
            true,
            "Their answers, under a random pseudonym, with when each page was saved. Half-filled pages are kept too.",
        ),
        (true, "Which consent text they agreed to, and when."),
        (true, "Whether they pasted text into a page."),
        (
            definition.count_activity,
            "How often they copied text or left the tab on each page, as the consent text says. Not what they copied, \
             or where they went.",
        ),
        (
            any(|cohort| cohort.entry != EntryMethod::Open),
            "The id or address by which they were recruited. It is kept apart from the answers, only organisers see it, \
             and no export has it.",
        ),
        (
            any(|cohort| cohort.entry == EntryMethod::Prolific),
            "If Prolific's export is imported: each submission's id, status, code and time of completion, also of \
             someone who asked to be paid without having started. Its demographic columns are not read.",
        ),
        (any(Cohort::is_paid), "The organiser's decisions on their payment, and the bonuses paid."),
        (
            any(|cohort| cohort.entry != EntryMethod::Open),
            "In their own browser, their recruitment id with a key that leads them back to their answers.",
        ),
        (
            any(|cohort| cohort.entry == EntryMethod::Open),
            "With an open link, one cookie in their own browser, for 30 days, which leads them back to their answers.",
        ),
    ];
    stored.into_iter().filter_map(|(applies, what)| applies.then_some(what)).collect()
}
