//! Runs and their contexts.

mod calls;
mod recipe;
mod results;

pub use calls::RunCall;
use jiff::Timestamp;
pub use recipe::{RunKind, RunRecipe};
pub use results::{AnyRun, ContextResult};
use serde::Serialize;
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Message, Result};
use tacit_base::id::RunId;
use tacit_items::extraction::Context;
use tacit_llm::ModelUse;

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

/// A run as it stands, finished or not.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunSummary {
    #[serde(skip)]
    pub id: RunId,
    pub name: String,
    pub kind: RunKind,
    pub model: String,
    pub example: bool,
    pub finished: bool,
    pub contexts: usize,
    /// The failed ones included.
    pub contexts_done: usize,
    pub contexts_failed: usize,
    pub calls: usize,
    /// Why the last try stopped short, if it did.
    pub last_error: Option<Message>,
    pub created_at: Timestamp,
}

/// Everything that is fixed when a run is created.
#[derive(Clone, Debug, PartialEq)]
pub struct NewRun {
    pub name: String,
    pub model: String,
    pub example: bool,
    pub recipe: RunRecipe,
    pub contexts: Vec<Context>,
}

impl RunSummary {
    /// Refuses a run of the other kind.
    pub fn expect(&self, kind: RunKind) -> Result<()> {
        if self.kind == kind {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the run \"{}\" holds {}, and this needs {}. `tacit {} FILE` makes such a run.",
            self.name,
            self.kind.results(),
            kind.results(),
            kind.name()
        )))
    }

    fn expect_finished(&self) -> Result<()> {
        let Self { name, contexts, contexts_done, .. } = self;
        if self.finished {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the run \"{name}\" is not finished: {contexts_done} of {contexts} {}s are done. \
             Continue it with `tacit run resume {name}`.",
            self.kind.unit()
        )))
    }
}

macro_rules! summaries {
    ($rest:literal) => {
        concat!(
            "SELECT id, name, kind, model, example, created_at, finished_at,
                (SELECT error FROM jobs WHERE run_id = runs.id AND finished_at IS NULL) AS error,
                (SELECT COUNT(*) FROM run_contexts WHERE run_id = runs.id) AS contexts,
                (SELECT COUNT(*) FROM run_contexts WHERE run_id = runs.id)
                    - (SELECT COUNT(*) FROM run_contexts WHERE run_id = runs.id AND result IS NULL) AS done,
                (SELECT COUNT(*) FROM run_contexts WHERE run_id = runs.id AND failed = 1) AS failed,
                (SELECT COUNT(*) FROM model_calls WHERE run_id = runs.id) AS calls
            FROM runs ",
            $rest
        )
    };
}

impl Db {
    /// Oldest first.
    pub async fn runs(&mut self) -> Result<Vec<RunSummary>> {
        sqlx::query(summaries!("ORDER BY id")).all(self).await?.iter().map(summary).collect()
    }

    pub async fn run(&mut self, name: &str) -> Result<RunSummary> {
        // PostgreSQL refuses NUL, which no stored name has.
        let query = sqlx::query(summaries!("WHERE name = $1")).bind(name.replace('\0', " "));
        match query.optional(self).await? {
            Some(row) => summary(&row),
            None => Err(no_such_run(name, &self.runs().await?)),
        }
    }

    pub async fn run_with_id(&mut self, run: RunId) -> Result<RunSummary> {
        let row = sqlx::query(summaries!("WHERE id = $1")).bind(run.0).optional(self).await?;
        summary(&row.ok_or_else(|| Error::not_found("the run was deleted."))?)
    }

    pub async fn run_recipe(&mut self, run: RunId) -> Result<RunRecipe> {
        let query = sqlx::query_scalar("SELECT recipe FROM runs WHERE id = $1").bind(run.0);
        let recipe: String = query.one(self).await?;
        from_json(&recipe)
    }

