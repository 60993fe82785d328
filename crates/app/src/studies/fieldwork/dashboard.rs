//! How fieldwork is going. The database counts the sittings and no sheet is read, so a large study stays quick.

mod adaptive;
mod sampled;

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::id::FormId;
use tacit_forms::definition::Cohort;
use tacit_forms::observations::Standing;
use tacit_stats::median;
use tacit_store::Store;
use tacit_store::fieldwork::sitting_queries::SittingGroup;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::PublishedForm;

pub use self::adaptive::AdaptiveProgress;
pub use self::sampled::SampleProgress;
use super::panel::organising;
use super::panel::organising::{ExpertProgress, ExpertStatus};
use super::pay_rate::PayRate;
use crate::studies::answers::sheets;
use crate::studies::answers::sheets::Forms;

/// A check is doubtful when this share, and this many, of the people who passed all their others fail it.
const DOUBTFUL_SHARE: f64 = 0.2;
const DOUBTFUL_COUNT: usize = 3;

#[derive(Debug, Serialize)]
pub struct CohortProgress {
    pub cohort: Cohort,
    #[serde(skip)]
    pub link: String,
    pub total: Headcount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pay_rate: Option<PayRate>,
    pub forms: Vec<FormProgress>,
    /// Where those who timed out or returned stopped, in the form's order.
    pub dropouts: Vec<Dropout>,
    pub doubtful_checks: Vec<DoubtfulCheck>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptive: Option<AdaptiveProgress>,
    /// With the first of the cohorts that work through a sample together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<SampleProgress>,
    /// Of a panel, in place of `forms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experts: Option<Vec<ExpertProgress>>,
}

#[derive(Debug, Serialize)]
pub struct FormProgress {
    pub form: String,
    #[serde(flatten)]
    pub headcount: Headcount,
}

/// Everyone who started is in exactly one of active, timed out, included, excluded, withdrawn and returned.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Headcount {
    pub started: usize,
    pub finished: usize,
    pub active: usize,
    pub timed_out: usize,
    pub included: usize,
    pub excluded: usize,
    pub withdrawn: usize,
    pub returned: usize,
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
    let forms = sheets::forms(&mut store.read().await?, study.id, i64::MAX).await?;
    let cohorts = store.read().await?.cohorts(study.id).await?;
    let mut progress = Vec::new();
    for cohort in cohorts {
        let mut db = store.read().await?;
        // Whoever has been cut off is no longer under way.
        let counted_at = if cohort.takes_answers(now) { now } else { Timestamp::MAX };
        let sittings = db.sitting_groups(&cohort, counted_at).await?;
        let durations = db.durations(cohort.id).await?;
        drop(db);
        let mut counted = of_cohort(cohort.clone(), &sittings, &durations, &forms, counted_at);
        adaptive::add(&mut counted, store, &cohort, &forms, now).await?;
        if cohort.settings.panel.is_some() {
            let experts = organising::experts(store, &cohort).await?;
            counted.total.finished = experts.iter().filter(|it| it.status == ExpertStatus::Finished).count();
            counted.forms.clear();
            counted.experts = Some(experts);
        }
        progress.push(counted);
    }
    Ok(progress)
}

fn of_cohort(
    stored: StoredCohort,
    sittings: &[SittingGroup],
    durations: &[(FormId, f64)],
    forms: &Forms,
    now: Timestamp,
) -> CohortProgress {
    let cohort = stored.settings;
    let on_forms: Vec<(&SittingGroup, &PublishedForm)> =
        sittings.iter().filter_map(|alike| Some((alike, forms.get(&alike.sitting.form)?.as_ref()))).collect();

    let mut by_name: HashMap<&str, (Vec<&SittingGroup>, Vec<f64>)> = HashMap::new();
    for form in forms.values().filter(|form| form.version == stored.study_version) {
        by_name.entry(&form.name).or_default();
    }
    for (alike, form) in &on_forms {
        by_name.entry(&form.name).or_default().0.push(alike);
    }
    for (form, seconds) in durations.iter().filter_map(|(form, seconds)| Some((forms.get(form)?, *seconds))) {
        by_name.entry(&form.name).or_default().1.push(seconds);
    }

    let in_order = forms.values().filter_map(|form| by_name.remove_entry(form.name.as_str()));
    let total = Headcount::from_groups(sittings, durations.iter().map(|&(_, seconds)| seconds), &cohort, now);
    CohortProgress {
        pay_rate: PayRate::measured(&cohort, total.median_minutes, durations.len()),
        total,
        forms: in_order
            .map(|(form, (sittings, seconds))| FormProgress {
                form: form.to_owned(),
                headcount: Headcount::from_groups(sittings, seconds, &cohort, now),
            })
            .collect(),
        dropouts: dropouts(&on_forms, &cohort, now),
        doubtful_checks: doubtful_checks(&on_forms),
        adaptive: None,
        sample: None,
        experts: None,
        link: stored.link,
        cohort,
    }
}

