//! What a model, or a file, proposes about a document.

use serde::{Deserialize, Serialize};
use tacit_base::text::same_name;
use tacit_base::text::same_name::tidy;
use tacit_base::text::words::{counted, grouped};

use super::limits::{MAX_CHARACTERS, MAX_NAME_CHARS, MAX_RELATIONS};
use super::{CurationDocument, DecisionError};
use crate::graph::{Character, Edge, EdgeOrigin, Graph, GraphDecisions, Span};

/// A graph without its text, and without what can be inferred again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProposedGraph {
    /// Who made it, in words.
    pub source: String,
    pub characters: Vec<Character>,
    pub alias_groups: Vec<Vec<String>>,
    pub relations: Vec<Edge>,
    /// For a graph from a workbench. Its rejected characters are among the `characters`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decisions: Option<GraphDecisions>,
}

impl ProposedGraph {
    /// Adds the characters that only an edge names, and finds the mentions of those that have none.
    pub fn from_graph(
        graph: Graph,
        mut decisions: Option<GraphDecisions>,
        source: &str,
        document: &CurationDocument,
    ) -> Result<Self, DecisionError> {
        let Graph { mut characters, alias_groups, mut relations, .. } = graph;
        relations.retain(|edge| !matches!(edge.origin, EdgeOrigin::Inferred | EdgeOrigin::Suggested));
        within(relations.len(), MAX_RELATIONS, "relations")?;

        let mut known: foldhash::HashSet<String> =
            characters.iter().flat_map(|it| it.aliases.iter().chain([&it.name])).cloned().collect();
        for name in relations.iter().flat_map(|edge| [&edge.claim.subject, &edge.claim.object]) {
            if known.insert(name.clone()) {
                characters.push(Character { name: name.clone(), ..Character::default() });
            }
        }

        if let Some(GraphDecisions { rejected, .. }) = &mut decisions {
            // Whoever has been put back into the graph is rejected no longer.
            let listed: foldhash::HashSet<String> = known.iter().map(|name| same_name::key(name)).collect();
            rejected.retain(|it| it.names().all(|name| !listed.contains(&same_name::key(name))));
            known.extend(rejected.iter().flat_map(Character::names).map(str::to_owned));
            characters.extend(rejected.iter().cloned());
        }

        within(characters.len(), MAX_CHARACTERS, "characters")?;
        within(known.len(), 10 * MAX_CHARACTERS, "names")?;

        // A model's graph gives the sex that a role implies, which must not outlive a wrong role.
        let states_sexes = relations.iter().all(|edge| edge.origin != EdgeOrigin::Extracted);
        let is_free = |span: &Span| decisions.as_ref().is_none_or(|it| !it.overlaps_a_mention(*span));
        for character in &mut characters {
            let is_stated =
                decisions.as_ref().map_or(states_sexes, |it| !it.implied_sexes.contains(&character.name));
            if !is_stated {
                character.sex = None;
            }
            character.mentions.retain(|&span| document.contains(span));

            let is_accepted = decisions.as_ref().is_some_and(|it| it.accepted.contains(&character.name));
            let is_unmarked = character.mentions.is_empty() && !is_accepted;
            for name in character.aliases.iter_mut().chain([&mut character.name]) {
                *name = tidy(name);
                if name.is_empty() || name.chars().count() > MAX_NAME_CHARS {
                    return Err(format!(
                        "the name \"{name:.40}\" must have from 1 to {MAX_NAME_CHARS} letters."
                    ));
                }
                if is_unmarked {
                    character.mentions.extend(document.find(name).into_iter().filter(is_free));
                }
            }
        }

        for edge in &mut relations {
            edge.evidence.retain(|&span| document.contains(span));
            edge.because.clear();
            edge.conflicts_with.clear();
        }

        Ok(Self { source: source.to_owned(), characters, alias_groups, relations, decisions })
    }

    pub(super) fn summary(&self) -> String {
        let held = self.relations.iter().filter(|edge| edge.origin.is_held()).count();
        let characters = counted(self.characters.len(), "character");
        let relations = counted(held, "relation");
        format!("Took {characters} and {relations} from {}", self.source)
    }
}

fn within(count: usize, limit: usize, things: &str) -> Result<(), DecisionError> {
    if count <= limit {
        return Ok(());
    }
    let count = grouped(count);
    let limit = grouped(limit);
    Err(format!("the graph has {count} {things}, and a workbench holds {limit}. Work on a part of the text."))
}
