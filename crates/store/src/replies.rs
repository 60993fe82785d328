//! The cache of models' replies.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_llm::ChatReply;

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

    /// How many replies of each model there are, by its name.
    pub async fn count_replies(&mut self) -> Result<Vec<(String, i64)>> {
        let select = sqlx::query_as("SELECT model, COUNT(*) FROM replies GROUP BY model ORDER BY model");
        select.all(self).await
    }

    /// Gives how many there were.
    pub async fn forget_replies(&mut self, model: &str) -> Result<u64> {
        let delete = sqlx::query("DELETE FROM replies WHERE model = $1").bind(model);
        delete.run(self).await
    }
}
