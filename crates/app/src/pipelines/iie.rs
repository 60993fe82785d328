//! Implicit information extraction: what a text states, what it implies, and in which order it happens.
//! `docs/reference/pipeline.md` numbers the steps.

mod grammar;
mod replies;
#[cfg(test)]
mod tests;
mod timing;
mod validation;

use std::path::Path;

use futures_util::future::{try_join, try_join3};
use tacit_base::error::Result;
use tacit_items::extraction::{
    Context, Entity, EntityKind, Extraction, Statement, StatementId, StatementStatus,
};
use tacit_items::triplet::{Triplet, folded, same_words};
use tacit_llm::estimate_tokens;

use self::replies::remarks;
use super::context_caller::{ContextCaller, ReplyParseResult, StepQuery, StopReason, UnreadableReply};
use super::prompts::{PromptStep, Prompts};
use super::reply_cleanup::without_sign_off;
use crate::model_calls::UsageEstimate;

const ENTITIES: PromptStep = PromptStep { name: "entities", variables: &[] };
const EXPLICIT: PromptStep = PromptStep { name: "explicit", variables: &["entities"] };
const IMPLICIT: PromptStep = PromptStep { name: "implicit", variables: &["entities"] };
const DUPLICATE: PromptStep = PromptStep { name: "duplicate", variables: &["known", "triplet"] };
const CHALLENGE: PromptStep = PromptStep { name: "challenge", variables: &["triplet"] };
const CORRECTION: PromptStep = PromptStep { name: "correction", variables: &["triplet", "reason"] };
const PREMISES: PromptStep = PromptStep { name: "premises", variables: &["known", "triplet"] };
const INFERENCE: PromptStep = PromptStep { name: "inference", variables: &["triplet"] };
const ASPECT: PromptStep = PromptStep { name: "aspect", variables: &["triplets"] };
const TEMPORAL: PromptStep = PromptStep { name: "temporal", variables: &["pairs"] };
const FABRICATE: PromptStep = PromptStep { name: "fabricate", variables: &["entities"] };

pub const STEPS: &[PromptStep] = &[
    ENTITIES, EXPLICIT, IMPLICIT, DUPLICATE, CHALLENGE, CORRECTION, PREMISES, INFERENCE, ASPECT, TEMPORAL,
    FABRICATE,
];

/// The most entities, explicit triplets or implicit triplets taken from one reply.
const MAX_LISTED: usize = 60;

/// The built-in prompts, but for those that `folder` replaces.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    Prompts::load("iie", STEPS, folder)
}

/// For a model that finds as many triplets as `docs/reference/models.md` says, and keeps three inferences in four.
pub fn estimate(prompts: &Prompts, context: &Context) -> UsageEstimate {
    let tokens = estimate_tokens(&context.text);
    let explicit = (tokens as usize / 6).clamp(2, MAX_LISTED);
    let implicit = (4 + explicit).min(MAX_LISTED);
    let discarded = implicit / 4;
    let judged = implicit + discarded / 2;
    let validated = implicit - discarded / 2;
    let events = ((explicit + validated) / 2).min(timing::MAX_EVENTS);
    let calls = [
        (ENTITIES, 1),
        (EXPLICIT, 1),
        (IMPLICIT, 1),
        (DUPLICATE, judged),
        (CHALLENGE, judged + 1),
        (CORRECTION, discarded),
        (PREMISES, validated),
        (INFERENCE, validated),
        (ASPECT, (explicit + validated).div_ceil(timing::BATCH)),
        (TEMPORAL, 2 * (events * (events - 1) / 2).div_ceil(timing::BATCH)),
        (FABRICATE, 1),
    ];
    calls.into_iter().map(|(step, count)| prompts.estimate(step, tokens).times(count)).sum()
}

pub async fn extract(asker: &ContextCaller<'_>) -> Result<Extraction, StopReason> {
    let mut work = ContextExtractor { asker, found: Extraction::empty(asker.context.clone()) };
    work.found.failure = work.all_steps().await?.err().map(str::to_owned);
    Ok(work.found)
}

const NO_TRIPLETS: &str = "the model found no triplets";

/// One context on its way through the steps.
struct ContextExtractor<'a> {
    asker: &'a ContextCaller<'a>,
    found: Extraction,
}

/// An answer, with the warnings that came of asking. They join the extraction in the order of the steps,
/// whichever reply came first.
struct AnswerWithWarnings<T> {
    answer: Option<T>,
    warnings: Vec<String>,
}

