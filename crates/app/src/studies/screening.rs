//! Free text is published only once someone has read it and said that it may be.

use std::collections::HashMap;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_forms::form::{MAX_TEXT_CHARS, Route};
use tacit_forms::observations::CohortKind;
use tacit_forms::personal_details;
use tacit_forms::personal_details::PrivacyConcern;
use tacit_store::Store;
use tacit_store::screenings::ScreeningVerdict;

use super::sheets;

#[derive(Debug, Serialize)]
pub struct FreeText {
    /// `PARTICIPANT/QUESTION`.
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
        let (key, route) = (&answered.form.key, answered.route());
        for reading in key.read(&route).filter(|reading| key.is_free_text(reading.subject)) {
            let Some(text) = reading.answer.given() else { continue };
            let stimulus = key.context_of(reading.subject).map_or("", |context| &context.text);
            texts.push(FreeText {
                id: format!("{}/{}", answered.sitting.pseudonym, reading.question),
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

/// Stores all the verdicts, each on the answer with that id, or none. An answer that the caller has `read` must
/// still have that text and verdict.
pub async fn decide(
    store: &Store,
    study: StudyId,
    verdicts: &[(String, ScreeningVerdict)],
    read: &[FreeText],
) -> Result<()> {
    let read: HashMap<&String, &FreeText> = read.iter().map(|text| (&text.id, text)).collect();
    let mut db = store.write().await?;
    db.lock_study(study).await?;
    let stored = db.screenings(study).await?;
    for (id, verdict) in verdicts {
        if matches!(verdict, ScreeningVerdict::Redact(text) if text.trim().is_empty() || text.chars().count() > MAX_TEXT_CHARS)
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
        let is_free_text =
            form.key.subjects.get(question).is_some_and(|subject| form.key.is_free_text(subject));
        let text = Route::new(&form.form, &sheet, &sitting.extras).given(question).filter(|_| is_free_text);
        let text = text.ok_or_else(|| {
            Error::not_found(format!("`{id}` is no free-text answer. `tacit screen` lists them."))
        })?;
        let is_stale = |read: &&FreeText| {
            read.text != text || read.verdict.as_ref() != stored.verdict(sitting.id, question, text)
        };
        if read.get(id).is_some_and(is_stale) {
            return Err(Error::invalid(format!(
                "nothing was saved: {id} has just been edited or screened. Read it again."
            )));
        }
        db.save_screening(sitting.id, question, text, verdict).await?;
    }
    db.commit().await
}
