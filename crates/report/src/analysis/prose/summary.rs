//! What opens a report: its title, and the answer in at most three sentences.

mod groups;

use std::cmp::Ordering::{Equal, Greater, Less};

use tacit_base::text::words::counted;
use tacit_stats::extremes;

use super::{findings, on_measure, order_of, systems};
use crate::analysis::ranking::RankedModel;
use crate::analysis::{Assessment, Metric, Reading, Results, ranking};

const MOST_SENTENCES: usize = 3;

pub fn heading(results: &Results) -> String {
    let answered = results.comparisons().filter(|(_, model)| model.compared_clusters > 0);
    let sat =
        results.study.iter().flat_map(|study| &study.leaderboard.measures).flat_map(|board| &board.ranking);
    let mut models: Vec<&String> = Vec::new();
    for name in answered.map(|(_, model)| &model.model).chain(sat.map(|entry| &entry.cohort)) {
        models.extend((!models.contains(&name)).then_some(name));
    }
    let systems = results.systems.first().map_or(0, |systems| systems.ranked.0.len());
    let study = results.study.as_ref();

    match models[..] {
        _ if !results.has_answers() => "No results yet".to_owned(),
        _ if study.is_some_and(|study| study.rule_labels.is_some()) => "Which rules people accept".to_owned(),
        _ if results.contests.is_some() || (models.is_empty() && systems > 1) => {
            format!("How people rank {}", counted(systems, "system"))
        }
        [only] => format!("How far {only} agrees with people"),
        [first, second] => format!("How far {first} and {second} agree with people"),
        [_, ..] => format!("How far {} agree with people", counted(models.len(), "model")),
        [] if results.has_ratings() => "How far people agree with each other".to_owned(),
        [] => "What participants said".to_owned(),
    }
}

/// Where no model is compared and no system ranked, the first of the `findings` serve.
pub fn sentences(results: &Results, findings: &[String]) -> Vec<String> {
    let measures = results.leading_measures();
    let is_of_rules = results.study.as_ref().is_some_and(|study| study.rule_labels.is_some());

    let mut sentences = match measures[..] {
        _ if results.contests.is_some() => of_systems(results),
        [_, ..] if is_of_rules => Vec::new(),
        [_, _, ..] if results.has_groups() => groups::sentences(results, &measures),
        [first, ref others @ ..] => of_measure(results, first, others),
        [] => Vec::new(),
    };
    if sentences.is_empty() {
        let sample = usize::from(findings.len() > 1 && results.has_answers());
        sentences = findings.iter().skip(sample).cloned().collect();
    }
    sentences.truncate(MOST_SENTENCES);
    sentences
}

fn of_systems(results: &Results) -> Vec<String> {
    let Some(first) = results.systems.first() else { return Vec::new() };
    let rest = match systems::order(first) {
        Some(order) => [Some(order), systems::bias(first)],
        None => [systems::last(first), systems::bias(first)],
    };
    [systems::leader(results, first)].into_iter().chain(rest).flatten().collect()
}

fn of_measure(results: &Results, same: &[Assessment], others: &[&[Assessment]]) -> Vec<String> {
    let readings = same[0].panel.scale.readings();
    let reading = readings[readings.len() - 1];
    let ranked = with_figures(same, reading);
    let of_systems = results.systems_of(&same[0].measure().name);
    let first_system = of_systems.and_then(|it| systems::leader(results, it));

    let Some(&leader) = ranked.first() else {
        let sat = results.study.as_ref().and_then(|study| study.leaderboard.finding());
        let people = readings.iter().filter_map(|&reading| findings::people(results, same, reading));
        return sat.into_iter().chain(first_system).chain(people).collect();
    };

    let mut sentences = match readings {
        [_] => vec![leading_model(results, &ranked, reading)],
        _ => vec![by_both_readings(results, same, &ranked)],
    };
    // With two readings, the ceiling is spoken of only where they tell one story.
    let gaps: Vec<_> = readings.iter().map(|reading| leader.1.estimates.direction(reading.gap())).collect();
    if ranking::agreed(same).is_some() && gaps.iter().all(|gap| *gap == gaps[0]) {
        sentences.extend(ceiling(leader, reading));
    }
    sentences.extend(results.study.iter().flat_map(|study| &study.acceptance).map(|it| it.finding()).take(1));
    sentences.extend(first_system);
    sentences.extend(of_systems.and_then(systems::bias));
    sentences.extend(other_measures(others));
    sentences.into_iter().filter(|sentence| !sentence.is_empty()).collect()
}

/// Best first.
fn with_figures(same: &[Assessment], reading: Reading) -> Vec<RankedModel<'_>> {
    let mut ranked = ranking::by_reading(same, reading);
    ranked.retain(|(_, model)| model.estimates.value(reading.headline()).is_some());
    ranked
}

