//! Reasons not to take a figure at face value.

mod of_systems;

use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::plan::MeasureKind;
use tacit_stats::ENOUGH_CLUSTERS;

use super::places;
use crate::analysis::questions::MeasureSummary;
use crate::analysis::{Assessment, Comparison, Metric, Reading, Results, StudyResults, Variant, ranking};

pub struct Warning {
    pub text: String,
    /// It could change the answer that the report opens with, and so stands beside it.
    pub is_decisive: bool,
}

const FEWEST_VOTES: usize = 3;
/// With fewer people, little is known of how people differ.
const FEWEST_PEOPLE: usize = 5;
/// Below this α, people's answers have next to nothing in common.
const LEAST_ALPHA: f64 = 0.2;
/// A model that fails on more of the rated items than one in this many is judged on a select part.
const RARE_FAILURE: usize = 20;
/// The usual rule for a chi-squared approximation.
const FEWEST_EXPECTED: usize = 5;
const FEWEST_DISAGREEMENTS: usize = 10;

pub fn collect_warnings(results: &Results) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = Vec::new();
    let mut warn = |is_decisive: bool, text: Option<String>| {
        warnings.extend(text.map(|text| Warning { text, is_decisive }));
    };
    // The measures that the opening sentences speak of.
    let leading = results.leading_measures();
    let leading =
        leading.iter().take(if results.has_groups() { leading.len() } else { 1 }).copied().flatten();
    let opens_with_agreement = results.contests.is_none() && results.sample.is_none();
    let leads = |test: &dyn Fn(&Assessment) -> bool| opens_with_agreement && leading.clone().any(test);

    warn(true, super::versions::warning(results));
    for (is_decisive, text) in results.sample.iter().flat_map(super::estimate::warnings) {
        warn(is_decisive, Some(text));
    }
    warn(
        leading.clone().any(|it| ranking::agreed(std::slice::from_ref(it)).is_none()),
        unstated_scale(results),
    );
    // A sample has one vote an item by design, and its own warnings say if it is small.
    if results.sample.is_none() {
        warn(
            leads(&has_few_clusters) || results.systems.iter().any(|it| is_few(it.counts.clusters)),
            few_clusters(results),
        );
        warn(leads(&Assessment::has_single_votes), few_votes(results));
        warn(false, single_votes(results));
    } else {
        warn(false, few_repeats(results));
    }
    super::stopping::warnings(results).into_iter().for_each(|text| warn(false, Some(text)));
    warn(leads(&has_many_ties), many_ties(results));
    warn(leads(&hardly_agree), no_agreement(results));
    about_sampling(results, &mut warn);
    if results.sample.is_none() {
        of_systems::collect(results, &mut warn);
    }
    let pooled = "Figures for all groups together also reward knowing which group gets the higher scores, so quote each \
                  group's own.";
    warn(false, results.has_groups().then(|| pooled.to_owned()));

    let loses_to_baseline = |a: &Assessment, model: &Comparison| {
        a.panel.scale.is_read_as(Reading::Labels)
            && model.estimates.value(Metric::MhaOverBaseline).is_some_and(|lead| lead < 0.0)
    };
    let at = places(results, loses_to_baseline);
    let best_loses =
        |a: &Assessment| a.panel.scale.kind.is_some() && a.models.iter().all(|it| loses_to_baseline(a, it));
    warn(
        leads(&|a| !a.models.is_empty() && best_loses(a)),
        at.map(|at| format!("Always giving the commonest label would score higher than the model for {at}.")),
    );
    let at = places(results, |a, model| a.panel.scale.is_read_as(Reading::Labels) && thin_chi_squared(model));
    warn(
        false,
        at.map(|at| format!("A chi-squared test rests on too few items to trust its p-value for {at}.")),
    );
    let at = places(results, |_, model| model.is_off_scale);
    warn(results.sample.is_none(), at.map(|at| format!(
        "The scores of {at} seem to be on another scale than people's. Correlations hold all the same, but the errors \
         mean nothing."
    )));

    let failed = results.comparisons().filter(|(a, model)| a.panel.group.is_none() && model.failures > 0);
    for (assessment, model) in failed {
        let (name, items) = (&model.model, counted(model.failures, "rated item"));
        warn(
            model.failures * RARE_FAILURE > assessment.counts.items && results.sample.is_none(),
            Some(format!(
                "{name} gave no usable label for {items}. Its figures rest on the others, which may be easier."
            )),
        );
    }

    for assessment in &results.assessments {
        warn(
            false,
            match &assessment.dawid_skene {
                Some(Ok(fit)) if !fit.converged => {
                    Some("Dawid-Skene reached its limit of rounds before it converged.".to_owned())
                }
                Some(Err(reason)) if assessment.counts.ratings > 0 => {
                    Some(format!("Dawid-Skene was not fitted: {reason}."))
                }
                _ => None,
            },
        );
    }

    if let Some((is_decisive, text)) = super::model_votes::warning(results) {
        warn(is_decisive, Some(text));
    }
    if let Some(study) = &results.study {
        about_participants(study, &mut warn);
        let others =
            about_questions(study, results.has_ratings()).into_iter().chain(study.leaderboard.warnings());
        others.for_each(|text| warn(false, Some(text)));
    }

    results.judges().iter().flat_map(|judges| judges.all_warnings()).for_each(|text| warn(false, Some(text)));

    warnings.dedup_by(|a, b| a.text == b.text);
    warnings
}

