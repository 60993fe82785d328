//! What a report says of adaptive collection.

use tacit_base::text::words::{counted, grouped};
use tacit_forms::definition::AdaptiveSettings;
use tacit_stats::stopping::{FIRST_VOTES, Replay, WeightedReplay};

use crate::analysis::{Assessment, NumberFormat, Results};

const CLEAR: &str = "the probability that its leading answer's rate exceeds the runner-up's reached 0.95 under a flat \
     Dirichlet prior";

/// With fewer items in the reliability part, its figures say little.
const FEWEST_FOR_RELIABILITY: usize = 30;
/// With fewer votes, a rater's matrix is mostly everyone's.
const FEWEST_TO_WEIGH: usize = 10;

pub fn findings(results: &Results) -> Vec<String> {
    let Some(replays) = results.stopping else { return Vec::new() };
    let weighted = replays.weighted.and_then(|weighted| weighted_finding(weighted, replays.unweighted));
    finding(replays.unweighted).into_iter().chain(weighted).collect()
}

fn percent(share: f64) -> String {
    NumberFormat::Percent.show(share)
}

fn weighted_finding(weighted: WeightedReplay, unweighted: Replay) -> Option<String> {
    let saved = format!(
        "Weighing raters would have saved {} of the votes, after the {} that measuring reliability costs",
        percent(weighted.outcome.saved?),
        percent(weighted.reliability_cost?)
    );
    let accuracies = [
        weighted.outcome.gold_accuracy,
        unweighted.default.gold_accuracy,
        unweighted.gold_accuracy_of_all_votes,
    ];
    Some(match accuracies.map(|accuracy| accuracy.map(percent)) {
        [Some(weighted), Some(stopped), Some(all)] => format!(
            "{saved}. Its labels are right on {weighted} of the items, against {stopped} without weighing and {all} for \
             the plurality of all votes."
        ),
        _ => format!(
            "{saved}, and changed {} of the untied plurality labels. Only gold labels can tell whether for the better.",
            percent(weighted.outcome.changed?)
        ),
    })
}

fn finding(Replay { default, ties, .. }: Replay) -> Option<String> {
    let saved = default.saved?;
    if saved == 0.0 {
        return Some("Stopping would have saved no votes: every item gets its first four.".to_owned());
    }

    let mut finding =
        format!("Stopping each item once it is settled would have saved {} of the votes", percent(saved));
    if let Some(changed) = default.changed {
        finding += &format!(" and changed {:.2}% of the untied plurality labels", 100.0 * changed);
    }
    if let Some(decided) = default.ties_decided {
        finding +=
            &format!(". It would have given a label to {} of the {}", percent(decided), counted(ties, "tie"));
    }
    Some(finding + ".")
}

pub fn methods(results: &Results) -> Vec<String> {
    let mut sentences = Vec::new();
    for cohort in results.study.iter().flat_map(|study| &study.participants.cohorts) {
        sentences.extend(cohort.adaptive.map(|adaptive| rule_of_cohort(&cohort.cohort, adaptive, results)));
    }

    if results.has_weighed_votes() {
        sentences.push(
            "Because stopping inflates agreement, where raters were weighed, reliability, majority agreement, the human \
             ceiling and the alternative annotator test use only the first four votes on the random part of the items \
             that was sure to get four. Mean shares of votes use those and every other item's first two; the consensus \
             uses all."
                .to_owned(),
        );
    }
    if has_unweighed_stopping(results) {
        sentences.push(format!(
            "{}, reliability, majority agreement, mean shares of votes, scores, the human \
             ceiling and the alternative annotator test use only each item's first four votes{}; the consensus uses all.",
            if results.has_weighed_votes() { "Elsewhere" } else { "Because stopping inflates agreement" },
            if results.study.is_some() { " from an adaptive cohort" } else { "" }
        ));
    }

    sentences.extend(results.stopping.map(|replays| {
        format!(
            "Stopping was replayed in {} random orders of each item's votes: after at least four, an item stopped once \
             {CLEAR}, or once that answer could not be overtaken (under the plain rule, caught).",
            grouped(replays.unweighted.orders)
        )
    }));
    sentences.extend(results.stopping.and_then(|replays| replays.weighted).map(|replay| {
        let rule = weighted_rule(replay.reliability_share);
        format!("Weighing raters was replayed in {} orders: {rule}.", grouped(replay.orders))
    }));
    sentences
}

fn has_unweighed_stopping(results: &Results) -> bool {
    results.assessments.iter().any(|it| !it.panel.adaptive.is_empty() && !it.panel.adaptive.weighs_raters())
}

fn rule_of_cohort(name: &str, adaptive: AdaptiveSettings, results: &Results) -> String {
    let cap = adaptive.max_votes;
    let unweighted = format!(
        "an item got at least 4 votes, and was no longer asked once it had {cap}, once {CLEAR}, or once that answer \
         could not be {}.",
        if adaptive.keep_ties { "caught" } else { "overtaken" }
    );
    if !(adaptive.weigh_raters && results.has_weighed_votes()) {
        return format!("The cohort “{name}” was adaptive: {unweighted}");
    }
    let others = if has_unweighed_stopping(results) {
        format!(" On other questions {unweighted}")
    } else {
        String::new()
    };
    format!(
        "The cohort “{name}” was adaptive, and weighed its raters on questions that ask for a class: {}, up to {cap} \
         votes.{others}",
        weighted_rule(adaptive.reliability_share)
    )
}

fn weighted_rule(reliability_share: f64) -> String {
    format!(
        "an item got 2 votes, or 4 if it was in a random {} of the items, and was asked again while its likeliest label \
         had a posterior probability under 0.95 in a Dawid-Skene model with shrunk confusion matrices",
        percent(reliability_share)
    )
}

/// Of votes that were stopped by weighing raters.
pub fn warnings(results: &Results) -> Vec<String> {
    let weighed =
        || results.assessments.iter().filter(|it| it.panel.adaptive.weighs_raters() && it.counts.items > 0);
    let in_part =
        |it: &Assessment| it.panel.reliability_votes().tallies().filter(|tally| tally.total > 1).count();
    let small_part = weighed().map(in_part).min().filter(|&items| items < FEWEST_FOR_RELIABILITY).map(|items| {
        format!(
            "Raters were weighed, so reliability, the human ceiling and the alternative annotator test rest on a random \
             part that has {}. Raise the cohort's `reliability_share` to collect more.",
            counted(items, "item")
        )
    });

    let short_of_votes = |it: &Assessment| {
        let votes = it.panel.reliability_votes();
        let short = votes.tallies().filter(|tally| (1..FIRST_VOTES).contains(&tally.total)).count();
        (short * 10 > in_part(it)).then_some(short)
    };
    let unfinished = weighed().filter_map(short_of_votes).max().map(|items| {
        format!(
            "The random part for reliability has {} with under four votes, so agreement among people may be overstated. \
             Collect the rest, or put `reliability_share` back if you raised it.",
            counted(items, "item")
        )
    });

    let has_short_forms =
        |it: &Assessment| it.counts.ratings < FEWEST_TO_WEIGH * it.counts.raters.unwrap_or(0);
    let short_forms = weighed().any(has_short_forms).then(|| {
        format!(
            "People gave fewer than {FEWEST_TO_WEIGH} votes each, which tells little of who is reliable. The weighted \
             consensus is then close to a plurality of few votes, and less often right than it takes itself to be."
        )
    });
    small_part.into_iter().chain(unfinished).chain(short_forms).collect()
}
