//! Who gave which label to which item, from anyone's table.

mod builder;
mod labels;
mod names;
mod wide;

use self::builder::Builder;
pub use self::labels::Labels;
pub use self::names::Names;
use super::{Document, Read, Table, Wanted, quoted};
use crate::error::{Error, Result};
use crate::words::{counted, first_few};

/// One entry of `item`, `rater` and `label` for each rating, in the file's order. The entries are
/// indices into `items`, `raters` and `labels`. Every item and rater has at least one rating.
#[derive(Debug, Default)]
pub struct Ratings {
    pub item: Vec<u32>,
    pub rater: Vec<u32>,
    pub label: Vec<u32>,
    /// For each item, an index into `clusters`, if the table has that column.
    pub cluster_of_item: Option<Vec<u32>>,
    pub items: Names,
    pub raters: Names,
    pub labels: Labels,
    pub clusters: Names,
}

/// What the user said about the table. Messages call these `--item-column`, `--rater-column`,
/// `--label-column`, `--cluster-column`, `--wide` and `--keep-na`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub item: Option<String>,
    pub rater: Option<String>,
    pub label: Option<String>,
    pub cluster: Option<String>,
    /// A row for each item and a column for each rater, whatever the columns are called.
    pub wide: bool,
    /// `NA` and its like are labels, not missing ratings.
    pub keep_na: bool,
}

const ITEM: Wanted = column(
    "--item-column",
    &["item", "item id", "task", "task id", "unit", "unit id", "instance", "instance id", "hit id"],
    &["id", "question", "question id", "subject", "example", "example id", "sample", "stimulus", "case"],
);

const RATER: Wanted = column(
    "--rater-column",
    &["rater", "rater id", "worker", "worker id", "annotator", "annotator id", "coder", "coder id"],
    &["judge", "participant", "participant id", "performer", "reviewer", "respondent", "user", "user id"],
);

const LABEL: Wanted = column(
    "--label-column",
    &["label", "answer", "rating", "response", "annotation", "judgement", "judgment", "vote"],
    &["value", "score", "category", "class", "code", "prediction", "verdict"],
);

const CLUSTER: Wanted = column("--cluster-column", &["cluster", "cluster id", "context id"], &["context"]);

const fn column<'a>(option: &'a str, names: &'a [&'a str], last_resorts: &'a [&'a str]) -> Wanted<'a> {
    Wanted { names, last_resorts, chosen: None, option: Some(option) }
}

/// Reads a long table, or a wide one where there is neither a rater nor a label column.
pub fn read(file_name: &str, bytes: &[u8], options: &Options) -> Result<Read<Ratings>> {
    let Read { value: document, mut notes } = Document::open(file_name, bytes)?;
    let item = Wanted { chosen: options.item.as_deref(), ..ITEM };
    let rater = Wanted { chosen: options.rater.as_deref(), ..RATER };
    let label = Wanted { chosen: options.label.as_deref(), ..LABEL };
    let cluster = Wanted { chosen: options.cluster.as_deref(), ..CLUSTER };
    let table = Table::find(&document, &[item, cluster, rater, label][..if options.wide { 2 } else { 4 }])?;
    let cluster = table.column(&cluster, &mut notes)?;
    let mut builder = Builder::new(&table, cluster, options.keep_na);
    let is_absent = |wanted: &Wanted| wanted.chosen.is_none() && wanted.candidates(&table.header).is_empty();
    if options.wide || (is_absent(&rater) && is_absent(&label)) {
        wide::read(&table, &item, options.wide, &mut builder, &mut notes)?;
    } else {
        let item = table.required(&item, &mut notes)?;
        let or_wide = |error| Error::Invalid(format!("{error} If each rater has a column, add --wide."));
        let rater = table.column(&rater, &mut notes)?.ok_or_else(|| or_wide(table.lacks(&rater)))?;
        let label = table.column(&label, &mut notes)?.ok_or_else(|| or_wide(table.lacks(&label)))?;
        refuse_shared_column(&table, [item, rater, label])?;
        table.for_each_row(|row| builder.add(row, row.cell(item), row.cell(rater), row.cell(label)))?;
    }
    Ok(Read { value: builder.finish(&mut notes)?, notes })
}

