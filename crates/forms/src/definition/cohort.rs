//! A group of participants: how they enter, how many, and whose answers count.

mod entry;
mod faults;

use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_base::text::words::counted;
use tacit_stats::stopping::{FIRST_VOTES, WeightedRule};

pub use self::entry::{EntryMethod, PROLIFIC_REVIEW_DAYS};
pub use self::faults::CohortFault;
use super::DateOrTime;

pub const MAX_LEASE_MINUTES: u32 = 60 * 24 * 30;
/// Of base pay too.
pub const MAX_BONUS: f64 = 10_000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Cohort {
    pub name: String,
    #[serde(skip_serializing_if = "is_people")]
    pub kind: CohortKind,
    pub entry: EntryMethod,
    /// How many finished, included sittings are wanted. It turns nobody away whom a service has given a place.
    pub quota: Option<u32>,
    pub opens: Option<DateOrTime>,
    pub closes: Option<DateOrTime>,
    /// How long an idle sitting keeps its place.
    pub lease_minutes: u32,
    /// How many sittings one network address may start, at once and then each hour; 0 for no limit.
    pub entries_per_hour: u32,
    /// This many failed attention checks exclude a sitting from analysis; 0 for never.
    pub exclude_after: u32,
    /// This many keep it off the approval list; 0 for never. Only the kinds that its service allows count.
    pub withhold_after: u32,
    pub practice: bool,
    pub demographics: bool,
    /// One code for everyone. Without it each sitting has its own.
    pub completion_code: Option<String>,
    pub no_consent_code: Option<String>,
    /// Shown instead of the completion code after `withhold_after` failed checks.
    pub failed_checks_code: Option<String>,
    /// For someone who cannot take part, or could not finish.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turned_away_code: Option<String>,
    /// What each participant is promised, in currency units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pay: Option<f64>,
    /// Three capitals, such as `GBP`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// For each approved sitting, in currency units.
    pub bonus: Option<f64>,
    /// The query parameter that carries the recruitment id, if it is not the service's usual one.
    pub id_parameter: Option<String>,
    /// SONA's client-side completion URL.
    pub credit_url: Option<String>,
    /// Where someone who has finished is led. `{code}` and `{id}` are filled in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_url: Option<String>,
    /// Likewise, for everyone else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_url: Option<String>,
    /// Settled items are no longer asked, and each participant gets a form drawn from the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptive: Option<AdaptiveSettings>,
    /// Each invited expert works through a share of the items, form after form, as one rater.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub panel: Option<PanelSettings>,
}

/// With neither setting, every expert judges every item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table such as {} or { experts_per_item = 2 }")]
pub struct PanelSettings {
    /// How many judge each item outside the common part.
    pub experts_per_item: Option<u32>,
    /// How many items all of them judge.
    pub common_items: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table such as { max_votes = 10 }")]
pub struct AdaptiveSettings {
    /// The most that an item gets, which is what fixed forms would give every item.
    pub max_votes: u32,
    /// Without it, as many as the longest published form has.
    pub items_per_form: Option<u32>,
    /// Go on with an item for as long as it could end in a tie.
    pub keep_ties: bool,
    /// Settle an item once its true label is nearly certain, given how each rater errs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weigh_raters: bool,
    /// Where raters are weighed, the share of the items that get four votes whatever they say.
    #[serde(skip_serializing_if = "is_usual_reliability_share")]
    pub reliability_share: f64,
}

impl Default for Cohort {
    fn default() -> Self {
        Self {
            name: String::new(),
            kind: CohortKind::People,
            entry: EntryMethod::Open,
            quota: None,
            opens: None,
            closes: None,
            lease_minutes: 60,
            entries_per_hour: 1000,
            exclude_after: 1,
            withhold_after: 2,
            practice: false,
            demographics: false,
            completion_code: None,
            no_consent_code: None,
            failed_checks_code: None,
            turned_away_code: None,
            pay: None,
            currency: None,
            bonus: None,
            id_parameter: None,
            credit_url: None,
            return_url: None,
            exit_url: None,
            adaptive: None,
            panel: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CohortKind {
    #[default]
    People,
    /// Made-up answers, for examples and rehearsals. In a report only when named, and labelled.
    Simulated,
    /// A model's sittings. Likewise in a report only when named, and never in a study's file.
    Model,
}

/// A section that only some cohorts get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtraSection {
    Practice,
    Demographics,
}

impl CohortKind {
    /// What one of its raters is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::People => "participant",
            Self::Simulated => "simulated participant",
            Self::Model => "model sitting",
        }
    }
}

impl Default for AdaptiveSettings {
    fn default() -> Self {
        Self {
            max_votes: 10,
            items_per_form: None,
            keep_ties: false,
            weigh_raters: false,
            reliability_share: WeightedRule::RELIABILITY_SHARE,
        }
    }
}

impl AdaptiveSettings {
    pub const MAX_VOTES: RangeInclusive<u32> = FIRST_VOTES..=WeightedRule::MAX_CAP;
    pub const ITEMS_PER_FORM: RangeInclusive<u32> = 1..=1000;
}

impl PanelSettings {
    pub const MAX_EXPERTS: usize = 100;
    pub const EXPERTS_PER_ITEM: RangeInclusive<u32> = 1..=Self::MAX_EXPERTS as u32;
    pub const COMMON_ITEMS: RangeInclusive<u32> = 1..=1_000_000;

