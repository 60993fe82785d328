//! How fieldwork is going. The database counts the sittings and no sheet is read, so a large study stays quick.

mod adaptive;
mod sampled;

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::id::FormId;
use tacit_forms::definition::Cohort;
use tacit_forms::form::{FormKey, FormLandmarks, QuestionSubject};
use tacit_forms::observations::Standing;
use tacit_stats::median;
use tacit_store::fieldwork::sitting_queries::SittingGroup;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::FormEntry;
use tacit_store::{Db, Store};

pub use self::adaptive::AdaptiveProgress;
pub use self::sampled::SampleProgress;
use super::panel::organising;
use super::panel::organising::{ExpertProgress, ExpertStatus};
use super::pay_rate::PayRate;

/// A check is doubtful when this share, and this many, of the people who passed all their others fail it.
const DOUBTFUL_SHARE: f64 = 0.2;
const DOUBTFUL_COUNT: usize = 3;

type Forms = BTreeMap<FormId, FormEntry>;
type GroupOnForm<'a> = (&'a SittingGroup, &'a FormLandmarks);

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
    let forms = store.read().await?.forms(study.id).await?;
    let forms: Forms = forms.into_iter().map(|form| (form.id, form)).collect();
    let cohorts = store.read().await?.cohorts(study.id).await?;
    let mut progress = Vec::new();
    for cohort in cohorts {
        let mut db = store.read().await?;
        // Whoever has been cut off is no longer under way.
        let counted_at = if cohort.takes_answers(now) { now } else { Timestamp::MAX };
        let sittings = db.sitting_groups(&cohort, counted_at).await?;
        let durations = db.durations(cohort.id).await?;
        let mut counted = of_cohort(cohort.clone(), &sittings, &durations, &forms, counted_at);
        let used = sittings.iter().map(|alike| alike.sitting.form).filter(|form| forms.contains_key(form));
        let landmarks = db.form_landmarks(study.id, used.collect()).await?;
        let on_forms: Vec<GroupOnForm> = sittings
            .iter()
            .filter_map(|alike| Some((alike, &**landmarks.get(&alike.sitting.form)?)))
            .collect();
        counted.dropouts = dropouts(&on_forms, &cohort.settings, counted_at);
        counted.doubtful_checks = doubtful_checks(&mut db, &on_forms).await?;
        drop(db);

        adaptive::add(&mut counted, store, &cohort, now).await?;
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
    let mut by_name: HashMap<&str, (Vec<&SittingGroup>, Vec<f64>)> = HashMap::new();
    for form in forms.values().filter(|form| form.version == stored.study_version) {
        by_name.entry(&form.name).or_default();
    }
    for (alike, form) in sittings.iter().filter_map(|alike| Some((alike, forms.get(&alike.sitting.form)?))) {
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
        dropouts: Vec::new(),
        doubtful_checks: Vec::new(),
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

fn dropouts(sittings: &[GroupOnForm<'_>], cohort: &Cohort, now: Timestamp) -> Vec<Dropout> {
    let mut pages: BTreeMap<_, usize> = BTreeMap::new();
    for (SittingGroup { sitting, count }, form) in sittings {
        let may_have_stopped = matches!(sitting.standing(cohort), Standing::Unfinished | Standing::Returned);
        if may_have_stopped && sitting.finished_at.is_none() && !sitting.holds_place(cohort, now) {
            *pages.entry((form.pages.get(sitting.page), form.page_name(sitting.page))).or_default() += count;
        }
    }
    pages.into_iter().map(|((_, page), people)| Dropout { page, people }).collect()
}

async fn doubtful_checks(db: &mut Db, sittings: &[GroupOnForm<'_>]) -> Result<Vec<DoubtfulCheck>> {
    // By item: a form and question that ask it, how many failed it alone, and how many failed no other.
    let mut checks: BTreeMap<&str, ((FormId, &str), usize, usize)> = BTreeMap::new();
    for (SittingGroup { sitting, count }, form) in sittings {
        if sitting.finished_at.is_none() || sitting.withdrawn_at.is_some() {
            continue;
        }
        for (question, item) in &form.checks {
            let (_, failed, careful) = checks.entry(item).or_insert(((sitting.form, question), 0, 0));
            if sitting.failed_questions.iter().all(|other| other == question) {
                *failed += count * sitting.failed_questions.len();
                *careful += count;
            }
        }
    }

    let mut doubtful = Vec::new();
    for ((form, question), failed, careful) in checks.into_values() {
        if is_doubtful(failed, careful) {
            let key = &db.form(form).await?.key;
            doubtful
                .extend(key.subjects.get(question).map(|it| DoubtfulCheck::new(key, it, failed, careful)));
        }
    }
    Ok(doubtful)
}

impl DoubtfulCheck {
    fn new(key: &FormKey, check: &QuestionSubject, failed: usize, careful: usize) -> Self {
        let text = key.context_of(check).map(|context| context.text.clone()).unwrap_or_default();
        Self { item: check.item.clone(), statement: check.text.clone(), text, failed, careful }
    }
}

fn is_doubtful(failed: usize, careful: usize) -> bool {
    failed >= DOUBTFUL_COUNT && failed as f64 >= DOUBTFUL_SHARE * careful as f64
}
