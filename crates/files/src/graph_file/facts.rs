//! Tables whose rows read "subject is relation of object".

use std::borrow::Cow;

use tacit_base::error::{Message, Result};
use tacit_base::text::words::{first_few, one_line, quoted};
use tacit_items::graph::EdgeOrigin;
use unicode_normalization::UnicodeNormalization;

use super::from_code;
use crate::tabular::write::FORMULA_MARKS;
use crate::tabular::{ColumnSpec, Row, Table, TabularFile, WithNotes, without_point_zero};

/// A row of a table. It is lent, so that millions can be read without keeping any.
#[derive(Clone, Copy, Debug)]
pub struct FactRow<'a> {
    pub subject: &'a str,
    /// As it is spelled.
    pub relation: &'a str,
    pub object: &'a str,
    /// What an `origin` column says, or else [`EdgeOrigin::Annotated`].
    pub origin: EdgeOrigin,
    /// Empty if the table has no column for it.
    pub document: &'a str,
}

/// Visits each fact, and gives the notes on how the file was read. A problem that `visit` finds becomes an
/// error that names the file and the line.
pub fn for_each_fact(
    file_name: &str,
    bytes: &[u8],
    mut visit: impl FnMut(FactRow) -> Result<(), String>,
) -> Result<Vec<Message>> {
    let WithNotes { value: document, mut notes } = TabularFile::open(file_name, bytes)?;
    let facts = Facts::find(&document, &mut notes)?;

    let mut lone = Vec::new();
    facts.for_each(|row, fact| {
        if fact.is_lone() {
            lone.push(row.line());
            return Ok(());
        }
        visit(fact)
    })?;

    if !lone.is_empty() {
        let lines = first_few(lone.iter().map(usize::to_string));
        notes.push(format!("{file_name}: these lines name a subject but state no fact: {lines}.").into());
    }
    Ok(notes)
}

const PARTS: [(&[&str], &[&str]); 3] = [
    (
        &["subject", "head", "source", "from", "person 1", "character 1", "entity 1", "person a", "subj"],
        &["s", "x", "a", "person", "character", "name"],
    ),
    (
        &["relation", "relationship", "predicate", "relation type", "relationship type", "rel"],
        &["r", "p", "label", "role", "type"],
    ),
    (
        &["object", "tail", "target", "to", "person 2", "character 2", "entity 2", "person b", "obj"],
        &["o", "y", "b", "of"],
    ),
];

const DOCUMENT: &[&str] = &["document", "document id", "doc", "doc id", "story", "narrative"];

pub(super) struct Facts<'a> {
    pub table: Table<'a>,
    parts: [usize; 3],
    origin: Option<usize>,
    document: Option<usize>,
}

impl<'a> Facts<'a> {
    pub fn find(document: &'a TabularFile, notes: &mut Vec<Message>) -> Result<Self> {
        let wanted =
            PARTS.map(|(names, last_resorts)| ColumnSpec { names, last_resorts, ..ColumnSpec::default() });
        let table = Table::find(document, &wanted)?;
        let mut parts = [0; 3];
        for (column, wanted) in parts.iter_mut().zip(&wanted) {
            *column = table.required(wanted, notes)?;
        }
        let origin = table.column(&ColumnSpec::named(&["origin"]), notes)?;
        let document = table.column(&ColumnSpec::named(DOCUMENT), notes)?;
        Ok(Self { table, parts, origin, document })
    }

    /// Visits each row, those that are [lone](FactRow::is_lone) too.
    pub fn for_each(&self, mut visit: impl FnMut(&Row, FactRow) -> Result<(), String>) -> Result<()> {
        self.table.for_each_row(|row| {
            let [subject, relation, object] = self.parts.map(|column| tidy(row.cell(column)));
            let document = tidy(self.document.map_or("", |column| row.cell(column)));
            let read = origin(self.origin.map_or("", |column| row.cell(column))).and_then(|origin| {
                let fact = FactRow {
                    subject: &subject,
                    relation: &relation,
                    object: &object,
                    origin,
                    document: &document,
                };
                fact.require_parts()?;
                if document.is_empty() && self.document.is_some() {
                    return Err("the document is empty. Name it in every row.".to_owned());
                }
                visit(row, fact)
            });
            read.map_err(|problem| self.table.sheet.error(row.line(), problem))
        })
    }
}

impl FactRow<'_> {
    /// Whether it only names a character, which is how a table lists one who has no relations.
    pub(super) fn is_lone(self) -> bool {
        self.relation.is_empty() && self.object.is_empty()
    }

    fn require_parts(self) -> Result<(), String> {
        let missing = match (self.subject, self.relation, self.object) {
            ("", ..) => "subject",
            (_, "", "") => return Ok(()),
            (_, "", _) => "relation",
            (.., "") => "object",
            _ => return Ok(()),
        };
        Err(format!("the {missing} is empty. Fill it in, or remove the row."))
    }
}

pub(super) fn origin(cell: &str) -> Result<EdgeOrigin, String> {
    if cell.is_empty() {
        return Ok(EdgeOrigin::default());
    }
    from_code(cell).ok_or_else(|| {
        format!(
            "{} is not an origin. Use annotated, extracted, inferred, suggested or rejected, or rename the column.",
            quoted(cell)
        )
    })
}

/// Composed accents and single spaces, so that names which look alike are alike, and without the apostrophe
/// that kept a spreadsheet from running the cell.
pub(super) fn tidy(cell: &str) -> Cow<'_, str> {
    let guarded = cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_MARKS));
    let cell = without_point_zero(guarded.unwrap_or(cell));
    if cell.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !cell.contains("  ") {
        return cell.trim().into();
    }
    one_line(cell).nfc().collect::<String>().into()
}
