//! A model's part in a workbench: reading the text again, and advising on a conflict. Neither decides anything.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_base::id::WorkbenchId;
use tacit_base::secret;
use tacit_base::text::words::listed;
use tacit_items::curation::{LogAction, ProposedGraph, RelationScope};
use tacit_items::graph::{Claim, ConflictAnswer, ConflictQuestion, GraphDecisions, GraphRunSettings, Method};
use tacit_llm::{Budget, ModelConfig};
use tacit_store::Store;
use tacit_store::jobs::JobSubject;
use tacit_store::runs::RunSummary;
use tacit_store::workbench::Workbench;

use super::{WorkbenchEdit, append, open, rules};
use crate::accounts::{Actor, Rank};
use crate::jobs::{Foreground, JobOptions, JobRequest, JobStage, JobStatus, Lease};
use crate::model_calls::Caller;
use crate::pipelines::queries::RunProgress;
use crate::pipelines::relations::StandaloneConflict;
use crate::pipelines::{PipelineTask, RunName, RunPlan, queries, relations};
use crate::{jobs, pipelines};

/// What a model is to suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionTarget {
    /// Relations among the characters that the workbench has.
    Relations,
    /// Characters too.
    Everything,
}

/// How a model is to read a workbench's text.
pub struct Reading<'a> {
    pub model: &'a ModelConfig,
    pub seek: SuggestionTarget,
    pub options: JobOptions,
    pub only_prepare: bool,
}

/// A run whose result has not been taken in.
#[derive(Serialize)]
pub struct PendingRun {
    pub name: String,
    pub stage: JobStage,
}

#[derive(Serialize)]
pub struct Advice {
    /// The answer in a sentence.
    pub verdict: String,
    #[serde(flatten)]
    pub question: ConflictQuestion,
}

/// The run that would read the workbench's text under its rules.
pub async fn plan(
    store: &Store,
    workbench: &Workbench,
    model: &ModelConfig,
    seek: SuggestionTarget,
) -> Result<(RunPlan, PipelineTask)> {
    let snapshot = open(store, workbench.id).await?;
    let context = snapshot.curation.document.context.clone();
    let cast = snapshot.curation.cast();
    let is_fixed = seek == SuggestionTarget::Relations && !cast.is_empty();
    let version = rules::in_use(store, workbench.id).await?;
    let settings = GraphRunSettings {
        casts: is_fixed.then(|| (context.id.clone(), cast)).into_iter().collect(),
        rules: version.stored.is_some().then_some(version.text),
        ..relations::settings_for(model)
    };

    let name = RunName::After(workbench.name.clone().unwrap_or_default());
    let plan = RunPlan {
        name,
        model: model.model.clone(),
        sampling: model.sampling,
        prompts: relations::prompts(None)?,
        contexts: vec![context],
    };
    Ok((plan, PipelineTask::Relations { method: Method::Symbolic, settings }))
}

/// Has a worker read the text, and the workbench wait for that run. With `only_prepare` the run is left for its
/// estimate to be read.
pub async fn start_reading(
    store: &Store,
    actor: Actor<'_>,
    workbench: &Workbench,
    reading: &Reading<'_>,
) -> Result<RunSummary> {
    let Reading { model, seek, options, only_prepare } = *reading;
    let planned = plan(store, workbench, model, seek).await?;
    let run = if only_prepare {
        pipelines::prepare(store, actor, model, planned, options).await?
    } else {
        pipelines::start(store, actor, model, planned, options).await?.0
    };
    set_awaited(store, workbench.id, Some(&run.name)).await.map(|()| run)
}

/// Stores the run, which the caller carries out, and has the workbench wait for it.
pub async fn await_run(
    store: &Store,
    id: WorkbenchId,
    (plan, task): (RunPlan, PipelineTask),
) -> Result<RunSummary> {
    let run = pipelines::create(store, plan, task).await?;
    set_awaited(store, id, Some(&run.name)).await.map(|()| run)
}

pub async fn stop_waiting(store: &Store, id: WorkbenchId) -> Result<()> {
    set_awaited(store, id, None).await
}

/// Takes in the awaited run if it has finished, and otherwise says how it stands.
pub async fn poll_pending_run(
    store: &Store,
    workbench: &Workbench,
    now: Timestamp,
) -> Result<Option<PendingRun>> {
    let Some(name) = workbench.awaited_run.clone() else { return Ok(None) };
    let progress = queries::progress(store, &name).await;
    let stage = match progress {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return stop_waiting(store, workbench.id).await.map(|()| None);
        }
        Err(error) => return Err(error),
        Ok(RunProgress { run, .. }) if run.contexts_failed > 0 => JobStage::Failed,
        Ok(RunProgress { run, .. }) if run.finished => {
            match merge_run(store, workbench.id, &name, now).await {
                Err(error) if error.kind() == ErrorKind::Invalid => JobStage::Failed,
                taken => return taken.map(|()| None),
            }
        }
        Ok(RunProgress { job, .. }) => job.stage,
    };
    Ok(Some(PendingRun { name, stage }))
}

