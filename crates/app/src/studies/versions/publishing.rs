//! Turning a draft into forms, and publishing them.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_forms::compose;
use tacit_forms::definition::{CohortKind, Definition, Draft, FileOrigin, StudyState};
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::packed_form::PackedForm;
use tacit_store::studies::{Publication, Study};
use tacit_store::{Db, Store};

use super::change_impact::{ChangeChoices, ChangeImpact};
use super::history::History;
use super::{change_impact, sample_changes};
use crate::accounts::{Actor, Rank, Role};
use crate::studies::design::safeguards::Safeguards;
use crate::studies::design::{built_in, drafting, editing, languages, sampling, sources};

pub type Composition = compose::Composition<PackedForm>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PublishResult {
    pub version: i64,
    /// False if participants would have seen no difference, so that the version stayed.
    pub new_version: bool,
}

/// A draft that has been looked over, and is not published yet.
pub struct PreparedDraft {
    pub draft: Draft,
    pub composition: Composition,
    pub impact: ChangeImpact,
    /// Participants would see a difference.
    pub has_changes: bool,
    digest: String,
    stored: Option<Study>,
}

/// The forms that publishing would make. Stores nothing.
pub async fn compose(store: &Store, draft: &Draft) -> Result<Composition> {
    draft.definition.validate()?;
    if draft.template.is_none() {
        built_in::named(&draft.definition.form)?
            .check_fits(sources::kind(store, &draft.definition).await?)?;
    }

    let template = drafting::template(draft)?;
    let sources = sources::load(store, draft).await?;
    let mut safeguards = Safeguards::new(&draft.definition);
    let mut composition = compose::compose(&draft.definition, &template, &sources, |mut form| {
        safeguards.add_to(&mut form)?;
        PackedForm::new(&form)
    })?;
    drop(sources);
    if let Some(draw) = sampling::draw(store, draft).await? {
        composition.warnings.extend(draw.warnings);
        composition.warnings.extend(sample_changes::panel_warnings(draft, draw.rows.len()));
    }
    safeguards.complete(&mut composition)?;
    composition.warnings.extend(languages::warnings(draft, &template)?);
    Ok(composition)
}

/// Composes `draft`, and works out what it would do to the answers to `stored`, the study as the caller found it.
pub async fn prepare(
    store: &Store,
    mut draft: Draft,
    stored: Option<Study>,
    choices: &ChangeChoices,
) -> Result<PreparedDraft> {
    if let Some(study) = &stored {
        sample_changes::carry_on(store, study, &mut draft).await?;
    }
    let composition = compose(store, &draft).await?;
    let digest = digest(&draft, &composition)?;
    let mut has_changes = true;
    let mut impact = ChangeImpact::default();
    if let Some(study) = &stored {
        has_changes = !is_current(&mut store.read().await?, study.id, &digest).await?;
        if has_changes && study.version > 0 {
            let history = History::load(&mut store.read().await?, study.id).await?;
            let forms = composition.forms.iter().map(PackedForm::unpack).collect::<Result<Vec<_>>>()?;
            impact = ChangeImpact::compute(store, study.id, history, (&draft, Some(&forms)), choices).await?;
        }
    }
    Ok(PreparedDraft { draft, composition, impact, has_changes, digest, stored })
}

/// Publishes one of Tacit's own studies, about which there is nothing to ask. The caller checks who may.
pub(crate) async fn publish_unasked(store: &Store, draft: &Draft, now: Timestamp) -> Result<PublishResult> {
    let stored = store.read().await?.find_study(&draft.definition.name).await?;
    let mut prepared = prepare(store, draft.clone(), stored, &ChangeChoices::default()).await?;

    let mut db = store.write().await?;
    let published = prepared.save(&mut db, None, now).await?;
    db.commit().await?;
    Ok(published)
}

impl PreparedDraft {
    /// Stores the draft, and its forms as a new version. Sittings under way keep the version they began with.
    /// `file` is where the draft was read from.
    pub async fn publish(
        &mut self,
        store: &Store,
        actor: Actor<'_>,
        file: Option<&FileOrigin>,
        now: Timestamp,
    ) -> Result<PublishResult> {
        match &self.stored {
            Some(study) => actor.require_role(store, &study.name, Role::Organiser).await?,
            None => actor.require_rank(Rank::Researcher)?,
        }

        let mut db = store.write().await?;
        let published = self.save(&mut db, file, now).await?;

        let name = &self.draft.definition.name;
        let is_edited = self.stored.as_ref().is_some_and(|study| study.draft != self.draft);
        if published.new_version || is_edited {
            actor.record(&mut db, Some(name), &self.in_words(published), now).await?;
        }
        if published.new_version && self.stored.is_none() {
            let study = db.study(name).await?;
            editing::make_owner(&mut db, actor, &study, now).await?;
        }
        db.commit().await?;
        Ok(published)
    }

