//! Settling how a run is to go, and what it is likely to use.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use tacit_base::error::{Error, Result};
use tacit_base::text::words::{grouped, one_line, quoted};
use tacit_items::extraction::Context;
use tacit_items::graph::{Character, Graph, GraphRunSettings, Method};
use tacit_items::retrieval;
use tacit_llm::ModelConfig;

use super::vocabulary::RelationPhrases;
use super::{CHARACTERS, NARRATOR, RELATIONS, REVIEW, document_index, replies, rules_of};
use crate::model_calls::embedding::LEXICAL;
use crate::model_calls::{UsageEstimate, embedding};
use crate::pipelines::{PromptStep, Prompts, RunName};

pub const SAMPLES: RangeInclusive<u32> = 1..=50;
pub const MAX_QUESTIONS: usize = 10_000;
const PIECE_TOKENS: RangeInclusive<usize> = 100..=1_000_000;
/// Finding the aliases among them takes time that grows with the square of their number.
pub const MAX_CHARACTER_NAMES: usize = 3000;
/// Room for the instructions, the relations, the cast and the reply.
const TOKENS_BESIDE_A_PIECE: usize = 4000;
/// Given more at once, even a model with room for it lists less of what is there.
const USUAL_PIECE_TOKENS: RangeInclusive<usize> = 600..=3000;
/// What the lists of a piece are taken to come to.
const NAMES_TOKENS: u64 = 60;
const FACTS_TOKENS: u64 = 150;

/// What a user has asked for. The rest follows from the method and the model.
#[derive(Default)]
pub struct RelationsOptions {
    pub method: Method,
    pub samples: Option<u32>,
    pub threshold: Option<u32>,
    pub piece_tokens: Option<usize>,
    pub max_questions: Option<usize>,
    pub retrieval: Option<String>,
    pub seed: u64,
    /// The text of a rule base.
    pub rules: Option<String>,
    pub casts: BTreeMap<String, Vec<Character>>,
}

/// The defaults of the symbolic method.
pub fn settings_for(model: &ModelConfig) -> GraphRunSettings {
    let room = model.context_tokens.saturating_sub(TOKENS_BESIDE_A_PIECE);
    GraphRunSettings {
        samples: 5,
        threshold: 2,
        piece_tokens: room.clamp(*USUAL_PIECE_TOKENS.start(), *USUAL_PIECE_TOKENS.end()),
        max_questions: if model.is_embedded() { 10 } else { 200 },
        // Whoever has not asked for a model in this process gets no download.
        retrieval: if model.is_embedded() { embedding::MINI_LM } else { LEXICAL }.to_owned(),
        seed: 0,
        rules: None,
        casts: BTreeMap::new(),
    }
}

/// The runs that compare methods on one file get names that tell them apart.
pub fn named_after(source: &str, method: Method) -> RunName {
    RunName::After(match method {
        Method::Symbolic => source.to_owned(),
        _ => format!("{source:.16} {}", method.name().trim_start_matches("self-")),
    })
}

/// To those that have none.
pub fn give_genre(documents: &mut [Context], genre: Option<&str>) {
    give_tag(documents, "genre", genre);
}

/// Likewise.
pub fn give_narrator(documents: &mut [Context], narrator: Option<&str>) {
    give_tag(documents, NARRATOR, narrator);
}

fn give_tag(documents: &mut [Context], tag: &str, value: Option<&str>) {
    let Some(value) = value.map(one_line).filter(|value| !value.is_empty()) else { return };
    for document in documents {
        document.tags.entry(tag.to_owned()).or_insert_with(|| value.clone());
    }
}

impl RelationsOptions {
    pub(in crate::pipelines) fn settings(self, model: &ModelConfig) -> Result<GraphRunSettings> {
        let Self { method, samples, threshold, piece_tokens, max_questions, retrieval, seed, rules, casts } =
            self;
        let usual = settings_for(model);
        let samples = samples.unwrap_or(if method.votes() { usual.samples } else { 1 });
        let settings = GraphRunSettings {
            samples,
            threshold: threshold.unwrap_or(usual.threshold.min(samples)),
            piece_tokens: piece_tokens.unwrap_or(usual.piece_tokens),
            max_questions: max_questions.unwrap_or(if method == Method::Symbolic {
                usual.max_questions
            } else {
                0
            }),
            retrieval: retrieval.map_or(Ok(usual.retrieval), |name| embedding::full_name(&name))?,
            seed,
            rules,
            casts,
        };
        check(method, &settings, &[])?;
        Ok(settings)
    }
}

