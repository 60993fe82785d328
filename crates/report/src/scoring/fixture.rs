//! Small graphs for tests.

use tacit_items::extraction::Context;
use tacit_items::graph::{Character, Claim, Edge, EdgeOrigin, Graph};

/// From entries parted by `; `: a fact, as `Ann/mother/Bo`, or a character, as `Ann` or `Ann=Nan=Annie`.
pub fn graph(entries: &str) -> Graph {
    let mut graph =
        Graph::empty(Context { id: "tale".into(), text: String::new(), tags: Default::default() });
    let mut add = |names: &str| {
        let mut names = names.split('=').map(String::from);
        let name = names.next().unwrap();
        if graph.characters.iter().all(|known| known.name != name) {
            graph.characters.push(Character { name, aliases: names.collect(), ..Character::default() });
        }
    };
    for entry in entries.split("; ").filter(|entry| !entry.is_empty()) {
        let [subject, relation, object] = entry.split('/').collect::<Vec<_>>()[..] else {
            add(entry);
            continue;
        };
        add(subject);
        add(object);
        let claim = Claim { subject: subject.into(), relation: relation.into(), object: object.into() };
        graph.relations.push(Edge::new(claim, EdgeOrigin::Annotated));
    }
    graph
}
