//! A study's draft, from the JSON that makes or changes it.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tacit_app::accounts::{Actor, Rank};
use tacit_app::studies::design::editing::DraftChange;
use tacit_app::studies::design::orphaned_settings::ExcludedRows;
use tacit_app::studies::design::uploads::StoredTable;
use tacit_app::studies::design::{built_in, drafting, editing, languages, sources, uploads};
use tacit_app::studies::tables;
use tacit_app::studies::tables::{ColumnGuess, ColumnOverrides, OwnForm, TableStudyOptions, TableTask};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::{Dialect, InputFile};
use tacit_forms::definition::{BUILT_IN_RULES, Definition, Draft, SourceKind, TableChoice};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::call::typed;

const FORM_FILE: &str = "form.toml";
/// Keys that hold keys of their own, which are changed one by one too.
const NESTED: [&str; 3] = ["table", "rules", "sample"];

/// The keys of a study's file, and in `files` the texts of its own form, plan, rules or table.
pub type DraftPatch = Map<String, Value>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DraftFiles {
    form: Option<String>,
    analysis: Option<String>,
    rules: Option<String>,
    /// CSV or JSON.
    table: Option<String>,
    /// A file of any format, in place of `table`.
    table_base64: Option<String>,
}

#[derive(Deserialize)]
struct NewStudyBody {
    name: String,
    #[serde(default)]
    runs: Vec<String>,
    form: Option<String>,
    #[serde(rename = "consent")]
    _consent: String,
}

/// Stores a new study.
pub async fn create(
    store: &Store,
    actor: Actor<'_>,
    mut changes: DraftPatch,
    now: Timestamp,
) -> Result<Study> {
    changes.retain(|_, value| !value.is_null());
    let files: DraftFiles = take(&mut changes, "files")?;
    let NewStudyBody { name, runs, form, .. } = typed(changes.clone().into())?;
    let mut form = form.filter(|_| files.form.is_none());

    let mut draft = match upload(store, actor, None, &files, dialect(&changes), now).await? {
        None => {
            if form.is_none() && (changes.contains_key("rules") || files.rules.is_some()) {
                form = Some(built_in::usual(SourceKind::Rules)?.name.clone());
            }
            drafting::starter(store, &name, &runs, form.as_deref()).await?
        }
        Some(stored) => {
            let task = files.form.as_deref().map(TableTask::of_template).or_else(|| TableTask::named(&form?));
            let guess =
                tables::guess(&stored.table, &ColumnOverrides { task, ..take_overrides(&mut changes)? })?;
            if let Some((key, ambiguity)) = guess.ambiguities.first() {
                return Err(Error::invalid(format!("{ambiguity} Settle it with `table.{key}`.")));
            }
            let options = TableStudyOptions {
                own_form: files.form.clone().map(|text| OwnForm { path: FORM_FILE.to_owned(), text }),
                language: None,
                sample: take(&mut changes, "sample")?,
            };
            tables::make(store, &name, &stored, &guess, options).await?.draft
        }
    };

    apply(changes, files, &mut draft)?;
    editing::create(store, actor, &draft, None, now).await
}

/// Changes the stored draft.
pub async fn change(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    mut changes: DraftPatch,
    now: Timestamp,
) -> Result<Study> {
    // Saving checks this too, but by then a refusal could have told which runs exist.
    if changes.get("runs").is_some_and(|runs| *runs != json!(study.draft.definition.runs)) {
        actor.require_rank(Rank::Researcher)?;
    }
    let files: DraftFiles = take(&mut changes, "files")?;
    name_defaults(store, &study.draft, &mut changes).await?;

    let mut table = upload(store, actor, Some(study), &files, dialect(&changes), now).await?;
    if study.draft.table.is_none() && table.is_some() {
        return Err(table_without_file());
    }
    if study.draft.table.is_some() && (table.is_some() || changes.contains_key("table")) {
        let old = uploads::load_whole_table(store, &study.draft).await?;
        // What the old table said of itself does not pass to a new one.
        if old.table.is_example()
            && let Value::Object(keys) = changes.entry("table").or_insert_with(|| json!({}))
        {
            keys.entry("example").or_insert(Value::Null);
        }
        table = table.or(Some(old));
    }

    let left_out = ExcludedRows::load(store, &study.draft).await?;
    let edit = |draft: &mut Draft| {
        let names_dropped = changes.contains_key("drop");
        apply(changes, files, draft)?;
        let dropped = draft.definition.drop.clone();
        table.map_or(Ok(()), |table| take_up(draft, &table, &left_out))?;
        // A mistyped id is for the review to point out.
        if names_dropped {
            draft.definition.drop = dropped;
        }
        Ok(())
    };
    editing::edit(store, actor, study, DraftChange::Draft, edit, now).await
}

/// `object` with each key of `changes` replaced. `null` puts a key back to its default.
pub fn merged(mut object: Value, changes: DraftPatch) -> Value {
    if let Value::Object(keys) = &mut object {
        keys.extend(changes);
        keys.retain(|_, value| !value.is_null());
    }
    object
}

fn take<T: DeserializeOwned + Default>(changes: &mut DraftPatch, key: &str) -> Result<T> {
    // Under its key, so that a fault is placed.
    let mut read: BTreeMap<String, Option<T>> = typed(json!({ key: changes.remove(key) }))?;
    Ok(read.remove(key).flatten().unwrap_or_default())
}

