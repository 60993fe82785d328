//! Each item's consensus label. An item with no votes, or with a tie, has none.

use crate::{Label, Ratings};

/// The label with strictly the most votes.
pub fn plurality(ratings: &Ratings) -> Vec<Option<Label>> {
    ratings.tallies().map(|tally| sole_leader(tally.counts.iter().copied())).collect()
}

/// For scales of agreement, given a score for each label: the label scored highest if the votes' mean
/// score is above 0, and otherwise the one scored lowest. An even split is thus not agreement.
pub fn polarity(ratings: &Ratings, scores: &[f64]) -> Vec<Option<Label>> {
    let Some((lowest, highest)) = poles(scores) else { return vec![None; ratings.items()] };
    let pole = |mean: f64| if mean > EVEN { highest } else { lowest };
    ratings.tallies().map(|tally| (tally.total > 0).then(|| pole(tally.mean_score(scores)))).collect()
}

/// A mean score this near to 0 is an even split: scores such as 0.1 do not sum exactly.
#[doc(hidden)]
pub const EVEN: f64 = 1e-12;

/// The labels with the lowest and the highest score.
#[doc(hidden)]
pub fn poles(scores: &[f64]) -> Option<(Label, Label)> {
    let by_score = |a: &usize, b: &usize| scores[*a].total_cmp(&scores[*b]);
    let labels = 0..scores.len();
    Some((labels.clone().min_by(by_score)? as Label, labels.max_by(by_score)? as Label))
}

/// The label whose weight is above 0 and above every other's.
pub(super) fn sole_leader<W: PartialOrd + Default>(
    weights: impl Iterator<Item = (Label, W)>,
) -> Option<Label> {
    let mut leader = None;
    let mut most = W::default();
    for (label, weight) in weights {
        if weight > most {
            (leader, most) = (Some(label), weight);
        } else if weight == most {
            leader = None;
        }
    }
    leader
}
