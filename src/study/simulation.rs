//! Made-up participants, who fill in forms through the same rules as people. Their answers mean nothing:
//! they are noise around the model's own, there to give a report something to show.

use jiff::{SignedDuration, Timestamp};

use super::{answering, entry};
use crate::error::{Error, Result};
use crate::form::{Answers, Block, Input, Key, Post, Route, Sheet, Subject, Submitted};
use crate::observations::CohortKind;
use crate::secret;
use crate::seeded::Seeded;
use crate::sitting::Sitting;
use crate::store::Store;
use crate::store::forms::PublishedForm;

/// How often the crowd's leaning on an item is the model's answer.
const MODEL_IS_FOLLOWED: f64 = 0.78;
const CARELESS_SHARE: f64 = 0.12;
const DROPOUT_PER_PAGE: f64 = 0.002;
const COMMENTS: [&str; 4] = [
    "Simulated comment: this seems a fair call.",
    "Simulated comment: too strict, most readers would assume it.",
    "Simulated comment: hard to tell from so short a text.",
    "Simulated comment: the reason is clear and helpful.",
];

/// Brings a simulated cohort up to `count` sittings, in one transaction.
pub async fn fill(
    store: &Store,
    study: i64,
    cohort: &str,
    count: usize,
    seed: u64,
    now: Timestamp,
) -> Result<()> {
    let mut db = store.write().await?;
    db.lock_study(study).await?;
    let cohort = db.cohort_named(study, cohort).await?;
    if cohort.settings.kind != CohortKind::Simulated {
        return Err(Error::Invalid(format!(
            "`{}` is a cohort of people. Simulate into one of kind \"simulated\".",
            cohort.settings.name
        )));
    }
    for number in db.sittings(cohort.id).await?.len()..count {
        let places = db.places(&cohort, now).await?;
        let started = now.checked_sub(SignedDuration::from_hours(24)).map_err(Error::internal)?;
        let mut sitting =
            entry::begin(&mut db, &cohort, &places, String::new(), &secret::token()?, started).await?;
        let form = db.form(sitting.form).await?;
        let sheet = Simulated::new(seed, number).sit(&mut sitting, &form)?;
        db.save_sitting(&sitting, &sheet).await?;
    }
    db.commit().await
}

pub(super) struct Simulated {
    seed: u64,
    luck: Seeded,
    /// How often they give the crowd's leaning, and not a random answer.
    care: f64,
    /// Their time, as a multiple of the form's estimate.
    pace: f64,
}

impl Simulated {
    pub(super) fn new(seed: u64, number: usize) -> Self {
        let mut luck = Seeded::new(seed, &format!("participant {number}"));
        let (care, pace) = if luck.chance(CARELESS_SHARE) {
            (0.1, 0.25)
        } else {
            (0.6 + 0.35 * luck.unit(), 0.7 + 0.7 * luck.unit())
        };
        Self { seed, luck, care, pace }
    }

    fn sit(&mut self, sitting: &mut Sitting, form: &PublishedForm) -> Result<Sheet> {
        let seconds = self.pace * form.form.estimated_seconds(&sitting.extras) / form.form.pages.len() as f64;
        let mut sheet = Sheet::default();
        while let Some(post) = self.next_post(&Route::new(&form.form, &sheet, &sitting.extras), &form.key) {
            if self.luck.chance(DROPOUT_PER_PAGE) {
                break;
            }
            let now = sitting
                .last_seen_at
                .checked_add(SignedDuration::from_secs_f64(seconds))
                .map_err(Error::internal)?;
            match answering::apply(sitting, &mut sheet, form, &post, now) {
                Submitted::Saved => {}
                other => return Err(Error::Internal(format!("a simulated page was refused: {other:?}"))),
            }
        }
        Ok(sheet)
    }

    pub(super) fn next_post(&mut self, route: &Route<'_>, key: &Key) -> Option<Post> {
        let page = route.frontier()?;
        let fields = route.blocks(page).into_iter().flat_map(|block| self.fields(block, key)).collect();
        Some(Post { page, fields, ..Post::default() })
    }

    fn fields(&mut self, block: &Block, key: &Key) -> Answers {
        let mut fields = Answers::new();
        for (id, subject) in
            block.questions.iter().filter_map(|question| key.subjects.get_key_value(&question.id))
        {
            let writes = !block.optional || self.luck.chance(0.25);
            let value = match &block.input {
                Input::Choice { .. } => self.code(subject, &block.input.codes().unwrap_or_default()),
                Input::Checklist { ticked, .. } => {
                    let doubted = Seeded::new(self.seed, &format!("doubt {}", subject.item)).chance(0.12);
                    self.luck.chance(if doubted { 0.6 } else { 0.05 }).then(|| ticked.clone())
                }
                Input::Text if subject.measure == "comment" => {
                    writes.then(|| COMMENTS[self.luck.below(COMMENTS.len())].to_owned())
                }
                Input::Text => writes.then(|| "Simulated answer, which means nothing.".to_owned()),
                Input::Triplets => writes.then(|| self.addition(subject, key)),
                Input::Note => None,
            };
            fields.extend(value.map(|value| (id.clone(), value)));
        }
        if let (Input::Checklist { unticked, .. }, true) = (&block.input, fields.is_empty()) {
            fields.extend(block.none_field().map(|name| (name, unticked.clone())));
        }
        fields
    }

    fn code(&mut self, subject: &Subject, codes: &[String]) -> Option<String> {
        let mut crowd = Seeded::new(self.seed, &format!("leaning {} {}", subject.measure, subject.item));
        let model = codes.iter().position(|code| Some(code) == subject.expected.as_ref());
        let (leaning, care) = match model {
            Some(right) if subject.is_check() => (right, if self.care > 0.5 { 0.985 } else { self.care }),
            Some(model) if crowd.chance(MODEL_IS_FOLLOWED) => (model, self.care),
            // People who differ from the model mostly pick a neighbouring option.
            Some(model) if model > 0 && (model + 1 == codes.len() || crowd.chance(0.5)) => {
                (model - 1, self.care)
            }
            Some(model) => (model + 1, self.care),
            None => (crowd.below(codes.len()), 0.3),
        };
        codes.get(if self.luck.chance(care) { leaning } else { self.luck.below(codes.len()) }).cloned()
    }

    /// One of the statements about the same text that the model gave up, as people often bring one back.
    fn addition(&mut self, subject: &Subject, key: &Key) -> String {
        let is_given_up = |other: &&Subject| {
            other.context == subject.context
                && !other.is_check()
                && other.expected.as_deref() == Some("wrong")
        };
        let candidates: Vec<&Subject> = key.subjects.values().filter(is_given_up).collect();
        let chosen = candidates.get(self.luck.below(candidates.len()));
        chosen.map_or_else(
            || "(a simulated participant, adds, a statement)".to_owned(),
            |chosen| chosen.text.clone(),
        )
    }
}