fn refuse_shared_column(table: &Table, [item, rater, label]: [usize; 3]) -> Result<()> {
    if item != rater && item != label && rater != label {
        return Ok(());
    }
    let shared = quoted(table.header.cell(if rater == label { rater } else { item }));
    Err(table
        .header_error(format!("{shared} cannot be two of item, rater and label. Name a column for each.")))
}

impl Ratings {
    /// Reads a model's or the true labels: for each of `items`, its label if the file gives one. A
    /// label that no rater gave joins `labels`. Columns named in `options` are used if the file has them.
    pub fn read_labels(
        &mut self,
        file_name: &str,
        bytes: &[u8],
        options: &Options,
    ) -> Result<Read<Vec<Option<u32>>>> {
        let Read { value: document, mut notes } = Document::open(file_name, bytes)?;
        let chosen = [
            Wanted { chosen: options.item.as_deref(), ..ITEM },
            Wanted { chosen: options.label.as_deref(), ..LABEL },
        ];
        let table = Table::find(&document, &[chosen[0], chosen[1], ITEM, LABEL])?;
        let [item, label] = label_columns(&table, chosen, &mut notes)?;

        let mut given = vec![None; self.items.len()];
        let mut lines = vec![0; self.items.len()];
        let mut unrated = Vec::new();
        let known_labels = self.labels.len();
        table.for_each_row(|row| {
            let Some(index) = self.items.find(row.cell(item)) else {
                unrated.push(row.cell(item).to_owned());
                return Ok(());
            };
            let earlier = std::mem::replace(&mut lines[index as usize], row.line());
            if earlier != 0 {
                let (item, earlier) = (quoted(row.cell(item)), table.sheet.line_name(earlier));
                return Err(table
                    .sheet
                    .error(row.line(), format!("item {item} is also on {earlier}. Keep one of the two.")));
            }
            let label = self.labels.read_cell(row.cell(label), options.keep_na);
            given[index as usize] = label.map_err(|problem| table.sheet.error(row.line(), problem))?;
            Ok(())
        })?;
        if given.iter().all(Option::is_none) {
            let rated = first_few(self.items.iter().map(quoted));
            return Err(
                table.header_error(format!("no rated item has a label here. The rated items are {rated}."))
            );
        }
        notes.extend(self.labels.take_notes(file_name));
        notes.extend(
            self.mismatches(known_labels, &given, &unrated)
                .iter()
                .map(|note| format!("{file_name}: {note}.")),
        );
        Ok(Read { value: given, notes })
    }

    /// Where a file of labels and the ratings do not meet, which is often a misspelling.
    fn mismatches(&self, known_labels: usize, given: &[Option<u32>], unrated: &[String]) -> Vec<String> {
        let unlabelled =
            self.items.iter().zip(given).filter(|(_, label)| label.is_none()).map(|(item, _)| item);
        let kinds: [(Vec<&str>, _, _); 3] = [
            (unrated.iter().map(String::as_str).collect(), "item", "that nobody rated, left out"),
            (unlabelled.collect(), "rated item", "with no label here"),
            (self.labels.iter().skip(known_labels).collect(), "label", "that no rater gave"),
        ];
        let found = kinds.into_iter().filter(|(names, ..)| !names.is_empty());
        found
            .map(|(names, noun, fault)| {
                format!(
                    "{} {fault}: {}",
                    counted(names.len(), noun),
                    first_few(names.into_iter().map(quoted))
                )
            })
            .collect()
    }
}

/// The item and label columns. Beside the item, a table's only other column is the label, whatever its name.
fn label_columns(table: &Table, chosen: [Wanted; 2], notes: &mut Vec<String>) -> Result<[usize; 2]> {
    let [item, label] = chosen.map(|wanted| {
        if wanted.candidates(&table.header).is_empty() { Wanted { chosen: None, ..wanted } } else { wanted }
    });
    let item = table.required(&item, notes)?;
    let others: Vec<_> = table.header.filled().filter(|&(column, _)| column != item).collect();
    match (table.column(&label, notes)?, &others[..]) {
        (Some(label), _) => Ok([item, label]),
        (None, &[(only, name)]) => {
            notes.push(format!("{}: the labels were read from {}.", table.sheet.file_name(), quoted(name)));
            Ok([item, only])
        }
        (None, _) => Err(table.lacks(&label)),
    }
}

#[cfg(test)]
mod tests;
