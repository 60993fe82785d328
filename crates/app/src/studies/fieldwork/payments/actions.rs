//! Where leaving things as they are would pay the wrong people, or leave the right ones unpaid.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tacit_base::text::words::{counted, quoted};
use tacit_forms::definition::{EntryMethod, PROLIFIC_REVIEW_DAYS, StudyState};
use tacit_forms::observations::Standing;
use tacit_forms::sitting::Sitting;
use tacit_forms::submission::{Submission, SubmissionStatus};
use tacit_store::studies::cohorts::StoredCohort;

use super::{Payment, ServiceRecord, cents};

/// Something for the organiser to look at or do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PaymentAction {
    pub id: String,
    /// `None` for someone who never started.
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
const RETURNED: Case = Case(
    "returned",
    "Ask whether they meant to withdraw. If so, erase them. If not, include the sitting, and pay them by a bonus.",
);
const UNPAID: Case =
    Case("unpaid", "Prolific does not pay for it. Set a bonus for their sitting, to pay them that way.");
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
    Case("cut_off", "Set a bonus for their sitting, to pay for the time that they spent, or one of 0.");
const OVERPAID: Case = Case("overpaid", "Nothing more goes on a list until they are due more than that.");

impl PaymentAction {
    /// Deadlines come first, the nearest at the top.
    pub(super) fn urgency(&self) -> (Timestamp, &'static str, String) {
        (self.deadline.unwrap_or(Timestamp::MAX), self.case, self.id.clone())
    }

    fn new(id: &str, (Case(case, to_do), found): (Case, String), deadline: Option<Timestamp>) -> Self {
        Self { id: id.to_owned(), participant: None, case, found, to_do, deadline }
    }
}

/// Of a submission by someone who never started in the cohort.
pub(super) fn about_stranger(submission: &Submission, now: Timestamp) -> Option<PaymentAction> {
    let (finding, deadline) = without_work(submission, "They never started here", now)?;
    Some(PaymentAction::new(&submission.person, finding, deadline))
}

pub(super) fn about_sitting(
    payment: &Payment,
    sitting: &Sitting,
    cohort: &StoredCohort,
    record: ServiceRecord<'_>,
    now: Timestamp,
) -> Option<PaymentAction> {
    let (finding, deadline) = match record {
        ServiceRecord::Absent if sitting.finished_at.is_none() && payment.bonus.is_none() => return None,
        ServiceRecord::Absent => ((NOT_IN_EXPORT, "They are not in Prolific's export.".to_owned()), None),
        ServiceRecord::Present(_)
            if sitting.finished_at.is_some() && sitting.standing(&cohort.settings) == Standing::Returned =>
        {
            ((RETURNED, "They finished, and then returned the submission.".to_owned()), None)
        }
        _ if sitting.is_held_back(&cohort.settings) => held_back(sitting, cohort, record, now)?,
        ServiceRecord::Present(submission) if payment.approved => {
            (approved(sitting, submission).or_else(|| overpaid(payment))?, None)
        }
        _ if was_cut_off(sitting, cohort, now) => {
            ((CUT_OFF, "The study closed while they were under way.".to_owned()), None)
        }
        ServiceRecord::Present(submission) => without_work(submission, "They did not finish here", now)?,
        ServiceRecord::Unknown => (overpaid(payment)?, None),
    };
    Some(PaymentAction {
        participant: Some(sitting.pseudonym.clone()),
        ..PaymentAction::new(&payment.id, finding, deadline)
    })
}

/// A finding, and its deadline.
type Finding = ((Case, String), Option<Timestamp>);

