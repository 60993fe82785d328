//! All that a graph says of one pair of characters, which is drawn as one line.

use std::collections::{BTreeMap, HashMap};

use tacit_items::graph::{Claim, Edge, EdgeOrigin, Graph};

use super::shortened;

pub struct NetworkEdge {
    /// Indices into the graph's characters, the lesser first.
    pub ends: (usize, usize),
    /// The firmest first.
    pub relations: Vec<EdgeRelation>,
}

pub struct EdgeRelation {
    pub name: String,
    pub direction: Direction,
    pub origin: EdgeOrigin,
    pub in_conflict: bool,
}

/// From the subject to the object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
    Both,
}

/// Rejected edges are left out, and so are those that only restate what is said of the same pair.
pub fn network_edges(graph: &Graph) -> Vec<NetworkEdge> {
    let numbers: HashMap<&str, usize> =
        graph.characters.iter().map(|character| &*character.name).zip(0..).collect();

    let mut edges: Vec<&Edge> = graph
        .relations
        .iter()
        .filter(|edge| edge.origin != EdgeOrigin::Rejected && !restates(edge))
        .collect();
    edges.sort_by_key(|edge| (edge.conflicts_with.is_empty(), edge.origin));

    let mut pairs: BTreeMap<(usize, usize), Vec<EdgeRelation>> = BTreeMap::new();
    for Edge { claim, origin, conflicts_with, .. } in edges {
        let Some((&from, &to)) = numbers.get(&*claim.subject).zip(numbers.get(&*claim.object)) else {
            continue;
        };
        let direction = if from < to { Direction::Forward } else { Direction::Backward };
        let relations = pairs.entry((from.min(to), from.max(to))).or_default();
        match relations
            .iter_mut()
            .find(|relation| relation.name == claim.relation && relation.origin == *origin)
        {
            Some(relation) if relation.direction != direction => relation.direction = Direction::Both,
            Some(_) => {}
            None => {
                let name = claim.relation.clone();
                let in_conflict = !conflicts_with.is_empty();
                relations.push(EdgeRelation { name, direction, origin: *origin, in_conflict });
            }
        }
    }
    pairs.into_iter().map(|(ends, relations)| NetworkEdge { ends, relations }).collect()
}

fn restates(edge: &Edge) -> bool {
    let is_end = |name: &String| *name == edge.claim.subject || *name == edge.claim.object;
    let is_same_pair = |Claim { subject, object, .. }: &Claim| is_end(subject) && is_end(object);
    edge.conflicts_with.is_empty() && matches!(&edge.because[..], [premise] if is_same_pair(premise))
}

impl NetworkEdge {
    pub fn origin(&self) -> EdgeOrigin {
        self.relations.iter().map(|relation| relation.origin).min().unwrap_or_default()
    }

    pub fn is_in_conflict(&self) -> bool {
        self.relations.iter().any(|relation| relation.in_conflict)
    }
}

impl EdgeRelation {
    /// The relation's name, marked so that its origin shows without colour.
    pub fn text(&self) -> String {
        let name = shortened(self.name.strip_suffix(" of x").unwrap_or(&self.name), 32);
        let marked = match self.origin {
            EdgeOrigin::Inferred => format!("({name})"),
            EdgeOrigin::Suggested => format!("{name}?"),
            _ => name,
        };
        if self.in_conflict { format!("! {marked}") } else { marked }
    }
}
