//! Reasons to doubt a ranking of systems, or a judge's.

use tacit_base::text::words::{counted, first_few, listed};

use crate::analysis::{JudgeOfSystems, Metric, NumberFormat, Results, SystemStanding, Systems};

/// Past this share of the votes, repeated ones can move a ranking.
const RARE_REPEATS: f64 = 0.05;

/// `warn` is told whether the warning could change the report's answer.
pub fn collect(results: &Results, warn: &mut impl FnMut(bool, Option<String>)) {
    // A table's groups would repeat what is said of the whole.
    let distinct = if results.has_groups() { 1 } else { results.systems.len() };
    for systems in results.systems.iter().take(distinct) {
        warn(true, unrated(systems));
        for judge in &systems.judges {
            warn(true, unranked(judge));
            warn(judge.unshared > 0.5, unshared(judge));
            warn(true, always_consistent(judge));
        }

        let repeats = results.contests.map_or(0, |contests| contests.repeats);
        let text = format!(
            "In {}, a person judged a pair that they had judged before. Each counts, so remove any rows that are copies.",
            counted(repeats, "vote")
        );
        warn(repeats as f64 > RARE_REPEATS * systems.counts.votes as f64, (repeats > 0).then_some(text));
    }
}

fn unrated(systems: &Systems) -> Option<String> {
    let why = |(name, standing): &(String, SystemStanding)| {
        Some(format!("{name} ({})", standing.estimates.get(systems.headline())?.value.err()?))
    };
    let names = Some(first_few(systems.ranked.0.iter().filter_map(why))).filter(|names| !names.is_empty())?;
    Some(format!(
        "These have a win rate but no rating, and their votes are left out of the others' ratings: {names}."
    ))
}

fn unranked(judge: &JudgeOfSystems) -> Option<String> {
    let names = Some(listed(&judge.unranked)).filter(|names| !names.is_empty())?;
    Some(format!(
        "{} judged nothing by {names}, so its order is of the others only. Check that both sides name the systems alike.",
        judge.model
    ))
}

fn unshared(judge: &JudgeOfSystems) -> Option<String> {
    let share = NumberFormat::Percent.show(Some(judge.unshared).filter(|&share| share > 0.0)?);
    Some(format!(
        "People did not vote on {share} of the pairs that {} judged. Its ranking uses those too, so it may differ from \
         theirs because the questions do.",
        judge.model
    ))
}

fn always_consistent(judge: &JudgeOfSystems) -> Option<String> {
    judge.estimates.value(Metric::OrderConsistency).filter(|&share| share >= 1.0)?;
    Some(format!(
        "{} has the same verdict in both orders every time. If it read only one order, and its verdict was copied to \
         the other rows, then its liking for the first answer cannot be seen.",
        judge.model
    ))
}
