//! The versions of stored rule bases.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};

use crate::failure::db_error;
use crate::{Db, from_json, searchable, to_json};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleVersion {
    #[serde(skip)]
    pub id: i64,
    pub name: String,
    pub number: i64,
    #[serde(flatten)]
    pub about: RuleVersionInfo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleVersionInfo {
    pub saved_at: Timestamp,
    pub author: String,
    pub note: String,
    pub relations: usize,
    /// How many it was saved in spite of.
    pub contradictions: usize,
}

type RuleVersionRow = (i64, String, i64, String);

impl Db {
    /// `None` if the rule base already has a version of that number.
    pub async fn insert_rule_version(
        &mut self,
        name: &str,
        number: i64,
        about: &RuleVersionInfo,
        text: &str,
    ) -> Result<Option<RuleVersion>> {
        let insert = "INSERT INTO rule_versions (name, number, about, text) VALUES ($1, $2, $3, $4)
            ON CONFLICT (name, number) DO NOTHING RETURNING id, name, number, about";
        let query =
            sqlx::query_as(insert).bind(name).bind(number).bind(to_json(about)?).bind(to_json(&text)?);
        query.fetch_optional(self.connection()).await.map_err(db_error)?.map(read).transpose()
    }

    /// The latest version of each rule base, by name.
    pub async fn rule_bases(&mut self) -> Result<Vec<RuleVersion>> {
        let select = "SELECT id, name, number, about FROM rule_versions AS own
            WHERE number = (SELECT MAX(number) FROM rule_versions WHERE name = own.name) ORDER BY name";
        sqlx::query_as(select)
            .fetch_all(self.connection())
            .await
            .map_err(db_error)?
            .into_iter()
            .map(read)
            .collect()
    }

    /// The latest first.
    pub async fn rule_history(&mut self, name: &str) -> Result<Vec<RuleVersion>> {
        let select = "SELECT id, name, number, about FROM rule_versions WHERE name = $1 ORDER BY number DESC";
        let rows = sqlx::query_as(select)
            .bind(searchable(name))
            .fetch_all(self.connection())
            .await
            .map_err(db_error)?;
        rows.into_iter().map(read).collect()
    }

    /// The id of the earliest version that has this very text.
    pub async fn rule_version_with_text(&mut self, text: &str) -> Result<Option<i64>> {
        let select = sqlx::query_scalar("SELECT id FROM rule_versions WHERE text = $1 ORDER BY id LIMIT 1");
        Ok(select.bind(to_json(&text)?).fetch_optional(self.connection()).await.map_err(db_error)?)
    }

    /// With its text.
    pub async fn rule_version(&mut self, id: i64) -> Result<(RuleVersion, String)> {
        let select = "SELECT name, number, about, text FROM rule_versions WHERE id = $1";
        let row =
            sqlx::query_as(select).bind(id).fetch_optional(self.connection()).await.map_err(db_error)?;
        let (name, number, about, text): (_, _, _, String) =
            row.ok_or_else(|| Error::NotFound("there is no such version of the rules.".to_owned()))?;
        Ok((read((id, name, number, about))?, from_json(&text)?))
    }
}

fn read((id, name, number, about): RuleVersionRow) -> Result<RuleVersion> {
    Ok(RuleVersion { id, name, number, about: from_json(&about)? })
}
