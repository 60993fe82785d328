//! Codes as a table to edit elsewhere: a row for each task.

use tacit_base::error::{Error, Result};
use tacit_base::text::words::quoted;
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};
use tacit_files::tabular::{ColumnSpec, Table, TabularFile, WithNotes, plain_name, without_point_zero};
use tacit_forms::codes::{CodeChange, CodeChangeError, CodeValue, CodingTask};
use tacit_items::extraction::Named;
use tacit_store::Store;

use super::{CodingData, edit};
use crate::accounts;
use crate::accounts::{Actor, Role};

pub const MAX_MEBIBYTES: usize = 64;
const FAULTS_SHOWN: usize = 20;
/// Well within what a workbook's cell holds.
const MAX_CELL_CHARS: usize = 15_000;
const HEADER: [&str; 14] = [
    "context",
    "source",
    "question",
    "item",
    "code",
    "confirm",
    "labelled_by",
    "choices",
    "beside",
    "text",
    "people",
    "simulated",
    "exported_code",
    "id",
];

pub async fn export(
    store: &Store,
    actor: Actor<'_>,
    material: &CodingData,
    format: TableFormat,
) -> Result<Vec<u8>> {
    actor.require_role(store, &material.study_name, Role::Analyst).await?;
    let action = "exported the coding table";
    accounts::audit(store, actor, Some(&material.study_name), action, jiff::Timestamp::now()).await?;
    write(material, format)
}

pub fn write(material: &CodingData, format: TableFormat) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = TableWriter::new(format, &mut bytes, &HEADER)?;
    let short = |text: &str| format!("{text:.MAX_CELL_CHARS$}");
    for passage in &material.passages {
        for task in passage.tasks(&material.codes) {
            let code = task.written();
            let people = task.people().len();
            writer.row(&[
                OutputCell::Integer(passage.number() as i64),
                OutputCell::Text(&task.source),
                OutputCell::Text(task.question.name()),
                OutputCell::Text(&short(&task.text)),
                OutputCell::Text(&code),
                OutputCell::Empty,
                OutputCell::Text(&labelled_by(&task)),
                OutputCell::Text(&short(&task.choices())),
                OutputCell::Text(&short(&task.beside.join("\n"))),
                OutputCell::Text(&short(&passage.text)),
                if people > 0 { OutputCell::Integer(people as i64) } else { OutputCell::Empty },
                OutputCell::Boolean(material.simulated && people > 0),
                OutputCell::Text(&code),
                OutputCell::Text(task.id()),
            ])?;
        }
    }
    writer.finish()?;
    Ok(bytes)
}

/// Stores every change in the file, or none. Gives their number.
pub async fn import(
    store: &Store,
    actor: Actor<'_>,
    material: &CodingData,
    file_name: &str,
    bytes: &[u8],
) -> Result<WithNotes<usize>> {
    let WithNotes { value: (lines, changes), notes } = read(file_name, bytes)?;
    let refusal = |faults: Vec<CodeChangeError>| {
        let shown = faults.iter().take(FAULTS_SHOWN);
        let mut sentences: Vec<String> = shown
            .map(|fault| format!("{file_name}, line {}: {}", lines[fault.change], fault.message))
            .collect();
        sentences.extend(faults.get(FAULTS_SHOWN).map(|_| format!("{} more.", faults.len() - FAULTS_SHOWN)));
        Error::invalid(format!(
            "{}\nNothing was stored. Correct or remove those rows, or export the table afresh.",
            sentences.join("\n")
        ))
    };
    let applied = edit(
        store,
        actor,
        material,
        &material.passages,
        |it| it.apply(&changes).map_err(refusal),
        |&count| super::counted_action("imported", count),
    );
    Ok(WithNotes { value: applied.await?, notes })
}

fn labelled_by(task: &CodingTask) -> String {
    match (task.suggester(), &task.code, task.given) {
        (Some(model), ..) => format!("model-labelled ({model})"),
        (_, Some(_), _) => "person".to_owned(),
        (_, _, Some(CodeValue::Type(_))) => "pipeline".to_owned(),
        (_, _, Some(_)) => "computed".to_owned(),
        _ => String::new(),
    }
}

/// The changes, and the line of each.
fn read(file_name: &str, bytes: &[u8]) -> Result<WithNotes<(Vec<usize>, Vec<CodeChange>)>> {
    if bytes.len() > MAX_MEBIBYTES << 20 {
        return Err(Error::invalid(format!(
            "{file_name} is larger than {MAX_MEBIBYTES} MiB. Import it in parts."
        )));
    }

    let WithNotes { value: document, mut notes } = TabularFile::open(file_name, bytes)?;
    let wanted = [&["id"], &["code"], &["exported_code"], &["confirm"]].map(|names| ColumnSpec::named(names));
    let table = Table::find(&document, &wanted)?;
    let id = table.required(&wanted[0], &mut notes)?;
    let code = table.required(&wanted[1], &mut notes)?;
    let was = table.required(&wanted[2], &mut notes)?;
    let confirm = table.column(&wanted[3], &mut notes)?;

    let mut lines = Vec::new();
    let mut changes = Vec::new();
    table.for_each_row(|row| {
        let ticked = confirm.map_or("", |column| row.cell(column));
        let confirm = match &*plain_name(ticked) {
            "yes" | "y" | "x" | "true" | "1" => true,
            "no" | "n" | "false" | "0" => false,
            _ if ticked.is_empty() => false,
            _ => {
                let problem = format!("write yes under confirm, or nothing, and not {}.", quoted(ticked));
                return Err(table.sheet.error(row.line(), problem));
            }
        };
        let value = |column| without_point_zero(row.cell(column)).to_owned();
        lines.push(row.line());
        changes.push(CodeChange {
            id: row.cell(id).to_lowercase(),
            was: value(was),
            now: value(code),
            confirm,
        });
        Ok(())
    })?;
    Ok(WithNotes { value: (lines, changes), notes })
}
