//! Graphs as JSON: ours, and that of the relationship paper's authors.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tacit_base::error::{Error, Message, Result};
use tacit_base::format_version;
use tacit_base::text::json_text;
use tacit_base::text::words::{first_few, quoted};
use tacit_items::graph::{Character, Edge, EdgeOrigin, FORMAT, Graph, GraphDecisions};

use super::builder::{GraphBuilder, MAX_DOCUMENTS, check_documents};
use super::facts::tidy;
use super::{Graphs, WorkbenchAttachment};
use crate::tabular::WithNotes;

const REMEDY: &str = "docs/reference/scoring.md describes graph files.";

pub fn write(graph: &Graph, attached: &WorkbenchAttachment) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct GraphFileVersion<'a> {
        format: u32,
        #[serde(flatten)]
        graph: &'a Graph,
        #[serde(skip_serializing_if = "Option::is_none")]
        workbench: Option<&'a GraphDecisions>,
        #[serde(skip_serializing_if = "Option::is_none")]
        rules: Option<&'a str>,
    }

    let workbench = attached.workbench.as_ref();
    let rules = attached.rules.as_deref();
    let json = serde_json::to_string_pretty(&GraphFileVersion { format: FORMAT, graph, workbench, rules })
        .map_err(Error::internal)?;
    Ok(format!("{json}\n").into_bytes())
}

/// `None` if the text is records of a table instead. `id` is for a graph that has none.
pub fn read(text: &str, id: &str) -> Result<Option<WithNotes<Graphs>>, String> {
    json_text::check(text)?;
    let not_json = |error| format!("this is not valid JSON: {}.", json_text::explained(&error));
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Map<String, Value>>();

    let is_graph = |object: &Map<_, Value>| {
        ["characters", "relations"].iter().any(|&key| object.get(key).is_some_and(Value::is_array))
    };
    let mut object = match values.next() {
        Some(Ok(object)) => object,
        Some(Err(error)) => return Err(not_json(error)),
        None => return Ok(None),
    };

    let said =
        |key| object.get(key).and_then(Value::as_str).filter(|said| !said.is_empty()).map(str::to_owned);
    let model = said("model");
    let model_use =
        object.get("model_use").and_then(|it| serde_json::from_value(it.clone()).ok()).unwrap_or_default();
    let method = said("method");
    let example = object.get("example") == Some(&Value::Bool(true));

    let mut rules_of_run = None;
    let documents = match object.get_mut("documents").and_then(Value::as_array_mut).map(std::mem::take) {
        Some(documents) => {
            check_format(&object)?;
            let of_settings = object.get("settings").and_then(|settings| settings["rules"].as_str());
            rules_of_run = of_settings.or(object.get("rules").and_then(Value::as_str)).map(Arc::from);
            documents
        }
        None if is_graph(&object) => {
            let all = std::iter::once(Ok(object)).chain(values).map(|object| object.map(Value::Object));
            all.take(MAX_DOCUMENTS + 1).collect::<Result<_, _>>().map_err(not_json)?
        }
        None if object.values().all(Value::is_array) && values.next().is_none() => {
            let note = "read in the layout of the SymbolicThought files, where \"A\": [[\"B\", \"wife of x\"]] \
                        means that B is A's wife.";
            return Ok(Some(WithNotes {
                value: vec![authors_graph(&object, id)?].into(),
                notes: vec![note.into()],
            }));
        }
        None => return Ok(None),
    };

    let mut graphs = Vec::new();
    let mut notes = Vec::new();
    let count = documents.len();
    check_documents(count)?;
    let mut attached = Vec::new();
    for (document, number) in documents.into_iter().zip(1..) {
        let place = if count > 1 { format!("document {number}: ") } else { String::new() };
        let id = if count > 1 { number.to_string() } else { id.to_owned() };
        let placed = |problem| format!("{place}{problem} {REMEDY}");
        attached.push(attached_to(&document, rules_of_run.as_ref()).map_err(placed)?);
        graphs.push(own_graph(document, &id, &mut notes).map_err(placed)?);
    }

    Ok(Some(WithNotes { value: Graphs { graphs, model, model_use, method, example, attached }, notes }))
}

fn attached_to(document: &Value, rules_of_run: Option<&Arc<str>>) -> Result<WorkbenchAttachment, String> {
    let workbench =
        Option::deserialize(&document["workbench"]).map_err(|error| format!("\"workbench\": {error}."))?;
    Ok(WorkbenchAttachment {
        rules: document["rules"].as_str().map(Arc::from).or(rules_of_run.cloned()),
        workbench,
    })
}

