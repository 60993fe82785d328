//! A new version of a judge: checking it against the table, and naming it.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::{names, spelling};
use tacit_forms::judge::{FORMAT, JudgeRecipe, VerdictReading};
use tacit_llm::{ModelSpec, Sampling};
use tacit_store::Store;
use tacit_store::studies::judges::StoredJudge;

use super::asking::{JudgeForecast, Workload};
use super::published;
use crate::accounts::Actor;
use crate::jobs;
use crate::studies::verdicts::judge::{Judge, JudgedTable, Scope};

const MAX_JUDGES: usize = 100;

pub struct JudgePlan {
    /// By default `v1`, `v2` and so on.
    pub name: Option<String>,
    /// It may be empty if the study has only one.
    pub criterion: String,
    pub system: String,
    pub prompt: String,
    pub model: ModelSpec,
    pub sampling: Sampling,
    pub reading: VerdictReading,
}

/// What someone who writes a prompt needs to know of the table.
#[derive(Serialize)]
pub struct TableOutline {
    pub criteria: Vec<String>,
    /// Those that a prompt may show.
    pub columns: Vec<String>,
    /// Of the first criterion. Empty if it takes any number.
    pub labels: Vec<String>,
}

/// Stores the version, unasked, and gives its name. The same plan again gives the same judge.
pub async fn add(store: &Store, actor: Actor<'_>, study: &str, plan: &JudgePlan) -> Result<String> {
    let study = published::study(store, actor, study).await?;
    let table = published::table(store, &study, Scope::Rated).await?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let (name, recipe, existing) = plan.place(&table, db.judges(study.id).await?)?;
    if existing.is_none() {
        db.insert_judge(study.id, &name, &recipe).await?;
        jobs::commit_as(db, actor, Some(&study.name), &format!("added the judge {name}")).await?;
    }
    Ok(name)
}

/// Of running it on the rated rows, with the judge's name if it exists. Nothing is stored.
pub async fn forecast(
    store: &Store,
    actor: Actor<'_>,
    study: &str,
    plan: &JudgePlan,
) -> Result<(JudgeForecast, Option<String>)> {
    let study = published::study(store, actor, study).await?;
    let table = published::table(store, &study, Scope::Rated).await?;
    let judges = store.read().await?.judges(study.id).await?;
    let (name, recipe, existing) = plan.place(&table, judges)?;

    let workload = Workload::new(store, &study, (&table, Scope::Rated), (&name, &recipe)).await?;
    let forecast = workload.forecast(store, existing.as_ref().map(|judge| judge.id)).await?;
    Ok((forecast, existing.map(|judge| judge.name)))
}

pub async fn outline(store: &Store, actor: Actor<'_>, study: &str) -> Result<TableOutline> {
    let study = published::study(store, actor, study).await?;
    let table = published::table(store, &study, Scope::Rated).await?;
    let criteria = table.criteria()?;
    let first = table.criterion(criteria.first().map_or("", String::as_str))?;
    let columns = table.table.columns.iter().enumerate().filter(|&(column, _)| !first.is_gold(column));
    Ok(TableOutline {
        columns: columns.map(|(_, name)| name.clone()).collect(),
        labels: first.input().scale().unwrap_or_default(),
        criteria,
    })
}

/// Each of the `pairs` is a judge's word and the study's label, as in `PASS=correct`.
pub fn words<'a>(pairs: impl IntoIterator<Item = &'a str>) -> Result<BTreeMap<String, String>> {
    let mut words = BTreeMap::new();
    for pair in pairs.into_iter().filter(|pair| !pair.trim().is_empty()) {
        let parts = pair.rsplit_once('=').map(|(word, label)| (word.trim(), label.trim()));
        let Some((word, label)) = parts.filter(|(word, label)| !word.is_empty() && !label.is_empty()) else {
            let fault =
                format!("`{pair:.80}` needs the judge's word and the study's label, as in `PASS=correct`.");
            return Err(Error::invalid(fault).in_field("words"));
        };
        let key = spelling::key(word);
        if words.insert(key, label.to_owned()).is_some_and(|earlier| earlier != label) {
            return Err(Error::invalid(format!("`{word:.80}` is given two meanings.")).in_field("words"));
        }
    }
    Ok(words)
}

impl JudgePlan {
    /// Its name and recipe, and the judge if it is among the study's `judges` already.
    fn place(
        &self,
        table: &JudgedTable,
        judges: Vec<StoredJudge>,
    ) -> Result<(String, JudgeRecipe, Option<StoredJudge>)> {
        let criterion = table.criterion(&self.criterion)?;
        let recipe = JudgeRecipe {
            format: FORMAT,
            criterion: criterion.name().to_owned(),
            system: self.system.clone(),
            prompt: self.prompt.clone(),
            model: self.model.to_string(),
            sampling: self.sampling,
            reading: self.reading.clone(),
        };

        let refuse = |fault: String| Error::invalid(fault).in_field("name");
        let existing = judges.iter().find(|judge| match &self.name {
            Some(name) => judge.name == *name,
            None => judge.recipe == recipe,
        });
        let is_free = |name: &String| judges.iter().all(|it| it.name != *name) && !criterion.has_model(name);
        let numbered = || (judges.len() + 1..).map(|number| format!("v{number}")).find(is_free);
        let name = match existing {
            Some(judge) if judge.recipe == recipe => judge.name.clone(),
            Some(StoredJudge { name, .. }) => {
                return Err(refuse(format!(
                    "the judge `{name}` has another prompt, model or reading, and a version never changes. Choose \
                     another name."
                )));
            }
            None if judges.len() >= MAX_JUDGES => {
                return Err(Error::invalid(format!(
                    "a study can have {MAX_JUDGES} judges. Delete some first."
                )));
            }
            None => self.name.clone().or_else(numbered).unwrap_or_default(),
        };
        names::check("judge", &name).map_err(refuse)?;
        Judge::new(table, &name, &recipe)?;
        Ok((name, recipe, existing.cloned()))
    }
}
