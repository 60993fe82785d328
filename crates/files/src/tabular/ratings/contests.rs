//! Pairwise votes: which of two systems gave the better answer to a question.

mod columns;
mod items;
#[cfg(test)]
mod tests;
mod winners;

use tacit_base::error::{Error, Message, Remedy, Result};
use tacit_base::text::words::{counted, first_few};
use tacit_items::table_interpretation::{TableInterpretation, commonest_first};

use self::columns::ContestColumns;
pub use self::columns::fits;
pub use self::items::{Contest, ContestItems, MAX_SYSTEMS};
pub use self::winners::Winner;
use super::ids::RowIds;
use super::judges::{MAX_MODELS, refuse_twins};
use super::{JudgeSource, RatingsOptions, tools, votes};
use crate::tabular::frame::DataFrame;
use crate::tabular::{InputFile, WithNotes};

const MAX_COLUMNS: usize = 1000;

/// People's votes and judges' verdicts, on the same numbered items.
pub struct Contests {
    pub items: ContestItems,
    pub votes: Vec<ContestVote>,
    /// Whether a vote's `rater` is a person, and not only 0.
    pub names_raters: bool,
    pub judges: Vec<ContestJudge>,
    pub reading: TableInterpretation,
}

#[derive(Clone, Copy)]
pub struct ContestVote {
    pub item: u32,
    pub rater: u32,
    /// In the order of the item's systems.
    pub winner: Winner,
    /// The row had the item's systems the other way round.
    pub is_swapped: bool,
}

pub struct ContestJudge {
    pub name: String,
    pub verdicts: Vec<ContestVote>,
    /// The items of the rows in which it gave no verdict.
    pub failed: Vec<usize>,
}

/// Several files are parts of one table.
pub fn open(files: &[InputFile], options: &RatingsOptions) -> Result<WithNotes<DataFrame>> {
    let mut parts = Vec::new();
    let mut notes = Vec::new();
    for file in files {
        let read = DataFrame::read_sheets(file.name, file.bytes, options.dialect, &columns::wanted(options))?;
        notes.extend(read.notes);
        parts.extend(
            read.value
                .into_iter()
                .map(|(sheet, frame)| (sheet.unwrap_or_else(|| file.name.to_owned()), frame)),
        );
    }
    let frame = if parts.len() == 1 { parts.swap_remove(0).1 } else { DataFrame::stack(parts, "(file)")? };
    Ok(WithNotes { value: frame, notes })
}

pub fn read(
    people: WithNotes<DataFrame>,
    against: &[JudgeSource],
    options: &RatingsOptions,
) -> Result<WithNotes<Contests>> {
    let WithNotes { value: mut frame, mut notes } = people;
    frame.unnest(MAX_COLUMNS);
    tools::choose_rows(&mut frame, &options.conditions)?;

    let columns = ContestColumns::of_people(&frame, options)?;
    let mut items = ContestItems::new(&frame, &columns, !against.is_empty());
    let rows = items.add_rows(&frame, &columns)?;
    let winners = winners::of_people(&frame, &columns, options)?;
    let raters = columns.rater.map(|at| RowIds::from_columns(&frame, &[at]));
    if let Some(row) =
        raters.as_ref().and_then(|raters| raters.of_row.iter().position(|&id| id == RowIds::NONE))
    {
        return Err(columns::no_rater(&frame, &columns, row));
    }

    let mut votes = cast(&rows, &winners, |row| raters.as_ref().map_or(0, |raters| raters.of_row[row] - 1));
    if votes.is_empty() {
        return Err(frame.error("there is no vote between two different systems under the header."));
    }
    let mut reading = described(&frame, columns.named(), &winners);
    notes.push(reading.note().into());
    notes.extend(left_out(&frame, &rows));

    let mut reader = JudgeReader { options, judges: Vec::new(), readings: Vec::new(), notes };
    for &at in &columns.judges {
        reader.add(&frame.columns[at].name, &frame, &columns.with_winner(at), &rows, |_| true)?;
    }
    for &source in against {
        reader.add_file(source, &mut items, &frame, &columns)?;
    }

    let JudgeReader { mut judges, readings, notes, .. } = reader;
    if let Some(name) = options.against.iter().find(|name| against.is_empty() && frame.find(name).is_none()) {
        frame.require(name)?;
    }
    refuse_twins(judges.iter().map(|judge| &judge.name))?;
    items.settle_order(&mut votes, &mut judges);
    reading.models = readings;
    Ok(WithNotes { value: Contests { items, votes, names_raters: raters.is_some(), judges, reading }, notes })
}

/// For each row, its item and whether it is the other way round. `None` where a system met itself.
type PlacedRows = [Option<(u32, bool)>];

struct JudgeReader<'a> {
    options: &'a RatingsOptions,
    judges: Vec<ContestJudge>,
    readings: Vec<(String, TableInterpretation)>,
    notes: Vec<Message>,
}

