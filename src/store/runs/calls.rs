//! Every request to a model, with its raw reply.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::llm::{Reply, Request};
use crate::store::{Db, from_json, to_json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The id of the context that it concerns.
    pub context: String,
    pub step: String,
    pub request: Request,
    pub reply: Reply,
}

impl Db {
    pub async fn call(&mut self, run: i64, digest: &str) -> Result<Option<Call>> {
        let select = sqlx::query_scalar("SELECT record FROM model_calls WHERE run_id = $1 AND digest = $2");
        let record: Option<String> = select.bind(run).bind(digest).fetch_optional(self.connection()).await?;
        record.as_deref().map(from_json).transpose()
    }

    /// The first call stored under a digest stands.
    pub async fn insert_call(&mut self, run: i64, position: usize, digest: &str, call: &Call) -> Result<()> {
        let insert = "INSERT INTO model_calls (run_id, position, digest, record) VALUES ($1, $2, $3, $4)
            ON CONFLICT (run_id, digest) DO NOTHING";
        let query = sqlx::query(insert).bind(run).bind(position as i64).bind(digest).bind(to_json(call)?);
        query.execute(self.connection()).await?;
        Ok(())
    }

    /// The calls for one context, in the order they were made.
    pub async fn calls(&mut self, run: i64, position: usize) -> Result<Vec<Call>> {
        let select = "SELECT record FROM model_calls WHERE run_id = $1 AND position = $2 ORDER BY id";
        let query = sqlx::query_scalar(select).bind(run).bind(position as i64);
        let records: Vec<String> = query.fetch_all(self.connection()).await?;
        records.iter().map(|record| from_json(record)).collect()
    }
}
