//! Annotation studies: a cohort makes character graphs of the same documents, each person alone, with a
//! model's help or without. `docs/guides/annotation.md` describes them.
//!
//! Every researcher may follow and adjudicate a study. Whoever made it, or an administrator, is its organiser,
//! and alone may change it or see who the annotators are.

pub mod cohort;
pub mod documents;
pub mod judging;
pub mod progress;
pub mod session;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::grouped;
use tacit_forms::definition::{MAX_PROSE_CHARS, MAX_TITLE_CHARS};
use tacit_items::adjudication::assignment::{AssignmentDesign, Conditions};
pub use tacit_store::workbench::annotation::{
    AnnotationDocument, AnnotationSettings, AnnotationStudy, AnnotationTask, Annotator,
};
use tacit_store::{Db, DeletionTraces, Store};

use crate::accounts::{Actor, Rank, Role, members};
use crate::studies::versions::publishing;
use crate::workbench::rules::RuleBaseVersion;

pub const MAX_PER_DOCUMENT: usize = 20;
const USABILITY: &str = "usability";

const INSTRUCTIONS: &str = "\
You will read some texts, and note who is in each and how they are related.

1. **Characters.** List every person who is named. If one person goes by several names, merge them. If two \
people share a name, split it.
2. **Relations.** Add each relation that the text states or leaves in no doubt. Give the most exact one, such as \
*mother* rather than *parent*. Once is enough: there is no need to add it the other way round too.
3. **Hand in** a text when you have finished it.

Some texts may come with suggestions, which can be wrong or incomplete. Only what you confirm or add counts.

Please work alone, and from the text rather than from what you know of the story.";

const CONSENT: &str = "\
We record the characters and relations that you mark, each step that you take, and how long you work. Results \
name you by a number alone. The organiser knows which number is yours.

Taking part is your choice. You can stop at any time, and withdraw by the link at the foot of your list of \
texts, which erases your work.";

/// What was done to a study, in the audit log's words, such as "closed it".
pub struct AuditedAction(pub String);

/// What a new study starts from.
pub fn starter_settings() -> AnnotationSettings {
    AnnotationSettings {
        title: "Who is who in a text".to_owned(),
        instructions: INSTRUCTIONS.to_owned(),
        consent: CONSENT.to_owned(),
        contact: String::new(),
        design: AssignmentDesign { per_document: 2, conditions: Conditions::Both, seed: 1 },
        questionnaire: None,
    }
}

fn check_settings(settings: &AnnotationSettings) -> Result<()> {
    let texts = [
        ("title", &settings.title, 1, MAX_TITLE_CHARS),
        ("instructions", &settings.instructions, 1, MAX_PROSE_CHARS),
        ("consent text", &settings.consent, 1, MAX_PROSE_CHARS),
        ("contact", &settings.contact, 0, MAX_TITLE_CHARS),
    ];
    for (what, text, least, most) in texts {
        if !(least..=most).contains(&text.trim().chars().count()) {
            return Err(Error::invalid(format!(
                "the {what} must have {least} to {} characters.",
                grouped(most)
            )));
        }
    }
    match settings.design.per_document {
        1..=MAX_PER_DOCUMENT => Ok(()),
        _ => Err(Error::invalid(format!("a document goes to 1 to {MAX_PER_DOCUMENT} annotators."))),
    }
}

pub async fn list(store: &Store, actor: Actor<'_>) -> Result<Vec<AnnotationStudy>> {
    actor.require_rank(Rank::Researcher)?;
    store.read().await?.annotation_studies().await
}

pub async fn named(store: &Store, actor: Actor<'_>, name: &str) -> Result<AnnotationStudy> {
    actor.require_rank(Rank::Researcher)?;
    store.read().await?.annotation_study_named(name).await
}

pub async fn rules(store: &Store, study: &AnnotationStudy) -> Result<RuleBaseVersion> {
    RuleBaseVersion::with_id(&mut store.read().await?, study.rules).await
}

pub fn may_organise(actor: Actor<'_>, study: &AnnotationStudy) -> bool {
    require_organiser(actor, study).is_ok()
}

pub fn require_organiser(actor: Actor<'_>, study: &AnnotationStudy) -> Result<()> {
    actor.require_rank(Rank::Researcher)?;
    if !actor.is_maker_or_administrator(study.made_by) {
        return Err(Error::forbidden("This is for whoever made the study, and for administrators."));
    }
    Ok(())
}

