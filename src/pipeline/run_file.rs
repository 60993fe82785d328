//! Runs as JSON files, which bring in items made elsewhere.

#[cfg(test)]
mod tests;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::extraction::{FORMAT, Run};
use crate::store::Store;
use crate::store::runs::{NewRun, Recipe};

const MAX_BYTES: usize = 200 << 20;
const REMEDY: &str = "docs/pipeline.md describes run files, and `tacit run export` writes one.";

/// Stores `run` as finished. Importing the same run again changes nothing.
pub async fn import(store: &Store, run: Run) -> Result<()> {
    run.check().map_err(Error::Invalid)?;
    let new = NewRun {
        name: run.name.clone(),
        model: run.model.clone(),
        example: run.example,
        recipe: Recipe::Imported { format: FORMAT, digests: run.prompts.clone() },
        contexts: run.contexts.iter().map(|extraction| extraction.context.clone()).collect(),
    };
    let mut db = store.write().await?;
    let Some(id) = db.insert_run(&new).await? else {
        let stored = db.run(&run.name).await?;
        if stored.finished && db.run_so_far(&stored).await? == run {
            return Ok(());
        }
        return Err(Error::Invalid(format!(
            "a different run is already named \"{}\", and runs never change. Give this one another name.",
            run.name
        )));
    };
    for (position, extraction) in run.contexts.iter().enumerate() {
        db.save_extraction(id, position, extraction).await?;
    }
    db.finish_run(id).await?;
    db.commit().await
}

/// Reads and checks a run file. `file_name` is for messages.
pub fn read_run(file_name: &str, bytes: &[u8]) -> Result<Run> {
    parse(bytes).map_err(|problem| Error::Invalid(format!("{file_name}: {problem}")))
}

fn parse(bytes: &[u8]) -> Result<Run, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("a run file holds at most {} MB. Split the run.", MAX_BYTES >> 20));
    }
    // A byte order mark overrides UTF-8: Windows PowerShell redirects output as UTF-16.
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        return Err(format!("line {line} is not valid Unicode. Save the file as UTF-8."));
    }
    let written: Value =
        serde_json::from_str(&text).map_err(|error| format!("this is not JSON: {error}. {REMEDY}"))?;
    match written["format"].as_u64() {
        None => return Err(format!("a run file is a JSON object with \"format\": {FORMAT}. {REMEDY}")),
        Some(format) if format > FORMAT.into() => {
            return Err(format!("format {format} comes from a newer Tacit. Upgrade Tacit to read it."));
        }
        Some(_) => {}
    }
    let run: Run = serde_json::from_str(&text).map_err(|error| {
        let error =
            error.to_string().replace("data did not match any variant of untagged enum Object", OBJECT);
        format!("{error}. {REMEDY}")
    })?;
    let understood = serde_json::to_value(&run).map_err(|error| error.to_string())?;
    if let Some(path) = unread_key(&written, &understood) {
        return Err(format!("the key {path} means nothing there. Correct or remove it. {REMEDY}"));
    }
    run.check().map(|()| run)
}

const OBJECT: &str = "a triplet's object must be a string, null or another triplet";

/// The path of a key whose value would be lost, such as a misspelt one. Serde's own check for unknown
/// keys does not work on flattened types.
fn unread_key(written: &Value, understood: &Value) -> Option<String> {
    match written {
        Value::Object(fields) => fields.iter().find_map(|(key, value)| match understood.get(key) {
            Some(read) => unread_key(value, read).map(|path| format!(".{key}{path}")),
            None => (!is_blank(value)).then(|| format!(".{key}")),
        }),
        Value::Array(values) => values.iter().enumerate().find_map(|(index, value)| {
            unread_key(value, &understood[index]).map(|path| format!("[{index}]{path}"))
        }),
        _ => None,
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(values) => values.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}