fn unstated_scale(results: &Results) -> Option<String> {
    let place = for_panels(results, |a| a.panel.scale.kind.is_none() && a.counts.ratings > 0)?;
    let is_ranked = results.by_measure().all(|same| ranking::agreed(same).is_some());
    let outcome =
        if is_ranked { "" } else { " They put the models in different orders, so there is no ranking." };
    let remedy = if results.study.is_some() {
        "Set `scale` in the analysis plan."
    } else {
        "State the scale to settle it."
    };
    Some(format!(
        "The labels{place} may be scores or the codes of classes, so both readings are given.{outcome} {remedy}"
    ))
}

fn hardly_agree(assessment: &Assessment) -> bool {
    let scale = &assessment.panel.scale;
    let is_low =
        |&reading| assessment.people.value(scale.reliability(reading)).is_some_and(|it| it < LEAST_ALPHA);
    // Where one answer dominates, α is low though people agree.
    let is_lopsided = assessment.people.value(Metric::GwetAc1).is_some_and(|it| it > 2.0 * LEAST_ALPHA);
    scale.readings().iter().all(is_low) && !(is_lopsided && scale.is_read_as(Reading::Labels))
}

fn no_agreement(results: &Results) -> Option<String> {
    let place = for_panels(results, hardly_agree)?;
    Some(format!(
        "People hardly agree with each other{place} (α below {LEAST_ALPHA}), so there is little for a model to agree with."
    ))
}

fn about_sampling(results: &Results, warn: &mut impl FnMut(bool, Option<String>)) {
    if (results.settings.resamples == 0 && results.sample.is_none()) || !results.has_ratings() {
        return;
    }
    let of_votes = results.systems.iter().filter_map(|systems| systems.counts.raters);
    let people = results.assessments.iter().filter_map(|it| it.counts.raters).chain(of_votes);
    let people = people.chain(results.sample.as_ref().and_then(|sample| sample.raters())).max();
    match people {
        None => warn(false, Some("The table does not say who gave which vote, so the intervals cannot allow for other people voting otherwise.".to_owned())),
        Some(1) => warn(false, Some("There is one rater, so the intervals cannot allow for other people answering otherwise.".to_owned())),
        Some(few @ ..FEWEST_PEOPLE) => warn(false, Some(format!(
            "With {few} raters little is known of how people differ, so the intervals are rough and may be wide."
        ))),
        Some(_) => {}
    }

    if results.contests.is_some_and(|contests| !contests.has_clusters) {
        warn(true, Some("No column names the question, so each vote is taken as independent. If several share a question, the intervals are too narrow.".to_owned()));
    }
}

fn is_few(clusters: usize) -> bool {
    (1..ENOUGH_CLUSTERS).contains(&clusters)
}

/// Of all its items, and of those that each model is compared on.
fn cluster_counts(assessment: &Assessment) -> impl Iterator<Item = usize> {
    assessment.models.iter().map(|model| model.compared_clusters).chain([assessment.counts.clusters])
}

fn has_few_clusters(assessment: &Assessment) -> bool {
    cluster_counts(assessment).any(is_few)
}

