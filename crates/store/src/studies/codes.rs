//! Codes, and the model calls behind suggested ones.

mod calls;

use std::collections::BTreeSet;

pub use calls::CodeCall;
use sqlx::AssertSqlSafe;
use tacit_base::error::Result;
use tacit_base::id::{SittingId, StudyId};
use tacit_forms::codes::{Code, CodeSlot, Codes};

use crate::database::query::{Execute, Fetch};
use crate::{Db, from_versioned_json, to_json};

/// The version of a stored code's JSON.
const FORMAT: u32 = 1;

impl Db {
    pub async fn codes(&mut self, study: StudyId) -> Result<Codes> {
        let select = sqlx::query_as("SELECT slot, format, code FROM codes WHERE study_id = $1");
        read(select.bind(study.0).all(self).await?)
    }

    pub async fn codes_of_passage(&mut self, study: StudyId, passage: &str) -> Result<Codes> {
        let select =
            sqlx::query_as("SELECT slot, format, code FROM codes WHERE study_id = $1 AND passage = $2");
        read(select.bind(study.0).bind(passage).all(self).await?)
    }

    /// Nothing is kept for an author who has withdrawn. Lock the study first.
    pub async fn save_code(&mut self, study: StudyId, slot: &CodeSlot, code: Option<&Code>) -> Result<()> {
        let mut sittings: Vec<Option<i64>> =
            self.lock_authors(&slot.people).await?.into_iter().map(Some).collect();
        sittings.extend(slot.people.is_empty().then_some(None));
        let delete = sqlx::query("DELETE FROM codes WHERE study_id = $1 AND passage = $2 AND slot = $3");
        delete.bind(study.0).bind(&slot.passage).bind(&slot.key).run(self).await?;
        let Some(code) = code.map(to_json).transpose()? else { return Ok(()) };
        for sitting in sittings {
            let insert = "INSERT INTO codes (study_id, passage, slot, sitting_id, format, code)
                VALUES ($1, $2, $3, $4, $5, $6)";
            let query = sqlx::query(insert).bind(study.0).bind(&slot.passage).bind(&slot.key).bind(sitting);
            query.bind(i64::from(FORMAT)).bind(&code).run(self).await?;
        }
        Ok(())
    }

    /// Removes the codes on a sitting's answers, every model call that was shown them, and the last failure of such a call.
    pub async fn delete_codes(&mut self, sitting: SittingId) -> Result<()> {
        for delete in [
            "DELETE FROM codes WHERE sitting_id = $1",
            "DELETE FROM code_calls WHERE id IN (SELECT call_id FROM code_call_sittings WHERE sitting_id = $1)",
            &forgetting_coding_error("$1"),
        ] {
            sqlx::query(AssertSqlSafe(delete.to_owned())).bind(sitting.0).run(self).await?;
        }
        Ok(())
    }

    /// The sittings of those who have not withdrawn, and now cannot until the transaction ends.
    async fn lock_authors(&mut self, pseudonyms: &BTreeSet<String>) -> Result<Vec<i64>> {
        let lock =
            "UPDATE sittings SET page = page WHERE pseudonym = $1 AND withdrawn_at IS NULL RETURNING id";
        let mut sittings = Vec::new();
        for pseudonym in pseudonyms {
            let id: Option<i64> = sqlx::query_scalar(lock).bind(pseudonym).optional(self).await?;
            sittings.extend(id);
        }
        Ok(sittings)
    }
}

fn read(rows: Vec<(String, i64, String)>) -> Result<Codes> {
    let code = |(slot, format, code): (String, i64, String)| {
        Ok((slot, from_versioned_json("this study's coding", (format, FORMAT), &code)?))
    };
    rows.into_iter().map(code).collect()
}

/// A provider's complaint may quote the answers of the `sittings`, which is SQL for their ids.
pub(crate) fn forgetting_coding_error(sittings: &str) -> String {
    format!(
        "UPDATE jobs SET error = NULL WHERE error IS NOT NULL AND coded_study_id IN
            (SELECT study_id FROM cohorts JOIN sittings ON cohort_id = cohorts.id WHERE sittings.id IN ({sittings}))"
    )
}