impl JudgeReader<'_> {
    fn add_file(
        &mut self,
        source: JudgeSource,
        items: &mut ContestItems,
        people: &DataFrame,
        theirs: &ContestColumns,
    ) -> Result<()> {
        let frame = source.open(self.options, &mut self.notes)?;
        let columns = ContestColumns::of_judge(&frame, people, theirs, self.options)?;
        let rows = items.add_rows(&frame, &columns)?;
        if columns.question.is_empty() {
            let cause = match &theirs.question[..] {
                [] => "no column of people's votes names the question".to_owned(),
                needed => format!(
                    "it needs {} to name a question as people's votes do",
                    people.names(needed.to_vec())
                ),
            };
            let note =
                format!("{}: {cause}, so its verdicts are not set against single votes.", frame.file_name);
            self.notes.push(note.into());
        }

        for &at in &columns.judges {
            let name = if columns.judges.len() > 1 { frame.columns[at].name.clone() } else { source.stem() };
            self.add(&name, &frame, &columns.with_winner(at), &rows, |_| true)?;
        }
        match columns.rater.map(|at| &frame.columns[at]).filter(|names| names.distinct() > 1) {
            _ if !columns.judges.is_empty() => Ok(()),
            Some(names) => names
                .values()
                .try_for_each(|name| self.add(name, &frame, &columns, &rows, |row| names.cell(row) == name)),
            None => self.add(&source.stem(), &frame, &columns, &rows, |_| true),
        }
    }

    fn add(
        &mut self,
        name: &str,
        frame: &DataFrame,
        columns: &ContestColumns,
        rows: &PlacedRows,
        is_own: impl Fn(usize) -> bool,
    ) -> Result<()> {
        if self.judges.len() == MAX_MODELS {
            let problem = format!("at most {MAX_MODELS} models are compared at once.");
            return Err(Error::invalid(problem).with_remedy(Remedy::CompareInBatches));
        }

        let own: Vec<usize> = (0..rows.len()).filter(|&row| is_own(row)).collect();
        let mut winners = winners::of_judge(frame, columns, self.options, &own)?;
        let mut rows: Vec<_> = own.iter().map(|&row| rows[row]).collect();

        let turned =
            |rows: &PlacedRows| Vec::from_iter(rows.iter().map(|row| row.map(|(item, swap)| (item, !swap))));
        let opposite =
            |winners: Vec<Option<Winner>>| winners.into_iter().map(|winner| winner.map(Winner::opposite));
        match columns::second_game(frame) {
            Some(second) if columns.winner == [second] => {
                (rows, winners) = (turned(&rows), opposite(winners).collect());
            }
            Some(second) if self.options.against.is_empty() => {
                winners.extend(opposite(winners::of_judge(
                    frame,
                    &columns.with_winner(second),
                    self.options,
                    &own,
                )?));
                rows.extend(turned(&rows));
            }
            _ => {}
        }
        let failed = rows.iter().zip(&winners).filter(|(_, winner)| winner.is_none());

        let reading = described(frame, columns.named(), &winners);
        self.notes.push(reading.note().into());
        self.readings.push((name.to_owned(), reading));
        self.judges.push(ContestJudge {
            name: name.to_owned(),
            verdicts: cast(&rows, &winners, |_| 0),
            failed: failed.filter_map(|(&row, _)| Some(row?.0 as usize)).collect(),
        });
        Ok(())
    }
}

fn cast(rows: &PlacedRows, winners: &[Option<Winner>], rater: impl Fn(usize) -> u32) -> Vec<ContestVote> {
    let vote = |row: usize| {
        let ((item, is_swapped), winner) = rows[row].zip(winners[row])?;
        let winner = if is_swapped { winner.opposite() } else { winner };
        Some(ContestVote { item, rater: rater(row), winner, is_swapped })
    };
    let mut votes = Vec::with_capacity(rows.len());
    votes.extend((0..rows.len()).filter_map(vote));
    votes
}

fn described(
    frame: &DataFrame,
    roles: Vec<(&'static str, Vec<usize>)>,
    winners: &[Option<Winner>],
) -> TableInterpretation {
    let count = |winner: Option<Winner>| winners.iter().filter(|&&own| own == winner).count();
    let labels = Winner::ALL.map(|winner| (winner.code().to_owned(), count(Some(winner))));
    TableInterpretation {
        labels: commonest_first(labels),
        missing: count(None),
        ..votes::reading(frame, roles)
    }
}

fn left_out(frame: &DataFrame, rows: &PlacedRows) -> Option<Message> {
    let own = || (0..rows.len()).filter(|&row| rows[row].is_none());
    let count = Some(own().count()).filter(|&count| count > 0)?;
    let lines = first_few(own().map(|row| frame.line_name(row)));
    Some(
        format!(
            "{}: {} of a system against itself, left out: {lines}.",
            frame.file_name,
            counted(count, "row")
        )
        .into(),
    )
}
