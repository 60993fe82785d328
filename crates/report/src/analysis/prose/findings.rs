//! The sentences that open a report. A claim is made only where an interval or a paired test backs it.

use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::definition::CohortKind;

use super::places;
use crate::analysis::people::opinions;
use crate::analysis::{Assessment, Comparison, Estimates, Metric, NumberFormat, Pairing, Results};

/// With more models than this, only the highest and the lowest get a sentence.
const MAX_DESCRIBED: usize = 3;

pub fn describe_findings(results: &Results) -> Vec<String> {
    let mut findings = vec![sample(results)];
    findings.extend(super::versions::finding(results));
    findings.extend(results.study.iter().flat_map(|study| opinions::findings(&study.opinions)));
    findings.extend(results.study.iter().flat_map(|study| &study.rule_labels).flat_map(|it| it.findings()));
    // The plan's first measure that has answers is the headline.
    let Some(headline) = results.by_measure().find(|same| same.iter().any(|a| a.counts.ratings > 0)) else {
        return findings;
    };
    let models = headline.iter().flat_map(|a| a.models.iter().map(move |model| (a, model)));
    let (mut models, uncompared): (Vec<_>, Vec<_>) = models.partition(|(_, model)| model.compared > 0);
    let mha = |model: &Comparison| model.estimates.value(Metric::Mha).unwrap_or(0.0);
    models.sort_by(|a, b| mha(b.1).total_cmp(&mha(a.1)));

    let leaders =
        models.first().zip(models.get(1)).map(|(first, second)| [&*first.1.model, &*second.1.model]);
    let strictness = strictness(&models);
    if models.len() > MAX_DESCRIBED {
        findings.push(format!("Of the {} models, the highest and the lowest scoring follow.", models.len()));
        models.drain(1..models.len() - 1);
    }
    findings.extend(models.iter().filter_map(|&(assessment, model)| agreement(results, assessment, model)));
    findings.extend(nothing_compared(results, &uncompared));
    findings.extend(leaders.and_then(|leaders| difference(results, &headline[0], leaders)));
    findings.extend(results.study.iter().flat_map(|study| &study.acceptance).map(|it| it.finding()));
    findings.extend(strictness);
    findings.extend(other_measures(results, &headline[0].measure().name));
    findings.extend(people(results, headline));
    findings
        .extend(results.study.iter().flat_map(|study| &study.position_bias).filter_map(|it| it.finding()));
    findings.extend(results.study.as_ref().and_then(|study| study.leaderboard.finding()));
    findings.extend(gold(&headline[0].people));
    findings
}

fn sample(results: &Results) -> String {
    let Some(study) = &results.study else {
        let described = results.assessments.iter().map(|Assessment { counts, .. }| {
            let raters = counts.raters.map_or("Unnamed raters".to_owned(), |raters| counted(raters, "rater"));
            format!(
                "{raters} gave {} of {}.",
                counted(counts.ratings, "rating"),
                counted(counts.items, "item")
            )
        });
        return described.collect();
    };

    let participants = &study.participants;
    let started = participants.total(|c| c.started);
    let included = participants.total(|c| c.included);
    let who = counted(started, participants.cohorts.first().map_or(CohortKind::People, |it| it.kind).noun());
    match (started, included) {
        (0, _) => {
            "Nobody has taken part yet. Share the study's link, and results appear here as people finish."
                .into()
        }
        (_, 0) => {
            format!("{who} started, but none has yet finished and been included, so there are no results.")
        }
        _ if included == started => format!("The results rest on the answers of {who}."),
        _ => format!("{who} started, and the results rest on the answers of {} of them.", grouped(included)),
    }
}

fn on_measure(results: &Results, assessment: &Assessment) -> String {
    if results.study.is_some() { format!(" on “{}”", assessment.measure().title) } else { String::new() }
}

fn people(results: &Results, headline: &[Assessment]) -> Option<String> {
    let defined = headline.iter().filter_map(|a| Some((a, a.people.value(Metric::Alpha)?)));
    let (lowest, alpha) = defined.clone().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let highest = defined.clone().map(|(_, alpha)| alpha).fold(alpha, f64::max);

    let figure = match [alpha, highest].map(|alpha| NumberFormat::Decimal.show(alpha)) {
        [low, high] if low != high => format!("from {low} to {high}, depending on the source"),
        [both, _] if defined.count() > 1 => both,
        _ => lowest.people.show(Metric::Alpha)?,
    };

    // Krippendorff's own thresholds.
    let reading = match alpha {
        0.8.. => "By the usual standard, 0.80, one person's answer is reliable",
        0.667.. => "Between 0.67 and 0.80, one person's answer supports only tentative conclusions",
        _ => "Below 0.67 one person's answer is not reliable by itself, so the consensus needs many votes",
    };
    Some(format!(
        "Agreement among people{} (Krippendorff's α) is {figure}. {reading}.",
        on_measure(results, lowest)
    ))
}

