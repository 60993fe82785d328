//! Stores raters as sittings, all in one transaction. What was imported before is added to, and never changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::questions::Questions;
use super::{Report, TOOL};
use crate::definition::Entry;
use crate::error::{Error, Result};
use crate::form::{Route, SelectedPage, Selection, Sheet};
use crate::importing::saving::{create_cohort, existing_cohort, lock};
use crate::sitting::Sitting;
use crate::store::cohorts::StoredCohort;
use crate::store::forms::originals;
use crate::store::imports::{Imported, Trace};
use crate::store::studies::Study;
use crate::store::{Db, Store};
use crate::study::entry::new_sitting;
use crate::study::recruitment;
use crate::{digest, secret};

/// Codes, by measure and item.
type Given = BTreeMap<(String, String), String>;

pub struct Rater<'a> {
    name: Option<&'a str>,
    /// What they are known again by.
    id: String,
    pub answers: BTreeMap<(&'a str, &'a str), &'a str>,
}

impl<'a> Rater<'a> {
    /// One with no name goes by their `vote`.
    pub fn new(name: Option<&'a str>, vote: &str) -> Self {
        Self { name, id: digest::of(name.unwrap_or(vote)), answers: BTreeMap::new() }
    }
}

pub struct Batch<'a> {
    pub study: &'a Study,
    pub questions: &'a Questions,
    pub raters: &'a [Rater<'a>],
    pub now: Timestamp,
}

/// A rater who has something new.
struct Addition<'a> {
    rater: &'a Rater<'a>,
    /// Their sitting, if it can take more answers.
    sitting: Option<Sitting>,
    given: Given,
}

