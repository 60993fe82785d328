//! A group of participants: how they enter, how many, and whose answers count.

use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::counted;
use tacit_stats::stopping::{FIRST_VOTES, WeightedRule};

use super::{DateOrTime, fault_in};

const MAX_CODE_CHARS: usize = 64;
pub const MAX_LEASE_MINUTES: u32 = 60 * 24 * 30;
pub const MAX_BONUS: f64 = 10_000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Cohort {
    pub name: String,
    #[serde(skip_serializing_if = "is_people")]
    pub kind: CohortKind,
    pub entry: EntryMethod,
    /// How many finished, included sittings are wanted.
    pub quota: Option<u32>,
    pub opens: Option<DateOrTime>,
    pub closes: Option<DateOrTime>,
    /// How long an idle sitting keeps its place.
    pub lease_minutes: u32,
    /// How many sittings one network address may start, at once and then each hour; 0 for no limit.
    pub entries_per_hour: u32,
    /// This many failed attention checks exclude a sitting from analysis; 0 for never.
    pub exclude_after: u32,
    /// This many keep it off the approval list; 0 for never.
    pub withhold_after: u32,
    pub practice: bool,
    pub demographics: bool,
    /// One code for everyone. Without it each sitting has its own.
    pub completion_code: Option<String>,
    pub no_consent_code: Option<String>,
    /// Shown instead of the completion code after `withhold_after` failed checks.
    pub failed_checks_code: Option<String>,
    /// For each approved sitting, in currency units.
    pub bonus: Option<f64>,
    /// The query parameter that carries the recruitment id, if it is not the service's usual one.
    pub id_parameter: Option<String>,
    /// SONA's client-side completion URL.
    pub credit_url: Option<String>,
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
    Sona,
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
            bonus: None,
            id_parameter: None,
            credit_url: None,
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

    pub(crate) fn withholds(&self, failed_checks: u32) -> bool {
        self.panel.is_none() && self.withhold_after > 0 && failed_checks >= self.withhold_after
    }

    /// Its adaptive settings, if they weigh raters.
    pub fn weighing(&self) -> Option<AdaptiveSettings> {
        self.adaptive.filter(|adaptive| adaptive.weigh_raters)
    }

    pub(super) fn validate(&self) -> Result<()> {
        names::check("cohort", &self.name).map_err(fault_in("name"))?;
        let Some(fault) = self.fault() else { return Ok(()) };
        Err(Error::invalid(format!("cohort `{}`: {fault}", self.name)).in_field(fault.field()))
    }

    /// The first setting that cannot stand, apart from the name.
    pub fn fault(&self) -> Option<CohortFault> {
        self.fault_in_places()
            .or_else(|| self.fault_in_recruitment())
            .or_else(|| self.fault_in_adaptive())
            .or_else(|| self.fault_in_panel())
    }

    fn fault_in_places(&self) -> Option<CohortFault> {
        if self.kind == CohortKind::Model {
            Some(CohortFault::IsModel)
        } else if self.quota == Some(0) {
            Some(CohortFault::NoPlaces)
        } else if self.opens.zip(self.closes).is_some_and(|(opens, closes)| closes.end() <= opens.start()) {
            Some(CohortFault::ClosesBeforeOpening)
        } else {
            outside("lease_minutes", self.lease_minutes, 1..=MAX_LEASE_MINUTES)
        }
    }

    fn fault_in_recruitment(&self) -> Option<CohortFault> {
        let words = [
            ("completion_code", &self.completion_code),
            ("no_consent_code", &self.no_consent_code),
            ("failed_checks_code", &self.failed_checks_code),
            ("id_parameter", &self.id_parameter),
        ];
        for (field, word) in words {
            if let Some(word) = word
                && !is_plain(word)
            {
                return Some(CohortFault::NotPlain { field, word: word.clone() });
            }
        }

        if self.bonus.is_some_and(|bonus| !(0.0..=MAX_BONUS).contains(&bonus)) {
            Some(CohortFault::Bonus)
        } else if self.entry == EntryMethod::Prolific && self.completion_code.is_none() {
            Some(CohortFault::NoCompletionCode)
        } else if self.entry == EntryMethod::Sona && !self.credit_url.as_deref().is_some_and(is_credit_url) {
            Some(CohortFault::NoCreditUrl)
        } else {
            None
        }
    }

    fn fault_in_adaptive(&self) -> Option<CohortFault> {
        let adaptive = self.adaptive?;
        if !(0.0..=1.0).contains(&adaptive.reliability_share) {
            return Some(CohortFault::ReliabilityShare);
        }
        outside("max_votes", adaptive.max_votes, AdaptiveSettings::MAX_VOTES)
            .or_else(|| outside("items_per_form", adaptive.items_per_form?, AdaptiveSettings::ITEMS_PER_FORM))
    }

    fn fault_in_panel(&self) -> Option<CohortFault> {
        let panel = self.panel?;
        let usual = Self::default();
        if self.kind == CohortKind::People && self.entry != EntryMethod::Invitation {
            Some(CohortFault::PanelNotInvited)
        } else if self.adaptive.is_some() {
            Some(CohortFault::PanelIsAdaptive)
        } else if self.quota.is_some() {
            Some(CohortFault::PanelHasQuota)
        } else if ![0, usual.exclude_after].contains(&self.exclude_after) {
            Some(CohortFault::PanelHasCheckLimit { field: "exclude_after" })
        } else if ![0, usual.withhold_after].contains(&self.withhold_after) {
            Some(CohortFault::PanelHasCheckLimit { field: "withhold_after" })
        } else {
            let experts =
                || outside("experts_per_item", panel.experts_per_item?, PanelSettings::EXPERTS_PER_ITEM);
            experts().or_else(|| outside("common_items", panel.common_items?, PanelSettings::COMMON_ITEMS))
        }
    }
}

