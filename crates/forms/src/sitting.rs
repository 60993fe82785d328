//! One person's go at one form, and how it stands for analysis and for payment.

use jiff::Timestamp;
use tacit_base::id::{CohortId, ExpertId, FormId, SittingId};

use crate::definition::{Cohort, ExtraSection};
use crate::form::FormKey;
use crate::observations::Standing;

#[derive(Clone, Debug, PartialEq)]
pub struct Sitting {
    pub id: SittingId,
    pub cohort: CohortId,
    pub form: FormId,
    /// An expert on a panel has a sitting for each form. They all have the same pseudonym, code and review.
    pub expert: Option<ExpertId>,
    /// Which of its participant's sittings it is, counted from 1.
    pub part: u32,
    /// The secret part of the participant's own link.
    pub token: String,
    /// Names the participant in exports and reports.
    pub pseudonym: String,
    /// A digest of the consent text that was agreed to. Empty for a simulated or imported sitting.
    pub consent_version: String,
    /// Fixed at the start, so that a change to the cohort moves nobody's pages.
    pub extras: Vec<ExtraSection>,
    /// The completion code, unless the cohort has one for everyone.
    pub own_code: String,
    /// The code on its last page, which no later setting or decision changes. A simulated or imported
    /// sitting was shown none.
    pub shown_code: Option<String>,
    pub started_at: Timestamp,
    pub last_seen_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub withdrawn_at: Option<Timestamp>,
    /// The first page that is not yet answered.
    pub page: usize,
    pub failed_checks: u32,
    /// How many of those said which answer to choose.
    pub failed_instructed: u32,
    /// The ids of those checks. Unlike their number, they are erased on withdrawal.
    pub failed_questions: Vec<String>,
    /// The recruitment service says that they gave their place back.
    pub is_returned: bool,
    /// It had a recruitment id, which is deleted.
    pub is_id_purged: bool,
    pub review: Review,
}

/// What the organiser decided. `None` leaves it to the cohort's rule.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    pub include: Option<bool>,
    /// For `include`.
    pub reason: String,
    pub approve: Option<bool>,
    pub bonus: Option<f64>,
}

/// Stands between the pseudonym and the part in a later sitting's name.
const PART_MARK: char = '.';

/// The pseudonym in a [`Sitting::name`].
pub fn pseudonym_in(name: &str) -> &str {
    name.split_once(PART_MARK).map_or(name, |(pseudonym, _)| pseudonym)
}

impl Sitting {
    /// Tells it from every other sitting. A participant's first goes by their pseudonym.
    pub fn name(&self) -> String {
        match self.part {
            1 => self.pseudonym.clone(),
            part => format!("{}{PART_MARK}{part}", self.pseudonym),
        }
    }

    /// Whether the answers can count as they are. An expert's do from the first page on.
    pub fn is_countable(&self) -> bool {
        self.finished_at.is_some() || self.expert.is_some()
    }

    /// `failed` are the ids of the checks in `key` that were answered wrongly.
    pub fn mark(&mut self, key: &FormKey, failed: Vec<String>) {
        let is_instructed = |id: &&String| key.subjects.get(*id).is_some_and(|it| it.is_instructed_check());
        self.failed_checks = failed.len() as u32;
        self.failed_instructed = failed.iter().filter(is_instructed).count() as u32;
        self.failed_questions = failed;
    }

    pub fn standing(&self, cohort: &Cohort) -> Standing {
        let reason = || self.review.reason.clone();
        match self.review.include {
            _ if self.withdrawn_at.is_some() => Standing::Withdrawn,
            None | Some(false) if self.is_returned => Standing::Returned,
            Some(false) => Standing::ExcludedByOrganiser { reason: reason() },
            _ if !self.is_countable() => Standing::Unfinished,
            Some(true) => Standing::IncludedByOrganiser { reason: reason() },
            None if cohort.excludes(self.failed_checks) => Standing::FailedChecks,
            None => Standing::Included,
        }
    }

    /// Whether it was returned, and neither they nor the organiser have said what that means.
    pub fn may_have_withdrawn(&self) -> bool {
        self.is_returned && self.withdrawn_at.is_none() && self.review.include.is_none()
    }

    /// Whether the sitting counts towards the quota. One that timed out may still come back and finish.
    pub fn holds_place(&self, cohort: &Cohort, now: Timestamp) -> bool {
        match self.standing(cohort) {
            Standing::Unfinished => self.last_seen_at > cohort.idle_since(now),
            standing => standing.is_included(),
        }
    }

    /// Payment is for work done, so neither exclusion from analysis nor withdrawal changes it.
    pub fn is_approved(&self, cohort: &Cohort) -> bool {
        self.review.approve.unwrap_or(self.finished_at.is_some() && !self.has_failed_too_many(cohort))
    }

    /// Whether the checks that may be held against their pay reach the cohort's limit.
    pub fn has_failed_too_many(&self, cohort: &Cohort) -> bool {
        let failed = if cohort.entry.allows_only_instructed_checks() {
            self.failed_instructed
        } else {
            self.failed_checks
        };
        cohort.withholding_limit().is_some_and(|limit| failed >= limit)
    }

    /// Refused payment, by the organiser or for failed checks. Someone who has only not finished is not.
    pub fn is_held_back(&self, cohort: &Cohort) -> bool {
        let is_decided = self.review.approve.is_some() || self.finished_at.is_some();
        is_decided && !self.is_approved(cohort)
    }

    /// A bonus of their own can pay someone for part of the work. It waits while they are held back.
    pub fn bonus(&self, cohort: &Cohort) -> Option<f64> {
        if self.is_held_back(cohort) {
            return None;
        }
        let usual = cohort.bonus.filter(|_| self.is_approved(cohort));
        self.review.bonus.or(usual).filter(|&bonus| bonus > 0.0)
    }

    /// `None` until the sitting is finished.
    pub fn completion_code<'a>(&'a self, cohort: &'a Cohort) -> Option<&'a str> {
        self.finished_at.map(|_| self.code(cohort))
    }

    /// The completion code that it was shown, or else the one that it would get now.
    pub fn code<'a>(&'a self, cohort: &'a Cohort) -> &'a str {
        let failed = cohort.failed_checks_code.as_deref().filter(|_| self.is_held_back(cohort));
        let due = failed.or(cohort.completion_code.as_deref()).unwrap_or(&self.own_code);
        self.shown_code.as_deref().unwrap_or(due)
    }

    /// How long the participant took. `None` for an expert too, since days may lie between two pages.
    pub fn seconds(&self) -> Option<f64> {
        self.seconds_on_form().filter(|_| self.expert.is_none())
    }

    /// `None` until it is finished, and for one imported from a tool that tells only when it ended.
    pub fn seconds_on_form(&self) -> Option<f64> {
        let is_untimed = self.consent_version.is_empty() && self.finished_at == Some(self.started_at);
        let finished = self.finished_at.filter(|_| !is_untimed)?;
        Some(finished.duration_since(self.started_at).as_secs_f64())
    }
}
