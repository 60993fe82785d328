//! Brings a table of ratings into a study's cohort. Each rater becomes a sitting, on a form of just their items.

mod questions;
mod rows;
mod saving;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use self::questions::Questions;
use self::saving::{Batch, Rater};
use crate::error::{Error, Result};
use crate::reading::Reading;
use crate::store::Store;
use crate::tabular::quoted;
use crate::tabular::ratings::Ratings;
use crate::words::{counted, first_few, grouped};

/// What sittings say they were imported from.
const TOOL: &str = "a table of ratings";
const MAX_RATERS: usize = 50_000;
const MAX_RATINGS: usize = 1_000_000;

pub struct Request<'a> {
    pub study: &'a str,
    pub cohort: &'a str,
    pub ratings: &'a Ratings,
    /// The question that they answer. Needed if several of the study's have these labels.
    pub measure: Option<&'a str>,
    /// Otherwise the import is only reported.
    pub confirmed: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub read: Reading,
    pub measure: String,
    /// The table's column that was matched to the study's items, and what it was matched with.
    pub matched_by: [String; 2],
    pub cohort: String,
    pub new_cohort: bool,
    pub stored: bool,
    /// By rater.
    pub responses: Responses,
    pub ratings: Counts,
    pub notes: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Responses {
    pub new: usize,
    /// Imported before, and now with more ratings.
    pub extended: usize,
    pub known: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub new: usize,
    pub known: usize,
    /// Imported before with another label, which stays.
    pub changed: usize,
    /// Of attention checks, and of items that the study does not ask about.
    pub left_out: usize,
}

pub async fn import(store: &Store, request: &Request<'_>, now: Timestamp) -> Result<Report> {
    let (ratings, frame) = (request.ratings, &request.ratings.frame);
    if let Some(stamp) = ratings.reading.stamp.filter(|_| ratings.reading.is_made_up) {
        return Err(frame.error(format!("only people's ratings can join a cohort. {stamp}.")));
    }
    let people = if ratings.is_anonymous() { ratings.item.len() } else { ratings.raters.len() };
    if people > MAX_RATERS || ratings.item.len() > MAX_RATINGS {
        let (raters, most) = (grouped(MAX_RATERS), grouped(MAX_RATINGS));
        return Err(frame.error(format!(
            "an import takes up to {most} ratings by {raters} raters, and a vote with no rater counts as one. Split the table."
        )));
    }
    let study = store.read().await?.study(request.study).await?;
    if study.version == 0 {
        return Err(Error::Invalid(format!("`{}` is not published. Publish it first.", study.name)));
    }
    let questions = Questions::of(store, &study).await?;
    let (measure, codes) = questions.answered_by(ratings, request.measure)?;
    let matched = rows::matched(store, &study, ratings, &questions.items(measure)).await?;

    let mut report = Report {
        read: ratings.reading.clone(),
        measure: measure.to_owned(),
        matched_by: matched.by,
        cohort: request.cohort.to_owned(),
        stored: request.confirmed,
        ..Report::default()
    };
    let mut raters: BTreeMap<(u32, u32, &str), Rater> = BTreeMap::new();
    for ((&item, &rater), &label) in ratings.item.iter().zip(&ratings.rater).zip(&ratings.label) {
        let Some(place) = matched.items[item as usize].and_then(|id| questions.place(measure, id)) else {
            report.ratings.left_out += 1;
            continue;
        };
        let name = (!ratings.is_anonymous()).then(|| ratings.raters.name(rater));
        // A form is of one source, and a vote with no rater stands alone.
        let key = (if name.is_some() { 0 } else { item }, rater, place.source.as_str());
        let new = || Rater::new(name, &format!("{measure} {} {rater}", place.item));
        raters.entry(key).or_insert_with(new).answers.insert((measure, &place.item), codes[label as usize]);
    }
    let raters: Vec<Rater> = raters.into_values().collect();
    Batch { study: &study, questions: &questions, raters: &raters, now }.take_in(store, &mut report).await?;

    let unmatched = ratings.items.iter().zip(&matched.items).filter(|(_, id)| id.is_none());
    let (left_out, changed) = (report.ratings.left_out, report.ratings.changed);
    let notes = [
        (left_out > 0).then(|| {
            let items = first_few(unmatched.map(|(name, _)| quoted(name)));
            format!(
                "{} left out, of items that are attention checks or not in the study: {items}.",
                counted(left_out, "rating")
            )
        }),
        (changed > 0)
            .then(|| format!("{} came before with another label, which stays.", counted(changed, "rating"))),
        ratings
            .is_anonymous()
            .then(|| "no rater is named, so each vote counts as one participant.".to_owned()),
    ];
    report.notes.extend(notes.into_iter().flatten().map(|note| format!("{}: {note}", frame.file_name)));
    Ok(report)
}

impl Report {
    /// What the import does, or did.
    pub fn outcome(&self) -> String {
        let Responses { new, extended, .. } = self.responses;
        let (ratings, cohort) = (counted(self.ratings.new, "rating"), &self.cohort);
        if self.ratings.new == 0 {
            return "Every rating was imported before, so there is nothing to add.".to_owned();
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
