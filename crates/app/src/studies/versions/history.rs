//! A study's published versions, and the answers that were given in each.

use std::collections::{BTreeSet, HashSet};

use tacit_base::error::{Error, Result};
use tacit_base::id::{FormId, StudyId};
use tacit_forms::adaptive;
use tacit_forms::compose::ComposedForm;
use tacit_forms::definition::{Definition, Draft};
use tacit_forms::form::{KeyedAnswer, Route, passes_check};
use tacit_forms::lineage::{AnswerCounts, ChangeDecisions, Lineage, PublishedVersion};
use tacit_forms::observations::Standing;
use tacit_store::studies::forms::PublishedForm;
use tacit_store::studies::{Publication, Study};
use tacit_store::{Db, Store};

use crate::studies::answers::sheets::Forms;
use crate::studies::answers::{model_cohorts, sheets};
use crate::studies::design::drafting;

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub publications: Vec<Publication>,
    pub forms: Forms,
    pub(crate) decisions: ChangeDecisions,
}

impl History {
    pub async fn load(db: &mut Db, study: StudyId) -> Result<Self> {
        Self::up_to(db, study, i64::MAX).await
    }

    pub(crate) async fn up_to(db: &mut Db, study: StudyId, version: i64) -> Result<Self> {
        let mut publications = db.publications(study).await?;
        publications.retain(|publication| publication.version <= version);
        let mut history =
            Self { publications, decisions: db.change_decisions(study).await?, forms: Forms::new() };
        history.forms = sheets::forms(db, study, history.version()).await?;
        Ok(history)
    }

    /// The latest; 0 before the first.
    pub fn version(&self) -> i64 {
        self.publications.last().map_or(0, |publication| publication.version)
    }

    /// Those of the latest version on which a cohort that weighs raters does so.
    pub(crate) fn weighed_measures(&self) -> Result<BTreeSet<String>> {
        let Some(latest) = self.publications.last() else { return Ok(BTreeSet::new()) };
        let own = self.forms.iter().filter(|(_, published)| published.version == latest.version);
        let forms = own.map(|(&id, published)| (id, (&published.form, &published.key))).collect();
        Ok(adaptive::weighed_measures(&forms, &drafting::plan(&latest.draft)?))
    }

    pub fn lineage(&self) -> Lineage {
        self.lineage_under(&self.decisions, None)
    }

    /// As it would be under other decisions, and with `next` published.
    pub(crate) fn lineage_under(
        &self,
        decisions: &ChangeDecisions,
        next: Option<(&Definition, &[ComposedForm])>,
    ) -> Lineage {
        let mut versions = Vec::new();
        for Publication { version, draft, .. } in &self.publications {
            let own = self.forms.iter().filter(|(_, published)| published.version == *version);
            let forms = own.map(|(&id, published)| (id, (&published.form, &published.key))).collect();
            versions.push(PublishedVersion { number: *version, definition: &draft.definition, forms });
        }
        if let Some((definition, forms)) = next {
            // No stored form has a negative id.
            let forms = forms.iter().map(|composed| (&composed.form, &composed.key));
            let forms = (i64::MIN..).map(FormId).zip(forms).collect();
            versions.push(PublishedVersion { number: self.version() + 1, definition, forms });
        }
        Lineage::trace(&versions, decisions)
    }
}

/// Oldest first.
pub async fn publications(store: &Store, study: &Study) -> Result<Vec<Publication>> {
    store.read().await?.publications(study.id).await
}

/// The study as it was when `version` was its latest, for a report on that. An empty one is the latest.
pub async fn as_of(store: &Store, study: Study, version: &str) -> Result<Study> {
    if version.is_empty() || version.parse() == Ok(study.version) {
        return Ok(study);
    }
    let mut publications = store.read().await?.publications(study.id).await?.into_iter();
    let Some(Publication { version, mut draft, .. }) =
        publications.find(|it| version.parse() == Ok(it.version))
    else {
        let name = &study.name;
        let latest = study.version;
        return Err(Error::not_found(format!(
            "`{name}` has no version {version:.20}. Its latest is {latest}."
        )));
    };
    // Cohorts belong to no version.
    draft.definition.cohorts = study.draft.definition.cohorts;
    Ok(Study { version, draft, ..study })
}

/// Of everyone in the cohorts that `draft` has, and of every model that sat the study.
pub(crate) async fn answer_counts(store: &Store, study: StudyId, draft: &Draft) -> Result<AnswerCounts> {
    let names: HashSet<&String> = draft.definition.cohorts.iter().map(|cohort| &cohort.name).collect();
    let cohorts = sheets::cohorts(store, study, &[], |cohort| names.contains(&cohort.settings.name)).await?;
    let mut counts = AnswerCounts::new();
    sheets::each(store, &cohorts, |answered| {
        let sitting = answered.sitting;
        let is_under_way = sitting.finished_at.is_none()
            && !matches!(
                answered.standing(),
                Standing::Withdrawn | Standing::Returned | Standing::ExcludedByOrganiser { .. }
            );
        count(&mut counts, (sitting.form, answered.form), &answered.route(), &sitting.failed_questions);
        if is_under_way {
            for (id, _) in answered.form.subjects().filter(|(_, subject)| !subject.is_on_check()) {
                add(&mut counts, answered.form.origin(sitting.form, id), 0);
            }
        }
        Ok(())
    })
    .await?;

    let models = store.read().await?.model_cohorts(study).await?;
    model_cohorts::each(store, &models, |sat| {
        count(&mut counts, (sat.sitting.form, sat.form), &sat.route(), &[]);
        Ok(())
    })
    .await?;
    Ok(counts)
}

/// Adds one sitting's answers. A check matters to whoever answered it otherwise than its form expects, and to
/// whoever has `failed` it since.
pub(crate) fn count(
    counts: &mut AnswerCounts,
    (id, form): (FormId, &PublishedForm),
    route: &Route<'_>,
    failed: &[String],
) {
    for KeyedAnswer { question, subject, answer, .. } in form.key.read(route) {
        let Some(given) = answer.given() else { continue };
        let is_right = subject.expected.as_deref().is_some_and(|right| passes_check(given, right));
        let is_wrong = || !is_right || failed.iter().any(|id| id == question);
        if !subject.is_on_check() || (subject.is_check() && is_wrong()) {
            add(counts, form.origin(id, question), 1);
        }
    }
}

fn add(counts: &mut AnswerCounts, (form, question): (FormId, &str), answers: usize) {
    let questions = counts.entry(form).or_default();
    match questions.get_mut(question) {
        Some(count) => *count += answers,
        None => drop(questions.insert(question.to_owned(), answers)),
    }
}