impl Headcount {
    fn from_groups<'a>(
        sittings: impl IntoIterator<Item = &'a SittingGroup>,
        seconds: impl IntoIterator<Item = f64>,
        cohort: &Cohort,
        now: Timestamp,
    ) -> Self {
        let median_minutes = median(seconds).ok().map(|seconds| seconds / 60.0);
        let mut headcount = Self { median_minutes, ..Self::default() };
        for SittingGroup { sitting, count } in sittings {
            headcount.started += count;
            headcount.finished += count * usize::from(sitting.finished_at.is_some());
            *match sitting.standing(cohort) {
                Standing::Included | Standing::IncludedByOrganiser { .. } => &mut headcount.included,
                Standing::FailedChecks | Standing::ExcludedByOrganiser { .. } => &mut headcount.excluded,
                Standing::Withdrawn => &mut headcount.withdrawn,
                Standing::Returned => &mut headcount.returned,
                Standing::Unfinished if sitting.holds_place(cohort, now) => &mut headcount.active,
                Standing::Unfinished => &mut headcount.timed_out,
            } += count;
        }
        headcount
    }
}

fn dropouts(sittings: &[(&SittingGroup, &PublishedForm)], cohort: &Cohort, now: Timestamp) -> Vec<Dropout> {
    let mut pages: BTreeMap<_, usize> = BTreeMap::new();
    for (SittingGroup { sitting, count }, published) in sittings {
        let may_have_stopped = matches!(sitting.standing(cohort), Standing::Unfinished | Standing::Returned);
        if may_have_stopped && sitting.finished_at.is_none() && !sitting.holds_place(cohort, now) {
            let place = published.form.pages.get(sitting.page).map(|page| (page.section, page.step));
            *pages.entry((place, published.form.page_name(sitting.page))).or_default() += count;
        }
    }
    pages.into_iter().map(|((_, page), people)| Dropout { page, people }).collect()
}

fn doubtful_checks(sittings: &[(&SittingGroup, &PublishedForm)]) -> Vec<DoubtfulCheck> {
    let mut checks: BTreeMap<&str, DoubtfulCheck> = BTreeMap::new();
    // For each form, how many people failed just these questions.
    let mut by_form: HashMap<FormId, (&PublishedForm, HashMap<&[String], usize>)> = HashMap::new();
    for (SittingGroup { sitting, count }, form) in sittings {
        if sitting.finished_at.is_some() && sitting.withdrawn_at.is_none() {
            let (_, failures) = by_form.entry(sitting.form).or_insert((form, HashMap::new()));
            *failures.entry(&sitting.failed_questions).or_default() += count;
        }
    }

    for (form, failures) in by_form.values() {
        let failing = |questions: &[String]| failures.get(questions).copied().unwrap_or(0);
        for (id, subject) in form.key.subjects.iter().filter(|(_, subject)| subject.is_check()) {
            let failed = failing(std::slice::from_ref(id));
            let faultless = failing(&[]);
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
    checks.into_values().filter(|check| is_doubtful(check.failed, check.careful)).collect()
}

fn is_doubtful(failed: usize, careful: usize) -> bool {
    failed >= DOUBTFUL_COUNT && failed as f64 >= DOUBTFUL_SHARE * careful as f64
}
