//! Sittings as an organiser looks at them.

use std::collections::HashSet;
use std::ops::Range;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::id::StudyId;
use tacit_forms::definition::CohortKind;
use tacit_forms::form::{Activity, CorrectedChecks};
use tacit_forms::observations::Standing;
use tacit_store::Store;
use tacit_store::fieldwork::sitting_queries::{SittingSearch, StandingFilter};
use tacit_store::studies::cohorts::StoredCohort;

use super::flags::{DurationEstimates, QualityFlag, activity, flags};
use crate::studies::answers::sheets;
use crate::studies::answers::sheets::{AnsweredSitting, Participant};

/// Whether the viewer may know who the participants are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IdentityAccess {
    Shown,
    Hidden,
}

#[derive(Debug, Serialize)]
pub struct SittingSummary {
    pub participant: String,
    pub recruitment_id: Option<String>,
    pub cohort: String,
    pub simulated: bool,
    /// The tool in which the answers were given, if not in Tacit.
    pub imported_from: Option<String>,
    pub form: String,
    pub version: i64,
    pub consent_version: String,
    #[serde(flatten)]
    pub standing: Standing,
    pub holds_place: bool,
    pub started_at: Timestamp,
    pub minutes: Option<f64>,
    /// The page that an unfinished sitting is on.
    pub at: Option<String>,
    pub failed_checks: u32,
    pub flags: Vec<QualityFlag>,
    /// `None` unless their consent let it be counted.
    pub activity: Option<Activity>,
    pub approved: bool,
    pub bonus: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct SittingDetail {
    #[serde(flatten)]
    pub summary: SittingSummary,
    /// The secret part of the participant's own link, for one who has lost it.
    #[serde(skip)]
    pub token: Option<String>,
    #[serde(skip)]
    pub review: tacit_forms::sitting::Review,
    pub answers: Vec<GivenAnswer>,
}

#[derive(Debug, Serialize)]
pub struct GivenAnswer {
    pub measure: String,
    pub item: String,
    pub context: Option<String>,
    pub text: String,
    pub answer: String,
    pub model_answer: Option<String>,
    pub failed_check: bool,
}

/// Which of a study's sittings to list.
#[derive(Clone, Debug)]
pub struct SittingFilter {
    /// With none, every cohort.
    pub cohorts: Vec<String>,
    pub among: StandingFilter,
    pub only_flagged: bool,
    /// A part of the pseudonym, or of the recruitment id if that is shown.
    pub name: String,
}

/// The sittings of the cohorts called `cohorts`, or with none of all.
pub(crate) async fn list(
    store: &Store,
    study: StudyId,
    cohorts: &[String],
    identities: IdentityAccess,
    now: Timestamp,
) -> Result<Vec<SittingSummary>> {
    let cohorts = sheets::cohorts(store, study, cohorts, |_| true).await?;
    let mut ids = match identities {
        IdentityAccess::Shown => store.read().await?.recruitment_ids(study).await?,
        IdentityAccess::Hidden => Default::default(),
    };
    let mut summaries = Vec::new();
    let mut estimates = DurationEstimates::default();
    sheets::each_participant(store, &cohorts, |cohort, participant| {
        summaries.push(summary(cohort, participant, ids.remove(&participant.whole.id), &mut estimates, now));
        Ok(())
    })
    .await?;
    Ok(summaries)
}

/// Some of the sittings that pass `filter`, and how many do. Told that number, `choose` gives the places
/// wanted. People come before simulated participants, and the newest first.
pub(crate) async fn page(
    store: &Store,
    study: StudyId,
    filter: &SittingFilter,
    choose: impl FnOnce(usize) -> Range<usize>,
    identities: IdentityAccess,
    now: Timestamp,
) -> Result<(Vec<SittingSummary>, usize)> {
    let cohorts = sheets::cohorts(store, study, &filter.cohorts, |_| true).await?;
    let by_recruitment_id = identities == IdentityAccess::Shown;
    let search =
        SittingSearch { cohorts: &cohorts, among: filter.among, name: &filter.name, by_recruitment_id };
    let found = store.read().await?.count_found(&search).await?;
    let (pseudonyms, total) = if filter.only_flagged {
        // Flags follow from the sheets, so this filter alone reads them all.
        let flagged = flagged(store, &cohorts).await?;
        let mut all = store.read().await?.found(&search, 0..found).await?;
        all.retain(|pseudonym| flagged.contains(pseudonym));
        let total = all.len();
        (all.drain(choose(total)).collect(), total)
    } else {
        (store.read().await?.found(&search, choose(found)).await?, found)
    };

    let mut summaries = Vec::new();
    for pseudonym in &pseudonyms {
        summaries.push(inspect(store, study, pseudonym, identities, now).await?.summary);
    }
    Ok((summaries, total))
}

/// The pseudonyms of the sittings that have a flag.
async fn flagged(store: &Store, cohorts: &[StoredCohort]) -> Result<HashSet<String>> {
    let mut pseudonyms = HashSet::new();
    let mut estimates = DurationEstimates::default();
    sheets::each_participant(store, cohorts, |cohort, participant| {
        if !flags(cohort, participant, &mut estimates).is_empty() {
            pseudonyms.insert(participant.whole.pseudonym.clone());
        }
        Ok(())
    })
    .await?;
    Ok(pseudonyms)
}

pub(crate) async fn inspect(
    store: &Store,
    study: StudyId,
    pseudonym: &str,
    identities: IdentityAccess,
    now: Timestamp,
) -> Result<SittingDetail> {
    let mut db = store.read().await?;
    let participant = Participant::named(&mut db, study, pseudonym).await?;
    let whole = &participant.whole;
    let cohort = db.cohort(whole.cohort).await?;
    let shown = identities == IdentityAccess::Shown;
    let recruitment_id = db.recruitment_id(whole.id).await?.filter(|_| shown);

    let mut answers = Vec::new();
    for answered in participant.sittings(&cohort).collect::<Vec<_>>() {
        let corrected = db.corrected_checks(answered.sitting.form).await?;
        answers.extend(given_answers(&answered, &corrected));
    }

    Ok(SittingDetail {
        summary: summary(&cohort, &participant, recruitment_id, &mut DurationEstimates::default(), now),
        token: shown.then(|| whole.token.clone()),
        review: whole.review.clone(),
        answers,
    })
}

fn given_answers(answered: &AnsweredSitting<'_>, corrected: &CorrectedChecks) -> Vec<GivenAnswer> {
    let AnsweredSitting { sitting, form, .. } = answered;
    let route = answered.route();
    let answers = form.key.read(&route).filter_map(|reading| {
        let subject = reading.subject;
        Some(GivenAnswer {
            measure: subject.measure.clone(),
            item: subject.item.clone(),
            context: form.key.context_of(subject).map(|context| context.text.clone()),
            text: subject.text.clone(),
            answer: reading.answer.given()?.to_owned(),
            model_answer: corrected.get(reading.question).unwrap_or(&subject.expected).clone(),
            failed_check: sitting.failed_questions.iter().any(|failed| failed == reading.question),
        })
    });
    answers.collect()
}

fn summary(
    stored: &StoredCohort,
    participant: &Participant,
    recruitment_id: Option<String>,
    estimates: &mut DurationEstimates,
    now: Timestamp,
) -> SittingSummary {
    let sitting = &participant.whole;
    let cohort = &stored.settings;
    let (form, version) = participant.form();
    let latest = participant.sittings(stored).last();
    let place = |latest: &AnsweredSitting<'_>| match sitting.expert {
        Some(_) => format!("form {} of their share", latest.sitting.part),
        None => latest.form.landmarks().page_name(sitting.page),
    };
    SittingSummary {
        participant: sitting.pseudonym.clone(),
        recruitment_id,
        cohort: cohort.name.clone(),
        simulated: cohort.kind == CohortKind::Simulated,
        imported_from: latest.as_ref().and_then(|it| it.sheet.imported_from()).map(str::to_owned),
        form: form.to_owned(),
        version,
        consent_version: sitting.consent_version.clone(),
        standing: sitting.standing(cohort),
        holds_place: sitting.holds_place(cohort, now),
        started_at: sitting.started_at,
        minutes: sitting.seconds().map(|seconds| seconds / 60.0),
        at: latest.as_ref().filter(|_| sitting.finished_at.is_none()).map(place),
        failed_checks: sitting.failed_checks,
        flags: flags(stored, participant, estimates),
        activity: activity(stored, participant),
        approved: sitting.is_approved(cohort),
        bonus: sitting.bonus(cohort),
    }
}
