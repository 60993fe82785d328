//! Judges, their verdicts, and the uses of the hidden part.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::format_version;
use tacit_base::id::{JudgeId, StudyId};
use tacit_base::text::names;
use tacit_forms::judge::{FORMAT, HiddenUse, JudgeRecipe, Verdict};
use tacit_forms::observations::population::CodedColumn;
use tacit_llm::ChatReply;

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

const SELECT_JUDGES: &str =
    "SELECT judges.*, table_digest FROM judges LEFT JOIN judge_labels ON judge_id = judges.id";
/// Well within what either database takes as parameters of one query.
const DIGESTS_AT_ONCE: usize = 2000;

#[derive(Clone, Debug)]
pub struct StoredJudge {
    pub id: JudgeId,
    pub study: StudyId,
    pub name: String,
    pub recipe: JudgeRecipe,
    pub wants_whole_table: bool,
    pub rows_wanted: usize,
    pub rows_done: usize,
    /// The digest of the last table that it labelled whole, if any.
    pub labelled_table: Option<String>,
}

/// A reply as it came. The cached copy is known by it, when the judge is deleted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JudgeReply {
    pub reply: ChatReply,
}

/// A judge's verdict on each row of a table.
#[derive(Debug, Serialize, Deserialize)]
pub struct TableLabels {
    pub ids: Vec<String>,
    /// Named after the judge, and empty where it failed.
    pub answers: CodedColumn,
    pub has_scores: bool,
}

impl Db {
    /// Oldest first.
    pub async fn judges(&mut self, study: StudyId) -> Result<Vec<StoredJudge>> {
        let select = AssertSqlSafe(format!("{SELECT_JUDGES} WHERE study_id = $1 ORDER BY id"));
        sqlx::query(select).bind(study.0).all(self).await?.iter().map(judge).collect()
    }

    pub async fn judge(&mut self, study: StudyId, name: &str) -> Result<StoredJudge> {
        let judges = self.judges(study).await?;
        judges.iter().find(|judge| judge.name == name).cloned().ok_or_else(|| {
            let hint = names::nearest(name, judges.iter().map(|judge| &judge.name));
            Error::not_found(format!("the study has no judge `{name:.80}`.{hint}"))
        })
    }

    pub async fn judge_with_id(&mut self, id: JudgeId) -> Result<StoredJudge> {
        let select = AssertSqlSafe(format!("{SELECT_JUDGES} WHERE id = $1"));
        let row = sqlx::query(select).bind(id.0).optional(self).await?;
        judge(&row.ok_or_else(|| Error::not_found("the judge was deleted."))?)
    }

    /// Lock the study first.
    pub async fn insert_judge(&mut self, study: StudyId, name: &str, recipe: &JudgeRecipe) -> Result<()> {
        let insert = sqlx::query("INSERT INTO judges (study_id, name, recipe) VALUES ($1, $2, $3)");
        insert.bind(study.0).bind(name).bind(to_json(recipe)?).run(self).await?;
        let update = "UPDATE studies SET first_judged_version = (SELECT MAX(version) FROM publications WHERE study_id = $1)
            WHERE id = $1 AND first_judged_version IS NULL";
        sqlx::query(update).bind(study.0).run(self).await.map(drop)
    }

    /// `None` unless the study has had a judge.
    pub async fn first_judged_version(&mut self, study: StudyId) -> Result<Option<i64>> {
        let select = sqlx::query_scalar("SELECT first_judged_version FROM studies WHERE id = $1");
        select.bind(study.0).one(self).await
    }

    pub async fn set_judge_scope(&mut self, judge: JudgeId, wants_whole_table: bool) -> Result<()> {
        let update = sqlx::query("UPDATE judges SET wants_whole_table = $1 WHERE id = $2");
        update.bind(i64::from(wants_whole_table)).bind(judge.0).run(self).await.map(drop)
    }

    pub async fn set_judge_progress(&mut self, judge: JudgeId, done: usize, wanted: usize) -> Result<()> {
        let update = sqlx::query("UPDATE judges SET rows_done = $1, rows_wanted = $2 WHERE id = $3");
        update.bind(done as i64).bind(wanted as i64).bind(judge.0).run(self).await.map(drop)
    }

