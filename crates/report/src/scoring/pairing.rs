//! Which predicted document answers which gold one.

use std::collections::HashMap;
use tacit_base::text::same_name;

use tacit_base::text::words::listed;
use tacit_items::graph::Graph;

use super::GraphSource;

/// For each gold document, its prediction. What is amiss goes to `warnings`.
pub fn pair<'a>(
    gold: &GraphSource,
    source: &'a GraphSource,
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<&'a Graph>>, String> {
    let name = &source.name;
    let mut unused = by_id(source)?;
    let paired: Vec<Option<&Graph>> = match (&gold.graphs[..], &source.graphs[..]) {
        // Lone documents are usually named after their files, which differ.
        ([_], [_]) => unused.drain().map(|(_, only)| Some(only)).collect(),
        _ => gold.graphs.iter().map(|graph| unused.remove(&key(graph))).collect(),
    };

    if paired.iter().all(Option::is_none) {
        return Err(format!(
            "{name} has none of the gold documents. It has {}, and the gold has {}. Give them the same ids.",
            ids(&source.graphs),
            ids(&gold.graphs)
        ));
    }

    let answers = || gold.graphs.iter().zip(&paired);
    let missing = answers().filter(|(_, answer)| answer.is_none()).map(|(graph, _)| graph);
    let failed = paired.iter().flatten().copied().filter(|graph| graph.failure.is_some());
    let extra = source.graphs.iter().filter(|graph| unused.contains_key(&key(graph)));
    let retold = answers().filter(|(graph, answer)| answer.is_some_and(|answer| texts_differ(graph, answer)));

    let mut warn = |graphs: Vec<&Graph>, before: &str, after: &str| {
        if !graphs.is_empty() {
            warnings.push(format!("{name} {before} {}{after}.", ids(graphs)));
        }
    };
    warn(missing.collect(), "lacks", ", where everything counts as missed");
    warn(failed.collect(), "gave up on", ", where what it did not reach counts as missed");
    warn(extra.collect(), "is not scored on", ", which the gold lacks");
    warn(retold.map(|(graph, _)| graph).collect(), "has another text than the gold for", "");
    Ok(paired)
}

pub fn by_id(source: &GraphSource) -> Result<HashMap<String, &Graph>, String> {
    let mut found = HashMap::new();
    for graph in &source.graphs {
        if found.insert(key(graph), graph).is_some() {
            return Err(format!(
                "{} has the document {} twice. Remove or rename one.",
                source.name,
                ids([graph])
            ));
        }
    }
    Ok(found)
}

fn key(graph: &Graph) -> String {
    same_name::key(&graph.context.id)
}

fn ids<'a>(graphs: impl IntoIterator<Item = &'a Graph>) -> String {
    let quoted: Vec<String> =
        graphs.into_iter().map(|graph| format!("\"{:.60}\"", graph.context.id)).collect();
    if quoted.is_empty() { "no documents".to_owned() } else { listed(quoted) }
}

fn texts_differ(one: &Graph, other: &Graph) -> bool {
    let (one, other) = (&one.context.text, &other.context.text);
    !one.is_empty() && !other.is_empty() && !one.split_whitespace().eq(other.split_whitespace())
}
