//! What has come of a run so far: triplets or graphs, by its kind.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_base::error::{Error, Result};
use tacit_base::id::RunId;
use tacit_items::extraction::{Context, Extraction, Run};
use tacit_items::graph::{Graph, GraphRun};
use tacit_items::{extraction, graph};
use tacit_llm::ModelUse;

use super::{RunKind, RunSummary};
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

/// Results that are read at a time, so that a large run is not in memory twice.
const BATCH: usize = 500;

/// A run of either kind, with its results. As JSON it is the run's file.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum AnyRun {
    Iie(Run),
    Relations(GraphRun),
}

/// What a pipeline makes of one context.
pub trait ContextResult: Serialize + DeserializeOwned {
    const KIND: RunKind;

    fn failed(context: Context, why: String) -> Self;
    fn is_failure(&self) -> bool;
}

impl Db {
    pub async fn finished_run(&mut self, name: &str) -> Result<Run> {
        let run = self.run(name).await?;
        run.expect(RunKind::Iie)?;
        run.expect_finished()?;
        self.run_so_far(&run).await
    }

    pub async fn finished_graphs(&mut self, name: &str) -> Result<GraphRun> {
        let run = self.run(name).await?;
        run.expect(RunKind::Relations)?;
        run.expect_finished()?;
        self.graphs_so_far(&run).await
    }

    pub async fn any_finished_run(&mut self, name: &str) -> Result<AnyRun> {
        let run = self.run(name).await?;
        run.expect_finished()?;
        self.any_run_so_far(&run).await
    }

    /// The run with those of its contexts that are done.
    pub async fn any_run_so_far(&mut self, run: &RunSummary) -> Result<AnyRun> {
        match run.kind {
            RunKind::Iie => self.run_so_far(run).await.map(AnyRun::Iie),
            RunKind::Relations => self.graphs_so_far(run).await.map(AnyRun::Relations),
        }
    }

    pub(crate) async fn run_so_far(&mut self, run: &RunSummary) -> Result<Run> {
        Ok(Run {
            format: extraction::FORMAT,
            name: run.name.clone(),
            model: run.model.clone(),
            example: run.example,
            model_use: self.run_model_use(run.id).await?,
            contexts: self.outcomes(run).await?,
            prompts: self.run_recipe(run.id).await?.digests().clone(),
        })
    }

    pub(crate) async fn graphs_so_far(&mut self, run: &RunSummary) -> Result<GraphRun> {
        let documents = self.outcomes(run).await?;
        let recipe = self.run_recipe(run.id).await?;
        let other_kind = || Error::internal(format!("the run {} has a recipe of another kind", run.name));
        let (method, settings) = recipe.graph_method().ok_or_else(other_kind)?;
        let prompts = recipe.digests().clone();
        let name = run.name.clone();
        let model = run.model.clone();
        Ok(GraphRun {
            format: graph::FORMAT,
            name,
            model,
            model_use: self.run_model_use(run.id).await?,
            method,
            example: run.example,
            settings,
            rules: recipe.stated_rules(),
            prompts,
            documents,
        })
    }

    /// The contexts at `positions`, each with its result if it is done.
    pub async fn run_results<T: ContextResult>(
        &mut self,
        run: &RunSummary,
        positions: Range<usize>,
    ) -> Result<Vec<(Context, Option<T>)>> {
        run.expect(T::KIND)?;
        let select = "SELECT context, result FROM run_contexts
            WHERE run_id = $1 AND position >= $2 AND position < $3 ORDER BY position";
        let query =
            sqlx::query_as(select).bind(run.id.0).bind(positions.start as i64).bind(positions.end as i64);
        let rows: Vec<(String, Option<String>)> = query.all(self).await?;
        let read = |(context, result): &(String, Option<String>)| {
            Ok((from_json(context)?, result.as_deref().map(from_json).transpose()?))
        };
        rows.iter().map(read).collect()
    }

    /// The first result for a context stands.
    pub async fn save_outcome(
        &mut self,
        run: RunId,
        position: usize,
        result: &impl ContextResult,
    ) -> Result<()> {
        let update = "UPDATE run_contexts SET result = $1, failed = $2
            WHERE run_id = $3 AND position = $4 AND result IS NULL";
        let query = sqlx::query(update).bind(to_json(result)?).bind(i64::from(result.is_failure()));
        query.bind(run.0).bind(position as i64).run(self).await?;
        Ok(())
    }

    async fn outcomes<T: ContextResult>(&mut self, run: &RunSummary) -> Result<Vec<T>> {
        run.expect(T::KIND)?;
        let select = "SELECT result FROM run_contexts
            WHERE run_id = $1 AND position >= $2 AND position < $3 AND result IS NOT NULL ORDER BY position";
        let mut outcomes = Vec::new();
        for first in (0..run.contexts as i64).step_by(BATCH) {
            let query = sqlx::query_scalar::<_, String>(select).bind(run.id.0).bind(first);
            for result in query.bind(first + BATCH as i64).all(self).await? {
                outcomes.push(from_json(&result)?);
            }
        }
        Ok(outcomes)
    }
}

impl AnyRun {
    pub fn name(&self) -> &str {
        let (Self::Iie(Run { name, .. }) | Self::Relations(GraphRun { name, .. })) = self;
        name
    }

    pub fn model_use(&self) -> &ModelUse {
        let (Self::Iie(Run { model_use, .. }) | Self::Relations(GraphRun { model_use, .. })) = self;
        model_use
    }

    pub fn rename(&mut self, new: String) {
        let (Self::Iie(Run { name, .. }) | Self::Relations(GraphRun { name, .. })) = self;
        *name = new;
    }
}

impl From<Run> for AnyRun {
    fn from(run: Run) -> Self {
        Self::Iie(run)
    }
}

impl From<GraphRun> for AnyRun {
    fn from(run: GraphRun) -> Self {
        Self::Relations(run)
    }
}

impl ContextResult for Extraction {
    const KIND: RunKind = RunKind::Iie;

    fn failed(context: Context, why: String) -> Self {
        Self { failure: Some(why), ..Self::empty(context) }
    }

    fn is_failure(&self) -> bool {
        self.failure.is_some()
    }
}

impl ContextResult for Graph {
    const KIND: RunKind = RunKind::Relations;

    fn failed(context: Context, why: String) -> Self {
        Self { failure: Some(why), ..Self::empty(context) }
    }

    fn is_failure(&self) -> bool {
        self.failure.is_some()
    }
}