/// Leaves in `changes` the one key of `table` that is not about its columns.
fn take_overrides(changes: &mut DraftPatch) -> Result<ColumnOverrides> {
    let table = changes.get_mut("table").and_then(Value::as_object_mut);
    let checks = table.and_then(|table| table.remove("checks_per_form"));
    let overrides = take(changes, "table")?;
    changes.extend(checks.map(|checks| ("table".to_owned(), json!({ "checks_per_form": checks }))));
    Ok(overrides)
}

fn dialect(changes: &DraftPatch) -> Dialect {
    let is_set = |key: &str| changes.get("table").is_some_and(|table| table[key] == true);
    Dialect { no_header: is_set("no_header"), no_quotes: is_set("no_quotes") }
}

async fn upload(
    store: &Store,
    actor: Actor<'_>,
    study: Option<&Study>,
    files: &DraftFiles,
    dialect: Dialect,
    now: Timestamp,
) -> Result<Option<StoredTable>> {
    let decoded;
    let file = match (&files.table, &files.table_base64) {
        (None, None) => return Ok(None),
        (Some(text), None) => InputFile { name: "table.csv", bytes: text.as_bytes() },
        (None, Some(encoded)) => {
            decoded = BASE64_STANDARD.decode(encoded.replace(['\r', '\n'], "")).map_err(|_| {
                Error::invalid("`files.table_base64` is not Base64. Send a text as `files.table`.")
            })?;
            InputFile { name: "table", bytes: &decoded }
        }
        (Some(_), Some(_)) => {
            return Err(Error::invalid("send `files.table` or `files.table_base64`, not both."));
        }
    };
    Ok(Some(uploads::upload_items(store, actor, study, file, dialect, now).await?.value))
}

/// The usual form and plan depend on the source, which must exist. A form's own plan goes with it.
async fn name_defaults(store: &Store, draft: &Draft, changes: &mut DraftPatch) -> Result<()> {
    let Definition { form, analysis, .. } = &draft.definition;
    if changes.get("form").is_some_and(|new| *new != **form) && draft.plan.is_none() && analysis == form {
        changes.entry("analysis").or_insert(Value::Null);
    }
    let mut definition = changed(&draft.definition, changes.clone())?;
    if changes.contains_key("runs") {
        sources::kind(store, &definition).await?;
    }
    drafting::fill_in_defaults(store, &mut definition).await?;
    for (key, name) in [("form", definition.form), ("analysis", definition.analysis)] {
        changes.entry(key).and_modify(|value| *value = name.into());
    }
    Ok(())
}

fn changed(definition: &Definition, mut changes: DraftPatch) -> Result<Definition> {
    let earlier = json!(definition);
    for key in NESTED.into_iter().filter(|key| earlier[key].is_object()) {
        if let Some(Value::Object(keys)) = changes.get(key).cloned() {
            changes.insert(key.to_owned(), merged(earlier[key].clone(), keys));
        }
    }
    Ok(Definition { format: definition.format, ..typed(merged(earlier, changes))? })
}

fn apply(changes: DraftPatch, files: DraftFiles, draft: &mut Draft) -> Result<()> {
    let earlier = draft.definition.clone();
    draft.definition = changed(&earlier, changes)?;
    let definition = &mut draft.definition;
    if definition.table.is_some() != draft.table.is_some() {
        return Err(table_without_file());
    }
    // TOML has no larger numbers, and a study can be written as a file.
    if i64::try_from(definition.seed).is_err() {
        return Err(Error::invalid(format!("`seed` must be from 0 to {}.", i64::MAX)));
    }

    settle(&mut definition.form, &earlier.form, &mut draft.template, files.form, FORM_FILE);
    settle(&mut definition.analysis, &earlier.analysis, &mut draft.plan, files.analysis, "plan.toml");
    if files.rules.is_some() {
        definition.rules.get_or_insert_default();
    }
    if let Some(choice) = &mut definition.rules {
        let earlier = earlier.rules.map(|choice| choice.base).unwrap_or_default();
        settle(&mut choice.base, &earlier, &mut draft.rules, files.rules, "rules.toml");
        if draft.rules.is_none() && choice.base != BUILT_IN_RULES {
            return Err(Error::invalid("`rules.base` names a file. Send its text as `files.rules`."));
        }
        sources::rules(draft)?;
    } else {
        draft.rules = None;
    }

    if draft.definition.language != earlier.language {
        draft.definition.validate()?;
        languages::translate_defaults(draft)?;
    }
    drafting::template(draft)?;
    drafting::plan(draft).map(drop)
}

/// A text that was sent becomes the study's own file. Naming another, without a text, means a built-in one.
fn settle(name: &mut String, earlier: &str, own: &mut Option<String>, sent: Option<String>, file_name: &str) {
    if sent.is_some() {
        (*name, *own) = (file_name.to_owned(), sent);
    } else if name != earlier {
        *own = None;
    }
}

/// Gives the draft `stored`, with the columns that its definition names.
fn take_up(draft: &mut Draft, stored: &StoredTable, left_out: &ExcludedRows) -> Result<()> {
    let choice = draft.definition.table.clone().unwrap_or_default();
    let choice = TableChoice { example: choice.example || stored.table.is_example(), ..choice };
    let task = TableTask::named(&draft.definition.form).unwrap_or(TableTask::Own);
    tables::change(draft, stored, &ColumnGuess { task, choice, ambiguities: Vec::new() }, left_out)
}

fn table_without_file() -> Error {
    Error::invalid("`table` and `files.table` go together, and are first given when a study is made.")
}
