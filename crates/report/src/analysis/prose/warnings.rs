//! Reasons not to take a figure at face value.

use std::collections::BTreeSet;

use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::plan::MeasureKind;

use super::places;
use crate::analysis::questions::MeasureSummary;
use crate::analysis::{Assessment, Comparison, Metric, Results, StudyResults, Variant};

/// Below this many clusters a percentile bootstrap covers too little.
const FEWEST_CLUSTERS: usize = 30;
const FEWEST_VOTES: usize = 3;
/// The usual rule for a chi-squared approximation.
const FEWEST_EXPECTED: usize = 5;
const FEWEST_DISAGREEMENTS: usize = 10;

pub fn collect_warnings(results: &Results) -> Vec<String> {
    let mut warnings: Vec<String> = super::versions::warning(results).into_iter().collect();
    warnings.extend(few_clusters(results));
    warnings.extend([few_votes(results), single_votes(results), many_ties(results)].into_iter().flatten());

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
        &|_, model| thin_chi_squared(model),
        "A chi-squared test rests on too few items to trust its p-value for",
        ".",
    );

    warnings.extend(results.comparisons().filter(|(_, model)| model.failures > 0).map(|(_, model)| {
        let name = &model.model;
        let items = counted(model.failures, "rated item");
        format!(
            "{name} gave no usable label for {items}. Its figures rest on the others, which may be easier."
        )
    }));
    warnings.extend(no_width(results));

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
        warnings.extend(study.leaderboard.warnings());
    }

    warnings.dedup();
    warnings
}

fn breakdowns(results: &Results) -> &[Assessment] {
    results.study.as_ref().map_or(&[], |study| &study.breakdowns)
}

fn few_clusters(results: &Results) -> Option<String> {
    let fewest = |assessments: &[Assessment]| {
        let compared = assessments.iter().flat_map(|a| &a.models).map(|model| model.compared_clusters);
        let counts = assessments.iter().map(|assessment| assessment.counts.clusters).chain(compared);
        counts.filter(|count| (1..FEWEST_CLUSTERS).contains(count)).min()
    };

    let boards = results.study.iter().flat_map(|study| &study.leaderboard.measures);
    let ranked = boards.flat_map(|board| &board.ranking).map(|entry| entry.compared_clusters);
    let whole =
        ranked.filter(|count| (1..FEWEST_CLUSTERS).contains(count)).chain(fewest(&results.assessments));

    let unit = results.unit();
    let basis = match (whole.min(), fewest(breakdowns(results))) {
        (Some(whole), Some(part)) if part < whole => {
            format!("figures rest on as few as {}, and breakdowns on as few as {part}", counted(whole, unit))
        }
        (Some(whole), _) => format!("figures rest on as few as {}", counted(whole, unit)),
        (None, part) => format!("breakdowns rest on as few as {}", counted(part?, unit)),
    };
    Some(format!(
        "Small sample: {basis}. Below {FEWEST_CLUSTERS} {unit}s, 95% intervals are too narrow, so treat close calls \
         as open."
    ))
}

fn no_width(results: &Results) -> Option<String> {
    let is_flat =
        |model: &Comparison| model.estimates.interval(Metric::Mha).is_some_and(|ends| ends.low == ends.high);
    let parts = breakdowns(results).iter().filter(|part| part.models.iter().any(is_flat));
    let divisions: BTreeSet<_> = parts.filter_map(|part| Some(&part.panel.group.as_ref()?.by)).collect();
    let in_parts =
        (!divisions.is_empty()).then(|| format!("in some rows of the breakdown by {}", listed(divisions)));
    let in_whole = places(results, |_, model| is_flat(model)).map(|at| format!("for {at}"));
    let at =
        [in_whole, in_parts].into_iter().flatten().reduce(|whole, parts| format!("{whole}, and {parts}"))?;
    Some(format!(
        "Every resample gave the same MHA {at}. An interval of no width means that the sample shows no variation, \
         not that the figure is certain."
    ))
}

/// The panels that pass `test`, as " for Timing (a and b)". A table of ratings has one, which needs no name.
fn for_panels(results: &Results, test: impl Fn(&Assessment) -> bool) -> Option<String> {
    let measures = results.by_measure().filter_map(|same| {
        let sources: Vec<_> = same.iter().filter(|a| test(a)).map(|a| &a.panel.source).collect();
        let title = &same[0].measure().title;
        match sources.len() {
            0 => None,
            count if count == same.len() => Some(title.clone()),
            _ => Some(format!("{title} ({})", listed(sources))),
        }
    });
    let measures = Some(measures.collect::<Vec<_>>()).filter(|measures| !measures.is_empty())?;
    Some(if results.study.is_some() { format!(" for {}", listed(measures)) } else { String::new() })
}

fn few_votes(results: &Results) -> Option<String> {
    let place = for_panels(results, |a| a.counts.ratings < FEWEST_VOTES * a.counts.items)?;
    Some(format!(
        "Items have fewer than {FEWEST_VOTES} votes on average{place}, so a consensus is one or two people's view."
    ))
}

fn single_votes(results: &Results) -> Option<String> {
    let place = for_panels(results, Assessment::has_single_votes)?;
    Some(format!(
        "No item has a second vote{place}, so majority agreement is 100% by definition and shows nothing."
    ))
}

fn many_ties(results: &Results) -> Option<String> {
    let place = for_panels(results, |a| a.counts.ties * 10 > a.counts.items)?;
    let pointer = if results.sensitivity.iter().any(|it| it.rule == Variant::TiesForModel) {
        " The report shows what other tie rules would give."
    } else {
        ""
    };
    Some(format!(
        "Over a tenth of the items are tied{place}, and so have no consensus to compare with.{pointer}"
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

fn about_participants(study: &StudyResults) -> Vec<String> {
    let participants = &study.participants;
    let failed = participants.total(|c| c.failed_checks);
    let included = participants.total(|c| c.included);
    let straight_liners = participants.total(|c| c.straight_liners);

    let mut warnings = Vec::new();
    if failed * 4 > included {
        let failed = counted(failed, "participant");
        let kept = grouped(included);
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

fn about_questions(study: &StudyResults, has_ratings: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    for MeasureSummary { measure, kind, in_plan, mismatched_codes, .. } in &study.questions {
        if !in_plan && *kind == MeasureKind::Choice {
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

    let unanswered =
        study.questions.iter().filter(|q| q.kind == MeasureKind::Choice && q.unanswered_items > 0);
    let unanswered =
        listed(unanswered.map(|q| format!("{} ({} of {})", q.title, q.unanswered_items, q.items)));
    if has_ratings && !unanswered.is_empty() {
        warnings.push(format!("Some items have no answer from an included participant: {unanswered}."));
    }
    warnings
}
