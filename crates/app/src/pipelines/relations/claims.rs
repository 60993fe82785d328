//! The relations that a model reads in a document, by vote.

use std::collections::{BTreeMap, BTreeSet};

use tacit_base::text::words::{counted, listed};
use tacit_items::graph::{Method, Span};
use tacit_reasoner::{Fact, Person, Rules};

use super::characters::DocumentCharacters;
use super::document_index::Chunk;
use super::replies::{AllowedNames, ParsedRelations};
use super::sampling::ChunkSamples;
use super::{DocumentError, DocumentExtractor, RELATIONS, REVIEW, grammar};
use crate::pipelines::context_caller::{ReplyParseResult, StepQuery, StopReason, UnreadableReply};
use crate::pipelines::reply_cleanup::without_sign_off;

pub type Claims = BTreeMap<Fact, Support>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Support {
    /// In the piece where it had most.
    pub votes: u32,
    /// Those in which it had enough.
    pub pieces: Vec<Span>,
}

impl DocumentExtractor<'_> {
    pub async fn find_claims(
        &self,
        pieces: &[Chunk],
        cast: &DocumentCharacters,
        warnings: &mut Vec<String>,
    ) -> Result<Claims, DocumentError> {
        let heard = self.sample("relations", pieces, |piece, n| self.read(piece, n, cast), warnings).await?;
        let strays: BTreeSet<&str> =
            heard.iter().flat_map(|it| &it.samples).flat_map(|it| &it.strays).map(String::as_str).collect();
        if !strays.is_empty() {
            warnings.push(format!(
                "Left out {} that did not join two of the characters by a known relation: {}.",
                counted(strays.len(), "line"),
                listed(strays.iter().map(|line| format!("\"{line}\"")))
            ));
        }
        let rules = (self.plan.method == Method::Symbolic).then_some(&*self.plan.rules);
        Ok(vote_on_claims(&heard, self.plan.settings.threshold, rules))
    }

    async fn read(
        &self,
        piece: Chunk,
        sample: u32,
        cast: &DocumentCharacters,
    ) -> Result<ReplyParseResult<ParsedRelations>, StopReason> {
        let present = cast.present_in(piece.span);
        let vocabulary = &self.plan.vocabulary;
        if present.len() < 2 {
            return Ok(Ok(ParsedRelations::default()));
        }
        let names: Vec<&str> = present.iter().map(|&person| cast.name(person)).collect();
        let grammar = grammar::relations(&names, vocabulary);
        let characters = introduced(&present, cast);
        let allowed = AllowedNames::new(&cast.characters, &present, vocabulary).with_narrator(cast.narrator);
        let values = [&*piece.text, &characters, vocabulary.listing()];
        let question = StepQuery { step: RELATIONS, values: &values, grammar: grammar.clone(), sample };
        let first = match self.asker.ask(question, without_sign_off, |reply| allowed.read(reply)).await? {
            Ok(first) if self.plan.method == Method::SelfReflection => first,
            reading => return Ok(reading),
        };

        let line = |fact: &Fact| {
            [cast.name(fact.subject), vocabulary.phrase(fact.relation), cast.name(fact.object)].join(" | ")
        };
        let lines: Vec<String> = first.facts.iter().map(line).collect();
        let draft = if lines.is_empty() { "none".to_owned() } else { lines.join("\n") };
        let values = [&*piece.text, &characters, vocabulary.listing(), &draft];
        let question = StepQuery { step: REVIEW, values: &values, grammar, sample };
        Ok(self.asker.ask(question, without_sign_off, |reply| allowed.read(reply)).await?.map_err(
            |unreadable| UnreadableReply {
                problem: format!("its review failed, so the first answer stands ({})", unreadable.problem),
                salvage: Some(first),
            },
        ))
    }
}

/// The facts that `threshold` samples of one piece give. With `rules`, a sample that says "Ann is Bo's mother"
/// also votes for another's "Bo is Ann's child".
pub fn vote_on_claims(
    heard: &[ChunkSamples<ParsedRelations>],
    threshold: u32,
    rules: Option<&Rules>,
) -> Claims {
    let mut claims = Claims::new();
    for ChunkSamples { piece, samples } in heard {
        for &fact in samples.iter().flat_map(|sample| &sample.facts).collect::<BTreeSet<_>>() {
            let backs = |&said: &Fact| said == fact || rules.is_some_and(|rules| implies(rules, said, fact));
            let votes = samples.iter().filter(|sample| sample.facts.iter().any(backs)).count() as u32;
            if votes >= threshold {
                let support = claims.entry(fact).or_default();
                support.votes = support.votes.max(votes);
                support.pieces.push(*piece);
            }
        }
    }
    claims
}

/// Whether `given` by itself makes `other` true.
pub fn implies(rules: &Rules, given: Fact, other: Fact) -> bool {
    let people = (given.subject, given.object);
    (people == (other.subject, other.object) && rules.implies(given.relation, other.relation))
        || (people == (other.object, other.subject) && rules.implies_back(given.relation, other.relation))
}

fn introduced(present: &[Person], cast: &DocumentCharacters) -> String {
    let line = |&person: &Person| match &cast.character(person).aliases[..] {
        [] => cast.name(person).to_owned(),
        aliases => format!("{} (also {})", cast.name(person), aliases.join(", ")),
    };
    present.iter().map(line).collect::<Vec<_>>().join("\n")
}
