//! What the data show, in full. A claim is made only where an interval or a paired test backs it.

use std::cmp::Ordering::{Equal, Greater, Less};

use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::definition::CohortKind;

use super::{difference_of, estimate, on_measure, places, systems};
use crate::analysis::people::opinions;
use crate::analysis::ranking::RankedModel;
use crate::analysis::{
    Assessment, Comparison, Estimates, Metric, NumberFormat, Pairing, Reading, Results, ranking,
};

/// With more models than this, only the highest and the lowest get a sentence.
const MAX_DESCRIBED: usize = 3;
const MAX_GROUPS_DESCRIBED: usize = 8;

pub fn describe_findings(results: &Results) -> Vec<String> {
    // A sample's estimates come first. A study then says who took part.
    let mut findings = Vec::from_iter(results.sample.as_ref().and_then(estimate::basis));
    findings.extend(results.sample.iter().flat_map(estimate::sentences));
    findings.extend(Some(sample(results)).filter(|sentence| !sentence.is_empty()));
    findings.extend(super::versions::finding(results));
    findings.extend(results.study.iter().flat_map(|study| opinions::findings(&study.opinions)));
    findings.extend(results.study.iter().flat_map(|study| &study.rule_labels).flat_map(|it| it.findings()));
    let of_systems = results
        .systems
        .first()
        .filter(|_| results.sample.is_none())
        .map(|first| systems::findings(results, first))
        .unwrap_or_default();
    let (before, after) =
        if results.contests.is_some() { (of_systems, Vec::new()) } else { (Vec::new(), of_systems) };
    findings.extend(before);

    // The plan's first measure that has answers is the headline.
    let Some(headline) = results.by_measure().find(|same| same.iter().any(|a| a.counts.ratings > 0)) else {
        return findings;
    };
    // A table with groups is described group by group, since pooling them flatters agreement.
    let described = if results.has_groups() { results.leading_measures() } else { vec![headline] };
    let by_reading = || {
        let described = described.iter().take(MAX_GROUPS_DESCRIBED);
        described.flat_map(|&same| same[0].panel.scale.readings().iter().map(move |&reading| (same, reading)))
    };
    findings.extend(by_reading().flat_map(|(same, reading)| models(results, same, reading)));
    findings.extend(single_votes(&headline[0]));
    findings.extend(super::model_votes::finding(results));
    findings.extend(after);
    findings.extend(results.study.iter().flat_map(|study| &study.acceptance).map(|it| it.finding()));
    findings.extend(strictness(&ranking::by_reading(headline, Reading::Labels)));
    findings.extend(other_measures(results, &headline[0].measure().name));
    findings.extend(by_reading().filter_map(|(same, reading)| people(results, same, reading)));
    findings
        .extend(results.study.iter().flat_map(|study| &study.position_bias).filter_map(|it| it.finding()));
    findings.extend(results.study.as_ref().and_then(|study| study.leaderboard.finding()));
    findings.extend(gold(&headline[0].people));
    findings
}

fn models(results: &Results, headline: &[Assessment], reading: Reading) -> Vec<String> {
    let (mut models, uncompared): (Vec<_>, Vec<_>) =
        ranking::by_reading(headline, reading).into_iter().partition(|(_, model)| model.items(reading) > 0);
    let leaders =
        models.first().zip(models.get(1)).map(|(first, second)| [&*first.1.model, &*second.1.model]);

    let mut findings = Vec::new();
    if models.len() > MAX_DESCRIBED {
        findings.push(format!("Of the {} models, the highest and the lowest scoring follow.", models.len()));
        let lowest =
            models.iter().rposition(|(_, model)| model.estimates.value(reading.headline()).is_some());
        models = vec![models[0], models[lowest.unwrap_or(0).max(1)]];
    }
    findings.extend(
        models.iter().filter_map(|&(assessment, model)| agreement(results, assessment, model, reading)),
    );
    findings.extend(nothing_compared(results, &uncompared, reading));
    findings.extend(leaders.and_then(|leaders| difference(results, &headline[0], reading, leaders)));
    findings
}

