//! Where leaving things as they are would pay the wrong people, or leave the right ones unpaid.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tacit_base::text::words::{counted, quoted};
use tacit_forms::definition::{EntryMethod, PROLIFIC_REVIEW_DAYS, StudyState};
use tacit_forms::sitting::Sitting;
use tacit_forms::submission::{Submission, SubmissionStatus};
use tacit_store::studies::cohorts::StoredCohort;

use super::{Payment, ServiceRecord, cents};

/// Something for the organiser to look at or do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PaymentAction {
    pub id: String,
    /// `None` for someone who has no sitting.
    pub participant: Option<String>,
    /// A word for scripts.
    pub case: &'static str,
    pub found: String,
    pub to_do: &'static str,
    /// When the service pays them by itself.
    pub deadline: Option<Timestamp>,
}

/// A kind of finding, with what to do about it.
#[derive(Clone, Copy)]
struct Case(&'static str, &'static str);

const HELD_BACK: Case = Case(
    "held_back",
    "Reject the submission on Prolific, or ask them to return it, before the deadline. Otherwise Prolific pays them.",
);
const HELD_BACK_ELSEWHERE: Case = Case(
    "held_back",
    "Refuse their pay or credit on the site that sent them, and tell them why. Or approve them here.",
);
const PAID_ANYWAY: Case =
    Case("paid_anyway", "Nothing can be done there. Approve them here, so that both agree.");
const NOT_DONE: Case = Case(
    "not_done",
    "Ask them what happened, and to return the submission if they did not do the study. Otherwise Prolific pays them.",
);
const PAID_NOT_DONE: Case =
    Case("paid_not_done", "Nothing can be done there. They have no answers that count.");
const RETURNED: Case =
    Case("returned", "Ask whether they meant to withdraw. If so, erase them. If not, include the sitting.");
const UNPAID: Case =
    Case("unpaid", "Prolific does not pay for it. Set their sitting's bonus to all that they are due.");
const PAID_TWICE: Case = Case(
    "paid_twice",
    "If that bonus stood in for their pay, they get it twice. If not, approve them on Prolific by hand.",
);
const TIMED_OUT: Case =
    Case("timed_out", "Prolific never pays this by itself. Approve it there: it is on the approval list.");
const REJECTED: Case = Case(
    "rejected",
    "If that was a mistake, take it back on Prolific. If not, hold their payment back here too.",
);
const OTHER_CODE: Case = Case("other_code", "They did the work, so approve them all the same.");
const NOT_IN_EXPORT: Case = Case(
    "not_in_export",
    "They are on no list. If another Prolific study sent them, import its export too. If it was a test, erase it.",
);
const CUT_OFF: Case =
    Case("cut_off", "Set their sitting's bonus to pay for the time that they spent, or to 0.");
const OVERPAID: Case = Case("overpaid", "Nothing more goes on a list until they are due more than that.");

impl Case {
    fn found(self, found: impl Into<String>) -> PaymentAction {
        let Self(case, to_do) = self;
        PaymentAction {
            id: String::new(),
            participant: None,
            case,
            found: found.into(),
            to_do,
            deadline: None,
        }
    }
}

impl PaymentAction {
    /// Deadlines come first, the nearest at the top.
    pub(super) fn urgency(&self) -> (Timestamp, &'static str, String) {
        (self.deadline.unwrap_or(Timestamp::MAX), self.case, self.id.clone())
    }
}

/// Of a submission by someone who has no sitting in the cohort.
pub(super) fn about_stranger(submission: &Submission, now: Timestamp) -> Option<PaymentAction> {
    let action = without_work(submission, "They never started here, or were erased", now)?;
    Some(PaymentAction { id: submission.person.clone(), ..action })
}

/// All that is known of someone who started.
pub(super) struct Account<'a> {
    pub payment: &'a Payment,
    pub sitting: &'a Sitting,
    pub cohort: &'a StoredCohort,
    pub record: ServiceRecord<'a>,
    pub now: Timestamp,
}