fn has_many_ties(assessment: &Assessment) -> bool {
    assessment.panel.scale.is_read_as(Reading::Labels)
        && assessment.counts.ties * 10 > assessment.counts.items
}

fn breakdowns(results: &Results) -> &[Assessment] {
    results.study.as_ref().map_or(&[], |study| &study.breakdowns)
}

fn few_clusters(results: &Results) -> Option<String> {
    let fewest = |assessments: &[Assessment]| {
        assessments.iter().flat_map(cluster_counts).filter(|&it| is_few(it)).min()
    };

    let boards = results.study.iter().flat_map(|study| &study.leaderboard.measures);
    let ranked = boards.flat_map(|board| &board.ranking).map(|entry| entry.compared_clusters);
    let of_systems = results.systems.iter().map(|systems| systems.counts.clusters);
    let whole = ranked.chain(of_systems).filter(|&count| is_few(count)).chain(fewest(&results.assessments));

    let unit = results.unit();
    let basis = match (whole.min(), fewest(breakdowns(results))) {
        (Some(whole), Some(part)) if part < whole => {
            format!("figures rest on as few as {}, and breakdowns on as few as {part}", counted(whole, unit))
        }
        (Some(whole), _) => format!("figures rest on as few as {}", counted(whole, unit)),
        (None, part) => format!("breakdowns rest on as few as {}", counted(part?, unit)),
    };
    Some(format!(
        "Small sample: {basis}. Below {ENOUGH_CLUSTERS} {unit}s, 95% intervals are rough, so treat close calls as open."
    ))
}

/// The panels that pass `test`, as " for Timing (a and b)". A table of ratings has one, which needs no name.
fn for_panels(results: &Results, test: impl Fn(&Assessment) -> bool) -> Option<String> {
    let measures = results.by_measure().skip(usize::from(results.has_groups())).filter_map(|same| {
        let sources: Vec<_> = same.iter().filter(|a| test(a)).map(|a| &a.panel.source).collect();
        let title = &same[0].measure().title;
        match sources.len() {
            0 => None,
            count if count == same.len() => Some(title.clone()),
            _ => Some(format!("{title} ({})", listed(sources))),
        }
    });
    let measures = Some(measures.collect::<Vec<_>>()).filter(|measures| !measures.is_empty())?;
    Some(if results.names_measures() { format!(" for {}", listed(measures)) } else { String::new() })
}

fn few_votes(results: &Results) -> Option<String> {
    let place = for_panels(results, |a| {
        a.counts.ratings < FEWEST_VOTES * a.counts.items && !a.panel.adaptive.weighs_raters()
    })?;
    Some(format!(
        "Items have fewer than {FEWEST_VOTES} votes on average{place}, so a consensus is one or two people's view."
    ))
}

fn single_votes(results: &Results) -> Option<String> {
    let place = for_panels(results, |a| a.has_single_votes() && a.panel.scale.has_labels())?;
    Some(format!(
        "No item has a second vote{place}, so majority agreement is 100% by definition and shows nothing."
    ))
}

fn few_repeats(results: &Results) -> Option<String> {
    let place =
        for_panels(results, |a| a.counts.ratings > 0 && a.panel.reliability_items() < ENOUGH_CLUSTERS)?;
    Some(format!(
        "Under {ENOUGH_CLUSTERS} items were judged by several people{place}, so little is known of how far people agree. \
         The estimate does not depend on that."
    ))
}

fn many_ties(results: &Results) -> Option<String> {
    let place = for_panels(results, has_many_ties)?;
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

fn about_participants(study: &StudyResults, warn: &mut impl FnMut(bool, Option<String>)) {
    let participants = &study.participants;
    let failed = participants.total(|c| c.failed_checks);
    let included = participants.total(|c| c.included);
    let straight_liners = participants.total(|c| c.straight_liners);

    if failed * 4 > included {
        let (excluded, kept) = (counted(failed, "participant"), grouped(included));
        let text =
            format!("Attention checks excluded {excluded} and kept {kept}. See whether one check is unfair.");
        warn(failed * 2 > included, Some(text));
    }

    if straight_liners > 0 {
        let who = counted(straight_liners, "included participant");
        let text = format!("{who} gave one answer to every row. The report also gives results without them.");
        warn(straight_liners * 10 > included, Some(text));
    }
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
