//! Who is to be paid, who has been, and what is left to do about it.

pub mod actions;
pub mod bonuses;
pub mod lists;
mod prolific_export;
pub mod submissions;

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::SittingId;
use tacit_forms::definition::CohortKind;
use tacit_forms::sitting::Sitting;
use tacit_forms::submission::{Submission, SubmissionStatus};
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::{Db, Store};

use self::actions::{Account, PaymentAction};
use self::bonuses::BonusRound;
use self::lists::PaymentList;
use crate::accounts;
use crate::accounts::{Actor, Role};

/// One cohort's payments.
#[derive(Debug, Default)]
pub struct Ledger {
    /// One for each who started.
    pub payments: Vec<Payment>,
    /// The most pressing first.
    pub actions: Vec<PaymentAction>,
    /// Oldest first.
    pub rounds: Vec<BonusRound>,
    /// Up to when the service's imported exports know the cohort.
    pub known_until: Option<Timestamp>,
    /// How many have started since, and so could not be compared.
    pub since_export: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Payment {
    /// The recruitment id, or in an open cohort the completion code that the sitting was shown or would get.
    pub id: String,
    pub participant: String,
    pub completion_code: Option<String>,
    pub minutes: Option<f64>,
    pub failed_checks: u32,
    pub included: bool,
    pub approved: bool,
    /// All that they are due, paid or not.
    pub bonus: Option<f64>,
    pub bonus_paid: f64,
    /// What the next list of bonuses would pay them.
    pub bonus_owed: f64,
    /// What the service's export says.
    pub service_status: Option<SubmissionStatus>,
    /// They are approved here, and the service is not known to have settled with them.
    pub awaits_approval: bool,
    #[serde(skip)]
    sitting: SittingId,
    #[serde(skip)]
    is_purged: bool,
    /// After a return, they got more than the usual bonus.
    #[serde(skip)]
    was_paid_by_bonus: bool,
}

/// What the service is known to have on someone who started here.
#[derive(Clone, Copy)]
enum ServiceRecord<'a> {
    /// No export was imported, or they came after it.
    Unknown,
    /// They came before the export was made, and are not in it.
    Absent,
    Present(&'a Submission),
    /// Their id is deleted, so nobody can pay them any more.
    Purged,
}

/// `list` is what will be made of it, for the audit log.
pub async fn download(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohort: &str,
    list: PaymentList,
    now: Timestamp,
) -> Result<Ledger> {
    actor.require_role(store, &study.name, Role::Organiser).await?;

    let mut db = store.read().await?;
    let stored = db.cohort_named(study.id, cohort).await?;
    let ledger = Ledger::load(&mut db, &stored, now).await?;
    drop(db);

    let action = format!("downloaded the {} of the cohort {cohort}", list.noun());
    accounts::audit(store, actor, Some(&study.name), &action, now).await?;
    Ok(ledger)
}

impl Ledger {
    pub(crate) async fn load(db: &mut Db, cohort: &StoredCohort, now: Timestamp) -> Result<Self> {
        if cohort.settings.kind != CohortKind::People {
            let name = &cohort.settings.name;
            return Err(Error::invalid(format!("`{name}` is not a cohort of people, so nobody is paid.")));
        }
        let mut ids = db.recruitment_ids(cohort.study).await?;
        let paid = db.bonus_payments(cohort.id).await?;
        let mut submissions = db.submissions(cohort.id).await?;

        let mut cents_paid: HashMap<Option<SittingId>, i64> = HashMap::new();
        for payment in paid.iter().filter(|payment| !payment.is_cancelled) {
            *cents_paid.entry(payment.sitting).or_default() += payment.cents;
        }
        let known_until = submissions.values().flatten().map(|submission| submission.as_of).max();
        let mut ledger = Self { known_until, ..Self::default() };

        for sitting in db.participants(cohort.id).await? {
            let id = ids.remove(&sitting.id);
            let own = id.as_ref().and_then(|id| submissions.remove(&id.to_lowercase())).unwrap_or_default();
            let submission = Submission::that_counts(&own);
            let record = match &submission {
                Some(submission) => ServiceRecord::Present(submission),
                None if sitting.is_id_purged => ServiceRecord::Purged,
                None if Some(sitting.started_at) <= known_until => ServiceRecord::Absent,
                None => ServiceRecord::Unknown,
            };
            ledger.since_export +=
                usize::from(known_until.is_some() && matches!(record, ServiceRecord::Unknown));

            let id = id.unwrap_or_else(|| sitting.code(&cohort.settings).to_owned());
            let paid = cents_paid.get(&Some(sitting.id)).copied().unwrap_or(0);
            let payment = Payment::new(id, &sitting, cohort, record, paid);
            let account = Account { payment: &payment, sitting: &sitting, cohort, record, now };
            ledger.actions.extend(account.actions());
            ledger.payments.push(payment);
        }

        let strangers = submissions.values().filter_map(|own| Submission::that_counts(own));
        ledger.actions.extend(strangers.filter_map(|submission| actions::about_stranger(&submission, now)));
        ledger.actions.sort_by_cached_key(PaymentAction::urgency);
        ledger.rounds = BonusRound::all(&paid, &ledger.payments);
        Ok(ledger)
    }
}

impl Payment {
    fn new(
        id: String,
        sitting: &Sitting,
        cohort: &StoredCohort,
        record: ServiceRecord<'_>,
        paid: i64,
    ) -> Self {
        let settings = &cohort.settings;
        let approved = sitting.is_approved(settings);
        let bonus = sitting.bonus(settings);
        let was_paid_by_bonus =
            record.submission().is_some_and(|it| it.was_returned) && paid > settings.bonus.map_or(0, cents);
        let (can_be_approved, can_get_bonus) = match record {
            ServiceRecord::Unknown => (true, true),
            // One id that the service does not know fails a whole list.
            ServiceRecord::Absent | ServiceRecord::Purged => (false, false),
            ServiceRecord::Present(Submission { status, .. }) => (
                status.can_be_approved() && !was_paid_by_bonus,
                !(status.is_refused() || sitting.may_have_withdrawn()) || sitting.review.bonus.is_some(),
            ),
        };
        let due = bonus.filter(|_| can_get_bonus).map_or(0, cents);
        Self {
            id,
            participant: sitting.pseudonym.clone(),
            completion_code: sitting.completion_code(settings).map(str::to_owned),
            minutes: sitting.seconds().map(|seconds| (seconds / 6.0).round() / 10.0),
            failed_checks: sitting.failed_checks,
            included: sitting.standing(settings).is_included(),
            approved,
            bonus,
            bonus_paid: amount(paid),
            bonus_owed: amount((due - paid).max(0)),
            service_status: record.submission().map(|submission| submission.status),
            awaits_approval: approved && can_be_approved,
            sitting: sitting.id,
            is_purged: matches!(record, ServiceRecord::Purged),
            was_paid_by_bonus,
        }
    }
}

impl<'a> ServiceRecord<'a> {
    fn submission(self) -> Option<&'a Submission> {
        if let Self::Present(submission) = self { Some(submission) } else { None }
    }
}

/// Sums are made in whole cents, so that no rounding leaves anyone owed a crumb.
fn cents(amount: f64) -> i64 {
    (amount * 100.0).round() as i64
}

fn amount(cents: i64) -> f64 {
    cents as f64 / 100.0
}
