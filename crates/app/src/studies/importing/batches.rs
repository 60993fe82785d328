//! The transactions of one import.
//!
//! A small import is one transaction. A large one would keep participants waiting, so it is compared with what is
//! stored before any lock is taken, and then saved a batch at a time. If it stops, importing again adds the rest.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::SittingId;
use tacit_base::text::words::counted;
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use crate::accounts::Actor;

const BATCH_ANSWERS: usize = 10_000;
/// Storing a sitting takes about as long as storing so many answers.
const ANSWERS_LIKE_A_SITTING: usize = 200;

pub struct ImportWriter<'a> {
    store: &'a Store,
    study: &'a Study,
    /// What the import is compared through. If `is_whole`, it is the import's one transaction.
    db: Option<Db>,
    is_whole: bool,
    /// If it changes, someone else is importing.
    latest: Option<SittingId>,
    stored_sittings: usize,
}

/// Whether sittings with these numbers of answers are a single batch.
pub fn is_small(answers: impl Iterator<Item = usize>) -> bool {
    answers.map(weight).sum::<usize>() <= BATCH_ANSWERS
}

fn weight(answers: usize) -> usize {
    answers.max(ANSWERS_LIKE_A_SITTING)
}

impl<'a> ImportWriter<'a> {
    /// With `is_whole`, the study is locked from now on.
    pub async fn open(store: &'a Store, study: &'a Study, is_whole: bool) -> Result<Self> {
        let mut db = if is_whole { locked(store, study).await? } else { store.read().await? };
        let latest = db.latest_import(study.id).await?;
        Ok(Self { store, study, db: Some(db), is_whole, latest, stored_sittings: 0 })
    }

    /// For comparing, before the first batch.
    pub fn db(&mut self) -> Result<&mut Db> {
        self.db.as_mut().ok_or_else(|| Error::internal("the import is being saved"))
    }

    /// Takes the next batch from `waiting`, each of which has some `answers`.
    pub fn take<T>(&self, waiting: &mut impl Iterator<Item = T>, answers: impl Fn(&T) -> usize) -> Vec<T> {
        let mut batch = Vec::new();
        let mut filled = 0;
        while (self.is_whole || filled < BATCH_ANSWERS)
            && let Some(next) = waiting.next()
        {
            filled += weight(answers(&next));
            batch.push(next);
        }
        batch
    }

    /// The transaction for the next batch, with the study locked.
    pub async fn begin(&mut self) -> Result<Db> {
        if let Some(db) = self.db.take().filter(|_| self.is_whole) {
            return Ok(db);
        }
        self.store.give_way().await;
        let mut db = locked(self.store, self.study).await?;
        if db.latest_import(self.study.id).await? != self.latest {
            return Err(self.overtaken());
        }
        Ok(db)
    }

    /// Ends a batch of so many `sittings`. The audit log gets `work` with the last, and also with a first that may
    /// be all there is.
    pub async fn commit(
        &mut self,
        mut db: Db,
        (sittings, is_last): (usize, bool),
        (actor, work): (Actor<'_>, &str),
        now: Timestamp,
    ) -> Result<()> {
        if is_last || self.stored_sittings == 0 {
            let verb = if is_last { "imported" } else { "began to import" };
            actor.record(&mut db, Some(&self.study.name), &format!("{verb} {work}"), now).await?;
        }
        self.latest = db.latest_import(self.study.id).await?;
        self.stored_sittings += sittings;
        db.commit().await
    }

    /// For when the comparison no longer holds.
    pub fn overtaken(&self) -> Error {
        Error::invalid(format!(
            "the study's participants changed during the import, so it stopped after {}. Import the same file \
             again: what is stored already is not added twice.",
            counted(self.stored_sittings, "participant")
        ))
    }
}

async fn locked(store: &Store, study: &Study) -> Result<Db> {
    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    Ok(db)
}
