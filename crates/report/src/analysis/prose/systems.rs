//! What a report says of the systems, and of each judge's view of them.

use std::cmp::{Ordering, Reverse};

use tacit_base::text::words::{counted, listed};

use crate::analysis::{JudgeOfSystems, Metric, NumberFormat, Results, Systems};

pub fn findings(results: &Results, systems: &Systems) -> Vec<String> {
    [leader(results, systems), last(systems), order(systems), bias(systems)].into_iter().flatten().collect()
}

/// The system that people put first, and whether that is clear.
pub fn leader(results: &Results, systems: &Systems) -> Option<String> {
    let metric = systems.headline();
    let [(name, first), (runner_up, _), ..] = &systems.ranked.0[..] else { return None };
    let on = super::on_named(results, &systems.measure);
    let opening = format!("Of {}, people put {name} first{on}", counted(systems.ranked.0.len(), "system"));

    let Some(figure) = first.estimates.show(metric) else {
        return Some(
            "No system has a rating: none both won and lost against systems that did too.".to_owned(),
        );
    };
    let what = if systems.is_pairwise { "rating" } else { "mean score" };
    let level =
        || systems.ranked.0.iter().filter(|(_, standing)| standing.rank == Some(1)).map(|(name, _)| name);
    if level().count() > 1 {
        let figure = metric.format().show(first.estimates.value(metric)?);
        return Some(format!("{} share first place{on}, with a {what} of {figure}.", listed(level())));
    }

    let lead =
        systems.differences.first().and_then(|difference| difference.estimates.direction(systems.lead()));
    let verdict = match lead {
        Some(Ordering::Greater) => format!(", clearly ahead of {runner_up}"),
        Some(_) => format!(", though not clearly ahead of {runner_up}"),
        None => String::new(),
    };
    let is_partial = systems.ranked.0.iter().any(|(_, standing)| standing.rank.is_none());
    let opening = if is_partial {
        format!("Of the systems that can be rated, people put {name} first{on}")
    } else {
        opening
    };
    Some(format!("{opening}, with a {what} of {figure}{verdict}."))
}

pub fn last(systems: &Systems) -> Option<String> {
    let ranked: Vec<_> = systems.ranked.0.iter().filter(|(_, standing)| standing.rank.is_some()).collect();
    let [(first, best), .., (name, last)] = &ranked[..] else { return None };
    last.rank.filter(|&rank| rank == ranked.len())?;
    let figure = systems.headline().format().show(last.estimates.value(systems.headline())?);

    let wins = best.estimates.value(Metric::WinRate).zip(last.estimates.value(Metric::WinRate));
    Some(match wins.map(|wins| <[f64; 2]>::from(wins).map(|rate| NumberFormat::Percent.show(rate))) {
        Some([most, least]) => {
            format!(
                "Last is {name}, at {figure}: with a tie as half a win, it wins {least} of its votes, and {first} {most}."
            )
        }
        None => format!("Last is {name}, at {figure}."),
    })
}

/// Whether the judges put the systems in people's order.
pub fn order(systems: &Systems) -> Option<String> {
    let tau = |judge: &JudgeOfSystems| judge.estimates.value(Metric::SystemKendall);
    let judged: Vec<_> = systems.judges.iter().filter_map(|judge| Some((judge, tau(judge)?))).collect();
    // A judge that skipped systems had fewer to get wrong.
    let merit =
        |(judge, tau): &(&JudgeOfSystems, f64)| (Reverse(judge.unranked.len()), (tau * 1e9).round() as i64);
    let highest = judged.iter().map(merit).max()?;
    let best: Vec<_> = judged.iter().filter(|judge| merit(judge) == highest).collect();

    let (first, tau) = best[0];
    let all = systems.ranked.0.len();
    let which = match first.unranked.len() {
        0 => "the systems".to_owned(),
        missing => format!("{} of the {all} systems", all - missing),
    };
    let names = listed(best.iter().map(|(judge, _)| &judge.model));
    let opening =
        if judged.len() > 1 { format!("Of {}, {names}", counted(judged.len(), "judge")) } else { names };

    let (ending, figure) = match best.len() {
        1 => ("s", first.estimates.show(Metric::SystemKendall)?),
        _ => ("", NumberFormat::Decimal.show(*tau)),
    };
    Some(match judged.len() {
        _ if *tau > 1.0 - 1e-9 => format!("{opening} put{ending} {which} in the same order as people."),
        1 => format!("Between the order that {opening} gives {which} and people's, Kendall's τ is {figure}."),
        _ => format!("{opening} come{ending} nearest to people's order of {which}: Kendall's τ is {figure}."),
    })
}

/// The leanings that judges clearly have beyond people's, or that none shows.
pub fn bias(systems: &Systems) -> Option<String> {
    let leanings = [
        (Metric::FirstBias, ["the answer shown first", "the answer shown second"]),
        (Metric::LongerBias, ["the longer answer", "the shorter answer"]),
        (Metric::LengthBias, ["longer texts", "shorter texts"]),
    ];

    let mut measured = Vec::new();
    let mut clear: Vec<(Vec<&String>, Vec<&str>)> = Vec::new();
    for (metric, [more, less]) in leanings {
        let directions =
            || systems.judges.iter().filter_map(|it| Some((&it.model, it.estimates.direction(metric)?)));
        measured.extend(directions().next().map(|_| more));
        for (direction, favoured) in [(Ordering::Greater, more), (Ordering::Less, less)] {
            let names: Vec<&String> =
                directions().filter(|&(_, own)| own == direction).map(|(name, _)| name).collect();
            match clear.iter_mut().find(|(same, _)| *same == names) {
                Some((_, all)) => all.push(favoured),
                None => clear.extend((!names.is_empty()).then(|| (names, vec![favoured]))),
            }
        }
    }

    let clause = |(names, favoured): (Vec<&String>, Vec<&str>)| {
        let verb = if names.len() == 1 { "favours" } else { "favour" };
        format!("{} {verb} {}", listed(names), listed(favoured))
    };
    let clear: Vec<String> = clear.into_iter().map(clause).collect();
    match (&measured[..], &clear[..]) {
        ([], _) => None,
        (_, []) => Some(format!(
            "The data do not show that a judge favours {} more than people do.",
            measured.join(" or ")
        )),
        _ => Some(format!("More than people do, {}.", clear.join("; "))),
    }
}
