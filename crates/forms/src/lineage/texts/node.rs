//! One text in one version, and what it can be known by in another.

use std::collections::BTreeSet;

use tacit_items::extraction::{Context, StatementId};
use tacit_items::item_table;

use crate::definition::SourceKind;
use crate::lineage::AskedQuestion;
use crate::lineage::words::ItemTexts;

pub(in crate::lineage) struct TextNode<'a> {
    pub version: i64,
    pub source: &'a str,
    pub id: &'a str,
    pub context: Option<&'a Context>,
    pub is_check: bool,
    pub is_left_out: bool,
    pub changes: Vec<usize>,
    pub(super) kind: SourceKind,
    statements: &'a [StatementId],
    /// It is a row of a table without ids.
    pub(super) is_numbered: bool,
    pub(super) words: ItemTexts,
    /// As the twin form shows them, if two answers trade places.
    pub(super) mirrored: ItemTexts,
    /// The codes of those two.
    pub(super) sides: BTreeSet<&'a str>,
    pub(super) next: Option<usize>,
    /// In the next, its answer A is answer B.
    pub(super) is_traded: bool,
    /// Some version has gone without it, and what that means has been settled.
    pub(super) is_gone: bool,
}

impl<'a> TextNode<'a> {
    pub(super) fn new(version: i64, asked: &AskedQuestion<'a>, id: &'a str, is_numbered: bool) -> Self {
        let AskedQuestion { key, subject, .. } = *asked;
        Self {
            version,
            source: key.source_of(subject),
            id,
            context: key.context_of(subject),
            is_check: subject.is_on_check(),
            is_left_out: false,
            changes: Vec::new(),
            kind: key.source.kind,
            statements: &subject.statements,
            is_numbered,
            words: ItemTexts::default(),
            mirrored: ItemTexts::default(),
            sides: BTreeSet::new(),
            next: None,
            is_traded: false,
            is_gone: false,
        }
    }

    pub(super) fn is_row(&self) -> bool {
        self.kind == SourceKind::Table && self.context.is_some()
    }

    /// Its id, or without ids its number.
    pub(super) fn place(&self) -> Option<(&'a str, &'a str)> {
        Some((self.source, self.numbered().map_or(self.id, |(number, _)| number)))
    }

    pub(super) fn is_like(&self, later: &Self) -> bool {
        let own = self.words.shingles();
        [&later.words, &later.mirrored].iter().any(|words| own.similarity(&words.shingles()).is_some())
    }

    /// Whether its answer A is more like answer B of the later one than like its A.
    pub(super) fn is_mirrored_in(&self, later: &Self) -> bool {
        let score = |words: &ItemTexts| self.words.shingles().score(&words.shingles());
        !self.mirrored.is_empty()
            && !later.mirrored.is_empty()
            && score(&later.mirrored) > score(&later.words)
    }

    /// The number and the digest that stand for its id.
    pub(super) fn numbered(&self) -> Option<(&'a str, &'a str)> {
        item_table::numbered_id(self.id).filter(|_| self.is_numbered)
    }

    /// The ids under which `drop` leaves out a run's item: its own, its context's, and those of a pair's statements.
    pub(super) fn drop_ids(&self) -> Vec<String> {
        let Some(context) = self.context else { return Vec::new() };
        let context = format!("{}/{}", self.source, context.id);
        let statements = self.statements.iter().map(|statement| format!("{context}/t{statement}"));
        statements.chain([self.id.to_owned(), context.clone()]).collect()
    }
}

/// A gold row's check is called `ROW/MEASURE-ANSWER`.
pub(super) fn text_id<'a>(asked: &AskedQuestion<'a>) -> &'a str {
    let subject = asked.subject;
    let row = || subject.item.strip_suffix(subject.expected.as_deref()?)?.rsplit_once('/');
    match row() {
        Some((row, _)) if subject.is_check() && asked.key.source.kind == SourceKind::Table => row,
        _ => &subject.item,
    }
}
