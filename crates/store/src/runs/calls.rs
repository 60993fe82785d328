//! Every request to a model, with its raw reply.

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_base::error::Result;
use tacit_base::id::RunId;
use tacit_llm::{ChatReply, ChatRequest, Exchange, ModelUse};

use crate::database::failure::db_error;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunCall {
    /// The id of the context that it concerns.
    pub context: String,
    pub step: String,
    pub request: ChatRequest,
    pub reply: ChatReply,
}

impl RunCall {
    /// Tells apart all the questions of a run.
    fn digest(&self) -> String {
        digest::sha256_hex(&format!("{} {}", self.request.question_digest(), self.context))
    }

    pub fn into_exchange(self) -> Exchange {
        Exchange { request: self.request, reply: self.reply }
    }
}

impl Db {
    /// Gives the exchange that stands: another process on the same run may have been first.
    pub async fn insert_call(&mut self, run: RunId, position: usize, call: RunCall) -> Result<Exchange> {
        let digest = call.digest();
        let insert = "INSERT INTO model_calls (run_id, position, digest, record) VALUES ($1, $2, $3, $4)
            ON CONFLICT (run_id, digest) DO NOTHING";
        let query = sqlx::query(insert).bind(run.0).bind(position as i64).bind(&digest).bind(to_json(&call)?);
        if query.run(self).await? == 1 {
            return Ok(call.into_exchange());
        }
        let select = sqlx::query_scalar("SELECT record FROM model_calls WHERE run_id = $1 AND digest = $2");
        let record: String = select.bind(run.0).bind(digest).one(self).await?;
        Ok(from_json::<RunCall>(&record)?.into_exchange())
    }

    /// Over all the run's calls, of which one at a time is in memory.
    pub async fn model_use_of_calls(&mut self, run: RunId) -> Result<ModelUse> {
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM model_calls WHERE run_id = $1");
        let mut records = select.bind(run.0).fetch(self.connection());
        let mut used = ModelUse::default();
        while let Some(record) = records.try_next().await.map_err(db_error)? {
            used += &from_json::<Exchange>(&record)?.model_use();
        }
        Ok(used)
    }

    /// How many calls were made for contexts that are not yet done.
    pub async fn count_calls_of_undone(&mut self, run: RunId) -> Result<usize> {
        let select = "SELECT COUNT(*) FROM model_calls WHERE run_id = $1
            AND position IN (SELECT position FROM run_contexts WHERE run_id = $1 AND result IS NULL)";
        let count: i64 = sqlx::query_scalar(select).bind(run.0).one(self).await?;
        Ok(count as usize)
    }

    /// The calls for one context, in the order they were made.
    pub async fn calls(&mut self, run: RunId, position: usize) -> Result<Vec<RunCall>> {
        let select = "SELECT record FROM model_calls WHERE run_id = $1 AND position = $2 ORDER BY id";
        let query = sqlx::query_scalar(select).bind(run.0).bind(position as i64);
        let records: Vec<String> = query.all(self).await?;
        records.iter().map(|record| from_json(record)).collect()
    }
}
