//! How people enter a cohort, and the rules of the services that send them.

use serde::{Deserialize, Serialize};

/// Prolific approves and pays a submission that nobody has reviewed by then.
pub const PROLIFIC_REVIEW_DAYS: i64 = 21;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryMethod {
    /// Anyone with the link.
    #[default]
    Open,
    /// A personal link for each person.
    Invitation,
    /// Participants type the id that their crowd platform gave them.
    WorkerId,
    Prolific,
    /// CloudResearch Connect.
    Connect,
    Sona,
}

impl EntryMethod {
    /// The name of the service, if Tacit knows which it is.
    pub fn service(self) -> Option<&'static str> {
        match self {
            Self::Prolific => Some("Prolific"),
            Self::Connect => Some("CloudResearch Connect"),
            Self::Sona => Some("SONA"),
            Self::Open | Self::Invitation | Self::WorkerId => None,
        }
    }

    /// How people were reached, to follow "recruited".
    pub fn in_words(self) -> String {
        match (self.service(), self) {
            (Some(service), _) => format!("on {service}"),
            (None, Self::Invitation) => "by personal invitation".to_owned(),
            (None, Self::WorkerId) => "on a crowd platform".to_owned(),
            (None, _) => "by an open link".to_owned(),
        }
    }

    /// Whether the service sends only as many people as it has places, and refills one that is given up.
    pub fn counts_places(self) -> bool {
        matches!(self, Self::Prolific | Self::Connect)
    }

    /// Whether someone who takes too long loses their place and their pay.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Prolific | Self::Connect | Self::WorkerId)
    }

    /// Whether only instructed attention checks may be held against someone's pay.
    pub fn allows_only_instructed_checks(self) -> bool {
        self == Self::Prolific
    }

    /// The least that the service lets a study pay for an hour.
    pub fn least_hourly_pay(self, currency: &str) -> Option<f64> {
        match (self, currency) {
            (Self::Prolific, "GBP") => Some(6.0),
            (Self::Prolific, "USD") => Some(8.0),
            (Self::Connect, "USD") => Some(7.5),
            _ => None,
        }
    }
}
