//! Bonuses are paid in rounds. A service pays a list each time that it is pasted, so a list is recorded as it is
//! made, and no later one holds the same money.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::SittingId;
use tacit_base::text::words::counted;
use tacit_forms::submission::BonusPayment;
use tacit_store::Store;
use tacit_store::studies::Study;

use super::{Ledger, Payment, amount, cents, lists};
use crate::accounts::{Actor, Role};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BonusRound {
    pub round: u32,
    pub recorded_at: Timestamp,
    pub people: usize,
    pub total: f64,
    /// Its list was never paid, so its money is owed again.
    pub cancelled: bool,
    /// `id,amount` on each line, for those who can still be named.
    pub list: String,
}

/// What a cohort has been paid, and is still owed.
#[derive(Serialize)]
pub struct Bonuses<'a> {
    pub rounds: &'a [BonusRound],
    pub owed: f64,
    /// How many people.
    pub owed_to: usize,
}

/// Records all that is owed as a new round. `None` if nothing is.
pub async fn record_round(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohort: &str,
    now: Timestamp,
) -> Result<Option<BonusRound>> {
    actor.require_role(store, &study.name, Role::Organiser).await?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let stored = db.cohort_named(study.id, cohort).await?;
    let Ledger { payments, rounds, .. } = Ledger::load(&mut db, &stored, now).await?;

    let round = rounds.last().map_or(1, |last| last.round + 1);
    let line = |payment: &Payment| BonusPayment {
        sitting: Some(payment.sitting),
        round,
        cents: cents(payment.bonus_owed),
        recorded_at: now,
        is_cancelled: false,
    };
    let lines: Vec<BonusPayment> = payments.iter().map(line).filter(|line| line.cents > 0).collect();
    let Some(recorded) = BonusRound::all(&lines, &payments).pop() else { return Ok(None) };
    for line in &lines {
        db.insert_bonus_payment(stored.id, line).await?;
    }

    let people = counted(recorded.people, "participant");
    let action = format!("recorded bonus round {round} of the cohort {cohort}, for {people}");
    actor.record(&mut db, Some(&study.name), &action, now).await?;
    db.commit().await.map(|()| Some(recorded))
}

/// For a list that was never paid. Cancelling twice does no harm.
pub async fn cancel_round(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    (cohort, round): (&str, u32),
    now: Timestamp,
) -> Result<()> {
    actor.require_role(store, &study.name, Role::Organiser).await?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let stored = db.cohort_named(study.id, cohort).await?;
    if Ledger::load(&mut db, &stored, now).await?.round(round)?.cancelled {
        return Ok(());
    }
    db.cancel_bonus_round(stored.id, round).await?;

    let action = format!("cancelled bonus round {round} of the cohort {cohort}");
    actor.record(&mut db, Some(&study.name), &action, now).await?;
    db.commit().await
}

impl Ledger {
    pub fn round(&self, number: u32) -> Result<&BonusRound> {
        self.rounds.iter().find(|it| it.round == number).ok_or_else(|| {
            let had = counted(self.rounds.len(), "round");
            Error::not_found(format!("the cohort has no bonus round {number}. It has had {had}."))
        })
    }

    /// The list of a round, once more. A cancelled one has none, since its money is on a later list.
    pub fn list_of_round(&self, number: u32) -> Result<&BonusRound> {
        Some(self.round(number)?).filter(|round| !round.cancelled).ok_or_else(|| {
            Error::invalid(format!(
                "bonus round {number} was cancelled, so it must not be paid. Make a new one."
            ))
        })
    }

    pub fn bonuses(&self) -> Bonuses<'_> {
        let owed = self.payments.iter().map(|payment| cents(payment.bonus_owed)).filter(|&cents| cents > 0);
        Bonuses { rounds: &self.rounds, owed_to: owed.clone().count(), owed: amount(owed.sum()) }
    }

    /// All rounds together.
    pub fn bonuses_paid(&self) -> f64 {
        amount(self.rounds.iter().filter(|round| !round.cancelled).map(|round| cents(round.total)).sum())
    }
}

impl BonusRound {
    /// `lines` are in the order of their rounds.
    pub(super) fn all(lines: &[BonusPayment], payments: &[Payment]) -> Vec<Self> {
        let ids: HashMap<SittingId, &str> =
            payments.iter().filter(|it| !it.is_purged).map(|it| (it.sitting, &*it.id)).collect();
        let text =
            |line: &BonusPayment| Some(lists::bonus_line(ids.get(&line.sitting?)?, amount(line.cents)));
        let round = |lines: &[BonusPayment]| Self {
            round: lines[0].round,
            recorded_at: lines[0].recorded_at,
            people: lines.len(),
            total: amount(lines.iter().map(|line| line.cents).sum()),
            cancelled: lines[0].is_cancelled,
            list: lines.iter().filter(|line| !line.is_cancelled).filter_map(text).collect(),
        };
        lines.chunk_by(|a, b| a.round == b.round).map(round).collect()
    }
}
