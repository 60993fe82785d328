//! Implicit information extraction: what a text states, what it implies, and in which order it happens.
//! `docs/pipeline.md` numbers the steps.

mod grammar;
mod replies;
#[cfg(test)]
mod tests;
mod timing;
mod validation;

use std::path::Path;

use super::asker::{Asker, Halt, Question, Reading, Unreadable};
use super::prompts::{Prompts, Step};
use crate::error::Result;
use crate::extraction::{Entity, EntityKind, Extraction, Statement, StatementId, Status};
use crate::triplet::{Triplet, folded, same_words};

const ENTITIES: Step = Step { name: "entities", variables: &[] };
const EXPLICIT: Step = Step { name: "explicit", variables: &["entities"] };
const IMPLICIT: Step = Step { name: "implicit", variables: &["entities"] };
const DUPLICATE: Step = Step { name: "duplicate", variables: &["known", "triplet"] };
const CHALLENGE: Step = Step { name: "challenge", variables: &["triplet"] };
const CORRECTION: Step = Step { name: "correction", variables: &["triplet", "reason"] };
const PREMISES: Step = Step { name: "premises", variables: &["known", "triplet"] };
const INFERENCE: Step = Step { name: "inference", variables: &["triplet"] };
const ASPECT: Step = Step { name: "aspect", variables: &["triplets"] };
const TEMPORAL: Step = Step { name: "temporal", variables: &["pairs"] };
const FABRICATE: Step = Step { name: "fabricate", variables: &["entities"] };

pub const STEPS: &[Step] = &[
    ENTITIES, EXPLICIT, IMPLICIT, DUPLICATE, CHALLENGE, CORRECTION, PREMISES, INFERENCE, ASPECT, TEMPORAL,
    FABRICATE,
];

/// The most entities, explicit triplets or implicit triplets taken from one reply.
const MAX_LISTED: usize = 60;

/// The built-in prompts, but for those that `folder` replaces.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    Prompts::load("iie", STEPS, folder)
}

pub async fn extract(asker: &Asker<'_>) -> Result<Extraction, Halt> {
    let mut work = Work { asker, found: Extraction::empty(asker.context.clone()) };
    work.found.failure = work.all_steps().await?.err().map(str::to_owned);
    Ok(work.found)
}

/// One context on its way through the steps.
struct Work<'a> {
    asker: &'a Asker<'a>,
    found: Extraction,
}

impl Work<'_> {
    /// The inner error says why the context is of no use.
    async fn all_steps(&mut self) -> Result<Result<(), &'static str>, Halt> {
        let entities = self.find_entities().await?;
        if !self.find_explicit(&entities).await? {
            return Ok(Err("the model gave no readable list of explicit triplets"));
        }
        let values = [entities.as_str()];
        let question = question(IMPLICIT, &values, grammar::implicit());
        let Some(inferred) = self.ask_list("implicit triplets", question, replies::implicit).await? else {
            return Ok(Err("the model gave no readable list of implicit triplets"));
        };
        for triplet in inferred {
            self.validate(triplet).await?;
        }
        if self.found.triplets.is_empty() {
            return Ok(Err("the model found no triplets"));
        }
        self.add_new_entities();
        self.classify_aspects().await?;
        self.order_events().await?;
        self.fabricate(&entities).await.map(Ok)
    }

    /// Gives their names, as later prompts show them.
    async fn find_entities(&mut self) -> Result<String, Halt> {
        let listed = self
            .ask_list("entities", question(ENTITIES, &[], grammar::entities()), replies::entities)
            .await?;
        for (name, kind) in listed.unwrap_or_default() {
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

    /// Whether the reply could be read.
    async fn find_explicit(&mut self, entities: &str) -> Result<bool, Halt> {
        let values = [entities];
        let question = question(EXPLICIT, &values, grammar::explicit(&self.asker.context.text));
        let Some(stated) = self.ask_list("explicit triplets", question, replies::explicit).await? else {
            return Ok(false);
        };
        for (triplet, snippet) in stated {
            if !self.is_in_text(&snippet) {
                self.warn(format!("{triplet}: its snippet \"{snippet}\" is not in the text"));
            }
            self.add(triplet, Status::Explicit { snippet }, None);
        }
        Ok(true)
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
        &mut self,
        topic: &str,
        question: Question<'_>,
        read: impl Fn(&str) -> Reading<T>,
    ) -> Result<Option<T>, Halt> {
        let reading = self.asker.ask(question, read).await?;
        Ok(reading
            .map_err(|Unreadable { problem, .. }| {
                self.warn(format!("{topic}: no readable reply ({problem})"))
            })
            .ok())
    }

    /// As [`Self::ask`], but the readable part of a list is better than none.
    async fn ask_list<T>(
        &mut self,
        topic: &str,
        question: Question<'_>,
        read: impl Fn(&str) -> Reading<Vec<T>>,
    ) -> Result<Option<Vec<T>>, Halt> {
        let mut list = self.asker.ask(question, read).await?.map_or_else(
            |Unreadable { problem, salvage }| {
                let outcome = if salvage.is_some() {
                    "only part of the reply was readable"
                } else {
                    "no readable reply"
                };
                self.warn(format!("{topic}: {outcome} ({problem})"));
                salvage
            },
            Some,
        );
        if let Some(list) = list.as_mut().filter(|list| list.len() > MAX_LISTED) {
            self.warn(format!("{topic}: only the first {MAX_LISTED} of {} are kept", list.len()));
            list.truncate(MAX_LISTED);
        }
        Ok(list)
    }

    fn add(&mut self, triplet: Triplet, status: Status, corrects: Option<StatementId>) -> StatementId {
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

fn question<'a>(step: Step, values: &'a [&'a str], grammar: String) -> Question<'a> {
    Question { step, values, grammar, sample: 0 }
}

fn numbered(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    (1..).zip(lines).map(|(number, line)| format!("{number}. {line}")).collect::<Vec<_>>().join("\n")
}
