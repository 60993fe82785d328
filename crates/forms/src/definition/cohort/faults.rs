//! The settings that a cohort cannot have.

use std::ops::RangeInclusive;

use tacit_base::error::{Error, Result};
use tacit_base::text::names;

use super::{AdaptiveSettings, Cohort, CohortKind, EntryMethod, MAX_BONUS, MAX_LEASE_MINUTES, PanelSettings};
use crate::definition::fault_in;

const MAX_CODE_CHARS: usize = 64;
const MAX_ADDRESS_CHARS: usize = 2_000;

impl Cohort {
    pub(in crate::definition) fn validate(&self) -> Result<()> {
        names::check("cohort", &self.name).map_err(fault_in("name"))?;
        let Some(fault) = self.fault() else { return Ok(()) };
        Err(Error::invalid(format!("cohort `{}`: {fault}", self.name)).in_field(fault.field()))
    }

    /// The first setting that cannot stand, apart from the name.
    pub fn fault(&self) -> Option<CohortFault> {
        self.fault_in_places()
            .or_else(|| self.fault_in_recruitment())
            .or_else(|| self.fault_in_pay())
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
            ("turned_away_code", &self.turned_away_code),
            ("id_parameter", &self.id_parameter),
        ];
        for (field, word) in words {
            if let Some(word) = word
                && !is_plain(word)
            {
                return Some(CohortFault::NotPlain { field, word: word.clone() });
            }
        }

        for (field, address) in [("return_url", &self.return_url), ("exit_url", &self.exit_url)] {
            match address {
                Some(address) if !is_address(address) => return Some(CohortFault::NotAnAddress { field }),
                Some(_) if matches!(self.entry, EntryMethod::Prolific | EntryMethod::Sona) => {
                    return Some(CohortFault::NeedlessAddress { field });
                }
                _ => {}
            }
        }

        match self.entry {
            EntryMethod::Prolific if self.completion_code.is_none() => Some(CohortFault::NoCompletionCode),
            EntryMethod::Connect if self.completion_code.is_none() && self.return_url.is_none() => {
                Some(CohortFault::NoWayToConnect)
            }
            EntryMethod::Sona if !self.credit_url.as_deref().is_some_and(is_credit_url) => {
                Some(CohortFault::NoCreditUrl)
            }
            _ => None,
        }
    }

    fn fault_in_pay(&self) -> Option<CohortFault> {
        for (field, amount) in [("pay", self.pay), ("bonus", self.bonus)] {
            if amount.is_some_and(|amount| !(0.0..=MAX_BONUS).contains(&amount)) {
                return Some(CohortFault::Amount { field });
            }
        }
        let is_code = |code: &str| code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_sound = self.currency.as_deref().map_or(self.pay.is_none(), is_code);
        (!is_sound).then_some(CohortFault::Currency)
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
    #[error("`{field}` must be from 0 to {MAX_BONUS}, in currency units such as 1.50.")]
    Amount { field: &'static str },
    #[error("give the `currency` of the pay as three capitals, such as GBP or USD.")]
    Currency,
    #[error(
        "`{field}` must be an address from https:// on, without spaces, of up to {MAX_ADDRESS_CHARS} characters."
    )]
    NotAnAddress { field: &'static str },
    #[error("Tacit knows the way back to this service. Remove `{field}`.")]
    NeedlessAddress { field: &'static str },
    #[error("Connect needs the project's `completion_code`, or its redirect URL as `return_url`.")]
    NoWayToConnect,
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
            | Self::Amount { field }
            | Self::NotAnAddress { field }
            | Self::NeedlessAddress { field }
            | Self::PanelHasCheckLimit { field } => field,
            Self::Currency => "currency",
            Self::ReliabilityShare => "reliability_share",
            Self::NoCompletionCode | Self::NoWayToConnect => "completion_code",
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

fn is_address(url: &str) -> bool {
    let has_host = url.strip_prefix("https://").is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    has_host && url.len() <= MAX_ADDRESS_CHARS && url.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_credit_url(url: &str) -> bool {
    is_address(url) && url.contains("survey_code=")
}