pub fn sample(results: &Results) -> String {
    let people =
        |raters: Option<usize>| raters.map_or("Unnamed raters".to_owned(), |raters| counted(raters, "rater"));
    let Some(study) = &results.study else {
        if let (Some(contests), [systems]) = (results.contests, &results.systems[..]) {
            let (counts, compared) = (systems.counts, counted(systems.ranked.0.len(), "system"));
            let over = if contests.has_clusters {
                format!(", over {}", counted(counts.clusters, "question"))
            } else {
                String::new()
            };
            return format!(
                "{} cast {} between {compared}{over}.",
                people(counts.raters),
                counted(counts.votes, "vote")
            );
        }
        let described = results.assessments.first().map(|Assessment { counts, .. }| {
            let (ratings, items) = (counted(counts.ratings, "rating"), counted(counts.items, "item"));
            format!("{} gave {ratings} of {items}.", people(counts.raters))
        });
        return described.unwrap_or_default();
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

pub fn people(results: &Results, headline: &[Assessment], reading: Reading) -> Option<String> {
    let metric = headline[0].panel.scale.reliability(reading);
    let defined = headline.iter().filter_map(|a| Some((a, a.people.value(metric)?)));
    let (lowest, alpha) = defined.clone().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let highest = defined.clone().map(|(_, alpha)| alpha).fold(alpha, f64::max);

    let figure = match [alpha, highest].map(|alpha| NumberFormat::Decimal.show(alpha)) {
        [low, high] if low != high => format!("from {low} to {high}, depending on the source"),
        [both, _] if defined.count() > 1 => both,
        _ => lowest.people.show(metric)?,
    };

    // Krippendorff's own thresholds.
    let verdict = match alpha {
        0.8.. => "By the usual standard, 0.80, one person's answer is reliable",
        0.667.. => "Between 0.67 and 0.80, one person's answer supports only tentative conclusions",
        ..0.05 => "That is no more agreement than chance would give",
        _ if lowest.panel.items.is_sample => {
            "People differ on single items, which the estimate's interval allows for"
        }
        _ => "Below 0.67 one person's answer is not reliable by itself, so the consensus needs many votes",
    };
    let name = match metric {
        Metric::OrdinalAlpha => "Krippendorff's ordinal α",
        Metric::IntervalAlpha => "Krippendorff's interval α",
        Metric::MasiAlpha => "Krippendorff's α with the MASI distance",
        _ => "Krippendorff's α",
    };
    let condition = match lowest.panel.scale.kind {
        Some(_) => "Agreement",
        None => reading.either("If the labels are classes, agreement", "If they are scores, agreement"),
    };
    let repeated = counted(lowest.panel.reliability_items(), "item");
    let basis = if lowest.panel.items.is_sample {
        format!(", over the {repeated} that several judged")
    } else {
        String::new()
    };
    Some(format!(
        "{condition} among people{} ({name}) is {figure}{basis}. {verdict}.",
        on_measure(results, lowest)
    ))
}

/// What a sample's design means for the figures of agreement.
fn single_votes(assessment: &Assessment) -> Option<String> {
    let panel = &assessment.panel;
    let single = (0..panel.ratings.items()).filter(|&item| panel.ratings.votes(item).len() == 1).count();
    let is_usual =
        panel.items.is_sample && single * 2 > assessment.counts.items && !assessment.models.is_empty();
    let figure = panel.scale.readings()[0].either("MHA", "correlation");
    is_usual.then(|| {
        format!(
            "In the sample, {} of the {} have one vote. So a model's {figure} is mostly against one person's answer, and is \
             lower than it would be against many people's.",
            grouped(single),
            counted(assessment.counts.items, "rated item")
        )
    })
}

fn gold(people: &Estimates) -> Option<String> {
    let items = counted(people.value(Metric::GoldCompared)? as usize, "item");
    Some(format!(
        "Over {items}, the consensus equals the gold label on {}.",
        people.show(Metric::GoldAccuracy)?
    ))
}

fn agreement(
    results: &Results,
    assessment: &Assessment,
    model: &Comparison,
    reading: Reading,
) -> Option<String> {
    let estimates = &model.estimates;
    let opening =
        format!("Over {}{}", counted(model.items(reading), "item"), on_measure(results, assessment));
    let name = &model.model;

    let mut text = match (reading, estimates.get(reading.headline())?.value) {
        (_, Err(reason)) => {
            return Some(format!("{opening}, {name} has no {}: {reason}.", reading.headline().title()));
        }
        (Reading::Labels, _) => {
            format!("{opening}, {name} matches the consensus on {}.", estimates.show(Metric::Mha)?)
        }
        (Reading::Scores, _) => format!(
            "{opening}, the scores of {name} have a rank correlation with people's mean of {}.",
            estimates.show(Metric::Spearman)?
        ),
    };

    if reading == Reading::Labels && !assessment.measure().is_review() {
        let commonest = assessment.panel.scale.wording(model.confusion.commonest_consensus()?);
        let baseline = NumberFormat::Percent.show(estimates.value(Metric::ConstantBaseline)?);
        text += &match estimates.direction(Metric::MhaOverBaseline) {
            Some(Greater) => format!(" That beats always answering “{commonest}” ({baseline})."),
            Some(Less) => format!(" That is worse than always answering “{commonest}” ({baseline})."),
            Some(Equal) => {
                format!(" The data do not show that this beats always answering “{commonest}” ({baseline}).")
            }
            None => format!(" Always answering “{commonest}” would score {baseline}."),
        };
    }
    if reading == Reading::Scores && !model.is_off_scale {
        text += &format!(
            " Its mean absolute error is {}.",
            NumberFormat::Decimal.show(estimates.value(Metric::Mae)?)
        );
    }

    text += match (estimates.direction(reading.gap()), reading) {
        (Some(Greater), Reading::Labels) => {
            " It agrees with people more often than they agree with each other."
        }
        (Some(Less), Reading::Labels) => " It agrees with people less often than they agree with each other.",
        (Some(Greater), Reading::Scores) => " It tracks people more closely than they track each other.",
        (Some(Less), Reading::Scores) => " It tracks people less closely than they track each other.",
        (Some(Equal), _) => " Its gap to the human ceiling is within the uncertainty.",
        (None, _) => "",
    };
    Some(text)
}

fn nothing_compared(results: &Results, models: &[RankedModel], reading: Reading) -> Option<String> {
    let measure = on_measure(results, models.first()?.0);
    let names = listed(models.iter().map(|(_, model)| &model.model));
    let [figure, both] =
        reading.either(["MHA", "label and a consensus"], ["correlation", "score and people's"]);
    Some(format!("There is no {figure}{measure} for {names}: no item has both the model's {both}."))
}

fn difference(
    results: &Results,
    assessment: &Assessment,
    reading: Reading,
    leaders: [&str; 2],
) -> Option<String> {
    let found = difference_of(results, assessment, leaders)?;
    let verdict = match found.estimates.direction(reading.difference())? {
        Equal => format!("The data do not tell {} and {} apart", found.first, found.second),
        Greater => format!("The data put {} ahead of {}", found.first, found.second),
        Less => format!("The data put {} behind {}", found.first, found.second),
    };

    let size = found.estimates.show(reading.difference())?;
    let shared = counted(found.shared, "item");
    let basis = match (found.paired_by, assessment.panel.scale.readings()[0]) {
        (Pairing::Items, first) if first != reading => "on the items that both scored".to_owned(),
        (Pairing::Items, Reading::Labels) => format!("on the {shared} with a consensus that both labelled"),
        (Pairing::Items, Reading::Scores) => format!("on the {shared} that both scored"),
        (Pairing::Contexts | Pairing::Nothing, _) => "with each on its own items".to_owned(),
    };
    let figure = reading.either("MHA, in percentage points,", "rank correlation");
    Some(format!("{verdict}: {basis}, the difference in {figure} is {size}."))
}

fn strictness(models: &[RankedModel]) -> Option<String> {
    let scale = &models.iter().find(|(_, model)| model.compared > 0)?.0.panel.scale;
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
        let lead = model.estimates.direction(Metric::MhaOverBaseline);
        let is_other = assessment.measure().name != headline;
        is_other
            && assessment.panel.scale.is_read_as(Reading::Labels)
            && lead.is_some_and(std::cmp::Ordering::is_le)
    })?;
    Some(format!("Nothing shows a model beating a constant answer on {unproven}."))
}
