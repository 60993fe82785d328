//! Telling the items of a list from the headings, tables and asides that models set them in.

use tacit_items::retrieval::folded;

use crate::pipelines::reply_cleanup::{plain, without_bullet};

/// Far more than a piece holds. It bounds the work spent on a reply that runs away.
pub const MAX_LINES: usize = 400;

/// Words of headings: over a column, over a list, over one that replaces what went before, and over an aside.
const COLUMNS: &[&str] = &[
    "character",
    "name",
    "names",
    "full",
    "fullest",
    "other",
    "alias",
    "aliases",
    "main",
    "minor",
    "subject",
    "relation",
    "relationship",
    "object",
    "evidence",
];
const LISTS: &[&str] = &["list", "answer", "characters", "relations", "relationships", "facts"];
const FINAL: &[&str] = &["corrected", "final", "revised", "updated"];
const COMMENTARY_WORDS: &[&str] =
    &["changes", "removed", "dropped", "excluded", "explanation", "note", "notes", "places"];

/// The items, without their bullets. A model that thinks aloud is taken at its final list.
pub fn lines(reply: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut is_aside = false;
    for line in plain(reply).lines().map(without_bullet) {
        if !line.contains(char::is_alphanumeric) || line.starts_with("~~") {
            continue;
        }
        if line.ends_with(':') || line.starts_with('#') || is_label(line) {
            let words: Vec<String> = folded(line).collect();
            let has =
                |words: &[String], some: &[&str]| words.iter().any(|word| some.contains(&word.as_str()));
            is_aside = !items.is_empty() && has(&words[..words.len().min(2)], COMMENTARY_WORDS);
            if !is_aside && has(&words, FINAL) && has(&words, LISTS) {
                items.clear();
            }
        } else if !is_aside && items.len() < MAX_LINES {
            items.push(line.replace(char::is_control, " "));
        }
    }
    items
}

/// Such as "Other names" or "Note".
pub fn is_label(text: &str) -> bool {
    folded(text).all(|word| {
        [COLUMNS, LISTS, FINAL, COMMENTARY_WORDS].iter().any(|some| some.contains(&word.as_str()))
    })
}

/// Without the number that a table gives its row.
pub fn cells(line: &str) -> Vec<&str> {
    let mut cells: Vec<&str> = line.trim_matches('|').split('|').collect();
    if line.starts_with('|') && cells.len() > 1 && cells[0].trim().parse::<u16>().is_ok() {
        cells.remove(0);
    }
    cells
}

/// What stands in brackets, or after a colon or a dash, is a comment.
pub fn without_comment(cell: &str) -> &str {
    let marks = [" (", ": ", " - ", " – ", " — "];
    marks.iter().fold(cell, |cell, mark| cell.split(mark).next().unwrap_or(cell))
}

/// The parts of "Ann, Bo and Cy".
pub fn parts(cell: &str) -> Vec<&str> {
    let parts = cell.split([',', ';']).flat_map(|part| part.split(" and "));
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}
