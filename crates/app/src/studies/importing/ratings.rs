//! Brings a table of ratings into a study's cohort. Each rater becomes a sitting, on a form of just their items.

mod deduplication;
mod questions;
mod rows;
mod saving;
mod texts;

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::digest;
use tacit_base::error::{Error, Message, Result};
use tacit_base::text::words::{counted, first_few, grouped, quoted};
use tacit_files::tabular::ratings::{ParsedRatings, RatingsOptions};
use tacit_items::table_interpretation::TableInterpretation;
use tacit_store::Store;

use self::deduplication::{ImportedRater, StoredAnswer, StoredAnswers};
use self::questions::StudyQuestions;
use self::saving::RatingsImport;
use self::texts::RowTexts;
use crate::accounts::{Actor, Role};
use crate::studies::design::uploads;
use crate::studies::design::uploads::StoredTable;

/// What sittings say they were imported from.
const TOOL: &str = "a table of ratings";
const MAX_RATERS: usize = 50_000;
const MAX_RATINGS: usize = 1_000_000;

pub struct RatingsImportRequest<'a> {
    pub study: &'a str,
    pub cohort: &'a str,
    pub ratings: &'a ParsedRatings,
    /// Those that the table was read with.
    pub options: &'a RatingsOptions,
    /// Otherwise the import is only reported.
    pub confirmed: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct RatingsImportReport {
    pub read: TableInterpretation,
    pub measure: String,
    /// The table's column that was matched to the study's items, and what it was matched with.
    pub matched_by: [String; 2],
    pub cohort: String,
    pub new_cohort: bool,
    pub stored: bool,
    /// By rater.
    pub responses: ResponseCounts,
    pub ratings: RatingCounts,
    pub notes: Vec<Message>,
}

