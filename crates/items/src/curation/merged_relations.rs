//! Relations as a person counts them. "Ann is the mother of Bo" and "Bo is the son of Ann" are one:
//! one row, one line in the picture, and one decision.

use foldhash::HashMapExt;
use serde::Serialize;

use super::reasoned_graph::{ReasonedGraph, RelationStanding};
use super::vocabulary::{CurationVocabulary, RelationLink, RelationTerm};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MergedRelation {
    /// Identifies it: the first of its links in order of standing.
    pub link: RelationLink,
    pub standing: RelationStanding,
    /// The most exact word for it in the link's direction, if not the link's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<RelationTerm>,
    /// The most exact word for it in the other direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub back: Option<RelationTerm>,
    /// The other links that a decision on it concerns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<RelationLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub votes: Option<u32>,
    /// Whether a reading proposed it, whatever has become of it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub proposed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<ConflictLevel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ConflictLevel {
    Unusual,
    Conflict,
}

/// The relations, sorted by their pair of people, and which of them each link belongs to.
pub fn gather(reasoned: &mut ReasonedGraph) -> (Vec<MergedRelation>, foldhash::HashMap<RelationLink, usize>) {
    let mut links = reasoned.derived();
    links.extend(reasoned.stated.iter().map(|(link, stated)| (link.clone(), stated.standing)));
    links.sort_by_key(|(link, standing)| (link.pair(), *standing, link.relation.known, link.subject));

    let mut relations = Vec::<MergedRelation>::with_capacity(links.len() / 2);
    let mut places = foldhash::HashMap::with_capacity(links.len());
    for of_pair in links.chunk_by(|a, b| a.0.pair() == b.0.pair()) {
        let first = relations.len();
        for (link, standing) in of_pair {
            if places.contains_key(link) {
                continue;
            }

            let home = relations[first..]
                .iter_mut()
                .position(|merged| merged.take(link, *standing, &mut reasoned.vocabulary));
            let place = home.map(|home| first + home).unwrap_or_else(|| {
                relations.push(MergedRelation::new(link.clone(), *standing));
                relations.len() - 1
            });

            if !matches!(standing, RelationStanding::Inferred | RelationStanding::Likely)
                && let Some(stated) = reasoned.stated.get(link)
            {
                let merged = &mut relations[place];
                merged.votes = merged.votes.max(stated.backing.votes);
                merged.proposed |= stated.is_proposed;
            }
            places.insert(link.clone(), place);
        }
    }

    (relations, places)
}

impl MergedRelation {
    fn new(link: RelationLink, standing: RelationStanding) -> Self {
        Self {
            link,
            standing,
            exact: None,
            back: None,
            also: Vec::new(),
            votes: None,
            proposed: false,
            trouble: None,
        }
    }

    /// Takes `link` in if it tells of the same bond, or is a proposal that a confirmation has settled.
    fn take(
        &mut self,
        link: &RelationLink,
        standing: RelationStanding,
        vocabulary: &mut CurationVocabulary,
    ) -> bool {
        use RelationStanding::{Confirmed, Inferred, Proposed};
        let fits = self.standing == standing
            || matches!((self.standing, standing), (Confirmed | Proposed, Proposed | Inferred));
        if !fits {
            return false;
        }

        if !vocabulary.is_same_relationship(&self.link, link) {
            return (self.standing, standing) == (Confirmed, Proposed)
                && vocabulary.entails(&self.link, link);
        }

        let is_forward = link.subject == self.link.subject;
        let word = if is_forward { &mut self.exact } else { &mut self.back };
        let so_far = word.as_ref().or(is_forward.then_some(&self.link.relation));
        match so_far.map(|word| RelationLink { relation: word.clone(), ..link.clone() }) {
            Some(so_far) if vocabulary.entails(&so_far, link) => {}
            // "Son" and "daughter" are rivals, and each needs a decision of its own.
            Some(so_far) if !vocabulary.entails(link, &so_far) => return false,
            _ => *word = Some(link.relation.clone()),
        }

        if standing != Inferred || self.standing == Inferred {
            self.also.push(link.clone());
        }
        true
    }
}
