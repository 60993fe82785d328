//! What a study takes from its table, for its owner to check.

use tacit_forms::definition::TableChoice;
use tacit_items::item_table::ItemTable;
use tacit_items::table_interpretation::{TableInterpretation, commonest_first};

use super::labels::{ColumnValues, codes_by_key};

pub fn reading(table: &ItemTable, choice: &TableChoice) -> TableInterpretation {
    let places =
        |names: &[&str]| -> Vec<usize> { names.iter().filter_map(|name| table.column(name).ok()).collect() };
    let all = |names: &[String]| places(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let mut roles = vec![("id", table.id_columns(&choice.id).unwrap_or_default())];
    roles.extend(
        choice.shown().into_iter().chain(choice.systems()).map(|(role, name)| (role, places(&[name]))),
    );
    roles.extend([("models", all(&choice.models)), ("gold", places(&[&choice.gold]))]);
    roles.extend([("cluster", places(&[&choice.cluster])), ("tags", all(&choice.tags))]);
    roles.retain(|(_, columns)| !columns.is_empty());

    let options = codes_by_key(choice);
    let name = |at: usize| table.columns[at].clone();
    let of_model = |at: usize| {
        let mut labels = ColumnValues::in_column(table, choice, at, true).short;
        labels.retain(|key, _| options.is_empty() || options.contains_key(key));
        let labels = commonest_first(labels.into_values());
        let missing = table.rows.len() - labels.iter().map(|(_, count)| count).sum::<usize>();
        let columns = vec![("label", vec![name(at)])];
        (
            name(at),
            TableInterpretation {
                file: table.file.clone(),
                columns,
                labels,
                missing,
                ..TableInterpretation::default()
            },
        )
    };

    let models: Vec<(String, TableInterpretation)> = all(&choice.models).into_iter().map(of_model).collect();
    let mut counts = ColumnValues::default();
    for (label, count) in models.iter().flat_map(|(_, read)| &read.labels) {
        counts.add(tacit_base::text::spelling::key(label), (label.clone(), *count));
    }

    let is_ignored = |at: &usize| roles.iter().all(|(_, columns)| !columns.contains(at));
    TableInterpretation {
        file: table.file.clone(),
        ignored: (0..table.columns.len()).filter(is_ignored).map(name).collect(),
        columns: roles
            .iter()
            .map(|(role, columns)| (*role, columns.iter().copied().map(name).collect()))
            .collect(),
        labels: commonest_first(counts.short.into_values()),
        missing: models.iter().map(|(_, read)| read.missing).sum(),
        models,
        ..TableInterpretation::default()
    }
}
