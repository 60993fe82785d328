//! Storing a new study, and changes to its draft. Participants see none of it until it is published, but a
//! cohort's settings apply at once.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::{CohortId, StudyId};
use tacit_base::secret;
use tacit_forms::definition::{Cohort, CohortKind, Draft, DraftRevision, FileOrigin, PanelSettings};
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::{Db, Store};

use super::design_file::DesignFile;
use crate::accounts::{Actor, Rank, Role};

/// What an edit is about, for the audit log.
#[derive(Clone, Copy)]
pub enum DraftChange<'a> {
    /// Any of its keys.
    Draft,
    Design,
    Wording,
    Table,
    Items {
        context: &'a str,
    },
    Uploaded(DesignFile),
    Reset(DesignFile),
    AddedCohort(&'a str),
    ChangedCohort(&'a str),
    RemovedCohort(&'a str),
    /// A first try at the study is replaced with this.
    Redone(&'a Draft),
}

/// Stores a new study, whose name must be free. Whoever makes it owns it. `file` is where it is written down.
pub async fn create(
    store: &Store,
    actor: Actor<'_>,
    draft: &Draft,
    file: Option<&FileOrigin>,
    now: Timestamp,
) -> Result<Study> {
    actor.require_rank(Rank::Researcher)?;

    let mut db = store.write_accounts().await?;
    let study = insert(&mut db, draft, file, now).await?;
    actor.record(&mut db, Some(&study.name), &creation_in_words(draft), now).await?;
    make_owner(&mut db, actor, &study, now).await?;
    db.commit().await?;
    Ok(study)
}

/// A new, unpublished study like `original`, with links of its own and no participants.
pub async fn duplicate(
    store: &Store,
    actor: Actor<'_>,
    original: &Study,
    name: &str,
    now: Timestamp,
) -> Result<Study> {
    actor.require_role(store, &original.name, Role::Organiser).await?;
    actor.require_rank(Rank::Researcher)?;

    let mut draft = original.draft.clone();
    draft.definition.name = name.to_owned();
    draft.definition.cohorts.retain(|cohort| cohort.kind == CohortKind::People);

    let mut db = store.write_accounts().await?;
    let copy = insert(&mut db, &draft, None, now).await?;
    actor.record(&mut db, Some(&original.name), &format!("copied the study as {name}"), now).await?;
    let action = format!("created the study as a copy of {}", original.name);
    actor.record(&mut db, Some(name), &action, now).await?;
    make_owner(&mut db, actor, &copy, now).await?;
    db.commit().await?;
    Ok(copy)
}

/// Changes the stored draft. Two organisers who edit different things at once both keep their change.
pub async fn edit(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    about: DraftChange<'_>,
    change: impl FnOnce(&mut Draft) -> Result<()>,
    now: Timestamp,
) -> Result<Study> {
    edit_from(store, actor, study, None, about, change, now).await
}

/// Stores `edited`, which was made from the draft of `study`, unless another edit has come between.
pub async fn put(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    about: DraftChange<'_>,
    edited: Draft,
    now: Timestamp,
) -> Result<Study> {
    let swap = |stored: &mut Draft| {
        if *stored != study.draft && *stored != edited {
            return Err(edit_conflict());
        }
        *stored = edited;
        Ok(())
    };
    edit(store, actor, study, about, swap, now).await
}

pub fn edit_conflict() -> Error {
    Error::invalid("someone saved another change at this very moment. Save yours again.")
}

/// As [`edit`], for a change that comes from a study's `file`.
pub(crate) async fn edit_from(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    file: Option<&FileOrigin>,
    about: DraftChange<'_>,
    change: impl FnOnce(&mut Draft) -> Result<()>,
    now: Timestamp,
) -> Result<Study> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    let checked_change = |draft: &mut Draft| {
        let runs = draft.definition.runs.clone();
        change(draft)?;
        // Runs are for researchers to see, and a study's forms show them.
        if draft.definition.runs != runs {
            actor.require_rank(Rank::Researcher)?;
        }
        Ok(())
    };

    let mut db = store.write().await?;
    let edited = apply(&mut db, study, file, checked_change).await?;
    actor.record(&mut db, Some(&study.name), &about.in_words(), now).await?;
    db.commit().await?;
    Ok(edited)
}

/// Locks the study, and changes its draft as it then is.
pub(crate) async fn apply(
    db: &mut Db,
    study: &Study,
    file: Option<&FileOrigin>,
    change: impl FnOnce(&mut Draft) -> Result<()>,
) -> Result<Study> {
    db.lock_study(study.id).await?;
    let mut study = db.study(&study.name).await?;
    let before = study.draft.clone();

    change(&mut study.draft)?;
    study.draft.definition.name = study.name.clone();
    replace(db, study.id, Some(&before), &study.draft, file).await?;
    Ok(study)
}

async fn insert(db: &mut Db, draft: &Draft, file: Option<&FileOrigin>, now: Timestamp) -> Result<Study> {
    draft.definition.validate()?;
    let name = &draft.definition.name;
    let Some(id) = db.insert_study(draft, now).await? else {
        return Err(Error::invalid(format!("a study is already called `{name}`. Choose another name.")));
    };
    replace(db, id, None, draft, file).await?;
    db.study(name).await
}

/// The command line has no account, so its studies have no owner.
pub(crate) async fn make_owner(db: &mut Db, actor: Actor<'_>, study: &Study, now: Timestamp) -> Result<()> {
    let Some(account) = actor.account() else { return Ok(()) };
    db.set_role(study.id, account.id, Some(Role::Owner)).await?;
    actor.record(db, Some(&study.name), &format!("made {} an owner", account.email), now).await
}

fn creation_in_words(Draft { definition, .. }: &Draft) -> String {
    let source = match &definition.table {
        Some(table) => table.file.clone(),
        None if definition.runs.is_empty() => format!("the form {}", definition.form),
        None => definition.runs.join(", "),
    };
    format!("created the study from {source}")
}

/// `file` is where the draft was read from. The study must be locked.
pub(crate) async fn replace(
    db: &mut Db,
    study: StudyId,
    before: Option<&Draft>,
    draft: &Draft,
    file: Option<&FileOrigin>,
) -> Result<()> {
    draft.definition.validate()?;
    db.set_draft(study, draft).await?;
    if let Some(revision) = DraftRevision::between(before, draft, file) {
        db.insert_draft_revision(study, &revision).await?;
    }
    if let Some(digest) = &draft.table {
        db.claim_item_table(digest).await?;
    }
    save_cohorts(db, study, &draft.definition.cohorts).await
}

/// Refuses more invitations than a panel can have.
pub(crate) async fn check_panel_size(db: &mut Db, id: CohortId, cohort: &Cohort) -> Result<()> {
    let most = PanelSettings::MAX_EXPERTS;
    if cohort.panel.is_some() && db.invitations(id).await?.len() > most {
        return Err(Error::invalid(format!(
            "`{}` would be a panel of over {most} experts. Invite fewer, or to a cohort that is no panel.",
            cohort.name
        )));
    }
    Ok(())
}

/// An expert's sittings and anyone else's cannot be in one cohort.
async fn change_panel(db: &mut Db, stored: &StoredCohort, new: &Cohort) -> Result<()> {
    if stored.settings.panel.is_some() == new.panel.is_some() {
        return Ok(());
    }
    if new.kind == CohortKind::Simulated {
        return db.delete_simulated_sittings(stored.id).await.map(drop);
    }
    let (started, _) = db.starts(stored.id).await?;
    if started > 0 {
        let change = if new.panel.is_some() { "become" } else { "stop being" };
        return Err(Error::invalid(format!(
            "people have started in the cohort `{}`, so it cannot {change} a panel. Add another cohort.",
            new.name
        )));
    }
    check_panel_size(db, stored.id, new).await
}

/// Reports and lists go by a cohort's settings as they now are, so those must stay true of all who have started.
async fn keep_promises(db: &mut Db, stored: &StoredCohort, new: &Cohort) -> Result<()> {
    let old = &stored.settings;
    let broken = if old.currency.is_some() && new.currency != old.currency {
        "its `currency` must stay"
    } else if new.pay < old.pay {
        "its `pay` can only be raised"
    } else if new.entry != old.entry && !db.submissions(stored.id).await?.is_empty() {
        "its `entry` must stay"
    } else {
        return Ok(());
    };
    if old.kind != CohortKind::People || db.starts(stored.id).await?.0 == 0 {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "people have started in the cohort `{}`, so {broken}. Add another cohort.",
        old.name
    )))
}

