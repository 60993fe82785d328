//! A model suggests the codes that are missing. Each is stored as it comes, so stopping loses nothing.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::text::words::counted;
use tacit_forms::codes::{CodeEditor, CodeQuestion, Coder, CodingPassage, CodingTask};
use tacit_llm::{ChatRequest, Exchange};
use tacit_store::Store;
use tacit_store::studies::codes::CodeCall;

use super::questions::CodeQuery;
pub use super::questions::prompts;
use super::{CodingData, apply};
use crate::jobs::Lease;
use crate::model_calls::{Caller, ModelQuery, QueryAnswer, StopReason, UsageEstimate};
use crate::pipelines::Prompts;

/// An entry is compared with at most so many groups, which bounds the prompt.
const MAX_GROUPS_SHOWN: usize = 60;
/// What an estimate allows for a code.
const REPLY_TOKENS: u64 = 4;

/// Counts as the work goes on, for whoever watches.
#[derive(Debug, Default, Serialize)]
pub struct SuggestionCounts {
    pub suggested: AtomicUsize,
    /// Left uncoded, because no reply could be read.
    pub unreadable: AtomicUsize,
}

/// What a model is to suggest codes for, and how it is asked.
pub struct Suggester<'a> {
    pub material: &'a CodingData,
    pub prompts: &'a Prompts,
    pub counts: &'a SuggestionCounts,
}

/// A worker's job: every cohort of people, with the built-in prompts.
pub(crate) async fn suggest_all(store: &Store, lease: &Lease, study: StudyId) -> Result<()> {
    let studies = store.read().await?.studies().await?;
    let study =
        studies.iter().find(|it| it.id == study).ok_or_else(|| Error::not_found("the study was deleted."))?;
    let material = &CodingData::gather(store, study, &[]).await?;
    Suggester { material, prompts: &prompts(None)?, counts: &SuggestionCounts::default() }
        .run(store, lease)
        .await
}

/// One call for each missing code. Merged and unusable entries turn out to need fewer.
pub fn estimate(material: &CodingData, prompts: &Prompts) -> Result<UsageEstimate> {
    let mut estimate = UsageEstimate::default();
    for passage in &material.passages {
        for task in passage.tasks(&material.codes).iter().filter(|task| task.wants_suggestion) {
            let query = CodeQuery::of_options(prompts, &passage.text, task)?;
            estimate = estimate + UsageEstimate::for_call(&query.messages, REPLY_TOKENS);
        }
    }
    Ok(estimate)
}

impl Suggester<'_> {
    pub(super) async fn run(&self, store: &Store, lease: &Lease) -> Result<()> {
        // The replies are stored with the study and not in the cache, so that they go when someone withdraws.
        let caller = &lease.uncached_caller();
        let model = &lease.job().model;
        let wants_any = |passage: &&CodingPassage| {
            passage.tasks(&self.material.codes).iter().any(|task| task.wants_suggestion)
        };

        let mut work = Vec::new();
        for passage in self.material.passages.iter().filter(wants_any) {
            work.push(PassageSuggester { job: self, store, caller, model, passage }.run());
        }
        if let Some(last) = caller.each(work).await?.pop() {
            return Err(StopReason::Context(last).into());
        }
        lease.save_outcome(self.counts.describe()).await
    }
}

impl SuggestionCounts {
    pub fn asked(&self) -> usize {
        self.suggested.load(Relaxed) + self.unreadable.load(Relaxed)
    }

    pub fn describe(&self) -> String {
        let suggested = format!("The model answered {}.", counted(self.suggested.load(Relaxed), "question"));
        match self.unreadable.load(Relaxed) {
            0 => suggested,
            count => format!("{suggested} It gave no readable reply to {count}, and nothing was assumed."),
        }
    }
}

/// Works through one passage.
struct PassageSuggester<'a> {
    job: &'a Suggester<'a>,
    store: &'a Store,
    caller: &'a Caller,
    model: &'a str,
    passage: &'a CodingPassage,
}

