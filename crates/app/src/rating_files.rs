//! Reports on files of ratings or of pairwise votes that belong to no study. An upload is kept for a day.

use jiff::Timestamp;
use tacit_base::error::{Error, ErrorKind, Message, Remedy, Result};
use tacit_files::tabular::frame::DataFrame;
use tacit_files::tabular::ratings::{JudgeSource, RatingSources, RatingsOptions, contests};
use tacit_files::tabular::{Dialect, InputFile, WithNotes, ratings};
use tacit_items::item_table::ItemTable;
use tacit_report::analysis;
use tacit_report::analysis::Results;
use tacit_report::analysis::table::{AnalysisSettings, TableRequest};
use tacit_store::Store;

use crate::accounts::{Actor, Rank};
use crate::studies::design::uploads;

const MAX_JUDGES_FILES: usize = 20;

/// People's table, and those of the models that it is set against.
pub struct UploadedRatings {
    pub people: ItemTable,
    pub judges: Vec<ItemTable>,
}

pub struct RatingsReportRequest {
    /// Whether the rows are votes between two systems. If it is not said, the columns' names tell.
    pub is_pairwise: Option<bool>,
    /// The rated items are a sample of the models' tables, and the whole is to be estimated.
    pub is_sample: bool,
    pub options: RatingsOptions,
    pub title: Option<String>,
    /// Without them it is quick, for checking how the files are read.
    pub has_intervals: bool,
    /// Puts the notes on how the files were read into the front end's words.
    pub word_notes: fn(&[Message]) -> Vec<String>,
}

/// Gives the digest to fetch it by.
pub async fn upload(
    store: &Store,
    actor: Actor<'_>,
    file: InputFile<'_>,
    dialect: Dialect,
    now: Timestamp,
) -> Result<String> {
    actor.require_rank(Rank::Researcher)?;

    // Each kind of table finds its header, under any titles, by its own usual names.
    let as_votes = contests::open(&[file], &RatingsOptions { dialect, ..RatingsOptions::default() });
    let has_pairs =
        |frame: &DataFrame| contests::fits(frame.columns.iter().map(|column| column.name.as_str()));
    let table = match as_votes.map(|read| read.value).ok().filter(has_pairs) {
        Some(frame) => frame,
        None => ratings::open(file, dialect)?,
    };
    Ok(uploads::keep(store, table.to_item_table(), now).await?.digest)
}

pub async fn fetch(
    store: &Store,
    actor: Actor<'_>,
    people: &str,
    judges: &[String],
) -> Result<UploadedRatings> {
    actor.require_rank(Rank::Researcher)?;
    if judges.len() > MAX_JUDGES_FILES {
        let problem = format!(
            "at most {MAX_JUDGES_FILES} models' files can be added. One file can have a column for each model."
        );
        return Err(Error::invalid(problem).with_remedy(Remedy::CompareInBatches));
    }

    let mut tables = Vec::new();
    for digest in judges {
        tables.push(uploads::fetch(store, digest).await?.table);
    }
    Ok(UploadedRatings { people: uploads::fetch(store, people).await?.table, judges: tables })
}

/// Deletes uploads before their day is up. One that is gone already, or that a study has, is passed over.
pub async fn discard(store: &Store, actor: Actor<'_>, digests: &[String]) -> Result<()> {
    actor.require_rank(Rank::Researcher)?;
    for digest in digests {
        match uploads::take(store, digest).await {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

impl UploadedRatings {
    pub fn is_pairwise(&self, said: Option<bool>) -> bool {
        said.unwrap_or_else(|| contests::fits(self.people.columns.iter().map(String::as_str)))
    }

    /// Whether any of the models' tables has.
    pub fn has_more_rows_than(&self, rows: usize) -> bool {
        self.judges.iter().any(|table| table.rows.len() > rows)
    }

    /// As `tacit agree`, `tacit estimate` or `tacit rank` would.
    pub fn analyse(&self, request: &RatingsReportRequest) -> Result<Results> {
        let options = &request.options;
        let judges: Vec<JudgeSource> = self.judges.iter().map(JudgeSource::Stored).collect();
        let resamples = if request.has_intervals { AnalysisSettings::USUAL.resamples } else { 0 };
        let with_notes = |notes: &[Message]| TableRequest {
            title: request.title.clone(),
            notes: (request.word_notes)(notes),
            ..TableRequest::new(
                self.people.file.clone(),
                AnalysisSettings { resamples, ..AnalysisSettings::USUAL },
            )
        };

        if request.is_sample {
            let people = RatingSources::stored(&self.people, options);
            let WithNotes { value: sampled, notes } = ratings::read_sampled(people, &judges, options)?;
            return analysis::table::estimate(sampled, options, with_notes(&notes));
        }
        if self.is_pairwise(request.is_pairwise) {
            let people = WithNotes { value: DataFrame::of_item_table(&self.people), notes: Vec::new() };
            let WithNotes { value: contests, notes } = contests::read(people, &judges, options)?;
            return Ok(analysis::contests::analyse(contests, with_notes(&notes)));
        }
        let people = RatingSources::stored(&self.people, options);
        let WithNotes { value: table, notes } = ratings::read_compared(people, &judges, None, options)?;
        analysis::table::analyse(table, options, with_notes(&notes))
    }
}
