//! The cache of models' replies, and what they have shown of each model's thinking.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_llm::{ChatReply, ReasoningEffort, ThinkingRecord};

use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

impl Db {
    /// The reply stored under `digest`, unless it is from before `since`.
    pub async fn reply(&mut self, digest: &str, since: Timestamp) -> Result<Option<ChatReply>> {
        let select = sqlx::query_scalar("SELECT reply FROM replies WHERE digest = $1 AND created_at >= $2");
        let query = select.bind(digest).bind(since.as_millisecond());
        let reply: Option<String> = query.optional(self).await?;
        reply.as_deref().map(from_json).transpose()
    }

    /// In place of any earlier one.
    pub async fn save_reply(
        &mut self,
        digest: &str,
        model: &str,
        reply: &ChatReply,
        now: Timestamp,
    ) -> Result<()> {
        let upsert = "INSERT INTO replies (digest, model, reply, created_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (digest) DO UPDATE SET model = $2, reply = $3, created_at = $4";
        let query = sqlx::query(upsert).bind(digest).bind(model).bind(to_json(reply)?);
        query.bind(now.as_millisecond()).run(self).await?;
        Ok(())
    }

    pub async fn forget_reply(&mut self, digest: &str) -> Result<()> {
        sqlx::query("DELETE FROM replies WHERE digest = $1").bind(digest).run(self).await?;
        Ok(())
    }

    /// How many replies of each model there are, by its name.
    pub async fn count_replies(&mut self) -> Result<Vec<(String, i64)>> {
        let select = sqlx::query_as("SELECT model, COUNT(*) FROM replies GROUP BY model ORDER BY model");
        select.all(self).await
    }

    /// Gives how many there were.
    pub async fn forget_replies(&mut self, model: &str) -> Result<u64> {
        sqlx::query("DELETE FROM model_thinking WHERE model = $1").bind(model).run(self).await?;
        let delete = sqlx::query("DELETE FROM replies WHERE model = $1").bind(model);
        delete.run(self).await
    }

    pub async fn thinking(&mut self, model: &str, effort: Option<ReasoningEffort>) -> Result<ThinkingRecord> {
        let select = "SELECT replies, tokens, needed_limit FROM model_thinking WHERE model = $1 AND reasoning_effort = $2";
        let query = sqlx::query_as(select).bind(model).bind(effort.map_or("", ReasoningEffort::name));
        let (replies, tokens, needed_limit): (i64, i64, i64) =
            query.optional(self).await?.unwrap_or_default();
        Ok(ThinkingRecord {
            replies: replies as u64,
            tokens: tokens as u64,
            needed_limit: needed_limit as u32,
        })
    }

    pub async fn add_thinking(
        &mut self,
        model: &str,
        effort: Option<ReasoningEffort>,
        shown: ThinkingRecord,
    ) -> Result<()> {
        let upsert = "INSERT INTO model_thinking (model, reasoning_effort, replies, tokens, needed_limit)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (model, reasoning_effort) DO UPDATE SET
                replies = model_thinking.replies + $3,
                tokens = model_thinking.tokens + $4,
                needed_limit = CASE WHEN $5 > model_thinking.needed_limit THEN $5 ELSE model_thinking.needed_limit END";
        let query = sqlx::query(upsert).bind(model).bind(effort.map_or("", ReasoningEffort::name));
        let query = query.bind(shown.replies as i64).bind(shown.tokens as i64);
        query.bind(i64::from(shown.needed_limit)).run(self).await?;
        Ok(())
    }
}
