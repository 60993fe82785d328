//! The raw reply to every request for a suggestion.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use tacit_base::error::Result;
use tacit_base::id::StudyId;
use tacit_llm::{ChatReply, ModelUse};

use crate::database::failure::db_error;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeCall {
    /// The id of the task, as in the table of codes.
    pub id: String,
    pub model: String,
    /// How many unreadable replies came before.
    pub attempt: u32,
    pub reply: ChatReply,
    #[serde(default, skip_serializing_if = "ModelUse::is_empty")]
    pub model_use: ModelUse,
}

impl Db {
    pub async fn code_call(&mut self, study: StudyId, digest: &str) -> Result<Option<CodeCall>> {
        let select = sqlx::query_scalar("SELECT record FROM code_calls WHERE study_id = $1 AND digest = $2");
        let record: Option<String> = select.bind(study.0).bind(digest).optional(self).await?;
        record.map(|record| from_json(&record)).transpose()
    }

    /// It stays among the study's calls, but answers its request no more.
    pub async fn retire_code_call(&mut self, study: StudyId, digest: &str) -> Result<()> {
        let update = "UPDATE code_calls SET digest = CAST(id AS TEXT) WHERE study_id = $1 AND digest = $2";
        sqlx::query(update).bind(study.0).bind(digest).run(self).await?;
        Ok(())
    }

    /// In the order they were made.
    pub async fn code_calls(&mut self, study: StudyId) -> Result<Vec<CodeCall>> {
        let select = sqlx::query_as("SELECT record FROM code_calls WHERE study_id = $1 ORDER BY id");
        let rows: Vec<(String,)> = select.bind(study.0).all(self).await?;
        rows.into_iter().map(|(record,)| from_json(&record)).collect()
    }

    /// By the name of each model that was asked.
    pub async fn model_use_of_code_calls(&mut self, study: StudyId) -> Result<BTreeMap<String, ModelUse>> {
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM code_calls WHERE study_id = $1");
        let mut records = select.bind(study.0).fetch(self.connection());
        let mut used = BTreeMap::<String, ModelUse>::new();
        while let Some(record) = records.try_next().await.map_err(db_error)? {
            let CodeCall { model, model_use, .. } = from_json(&record)?;
            *used.entry(model).or_default() += &model_use;
        }
        Ok(used)
    }

    /// Whether none of these participants has withdrawn.
    pub async fn none_withdrawn(&mut self, pseudonyms: &BTreeSet<String>) -> Result<bool> {
        for pseudonym in pseudonyms {
            let select = "SELECT id FROM sittings WHERE pseudonym = $1 AND withdrawn_at IS NULL";
            if sqlx::query(select).bind(pseudonym).optional(self).await?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Keeps nothing if one of the `people` whose words the model saw has withdrawn. Lock the study first.
    pub async fn insert_code_call(
        &mut self,
        study: StudyId,
        digest: &str,
        call: &CodeCall,
        people: &BTreeSet<String>,
    ) -> Result<()> {
        let sittings = self.lock_authors(people).await?;
        if sittings.len() < people.len() {
            return Ok(());
        }
        let insert = "INSERT INTO code_calls (study_id, digest, record) VALUES ($1, $2, $3)
            ON CONFLICT (study_id, digest) DO NOTHING RETURNING id";
        let query = sqlx::query_scalar(insert).bind(study.0).bind(digest).bind(to_json(call)?);
        let Some(id): Option<i64> = query.optional(self).await? else {
            return Ok(());
        };
        for sitting in sittings {
            let insert = sqlx::query("INSERT INTO code_call_sittings (sitting_id, call_id) VALUES ($1, $2)");
            insert.bind(sitting).bind(id).run(self).await?;
        }
        Ok(())
    }
}
