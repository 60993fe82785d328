//! Why a relation holds, and what it conflicts with.

use serde::Serialize;
use tacit_reasoner::Rules;

use super::evidence::ClaimEvidence;
use super::reasoned_graph::{ReasonedGraph, RelationScope, RelationStanding, StatedRelation};
use super::{Curation, CurationMode, DecisionError};
use crate::graph::{Character, Claim, Span};
use crate::retrieval::PassageQuery;

const CONFLICTS_SHOWN: usize = 5;
const PASSAGES_FOUND: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct RelationDetails {
    /// `None` if nobody has stated it.
    pub standing: Option<RelationStanding>,
    /// A line for each step, premises first. Empty for a relation that was stated.
    pub proof: Vec<String>,
    /// The stated relations behind the proof.
    pub because: Vec<Claim>,
    pub conflicts: Vec<String>,
    /// The stated relations on the other side of those conflicts.
    pub rivals: Vec<Claim>,
    /// The passages cited for it, or for what it rests on.
    pub evidence: Vec<Span>,
    /// Where nothing is cited, the passages that a search for the two people and the relation finds.
    pub found: Vec<Span>,
}

impl Curation {
    /// `claims` are those of one merged relation, its own link first.
    pub fn about(&self, claims: &[Claim], rules: &Rules) -> RelationDetails {
        let mut reasoned = ReasonedGraph::compute(self, rules, RelationScope::Everything);
        let mut links: Vec<_> = claims.iter().filter_map(|claim| reasoned.find(claim)).collect();
        let facts: Vec<_> = links.iter().filter_map(|link| link.fact()).collect();

        let is_stated =
            |link| reasoned.stated.get(link).is_some_and(|it| it.standing != RelationStanding::Dropped);
        let derived = if links.iter().any(is_stated) { None } else { facts.first() };

        let mut details = RelationDetails::default();
        let mut rivals = Vec::new();
        let own = links.len();
        details.standing = links.iter().find_map(|link| reasoned.stated.get(link)).map(|it| it.standing);
        if let Some(closure) = &reasoned.closure {
            let name = |person| reasoned.registry.name(person);
            if let Some((&fact, steps)) = derived.and_then(|fact| Some((fact, closure.proof(*fact)?))) {
                details.proof = steps.iter().map(|step| step.explain(rules, name)).collect();
                links.extend(closure.support(fact).into_iter().map(|fact| reasoned.vocabulary.link(fact)));
            }

            let disputes = closure.disputes().into_iter().chain(closure.doubts());
            for dispute in disputes
                .filter(|it| facts.iter().any(|fact| it.asserted.contains(fact)))
                .take(CONFLICTS_SHOWN)
            {
                details
                    .conflicts
                    .extend(dispute.conflicts.first().map(|conflict| conflict.explain(rules, name)));
                rivals.extend(dispute.asserted.into_iter().filter(|fact| !facts.contains(fact)));
            }
        }

        rivals.sort();
        rivals.dedup();
        for fact in rivals {
            let link = reasoned.vocabulary.link(fact);
            details.rivals.push(reasoned.claim(&link));
        }

        details.because = links[own..].iter().map(|link| reasoned.claim(link)).collect();
        let mut behind = ClaimEvidence::default();
        for backing in
            links.iter().filter_map(|link| reasoned.stated.get(link)).map(StatedRelation::whole_backing)
        {
            behind.absorb(&backing);
        }
        details.evidence = behind.evidence;

        if details.evidence.is_empty() && self.mode == CurationMode::Assisted {
            details.found = self.search(claims);
        }
        details
    }

    /// Why some of `claims` cannot all be true, and the claims at stake, the least trusted first. A conflict
    /// that lies wholly among them comes before one that they only touch.
    pub fn dispute(&self, claims: &[Claim], rules: &Rules) -> Option<(String, Vec<Claim>)> {
        let mut reasoned = ReasonedGraph::compute(self, rules, RelationScope::Everything);
        let facts: Vec<_> = claims.iter().filter_map(|claim| reasoned.find(claim)?.fact()).collect();

        let closure = reasoned.closure.as_ref()?;
        let disputes = closure.disputes().into_iter().chain(closure.doubts());
        let touched = disputes.filter(|it| it.asserted.iter().any(|fact| facts.contains(fact)));
        let dispute = touched.min_by_key(|it| it.asserted.iter().any(|fact| !facts.contains(fact)))?;

        let why = dispute.explain(rules, |person| reasoned.registry.name(person));
        let mut links: Vec<_> =
            dispute.asserted.into_iter().map(|fact| reasoned.vocabulary.link(fact)).collect();
        links.sort_by_key(|link| {
            reasoned.stated.get(link).map(|it| (it.standing == RelationStanding::Confirmed, it.backing.votes))
        });
        Some((why, links.iter().map(|link| reasoned.claim(link)).collect()))
    }

    /// Refuses a claim whose people or relation are unknown.
    pub fn check_claim(&self, claim: &Claim, rules: &Rules) -> Result<(), DecisionError> {
        self.state.registry.require(&claim.subject)?;
        self.state.registry.require(&claim.object)?;
        rules.find(&claim.relation).map(drop).map_err(|unknown| unknown.to_string())
    }

    fn search(&self, claims: &[Claim]) -> Vec<Span> {
        let registry = &self.state.registry;
        let character = |name: &String| {
            let aliases = registry.aliases().filter(|&(owner, _)| Some(owner) == registry.find(name));
            let aliases = aliases.map(|(_, alias)| alias.to_owned()).collect();
            Character { name: name.clone(), aliases, ..Character::default() }
        };

        let Some(Claim { subject, object, .. }) = claims.first() else { return Vec::new() };
        let words: Vec<&str> = claims.iter().map(|claim| claim.relation.as_str()).collect();
        let query = PassageQuery::about(&[&character(subject), &character(object)], &words.join(" "));
        self.document.passages().rank(&query, PASSAGES_FOUND)
    }
}
