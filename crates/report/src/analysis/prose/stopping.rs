//! What a report says of adaptive collection.

use tacit_base::text::words::{counted, grouped};
use tacit_stats::stopping::Replay;

use crate::analysis::{NumberFormat, Results};

const CLEAR: &str = "the probability that its leading answer's rate exceeds the runner-up's reached 0.95 under a flat \
     Dirichlet prior";

pub fn finding(results: &Results) -> Option<String> {
    let Replay { default, ties, .. } = results.stopping?;
    let percent = |share| NumberFormat::Percent.show(share);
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
        sentences.extend(cohort.adaptive.map(|adaptive| {
            format!(
                "The cohort “{}” was adaptive: an item got at least 4 votes, and was no longer asked once it had {}, \
                 once {CLEAR}, or once that answer could not be {}.",
                cohort.cohort,
                adaptive.max_votes,
                if adaptive.keep_ties { "caught" } else { "overtaken" }
            )
        }));
    }

    if results.has_stopped_votes() {
        sentences.push(format!(
            "Because stopping inflates agreement, reliability, majority agreement, mean shares of votes, scores, the human \
             ceiling and the alternative annotator test use only each item's first four votes{}; the consensus uses all.",
            if results.study.is_some() { " from an adaptive cohort" } else { "" }
        ));
    }

    sentences.extend(results.stopping.map(|replay| {
        format!(
            "Stopping was replayed in {} random orders of each item's votes: after at least four, an item stopped once \
             {CLEAR}, or once that answer could not be overtaken (under the plain rule, caught).",
            grouped(replay.orders)
        )
    }));
    sentences
}
