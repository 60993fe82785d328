//! From the cells that say who won to the first system, the second or a tie.

use std::collections::HashMap;

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Result};
use tacit_base::text::spelling::failures::is_failure;
use tacit_base::text::spelling::{is_missing, key, value, verdicts};
use tacit_base::text::words::quoted;
use tacit_items::item_table::{TIE, verdict};

use super::columns::ContestColumns;
use crate::tabular::frame::DataFrame;
use crate::tabular::ratings::RatingsOptions;
use crate::tabular::ratings::options::sides;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    First,
    Second,
    Tie,
}

/// What one row says.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Is(Winner),
    Missing,
    Unknown,
}

impl Winner {
    pub const ALL: [Self; 3] = [Self::First, Self::Second, Self::Tie];

    /// As a comparison study stores it.
    pub fn code(self) -> &'static str {
        match self {
            Self::First => "a",
            Self::Second => "b",
            Self::Tie => TIE,
        }
    }

    /// The first system's share of the win.
    pub fn score(self) -> f64 {
        match self {
            Self::First => 1.0,
            Self::Second => 0.0,
            Self::Tie => 0.5,
        }
    }

    pub(super) fn opposite(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
            Self::Tie => Self::Tie,
        }
    }

    /// AlpacaEval's preference runs from 1, for the first answer, to 2.
    fn nearer_to(preference: f64) -> Self {
        if preference < 1.5 { Self::First } else { Self::Second }
    }

    pub fn written_as(cell: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|winner| verdict(cell) == Some(winner.code()))
    }
}

impl Reading {
    fn winner(self) -> Option<Winner> {
        if let Self::Is(winner) = self { Some(winner) } else { None }
    }
}

/// For each row. A cell that cannot be read is refused.
pub fn of_people(
    frame: &DataFrame,
    columns: &ContestColumns,
    options: &RatingsOptions,
) -> Result<Vec<Option<Winner>>> {
    let readings = read(frame, columns, options)?;
    match readings.iter().position(|&reading| reading == Reading::Unknown) {
        Some(row) => Err(unknown(frame, columns, row)),
        None => Ok(readings.into_iter().map(Reading::winner).collect()),
    }
}

/// For each of `rows`. A judge may fail now and then, but a column that can often not be read is refused.
pub fn of_judge(
    frame: &DataFrame,
    columns: &ContestColumns,
    options: &RatingsOptions,
    rows: &[usize],
) -> Result<Vec<Option<Winner>>> {
    let readings = read(frame, columns, options)?;
    let is_strange = |row: &usize| {
        readings[*row] == Reading::Unknown && !is_failure(&key(frame.columns[columns.winner[0]].cell(*row)))
    };
    let strange: Vec<usize> = rows.iter().copied().filter(is_strange).collect();
    let winners: Vec<Option<Winner>> = rows.iter().map(|&row| readings[row].winner()).collect();

    // A word that comes again and again is a way to write a verdict, and leaving it out would tilt the rest.
    let cells = frame.columns[columns.winner[0]].codes();
    let mut uses: HashMap<u32, usize> = HashMap::new();
    strange.iter().for_each(|&row| *uses.entry(cells[row]).or_default() += 1);
    let is_usual =
        |row: &&usize| strange.len() * 5 > rows.len() || uses[&cells[**row]] > (rows.len() / 50).max(2);
    match strange.iter().find(is_usual) {
        Some(&row) => Err(unknown(frame, columns, row)),
        None if winners.iter().all(Option::is_none) => {
            Err(frame.error(format!("{} has no verdict.", frame.names(columns.winner.clone()))))
        }
        None => Ok(winners),
    }
}

