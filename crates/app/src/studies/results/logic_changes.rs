//! Which of a study's relations are changes that the logic made to a graph.
//!
//! It is worked out from the run on reading, so it holds for every published form, however old.

use std::collections::{BTreeMap, HashMap};

use tacit_base::error::Result;
use tacit_forms::compose::context_id;
use tacit_forms::observations::Item;
use tacit_items::curation::{CurationVocabulary, RelationLink};
use tacit_items::graph::{Edge, EdgeOrigin, Graph, GraphRun};
use tacit_reasoner::{Person, Rules};
use tacit_report::analysis::{CHANGE_TAG, NO_CHANGE};

use crate::pipelines::relations::rules_of;

/// Gives each item that is an inferred or rejected relation of `run` its [`CHANGE_TAG`].
pub fn tag(items: &mut [Item], run: &GraphRun) -> Result<()> {
    let rules = rules_of(run.own_rules())?;
    let graphs: HashMap<String, &Graph> =
        run.documents.iter().map(|graph| (context_id(&run.name, &graph.context.id), graph)).collect();

    let mut changes_by_document = HashMap::new();
    for item in items.iter_mut().filter(|it| it.source == run.name && it.tags.contains_key(EdgeOrigin::TAG)) {
        let Some((document, graph, place)) = locate(&item.id, &graphs) else { continue };
        let changes = changes_by_document.entry(document).or_insert_with(|| changes(graph, &rules));
        if let Some(change) = changes.get(&place) {
            let name = change.map_or(NO_CHANGE.to_owned(), |first| format!("{document}/r{}", first + 1));
            item.tags.insert(CHANGE_TAG.to_owned(), name);
        }
    }
    Ok(())
}

/// An item is `DOCUMENT/r7`, or `DOCUMENT-part-2/r7` if the document is shown in passages.
fn locate<'a>(item: &str, graphs: &'a HashMap<String, &Graph>) -> Option<(&'a str, &'a Graph, usize)> {
    let (passage, number) = item.rsplit_once("/r")?;
    let of_part = || graphs.get_key_value(passage.rsplit_once("-part-")?.0);
    let (document, graph) = graphs.get_key_value(passage).or_else(of_part)?;
    Some((document, graph, number.parse::<usize>().ok()?.checked_sub(1)?))
}

/// By the place of each inferred or rejected edge, that of the first edge that makes the same change.
/// `None` if it only restates what a model or a person said, or if a person rejected it.
fn changes(graph: &Graph, rules: &Rules) -> HashMap<usize, Option<usize>> {
    let mut vocabulary = CurationVocabulary::new(rules);
    let people: HashMap<&String, Person> = graph.characters.iter().map(|it| &it.name).zip(0..).collect();
    let mut by_pair: BTreeMap<_, Vec<(usize, &Edge, RelationLink)>> = BTreeMap::new();
    for (place, edge) in graph.relations.iter().enumerate() {
        if let Some((&subject, &object)) = people.get(&edge.claim.subject).zip(people.get(&edge.claim.object))
        {
            let link = RelationLink {
                subject,
                object,
                relation: vocabulary.word(&edge.claim.relation.as_str().into()),
            };
            by_pair.entry(link.pair()).or_default().push((place, edge, link));
        }
    }

    let mut changes = HashMap::new();
    for of_pair in by_pair.values() {
        for (place, edge, link) in of_pair {
            let mut stated = of_pair
                .iter()
                .filter(|(_, it, _)| matches!(it.origin, EdgeOrigin::Extracted | EdgeOrigin::Annotated));
            let is_change = match edge.origin {
                EdgeOrigin::Inferred => !stated.any(|(.., said)| {
                    vocabulary.entails(said, link) || vocabulary.is_same_relationship(said, link)
                }),
                EdgeOrigin::Rejected => !edge.by_person,
                _ => continue,
            };
            let mut alike = of_pair.iter().filter(|(_, it, _)| it.origin == edge.origin);
            let first = alike
                .find(|(.., other)| vocabulary.is_same_relationship(other, link))
                .map_or(place, |it| &it.0);
            changes.insert(*place, is_change.then_some(*first));
        }
    }
    changes
}