    /// Every context in order, and whether it is done.
    pub async fn run_contexts(&mut self, run: RunId) -> Result<Vec<(Context, bool)>> {
        let select = "SELECT context, CAST(CASE WHEN result IS NULL THEN 0 ELSE 1 END AS BIGINT)
            FROM run_contexts WHERE run_id = $1 ORDER BY position";
        let rows: Vec<(String, i64)> = sqlx::query_as(select).bind(run.0).all(self).await?;
        rows.iter().map(|(context, done)| Ok((from_json(context)?, *done == 1))).collect()
    }

    /// The new run's id, or `None` if the name is taken.
    pub async fn insert_run(&mut self, run: &NewRun) -> Result<Option<RunId>> {
        let insert = "INSERT INTO runs (name, kind, model, example, recipe, created_at)
            VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (name) DO NOTHING RETURNING id";
        let query = sqlx::query_scalar(insert)
            .bind(&run.name)
            .bind(run.recipe.kind().name())
            .bind(&run.model)
            .bind(i64::from(run.example))
            .bind(to_json(&run.recipe)?)
            .bind(Timestamp::now().as_millisecond());
        let Some(id) = query.optional(self).await?.map(RunId) else {
            return Ok(None);
        };

        for (position, context) in (0i64..).zip(&run.contexts) {
            let insert =
                sqlx::query("INSERT INTO run_contexts (run_id, position, context) VALUES ($1, $2, $3)");
            insert.bind(id.0).bind(position).bind(to_json(context)?).run(self).await?;
        }
        Ok(Some(id))
    }

    /// The run's id and whether it is finished, which stay so until the transaction ends.
    pub async fn lock_run(&mut self, name: &str) -> Result<Option<(RunId, bool)>> {
        let lock = "UPDATE runs SET finished_at = finished_at WHERE name = $1 RETURNING id, COALESCE(finished_at, 0)";
        let run: Option<(i64, i64)> = sqlx::query_as(lock).bind(name).optional(self).await?;
        Ok(run.map(|(id, finished_at)| (RunId(id), finished_at != 0)))
    }

    /// Does nothing while a context is still to do.
    pub async fn finish_run(&mut self, run: RunId, used: &ModelUse) -> Result<()> {
        let update = "UPDATE runs SET finished_at = $1, model_use = $3 WHERE id = $2 AND finished_at IS NULL
            AND NOT EXISTS (SELECT 1 FROM run_contexts WHERE run_id = $2 AND result IS NULL)";
        let query = sqlx::query(update).bind(Timestamp::now().as_millisecond()).bind(run.0);
        query.bind(to_json(used)?).run(self).await?;
        Ok(())
    }

    /// Empty until the run is finished.
    async fn run_model_use(&mut self, run: RunId) -> Result<ModelUse> {
        let query = sqlx::query_scalar("SELECT model_use FROM runs WHERE id = $1").bind(run.0);
        let used: String = query.one(self).await?;
        from_json(&used)
    }
}

fn summary(row: &AnyRow) -> Result<RunSummary> {
    Ok(RunSummary {
        id: row.read("id")?,
        name: row.read("name")?,
        kind: if row.read::<String>("kind")? == RunKind::Relations.name() {
            RunKind::Relations
        } else {
            RunKind::Iie
        },
        model: row.read("model")?,
        example: row.read("example")?,
        finished: row.has("finished_at")?,
        contexts: row.read("contexts")?,
        contexts_done: row.read("done")?,
        contexts_failed: row.read("failed")?,
        calls: row.read("calls")?,
        last_error: row.json::<Option<Error>>("error")?.map(Message::from),
        created_at: row.read("created_at")?,
    })
}

fn no_such_run(name: &str, runs: &[RunSummary]) -> Error {
    let names: Vec<&str> = runs.iter().map(|run| run.name.as_str()).collect();
    let remedy = match names.as_slice() {
        [] => "Make one with `tacit iie FILE`, `tacit relations FILE` or `tacit run import FILE`.".to_owned(),
        names => format!("The runs are: {}.", names.join(", ")),
    };
    Error::not_found(format!("there is no run named \"{name}\". {remedy}"))
}