impl ContextExtractor<'_> {
    /// The inner error says why the context is of no use.
    async fn all_steps(&mut self) -> Result<Result<(), &'static str>, StopReason> {
        let entities = self.find_entities().await?;
        let values = [entities.as_str()];
        let explicit = question(EXPLICIT, &values, grammar::explicit(&self.asker.context.text));
        let (stated, inferred) = try_join(
            self.ask_list("explicit triplets", explicit, replies::explicit),
            self.ask_list(
                "implicit triplets",
                question(IMPLICIT, &values, grammar::implicit()),
                replies::implicit,
            ),
        )
        .await?;

        let Some(stated) = self.note(stated) else {
            return Ok(Err("the model gave no readable list of explicit triplets"));
        };
        self.add_explicit(stated);

        let Some(inferred) = self.note(inferred) else {
            return Ok(Err("the model gave no readable list of implicit triplets"));
        };
        // One by one, as each is compared with those that were kept before it.
        for triplet in inferred {
            self.validate(triplet).await?;
        }

        if self.found.triplets.is_empty() {
            if self.asker.reads_literally {
                return Ok(Err(NO_TRIPLETS));
            }
            // "None" is an answer, which asking again would only repeat.
            self.warn(NO_TRIPLETS.to_owned());
            return Ok(Ok(()));
        }
        self.add_new_entities();
        let (grounds, aspects, fabricated) =
            try_join3(self.ask_grounds(), self.ask_aspects(), self.fabricate(&entities)).await?;
        self.add_grounds(grounds);
        self.add_aspects(aspects);

        self.order_events().await?;
        self.found.fabricated = self.note(fabricated).into_iter().collect();
        Ok(Ok(()))
    }

    /// Gives their names, as later prompts show them.
    async fn find_entities(&mut self) -> Result<String, StopReason> {
        let listed = self
            .ask_list("entities", question(ENTITIES, &[], grammar::entities()), replies::entities)
            .await?;
        for (name, kind) in self.note(listed).unwrap_or_default() {
            let kind = kind.unwrap_or_else(|word| {
                self.warn(format!(
                    "entities: \"{name}\" has the unknown type \"{word}\", and counts as miscellaneous"
                ));
                EntityKind::Miscellaneous
            });
            self.found.entities.push(Entity { name, kind });
        }
        Ok(self.found.entities.iter().map(|entity| entity.name.as_str()).collect::<Vec<_>>().join("; "))
    }

    fn add_explicit(&mut self, stated: Vec<(Triplet, String)>) {
        for (triplet, snippet) in stated {
            if !self.is_in_text(&snippet) {
                self.warn(format!("{triplet}: its snippet \"{snippet}\" is not in the text"));
            }
            self.add(triplet, StatementStatus::Explicit { snippet }, None);
        }
    }

    fn add_new_entities(&mut self) {
        let Extraction { entities, triplets, .. } = &mut self.found;
        let asserted = triplets.iter().filter(|statement| statement.is_asserted());
        for name in asserted.flat_map(|statement| statement.triplet.names()) {
            if !entities.iter().any(|entity| same_words(&entity.name, name)) {
                entities.push(Entity { name: name.to_owned(), kind: EntityKind::Miscellaneous });
            }
        }
    }

    /// The answer, if any attempt could be read. Otherwise a warning says why not.
    async fn ask<T>(
        &self,
        topic: &str,
        question: StepQuery<'_>,
        read: impl Fn(&str) -> ReplyParseResult<T>,
    ) -> Result<AnswerWithWarnings<T>, StopReason> {
        Ok(match self.ask_without_remarks(question, read).await? {
            Ok(answer) => AnswerWithWarnings { answer: Some(answer), warnings: Vec::new() },
            Err(UnreadableReply { problem, .. }) => AnswerWithWarnings {
                answer: None,
                warnings: vec![format!("{topic}: no readable reply ({problem})")],
            },
        })
    }

    /// As [`Self::ask`], but the readable part of a list is better than none.
    async fn ask_list<T>(
        &self,
        topic: &str,
        question: StepQuery<'_>,
        read: impl Fn(&str) -> ReplyParseResult<Vec<T>>,
    ) -> Result<AnswerWithWarnings<Vec<T>>, StopReason> {
        let mut warnings = Vec::new();
        let mut list = self.ask_without_remarks(question, read).await?.map_or_else(
            |UnreadableReply { problem, salvage }| {
                let outcome = if salvage.is_some() {
                    "only part of the reply was readable"
                } else {
                    "no readable reply"
                };
                warnings.push(format!("{topic}: {outcome} ({problem})"));
                salvage
            },
            Some,
        );
        if let Some(list) = list.as_mut().filter(|list| list.len() > MAX_LISTED) {
            warnings.push(format!("{topic}: only the first {MAX_LISTED} of {} are kept", list.len()));
            list.truncate(MAX_LISTED);
        }
        Ok(AnswerWithWarnings { answer: list, warnings })
    }

    async fn ask_without_remarks<T>(
        &self,
        question: StepQuery<'_>,
        read: impl Fn(&str) -> ReplyParseResult<T>,
    ) -> Result<ReplyParseResult<T>, StopReason> {
        let step = question.step;
        let without_remarks = |reply: &str| match step {
            ENTITIES => remarks::out_of_entities(reply, |name| self.is_in_text(name)),
            EXPLICIT | IMPLICIT | CORRECTION | FABRICATE => remarks::out_of_triplets(reply),
            CHALLENGE => remarks::out_of_verdict(reply),
            ASPECT => {
                remarks::out_of_aspects(reply, |words| self.is_in_text(words), |words| self.is_time(words))
            }
            _ => without_sign_off(reply),
        };
        self.asker.ask(question, without_remarks, read).await
    }

    fn note<T>(&mut self, heard: AnswerWithWarnings<T>) -> Option<T> {
        self.found.warnings.extend(heard.warnings);
        heard.answer
    }

    fn add(
        &mut self,
        triplet: Triplet,
        status: StatementStatus,
        corrects: Option<StatementId>,
    ) -> StatementId {
        let id = self.found.triplets.len() as StatementId + 1;
        self.found.triplets.push(Statement {
            id,
            triplet,
            status,
            corrects,
            aspect: None,
            time_reference: None,
        });
        id
    }

    fn warn(&mut self, warning: String) {
        self.found.warnings.push(warning);
    }

    fn is_in_text(&self, words: &str) -> bool {
        let words = folded(words.trim_end_matches(['.', ',']));
        !words.is_empty() && folded(&self.asker.context.text).contains(&words)
    }
}

fn question<'a>(step: PromptStep, values: &'a [&'a str], grammar: String) -> StepQuery<'a> {
    StepQuery { step, values, grammar, sample: 0 }
}

fn numbered(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    (1..).zip(lines).map(|(number, line)| format!("{number}. {line}")).collect::<Vec<_>>().join("\n")
}
