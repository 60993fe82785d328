//! Turning a draft into forms, and opening and closing the study.

use jiff::Timestamp;
use serde::Serialize;

use super::{built_in, drafting, sources};
use crate::compose::{self, Composition};
use crate::definition::{Draft, State};
use crate::digest;
use crate::error::{Error, Result};
use crate::observations::CohortKind;
use crate::store::Store;
use crate::store::cohorts::StoredCohort;
use crate::store::studies::{Publication, Study};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Published {
    pub version: i64,
    /// False if participants would have seen no difference, so that the version stayed.
    pub new_version: bool,
}

/// The forms that publishing would make. Stores nothing.
pub async fn compose(store: &Store, draft: &Draft) -> Result<Composition> {
    draft.definition.validate()?;
    if draft.template.is_none() {
        built_in::named(&draft.definition.form)?
            .check_fits(sources::kind(store, &draft.definition).await?)?;
    }
    compose::compose(&draft.definition, &drafting::template(draft)?, &sources::load(store, draft).await?)
}

/// Stores the draft, and its forms as a new version. Sittings under way keep the version they began with.
pub async fn publish(store: &Store, draft: &Draft, now: Timestamp) -> Result<Published> {
    let composition = compose(store, draft).await?;
    let digest = digest(draft, &composition)?;
    let mut db = store.write().await?;
    db.insert_study(draft, now).await?;
    let study = db.study(&draft.definition.name).await?.id;
    let (state, mut version) = db.lock_study(study).await?;
    drafting::replace(&mut db, study, draft).await?;
    let new_version = db.publications(study).await?.last().is_none_or(|current| current.digest != digest);
    if new_version {
        version += 1;
        db.insert_publication(
            study,
            &Publication { version, digest, draft: draft.clone(), published_at: now },
        )
        .await?;
        for form in &composition.forms {
            db.insert_form(study, version, form).await?;
        }
    }
    if state == State::Draft {
        db.set_state(study, State::Open).await?;
    }
    db.commit().await?;
    Ok(Published { version, new_version })
}

/// Publishes a study of a built-in form that needs no run, unless it is published already, and gives its
/// first cohort.
pub async fn open_built_in(store: &Store, name: &str, form: &str, now: Timestamp) -> Result<StoredCohort> {
    let stored = store.read().await?.find_study(name).await?;
    let draft = match &stored {
        Some(study) if study.draft.definition.form != form && study.draft.template.is_none() => {
            return Err(Error::Invalid(format!(
                "a study is already called `{name}`, and it is not of the form `{form}`. Choose another name."
            )));
        }
        Some(study) => study.draft.clone(),
        None => built_in::named(form)?.draft(name, &[])?,
    };
    if stored.is_none_or(|study| study.version == 0) {
        publish(store, &draft, now).await?;
    }
    let mut db = store.read().await?;
    let study = db.study(name).await?.id;
    let cohort = db.cohorts(study).await?.into_iter().find(|it| it.settings.kind == CohortKind::People);
    cohort.ok_or_else(|| Error::Invalid(format!("the study `{name}` has no cohort of people. Add one.")))
}

/// Whether `composition`, made from the study's draft, differs from what participants get.
pub async fn has_unpublished_changes(
    store: &Store,
    study: &Study,
    composition: &Composition,
) -> Result<bool> {
    let digest = digest(&study.draft, composition)?;
    Ok(store
        .read()
        .await?
        .publications(study.id)
        .await?
        .last()
        .is_none_or(|current| current.digest != digest))
}

/// Opens, pauses or closes a published study.
pub async fn set_state(store: &Store, name: &str, state: State) -> Result<()> {
    let mut db = store.write().await?;
    let study = db.study(name).await?;
    if study.version == 0 || state == State::Draft {
        return Err(Error::Invalid(format!("`{name}` is not published. Publish it first.")));
    }
    db.set_state(study.id, state).await?;
    db.commit().await
}

fn digest(draft: &Draft, composition: &Composition) -> Result<String> {
    let shown =
        serde_json::to_string(&(&draft.definition.consent, &composition.forms)).map_err(Error::internal)?;
    Ok(digest::of(&shown))
}
