//! Which cached replies go with a run, a judge or a study.
//!
//! The cache does not say who asked, and its key depends on where the model was served. But runs, judges and
//! models' sittings record each reply whole, so a cached one is known by its content.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use serde::Deserialize;
use tacit_base::digest;
use tacit_base::error::Result;
use tacit_base::id::{JudgeId, RunId, StudyId};
use tacit_llm::ChatReply;

use crate::database::failure::db_error;
use crate::{Db, from_json, to_json};

#[derive(Clone, Copy)]
pub(super) enum ReplyOwner {
    Run(RunId),
    Judge(JudgeId),
    Study(StudyId),
    Anyone,
}

#[derive(Deserialize)]
struct RecordedReply {
    reply: ChatReply,
}

impl Db {
    /// Their digests.
    pub(super) async fn recorded_replies(&mut self, owner: ReplyOwner) -> Result<HashSet<String>> {
        // A run has a row for each call, a sitting a list for each page, and a judge one for each row.
        let select = match owner {
            ReplyOwner::Run(run) => {
                sqlx::query_scalar("SELECT '[' || record || ']' FROM model_calls WHERE run_id = $1").bind(run.0)
            }
            ReplyOwner::Judge(judge) => {
                sqlx::query_scalar("SELECT replies FROM judge_verdicts WHERE judge_id = $1").bind(judge.0)
            }
            ReplyOwner::Study(study) => sqlx::query_scalar(
                "SELECT exchanges FROM model_sitting_calls JOIN model_sittings ON model_sittings.id = sitting_id
                JOIN model_cohorts ON model_cohorts.id = cohort_id WHERE study_id = $1
                UNION ALL SELECT replies FROM judge_verdicts JOIN judges ON judges.id = judge_id WHERE study_id = $1",
            )
            .bind(study.0),
            ReplyOwner::Anyone => sqlx::query_scalar::<_, String>(
                "SELECT '[' || record || ']' FROM model_calls UNION ALL SELECT exchanges FROM model_sitting_calls
                UNION ALL SELECT replies FROM judge_verdicts",
            ),
        };

        let mut rows = select.fetch(self.connection());
        let mut digests = HashSet::new();
        while let Some(calls) = rows.try_next().await.map_err(db_error)? {
            for RecordedReply { reply } in from_json::<Vec<_>>(&calls)? {
                digests.insert(content_digest(&reply)?);
            }
        }
        Ok(digests)
    }

    /// Takes these replies out of the cache, but for those that a remaining run, sitting or judge got too.
    pub(super) async fn forget_unless_recorded(&mut self, replies: HashSet<String>) -> Result<()> {
        if replies.is_empty() {
            return Ok(());
        }
        let unwanted = &replies - &self.recorded_replies(ReplyOwner::Anyone).await?;
        for key in self.cache_keys(&unwanted).await? {
            self.forget_reply(&key).await?;
        }
        Ok(())
    }

    async fn cache_keys(&mut self, replies: &HashSet<String>) -> Result<Vec<String>> {
        let select = sqlx::query_as::<_, (String, String)>("SELECT digest, reply FROM replies");
        let mut rows = select.fetch(self.connection());
        let mut keys = Vec::new();
        while let Some((key, reply)) = rows.try_next().await.map_err(db_error)? {
            if replies.contains(&content_digest(&from_json(&reply)?)?) {
                keys.push(key);
            }
        }
        Ok(keys)
    }
}

fn content_digest(reply: &ChatReply) -> Result<String> {
    Ok(digest::sha256_hex(&to_json(reply)?))
}
