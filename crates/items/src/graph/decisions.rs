//! What a person decided in a workbench that a graph's characters and edges do not say.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tacit_reasoner::{Fact, Person, Premises, Rules, reason};

use super::{Character, Edge, EdgeOrigin, Graph, Span};

/// Characters go by their names in the graph. A name that the graph lacks means nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GraphDecisions {
    pub accepted: BTreeSet<String>,
    /// They are not among the graph's characters.
    pub rejected: Vec<Character>,
    pub confirmed_mentions: BTreeSet<Span>,
    /// Those whose sex only follows from a role. Any other sex was stated.
    pub implied_sexes: BTreeSet<String>,
    /// Groups of different people, whom nobody is to propose merging.
    pub apart: Vec<Vec<String>>,
}

impl GraphDecisions {
    pub(crate) fn overlaps_a_mention(&self, span: Span) -> bool {
        let mut earlier = self.confirmed_mentions.range(..Span { start: span.end, end: 0 });
        earlier.next_back().is_some_and(|mention| mention.end > span.start)
    }

    /// For a model's graph that does not say where its sexes come from. One that no role implies was stated.
    pub fn infer_stated_sexes(graph: &Graph, rules: &Rules) -> Option<Self> {
        let is_a_models = graph.relations.iter().any(|edge| edge.origin == EdgeOrigin::Extracted);
        if !is_a_models || graph.characters.iter().all(|it| it.sex.is_none()) {
            return None;
        }

        let people: foldhash::HashMap<&String, Person> =
            graph.characters.iter().map(|it| &it.name).zip(0..).collect();
        let fact = |Edge { claim, .. }: &Edge| {
            let subject = *people.get(&claim.subject)?;
            let object = *people.get(&claim.object)?;
            Some(Fact { subject, relation: rules.find(&claim.relation).ok()?, object })
        };
        let stated = graph
            .relations
            .iter()
            .filter(|edge| matches!(edge.origin, EdgeOrigin::Extracted | EdgeOrigin::Annotated));
        let closure = reason(rules, &Premises::new(stated.filter_map(fact).collect())).ok()?;

        let implied = (0..).zip(&graph.characters).filter(|(person, it)| closure.sex(*person) == it.sex);
        Some(Self { implied_sexes: implied.map(|(_, it)| it.name.clone()).collect(), ..Self::default() })
    }

    /// Gives the characters of a model's graph the sexes that `cast` states, and takes the others as implied.
    pub fn state_sexes(graph: &mut Graph, cast: &[Character]) -> Self {
        let stated = cast.iter().filter_map(|it| Some((it, it.sex?)));
        let by_name: foldhash::HashMap<&str, _> =
            stated.flat_map(|(it, sex)| it.names().map(move |name| (name, sex))).collect();

        let mut implied_sexes = BTreeSet::new();
        for character in &mut graph.characters {
            let stated = character.names().find_map(|name| by_name.get(name)).copied();
            if stated.is_none() && character.sex.is_some() {
                implied_sexes.insert(character.name.clone());
            }
            character.sex = stated.or(character.sex);
        }
        Self { implied_sexes, ..Self::default() }
    }
}