fn check_format(object: &Map<String, Value>) -> Result<(), String> {
    let format = object.get("format").and_then(Value::as_u64).unwrap_or(0);
    format_version::check("it", format, FORMAT).map_err(|error| error.to_string())
}

/// A graph written by a person may leave out its id and text, give a character as a name, and give a
/// relation as `[subject, relation, object]`.
fn own_graph(document: Value, id: &str, notes: &mut Vec<Message>) -> Result<Graph, String> {
    let Value::Object(mut object) = document else { return Err("a graph must be an object.".to_owned()) };
    check_format(&object)?;
    let characters: Vec<Character> = entries(&mut object, "characters", |entry| match entry {
        Value::String(name) => serde_json::json!({ "name": name }),
        other => other,
    })?;
    let edges: Vec<Edge> = entries(&mut object, "relations", |entry| match entry {
        Value::Array(parts) if parts.len() == 3 => {
            ["subject", "relation", "object"].into_iter().zip(parts).collect()
        }
        other => other,
    })?;

    let id = object.entry("id").or_insert(id.into());
    if id.is_number() {
        *id = id.to_string().into();
    }
    object.entry("text").or_insert("".into());

    let genre = object.get("genre").and_then(Value::as_str).map(str::to_owned);
    let mut builder = GraphBuilder::new("");
    builder.graph = Graph::deserialize(Value::Object(object)).map_err(|error| format!("{error}."))?;
    builder.graph.context.tags.extend(genre.map(|genre| ("genre".to_owned(), genre)));

    for mut character in characters {
        if builder.has(&character.name) {
            return Err(format!(
                "two characters are named {}. Rename or merge them.",
                quoted(&character.name)
            ));
        }
        let name = character.name.clone();
        let aliases = std::mem::take(&mut character.aliases);
        *builder.character(&name)? = character;
        builder.add_aliases(&name, aliases)?;
    }

    let declared = builder.graph.characters.len();
    let mut owners = std::collections::HashMap::new();
    for character in &builder.graph.characters {
        for alias in character.aliases.iter().filter(|alias| !builder.has(alias)) {
            owners
                .entry(alias.clone())
                .and_modify(|owner| *owner = None)
                .or_insert(Some(character.name.clone()));
        }
    }

    let named = |name: &str| owners.get(name).cloned().flatten().unwrap_or_else(|| name.to_owned());
    for edge in edges {
        let subject = named(&edge.claim.subject);
        let object = named(&edge.claim.object);
        let stored = builder.edge([&subject, &edge.claim.relation, &object], edge.origin)?;
        *stored = Edge { claim: stored.claim.clone(), ..edge };
    }

    if declared > 0 && builder.graph.characters.len() > declared {
        let added =
            first_few(builder.graph.characters[declared..].iter().map(|character| quoted(&character.name)));
        notes.push(
            format!("these are in a relation but not among the characters, and were added: {added}.").into(),
        );
    }

    builder.graph.check().map_err(|problem| format!("{problem}."))?;
    Ok(builder.graph)
}

/// Takes the list under `key` out of `object`.
fn entries<T: serde::de::DeserializeOwned>(
    object: &mut Map<String, Value>,
    key: &str,
    in_full: impl Fn(Value) -> Value,
) -> Result<Vec<T>, String> {
    let entries = match object.remove(key) {
        Some(Value::Array(entries)) => entries,
        None | Some(Value::Null) => Vec::new(),
        Some(_) => return Err(format!("\"{key}\" must be a list.")),
    };
    let read = |(entry, number)| {
        serde_json::from_value(in_full(entry))
            .map_err(|error| format!("entry {number} of \"{key}\": {error}."))
    };
    entries.into_iter().zip(1usize..).map(read).collect()
}

/// Each key is the *object* of the relations listed under it. One entry may hold several, parted by commas.
fn authors_graph(object: &Map<String, Value>, id: &str) -> Result<Graph, String> {
    let mut builder = GraphBuilder::new(id);
    for (owner, entries) in object {
        let owner = tidy(owner);
        builder.character(&owner)?;
        for entry in entries.as_array().into_iter().flatten() {
            let parts =
                Vec::<String>::deserialize(entry).ok().filter(|parts| parts.len() >= 2).ok_or_else(|| {
                    format!(
                        "under {}, {} is not [\"name\", \"relation\"]. {REMEDY}",
                        quoted(&owner),
                        quoted(&entry.to_string())
                    )
                })?;
            for relation in parts[1..].iter().flat_map(|relations| relations.split(',')) {
                builder.edge([&tidy(&parts[0]), &tidy(relation), &owner], EdgeOrigin::Annotated)?;
            }
        }
    }
    Ok(builder.graph)
}
