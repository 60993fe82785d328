//! A group of participants: how they enter, how many, and whose answers count.

use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_base::text::names;
use tacit_stats::stopping::FIRST_VOTES;

use super::DateOrTime;
use crate::form::ExtraSection;
use crate::observations::CohortKind;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table such as { max_votes = 10 }")]
pub struct AdaptiveSettings {
    /// The most that an item gets, which is what fixed forms would give every item.
    pub max_votes: u32,
    /// Without it, as many as the longest published form has.
    pub items_per_form: Option<u32>,
    /// Go on with an item for as long as it could end in a tie.
    pub keep_ties: bool,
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
        }
    }
}

impl Default for AdaptiveSettings {
    fn default() -> Self {
        Self { max_votes: 10, items_per_form: None, keep_ties: false }
    }
}

impl AdaptiveSettings {
    pub const MAX_VOTES: RangeInclusive<u32> = FIRST_VOTES..=200;
    pub const ITEMS_PER_FORM: RangeInclusive<u32> = 1..=1000;

    fn fault(self) -> Option<String> {
        let outside = |key: &str, value: u32, range: RangeInclusive<u32>| {
            (!range.contains(&value))
                .then(|| format!("`{key}` must be from {} to {}.", range.start(), range.end()))
        };
        outside("max_votes", self.max_votes, Self::MAX_VOTES)
            .or_else(|| outside("items_per_form", self.items_per_form?, Self::ITEMS_PER_FORM))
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

    pub fn excludes(&self, failed_checks: u32) -> bool {
        self.exclude_after > 0 && failed_checks >= self.exclude_after
    }

    pub fn withholds(&self, failed_checks: u32) -> bool {
        self.withhold_after > 0 && failed_checks >= self.withhold_after
    }

    pub(super) fn find_fault(&self) -> Result<(), String> {
        names::check("cohort", &self.name)?;
        let fault =
            self.fault_in_places().or_else(|| self.fault_in_recruitment()).or_else(|| self.adaptive?.fault());
        fault.map_or(Ok(()), |fault| Err(format!("cohort `{}`: {fault}", self.name)))
    }

    fn fault_in_places(&self) -> Option<String> {
        if self.kind == CohortKind::Model {
            Some("a study's file lists no models. Have one sit the study with `tacit sit`.".to_owned())
        } else if self.quota == Some(0) {
            Some("`quota` is 0. Remove it for no limit, or pause the study to stop entries.".to_owned())
        } else if !(1..=MAX_LEASE_MINUTES).contains(&self.lease_minutes) {
            Some(format!("`lease_minutes` must be from 1 to {MAX_LEASE_MINUTES}."))
        } else if self.opens.zip(self.closes).is_some_and(|(opens, closes)| closes.end() <= opens.start()) {
            Some("`closes` must come after `opens`.".to_owned())
        } else {
            None
        }
    }

    fn fault_in_recruitment(&self) -> Option<String> {
        let is_plain = |word: &&String| {
            (1..=MAX_CODE_CHARS).contains(&word.len())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        };
        let words =
            [&self.completion_code, &self.no_consent_code, &self.failed_checks_code, &self.id_parameter];
        let has_credit_url = self.credit_url.as_ref().is_some_and(|url| {
            url.starts_with("https://")
                && url.contains("survey_code=")
                && url.bytes().all(|byte| byte.is_ascii_graphic())
        });
        if let Some(word) = words.into_iter().flatten().find(|word| !is_plain(word)) {
            Some(format!("`{word}` must be 1 to {MAX_CODE_CHARS} letters, digits, `-` or `_`."))
        } else if self.bonus.is_some_and(|bonus| !(0.0..=MAX_BONUS).contains(&bonus)) {
            Some(format!("`bonus` must be from 0 to {MAX_BONUS}, in currency units such as 1.50."))
        } else if self.entry == EntryMethod::Prolific && self.completion_code.is_none() {
            Some("Prolific needs a `completion_code`. Copy it from the study's page there.".to_owned())
        } else if self.entry == EntryMethod::Sona && !has_credit_url {
            Some("SONA needs a `credit_url`: its client-side completion URL, from https:// to survey_code=XXXX.".to_owned())
        } else {
            None
        }
    }
}

fn is_people(kind: &CohortKind) -> bool {
    *kind == CohortKind::People
}