pub(in crate::pipelines) fn check(
    method: Method,
    settings: &GraphRunSettings,
    documents: &[Context],
) -> Result<()> {
    let GraphRunSettings { samples, threshold, piece_tokens, max_questions, .. } = *settings;
    let name = method.name();
    let most = grouped(*PIECE_TOKENS.end());
    let problem = if !SAMPLES.contains(&samples) {
        format!("take {} to {} samples.", SAMPLES.start(), SAMPLES.end())
    } else if samples > 1 && !method.votes() {
        format!("the method {name} takes one sample. Leave the number of samples out.")
    } else if !(1..=samples).contains(&threshold) {
        format!("the threshold must be from 1 to the number of samples, which is {samples}.")
    } else if !PIECE_TOKENS.contains(&piece_tokens) {
        format!("a piece must have {} to {most} tokens.", PIECE_TOKENS.start())
    } else if max_questions > MAX_QUESTIONS {
        format!("at most {} conflicts of a document can be put to the model.", grouped(MAX_QUESTIONS))
    } else if max_questions > 0 && method != Method::Symbolic {
        format!("the method {name} asks about no conflicts. Leave the number of questions out.")
    } else {
        rules_of(settings.rules.as_deref())?;
        documents.iter().try_for_each(check_narrator)?;
        return documents.iter().try_for_each(|document| check_cast(settings, document));
    };
    Err(Error::invalid(problem))
}

pub fn check_narrator(document: &Context) -> Result<()> {
    match document.tag(NARRATOR) {
        Some(narrator) if !replies::is_name(narrator) => Err(Error::invalid(format!(
            "the narrator of \"{}\" is {}, which is no name. Give the name of the person whom the text calls \
             \"I\" or \"you\", or none.",
            document.id,
            quoted(narrator)
        ))),
        _ => Ok(()),
    }
}

fn check_cast(settings: &GraphRunSettings, document: &Context) -> Result<()> {
    let Some(characters) = settings.casts.get(&document.id).cloned() else { return Ok(()) };
    let checked = match characters.len() {
        ..=MAX_CHARACTER_NAMES => Graph { characters, ..Graph::empty(document.clone()) }.check(),
        _ => Err(format!("it has more than {} characters", grouped(MAX_CHARACTER_NAMES))),
    };
    checked.map_err(|problem| Error::invalid(format!("the cast of \"{}\": {problem}.", document.id)))
}

/// Conflicts cannot be foreseen, and are left out.
pub(in crate::pipelines) fn estimate(
    prompts: &Prompts,
    method: Method,
    settings: &GraphRunSettings,
    document: &Context,
) -> UsageEstimate {
    let Ok(rules) = rules_of(settings.rules.as_deref()) else { return UsageEstimate::default() };
    let vocabulary = RelationPhrases::from_rules(&Arc::new(rules));
    let filler = |tokens: u64| "word".repeat(tokens as usize);
    let characters = filler(NAMES_TOKENS);
    let draft = filler(FACTS_TOKENS);
    let call = |text: &str, step: PromptStep, reply_tokens| {
        let values = [
            ("text", text),
            ("characters", &characters),
            ("relations", vocabulary.listing()),
            ("draft", &draft),
        ];
        UsageEstimate::for_call(&prompts.messages(step, &values.into()).unwrap_or_default(), reply_tokens)
    };

    let passages = retrieval::passages(&document.text);
    let pieces = document_index::pieces(&document.text, &passages, settings.piece_tokens);
    let steps = steps(method, settings, document);
    let calls =
        pieces.iter().flat_map(|piece| steps.iter().map(|&(step, reply)| call(&piece.text, step, reply)));
    let reading = calls.sum::<UsageEstimate>().times(settings.samples as usize);
    if settings.retrieval == LEXICAL {
        return reading;
    }

    let sentences: Vec<String> =
        retrieval::excerpts(&document.text, &passages).into_iter().map(one_line).collect();
    reading + embedding::estimate(&sentences) + embedding::estimate(std::slice::from_ref(&draft))
}

/// The calls of [`estimate`] to the run's own model, found quickly enough to measure progress by.
pub fn expected_calls(method: Method, settings: &GraphRunSettings, document: &Context) -> usize {
    let pieces = document_index::cuts(&document.text, settings.piece_tokens).len();
    pieces * steps(method, settings, document).len() * settings.samples as usize
}

/// Those that every piece goes through, each with the likely length of its reply.
fn steps(method: Method, settings: &GraphRunSettings, document: &Context) -> Vec<(PromptStep, u64)> {
    let steps = [
        (!settings.casts.contains_key(&document.id)).then_some((CHARACTERS, NAMES_TOKENS)),
        Some((RELATIONS, FACTS_TOKENS)),
        (method == Method::SelfReflection).then_some((REVIEW, FACTS_TOKENS)),
    ];
    steps.into_iter().flatten().collect()
}