fn held_back(
    sitting: &Sitting,
    cohort: &StoredCohort,
    record: ServiceRecord<'_>,
    now: Timestamp,
) -> Option<Finding> {
    let settings = &cohort.settings;
    let why = match (sitting.has_failed_too_many(settings), settings.entry.allows_only_instructed_checks()) {
        (true, true) => {
            format!("They failed {}", counted(sitting.failed_instructed as usize, "instructed check"))
        }
        (true, false) => {
            format!("They failed {}", counted(sitting.failed_checks as usize, "attention check"))
        }
        (false, true) => {
            "You held their payment back, though not for checks that Prolific accepts".to_owned()
        }
        (false, false) => "You held their payment back".to_owned(),
    };
    if settings.entry != EntryMethod::Prolific {
        return settings.is_from_a_site().then(|| ((HELD_BACK_ELSEWHERE, format!("{why}.")), None));
    }

    let handed_in = match record {
        ServiceRecord::Present(Submission { status: SubmissionStatus::Approved, .. }) => {
            return Some(((PAID_ANYWAY, format!("{why}, but Prolific has paid them.")), None));
        }
        ServiceRecord::Present(Submission {
            status: SubmissionStatus::AwaitingReview, completed_at, ..
        }) => completed_at.or(sitting.finished_at).or(Some(sitting.last_seen_at)),
        ServiceRecord::Present(Submission { status: SubmissionStatus::Active, .. })
        | ServiceRecord::Unknown => sitting.finished_at,
        _ => None,
    };
    let deadline = paid_by_itself(handed_in?);
    Some(match now < deadline {
        true => ((HELD_BACK, format!("{why}.")), Some(deadline)),
        false => {
            ((PAID_ANYWAY, format!("{why}. Unless you rejected them in time, Prolific has paid them.")), None)
        }
    })
}

fn approved(sitting: &Sitting, submission: &Submission) -> Option<(Case, String)> {
    let status = submission.status.in_words();
    let is_other_code =
        sitting.shown_code.as_ref().is_some_and(|shown| !shown.eq_ignore_ascii_case(&submission.code));
    Some(match submission.status {
        SubmissionStatus::Returned if sitting.review.bonus.is_none() => {
            (UNPAID, "They are approved here, but returned the submission.".to_owned())
        }
        SubmissionStatus::TimedOut => {
            (TIMED_OUT, "They are approved here, but timed out on Prolific.".to_owned())
        }
        SubmissionStatus::Rejected | SubmissionStatus::ScreenedOut => {
            (REJECTED, format!("They are approved here, but {status} on Prolific."))
        }
        SubmissionStatus::AwaitingReview if is_other_code && !submission.code.is_empty() => (
            OTHER_CODE,
            format!("They finished, but Prolific has {} as their code.", quoted(&submission.code)),
        ),
        _ => return None,
    })
}

/// `here` says what Tacit knows of them.
fn without_work(submission: &Submission, here: &str, now: Timestamp) -> Option<Finding> {
    let deadline = submission.completed_at.map(paid_by_itself);
    Some(match submission.status {
        SubmissionStatus::AwaitingReview if deadline.is_none_or(|deadline| now < deadline) => {
            ((NOT_DONE, format!("{here}, but await review on Prolific.")), deadline)
        }
        SubmissionStatus::AwaitingReview => (
            (PAID_NOT_DONE, format!("{here}. Unless you rejected them in time, Prolific has paid them.")),
            None,
        ),
        SubmissionStatus::Approved => ((PAID_NOT_DONE, format!("{here}, but Prolific has paid them.")), None),
        _ => return None,
    })
}

fn overpaid(payment: &Payment) -> Option<(Case, String)> {
    let (paid, due) = (payment.bonus_paid, payment.bonus.unwrap_or(0.0));
    (cents(paid) > cents(due))
        .then(|| (OVERPAID, format!("They were paid a bonus of {paid:.2}, and are now due {due:.2}.")))
}

/// Whether they were still at work when the study stopped taking answers, and nothing has been set for them.
fn was_cut_off(sitting: &Sitting, cohort: &StoredCohort, now: Timestamp) -> bool {
    let end = cohort.answers_until.filter(|&end| cohort.study_state == StudyState::Closed && end <= now);
    let is_unsettled =
        sitting.finished_at.is_none() && sitting.review.approve.is_none() && sitting.review.bonus.is_none();
    // Being told to return the submission, many will have done so.
    let was_at_work =
        |end| sitting.withdrawn_at.is_none() && sitting.last_seen_at > cohort.settings.idle_since(end);
    cohort.settings.is_paid() && is_unsettled && end.is_some_and(was_at_work)
}

fn paid_by_itself(handed_in: Timestamp) -> Timestamp {
    handed_in.checked_add(SignedDuration::from_hours(24 * PROLIFIC_REVIEW_DAYS)).unwrap_or(Timestamp::MAX)
}
