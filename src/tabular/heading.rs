//! Recognising a column by its name.

use unicode_normalization::UnicodeNormalization;

use super::row::Row;

/// A column that a reader looks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted<'a> {
    /// The column's own name, which wins over the rest, and then its synonyms.
    pub names: &'a [&'a str],
    /// Vague names such as `id`, which count only when there is none of the above.
    pub last_resorts: &'a [&'a str],
    /// The name that the user gave, which replaces all of those.
    pub chosen: Option<&'a str>,
    /// How the user gives one, such as `--column`.
    pub option: Option<&'a str>,
}

impl<'a> Wanted<'a> {
    pub fn named(names: &'a [&'a str]) -> Self {
        Self { names, ..Self::default() }
    }

    pub(super) fn name(&self) -> &'a str {
        self.chosen.or(self.names.first().copied()).unwrap_or_default()
    }

    /// The columns of `header` that have the best of the names.
    pub(super) fn candidates(&self, header: &Row) -> Vec<usize> {
        let exact: Vec<_> =
            header.filled().filter(|&(_, cell)| Some(cell) == self.chosen).map(|(at, _)| at).collect();
        if !exact.is_empty() {
            return exact;
        }
        let own = [self.name()];
        let tiers = [&own[..], self.names, self.last_resorts];
        let mut found = tiers
            .iter()
            .take(if self.chosen.is_some() { 1 } else { 3 })
            .map(|names| columns_named(header, names));
        found.find(|columns| !columns.is_empty()).unwrap_or_default()
    }
}

pub(super) fn columns_named(header: &Row, names: &[&str]) -> Vec<usize> {
    let names: Vec<_> = names.iter().map(|name| plain_name(name)).filter(|name| !name.is_empty()).collect();
    let is_named = |cell: &str| cell.len() <= 200 && names.contains(&plain_name(cell));
    header.filled().filter(|(_, cell)| is_named(cell)).map(|(column, _)| column).collect()
}

/// `Worker ID`, `worker_id` and `WorkerId` are one name.
pub fn plain_name(name: &str) -> String {
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
