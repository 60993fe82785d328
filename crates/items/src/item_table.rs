//! A user's table of things to be judged, cell for cell as it was read. What its columns mean is for a study to say.

use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_base::error::Error;
use tacit_base::text::{names, spelling};

/// The version of the stored JSON.
pub const FORMAT: u32 = 1;
/// How the names of a row's tags begin: a model's label for it, and a value to break results down by.
pub const LABEL_TAG: &str = "label_";
pub const GROUP_TAG: &str = "tag_";
/// In place of its label, for a model that has a scale of its own.
pub const SCORE_TAG: &str = "score_";
/// The tag that says which of two answers a form shows first.
pub const SHOWN_FIRST: &str = "shown_first";
/// The tags that name the system behind a row's text, or those behind its two answers.
pub const SYSTEM_TAGS: [&str; 3] = ["system", "system_a", "system_b"];
/// Likewise their lengths, in characters.
pub const LENGTH_TAGS: [&str; 3] = ["length", "length_a", "length_b"];
/// Between the names of the columns that make an id, and between their cells in the id.
pub const ID_PARTS: &str = " + ";
pub const ID_JOINT: &str = " / ";
pub const TIE: &str = "tie";
const TELLING_ROWS: usize = 20_000;
const ID_DIGEST_CHARS: usize = 6;
const FAMILIES: &str = "gpt claude gemini llama mistral qwen gemma deepseek";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ItemTable {
    pub format: u32,
    /// For messages.
    pub file: String,
    pub columns: Vec<String>,
    pub rows: Vec<TableRow>,
    /// Of a part of a table: by row, its place in the whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places_in_whole: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    /// Where its owner finds it, such as "line 3".
    pub place: String,
    /// One for each column.
    pub cells: Vec<String>,
}

impl ItemTable {
    /// The column with this name, in whatever case. The error is a sentence for the caller to place.
    pub fn column(&self, name: &str) -> Result<usize, String> {
        let lower = name.trim().to_lowercase();
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| self.columns.iter().position(|column| column.to_lowercase() == lower)).ok_or_else(
            || format!("{} has no column `{name}`.{}", self.file, names::nearest(name, &self.columns)),
        )
    }

    /// The columns that together give a row its id: none, one, or several with [`ID_PARTS`] between their names.
    pub fn id_columns(&self, names: &str) -> Result<Vec<usize>, String> {
        match self.column(names) {
            _ if names.is_empty() => Ok(Vec::new()),
            Ok(only) => Ok(vec![only]),
            Err(_) => names.split(ID_PARTS).map(|name| self.column(name)).collect(),
        }
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.cells[column].as_str())
    }

    /// Enough cells to tell what most are like: all, or of a long table some that are spread evenly.
    pub fn some_cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let step = self.rows.len().div_ceil(TELLING_ROWS).max(1);
        self.rows.iter().step_by(step).map(move |row| row.cells[column].as_str())
    }

    /// The rows at these `places`, which keep their numbers.
    pub fn part(&self, places: Vec<usize>) -> Self {
        Self {
            format: self.format,
            file: self.file.clone(),
            columns: self.columns.clone(),
            rows: places.iter().map(|&place| self.rows[place].clone()).collect(),
            places_in_whole: places,
        }
    }

    /// Of the row at this `place`, counted from 1 through the whole table.
    pub fn number(&self, place: usize) -> usize {
        self.places_in_whole.get(place).unwrap_or(&place) + 1
    }

    pub fn error(&self, row: &TableRow, problem: impl std::fmt::Display) -> Error {
        Error::invalid(format!("{}, {}: {problem}", self.file, row.place))
    }

    /// Whether it says of itself that it is made up, as the tables in `examples/` do.
    pub fn is_example(&self) -> bool {
        self.example_column().is_some()
    }

    pub fn example_column(&self) -> Option<usize> {
        self.column("example").ok().filter(|&column| self.cells(column).any(|cell| cell == "model-written"))
    }

    /// The same rows with only the `kept` columns, as JSON Lines.
    pub fn to_json_lines(&self, kept: impl Iterator<Item = usize> + Clone) -> String {
        let line = |row: &TableRow| {
            let cells = kept.clone().map(|at| (self.columns[at].clone(), row.cells[at].as_str().into()));
            format!("{}\n", serde_json::Value::Object(cells.collect()))
        };
        self.rows.iter().map(line).collect()
    }
}

