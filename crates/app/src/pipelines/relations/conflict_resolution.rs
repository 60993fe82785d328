//! Putting conflicts back to the model as multiple-choice questions.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_items::extraction::Context;
use tacit_items::graph;
use tacit_items::graph::{Character, Claim, ConflictAnswer, Span};
use tacit_reasoner::{Fact, Rules};

use super::completion::ClaimSet;
use super::document_index::{DocumentIndex, EvidenceSearch};
use super::evidence::EvidenceByFact;
use super::{CONFLICT, DocumentExtractor, grammar, off_thread, prompts, replies};
use crate::model_calls::{Caller, ModelQuery, UsageEstimate};
use crate::pipelines::context_caller::{StepQuery, StopReason};
use crate::pipelines::reply_cleanup::without_sign_off;

/// Of a longer chain of claims, only the least supported are questioned.
const MAX_DOUBTED: usize = 4;
/// Shared among the claims, and few enough for the smallest model.
const MAX_PASSAGES: usize = 6;
/// What the passages, the options and the conflict are taken to come to on average, and the reply.
const USUAL_PART_TOKENS: usize = 120;
const CHOICE_TOKENS: u64 = 4;

/// A conflict that arose outside a run.
pub struct StandaloneConflict<'a> {
    pub document: &'a Context,
    pub cast: &'a [Character],
    pub rules: &'a Rules,
    /// Why the claims cannot all be true.
    pub why: &'a str,
    /// The asserted ones, the least trusted first.
    pub claims: &'a [Claim],
}

/// A question, ready to be asked. Each option gives up one of the doubted claims and asserts the others, so
/// with two claims it is the one or the other.
struct ConflictPrompt {
    why: String,
    /// In the order of the options that give them up.
    doubted: Vec<DisputedClaim>,
    passages: Vec<Span>,
    quoted: String,
}

struct DisputedClaim {
    claim: Claim,
    sentence: String,
    evidence: Vec<Span>,
}

/// Of a usual question for [`ask_about_conflict`]. They differ little, as each quotes a few passages.
pub fn estimate_conflict() -> UsageEstimate {
    static USUAL: LazyLock<UsageEstimate> = LazyLock::new(|| {
        let filler = "word".repeat(USUAL_PART_TOKENS);
        let values = ["text", "options", "conflict"].map(|variable| (variable, filler.as_str())).into();
        let messages = prompts(None).and_then(|prompts| prompts.messages(CONFLICT, &values));
        UsageEstimate::for_call(&messages.unwrap_or_default(), CHOICE_TOKENS)
    });
    *USUAL
}

/// Asks about one conflict as a run would, with the built-in prompt and passages ranked by their words.
pub async fn ask_about_conflict(
    caller: &Caller,
    disagreement: StandaloneConflict<'_>,
) -> Result<graph::ConflictQuestion> {
    let StandaloneConflict { document, cast, rules, why, claims } = disagreement;
    let mut doubted = Vec::new();
    let mut searches = Vec::new();
    for claim in claims.iter().take(MAX_DOUBTED) {
        let relation = rules.find(&claim.relation).map_err(Error::invalid)?;
        let [subject, object] = [&claim.subject, &claim.object].map(|name| {
            let listed = cast.iter().find(|character| character.name == *name).cloned();
            listed.unwrap_or_else(|| Character { name: name.clone(), ..Character::default() })
        });
        let sentence = rules.sentence(&claim.subject, relation, &claim.object);
        doubted.push(DisputedClaim { claim: claim.clone(), sentence, evidence: Vec::new() });
        searches.push(EvidenceSearch::new([&subject, &object], relation, rules, &[]));
    }

    let index = DocumentIndex::open(document.text.clone()).await?;
    doubted.iter_mut().zip(index.search(searches).await?).for_each(|(it, found)| it.evidence = found);

    let prompt = ConflictPrompt::new(why, doubted, &index, 0);
    let count = prompt.doubted.len();
    let options = prompt.written_options();
    let values = CONFLICT.values(&[&prompt.quoted, &options, why], document);
    let query = ModelQuery {
        messages: prompts(None)?.messages(CONFLICT, &values)?,
        grammar: grammar::choice(count),
        sample: 0,
    };
    let answer = caller.ask(query, |reply| replies::choice(&without_sign_off(reply), count)).await?;
    Ok(prompt.answered(answer.reading.unwrap_or(ConflictAnswer::Unreadable)))
}