    /// It counts as done for so many `rows`, which all give the judge the same text.
    pub async fn insert_verdict(
        &mut self,
        (judge, digest): (JudgeId, &str),
        verdict: &Verdict,
        replies: &[JudgeReply],
        rows: usize,
    ) -> Result<()> {
        let insert = "INSERT INTO judge_verdicts (judge_id, digest, verdict, replies) VALUES ($1, $2, $3, $4)
            ON CONFLICT (judge_id, digest) DO NOTHING";
        let query = sqlx::query(insert).bind(judge.0).bind(digest);
        query.bind(to_json(verdict)?).bind(to_json(&replies)?).run(self).await?;
        let update = sqlx::query("UPDATE judges SET rows_done = rows_done + $1 WHERE id = $2");
        update.bind(rows as i64).bind(judge.0).run(self).await.map(drop)
    }

    /// Those that it has under any of the `digests`.
    pub async fn verdicts(&mut self, judge: JudgeId, digests: &[String]) -> Result<HashMap<String, Verdict>> {
        self.by_digest("verdict", judge, digests).await
    }

    /// Likewise the replies behind them.
    pub async fn judge_replies(
        &mut self,
        judge: JudgeId,
        digests: &[String],
    ) -> Result<HashMap<String, Vec<JudgeReply>>> {
        self.by_digest("replies", judge, digests).await
    }

    /// In place of any earlier ones.
    pub async fn save_table_labels(
        &mut self,
        judge: JudgeId,
        table_digest: &str,
        labels: &TableLabels,
    ) -> Result<()> {
        let upsert = "INSERT INTO judge_labels (judge_id, table_digest, labels) VALUES ($1, $2, $3)
            ON CONFLICT (judge_id) DO UPDATE SET table_digest = $2, labels = $3";
        sqlx::query(upsert).bind(judge.0).bind(table_digest).bind(to_json(labels)?).run(self).await.map(drop)
    }

    /// They are of the judge's `labelled_table`.
    pub async fn table_labels(&mut self, judge: JudgeId) -> Result<Option<TableLabels>> {
        let query = sqlx::query_scalar("SELECT labels FROM judge_labels WHERE judge_id = $1").bind(judge.0);
        let labels: Option<String> = query.optional(self).await?;
        labels.as_deref().map(from_json).transpose()
    }

    /// Whether it is new. One `occasion` is one use, however many versions it is for.
    pub async fn record_hidden_use(&mut self, study: StudyId, occasion: &str, version: &str) -> Result<bool> {
        let insert = "INSERT INTO hidden_part_uses (study_id, occasion, version) VALUES ($1, $2, $3)
            ON CONFLICT (study_id, occasion, version) DO NOTHING";
        Ok(sqlx::query(insert).bind(study.0).bind(occasion).bind(version).run(self).await? == 1)
    }

    pub async fn hidden_use(&mut self, study: StudyId) -> Result<HiddenUse> {
        let select = "SELECT COUNT(DISTINCT occasion), COUNT(DISTINCT version) FROM hidden_part_uses WHERE study_id = $1";
        let (times, versions): (i64, i64) = sqlx::query_as(select).bind(study.0).one(self).await?;
        Ok(HiddenUse { times: times as usize, versions: versions as usize })
    }

    async fn by_digest<T: serde::de::DeserializeOwned>(
        &mut self,
        column: &'static str,
        judge: JudgeId,
        digests: &[String],
    ) -> Result<HashMap<String, T>> {
        let mut found = HashMap::new();
        for some in digests.chunks(DIGESTS_AT_ONCE) {
            let places = Vec::from_iter((2..some.len() + 2).map(|number| format!("${number}"))).join(", ");
            let select = format!(
                "SELECT digest, {column} FROM judge_verdicts WHERE judge_id = $1 AND digest IN ({places})"
            );
            let mut query =
                sqlx::query_as::<_, (String, String)>(AssertSqlSafe(select)).persistent(false).bind(judge.0);
            for digest in some {
                query = query.bind(digest.as_str());
            }
            for (digest, value) in query.all(self).await? {
                found.insert(digest, from_json(&value)?);
            }
        }
        Ok(found)
    }
}

fn judge(row: &AnyRow) -> Result<StoredJudge> {
    let recipe: serde_json::Value = row.json("recipe")?;
    format_version::check("a judge", recipe["format"].as_u64().unwrap_or(0), FORMAT)?;
    Ok(StoredJudge {
        id: row.read("id")?,
        study: row.read("study_id")?,
        name: row.read("name")?,
        recipe: row.json("recipe")?,
        wants_whole_table: row.read("wants_whole_table")?,
        rows_wanted: row.read("rows_wanted")?,
        rows_done: row.read("rows_done")?,
        labelled_table: row.read("table_digest")?,
    })
}