fn gold(people: &Estimates) -> Option<String> {
    let items = counted(people.value(Metric::GoldCompared)? as usize, "item");
    Some(format!(
        "Over {items}, the consensus equals the gold label on {}.",
        people.show(Metric::GoldAccuracy)?
    ))
}

/// Whether a difference is clearly above 0, clearly below, or neither; `None` without an interval.
fn direction(estimates: &Estimates, metric: Metric) -> Option<std::cmp::Ordering> {
    let interval = estimates.interval(metric)?;
    Some((interval.low > 0.0).cmp(&(interval.high < 0.0)))
}

fn agreement(results: &Results, assessment: &Assessment, model: &Comparison) -> Option<String> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let estimates = &model.estimates;
    let items = counted(model.compared, "item");
    let measure = on_measure(results, assessment);
    let mha = estimates.show(Metric::Mha)?;
    let mut text = format!("Over {items}{measure}, {} matches the consensus on {mha}.", model.model);

    if !assessment.measure().is_review() {
        let commonest = assessment.panel.scale.wording(model.confusion.commonest_consensus()?);
        let baseline = NumberFormat::Percent.show(estimates.value(Metric::ConstantBaseline)?);
        text += &match direction(estimates, Metric::MhaOverBaseline) {
            Some(Greater) => format!(" That beats always answering “{commonest}” ({baseline})."),
            Some(Less) => format!(" That is worse than always answering “{commonest}” ({baseline})."),
            Some(Equal) => {
                format!(" The data do not show that this beats always answering “{commonest}” ({baseline}).")
            }
            None => format!(" Always answering “{commonest}” would score {baseline}."),
        };
    }

    text += match direction(estimates, Metric::CeilingGap) {
        Some(Greater) => " It agrees with people more often than they agree with each other.",
        Some(Less) => " It agrees with people less often than they agree with each other.",
        Some(Equal) => " Its gap to the human ceiling is within the uncertainty.",
        None => "",
    };
    Some(text)
}

fn nothing_compared(results: &Results, models: &[(&Assessment, &Comparison)]) -> Option<String> {
    let measure = on_measure(results, models.first()?.0);
    let names = listed(models.iter().map(|(_, model)| &model.model));
    Some(format!("There is no MHA{measure} for {names}: no item has both the model's label and a consensus."))
}

fn difference(results: &Results, assessment: &Assessment, leaders: [&str; 2]) -> Option<String> {
    let found = results.differences.iter().find(|d| {
        d.measure == assessment.measure().name
            && leaders.contains(&&*d.first)
            && leaders.contains(&&*d.second)
    })?;

    let verdict = match direction(&found.estimates, Metric::MhaDifference)? {
        std::cmp::Ordering::Equal => {
            format!("The data do not tell {} and {} apart", found.first, found.second)
        }
        std::cmp::Ordering::Greater => format!("The data put {} ahead of {}", found.first, found.second),
        std::cmp::Ordering::Less => format!("The data put {} behind {}", found.first, found.second),
    };

    let points = found.estimates.show(Metric::MhaDifference)?;
    let basis = match found.paired_by {
        Pairing::Items => {
            format!("on the {} with a consensus that both labelled", counted(found.shared, "item"))
        }
        Pairing::Contexts | Pairing::Nothing => "with each on its own items".to_owned(),
    };
    Some(format!("{verdict}: {basis}, the difference in MHA, in percentage points, is {points}."))
}

fn strictness(models: &[(&Assessment, &Comparison)]) -> Option<String> {
    let scale = &models.first()?.0.panel.scale;
    let clear = models.iter().filter_map(|(_, Comparison { model, estimates, .. })| {
        estimates.value(Metric::McNemarP).filter(|&p| p < 0.05)?;
        let rate = |metric| estimates.value(metric).map(|rate| NumberFormat::Percent.show(rate));
        Some(format!(
            "{model} ({} against {})",
            rate(Metric::ModelStrictRate)?,
            rate(Metric::HumanStrictRate)?
        ))
    });

    let strict = scale.wording(scale.strict()?);
    Some(match listed(clear) {
        clear if clear.is_empty() => {
            format!(
                "The data do not show that any model answers “{strict}” more or less often than the consensus."
            )
        }
        clear => {
            format!("The rate of “{strict}” differs from the consensus's (McNemar, p < 0.05) for {clear}.")
        }
    })
}

fn other_measures(results: &Results, headline: &str) -> Option<String> {
    let unproven = places(results, |assessment, model| {
        let lead = direction(&model.estimates, Metric::MhaOverBaseline);
        assessment.measure().name != headline && lead.is_some_and(std::cmp::Ordering::is_le)
    })?;
    Some(format!("Nothing shows a model beating a constant answer on {unproven}."))
}
