//! The versions of stored rule bases.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};
use tacit_base::id::RuleVersionId;

use crate::database::query::Fetch;
use crate::{Db, from_json, searchable, to_json};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleVersion {
    #[serde(skip)]
    pub id: RuleVersionId,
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
        query.optional(self).await?.map(read).transpose()
    }

    /// The latest version of each rule base, by name.
    pub async fn rule_bases(&mut self) -> Result<Vec<RuleVersion>> {
        let select = "SELECT id, name, number, about FROM rule_versions AS own
            WHERE number = (SELECT MAX(number) FROM rule_versions WHERE name = own.name) ORDER BY name";
        sqlx::query_as(select).all(self).await?.into_iter().map(read).collect()
    }

    /// The latest first.
    pub async fn rule_history(&mut self, name: &str) -> Result<Vec<RuleVersion>> {
        let select = "SELECT id, name, number, about FROM rule_versions WHERE name = $1 ORDER BY number DESC";
        let rows = sqlx::query_as(select).bind(searchable(name)).all(self).await?;
        rows.into_iter().map(read).collect()
    }

    /// The id of the earliest version that has this very text.
    pub async fn rule_version_with_text(&mut self, text: &str) -> Result<Option<RuleVersionId>> {
        let select = sqlx::query_scalar("SELECT id FROM rule_versions WHERE text = $1 ORDER BY id LIMIT 1");
        Ok(select.bind(to_json(&text)?).optional(self).await?.map(RuleVersionId))
    }

    /// With its text.
    pub async fn rule_version(&mut self, id: RuleVersionId) -> Result<(RuleVersion, String)> {
        let select = "SELECT name, number, about, text FROM rule_versions WHERE id = $1";
        let row = sqlx::query_as(select).bind(id.0).optional(self).await?;
        let (name, number, about, text): (_, _, _, String) =
            row.ok_or_else(|| Error::not_found("there is no such version of the rules."))?;
        Ok((read((id.0, name, number, about))?, from_json(&text)?))
    }
}

fn read((id, name, number, about): RuleVersionRow) -> Result<RuleVersion> {
    Ok(RuleVersion { id: RuleVersionId(id), name, number, about: from_json(&about)? })
}