#[derive(Debug, Default, Serialize)]
pub struct ResponseCounts {
    pub new: usize,
    /// Imported before, and now with more ratings.
    pub extended: usize,
    pub known: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct RatingCounts {
    pub new: usize,
    pub known: usize,
    /// Imported before with another label, which stays.
    pub changed: usize,
    /// Of attention checks, and of items that the study does not ask about.
    pub left_out: usize,
    /// Of raters who were imported before, and have since withdrawn or been erased.
    pub withdrawn: usize,
}

/// As [`import`], for ratings that were read from `upload`. That may name the raters, so it does not outlive the
/// import. Of two who confirm at once, one is told that it is not found.
pub async fn import_upload(
    store: &Store,
    actor: Actor<'_>,
    upload: StoredTable,
    request: &RatingsImportRequest<'_>,
    now: Timestamp,
) -> Result<RatingsImportReport> {
    actor.require_role(store, request.study, Role::Organiser).await?;
    if !request.confirmed {
        return import(store, actor, request, now).await;
    }

    uploads::take(store, &upload.digest).await?;
    let outcome = import(store, actor, request, now).await;
    if outcome.is_err() {
        uploads::keep(store, upload.table, now).await?;
    }
    outcome
}

pub async fn import(
    store: &Store,
    actor: Actor<'_>,
    request: &RatingsImportRequest<'_>,
    now: Timestamp,
) -> Result<RatingsImportReport> {
    actor.require_role(store, request.study, Role::Organiser).await?;

    let ratings = request.ratings;
    let frame = &request.ratings.frame;
    if let Some(stamp) = ratings.reading.stamp.filter(|_| ratings.reading.is_made_up) {
        return Err(frame.error(format!("only people's ratings can join a cohort. {stamp}.")));
    }

    if people(ratings) > MAX_RATERS || ratings.item.len() > MAX_RATINGS {
        let raters = grouped(MAX_RATERS);
        let most = grouped(MAX_RATINGS);
        return Err(frame.error(format!(
            "an import takes up to {most} ratings by {raters} raters, and a vote with no rater counts as one. Split the table."
        )));
    }

    let study = store.read().await?.study(request.study).await?;
    if study.version == 0 {
        return Err(Error::invalid(format!("`{}` is not published. Publish it first.", study.name)));
    }
    if let Some(name) = ratings.raters.iter().next()
        && store.read().await?.sitting_by_pseudonym(study.id, name).await.is_ok()
    {
        return Err(frame.error("these are the study's own answers, so there is nothing to import."));
    }

    let questions = StudyQuestions::load(store, &study).await?;
    let (measure, codes) = questions.answered_by(ratings, request.options.measure.as_deref())?;
    let texts = RowTexts::load(store, &study).await?;
    let matched = rows::matched(request, &texts, &questions.items(measure))?;
    let is_traded = texts.traded_rows(ratings, &matched.items);

    let mut report = RatingsImportReport {
        read: ratings.reading.clone(),
        measure: measure.to_owned(),
        matched_by: matched.by,
        cohort: request.cohort.to_owned(),
        stored: request.confirmed,
        ..RatingsImportReport::default()
    };

    // `ana` is `Ana` again, unless this table has both.
    let ignores_case =
        ratings.raters.iter().map(str::to_lowercase).collect::<HashSet<_>>().len() == ratings.raters.len();
    let mut raters = BTreeMap::<_, ImportedRater>::new();
    let mut answers = HashMap::new();
    let mut traded = 0;
    for (vote, (&item, &rater)) in ratings.item.iter().zip(&ratings.rater).enumerate() {
        let Some(place) = matched.items[item as usize].and_then(|id| questions.place(measure, id)) else {
            report.ratings.left_out += 1;
            continue;
        };
        let row = ratings.row[vote] as usize;
        let mut code = &*codes[ratings.label[vote] as usize];
        if is_traded(row, &place.item) {
            let problem = "the two answers are the other way round than in the study. Put them in its order.";
            code = questions.mirrored(measure, code).ok_or_else(|| frame.row_error(row, problem))?;
            traded += 1;
        }

        let name = (!ratings.is_anonymous()).then(|| ratings.raters.name(rater));
        let source = place.source.as_str();
        let id = |name: &str| {
            digest::sha256_hex(&if ignores_case { name.to_lowercase() } else { name.to_owned() })
        };
        let new =
            || ImportedRater { name, id: name.map(id), source, answers: StoredAnswers::new(), sitting: None };
        // A form is of one source, and a vote with no rater stands alone.
        let key = (if name.is_some() { 0 } else { item }, rater, source);
        let answer = answers.entry((item, code)).or_insert_with(|| StoredAnswer::at(place, code, &questions));
        raters.entry(key).or_insert_with(new).answers.extend(answer.clone());
    }

    let import = RatingsImport { study: &study, questions: &questions, request, now };
    import.run(store, actor, raters.into_values().collect(), &mut report).await?;

    let unmatched = ratings.items.iter().zip(&matched.items).filter(|(_, id)| id.is_none());
    let left_out = report.ratings.left_out;
    let changed = report.ratings.changed;
    let withdrawn = report.ratings.withdrawn;
    let notes = [
        (traded > 0).then(|| {
            format!(
                "{} had the two answers the other way round, so the verdict is turned too.",
                counted(traded, "rating")
            )
        }),
        (withdrawn > 0).then(|| {
            format!("{} left out, of raters who withdrew or were erased.", counted(withdrawn, "rating"))
        }),
        (left_out > 0).then(|| {
            let items = first_few(unmatched.map(|(name, _)| quoted(name)));
            let absent = if study.draft.definition.sample.is_some() { "the sample" } else { "the study" };
            format!(
                "{} left out, of items that are attention checks or not in {absent}: {items}.",
                counted(left_out, "rating")
            )
        }),
        (changed > 0)
            .then(|| format!("{} came before with another label, which stays.", counted(changed, "rating"))),
        ratings
            .is_anonymous()
            .then(|| "no rater is named, so each vote counts as one participant.".to_owned()),
    ];

    report.notes.extend(notes.into_iter().flatten().map(|note| Message::from(note).at(&frame.file_name)));
    Ok(report)
}

/// A vote with no rater counts as one.
pub fn people(ratings: &ParsedRatings) -> usize {
    if ratings.is_anonymous() { ratings.item.len() } else { ratings.raters.len() }
}

impl RatingsImportReport {
    /// What the import does, or did.
    pub fn outcome(&self) -> String {
        let ResponseCounts { new, extended, .. } = self.responses;
        let ratings = counted(self.ratings.new, "rating");
        let cohort = &self.cohort;
        if self.ratings.new == 0 {
            return "No rating is new to the study, so there is nothing to add.".to_owned();
        }
        let verb = if self.stored { "joined" } else { "would join" };
        let cohort = format!("the {}cohort `{cohort}`", if self.new_cohort { "new " } else { "" });
        let mut text = format!("{ratings} by {} {verb} {cohort}.", counted(new + extended, "participant"));
        if self.ratings.known > 0 {
            text += &format!(" The study has {} already.", counted(self.ratings.known, "rating"));
        }
        text
    }

    /// How the table meets the study.
    pub fn matching(&self) -> String {
        let [ours, theirs] = &self.matched_by;
        format!(
            "The labels answer `{}`. The items were found by matching {ours} with {theirs}.",
            self.measure
        )
    }
}
