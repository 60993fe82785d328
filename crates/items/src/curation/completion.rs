//! A decision as a person gave it, checked against the graph and filled in to be stored.

use std::collections::BTreeSet;

use tacit_base::text::same_name::tidy;
use tacit_reasoner::Rules;

use super::evidence::{ClaimEvidence, ClaimWithEvidence};
use super::limits::MAX_NAME_CHARS;
use super::reasoned_graph::ReasonedGraph;
use super::state::CurationState;
use super::vocabulary::{CurationVocabulary, RelationLink};
use super::{CurationDecision, CurationDocument, DecisionError};
use crate::graph::{Claim, Span};

impl CurationDecision {
    /// As it is stored: names tidy and found in the text, and relations as the rules spell them.
    pub(super) fn completed(
        mut self,
        state: &CurationState,
        document: &CurationDocument,
        rules: &Rules,
    ) -> Result<Self, DecisionError> {
        let registry = &state.registry;
        match &mut self {
            // To give a character the name of another is to say that they are one.
            Self::Add { name, character: Some(character), .. }
                if let Some(owner) =
                    registry.find(name).filter(|&owner| Some(owner) != registry.find(character)) =>
            {
                let name = tidy(name);
                let into = character.clone();
                if !registry.is_alias(&name) {
                    return Ok(Self::Merge { characters: vec![name], into });
                }
                return Ok(Self::Split {
                    character: registry.name(owner).to_owned(),
                    into,
                    mentions: Vec::new(),
                    aliases: vec![name],
                    relations: Vec::new(),
                    rest: None,
                    backing: Vec::new(),
                });
            }
            Self::Add { name, mentions, .. } | Self::Rename { name, mentions, .. } => {
                check_name(name)?;
                *mentions = document.find(name);
            }
            Self::Mark { character, mentions } => {
                check_name(character)?;
                check_spans(mentions.iter(), document)?;
                if mentions.iter().any(|span| span.end - span.start > MAX_NAME_CHARS) {
                    return Err(format!("a mention has at most {MAX_NAME_CHARS} letters. Select less."));
                }
            }
            // A page that has not seen a merge would take out somebody whom it never meant.
            Self::Reject { characters }
                if let Some(alias) = characters.iter().find(|it| registry.is_alias(it)) =>
            {
                let owner = registry.name(registry.require(alias)?);
                return Err(format!(
                    "{} is a name of {owner}. Reject {owner}, or remove that name.",
                    tidy(alias)
                ));
            }
            Self::Unmark { mentions } if mentions.is_empty() => return Err("choose a mention first.".into()),
            Self::Unmark { mentions } => check_spans(mentions.iter(), document)?,
            Self::Split { into, rest, mentions, aliases, relations, backing, .. } => {
                if mentions.is_empty()
                    && aliases.is_empty()
                    && relations.is_empty()
                    && !registry.is_alias(into)
                {
                    return Err("choose the mentions, names or relations that are the other person's.".into());
                }
                rest.iter_mut().chain([into]).try_for_each(check_name)?;
                check_spans(mentions.iter(), document)?;
                *backing = ClaimWithEvidence::of_moved(relations, state, rules);
            }
            Self::Judge { retract, reject, confirm, evidence, backing } => {
                check_spans(evidence.iter(), document)?;
                *backing = complete_judgement(retract, reject, confirm, state, rules)?;
            }
            Self::Accept { characters }
            | Self::Reject { characters }
            | Self::Merge { characters, .. }
            | Self::KeepApart { characters }
                if characters.is_empty() =>
            {
                return Err("choose a character first.".into());
            }
            _ => {}
        }
        Ok(self)
    }
}

