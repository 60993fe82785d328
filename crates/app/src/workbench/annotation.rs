//! Annotation studies: a cohort makes character graphs of the same documents, each person alone, with a
//! model's help or without. `docs/annotation.md` describes them.

pub mod cohort;
pub mod documents;
pub mod judging;
pub mod progress;
pub mod session;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::{AccountId, AnnotationStudyId};
use tacit_base::text::names;
use tacit_base::text::words::grouped;
use tacit_forms::definition::{MAX_PROSE_CHARS, MAX_TITLE_CHARS};
use tacit_items::adjudication::assignment::{AssignmentDesign, Conditions};
pub use tacit_store::annotation::{
    AnnotationDocument, AnnotationSettings, AnnotationStudy, AnnotationTask, Annotator,
};
use tacit_store::{DeletionTraces, Store, studies};

use crate::studies::publishing;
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

/// The rules are fixed for good, so that every graph of the study means the same.
pub async fn create(
    store: &Store,
    name: &str,
    settings: &AnnotationSettings,
    rules: &RuleBaseVersion,
    made_by: Option<AccountId>,
    now: Timestamp,
) -> Result<AnnotationStudy> {
    names::check("study", name).map_err(Error::invalid)?;
    check_settings(settings)?;
    let mut db = store.write().await?;
    if !db.insert_annotation_study(name, settings, rules.id(), made_by, now).await? {
        return Err(Error::invalid(format!(
            "an annotation study is already called `{name}`. Choose another name."
        )));
    }
    let study = db.annotation_study_named(name).await?;
    db.commit().await.map(|()| study)
}

/// A new design applies to the tasks that are assigned from now on.
pub async fn change(
    store: &Store,
    id: AnnotationStudyId,
    change: impl FnOnce(&mut AnnotationStudy),
) -> Result<AnnotationStudy> {
    let mut db = store.write().await?;
    let mut study = db.lock_annotation_study(id).await?;
    change(&mut study);
    check_settings(&study.settings)?;
    db.update_annotation_study(&study).await?;
    db.commit().await.map(|()| study)
}

/// With its documents, annotators and all their work. Its questionnaire is a study of its own, and stays.
pub async fn delete(store: &Store, study: &AnnotationStudy) -> Result<DeletionTraces> {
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
    db.commit().await?;
    Ok(store.vacuum().await)
}

/// `action` as the audit log has it.
pub fn audited(study: &AnnotationStudy, action: &str) -> String {
    format!("{action} (annotation study {})", study.name)
}

/// Publishes the usability questionnaire as a study of its own, which annotators are then led to.
pub async fn offer_questionnaire(
    store: &Store,
    study: &AnnotationStudy,
    now: Timestamp,
) -> Result<studies::Study> {
    let name =
        study.settings.questionnaire.clone().unwrap_or_else(|| format!("{:.50}-{USABILITY}", study.name));
    // Whoever offers it comes to own it, so it must not be somebody else's.
    if study.settings.questionnaire.is_none() && store.read().await?.find_study(&name).await?.is_some() {
        return Err(Error::invalid(format!(
            "the questionnaire needs the name `{name}`, which another study has."
        )));
    }
    publishing::open_built_in(store, &name, USABILITY, now).await?;
    change(store, study.id, |study| study.settings.questionnaire = Some(name.clone())).await?;
    store.read().await?.study(&name).await
}