impl PassageSuggester<'_> {
    /// Question by question: groups come before their codes, and an unusable entry needs no type.
    async fn run(self) -> Result<(), StopReason> {
        for question in CodeQuestion::all() {
            for task in self.tasks(question).await?.iter().filter(|task| task.wants_suggestion) {
                match question {
                    CodeQuestion::Group => self.suggest_group(task).await?,
                    _ => self.suggest_option(task).await?,
                }
            }
        }
        Ok(())
    }

    async fn suggest_option(&self, task: &CodingTask) -> Result<(), StopReason> {
        let asking = CodeQuery::of_options(self.job.prompts, &self.passage.text, task)?;
        if let Some(choice) = self.ask(task, &asking, &task.people()).await? {
            self.save(|editor| editor.suggest(task.id(), task.options[choice])).await?;
        }
        Ok(())
    }

    /// Compares the entry with the first of each group before it.
    async fn suggest_group(&self, task: &CodingTask) -> Result<(), StopReason> {
        let entries = self.tasks(CodeQuestion::Group).await?;
        let mut earlier: Vec<&CodingTask> = Vec::new();
        for entry in entries.iter().take_while(|entry| entry.id() != task.id()) {
            let continues =
                entry.value().is_some() && earlier.last().is_some_and(|it| it.value() == entry.value());
            if entry.source == task.source && !continues && self.still_take_part(&entry.people()).await? {
                earlier.push(entry);
            }
        }
        earlier.truncate(MAX_GROUPS_SHOWN);

        let mut like = None;
        if !earlier.is_empty() {
            let asking = CodeQuery::of_group(self.job.prompts, &self.passage.text, task, &earlier)?;
            let mut people = task.people();
            for entry in &earlier {
                people.append(&mut entry.people());
            }
            let Some(choice) = self.ask(task, &asking, &people).await? else { return Ok(()) };
            like = earlier.get(choice).map(|entry| entry.id());
        }
        Ok(self.save(|editor| editor.suggest_group(task.id(), like)).await?)
    }

    /// The words of someone who withdrew since the work began are not sent.
    async fn ask(
        &self,
        task: &CodingTask,
        asking: &CodeQuery,
        people: &BTreeSet<String>,
    ) -> Result<Option<usize>, StopReason> {
        if !self.still_take_part(people).await? {
            return Ok(None);
        }
        let reply = |request| self.reply(task, people, request);
        let query = ModelQuery { messages: asking.messages.clone(), grammar: asking.grammar(), sample: 0 };
        let QueryAnswer { reading, requests, .. } =
            self.caller.ask_through(query, reply, |text| asking.read(text)).await?;
        if reading.is_err() {
            self.forget(task, &requests).await?;
        }

        let counts = self.job.counts;
        let count = if reading.is_ok() { &counts.suggested } else { &counts.unreadable };
        count.fetch_add(1, Relaxed);
        Ok(reading.ok())
    }

    async fn reply(
        &self,
        task: &CodingTask,
        people: &BTreeSet<String>,
        request: ChatRequest,
    ) -> Result<Exchange, StopReason> {
        let Self { store, model, .. } = *self;
        let study = self.job.material.study;
        let digest = self.digest(task, &request)?;
        if let Some(call) = store.read().await?.code_call(study, &digest).await? {
            return Ok(Exchange { request, reply: call.reply });
        }

        let exchange = self.caller.reply(request).await?;
        let call = CodeCall {
            id: task.id().to_owned(),
            model: model.to_owned(),
            attempt: exchange.request.attempt,
            reply: exchange.reply.clone(),
            model_use: exchange.model_use(),
        };
        let mut db = store.write().await?;
        db.lock_study(study).await?;
        db.insert_code_call(study, &digest, &call, people).await?;
        db.commit().await?;
        Ok(exchange)
    }

    /// So that the next suggestions ask again.
    async fn forget(&self, task: &CodingTask, requests: &[ChatRequest]) -> Result<()> {
        let mut db = self.store.write().await?;
        for request in requests {
            db.retire_code_call(self.job.material.study, &self.digest(task, request)?).await?;
        }
        db.commit().await
    }

    fn digest(&self, task: &CodingTask, request: &ChatRequest) -> Result<String> {
        let call = serde_json::to_string(&(self.model, task.id(), request)).map_err(Error::internal)?;
        Ok(digest::sha256_hex(&call))
    }

    async fn still_take_part(&self, people: &BTreeSet<String>) -> Result<bool> {
        self.store.read().await?.none_withdrawn(people).await
    }

    async fn tasks(&self, question: CodeQuestion) -> Result<Vec<CodingTask>> {
        let mut db = self.store.read().await?;
        let mut tasks =
            self.passage.tasks(&db.codes_of_passage(self.job.material.study, &self.passage.digest).await?);
        tasks.retain(|task| task.question == question);
        Ok(tasks)
    }

    async fn save(&self, change: impl FnOnce(&mut CodeEditor)) -> Result<()> {
        let coder = Coder::Model(self.model.to_owned());
        let change = |editor: &mut CodeEditor| {
            change(editor);
            Ok(())
        };
        let mut db = self.store.write().await?;
        apply(&mut db, self.job.material.study, std::slice::from_ref(self.passage), coder, change).await?;
        db.commit().await
    }
}
