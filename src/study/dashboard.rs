//! How fieldwork is going. Reads no answer sheet, so it stays quick in a large study.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::Serialize;

use super::sheets::{self, Forms};
use crate::definition::Cohort;
use crate::error::Result;
use crate::observations::Standing;
use crate::sitting::Sitting;
use crate::store::Store;
use crate::store::cohorts::StoredCohort;
use crate::store::forms::PublishedForm;
use crate::store::studies::Study;

/// A check is doubtful when this share, and this many, of the people who passed all their others fail it.
const DOUBTFUL_SHARE: f64 = 0.2;
const DOUBTFUL_COUNT: usize = 3;

#[derive(Debug, Serialize)]
pub struct CohortProgress {
    pub cohort: Cohort,
    #[serde(skip)]
    pub link: String,
    pub total: Tally,
    pub forms: Vec<FormProgress>,
    /// Where those who timed out stopped, in the form's order.
    pub dropouts: Vec<Dropout>,
    pub doubtful_checks: Vec<DoubtfulCheck>,
}

#[derive(Debug, Serialize)]
pub struct FormProgress {
    pub form: String,
    #[serde(flatten)]
    pub tally: Tally,
}

/// Everyone who started is in exactly one of active, timed out, included, excluded and withdrawn.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub started: usize,
    pub finished: usize,
    pub active: usize,
    pub timed_out: usize,
    pub included: usize,
    pub excluded: usize,
    pub withdrawn: usize,
    pub median_minutes: Option<f64>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Dropout {
    pub page: String,
    pub people: usize,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct DoubtfulCheck {
    pub item: String,
    pub statement: String,
    pub text: String,
    /// Of the finished participants who passed every other check, how many failed this one.
    pub failed: usize,
    pub careful: usize,
}

pub async fn progress(store: &Store, study: &Study, now: Timestamp) -> Result<Vec<CohortProgress>> {
    let forms = sheets::forms(store, study.id).await?;
    let mut db = store.read().await?;
    let mut progress = Vec::new();
    for cohort in db.cohorts(study.id).await? {
        let sittings = db.sittings(cohort.id).await?;
        progress.push(of_cohort(cohort, &sittings, &forms, now));
    }
    Ok(progress)
}

fn of_cohort(stored: StoredCohort, sittings: &[Sitting], forms: &Forms, now: Timestamp) -> CohortProgress {
    let cohort = stored.settings;
    let on_forms: Vec<(&Sitting, &PublishedForm)> =
        sittings.iter().filter_map(|sitting| Some((sitting, forms.get(&sitting.form)?.as_ref()))).collect();
    let mut by_name: HashMap<&str, Vec<&Sitting>> = HashMap::new();
    for form in forms.values().filter(|form| form.version == stored.study_version) {
        by_name.entry(&form.name).or_default();
    }
    for (sitting, form) in &on_forms {
        by_name.entry(&form.name).or_default().push(sitting);
    }
    let in_order = forms.values().filter_map(|form| by_name.remove_entry(form.name.as_str()));
    CohortProgress {
        total: Tally::of(sittings, &cohort, now),
        forms: in_order
            .map(|(form, sittings)| FormProgress {
                form: form.to_owned(),
                tally: Tally::of(sittings, &cohort, now),
            })
            .collect(),
        dropouts: dropouts(&on_forms, &cohort, now),
        doubtful_checks: doubtful_checks(&on_forms),
        link: stored.link,
        cohort,
    }
}

impl Tally {
    fn of<'a>(sittings: impl IntoIterator<Item = &'a Sitting>, cohort: &Cohort, now: Timestamp) -> Self {
        let (mut tally, mut seconds) = (Self::default(), Vec::new());
        for sitting in sittings {
            tally.started += 1;
            tally.finished += usize::from(sitting.finished_at.is_some());
            seconds.extend(sitting.seconds());
            *match sitting.standing(cohort) {
                Standing::Included | Standing::IncludedByOrganiser { .. } => &mut tally.included,
                Standing::FailedChecks | Standing::ExcludedByOrganiser { .. } => &mut tally.excluded,
                Standing::Withdrawn => &mut tally.withdrawn,
                Standing::Unfinished if sitting.holds_place(cohort, now) => &mut tally.active,
                Standing::Unfinished => &mut tally.timed_out,
            } += 1;
        }
        seconds.sort_by(f64::total_cmp);
        let middle = seconds.get(seconds.len().saturating_sub(1) / 2).zip(seconds.get(seconds.len() / 2));
        tally.median_minutes = middle.map(|(low, high)| (low + high) / 120.0);
        tally
    }
}

fn dropouts(sittings: &[(&Sitting, &PublishedForm)], cohort: &Cohort, now: Timestamp) -> Vec<Dropout> {
    let mut pages: BTreeMap<_, usize> = BTreeMap::new();
    for (sitting, published) in sittings {
        if sitting.standing(cohort) == Standing::Unfinished && !sitting.holds_place(cohort, now) {
            let place = published.form.pages.get(sitting.page).map(|page| (page.section, page.step));
            *pages.entry((place, published.form.page_name(sitting.page))).or_default() += 1;
        }
    }
    pages.into_iter().map(|((_, page), people)| Dropout { page, people }).collect()
}

fn doubtful_checks(sittings: &[(&Sitting, &PublishedForm)]) -> Vec<DoubtfulCheck> {
    let mut checks: BTreeMap<&str, DoubtfulCheck> = BTreeMap::new();
    let mut by_form: HashMap<i64, (&PublishedForm, Vec<&Sitting>)> = HashMap::new();
    for (sitting, form) in
        sittings.iter().filter(|(sitting, _)| sitting.finished_at.is_some() && sitting.withdrawn_at.is_none())
    {
        by_form.entry(sitting.form).or_insert((form, Vec::new())).1.push(sitting);
    }
    for (form, sittings) in by_form.values() {
        let faultless = sittings.iter().filter(|sitting| sitting.failed_questions.is_empty()).count();
        for (id, subject) in form.key.subjects.iter().filter(|(_, subject)| subject.is_check()) {
            let failed = sittings
                .iter()
                .filter(|sitting| sitting.failed_questions == std::slice::from_ref(id))
                .count();
            let check = checks.entry(&subject.item).or_insert_with(|| DoubtfulCheck {
                item: subject.item.clone(),
                statement: subject.text.clone(),
                text: form.key.context_of(subject).map(|context| context.text.clone()).unwrap_or_default(),
                failed: 0,
                careful: 0,
            });
            check.failed += failed;
            check.careful += failed + faultless;
        }
    }
    let is_doubtful = |check: &DoubtfulCheck| {
        check.failed >= DOUBTFUL_COUNT && check.failed as f64 >= DOUBTFUL_SHARE * check.careful as f64
    };
    checks.into_values().filter(is_doubtful).collect()
}
