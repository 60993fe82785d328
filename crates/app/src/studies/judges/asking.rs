//! The rows that a judge has yet to be asked about, what that will take, and asking it.

use std::collections::HashSet;

use tacit_base::error::Result;
use tacit_base::id::JudgeId;
use tacit_base::process::background;
use tacit_base::text::words::counted;
use tacit_forms::judge::JudgeRecipe;
use tacit_forms::observations::population::CodedColumn;
use tacit_llm::{ChatRequest, Message};
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_store::studies::judges::{JudgeReply, StoredJudge, TableLabels};

use super::published;
use crate::jobs::Lease;
use crate::model_calls::{Caller, MAX_FAILURES_IN_A_ROW, StopReason, UsageEstimate};
use crate::studies::results::observing;
use crate::studies::verdicts;
use crate::studies::verdicts::judge::{Judge, JudgedTable, Scope, table_digest};

const BATCH_ROWS: usize = 2000;
/// A guess at a verdict with a few sentences of reasons.
const REPLY_TOKENS: u64 = 100;
/// The embedded model needs a grammar, and a judge may say anything.
const ANY_REPLY: &str = r"start: /(.|\n)+/";

pub struct JudgeForecast {
    pub estimate: UsageEstimate,
    /// All that it is to have a verdict on.
    pub rows: usize,
    /// The messages of one call, about a row of the working part.
    pub example: Vec<Message>,
}

pub(super) struct Workload<'a> {
    judge: Judge<'a>,
    rows: Vec<usize>,
    /// A row of the working part, rated or not.
    example: Option<usize>,
}

/// One row, for all those of a batch that give the judge the same text.
struct OpenRow {
    row: usize,
    digest: String,
    alike: usize,
}

/// Asks about every row that the judge lacks. The future may be dropped at any point.
pub(crate) async fn ask_all(store: &Store, lease: &Lease, judge: JudgeId, skip_failed: bool) -> Result<()> {
    let mut done = None;
    // The whole table may be asked for meanwhile.
    loop {
        let stored = store.read().await?.judge_with_id(judge).await?;
        let scope = if stored.wants_whole_table { Scope::WholeTable } else { Scope::Rated };
        if done.replace(scope) == Some(scope) {
            return Ok(());
        }

        let study = store.read().await?.study_with_id(stored.study).await?;
        let table = published::table(store, &study, scope).await?;
        let workload = Workload::new(store, &study, (&table, scope), (&stored.name, &stored.recipe)).await?;
        workload.ask(store, lease, &stored, skip_failed).await?;
        if scope == Scope::WholeTable {
            workload.keep_labels(store, &table, &stored).await?;
        }
    }
}

