//! Reasons not to take a figure at face value.

use super::places;
use crate::analysis::questions::Question;
use crate::analysis::{Assessment, Comparison, Kind, Metric, Results, Study};
use crate::words::{counted, grouped, listed};

/// Below this many clusters a percentile bootstrap covers too little.
const FEWEST_CLUSTERS: usize = 30;
const FEWEST_VOTES: usize = 3;
/// The usual rule for a chi-squared approximation.
const FEWEST_EXPECTED: usize = 5;
const FEWEST_DISAGREEMENTS: usize = 10;

pub fn of(results: &Results) -> Vec<String> {
    let mut warnings: Vec<String> = few_clusters(results).into_iter().collect();
    warnings.extend(few_votes(results));
    let mut warn = |test: &dyn Fn(&Assessment, &Comparison) -> bool, before: &str, after: &str| {
        warnings.extend(
            places(results, |a, model| model.compared > 0 && test(a, model))
                .map(|at| format!("{before} {at}{after}")),
        );
    };
    warn(
        &|_, model| model.estimates.value(Metric::MhaOverBaseline).is_some_and(|lead| lead < 0.0),
        "Always giving the commonest label would score higher than the model for",
        ".",
    );
    warn(
        &|assessment, _| assessment.counts.ties * 10 > assessment.counts.items,
        "Over a tenth of the items are tied, and so left out, for",
        ". The report shows what other tie rules would give.",
    );
    warn(
        &|_, model| {
            model.estimates.interval(Metric::Mha).is_some_and(|interval| interval.low == interval.high)
        },
        "Every resample gave the same MHA for",
        ". An interval of no width means that the sample shows no variation, not that the figure is certain.",
    );
    warn(
        &|_, model| thin_chi_squared(model),
        "A chi-squared test rests on too few items to trust its p-value for",
        ".",
    );
    for assessment in &results.assessments {
        match &assessment.dawid_skene {
            Some(Ok(fit)) if !fit.converged => {
                warnings.push("Dawid-Skene reached its limit of rounds before it converged.".to_owned());
            }
            Some(Err(reason)) if assessment.counts.ratings > 0 => {
                warnings.push(format!("Dawid-Skene was not fitted: {reason}."));
            }
            _ => {}
        }
    }
    if let Some(study) = &results.study {
        warnings.extend(about_participants(study));
        warnings.extend(about_questions(study, results.has_ratings()));
    }
    warnings.dedup();
    warnings
}

fn few_clusters(results: &Results) -> Option<String> {
    let compared = results.comparisons().map(|(_, model)| model.compared_clusters);
    let counts = results.assessments.iter().map(|assessment| assessment.counts.clusters).chain(compared);
    let fewest = counts.filter(|count| (1..FEWEST_CLUSTERS).contains(count)).min()?;
    let (unit, fewest) = (results.unit(), counted(fewest, results.unit()));
    Some(format!(
        "Small sample: figures rest on as few as {fewest}. Below {FEWEST_CLUSTERS} {unit}s, 95% intervals are too \
         narrow, so treat close calls as open."
    ))
}

fn few_votes(results: &Results) -> Option<String> {
    let thin = results
        .by_measure()
        .filter(|same| same.iter().any(|a| a.counts.ratings < FEWEST_VOTES * a.counts.items));
    let titles =
        Some(listed(thin.map(|same| &same[0].measure().title))).filter(|titles| !titles.is_empty())?;
    let place = if results.study.is_some() { format!(" for {titles}") } else { String::new() };
    Some(format!(
        "Items have fewer than {FEWEST_VOTES} votes on average{place}, so a consensus is one or two people's view."
    ))
}

fn thin_chi_squared(model: &Comparison) -> bool {
    let agreed: usize = model.confusion.rows().iter().enumerate().map(|(label, row)| row[label]).sum();
    let rare_label =
        model.confusion.consensus_totals().iter().any(|count| (1..FEWEST_EXPECTED).contains(count));
    let given = |metric| model.estimates.value(metric).is_some();
    (given(Metric::Chi2P) && rare_label)
        || (given(Metric::StuartMaxwellP) && model.compared - agreed < FEWEST_DISAGREEMENTS)
}

fn about_participants(study: &Study) -> Vec<String> {
    let participants = &study.participants;
    let (failed, included) = (participants.total(|c| c.failed_checks), participants.total(|c| c.included));
    let straight_liners = participants.total(|c| c.straight_liners);
    let mut warnings = Vec::new();
    if failed * 4 > included {
        let (failed, kept) = (counted(failed, "participant"), grouped(included));
        warnings.push(format!(
            "Attention checks excluded {failed} and kept {kept}. See whether one check is unfair."
        ));
    }
    if straight_liners > 0 {
        let who = counted(straight_liners, "included participant");
        warnings
            .push(format!("{who} gave one answer to every row. The report also gives results without them."));
    }
    warnings
}

fn about_questions(study: &Study, has_ratings: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    for Question { measure, kind, in_plan, mismatched_codes, .. } in &study.questions {
        if !in_plan && *kind == Kind::Choice {
            warnings.push(format!(
                "The analysis plan does not mention “{measure}”, so it gets the standard treatment."
            ));
        }
        if !mismatched_codes.is_empty() {
            let codes = listed(mismatched_codes.iter().map(|code| format!("“{code}”")));
            warnings.push(format!(
                "The analysis plan and the form differ on the answers of “{measure}”: {codes}."
            ));
        }
    }
    let unanswered = study.questions.iter().filter(|q| q.kind == Kind::Choice && q.unanswered_items > 0);
    let unanswered =
        listed(unanswered.map(|q| format!("{} ({} of {})", q.title, q.unanswered_items, q.items)));
    if has_ratings && !unanswered.is_empty() {
        warnings.push(format!("Some items have no answer from an included participant: {unanswered}."));
    }
    warnings
}