async fn save_cohorts(db: &mut Db, study: StudyId, cohorts: &[Cohort]) -> Result<()> {
    for stored in db.cohorts(study).await? {
        let name = &stored.settings.name;
        let kept = cohorts.iter().find(|cohort| cohort.name == *name);
        let stops_adapting =
            stored.settings.adaptive.is_some() && kept.is_some_and(|it| it.adaptive.is_none());
        if stops_adapting && db.cohort_is_used(stored.id).await? {
            return Err(Error::invalid(format!(
                "the cohort `{name}` is in use, so it must stay `adaptive`: its report depends on that. Add another \
                 cohort for fixed forms."
            )));
        }
        let stops_weighing =
            stored.settings.weighing().is_some() && kept.is_some_and(|it| it.weighing().is_none());
        if stops_weighing && db.cohort_is_used(stored.id).await? {
            return Err(Error::invalid(format!(
                "the cohort `{name}` is in use, so it must keep `weigh_raters`: its report depends on that. Add another \
                 cohort."
            )));
        }
        if let Some(kept) = kept.filter(|cohort| cohort.kind == stored.settings.kind) {
            change_panel(db, &stored, kept).await?;
            keep_promises(db, &stored, kept).await?;
            continue;
        }

        if stored.settings.kind == CohortKind::Simulated {
            db.delete_simulated_sittings(stored.id).await?;
        }
        if db.cohort_is_used(stored.id).await? {
            return Err(Error::invalid(format!(
                "the cohort `{name}` has participants or invitations, so it cannot be removed, renamed or \
                 change its kind. Keep it, and set `closes` to stop new entries."
            )));
        }
        db.delete_cohort(stored.id).await?;
    }

    let models = db.model_cohorts(study).await?;
    for cohort in cohorts {
        if models.iter().any(|model| model.name == cohort.name) {
            return Err(Error::invalid(format!(
                "a model sat the study as `{}`. Give the cohort another name.",
                cohort.name
            )));
        }
        db.save_cohort(study, cohort, &secret::letters(16)?).await?;
    }
    Ok(())
}

impl DraftChange<'_> {
    fn in_words(self) -> String {
        match self {
            Self::Draft => "changed the draft".to_owned(),
            Self::Design => "changed the design".to_owned(),
            Self::Wording => "changed the wording".to_owned(),
            Self::Table => "changed the table".to_owned(),
            Self::Items { context } => format!("changed the items of {context}"),
            Self::Uploaded(file) => format!("uploaded a new {}", file.noun()),
            Self::Reset(file) => format!("reset the {}", file.noun()),
            Self::AddedCohort(name) => format!("added the cohort {name}"),
            Self::ChangedCohort(name) => format!("changed the cohort {name}"),
            Self::RemovedCohort(name) => format!("removed the cohort {name}"),
            Self::Redone(draft) => creation_in_words(draft),
        }
    }
}
