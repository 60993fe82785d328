//! What a recruitment service says of one person's work.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_base::id::SittingId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    /// Their id, in small letters.
    pub person: String,
    /// The service's own for this submission. Empty if the export has none.
    pub id: String,
    pub status: SubmissionStatus,
    /// The code that they handed in, or what the service writes in place of one.
    pub code: String,
    pub completed_at: Option<Timestamp>,
    /// The export knew everyone who had come by then.
    pub as_of: Timestamp,
}

/// Of one person's several submissions, the last in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SubmissionStatus {
    Returned,
    TimedOut,
    Active,
    ScreenedOut,
    Rejected,
    AwaitingReview,
    Approved,
}

/// One line of a list of bonuses that was handed out to be paid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BonusPayment {
    pub sitting: SittingId,
    pub round: u32,
    pub cents: i64,
    pub recorded_at: Timestamp,
    pub is_cancelled: bool,
}

impl Submission {
    /// Whether it counts in place of what is known of that person, which a later export may have said.
    pub fn replaces(&self, known: &Self) -> bool {
        if self.id != known.id {
            return self.status >= known.status;
        }
        match (known.status, self.status) {
            (known, new) if known == new => true,
            (SubmissionStatus::Approved, _) | (_, SubmissionStatus::Active) => false,
            (SubmissionStatus::Returned | SubmissionStatus::Rejected, SubmissionStatus::AwaitingReview) => {
                false
            }
            (SubmissionStatus::Returned, SubmissionStatus::TimedOut) => false,
            _ => true,
        }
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
        matches!(self, Self::AwaitingReview | Self::TimedOut | Self::Active)
    }
}