/// The rules are fixed for good, so that every graph of the study means the same.
pub async fn create(
    store: &Store,
    actor: Actor<'_>,
    name: &str,
    settings: &AnnotationSettings,
    rules: &RuleBaseVersion,
    now: Timestamp,
) -> Result<AnnotationStudy> {
    actor.require_rank(Rank::Researcher)?;
    names::check("study", name).map_err(Error::invalid)?;
    check_settings(settings)?;

    let mut db = store.write().await?;
    if !db.insert_annotation_study(name, settings, rules.id(), actor.id(), now).await? {
        return Err(Error::invalid(format!(
            "an annotation study is already called `{name}`. Choose another name."
        )));
    }
    let study = db.annotation_study_named(name).await?;
    commit_audited(db, actor, &study, "created it", now).await?;
    Ok(study)
}

/// `change` is given the settings as they are now, and gives new ones, or `None` to leave them. A new design
/// applies to the tasks that are assigned from now on.
pub async fn change_settings(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    change: impl FnOnce(AnnotationSettings) -> Result<Option<AnnotationSettings>>,
    now: Timestamp,
) -> Result<AnnotationStudy> {
    require_organiser(actor, study)?;

    let mut db = store.write().await?;
    let mut study = db.lock_annotation_study(study.id).await?;
    let Some(settings) = change(study.settings.clone())? else { return Ok(study) };
    check_settings(&settings)?;

    study.settings = settings;
    db.update_annotation_study(&study).await?;
    commit_audited(db, actor, &study, "changed the settings", now).await?;
    Ok(study)
}

/// Closes the study, or opens it again.
pub async fn set_closed(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    is_closed: bool,
    now: Timestamp,
) -> Result<AuditedAction> {
    require_organiser(actor, study)?;

    let mut db = store.write().await?;
    let mut study = db.lock_annotation_study(study.id).await?;
    study.closed_at = if is_closed { Some(now) } else { None };
    db.update_annotation_study(&study).await?;

    let action = if is_closed { "closed it" } else { "opened it again" };
    commit_audited(db, actor, &study, action, now).await
}

/// With its documents, annotators and all their work. Its questionnaire is a study of its own, and stays.
pub async fn delete(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    now: Timestamp,
) -> Result<(AuditedAction, DeletionTraces)> {
    require_organiser(actor, study)?;

    let mut db = store.write().await?;
    let is_open = db.lock_annotation_study(study.id).await?.closed_at.is_none();
    let tasks = db.tasks(study.id, None).await?;
    if is_open && tasks.iter().any(|task| task.workbench.is_some()) {
        return Err(Error::invalid(
            "annotators have begun work. Close the study first, and export what you need.",
        ));
    }

    for task in &tasks {
        db.delete_task(task).await?;
    }
    db.delete_annotation_study(study.id).await?;
    let action = commit_audited(db, actor, study, "deleted it", now).await?;
    Ok((action, store.vacuum().await))
}

/// Publishes the usability questionnaire as a study of its own, which annotators are then led to. Whoever
/// offers it comes to own it, so it must not be somebody else's.
pub async fn offer_questionnaire(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    now: Timestamp,
) -> Result<AnnotationStudy> {
    require_organiser(actor, study)?;

    let name = match &study.settings.questionnaire {
        // The name may be somebody else's by now, so only the command line publishes it again.
        Some(_) if actor.account().is_some() => return Ok(study.clone()),
        Some(name) => name.clone(),
        None => unused_questionnaire_name(store, study).await?,
    };
    publishing::open_built_in(store, &name, USABILITY, now).await?;
    if let Some(account) = actor.account() {
        let questionnaire = store.read().await?.study(&name).await?;
        members::set_role(store, actor, &questionnaire, account, Some(Role::Owner), now).await?;
    }

    let mut db = store.write().await?;
    let mut study = db.lock_annotation_study(study.id).await?;
    study.settings.questionnaire = Some(name);
    db.update_annotation_study(&study).await?;
    commit_audited(db, actor, &study, "offered the usability questionnaire", now).await?;
    Ok(study)
}

async fn unused_questionnaire_name(store: &Store, study: &AnnotationStudy) -> Result<String> {
    let name = format!("{:.50}-{USABILITY}", study.name);
    if store.read().await?.find_study(&name).await?.is_some() {
        return Err(Error::invalid(format!(
            "the questionnaire needs the name `{name}`, which another study has."
        )));
    }
    Ok(name)
}

/// `action` as the audit log has it.
pub fn audit_entry(study: &AnnotationStudy, action: &str) -> String {
    format!("{action} (annotation study {})", study.name)
}

/// Ends a change: it is stored together with its entry in the audit log, or not at all.
async fn commit_audited(
    mut db: Db,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    action: &str,
    now: Timestamp,
) -> Result<AuditedAction> {
    actor.record(&mut db, None, &audit_entry(study, action), now).await?;
    db.commit().await?;
    Ok(AuditedAction(action.to_owned()))
}
