//! Free text is published only once someone has read it and said that it may be.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::text::words::counted;
use tacit_forms::definition::CohortKind;
use tacit_forms::form::{MAX_TEXT_CHARS, Route};
use tacit_forms::personal_details;
use tacit_forms::personal_details::PrivacyConcern;
use tacit_store::fieldwork::screenings::{ScreeningVerdict, Screenings};
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use crate::accounts;
use crate::accounts::{Actor, Role};
use crate::studies::answers::sheets;

#[derive(Debug, Serialize)]
pub struct FreeText {
    /// `PARTICIPANT/QUESTION`, or on an expert's later form `PARTICIPANT.PART/QUESTION`.
    pub id: String,
    pub measure: String,
    pub text: String,
    pub concerns: Vec<PrivacyConcern>,
    pub verdict: Option<ScreeningVerdict>,
}

/// Every free-text answer that a person gave, those not yet screened first, and of those the worrying first.
pub async fn list(store: &Store, study: StudyId) -> Result<Vec<FreeText>> {
    let cohorts =
        sheets::cohorts(store, study, &[], |cohort| cohort.settings.kind == CohortKind::People).await?;
    let screenings = store.read().await?.screenings(study).await?;
    let mut texts = Vec::new();
    sheets::each(store, &cohorts, |answered| {
        if answered.standing().has_left() {
            return Ok(());
        }
        let key = &answered.form.key;
        let route = answered.route();
        for reading in key.read(&route).filter(|reading| key.is_free_text(reading.subject)) {
            let Some(text) = reading.answer.given() else { continue };
            let stimulus = key.context_of(reading.subject).map_or("", |context| &context.text);
            texts.push(FreeText {
                id: format!("{}/{}", answered.sitting.name(), reading.question),
                measure: reading.subject.measure.clone(),
                text: text.to_owned(),
                concerns: personal_details::find(text, stimulus),
                verdict: screenings.verdict(answered.sitting.id, reading.question, text).cloned(),
            });
        }
        Ok(())
    })
    .await?;
    texts.sort_by_key(|text| (text.verdict.is_some(), text.concerns.is_empty()));
    Ok(texts)
}

/// Free text to be read outside the console.
pub struct FreeTextListing {
    pub texts: Vec<FreeText>,
    /// Of all the study's, listed or not.
    pub total: usize,
    pub waiting: usize,
}

/// Gives the answers that wait, and `with_screened` the others too. It is audited, as an export is.
pub async fn listing(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    with_screened: bool,
    now: Timestamp,
) -> Result<FreeTextListing> {
    actor.require_role(store, &study.name, Role::Analyst).await?;

    let mut texts = list(store, study.id).await?;
    let total = texts.len();
    let waiting = texts.iter().filter(|text| text.verdict.is_none()).count();
    texts.retain(|text| with_screened || text.verdict.is_none());

    if !texts.is_empty() {
        let action = format!("listed {}", counted(texts.len(), "free-text answer"));
        accounts::audit(store, actor, Some(&study.name), &action, now).await?;
    }
    Ok(FreeTextListing { texts, total, waiting })
}

/// Stores all the verdicts, each on the answer with that id, or none. An answer that the caller has `read` must
/// still have that text and verdict.
pub async fn decide(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    verdicts: &[(String, ScreeningVerdict)],
    read: &[FreeText],
    now: Timestamp,
) -> Result<()> {
    actor.require_role(store, &study.name, Role::Analyst).await?;
    if verdicts.is_empty() {
        return Ok(());
    }

    let read: HashMap<&String, &FreeText> = read.iter().map(|text| (&text.id, text)).collect();
    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let stored = db.screenings(study.id).await?;
    for (id, verdict) in verdicts {
        save_verdict(&mut db, study.id, id, verdict, read.get(id).copied(), &stored).await?;
    }

    let action = format!("screened {}", counted(verdicts.len(), "free-text answer"));
    actor.record(&mut db, Some(&study.name), &action, now).await?;
    db.commit().await
}

async fn save_verdict(
    db: &mut Db,
    study: StudyId,
    id: &str,
    verdict: &ScreeningVerdict,
    read: Option<&FreeText>,
    stored: &Screenings,
) -> Result<()> {
    if let ScreeningVerdict::Redact(text) = verdict
        && (text.trim().is_empty() || text.chars().count() > MAX_TEXT_CHARS)
    {
        return Err(Error::invalid(format!(
            "{id}: a redacted text has 1 to {MAX_TEXT_CHARS} characters. To release nothing, withhold it."
        )));
    }

    let (pseudonym, question) = id.split_once('/').unwrap_or((id, ""));
    let token = db.sitting_by_pseudonym(study, pseudonym).await?.0.token;
    // A withdrawal at this moment must not leave a redacted copy behind.
    db.lock_sitting(&token).await?;
    let (sitting, sheet) = db.sitting_by_pseudonym(study, pseudonym).await?;

    let form = db.form(sitting.form).await?;
    let is_free_text = form.key.subjects.get(question).is_some_and(|subject| form.key.is_free_text(subject));
    let text = Route::new(&form.form, &sheet, &sitting.extras).given(question).filter(|_| is_free_text);
    let text = text.ok_or_else(|| {
        Error::not_found(format!("`{id}` is no free-text answer. `tacit screen` lists them."))
    })?;

    let stored = stored.verdict(sitting.id, question, text);
    if read.is_some_and(|read| read.text != text || read.verdict.as_ref() != stored) {
        return Err(Error::invalid(format!(
            "nothing was saved: {id} has just been edited or screened. Read it again."
        )));
    }
    db.save_screening(sitting.id, question, text, verdict).await
}