    async fn save(
        &mut self,
        db: &mut Db,
        file: Option<&FileOrigin>,
        now: Timestamp,
    ) -> Result<PublishResult> {
        if self.impact.undecided().next().is_some() {
            return Err(Error::invalid(
                "nothing was published: say first what becomes of the earlier answers.",
            ));
        }

        let Self { draft, composition, impact, digest, stored, .. } = self;
        let is_new = db.insert_study(draft, now).await?.is_some();
        let study = db.study(&draft.definition.name).await?.id;
        let (state, mut version) = db.lock_study(study).await?;

        let before = db.study(&draft.definition.name).await?.draft;
        let new_version = !is_current(db, study, digest).await?;
        let is_as_found = stored.as_ref().map_or(is_new, |it| (&it.draft, it.version) == (&before, version));
        // A second click finds its work done.
        if !is_as_found && (new_version || before != *draft) {
            return Err(change_impact::changed_meanwhile());
        }

        editing::replace(db, study, (!is_new).then_some(&before), draft, file).await?;
        if new_version {
            impact.store(db).await?;
            version += 1;
            let publication =
                Publication { version, digest: digest.clone(), draft: draft.clone(), published_at: now };
            db.insert_publication(study, &publication, &composition.consent).await?;
            db.set_published_sample(study, sampling::key(draft).as_ref()).await?;
            for form in &composition.forms {
                db.insert_form(study, version, form).await?;
            }
        }
        if state == StudyState::Draft {
            db.set_state(study, StudyState::Open, None).await?;
        }
        Ok(PublishResult { version, new_version })
    }

    /// For the audit log.
    fn in_words(&self, PublishResult { version, .. }: PublishResult) -> String {
        let decided = self.impact.decisions_in_words().map(|decided| format!(", and {decided}"));
        format!("published version {version}{}", decided.unwrap_or_default())
    }
}

/// Publishes a study of a built-in form that needs no run, unless it is published already, and gives its
/// first cohort.
pub(crate) async fn open_built_in(
    store: &Store,
    name: &str,
    form: &str,
    now: Timestamp,
) -> Result<StoredCohort> {
    let stored = store.read().await?.find_study(name).await?;
    let draft = match &stored {
        Some(study) if study.draft.definition.form != form && study.draft.template.is_none() => {
            return Err(Error::invalid(format!(
                "a study is already called `{name}`, and it is not of the form `{form}`. Choose another name."
            )));
        }
        Some(study) => study.draft.clone(),
        None => built_in::named(form)?.draft(name, &[])?,
    };
    if stored.is_none_or(|study| study.version == 0) {
        publish_unasked(store, &draft, now).await?;
    }
    let mut db = store.read().await?;
    let study = db.study(name).await?.id;
    let cohort = db.cohorts(study).await?.into_iter().find(|it| it.settings.kind == CohortKind::People);
    cohort.ok_or_else(|| Error::invalid(format!("the study `{name}` has no cohort of people. Add one.")))
}

/// Whether `composition`, made from the study's draft, differs from what participants get.
pub async fn has_unpublished_changes(
    store: &Store,
    study: &Study,
    composition: &Composition,
) -> Result<bool> {
    let digest = digest(&study.draft, composition)?;
    Ok(!is_current(&mut store.read().await?, study.id, &digest).await?)
}

/// A quick guess at [`has_unpublished_changes`]: whether the draft has been edited in what forms are made from.
pub async fn is_edited_since_publishing(store: &Store, study: &Study) -> Result<bool> {
    let Some(published) = store.read().await?.publications(study.id).await?.pop() else { return Ok(true) };
    let made_from = |draft: &Draft| {
        let (cohorts, analysis, retention) = Default::default();
        let definition = Definition { cohorts, analysis, retention, ..draft.definition.clone() };
        let files = [&draft.template, &draft.rules, &draft.table].map(Clone::clone);
        (definition, files, sampling::key(draft).map(|key| key.sample))
    };
    Ok(made_from(&study.draft) != made_from(&published.draft))
}

async fn is_current(db: &mut Db, study: StudyId, digest: &str) -> Result<bool> {
    Ok(db.publications(study).await?.last().is_some_and(|current| current.digest == digest))
}

/// Publications store it, so it must stay the digest of the JSON `[consent, forms]` and what follows here.
fn digest(draft: &Draft, composition: &Composition) -> Result<String> {
    let mut hasher = Sha256::new_with_prefix(format!("[{},[", json!(composition.consent)));
    for (number, packed) in composition.forms.iter().enumerate() {
        let (form, key) = packed.json()?;
        let comma = if number > 0 { "," } else { "" };
        hasher
            .update(format!(r#"{comma}{{"name":{},"form":{form},"key":{key}}}"#, json!(packed.outline.name)));
    }
    hasher.update("]]");
    // The same forms may be drawn from another table, or stop at another width.
    hasher.update(sampling::key(draft).map(|key| key.sample).unwrap_or_default());
    hasher.update(draft.definition.debrief.trim());
    Ok(digest::finish_hex(hasher))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_digest_is_that_of_the_whole_json_as_earlier_publications_have_it() {
        let (store, _scratch) = Store::for_test().await;
        let draft = built_in::named("relation-logic").unwrap().draft("logic", &[]).unwrap();
        let mut composition = compose(&store, &draft).await.unwrap();
        composition.forms.extend(compose(&store, &draft).await.unwrap().forms);
        let forms: Vec<_> = composition.forms.iter().map(|form| form.unpack().unwrap()).collect();
        let whole = serde_json::to_string(&(&composition.consent, forms)).unwrap();
        assert_eq!(digest(&draft, &composition).unwrap(), digest::sha256_hex(&whole));
    }
}
