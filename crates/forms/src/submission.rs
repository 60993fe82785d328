//! What a recruitment service says of one person's work, and the bonuses paid for it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_base::id::SittingId;

/// Someone who takes a study again on the service has several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    /// Their id, in small letters.
    pub person: String,
    /// The service's own for this submission. Empty if the export has none.
    pub id: String,
    pub status: SubmissionStatus,
    /// Whatever its status has become since.
    pub was_returned: bool,
    /// The code that they handed in, or what the service writes in place of one.
    pub code: String,
    pub completed_at: Option<Timestamp>,
    /// The export knew everyone who had come by then.
    pub as_of: Timestamp,
}

/// A submission only ever moves down this list, so an older export cannot take it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SubmissionStatus {
    Active,
    TimedOut,
    AwaitingReview,
    ScreenedOut,
    Rejected,
    Returned,
    Approved,
}

/// One line of a list of bonuses that was handed out to be paid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BonusPayment {
    /// `None` once the participant is erased.
    pub sitting: Option<SittingId>,
    pub round: u32,
    pub cents: i64,
    pub recorded_at: Timestamp,
    pub is_cancelled: bool,
}

impl Submission {
    /// Adds this to the `known` submissions of its person. One without an id is news of the one that counts.
    pub fn merge_into(self, known: &mut Vec<Self>) {
        let same = known.iter().position(|other| other.id == self.id && !self.id.is_empty());
        let unnamed = (0..known.len()).filter(|&at| self.id.is_empty() || known[at].id.is_empty());
        let Some(at) = same.or_else(|| unnamed.max_by_key(|&at| known[at].weight())) else {
            return known.push(self);
        };

        let old = known[at].clone();
        let (earlier, later) = if self.status >= old.status { (old, self) } else { (self, old) };
        known[at] = Self {
            id: later.id.max(earlier.id),
            was_returned: later.was_returned || earlier.was_returned,
            completed_at: later.completed_at.or(earlier.completed_at),
            as_of: later.as_of.max(earlier.as_of),
            ..later
        };
    }

    /// Of one person's, the one that decides on their pay. It was returned if any of them was.
    pub fn that_counts(own: &[Self]) -> Option<Self> {
        let counted = own.iter().max_by_key(|submission| submission.weight())?;
        Some(Self { was_returned: own.iter().any(|it| it.was_returned), ..counted.clone() })
    }

    fn weight(&self) -> (bool, SubmissionStatus) {
        (self.status.costs_money(), self.status)
    }
}

impl SubmissionStatus {
    pub const ALL: [Self; 7] = [
        Self::Approved,
        Self::AwaitingReview,
        Self::Returned,
        Self::TimedOut,
        Self::Rejected,
        Self::ScreenedOut,
        Self::Active,
    ];

    /// As Prolific words it.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Returned => "returned",
            Self::TimedOut => "timed-out",
            Self::Active => "active",
            Self::ScreenedOut => "screened out",
            Self::Rejected => "rejected",
            Self::AwaitingReview => "awaiting review",
            Self::Approved => "approved",
        }
    }

    /// Whether approving it would pay them now.
    pub fn can_be_approved(self) -> bool {
        self <= Self::AwaitingReview
    }

    /// Whether it is paid, or will be if nobody acts.
    pub fn costs_money(self) -> bool {
        matches!(self, Self::AwaitingReview | Self::Approved)
    }

    pub fn is_refused(self) -> bool {
        matches!(self, Self::Rejected | Self::ScreenedOut)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::SubmissionStatus::{Approved, AwaitingReview, Rejected, Returned, TimedOut};
    use super::*;

    /// Each is a submission's id and status, in the order in which they are imported.
    fn counted(news: &[(&str, SubmissionStatus)]) -> SubmissionStatus {
        let mut known = Vec::new();
        for &(id, status) in news {
            let submission = Submission {
                person: "ana".to_owned(),
                id: id.to_owned(),
                status,
                was_returned: status == Returned,
                code: String::new(),
                completed_at: None,
                as_of: Timestamp::UNIX_EPOCH,
            };
            submission.merge_into(&mut known);
        }
        Submission::that_counts(&known).unwrap().status
    }

    #[test]
    fn a_return_is_neither_missed_nor_undone_unless_they_are_paid_after_all() {
        for (news, status) in [
            (&[("s1", Returned), ("s1", Rejected)][..], Returned),
            (&[("s1", Returned), ("", AwaitingReview)], Returned),
            (&[("", AwaitingReview), ("s1", Returned)], Returned),
            (&[("s1", AwaitingReview), ("", Returned)], Returned),
            (&[("s1", AwaitingReview), ("s1", Returned), ("s2", TimedOut)], Returned),
            (&[("s1", Rejected), ("s1", TimedOut)], Rejected),
            (&[("s1", Returned), ("s2", AwaitingReview)], AwaitingReview),
            (&[("s1", Returned), ("s1", Approved)], Approved),
        ] {
            assert_eq!(counted(news), status, "{news:?}");
        }
    }

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]

        #[test]
        fn the_order_of_the_exports_makes_no_difference(mut news in prop::collection::vec(
            (prop::sample::select(&["s1", "s2", "s3"][..]), prop::sample::select(&SubmissionStatus::ALL[..])), 1..8
        )) {
            let status = counted(&news);
            news.reverse();
            prop_assert_eq!(counted(&news), status);
        }
    }
}