impl Account<'_> {
    pub fn actions(&self) -> impl Iterator<Item = PaymentAction> {
        let found = match self.record {
            ServiceRecord::Purged => [None, None],
            _ => [self.about_pay(), self.overpaid()],
        };
        found.into_iter().flatten().map(|action| PaymentAction {
            id: self.payment.id.clone(),
            participant: Some(self.payment.participant.clone()),
            ..action
        })
    }

    fn about_pay(&self) -> Option<PaymentAction> {
        let Self { sitting, payment, .. } = self;
        let has_finished = sitting.finished_at.is_some();
        if matches!(self.record, ServiceRecord::Absent) {
            let matters = has_finished || payment.bonus.is_some();
            return matters.then(|| NOT_IN_EXPORT.found("They are not in Prolific's export."));
        }
        if has_finished && sitting.may_have_withdrawn() {
            return Some(RETURNED.found("They finished, and then returned the submission."));
        }

        let submission = self.record.submission();
        if sitting.is_held_back(&self.cohort.settings) {
            self.held_back()
        } else if payment.approved {
            self.approved(submission?)
        } else {
            // Whom the service pays needs no bonus for their time.
            let is_paid_there =
                submission.and_then(|it| without_work(it, "They did not finish here", self.now));
            is_paid_there.or_else(|| self.cut_off())
        }
    }

    fn held_back(&self) -> Option<PaymentAction> {
        let settings = &self.cohort.settings;
        let why = self.why_held_back();
        if settings.entry != EntryMethod::Prolific {
            return settings.is_from_a_site().then(|| HELD_BACK_ELSEWHERE.found(format!("{why}.")));
        }

        let finished = self.sitting.finished_at;
        let handed_in = match self.record.submission().map(|it| (it.status, it.completed_at)) {
            Some((SubmissionStatus::Approved, _)) => {
                return Some(PAID_ANYWAY.found(format!("{why}, but Prolific has paid them.")));
            }
            Some((SubmissionStatus::AwaitingReview, at)) => {
                at.or(finished).unwrap_or(self.sitting.last_seen_at)
            }
            Some((SubmissionStatus::Active, _)) | None => finished?,
            Some(_) => return None,
        };
        let deadline = paid_by_itself(handed_in);
        Some(match self.now < deadline {
            true => PaymentAction { deadline: Some(deadline), ..HELD_BACK.found(format!("{why}.")) },
            false => {
                PAID_ANYWAY.found(format!("{why}. Unless you rejected them in time, Prolific has paid them."))
            }
        })
    }

    fn why_held_back(&self) -> String {
        let Self { sitting, cohort, .. } = self;
        let failed = |count: u32, kind| format!("They failed {}", counted(count as usize, kind));
        match (
            sitting.has_failed_too_many(&cohort.settings),
            cohort.settings.entry.allows_only_instructed_checks(),
        ) {
            (true, true) => failed(sitting.failed_instructed, "instructed check"),
            (true, false) => failed(sitting.failed_checks, "attention check"),
            (false, true) => {
                "You held their payment back, though not for checks that Prolific accepts".to_owned()
            }
            (false, false) => "You held their payment back".to_owned(),
        }
    }

    fn approved(&self, submission: &Submission) -> Option<PaymentAction> {
        let Submission { status, code, .. } = submission;
        let shown = self.sitting.shown_code.as_deref();
        match status {
            SubmissionStatus::Returned => self.unpaid(),
            _ if status.is_refused() => Some(
                REJECTED.found(format!("They are approved here, but {} on Prolific.", status.in_words())),
            ),
            _ if self.payment.was_paid_by_bonus => Some(PAID_TWICE.found(format!(
                "They returned a submission and were paid a bonus of {}, and now have one that is {}.",
                self.money(self.payment.bonus_paid),
                status.in_words()
            ))),
            SubmissionStatus::TimedOut => {
                Some(TIMED_OUT.found("They are approved here, but timed out on Prolific."))
            }
            SubmissionStatus::AwaitingReview
                if !code.is_empty() && shown.is_some_and(|it| !it.eq_ignore_ascii_case(code)) =>
            {
                Some(
                    OTHER_CODE
                        .found(format!("They finished, but Prolific has {} as their code.", quoted(code))),
                )
            }
            _ => None,
        }
    }

    /// Until their own bonus covers the pay, as well as the usual bonus.
    fn unpaid(&self) -> Option<PaymentAction> {
        let settings = &self.cohort.settings;
        let usual = settings.bonus.unwrap_or(0.0);
        let least = cents(usual) + settings.pay.map_or(1, cents);
        let due = match settings.pay {
            Some(pay) => self.money(pay + usual),
            None if usual > 0.0 => format!("the study's reward plus the bonus of {}", self.money(usual)),
            None => "the study's reward".to_owned(),
        };
        let is_covered = self.payment.bonus.map_or(0, cents) >= least;
        (!is_covered).then(|| {
            UNPAID.found(format!("They are approved here, but returned the submission. They are due {due}."))
        })
    }

    /// Those who were still at work when the study stopped taking answers, until something is set for them.
    fn cut_off(&self) -> Option<PaymentAction> {
        let Self { sitting, cohort, now, .. } = self;
        let end =
            cohort.answers_until.filter(|end| cohort.study_state == StudyState::Closed && end <= now)?;
        // A return does not settle it, since the page asked them for one.
        let was_at_work =
            sitting.withdrawn_at.is_none() && sitting.last_seen_at > cohort.settings.idle_since(end);
        (cohort.settings.is_paid() && was_at_work && sitting.review.bonus.is_none())
            .then(|| CUT_OFF.found("The study closed while they were under way."))
    }

    fn overpaid(&self) -> Option<PaymentAction> {
        let (paid, due) = (self.payment.bonus_paid, self.payment.bonus.unwrap_or(0.0));
        let found = || {
            format!("They were paid a bonus of {}, and are now due {}.", self.money(paid), self.money(due))
        };
        (cents(paid) > cents(due)).then(|| OVERPAID.found(found()))
    }

    fn money(&self, amount: f64) -> String {
        self.cohort.settings.money(amount)
    }
}

/// `here` says what Tacit knows of them.
fn without_work(submission: &Submission, here: &str, now: Timestamp) -> Option<PaymentAction> {
    let deadline = submission.completed_at.map(paid_by_itself);
    Some(match submission.status {
        SubmissionStatus::AwaitingReview if deadline.is_none_or(|deadline| now < deadline) => {
            PaymentAction { deadline, ..NOT_DONE.found(format!("{here}, but await review on Prolific.")) }
        }
        SubmissionStatus::AwaitingReview => {
            PAID_NOT_DONE.found(format!("{here}. Unless you rejected them in time, Prolific has paid them."))
        }
        SubmissionStatus::Approved => PAID_NOT_DONE.found(format!("{here}, but Prolific has paid them.")),
        _ => return None,
    })
}

fn paid_by_itself(handed_in: Timestamp) -> Timestamp {
    handed_in.checked_add(SignedDuration::from_hours(24 * PROLIFIC_REVIEW_DAYS)).unwrap_or(Timestamp::MAX)
}
