//! Runs as JSON files, which bring in items made elsewhere.

#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tacit_base::error::{Error, Result};
use tacit_base::format_version;
use tacit_base::text::json_text;
use tacit_items::extraction::{Extraction, FORMAT, Run};
use tacit_items::graph;
use tacit_items::graph::GraphRun;
use tacit_store::Store;
use tacit_store::runs::{AnyRun, ContextResult, NewRun, RunRecipe, RunSummary};

use crate::accounts;
use crate::accounts::{Actor, Rank};

pub const MAX_RUN_MEBIBYTES: usize = 200;
const REMEDY: &str = "docs/reference/pipeline.md describes run files, and `tacit run export` writes one.";

/// As [`import`], of a file that someone brings. Gives the run as it is stored.
pub async fn import_as(store: &Store, actor: Actor<'_>, run: AnyRun) -> Result<RunSummary> {
    actor.require_rank(Rank::Researcher)?;
    let name = run.name().to_owned();
    import(store, run).await?;
    accounts::audit(store, actor, None, &format!("imported the run {name}"), jiff::Timestamp::now()).await?;
    store.read().await?.run(&name).await
}

/// Stores `run` as finished. Importing the same run again changes nothing.
pub async fn import(store: &Store, run: impl Into<AnyRun>) -> Result<()> {
    let whole = run.into();
    match &whole {
        AnyRun::Iie(run) => {
            run.check().map_err(Error::invalid)?;
            let new = NewRun {
                name: run.name.clone(),
                model: run.model.clone(),
                example: run.example,
                recipe: RunRecipe::Imported { format: FORMAT, digests: run.prompts.clone() },
                contexts: run.contexts.iter().map(|extraction| extraction.context.clone()).collect(),
            };
            store_finished(store, &new, &run.contexts, &whole).await
        }
        AnyRun::Relations(run) => {
            run.check().map_err(Error::invalid)?;
            let new = NewRun {
                name: run.name.clone(),
                model: run.model.clone(),
                example: run.example,
                recipe: RunRecipe::ImportedGraphs {
                    format: graph::FORMAT,
                    digests: run.prompts.clone(),
                    method: run.method.clone(),
                    settings: run.settings.clone(),
                    rules: run.rules.clone(),
                },
                contexts: run.documents.iter().map(|graph| graph.context.clone()).collect(),
            };
            store_finished(store, &new, &run.documents, &whole).await
        }
    }
}

/// Reads and checks a run file of either kind. `file_name` is for messages.
pub fn read_any_run(file_name: &str, bytes: &[u8]) -> Result<AnyRun> {
    let refusal = |problem: String| Error::invalid(format!("{file_name}: {problem}"));
    if bytes.len() > MAX_RUN_MEBIBYTES << 20 {
        return Err(refusal(format!("a run file holds at most {MAX_RUN_MEBIBYTES} MiB. Split the run.")));
    }
    parse(&tacit_base::text::encoding::decode(file_name, bytes)?.value).map_err(refusal)
}

/// As [`read_any_run`], where only triplets will do.
pub fn read_run(file_name: &str, bytes: &[u8]) -> Result<Run> {
    match read_any_run(file_name, bytes)? {
        AnyRun::Iie(run) => Ok(run),
        AnyRun::Relations(_) => {
            Err(Error::invalid(format!("{file_name} holds character graphs, and this needs triplets.")))
        }
    }
}

async fn store_finished(
    store: &Store,
    new: &NewRun,
    outcomes: &[impl ContextResult],
    whole: &AnyRun,
) -> Result<()> {
    let mut db = store.write().await?;
    let Some(id) = db.insert_run(new).await? else {
        let stored = db.run(&new.name).await?;
        if stored.finished && db.any_run_so_far(&stored).await? == *whole {
            return Ok(());
        }
        return Err(Error::invalid(format!(
            "a different run is already named \"{}\", and runs never change. Give this one another name.",
            new.name
        )));
    };
    for (position, outcome) in outcomes.iter().enumerate() {
        db.save_outcome(id, position, outcome).await?;
    }
    db.finish_run(id, whole.model_use()).await?;
    db.commit().await
}

fn parse(text: &str) -> Result<AnyRun, String> {
    json_text::check(text)?;
    let WrittenRun { contexts, rest } = match serde_json::from_str(text) {
        Ok(written) => written,
        Err(error) if !error.is_data() => {
            return Err(format!("this is not JSON: {}. {REMEDY}", json_text::explained(&error)));
        }
        Err(error) if text.trim_start().starts_with('{') => return Err(format!("{error}. {REMEDY}")),
        // It is no object, and so has no format.
        Err(_) => WrittenRun::default(),
    };
    let written = Value::Object(rest);
    match written["format"].as_u64() {
        None => return Err(format!("a run file is a JSON object with \"format\": {FORMAT}. {REMEDY}")),
        Some(format) => format_version::check("it", format, FORMAT).map_err(|error| error.to_string())?,
    }

    let refuse_unread = |path: Option<String>| match path {
        Some(path) => Err(format!("the key {path} means nothing there. Correct or remove it. {REMEDY}")),
        None => Ok(()),
    };
    if written.get("documents").is_some() {
        let run: GraphRun = understand(text)?;
        let stray = (!contexts.is_empty()).then(|| ".contexts".to_owned());
        refuse_unread(unread_key(&written, &json!(run)).or(stray))?;
        return run.check().map(|()| run.into());
    }

    let mut run: Run = understand(text)?;
    let extractions = std::mem::take(&mut run.contexts);
    let in_context = |(index, UnreadKey(path))| Some(format!(".contexts[{index}]{}", path?));
    refuse_unread(
        unread_key(&written, &json!(run)).or(contexts.into_iter().enumerate().find_map(in_context)),
    )?;
    run.contexts = extractions;
    run.check().map(|()| run.into())
}

fn understand<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| {
        let error =
            error.to_string().replace("data did not match any variant of untagged enum Object", OBJECT);
        format!("{error}. {REMEDY}")
    })
}

/// A file as it is written, but for its contexts, which as plain values would take thirty times its size in memory.
#[derive(Default, Deserialize)]
struct WrittenRun {
    #[serde(default)]
    contexts: Vec<UnreadKey>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// That of one context. A context that cannot be read has none, since reading the run says what is wrong with it.
#[derive(Deserialize)]
#[serde(from = "Value")]
struct UnreadKey(Option<String>);

impl From<Value> for UnreadKey {
    fn from(written: Value) -> Self {
        Self(Extraction::deserialize(&written).ok().and_then(|read| unread_key(&written, &json!(read))))
    }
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