impl<'a> Workload<'a> {
    /// Rows that the study drops are never sent to a model.
    pub async fn new(
        store: &Store,
        study: &Study,
        (table, scope): (&'a JudgedTable, Scope),
        (name, recipe): (&str, &JudgeRecipe),
    ) -> Result<Self> {
        let judge = Judge::new(table, name, recipe)?;
        let (rated, working) = rated_and_working(store, study, &recipe.criterion).await?;
        let dropped: HashSet<&String> = table.draft.definition.drop.iter().collect();
        let is_wanted = |&row: &usize| {
            (scope == Scope::WholeTable || rated.contains(&table.ids[row]))
                && !dropped.contains(&table.ids[row])
                && !judge.criterion.is_blank(&table.table.rows[row])
        };
        let rows = (0..table.ids.len()).filter(is_wanted).collect();
        let example = table.ids.iter().position(|id| Some(id) == working.as_ref());
        Ok(Self { judge, rows, example })
    }

    /// Of the rows that the `stored` judge lacks, or of all.
    pub async fn forecast(&self, store: &Store, stored: Option<JudgeId>) -> Result<JudgeForecast> {
        let mut estimate = UsageEstimate::default();
        for batch in self.rows.chunks(BATCH_ROWS) {
            let open = self.open_rows(store, stored, batch).await?;
            let calls = open.iter().flat_map(|open| self.judge.questions(open.row));
            estimate =
                estimate + calls.map(|messages| UsageEstimate::for_call(&messages, REPLY_TOKENS)).sum();
        }
        let example = self.example.map(|row| self.judge.questions(row).swap_remove(0)).unwrap_or_default();
        Ok(JudgeForecast { estimate, rows: self.rows.len(), example })
    }

    async fn ask(&self, store: &Store, lease: &Lease, stored: &StoredJudge, skip_failed: bool) -> Result<()> {
        let caller = &lease.caller(stored.recipe.sampling).taking_unfinished(skip_failed);
        let (id, wanted) = (stored.id, self.rows.len());
        let (mut passed, mut failed, mut last_failure) = (0, 0, None);

        for batch in self.rows.chunks(BATCH_ROWS) {
            let open = self.open_rows(store, Some(id), batch).await?;
            passed += batch.len();
            let done = passed - failed - open.iter().map(|open| open.alike).sum::<usize>();
            lease.writes().write(move |db| Box::pin(db.set_judge_progress(id, done, wanted))).await?;

            let mut work = Vec::new();
            for row in open {
                work.push(self.ask_row(lease, caller, id, row, skip_failed));
            }
            let mut failures = caller.each(work).await?;
            let is_hopeless = failures.len() >= MAX_FAILURES_IN_A_ROW;
            failed += failures.len();
            last_failure = failures.pop().or(last_failure);
            if is_hopeless {
                break;
            }
        }
        let Some(last) = last_failure else { return Ok(()) };
        Err(last.map_problem(|why| format!("the model gave no reply for {}: {why}", counted(failed, "row"))))
    }

    async fn ask_row(
        &self,
        lease: &Lease,
        caller: &Caller,
        judge: JudgeId,
        OpenRow { row, digest, alike }: OpenRow,
        skip_failed: bool,
    ) -> Result<(), StopReason> {
        let mut replies = Vec::new();
        for messages in self.judge.questions(row) {
            match caller.reply(ChatRequest::new(messages, ANY_REPLY.to_owned())).await {
                Ok(exchange) => replies.push(exchange.reply),
                Err(StopReason::Context(_)) if skip_failed => break,
                Err(stop) => return Err(stop),
            }
        }
        let verdict = self.judge.verdict(&replies);
        let replies = Vec::from_iter(replies.into_iter().map(|reply| JudgeReply { reply }));
        let saving = lease.writes().write(move |db| {
            Box::pin(async move { db.insert_verdict((judge, &digest), &verdict, &replies, alike).await })
        });
        Ok(saving.await?)
    }

    /// Anyone can set these labels beside people's, so they are a use of the hidden part.
    async fn keep_labels(&self, store: &Store, table: &JudgedTable, stored: &StoredJudge) -> Result<()> {
        let mut answers = Vec::new();
        for batch in self.rows.chunks(BATCH_ROWS) {
            let digests = self.digests(batch);
            let verdicts = store.read().await?.verdicts(stored.id, &digests).await?;
            answers.extend(digests.iter().map(|digest| verdicts.get(digest)?.answer.clone()));
        }
        let labels = TableLabels {
            ids: self.rows.iter().map(|&row| table.ids[row].clone()).collect(),
            answers: CodedColumn::new(&stored.name, answers),
            has_scores: self.judge.gives_scores(),
        };

        let version = stored.recipe.digest();
        let mut db = store.write().await?;
        db.save_table_labels(stored.id, &table_digest(&table.draft), &labels).await?;
        db.record_hidden_use(stored.study, &format!("labels of {version}"), &version).await?;
        db.commit().await
    }

    async fn open_rows(
        &self,
        store: &Store,
        stored: Option<JudgeId>,
        batch: &[usize],
    ) -> Result<Vec<OpenRow>> {
        let digests = self.digests(batch);
        let known = match stored {
            Some(judge) => store.read().await?.verdicts(judge, &digests).await?,
            None => Default::default(),
        };
        let mut open =
            Vec::from_iter(digests.iter().zip(batch).filter(|(digest, _)| !known.contains_key(*digest)));
        open.sort_unstable();
        let first = |same: &[(&String, &usize)]| OpenRow {
            row: *same[0].1,
            digest: same[0].0.clone(),
            alike: same.len(),
        };
        let mut open = Vec::from_iter(open.chunk_by(|a, b| a.0 == b.0).map(first));
        open.sort_unstable_by_key(|open| open.row);
        Ok(open)
    }

    fn digests(&self, batch: &[usize]) -> Vec<String> {
        batch.iter().map(|&row| self.judge.digest(row)).collect()
    }
}

/// The ids of the rows that have a rating that counts, in both parts, and that of one row of the working part.
async fn rated_and_working(
    store: &Store,
    study: &Study,
    criterion: &str,
) -> Result<(HashSet<String>, Option<String>)> {
    let (store, study, criterion) = (store.clone(), study.clone(), criterion.to_owned());
    background::run(async move || {
        let observations = observing::observe_or_rehearsal(&store, &study, &[]).await?;
        let counted = observations.ratings.iter().filter(|rating| observations.includes(rating.rater));
        let items = counted.map(|rating| &observations.items[rating.item as usize]);
        let rated = items.filter(|item| item.measure == criterion).map(|item| item.id.clone()).collect();
        Ok((rated, verdicts::working_row(&store, study.id, &observations).await?))
    })
    .await
}