/// Asks about the conflict among `claims` or, failing that, the first that one of them is part of. All of a
/// workbench's questions are one job, with one budget.
pub async fn advise(
    store: &Store,
    actor: Actor<'_>,
    id: WorkbenchId,
    claims: Vec<Claim>,
    model: &ModelConfig,
    options: JobOptions,
    foreground: &Foreground,
) -> Result<Advice> {
    actor.require_rank(Rank::Researcher)?;
    let request = JobRequest { subject: JobSubject::Questions(id), model, options };
    let busy = "a model is answering another question about this workbench. Ask again when it has.";
    let lease = Lease::in_foreground(store, &request, foreground, busy).await?;
    lease.hold(ask(store, id, &lease.caller(model.sampling), claims)).await
}

/// What the workbench's questions have used, and may use.
pub async fn questions_status(store: &Store, id: WorkbenchId) -> Result<JobStatus> {
    Ok(JobStatus::new(store.read().await?.job(JobSubject::Questions(id)).await?, false))
}

/// In place of the earlier one. Whether a limit on cost can be kept depends on the model, and is found when it is asked.
pub async fn set_questions_budget(
    store: &Store,
    actor: Actor<'_>,
    workbench: &Workbench,
    budget: Budget,
) -> Result<()> {
    actor.require_rank(Rank::Researcher)?;
    let mut db = store.write().await?;
    let mut job = db.lock_job(JobSubject::Questions(workbench.id), "").await?;
    job.policy.budget = budget;
    db.update_job(&job).await?;

    let name = workbench.name.as_deref().unwrap_or_default();
    jobs::commit_as(db, actor, None, &format!("set the budget for questions in the workbench {name}")).await
}

/// Whether the workbench is finished, and the run that it waits for, as [`poll_pending_run`] gives it.
pub async fn poll(store: &Store, id: WorkbenchId, now: Timestamp) -> Result<(bool, Option<PendingRun>)> {
    let workbench = store.read().await?.workbench(id).await?;
    Ok((workbench.finished_at.is_some(), poll_pending_run(store, &workbench, now).await?))
}

async fn ask(store: &Store, id: WorkbenchId, caller: &Caller, claims: Vec<Claim>) -> Result<Advice> {
    let snapshot = open(store, id).await?;
    let found = snapshot.clone().compute(move |it| it.curation.dispute(&claims, &it.rules)).await?;
    let (why, claims) = found.ok_or_else(|| Error::invalid("there is no such conflict now."))?;
    let document = &snapshot.curation.document.context;
    let cast = snapshot.curation.cast();
    let rules = &*snapshot.rules;
    let question = relations::ask_about_conflict(
        caller,
        StandaloneConflict { document, cast: &cast, rules, why: &why, claims: &claims },
    )
    .await?;

    let say = |it: &Claim| {
        rules.find(&it.relation).ok().map(|known| rules.sentence(&it.subject, known, &it.object))
    };
    let verdict = match question.answer {
        ConflictAnswer::Option(chosen) => {
            format!(
                "It holds that {}.",
                listed(question.options.get(chosen).into_iter().flatten().filter_map(say))
            )
        }
        ConflictAnswer::Neither => "It finds support for neither side.".to_owned(),
        ConflictAnswer::Unreadable => "Its answer could not be read.".to_owned(),
    };
    Ok(Advice { verdict, question })
}

/// Of two pages that notice the end of a run at once, the second finds nothing awaited.
async fn merge_run(store: &Store, id: WorkbenchId, name: &str, now: Timestamp) -> Result<()> {
    let mut run = store.read().await?.finished_graphs(name).await?;
    let mut graph = run.documents.pop().ok_or_else(|| Error::invalid("the run has no document."))?;
    let read = open(store, id).await?.compute(move |it| {
        // A run that was given its characters proposes no merges, and those still open should stay so.
        if graph.alias_groups.is_empty() {
            graph.alias_groups = it.curation.graph(&it.rules, RelationScope::Everything).alias_groups;
        }
        // A sex that the model read in the text stays, and one that it took from a role goes with the role.
        let from_roles = GraphDecisions::infer_stated_sexes(&graph, &it.rules);
        let mut sexes = GraphDecisions::state_sexes(&mut graph, &it.curation.cast());
        sexes
            .implied_sexes
            .retain(|name| from_roles.as_ref().is_none_or(|it| it.implied_sexes.contains(name)));
        ProposedGraph::from_graph(graph, Some(sexes), &run.model, &it.curation.document)
    });
    let action = LogAction::Read(read.await?.map_err(Error::invalid)?);
    let mut db = store.write().await?;
    let workbench = db.lock_workbench(id).await?;
    if workbench.awaited_run.as_deref() == Some(name) {
        append(&mut db, &workbench, WorkbenchEdit { key: &secret::token()?, action, author: None }, now)
            .await?;
        db.set_awaited_run(id, None).await?;
    }
    db.commit().await
}

async fn set_awaited(store: &Store, id: WorkbenchId, run: Option<&str>) -> Result<()> {
    let mut db = store.write().await?;
    db.set_awaited_run(id, run).await?;
    db.commit().await
}
