//! The terms on which each run asks its model, and what it has used.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_base::error::Result;
use tacit_base::id::RunId;
use tacit_llm::{Budget, CallTally, Prices};

use crate::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunUsage {
    pub terms: RunPolicy,
    pub tally: CallTally,
}

/// They hold for every later try, until they are changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunPolicy {
    /// For the whole run.
    pub budget: Budget,
    pub prices: Option<Prices>,
    /// As the user gave it. Ollama is told it with each request.
    pub context_tokens: Option<usize>,
    /// Cached replies from before this are not used.
    pub fresh_since: Option<Timestamp>,
}

impl RunPolicy {
    /// With the `earlier` terms where these are silent. Replies that were fresh stay so.
    pub fn over(self, earlier: Self) -> Self {
        Self {
            budget: self.budget.or(earlier.budget),
            prices: self.prices.or(earlier.prices),
            context_tokens: self.context_tokens.or(earlier.context_tokens),
            fresh_since: earlier.fresh_since.or(self.fresh_since),
        }
    }
}

impl Db {
    pub async fn ledger(&mut self, run: RunId) -> Result<RunUsage> {
        let select = sqlx::query_as("SELECT terms, tally FROM run_ledgers WHERE run_id = $1").bind(run.0);
        let row: Option<(String, String)> = select.optional(self).await?;
        let Some((terms, tally)) = row else { return Ok(RunUsage::default()) };
        Ok(RunUsage { terms: from_json(&terms)?, tally: from_json(&tally)? })
    }

    pub async fn save_run_policy(&mut self, run: RunId, terms: &RunPolicy) -> Result<()> {
        let upsert = "INSERT INTO run_ledgers (run_id, terms, tally) VALUES ($1, $2, $3)
            ON CONFLICT (run_id) DO UPDATE SET terms = $2";
        let query =
            sqlx::query(upsert).bind(run.0).bind(to_json(terms)?).bind(to_json(&CallTally::default())?);
        query.run(self).await?;
        Ok(())
    }

    /// The run's terms must have been saved.
    pub async fn save_tally(&mut self, run: RunId, tally: &CallTally) -> Result<()> {
        let update = sqlx::query("UPDATE run_ledgers SET tally = $1 WHERE run_id = $2");
        update.bind(to_json(tally)?).bind(run.0).run(self).await?;
        Ok(())
    }
}