/// Spells the relations as the rules do, and gives the evidence that goes with them.
fn complete_judgement(
    retract: &mut [Claim],
    reject: &mut Vec<Claim>,
    confirm: &mut [Claim],
    state: &CurationState,
    rules: &Rules,
) -> Result<Vec<ClaimWithEvidence>, DecisionError> {
    if retract.is_empty() && reject.is_empty() && confirm.is_empty() {
        return Err("choose a relation first.".into());
    }

    let registry = &state.registry;
    let named = confirm.iter().flat_map(|claim| [&claim.subject, &claim.object]);
    if let Some(out) = named.filter_map(|name| registry.find(name)).find(|&it| !registry.is_present(it)) {
        return Err(format!("{} was rejected as a character. Accept them first.", registry.name(out)));
    }

    let mut vocabulary = CurationVocabulary::new(rules);
    let mut link = |claim: &Claim| {
        let subject = registry.require(&claim.subject)?;
        let object = registry.require(&claim.object)?;
        Ok::<_, DecisionError>(RelationLink {
            subject,
            object,
            relation: vocabulary.word(&claim.relation.as_str().into()),
        })
    };
    let corrects = match (&reject[..], &confirm[..]) {
        ([old, ..], [new]) => Some((link(old)?, link(new)?)),
        _ => None,
    };
    let inherited = ClaimWithEvidence::of_correction(&[&reject[..], retract].concat(), confirm, state, rules);

    // To correct "brother" to "sister" says nothing against what the other is in return.
    if corrects.is_some_and(|(old, new)| {
        old.pair() == new.pair() && old.subject == new.subject && vocabulary.is_same_relationship(&old, &new)
    }) {
        let subject = reject[0].subject.clone();
        reject.retain(|claim| claim.subject == subject);
    }

    let mut backing = ClaimWithEvidence::as_proposed(&[&confirm[..], reject].concat(), state, rules);
    backing.extend(inherited);

    // A relation that the rules lack can still be turned down, if a reading proposed it.
    for (claims, may_be_stated) in [(confirm, false), (&mut reject[..], true), (retract, true)] {
        for claim in claims {
            match rules.find(&claim.relation) {
                Ok(relation) => claim.relation = rules.name(relation).to_owned(),
                Err(_) if may_be_stated && state.has_word(&claim.relation) => {}
                Err(unknown) => return Err(unknown.to_string()),
            }
        }
    }
    Ok(backing)
}

fn check_name(name: &mut String) -> Result<(), DecisionError> {
    *name = tidy(name);
    match name.chars().count() {
        0 => Err("enter a name.".into()),
        1..=MAX_NAME_CHARS => Ok(()),
        _ => Err(format!("a name has at most {MAX_NAME_CHARS} letters. Shorten it.")),
    }
}

fn check_spans<'a>(
    mut spans: impl Iterator<Item = &'a Span>,
    document: &CurationDocument,
) -> Result<(), DecisionError> {
    match spans.find(|&&span| !document.contains(span)) {
        Some(Span { start, end }) => Err(format!("the text has no stretch from {start} to {end}.")),
        None => Ok(()),
    }
}

impl ClaimWithEvidence {
    /// What readings gave for each of `claims`. A passage that a person cites stays with the relation anyway.
    fn as_proposed(claims: &[Claim], state: &CurationState, rules: &Rules) -> Vec<Self> {
        let mut reasoned = ReasonedGraph::around(claims, state, rules);
        let backed = |claim: &Claim| {
            let link = reasoned.find(claim)?;
            Self::new(claim, reasoned.stated.get(&link)?.backing.clone())
        };
        claims.iter().filter_map(backed).collect()
    }

    /// All that stands behind each of `claims`, which go to another character.
    fn of_moved(claims: &[Claim], state: &CurationState, rules: &Rules) -> Vec<Self> {
        let mut reasoned = ReasonedGraph::around(claims, state, rules);
        claims.iter().filter_map(|it| Self::inherited(it, std::slice::from_ref(it), &mut reasoned)).collect()
    }

    /// A decision is a correction if it gives up relations of one pair of people, and confirms one relation
    /// of either of them in their place.
    fn of_correction(
        given_up: &[Claim],
        confirmed: &[Claim],
        state: &CurationState,
        rules: &Rules,
    ) -> Option<Self> {
        let people =
            |it: &Claim| BTreeSet::from([&it.subject, &it.object].map(|name| state.registry.find(name)));
        let ([new], Some(pair)) = (confirmed, given_up.first().map(people)) else { return None };
        if pair.is_disjoint(&people(new)) || given_up.iter().any(|old| people(old) != pair) {
            return None;
        }
        Self::inherited(new, given_up, &mut ReasonedGraph::around(given_up, state, rules))
    }

    fn inherited(new: &Claim, old: &[Claim], reasoned: &mut ReasonedGraph) -> Option<Self> {
        let mut backing = ClaimEvidence::default();
        for claim in old {
            if let Some(stated) = reasoned.find(claim).and_then(|link| reasoned.stated.get(&link)) {
                backing.absorb(&stated.whole_backing());
            }
        }
        Self::new(new, backing)
    }

    fn new(claim: &Claim, backing: ClaimEvidence) -> Option<Self> {
        (backing != ClaimEvidence::default()).then(|| Self { claim: claim.clone(), backing })
    }
}
