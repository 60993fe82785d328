//! The answer for a table with several groups, such as criteria: who is best in each, and how near to a person.

use std::cmp::Ordering::{Equal, Greater, Less};

use tacit_base::text::words::{counted, listed};

use super::{of_systems, range, span, with_figures};
use crate::analysis::prose::order_of;
use crate::analysis::ranking::RankedModel;
use crate::analysis::{Assessment, Metric, Reading, Results, ranking};

/// The best model of one group.
struct Leader<'a> {
    model: RankedModel<'a>,
    reading: Reading,
    /// The data tell it from the next best.
    is_clear: bool,
}

pub fn sentences(results: &Results, groups: &[&[Assessment]]) -> Vec<String> {
    let leaders_as =
        |reading| Vec::from_iter(groups.iter().filter_map(|same| Leader::of(results, same, reading)));
    let leaders = leaders_as(Reading::Scores);
    if leaders.is_empty() {
        return among_people(groups).into_iter().chain(of_systems(results)).collect();
    }

    let models = groups[0][0].models.len();
    if groups.iter().any(|same| ranking::agreed(same).is_none()) {
        let supposing = |(reading, condition)| {
            let sentence = best(&leaders_as(reading), models)?;
            Some(format!("If {condition}, then {}{}", sentence[..1].to_lowercase(), &sentence[1..]))
        };
        let readings = [(Reading::Scores, "the labels are scores"), (Reading::Labels, "they are classes")];
        return readings.into_iter().filter_map(supposing).collect();
    }

    let subject = if models == 1 { "It" } else { "The best model" };
    [best(&leaders, models), ceilings(&leaders, subject), orders(results, &leaders)]
        .into_iter()
        .flatten()
        .collect()
}

impl<'a> Leader<'a> {
    /// By the `wanted` reading, if the group has it.
    fn of(results: &Results, same: &'a [Assessment], wanted: Reading) -> Option<Self> {
        let scale = &same[0].panel.scale;
        let reading = if scale.is_read_as(wanted) { wanted } else { scale.readings()[0] };
        let ranked = with_figures(same, reading);
        let model = *ranked.first()?;
        let lead = ranked
            .get(1)
            .and_then(|(_, next)| order_of(results, model.0, reading, [&model.1.model, &next.model]));
        Some(Self { model, reading, is_clear: lead == Some(Greater) })
    }
}

fn among_people(groups: &[&[Assessment]]) -> Option<String> {
    let alpha = |same: &&[Assessment]| {
        let scale = &same[0].panel.scale;
        same[0].people.value(scale.reliability(*scale.readings().last()?))
    };
    let alphas = span(groups.iter().filter_map(alpha), Metric::Alpha)?;
    Some(format!(
        "Over {}, agreement among people (Krippendorff's α) is {alphas}.",
        counted(groups.len(), "group")
    ))
}

fn best(leaders: &[Leader], models: usize) -> Option<String> {
    let reading = leaders.first()?.reading;
    let alike = leaders.iter().filter(|leader| leader.reading == reading).map(|leader| leader.model);
    let figures = range(alike.collect(), reading.headline())?;
    let figure = reading.either("model-human agreement (MHA)", "rank correlation with people's mean score");

    let winners = by_key(leaders, |leader| &leader.model.1.model);
    if models == 1 {
        return Some(format!(
            "Over {}, the {figure} of {} is {figures}.",
            counted(leaders.len(), "group"),
            winners[0].0
        ));
    }

    let (name, titles) = &winners[0];
    let others: String =
        winners[1..].iter().map(|(name, titles)| format!(", and {name} on {titles}")).collect();
    let clear: Vec<&Leader> = leaders.iter().filter(|leader| leader.is_clear).collect();
    let doubt = match clear.len() {
        0 => ", though nowhere clearly ahead of the next".to_owned(),
        count if count == leaders.len() => String::new(),
        _ => format!(
            " (clearly so only on {})",
            listed(clear.iter().map(|leader| &leader.model.0.measure().title))
        ),
    };
    Some(format!(
        "Of {}, {name} is nearest to people on {titles}{others}{doubt}; the best {figure} is {figures}.",
        counted(models, "model")
    ))
}

fn ceilings(leaders: &[Leader], subject: &str) -> Option<String> {
    let gaps = by_key(leaders, |leader| leader.model.1.estimates.direction(leader.reading.gap()));
    let clauses = gaps.iter().filter_map(|(gap, titles)| Some(((*gap)?, titles))).enumerate().map(
        |(place, (gap, titles))| {
            let ceiling = if place == 0 { "the human ceiling" } else { "it" };
            match gap {
                Less => format!("is clearly below {ceiling} on {titles}"),
                Equal => format!("cannot be told from {ceiling} on {titles}"),
                Greater => format!("is clearly above {ceiling} on {titles}"),
            }
        },
    );
    let clauses: Vec<String> = clauses.collect();
    (!clauses.is_empty()).then(|| format!("{subject} {}.", clauses.join(", and ")))
}

fn orders(results: &Results, leaders: &[Leader]) -> Option<String> {
    let taus = leaders.iter().filter_map(|Leader { model: (assessment, model), .. }| {
        results
            .systems_of(&assessment.measure().name)?
            .judge(&model.model)?
            .estimates
            .value(Metric::SystemKendall)
    });
    let taus = span(taus, Metric::SystemKendall)?;
    Some(format!(
        "Between its order of the systems and people's, Kendall's τ is {taus}, where 1 is the same order."
    ))
}

/// Each different key, with the titles of the groups whose leader has it.
fn by_key<'a, K: PartialEq>(leaders: &'a [Leader], key: impl Fn(&'a Leader) -> K) -> Vec<(K, String)> {
    let mut found: Vec<(K, Vec<&String>)> = Vec::new();
    for leader in leaders {
        let (key, title) = (key(leader), &leader.model.0.measure().title);
        match found.iter_mut().find(|(known, _)| *known == key) {
            Some((_, titles)) => titles.push(title),
            None => found.push((key, vec![title])),
        }
    }
    found.into_iter().map(|(key, titles)| (key, listed(titles))).collect()
}
