//! What a model, or a file, proposes about a document.

use serde::{Deserialize, Serialize};

use super::decision::MAX_NAME_CHARS;
use super::document::tidy;
use super::state::{MAX_CHARACTERS, MAX_RELATIONS};
use super::{Document, Refusal};
use crate::graph::{Character, Edge, Graph, Origin};
use crate::words::{counted, grouped};

/// A graph without its text, and without what can be inferred again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Who made it, in words.
    pub source: String,
    pub characters: Vec<Character>,
    pub alias_groups: Vec<Vec<String>>,
    pub relations: Vec<Edge>,
}

impl Reading {
    /// Adds the characters that only an edge names, and finds the mentions of those that have none.
    pub fn of(graph: Graph, source: &str, document: &Document) -> Result<Self, Refusal> {
        let Graph { mut characters, alias_groups, mut relations, .. } = graph;
        relations.retain(|edge| !matches!(edge.origin, Origin::Inferred | Origin::Suggested));
        within(relations.len(), MAX_RELATIONS, "relations")?;
        let mut known: foldhash::HashSet<String> =
            characters.iter().flat_map(|it| it.aliases.iter().chain([&it.name])).cloned().collect();
        for name in relations.iter().flat_map(|edge| [&edge.claim.subject, &edge.claim.object]) {
            if known.insert(name.clone()) {
                characters.push(Character { name: name.clone(), ..Character::default() });
            }
        }
        within(characters.len(), MAX_CHARACTERS, "characters")?;
        within(known.len(), 10 * MAX_CHARACTERS, "names")?;
        // A model's graph gives the sex that a role implies, which must not outlive a wrong role.
        let states_sexes = relations.iter().all(|edge| edge.origin != Origin::Extracted);
        for character in &mut characters {
            character.sex = character.sex.filter(|_| states_sexes);
            character.mentions.retain(|&span| document.contains(span));
            let is_unmarked = character.mentions.is_empty();
            for name in character.aliases.iter_mut().chain([&mut character.name]) {
                *name = tidy(name);
                if name.is_empty() || name.chars().count() > MAX_NAME_CHARS {
                    return Err(format!(
                        "the name \"{name:.40}\" must have from 1 to {MAX_NAME_CHARS} letters."
                    ));
                }
                if is_unmarked {
                    character.mentions.extend(document.find(name));
                }
            }
        }
        for edge in &mut relations {
            edge.evidence.retain(|&span| document.contains(span));
            (edge.because, edge.conflicts_with) = Default::default();
        }
        Ok(Self { source: source.to_owned(), characters, alias_groups, relations })
    }

    pub(super) fn summary(&self) -> String {
        let held = self.relations.iter().filter(|edge| edge.origin.is_held()).count();
        let (characters, relations) =
            (counted(self.characters.len(), "character"), counted(held, "relation"));
        format!("Took {characters} and {relations} from {}", self.source)
    }
}

fn within(count: usize, limit: usize, things: &str) -> Result<(), Refusal> {
    if count <= limit {
        return Ok(());
    }
    let (count, limit) = (grouped(count), grouped(limit));
    Err(format!("the graph has {count} {things}, and a workbench holds {limit}. Work on a part of the text."))
}