fn leading_model(results: &Results, ranked: &[RankedModel], reading: Reading) -> String {
    let (assessment, model) = ranked[0];
    let (name, on) = (&model.model, on_measure(results, assessment));
    let figure = model.estimates.show(reading.headline()).unwrap_or_default();
    let of_all = format!("Of {}", counted(ranked.len(), "model"));

    let claim = match (reading, ranked.len()) {
        (Reading::Labels, 1) => format!(
            "The share of items{on} on which {name} gives people's consensus answer, its model-human agreement (MHA), is {figure}"
        ),
        (Reading::Labels, _) => format!(
            "{of_all}, {name} most often gives people's consensus answer{on}: its model-human agreement (MHA) is {figure}"
        ),
        (Reading::Scores, 1) => {
            format!("The rank correlation{on} between the scores of {name} and people's mean is {figure}")
        }
        (Reading::Scores, _) => format!(
            "{of_all}, {name} tracks people's mean score most closely{on}, with a rank correlation of {figure}"
        ),
    };
    let runner_up = ranked.get(1).and_then(|(_, second)| {
        Some(match order_of(results, assessment, reading, [name, &second.model])? {
            Greater => format!(", clearly ahead of {}", second.model),
            Equal => format!(", though not clearly ahead of {}", second.model),
            Less => format!(", though it is behind {} on the items that both answered", second.model),
        })
    });
    format!("{claim}{}.", runner_up.unwrap_or_default())
}

/// `as_scores` are the models by that reading.
fn by_both_readings(results: &Results, same: &[Assessment], as_scores: &[RankedModel]) -> String {
    let as_labels = with_figures(same, Reading::Labels);
    let Some((&(assessment, by_labels), &(_, by_scores))) = as_labels.first().zip(as_scores.first()) else {
        return leading_model(results, as_scores, Reading::Scores);
    };
    let mha = format!(
        "model-human agreement (MHA) of {}",
        by_labels.estimates.show(Metric::Mha).unwrap_or_default()
    );
    let rho =
        format!("rank correlation of {}", by_scores.estimates.show(Metric::Spearman).unwrap_or_default());
    let on = on_measure(results, assessment);

    if by_labels.model != by_scores.model {
        return format!(
            "Which model is best{on} depends on what the labels are: if scores, {} with a {rho}; if classes, {} with a {mha}.",
            by_scores.model, by_labels.model
        );
    }
    let opening = match as_scores.len() {
        1 => format!("Against people{on}, {} has", by_scores.model),
        count => {
            format!("Of {}, {} is nearest to people{on}, with", counted(count, "model"), by_scores.model)
        }
    };
    format!("{opening} a {rho} if the labels are scores, and a {mha} if they are classes.")
}

fn ceiling((_, model): RankedModel, reading: Reading) -> Option<String> {
    let [people, own] =
        [reading.ceiling(), reading.held_out()].map(|it| Some(it.format().show(model.estimates.value(it)?)));
    let verdict = match model.estimates.direction(reading.gap()) {
        Some(Less) => "That is below the human ceiling",
        Some(Greater) => "That is above the human ceiling",
        Some(Equal) => "That is not clearly above or below the human ceiling",
        None => "For comparison",
    };
    let (people, own) = (people?, own?);
    Some(reading.either(
        format!("{verdict}: one person matches the other people {people} of the time, and the model matches them {own}."),
        format!("{verdict}: one person's scores correlate {people} with the other people's, and the model's {own}."),
    ))
}

fn other_measures(others: &[&[Assessment]]) -> Option<String> {
    let reading = others.first()?[0].panel.scale.readings()[0];
    let alike: Vec<_> = others.iter().filter(|same| same[0].panel.scale.readings()[0] == reading).collect();
    let figures: Vec<Vec<RankedModel>> = alike.iter().map(|same| with_figures(same, reading)).collect();

    let name = reading.either("MHA", "the rank correlation");
    let measures = counted(figures.iter().filter(|models| !models.is_empty()).count(), "other measure");
    Some(format!("On {measures}, {name} is {}.", range(figures.concat(), reading.headline())?))
}

fn range(models: Vec<RankedModel>, metric: Metric) -> Option<String> {
    span(models.iter().filter_map(|(_, model)| model.estimates.value(metric)), metric)
}

/// "from 0.41 to 0.53", or the one figure.
fn span(values: impl Iterator<Item = f64>, metric: Metric) -> Option<String> {
    let [low, high] = <[f64; 2]>::from(extremes(values)?).map(|value| metric.format().show(value));
    Some(if low == high { low } else { format!("from {low} to {high}") })
}