/// What is wrong with a cohort's settings. It is displayed in the words of a study's file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CohortFault {
    #[error("a study's file lists no models. Have one sit the study with `tacit sit`.")]
    IsModel,
    #[error("`quota` is 0. Remove it for no limit, or pause the study to stop entries.")]
    NoPlaces,
    #[error("`closes` must come after `opens`.")]
    ClosesBeforeOpening,
    #[error("`{field}` must be from {} to {}.", range.start(), range.end())]
    OutOfRange { field: &'static str, range: RangeInclusive<u32> },
    #[error("`{word}` must be 1 to {MAX_CODE_CHARS} letters, digits, `-` or `_`.")]
    NotPlain { field: &'static str, word: String },
    #[error("`bonus` must be from 0 to {MAX_BONUS}, in currency units such as 1.50.")]
    Bonus,
    #[error("`reliability_share` must be from 0 to 1, such as 0.1.")]
    ReliabilityShare,
    #[error("Prolific needs a `completion_code`. Copy it from the study's page there.")]
    NoCompletionCode,
    #[error("SONA needs a `credit_url`: its client-side completion URL, from https:// to survey_code=XXXX.")]
    NoCreditUrl,
    #[error("a panel's experts come back by their personal links. Set `entry = \"invitation\"`.")]
    PanelNotInvited,
    #[error(
        "a panel's shares are dealt out in advance, so it cannot be `adaptive` too. Remove one of the two."
    )]
    PanelIsAdaptive,
    #[error("a panel is everyone whom you invite, so it has no `quota`. Remove that.")]
    PanelHasQuota,
    #[error(
        "on a panel no number of failed checks decides anything: you see them, and decide. Remove `{field}`."
    )]
    PanelHasCheckLimit { field: &'static str },
}

impl CohortFault {
    /// The key of the setting at fault.
    pub fn field(&self) -> &'static str {
        match self {
            Self::IsModel => "kind",
            Self::NoPlaces | Self::PanelHasQuota => "quota",
            Self::PanelNotInvited => "entry",
            Self::PanelIsAdaptive => "adaptive",
            Self::ClosesBeforeOpening => "closes",
            Self::OutOfRange { field, .. }
            | Self::NotPlain { field, .. }
            | Self::PanelHasCheckLimit { field } => field,
            Self::Bonus => "bonus",
            Self::ReliabilityShare => "reliability_share",
            Self::NoCompletionCode => "completion_code",
            Self::NoCreditUrl => "credit_url",
        }
    }
}

fn outside(field: &'static str, value: u32, range: RangeInclusive<u32>) -> Option<CohortFault> {
    if range.contains(&value) { None } else { Some(CohortFault::OutOfRange { field, range }) }
}

fn is_plain(word: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    (1..=MAX_CODE_CHARS).contains(&word.len()) && word.chars().all(is_allowed)
}

fn is_credit_url(url: &str) -> bool {
    url.starts_with("https://")
        && url.contains("survey_code=")
        && url.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_usual_reliability_share(share: &f64) -> bool {
    *share == WeightedRule::RELIABILITY_SHARE
}

fn is_people(kind: &CohortKind) -> bool {
    *kind == CohortKind::People
}