fn read(frame: &DataFrame, columns: &ContestColumns, options: &RatingsOptions) -> Result<Vec<Reading>> {
    let &[at] = &columns.winner[..] else { return Ok(flagged(frame, &columns.winner)) };
    let mut said: HashMap<String, Reading> =
        options.missing.iter().map(|mark| (key(mark), Reading::Missing)).collect();
    for pair in &options.read_as {
        let (cell, meaning) = sides(pair, TableSetting::Read, "left=a")?;
        let fault =
            || Error::invalid(format!("a cell can be read as a, b or tie, and not as {}.", quoted(meaning)));
        said.insert(key(cell), Reading::Is(Winner::written_as(meaning).ok_or_else(fault)?));
    }

    let column = &frame.columns[at];
    let keys = column.by_code(key);
    // Beside a 0, a 1 may be the second answer.
    let has_zero = keys.iter().any(|key| key == "0" && said.get(key) != Some(&Reading::Missing));
    let is_graded = |key: &String| value(key).is_none_or(|number| (1.0..=2.0).contains(&number));
    let has_grades = keys.iter().all(is_graded);
    let by_code = column.by_code(|cell| match said.get(&key(cell)) {
        Some(&said) => said,
        None if is_missing(cell, false) => Reading::Missing,
        None if has_zero && key(cell) == "1" => Reading::Unknown,
        None => {
            let graded = || value(&key(cell)).filter(|_| has_grades).map(Winner::nearer_to);
            let explained = || {
                let reply = cell.replace("[[C]]", "[[tie]]");
                verdicts::label_in(&reply, &|key| verdict(key).is_some()).filter(|_| cell.contains(' '))
            };
            Winner::written_as(cell)
                .or_else(graded)
                .or_else(|| Winner::written_as(&explained()?))
                .map_or(Reading::Unknown, Reading::Is)
        }
    });

    // A cell may name the system that won. For each side and system, that cell's code.
    let code_of_key: HashMap<&String, u32> = keys.iter().zip(0..).collect();
    let own_code: Vec<u32> = keys.iter().map(|key| code_of_key[key]).collect();
    let naming = columns.sides.map(|side| {
        let systems = &frame.columns[side];
        (systems.codes(), systems.by_code(|system| code_of_key.get(&key(system)).copied()))
    });
    let names_systems = (1..keys.len()).any(|code| {
        by_code[code] == Reading::Unknown
            && naming.iter().any(|(_, codes)| codes.contains(&Some(own_code[code])))
    });
    if !names_systems {
        return Ok(column.codes().iter().map(|&code| by_code[code as usize]).collect());
    }

    let of_row = |(row, &code): (usize, &u32)| {
        let names = |(systems, codes): &(&[u32], Vec<Option<u32>>)| {
            codes[systems[row] as usize] == Some(own_code[code as usize])
        };
        match (naming.iter().position(names), by_code[code as usize]) {
            (Some(side), _) => Reading::Is(Winner::ALL[side]),
            (None, Reading::Is(Winner::First | Winner::Second)) => Reading::Unknown,
            (None, other) => other,
        }
    };
    Ok(column.codes().iter().enumerate().map(of_row).collect())
}

/// From a column of 0s and 1s for each outcome.
fn flagged(frame: &DataFrame, columns: &[usize]) -> Vec<Reading> {
    let is_set = |cell: &str| ["1", "true", "yes"].contains(&key(cell).as_str());
    let flags: Vec<_> =
        columns.iter().map(|&at| (frame.columns[at].codes(), frame.columns[at].by_code(is_set))).collect();
    let of_row = |row: usize| {
        let mut set =
            flags.iter().zip(Winner::ALL).filter(|((codes, is_set), _)| is_set[codes[row] as usize]);
        match (set.next(), set.next()) {
            (Some((_, winner)), None) => Reading::Is(winner),
            (None, _) if flags.iter().all(|(codes, _)| codes[row] == 0) => Reading::Missing,
            (None, _) if flags.len() == 2 => Reading::Is(Winner::Tie),
            _ => Reading::Unknown,
        }
    };
    (0..frame.rows()).map(of_row).collect()
}

fn unknown(frame: &DataFrame, columns: &ContestColumns, row: usize) -> Error {
    let &[at] = &columns.winner[..] else {
        return frame.row_error(
            row,
            format!("exactly one of {} must be 1. Correct the row.", frame.names(columns.winner.clone())),
        );
    };
    let cell = frame.columns[at].cell(row);
    let ambiguity = frame.row_ambiguity(row, format!("{} does not say which system won.", quoted(cell)));

    let ambiguity = if ["0", "1"].contains(&key(cell).as_str()) {
        ambiguity
            .or("1 means that the first won, and 0 the second", TableSetting::Read, ["1=a", "0=b", "0.5=tie"])
            .or("0 means that the first won, and 1 the second", TableSetting::Read, ["0=a", "1=b", "0.5=tie"])
            .or(
                "1 means that the first won, 2 the second, and 0 a tie",
                TableSetting::Read,
                ["1=a", "2=b", "0=tie"],
            )
    } else {
        let meanings = ["the first won", "the second won", "a tie"].into_iter().zip(Winner::ALL);
        meanings.fold(ambiguity, |ambiguity, (meaning, winner)| {
            ambiguity.or(
                format!("it means {meaning}"),
                TableSetting::Read,
                [format!("{cell}={}", winner.code())],
            )
        })
    };
    ambiguity.or("it means no vote", TableSetting::Missing, [cell]).into()
}
