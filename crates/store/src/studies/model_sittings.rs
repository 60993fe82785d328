//! Model cohorts, their sittings, and the calls behind those.

use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::format_version;
use tacit_base::id::{FormId, ModelCohortId, ModelSittingId, StudyId};
use tacit_base::text::names;
use tacit_forms::model_cohort::{FORMAT, ModelSheet, SittingRecipe};
use tacit_llm::Exchange;

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

#[derive(Clone, Debug)]
pub struct StoredModelCohort {
    pub id: ModelCohortId,
    pub name: String,
    pub recipe: SittingRecipe,
}

/// A sitting without its sheet.
#[derive(Clone, Copy, Debug)]
pub struct ModelSitting {
    pub id: ModelSittingId,
    pub form: FormId,
    /// Counted from 1.
    pub sample: u32,
    /// The first page that is not yet answered.
    pub page: usize,
    pub pages: usize,
    pub unparseable: usize,
}

impl ModelSitting {
    pub fn is_finished(&self) -> bool {
        self.page >= self.pages
    }
}

impl Db {
    /// Oldest first.
    pub async fn model_cohorts(&mut self, study: StudyId) -> Result<Vec<StoredModelCohort>> {
        let select = sqlx::query("SELECT * FROM model_cohorts WHERE study_id = $1 ORDER BY id");
        select.bind(study.0).all(self).await?.iter().map(cohort).collect()
    }

    pub async fn model_cohort(&mut self, study: StudyId, name: &str) -> Result<StoredModelCohort> {
        let cohorts = self.model_cohorts(study).await?;
        cohorts.iter().find(|cohort| cohort.name == name).cloned().ok_or_else(|| {
            let hint = names::nearest(name, cohorts.iter().map(|cohort| &cohort.name));
            Error::not_found(format!("no model has sat this study as `{name:.80}`.{hint}"))
        })
    }

    pub async fn model_cohort_with_id(&mut self, id: ModelCohortId) -> Result<StoredModelCohort> {
        let row = sqlx::query("SELECT * FROM model_cohorts WHERE id = $1").bind(id.0).optional(self).await?;
        cohort(&row.ok_or_else(|| Error::not_found("the model's sittings were deleted."))?)
    }

    /// Lock the study first.
    pub async fn insert_model_cohort(
        &mut self,
        study: StudyId,
        name: &str,
        recipe: &SittingRecipe,
    ) -> Result<()> {
        let insert = "INSERT INTO model_cohorts (study_id, name, recipe) VALUES ($1, $2, $3)";
        sqlx::query(insert).bind(study.0).bind(name).bind(to_json(recipe)?).run(self).await?;
        Ok(())
    }

    /// With its job, its sittings and their calls.
    pub async fn delete_model_cohort(&mut self, cohort: ModelCohortId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM model_cohorts WHERE id = $1");
        delete.bind(cohort.0).run(self).await?;
        Ok(())
    }

    /// Does nothing if the cohort has this sample of the form already.
    pub async fn insert_model_sitting(
        &mut self,
        cohort: ModelCohortId,
        form: FormId,
        sample: u32,
        pages: usize,
    ) -> Result<()> {
        let insert = "INSERT INTO model_sittings (cohort_id, form_id, sample, pages, paper)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (cohort_id, form_id, sample) DO NOTHING";
        let query =
            sqlx::query(insert).bind(cohort.0).bind(form.0).bind(i64::from(sample)).bind(pages as i64);
        query.bind(to_json(&ModelSheet::default())?).run(self).await?;
        Ok(())
    }

    /// By sample, then form.
    pub async fn model_sittings(&mut self, cohort: ModelCohortId) -> Result<Vec<ModelSitting>> {
        let select = "SELECT id, form_id, sample, page, pages, unparseable FROM model_sittings
            WHERE cohort_id = $1 ORDER BY sample, form_id";
        let rows: Vec<(i64, i64, i64, i64, i64, i64)> =
            sqlx::query_as(select).bind(cohort.0).all(self).await?;
        let sittings = rows.into_iter().map(|(id, form, sample, page, pages, unparseable)| ModelSitting {
            id: ModelSittingId(id),
            form: FormId(form),
            sample: sample as u32,
            page: page as usize,
            pages: pages as usize,
            unparseable: unparseable as usize,
        });
        Ok(sittings.collect())
    }

    pub async fn model_sheet(&mut self, sitting: ModelSittingId) -> Result<ModelSheet> {
        let select = sqlx::query_scalar("SELECT paper FROM model_sittings WHERE id = $1").bind(sitting.0);
        let sheet: Option<String> = select.optional(self).await?;
        from_json(&sheet.ok_or_else(|| Error::not_found("the model's sittings were deleted."))?)
    }

    /// In the order they were made, each with the number of its page.
    pub async fn model_sitting_calls(&mut self, sitting: ModelSittingId) -> Result<Vec<(usize, Exchange)>> {
        let select = "SELECT page, exchanges FROM model_sitting_calls WHERE sitting_id = $1 ORDER BY page";
        let rows: Vec<(i64, String)> = sqlx::query_as(select).bind(sitting.0).all(self).await?;
        let mut calls = Vec::new();
        for (page, exchanges) in rows {
            calls.extend(from_json::<Vec<Exchange>>(&exchanges)?.into_iter().map(|it| (page as usize, it)));
        }
        Ok(calls)
    }

    /// Removes its calls, and lets [`Self::save_model_sheet`] store every page again.
    pub async fn clear_model_sitting(&mut self, sitting: ModelSittingId) -> Result<()> {
        sqlx::query("DELETE FROM model_sitting_calls WHERE sitting_id = $1")
            .bind(sitting.0)
            .run(self)
            .await?;
        sqlx::query("UPDATE model_sittings SET page = 0 WHERE id = $1").bind(sitting.0).run(self).await?;
        Ok(())
    }

    /// Stores the sheet as it is after the page `answered`, with the calls about that page. `false`, and nothing
    /// changes, if another process has stored that page.
    pub async fn save_model_sheet(
        &mut self,
        sitting: &ModelSitting,
        sheet: &ModelSheet,
        answered: usize,
        exchanges: &[Exchange],
    ) -> Result<bool> {
        let update =
            "UPDATE model_sittings SET paper = $1, page = $2, unparseable = $3 WHERE id = $4 AND page <= $5";
        let query = sqlx::query(update).bind(to_json(sheet)?).bind(sitting.page as i64);
        let query = query.bind(sitting.unparseable as i64).bind(sitting.id.0).bind(answered as i64);
        let is_first = query.run(self).await? == 1;
        if is_first && !exchanges.is_empty() {
            let insert = "INSERT INTO model_sitting_calls (sitting_id, page, exchanges) VALUES ($1, $2, $3)";
            let query =
                sqlx::query(insert).bind(sitting.id.0).bind(answered as i64).bind(to_json(&exchanges)?);
            query.run(self).await?;
        }
        Ok(is_first)
    }
}

fn cohort(row: &AnyRow) -> Result<StoredModelCohort> {
    let recipe: SittingRecipe = row.json("recipe")?;
    format_version::check("a model's sitting of this study", recipe.format, FORMAT)?;
    Ok(StoredModelCohort { id: row.read("id")?, name: row.read("name")?, recipe })
}