impl DocumentExtractor<'_> {
    /// Asks in rounds until no conflict is left that has not been asked about, or the bound is reached.
    pub async fn resolve_conflicts(
        &self,
        held: &mut ClaimSet,
        evidence: &EvidenceByFact,
    ) -> Result<Vec<graph::ConflictQuestion>, StopReason> {
        let mut questions = Vec::new();
        let mut asked = BTreeSet::<Vec<Fact>>::new();
        while let room @ 1.. = self.plan.settings.max_questions - questions.len() {
            let now = held.clone();
            let so_far = asked.clone();
            let conflicts = off_thread(move || now.open_conflicts(&so_far, room)).await?;
            if conflicts.is_empty() {
                break;
            }
            let mut round = Vec::new();
            for conflict in &conflicts {
                let doubted = conflict.facts.iter().take(MAX_DOUBTED).map(|&fact| DisputedClaim {
                    claim: held.claim(fact),
                    sentence: held.rules.sentence(
                        held.cast.name(fact.subject),
                        fact.relation,
                        held.cast.name(fact.object),
                    ),
                    evidence: evidence.get(&fact).cloned().unwrap_or_default(),
                });
                round.push(self.put(ConflictPrompt::new(
                    &conflict.why,
                    doubted.collect(),
                    &self.index,
                    self.plan.settings.seed,
                )));
            }
            for (conflict, mut question) in conflicts.into_iter().zip(self.asker.caller().all(round).await?) {
                let is_lost = |fact: &Fact| question.rejected.contains(&held.claim(*fact));
                let lost: Vec<Fact> = conflict.facts.iter().copied().filter(is_lost).collect();
                question.rejected = held.reject(&lost).into_iter().map(|fact| held.claim(fact)).collect();
                if let ([fact], ConflictAnswer::Option(_)) = (&conflict.facts[..], question.answer) {
                    held.uphold(*fact);
                }
                questions.push(question);
                asked.insert(conflict.facts);
            }
        }
        Ok(questions)
    }

    async fn put(&self, prompt: ConflictPrompt) -> Result<graph::ConflictQuestion, StopReason> {
        let count = prompt.doubted.len();
        let options = prompt.written_options();
        let values = [&*prompt.quoted, &options, &prompt.why];
        let question =
            StepQuery { step: CONFLICT, values: &values, grammar: grammar::choice(count), sample: 0 };
        let reading =
            self.asker.ask(question, without_sign_off, |reply| replies::choice(reply, count)).await?;
        Ok(prompt.answered(reading.unwrap_or(ConflictAnswer::Unreadable)))
    }
}

impl ConflictPrompt {
    fn new(why: &str, mut doubted: Vec<DisputedClaim>, index: &DocumentIndex, seed: u64) -> Self {
        // Sorted first, so that the order says nothing of the votes.
        doubted.sort_by(|a, b| a.claim.cmp(&b.claim));
        Seeded::new(seed, why).shuffle(&mut doubted);
        let each = MAX_PASSAGES / doubted.len().max(1);
        let best: Vec<Span> = doubted.iter().flat_map(|it| it.evidence.iter().take(each)).copied().collect();
        let (passages, quoted) = index.quote(&best);
        Self { why: why.to_owned(), doubted, passages, quoted }
    }

    /// A claim that is impossible by itself is the only option.
    fn options(&self) -> Vec<Vec<&DisputedClaim>> {
        let count = self.doubted.len();
        let kept = |lost: usize| (0..count).filter(move |&place| place != lost || count == 1);
        (0..count).map(|lost| kept(lost).map(|place| &self.doubted[place]).collect()).collect()
    }

    fn written_options(&self) -> String {
        let said = |option: Vec<&DisputedClaim>| {
            option.iter().map(|it| &*it.sentence).collect::<Vec<_>>().join(", and ")
        };
        let last = if self.doubted.len() == 2 { "Neither" } else { "None of these" };
        let options = self.options().into_iter().map(said).chain([last.to_owned()]);
        (1..).zip(options).map(|(number, it)| format!("{number}. {it}.")).collect::<Vec<_>>().join("\n")
    }

    fn answered(self, answer: ConflictAnswer) -> graph::ConflictQuestion {
        let claims = |option: Vec<&DisputedClaim>| option.iter().map(|it| it.claim.clone()).collect();
        let options: Vec<Vec<Claim>> = self.options().into_iter().map(claims).collect();
        let is_lost = |claim: &Claim| match answer {
            ConflictAnswer::Option(chosen) => !options[chosen].contains(claim),
            ConflictAnswer::Neither => true,
            ConflictAnswer::Unreadable => false,
        };
        let rejected = self.doubted.into_iter().map(|it| it.claim).filter(is_lost).collect();
        graph::ConflictQuestion { conflict: self.why, options, passages: self.passages, answer, rejected }
    }
}
