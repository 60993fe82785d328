//! The samples that studies draw from their tables. One that is gone can be drawn again.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_base::id::StudyId;
use tacit_forms::compose::Draw;
use tacit_forms::observations::population::Population;

use super::item_tables::TextKey;
use crate::database::query::Execute;
use crate::{Db, from_json, to_json};

const DRAW: &str = "draw";
const POPULATION: &str = "population";

/// Names one sample of one table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SampleKey {
    /// The table's digest.
    pub table: String,
    /// A digest of all that decides the sample, the table included.
    pub sample: String,
}

/// A population that is not parsed yet, which takes a moment for a million rows.
pub struct PopulationText(String);

impl SampleKey {
    fn text(&self, kind: &'static str) -> TextKey<'_> {
        TextKey { table: &self.table, sample: &self.sample, kind }
    }
}

impl PopulationText {
    pub fn parse(&self) -> Result<Population> {
        from_json(&self.0)
    }
}

impl Db {
    pub async fn draw(&mut self, key: &SampleKey) -> Result<Option<Draw>> {
        let text = self.long_text(key.text(DRAW), String::new()).await?;
        if text.is_empty() { Ok(None) } else { from_json(&text).map(Some) }
    }

    pub async fn population(&mut self, key: &SampleKey) -> Result<Option<PopulationText>> {
        let text = self.long_text(key.text(POPULATION), String::new()).await?;
        Ok((!text.is_empty()).then_some(PopulationText(text)))
    }

    pub async fn insert_sample(
        &mut self,
        key: &SampleKey,
        (draw, population): (&Draw, &Population),
        now: Timestamp,
    ) -> Result<()> {
        self.insert_long_text(key.text(DRAW), &to_json(draw)?, now).await?;
        self.insert_long_text(key.text(POPULATION), &to_json(population)?, now).await
    }

    /// Those that were stored before this time, and that no study has published.
    pub async fn delete_unpublished_samples(&mut self, before: Timestamp) -> Result<()> {
        let delete = "DELETE FROM item_table_parts WHERE sample <> '' AND stored_at < $1
            AND sample NOT IN (SELECT sample FROM studies WHERE sample IS NOT NULL)";
        sqlx::query(delete).bind(before.as_millisecond()).run(self).await?;
        Ok(())
    }

    pub async fn set_published_sample(&mut self, study: StudyId, key: Option<&SampleKey>) -> Result<()> {
        let update = sqlx::query("UPDATE studies SET sample = NULLIF($1, '') WHERE id = $2");
        update.bind(key.map_or("", |key| &key.sample)).bind(study.0).run(self).await?;
        Ok(())
    }
}