/// What stands for the id of a row that has none: its number, and a digest of the words that it shows.
pub fn id_by_number(number: usize, words: &str) -> String {
    format!("{number}-{}", &digest::sha256_hex(words)[..ID_DIGEST_CHARS])
}

/// The number and the digest of an id that [`id_by_number`] could have made.
pub fn numbered_id(id: &str) -> Option<(&str, &str)> {
    let (number, digest) = id.split_once('-')?;
    let is_digest = digest.len() == ID_DIGEST_CHARS && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_digest && number.parse::<usize>().is_ok()).then_some((number, digest))
}

/// Among `ids`, the row that has the words of the numbered row `id`. Of several, the nearest.
pub fn renumbered<'a>(id: &str, ids: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let (number, digest) = numbered_id(id)?;
    let distance = |other: &str| {
        let (other, _) = numbered_id(other).filter(|&(_, words)| words == digest)?;
        Some(number.parse::<usize>().ok()?.abs_diff(other.parse().ok()?))
    };
    ids.filter_map(|other| Some((distance(other)?, other))).min().map(|(_, other)| other)
}

/// Whether `text` has the name of a family of models in it.
pub fn names_family(text: &str) -> bool {
    let text = text.to_lowercase();
    FAMILIES.split(' ').any(|family| text.contains(family))
}

/// What a verdict on two answers means, in the ways that judges and data sets write one: `a`, `b` or [`TIE`].
pub fn verdict(cell: &str) -> Option<&'static str> {
    let key = spelling::key(cell);
    let plain: String = key.chars().filter(|&c| c.is_alphanumeric() || "-.<=>".contains(c)).collect();
    let plain = plain.trim_matches(['.', '<', '>']);
    let nouns = ["model", "response", "answer", "output", "assistant"];
    match nouns.iter().find_map(|noun| plain.strip_prefix(noun)).map_or(plain, |rest| rest.trim_matches('-'))
    {
        "a" | "1" | "first" | "left" | "a>b" | "a>>b" | "b<a" => Some("a"),
        "b" | "2" | "second" | "right" | "b>a" | "b>>a" | "a<b" => Some("b"),
        "tie" | "tied" | "draw" | "equal" | "same" | "both" | "bothbad" | "bothgood" | "neither" | "a=b"
        | "1.5" => Some(TIE),
        _ => (key == "[[c]]" || key.starts_with("tie (")).then_some(TIE),
    }
}

/// A breakdown by such a tag is taken to name the systems, unless the study says which column does.
pub fn is_usual_system_tag(tag: &str) -> bool {
    tag.strip_prefix(GROUP_TAG).is_some_and(|tag| ["system", "model"].contains(&&*tag.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_is_read_however_it_is_written_and_never_guessed() {
        assert_eq!(["A", "[[A]]", "model_a", "Response 1", "1.0"].map(verdict), [Some("a"); 5]);
        assert_eq!(["b", "Answer-B", "tie (bothbad)"].map(verdict), [Some("b"), Some("b"), Some(TIE)]);
        assert_eq!(["[[A>>B]].", "A < B", "B>A"].map(verdict), [Some("a"), Some("b"), Some("b")]);
        assert_eq!(["A=B", "[[C]]", "1.5", "tie (inconsistent)"].map(verdict), [Some(TIE); 4]);
        assert_eq!(["0", "-1", "answer", "", "better", "C", "15"].map(verdict), [None; 7]);
    }
}
