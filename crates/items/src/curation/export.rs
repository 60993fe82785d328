//! A curation as a character graph.

use std::collections::BTreeMap;

use tacit_reasoner::{Closure, Rules};

use super::characters::CharacterRegistry;
use super::evidence::ClaimEvidence;
use super::reasoned_graph::{ReasonedGraph, RelationScope, RelationStanding};
use super::vocabulary::RelationLink;
use super::{Curation, view};
use crate::graph::{Character, Edge, EdgeOrigin, Graph, GraphDecisions, Span};

impl Curation {
    pub fn graph(&self, rules: &Rules, scope: RelationScope) -> Graph {
        let mut reasoned = ReasonedGraph::compute(self, rules, scope);
        let mut graph = Graph::empty(self.document.context.clone());
        graph.relations = edges(&mut reasoned, scope);
        graph.characters = characters(reasoned.registry, reasoned.closure.as_ref(), scope);

        if scope == RelationScope::Everything {
            let names =
                |group: Vec<_>| group.into_iter().map(|it| reasoned.registry.name(it).to_owned()).collect();
            graph.alias_groups = self.state.alias_groups().into_iter().map(names).collect();
        }

        let is_listed = |name: &String| graph.characters.iter().any(|character| character.name == *name);
        graph.relations.retain(|edge| {
            edge.origin != EdgeOrigin::Rejected
                || is_listed(&edge.claim.subject) && is_listed(&edge.claim.object)
        });

        graph.warnings.extend(reasoned.problem);
        graph
    }

    /// What it takes, beside its `graph`, to open it again as it stands.
    pub fn decisions(&self, graph: &Graph) -> GraphDecisions {
        let mut decisions = GraphDecisions { apart: self.state.kept_apart(), ..GraphDecisions::default() };
        let mut stated_sexes = foldhash::HashSet::default();

        for character in view::characters(&self.state.registry, None).into_values() {
            let view::CharacterView { name, aliases, standing, stated_sex, votes, mentions, .. } = character;
            let confirmed = mentions.into_iter().filter(|&(.., is_confirmed)| is_confirmed);
            decisions.confirmed_mentions.extend(confirmed.map(|(start, end, _)| Span { start, end }));
            stated_sexes.extend(stated_sex.map(|_| name.clone()));
            match standing {
                RelationStanding::Confirmed => decisions.accepted.extend([name]),
                RelationStanding::Rejected => {
                    decisions.rejected.push(Character {
                        name,
                        aliases,
                        sex: stated_sex,
                        votes,
                        mentions: Vec::new(),
                    });
                }
                _ => {}
            }
        }

        let implied =
            graph.characters.iter().filter(|it| it.sex.is_some() && !stated_sexes.contains(&it.name));
        decisions.implied_sexes = implied.map(|it| it.name.clone()).collect();
        decisions
    }

    /// The characters for a model to be given. A sex that only a role implies must not outlive a wrong role.
    pub fn cast(&self) -> Vec<Character> {
        characters(&self.state.registry, None, RelationScope::Everything)
    }
}

fn characters(
    registry: &CharacterRegistry,
    closure: Option<&Closure>,
    scope: RelationScope,
) -> Vec<Character> {
    let takes_all = scope == RelationScope::Everything;
    let is_wanted = |it: &view::CharacterView| {
        it.standing == RelationStanding::Confirmed || takes_all && it.standing == RelationStanding::Proposed
    };
    let character = |view::CharacterView { name, aliases, sex, votes, mentions, .. }| {
        let mentions = mentions.into_iter().filter(|&(.., is_confirmed)| takes_all || is_confirmed);
        Character {
            name,
            aliases,
            sex,
            votes,
            mentions: mentions.map(|(start, end, _)| Span { start, end }).collect(),
        }
    };
    view::characters(registry, closure).into_values().filter(is_wanted).map(character).collect()
}

fn edges(reasoned: &mut ReasonedGraph, scope: RelationScope) -> Vec<Edge> {
    let mut edges: BTreeMap<RelationLink, Edge> = BTreeMap::new();
    for (link, stated) in &reasoned.stated {
        let edge = Edge::new(reasoned.claim(link), origin(stated.standing));
        let by_person = stated.standing == RelationStanding::Rejected;
        let ClaimEvidence { votes, evidence } = stated.whole_backing();
        edges.insert(link.clone(), Edge { by_person, votes, evidence, ..edge });
    }

    let mut derived = reasoned.derived();
    derived.retain(|&(_, standing)| {
        scope == RelationScope::Everything || standing == RelationStanding::Inferred
    });

    if let Some(closure) = reasoned.closure.take() {
        let mut claim = |fact| {
            let link = reasoned.vocabulary.link(fact);
            (reasoned.claim(&link), link)
        };
        for (fact, standing) in
            derived.into_iter().filter_map(|(link, standing)| Some((link.fact()?, standing)))
        {
            let because = closure.support(fact).into_iter().map(|fact| claim(fact).0).collect();
            let (claim, link) = claim(fact);
            edges.insert(link, Edge { because, ..Edge::new(claim, origin(standing)) });
        }

        for dispute in closure.disputes() {
            let sides: Vec<_> = dispute.asserted.into_iter().map(&mut claim).collect();
            for (_, link) in &sides {
                let Some(edge) = edges.get_mut(link) else { continue };
                edge.conflicts_with
                    .extend(sides.iter().filter(|(_, it)| it != link).map(|(it, _)| it.clone()));
                edge.conflicts_with.sort();
                edge.conflicts_with.dedup();
            }
        }
        reasoned.closure = Some(closure);
    }

    let mut edges: Vec<Edge> = edges.into_values().collect();
    edges.sort_by_key(|edge| edge.origin);
    edges
}

fn origin(standing: RelationStanding) -> EdgeOrigin {
    match standing {
        RelationStanding::Confirmed => EdgeOrigin::Annotated,
        RelationStanding::Proposed => EdgeOrigin::Extracted,
        RelationStanding::Inferred => EdgeOrigin::Inferred,
        RelationStanding::Likely => EdgeOrigin::Suggested,
        RelationStanding::Rejected | RelationStanding::Dropped => EdgeOrigin::Rejected,
    }
}