    /// How many judge each item outside the common part. `None` if all do.
    pub fn overlap(self) -> Option<usize> {
        let beside_common_part = self.common_items.map(|_| 1);
        self.experts_per_item.or(beside_common_part).map(|experts| experts as usize)
    }

    /// Who judges what, as in "each item goes to 2 experts".
    pub fn in_words(self) -> String {
        let Some(overlap) = self.overlap() else { return "every expert gets every item".to_owned() };
        let experts = counted(overlap, "expert");
        match self.common_items {
            Some(common) => {
                format!(
                    "every expert gets the same {}, and each other goes to {experts}",
                    counted(common as usize, "item")
                )
            }
            None => format!("each item goes to {experts}"),
        }
    }
}

impl Cohort {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Whether everyone in it enters by the same link.
    pub fn has_shared_link(&self) -> bool {
        self.kind == CohortKind::People && self.entry != EntryMethod::Invitation
    }

    pub fn extras(&self) -> Vec<ExtraSection> {
        let wanted =
            [(self.practice, ExtraSection::Practice), (self.demographics, ExtraSection::Demographics)];
        wanted.into_iter().filter_map(|(wanted, extra)| wanted.then_some(extra)).collect()
    }

    /// A sitting last seen at this time or before has lost its place.
    pub fn idle_since(&self, now: Timestamp) -> Timestamp {
        now.checked_sub(SignedDuration::from_mins(self.lease_minutes.into())).unwrap_or(Timestamp::MIN)
    }

    /// How many failed checks exclude someone, if any number does. An expert's weeks of work are for the
    /// organiser to judge.
    pub fn exclusion_limit(&self) -> Option<u32> {
        (self.panel.is_none() && self.exclude_after > 0).then_some(self.exclude_after)
    }

    pub fn excludes(&self, failed_checks: u32) -> bool {
        self.exclusion_limit().is_some_and(|limit| failed_checks >= limit)
    }

    /// How many failed checks hold back payment, if any number does.
    pub fn withholding_limit(&self) -> Option<u32> {
        (self.panel.is_none() && self.withhold_after > 0).then_some(self.withhold_after)
    }

    /// The quota, unless the service counts the places itself.
    pub fn own_places(&self) -> Option<u32> {
        self.quota.filter(|_| !self.entry.counts_places())
    }

    /// Whether its participants expect money or credit.
    pub fn is_paid(&self) -> bool {
        let has_money = self.pay.or(self.bonus).is_some_and(|amount| amount > 0.0);
        self.kind == CohortKind::People && (self.is_from_a_site() || has_money)
    }

    /// Whether a site sends its participants, and expects them back.
    pub fn is_from_a_site(&self) -> bool {
        !matches!(self.entry, EntryMethod::Open | EntryMethod::Invitation) || self.return_url.is_some()
    }

    /// An amount in its currency, as in "1.50 GBP".
    pub fn money(&self, amount: f64) -> String {
        money(amount, self.currency.as_deref())
    }

    /// Its adaptive settings, if they weigh raters.
    pub fn weighing(&self) -> Option<AdaptiveSettings> {
        self.adaptive.filter(|adaptive| adaptive.weigh_raters)
    }
}

/// `None` for a time so short that it would be shown as 0.0 minutes.
pub fn hourly_pay(pay: f64, minutes: f64) -> Option<f64> {
    (minutes >= 0.05).then(|| pay * 60.0 / minutes)
}

/// As in "1.50 GBP", or "1.50" if the currency is not stated.
pub fn money(amount: f64, currency: Option<&str>) -> String {
    format!("{:.2} {}", amount.abs(), currency.unwrap_or_default()).trim_end().to_owned()
}

fn is_usual_reliability_share(share: &f64) -> bool {
    *share == WeightedRule::RELIABILITY_SHARE
}

fn is_people(kind: &CohortKind) -> bool {
    *kind == CohortKind::People
}
