//! Making and changing a study's draft. Participants see none of it until it is published, but a
//! cohort's settings apply at once.

use std::path::Path;

use jiff::Timestamp;

use crate::analysis::Plan;
use crate::definition::{BUILT_IN, Cohort, Definition, Draft};
use crate::error::{Error, Result};
use crate::form::template::Template;
use crate::observations::CohortKind;
use crate::store::studies::Study;
use crate::store::{Db, Store};
use crate::{assets, names, report, secret, tabular};

/// The commented TOML of a new study of `runs`.
pub fn starter_file(name: &str, runs: &[String]) -> Result<String> {
    names::check("study", name).map_err(Error::Invalid)?;
    let runs = toml::Value::from(runs.to_vec()).to_string();
    Ok(assets::FORMS.text("study.toml")?.replacen("NAME", name, 1).replacen("[\"RUNS\"]", &runs, 1))
}

/// A new study of `runs`, with the built-in form and plan.
pub fn starter(name: &str, runs: &[String]) -> Result<Draft> {
    let definition = Definition::parse("the new study", &starter_file(name, runs)?)?;
    Ok(Draft { definition, template: None, plan: None })
}

/// Reads a study's file, and the template and plan that it names. Where one of those is not beside it, as
/// with a file printed from the store, the stored study's own is used.
pub async fn read(store: &Store, path: &Path) -> Result<Draft> {
    let definition = Definition::parse(&path.display().to_string(), &read_text(path)?)?;
    let stored = store.read().await?.find_study(&definition.name).await?.map(|study| study.draft);
    let kept = |name: &str| {
        let Draft { definition, template, plan } = stored.as_ref()?;
        [(&definition.form, template), (&definition.analysis, plan)]
            .into_iter()
            .find(|(own, _)| *own == name)?
            .1
            .clone()
    };
    let beside = |name: &str| match (path.with_file_name(name), kept(name)) {
        _ if name == BUILT_IN => Ok(None),
        (file, Some(text)) if !file.exists() => Ok(Some(text)),
        (file, _) => read_text(&file).map(Some),
    };
    let draft =
        Draft { template: beside(&definition.form)?, plan: beside(&definition.analysis)?, definition };
    template(&draft)?;
    plan(&draft)?;
    Ok(draft)
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = tabular::read_file(path)?;
    Ok(tabular::decode(&path.display().to_string(), &bytes)?.value.into_owned())
}

pub fn template(draft: &Draft) -> Result<Template> {
    let text = draft.template.clone().map_or_else(|| assets::FORMS.text("iie.toml"), Ok)?;
    Template::parse(&draft.definition.form, &text, super::wording::built_in()?)
}

pub fn plan(draft: &Draft) -> Result<Plan> {
    let text = draft.plan.clone().map_or_else(|| assets::ANALYSIS.text("iie.toml"), Ok)?;
    checked_plan(&draft.definition.analysis, &text)
}

/// The plan in `file` if there is one, and otherwise the draft's.
pub fn plan_or_file(draft: &Draft, file: Option<&Path>) -> Result<Plan> {
    file.map_or_else(|| plan(draft), |path| checked_plan(&path.display().to_string(), &read_text(path)?))
}

fn checked_plan(file_name: &str, text: &str) -> Result<Plan> {
    let plan = Plan::parse(file_name, text)?;
    report::check(&plan)?;
    Ok(plan)
}

/// Stores a new study, whose name must be free.
pub async fn create(store: &Store, draft: &Draft, now: Timestamp) -> Result<Study> {
    draft.definition.validate()?;
    let name = &draft.definition.name;
    let mut db = store.write().await?;
    let Some(id) = db.insert_study(draft, now).await? else {
        return Err(Error::Invalid(format!("a study is already called `{name}`. Choose another name.")));
    };
    save_cohorts(&mut db, id, &draft.definition.cohorts).await?;
    let study = db.study(name).await?;
    db.commit().await?;
    Ok(study)
}

/// Changes the stored draft. Two organisers who edit different things at once both keep their change.
pub async fn edit(store: &Store, name: &str, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<Study> {
    let mut db = store.write().await?;
    let id = db.study(name).await?.id;
    db.lock_study(id).await?;
    let mut study = db.study(name).await?;
    change(&mut study.draft)?;
    study.draft.definition.name = study.name.clone();
    replace(&mut db, id, &study.draft).await?;
    db.commit().await?;
    Ok(study)
}

/// A new, unpublished study like `name`, with links of its own and no participants.
pub async fn duplicate(store: &Store, name: &str, new_name: &str, now: Timestamp) -> Result<Study> {
    let mut draft = store.read().await?.study(name).await?.draft;
    draft.definition.name = new_name.to_owned();
    draft.definition.cohorts.retain(|cohort| cohort.kind == CohortKind::People);
    create(store, &draft, now).await
}

/// The study must be locked.
pub(super) async fn replace(db: &mut Db, study: i64, draft: &Draft) -> Result<()> {
    draft.definition.validate()?;
    db.set_draft(study, draft).await?;
    save_cohorts(db, study, &draft.definition.cohorts).await
}

async fn save_cohorts(db: &mut Db, study: i64, cohorts: &[Cohort]) -> Result<()> {
    for stored in db.cohorts(study).await? {
        let name = &stored.settings.name;
        let kept = cohorts.iter().find(|cohort| cohort.name == *name);
        if kept.is_some_and(|cohort| cohort.kind == stored.settings.kind) {
            continue;
        }
        if db.cohort_is_used(stored.id).await? {
            return Err(Error::Invalid(format!(
                "the cohort `{name}` has participants or invitations, so it cannot be removed, renamed or \
                 change its kind. Keep it, and set `closes` to stop new entries."
            )));
        }
        db.delete_cohort(stored.id).await?;
    }
    for cohort in cohorts {
        db.save_cohort(study, cohort, &secret::letters(16)?).await?;
    }
    Ok(())
}