impl Batch<'_> {
    /// Adds to the report what becomes of the ratings and, if the report says they are stored, stores them.
    pub async fn take_in(&self, store: &Store, report: &mut Report) -> Result<()> {
        let mut db = if report.stored { store.write().await? } else { store.read().await? };
        if report.stored {
            db.lock_study(self.study.id).await?;
        }
        let cohort = existing_cohort(&mut db, self.study, &report.cohort).await?;
        let mut known: HashMap<String, Vec<Imported>> = HashMap::new();
        for earlier in db.imported(self.study.id, TOOL).await? {
            known.entry(earlier.trace.response_id.clone().unwrap_or_default()).or_default().push(earlier);
        }
        let mut additions = Vec::new();
        for rater in self.raters {
            let earlier = known.get(&rater.id).map_or(&[][..], Vec::as_slice);
            additions.extend(self.addition(&mut db, rater, earlier, report).await?);
        }
        report.new_cohort = cohort.is_none() && !additions.is_empty();
        if !report.stored || additions.is_empty() {
            return Ok(());
        }

        let cohort = match cohort {
            Some(cohort) => cohort,
            None => create_cohort(&mut db, self.study, &report.cohort).await?,
        };
        let mut forms = HashMap::new();
        for addition in additions {
            self.save(&mut db, &cohort, addition, &mut forms).await?;
        }
        db.delete_unused_drawn_forms(self.study.id).await?;
        db.commit().await
    }

    async fn addition<'r>(
        &self,
        db: &mut Db,
        rater: &'r Rater<'r>,
        earlier: &[Imported],
        report: &mut Report,
    ) -> Result<Option<Addition<'r>>> {
        let owned = |(&(measure, item), &code): (&(&str, &str), &&str)| {
            ((measure.to_owned(), item.to_owned()), code.to_owned())
        };
        let mut fresh: Given = rater.answers.iter().map(owned).collect();
        let (fingerprint, mut open) = (fingerprint(&fresh), None);
        for known in earlier {
            // In another cohort, one name may be another person. The very same answers are not.
            let is_same = known.trace.fingerprint == fingerprint && rater.name.is_some();
            if is_same || (known.withdrawn && known.cohort == report.cohort) {
                report.ratings.known += std::mem::take(&mut fresh).len();
            } else if known.cohort == report.cohort {
                let (sitting, given, is_current) = self.stored(db, &known.pseudonym, report.stored).await?;
                for (question, code) in &given {
                    let again = fresh.remove(question);
                    report.ratings.known += usize::from(again.as_ref() == Some(code));
                    report.ratings.changed += usize::from(again.is_some_and(|again| again != *code));
                }
                let source = |given: &Given| {
                    given
                        .keys()
                        .find_map(|(measure, item)| Some(&self.questions.place(measure, item)?.source))
                };
                open = open.or((is_current && source(&given) == source(&fresh)).then_some((sitting, given)));
            }
        }
        report.ratings.new += fresh.len();
        let responses = &mut report.responses;
        *match (fresh.is_empty(), &open) {
            (true, _) => &mut responses.known,
            (false, Some(_)) => &mut responses.extended,
            (false, None) => &mut responses.new,
        } += 1;
        let (sitting, given) = open.unzip();
        Ok((!fresh.is_empty()).then(|| Addition {
            rater,
            sitting,
            given: given.into_iter().flatten().chain(fresh).collect(),
        }))
    }

    /// A sitting, its answers, and whether it is of the study's latest version.
    async fn stored(
        &self,
        db: &mut Db,
        pseudonym: &str,
        will_change: bool,
    ) -> Result<(Sitting, Given, bool)> {
        if will_change {
            lock(db, self.study, pseudonym).await?;
        }
        let (sitting, sheet) = db.sitting_by_pseudonym(self.study.id, pseudonym).await?;
        let published = db.form(sitting.form).await?;
        let route = Route::new(&published.form, &sheet, &sitting.extras);
        let given = published.key.read(&route).filter_map(|it| {
            Some(((it.subject.measure.clone(), it.subject.item.clone()), it.answer.given()?.to_owned()))
        });
        let (given, is_open) =
            (given.collect(), published.version == self.study.version && sitting.withdrawn_at.is_none());
        Ok((sitting, given, is_open))
    }

    /// Raters of the same items share one of `forms`.
    async fn save(
        &self,
        db: &mut Db,
        cohort: &StoredCohort,
        addition: Addition<'_>,
        forms: &mut HashMap<String, i64>,
    ) -> Result<()> {
        let Addition { rater, sitting, given } = addition;
        let (mut pages, mut codes) = (BTreeMap::<_, Vec<String>>::new(), HashMap::new());
        for (place, code) in given
            .iter()
            .filter_map(|((measure, item), code)| Some((self.questions.place(measure, item)?, code)))
        {
            pages.entry((place.form, place.page)).or_default().push(place.question.clone());
            codes.insert((place.form, place.question.clone()), code);
        }
        let pages = pages.into_iter().map(|((form, page), questions)| SelectedPage { form, page, questions });
        let selection = Selection::imported(pages.collect());
        let used = selection
            .forms()
            .into_iter()
            .filter_map(|id| Some((id, self.questions.forms.get(&id)?.clone())))
            .collect();
        let spliced = selection
            .splice(&originals(&used))
            .ok_or_else(|| Error::internal("the ratings do not fit the forms"))?;
        let shape = digest::of(&format!("{selection:?}"));
        let form = match forms.get(&shape) {
            Some(&form) => form,
            None => db.insert_drawn_form(self.study.id, self.study.version, &selection, 0.0).await?,
        };
        forms.insert(shape, form);

        let mut sitting = match sitting {
            Some(sitting) => sitting,
            None => self.insert(db, cohort, form, rater).await?,
        };
        let answers = spliced
            .origins
            .iter()
            .filter_map(|(id, origin)| Some((id.clone(), (*codes.get(origin)?).clone())))
            .collect();
        (sitting.form, sitting.page, sitting.extras) = (form, spliced.form.pages.len(), Vec::new());
        sitting.finished_at = Some(sitting.started_at);
        let sheet = Sheet::imported(
            &spliced.form,
            TOOL,
            BTreeSet::new(),
            &answers,
            sitting.page,
            self.now.as_millisecond(),
        );
        db.restart_sitting(&sitting).await?;
        db.save_sitting(&sitting, &sheet).await?;
        let trace =
            Trace { response_id: Some(rater.id.clone()), fingerprint: fingerprint(&given), stamp: None };
        db.save_trace(self.study.id, sitting.id, TOOL, &trace, self.now).await
    }

    async fn insert(
        &self,
        db: &mut Db,
        cohort: &StoredCohort,
        form: i64,
        rater: &Rater<'_>,
    ) -> Result<Sitting> {
        let mut sitting = new_sitting(cohort, form, String::new(), self.now)?;
        sitting.id = db.insert_sitting(&sitting, &secret::token()?).await?;
        // The name is kept as a recruitment id is: apart from the answers, and in no export.
        if let Some(recruit) = rater.name.and_then(|name| recruitment::recruit(Entry::WorkerId, name, None))
            && db.sitting_of_person(self.study.id, &recruit.person).await?.is_none()
        {
            db.insert_recruit(self.study.id, sitting.id, &recruit).await?;
        }
        Ok(sitting)
    }
}

fn fingerprint(given: &Given) -> String {
    digest::of(
        &given.iter().map(|((measure, item), code)| format!("{measure} {item} {code}\n")).collect::<String>(),
    )
}
