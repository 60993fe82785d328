//! Every request to a model, with its raw reply.

use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_base::error::Result;
use tacit_base::id::RunId;
use tacit_llm::{ChatReply, ChatRequest};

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
    /// Tells apart all the requests of a run.
    pub fn digest(context: &str, request: &ChatRequest) -> Result<String> {
        Ok(digest::sha256_hex(&to_json(&(context, request))?))
    }
}

impl Db {
    /// Gives the reply that stands: another process on the same run may have been first.
    pub async fn insert_call(&mut self, run: RunId, position: usize, call: RunCall) -> Result<ChatReply> {
        let digest = RunCall::digest(&call.context, &call.request)?;
        let insert = "INSERT INTO model_calls (run_id, position, digest, record) VALUES ($1, $2, $3, $4)
            ON CONFLICT (run_id, digest) DO NOTHING";
        let query = sqlx::query(insert).bind(run.0).bind(position as i64).bind(&digest).bind(to_json(&call)?);
        if query.run(self).await? == 1 {
            return Ok(call.reply);
        }
        let select = sqlx::query_scalar("SELECT record FROM model_calls WHERE run_id = $1 AND digest = $2");
        let record: String = select.bind(run.0).bind(digest).one(self).await?;
        Ok(from_json::<RunCall>(&record)?.reply)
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
