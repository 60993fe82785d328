//! A judge's labels for the whole table, as a table that an estimate can be made from.

use std::collections::HashMap;
use std::io::Write;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};
use tacit_store::Store;

use super::published;
use crate::accounts;
use crate::accounts::Actor;
use crate::studies::verdicts::judge::{JudgedTable, Scope, table_digest};

const OWN_COLUMNS: [&str; 3] = ["item", "cluster", "label"];

/// A row for each that it was asked about, with an empty label where it failed. The table's systems and tags follow.
pub async fn export<W: Write>(
    store: &Store,
    actor: Actor<'_>,
    (study, name): (&str, &str),
    format: TableFormat,
    out: W,
) -> Result<W> {
    let study = published::study(store, actor, study).await?;
    let judge = store.read().await?.judge(study.id, name).await?;
    let draft = published::draft(store, &study).await?;
    let labels = store.read().await?.table_labels(judge.id).await?;
    let labels = labels.filter(|_| judge.labelled_table == Some(table_digest(&draft))).ok_or_else(|| {
        Error::invalid(format!(
            "`{name}` has not labelled the whole table as it now is. Have it do so first, in the console or with \
             `tacit judge {} label {name}`.",
            study.name
        ))
    })?;
    let action = format!("exported the labels of the judge {name}");
    accounts::audit(store, actor, Some(&study.name), &action, Timestamp::now()).await?;

    let judged = JudgedTable::load(store, draft, Scope::WholeTable).await?;
    let JudgedTable { table, draft, ids, .. } = &judged;
    let choice = draft.definition.table.clone().unwrap_or_default();
    let cluster = judged.criterion(&judge.recipe.criterion)?.cluster();
    let mut header = Vec::from(OWN_COLUMNS);
    let mut groups = Vec::new();
    for (heading, column) in
        choice.systems().into_iter().chain(choice.tags.iter().map(|tag| (&**tag, &**tag)))
    {
        if !column.is_empty() && !header.contains(&heading) {
            header.push(heading);
            groups.push(table.column(column).map_err(Error::invalid)?);
        }
    }

    let mut rows = judged.rows_by_id();
    for dropped in &draft.definition.drop {
        rows.remove(dropped.as_str());
    }
    let mut first_ids: HashMap<&str, &str> = HashMap::new();
    let mut writer = TableWriter::new(format, out, &header)?;
    for (place, id) in labels.ids.iter().enumerate() {
        let Some(&row) = rows.get(id.as_str()) else { continue };
        let cells = &table.rows[row].cells;
        let context = match cluster.map(|column| cells[column].as_str()).filter(|cell| !cell.is_empty()) {
            // A context that is a whole passage goes by the id of its first row.
            Some(passage) if choice.cluster.is_empty() => *first_ids.entry(passage).or_insert(&ids[row]),
            named => named.unwrap_or(id),
        };
        let own = [OutputCell::Text(id), OutputCell::Text(context), labels.answers.value(place).into()];
        let groups = groups.iter().map(|&column| OutputCell::Text(&cells[column]));
        writer.row(&Vec::from_iter(own.into_iter().chain(groups)))?;
    }
    writer.finish()
}
