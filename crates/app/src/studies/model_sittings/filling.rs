//! Filling in a form page by page, by the same route and checks as a person's.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_base::text::words::counted;
use tacit_forms::form::{Block, Form, Input, PostedPage, Route, SubmitOutcome};
use tacit_forms::model_cohort::{ModelSheet, ReplyUsage, SittingRecipe};
use tacit_llm::{Exchange, Message, Usage};

use super::quiz::{ParsedAnswers, TextPage};
use super::{quiz, reading};
use crate::model_calls::{Caller, ModelQuery, StopReason, UsageEstimate};
use crate::pipelines::{PromptStep, Prompts};

const PAGE: PromptStep = PromptStep { name: "page", variables: &["questions", "lines"] };
/// What an estimate allows for a closed answer with its number, and for free text.
const TOKENS_PER_CHOICE: u64 = 6;
const TOKENS_PER_TEXT: u64 = 30;

/// The built-in prompt, unless `folder` replaces it.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    Prompts::load("sit", &[PAGE], folder)
}

/// Puts forms to a model as one recipe says.
pub struct FormFiller {
    prompts: Prompts,
    shuffle: Option<u64>,
}

/// One sample of one form.
#[derive(Clone, Copy)]
pub struct FormSample<'a> {
    pub name: &'a str,
    pub form: &'a Form,
    /// Counted from 1.
    pub sample: u32,
}

impl FormFiller {
    pub fn new(recipe: &SittingRecipe) -> Result<Self> {
        Ok(Self { prompts: Prompts::parse(&[PAGE], &recipe.prompts)?, shuffle: recipe.shuffle })
    }

    /// Answers the first open page, and gives its number and the calls about it. `None` if the form is finished.
    pub(crate) async fn answer_next_page(
        &self,
        caller: &Caller,
        filled: FormSample<'_>,
        answers: &mut ModelSheet,
    ) -> Result<Option<(usize, Vec<Exchange>)>, StopReason> {
        let sheet = answers.sheet.clone();
        let route = Route::new(filled.form, &sheet, &[]);
        let Some(page) = route.frontier() else { return Ok(None) };
        let quiz = self.quiz(filled, page, &route.blocks(page));

        let mut given = ParsedAnswers::new();
        let mut exchanges = Vec::new();
        if quiz.questions().next().is_some() {
            let messages = self.messages(filled.form, page, &quiz)?;
            let query =
                ModelQuery { messages, grammar: quiz.grammar(), sample: filled.sample.saturating_sub(1) };
            let answer = caller.ask(query, |reply| reading::read(&quiz, reply)).await?;
            given = answer.reading.unwrap_or_else(|unreadable| unreadable.salvage.unwrap_or_default());
            exchanges = answer.exchanges;
        }

        let (fields, unparseable) = quiz.fields(&given);
        let post = PostedPage { page, revision: sheet.revision(page), fields, ..PostedPage::default() };
        match answers.sheet.submit_except(
            filled.form,
            &[],
            &post,
            unparseable,
            Timestamp::now().as_millisecond(),
        ) {
            SubmitOutcome::Saved => {}
            other => return Err(Error::internal(format!("a model's page was not taken: {other:?}")).into()),
        }

        if self.shuffle.is_some() {
            answers.orders.extend(quiz.orders());
        }
        for exchange in &exchanges {
            answers.effort += effort(exchange);
            answers.model_use += &exchange.model_use();
        }
        Ok(Some((page, exchanges)))
    }

    /// Of the pages from `from` on, if every follow-up were shown and no reply unreadable.
    pub fn estimate(&self, filled: FormSample<'_>, from: usize) -> Result<UsageEstimate> {
        let mut calls = Vec::new();
        for (number, page) in filled.form.pages.iter().enumerate().skip(from) {
            let quiz = self.quiz(filled, number, &page.blocks.iter().collect::<Vec<_>>());
            let lengths = quiz.questions().map(|(_, part, _)| match part.block.input {
                Input::Text | Input::Triplets | Input::Several { .. } => TOKENS_PER_TEXT,
                _ => TOKENS_PER_CHOICE,
            });
            let completion_tokens: u64 = lengths.sum();
            let is_extra =
                filled.form.sections.get(page.section).is_none_or(|section| section.extra.is_some());
            if completion_tokens > 0 && !is_extra {
                calls.push(UsageEstimate::for_call(
                    &self.messages(filled.form, number, &quiz)?,
                    completion_tokens,
                ));
            }
        }
        Ok(calls.into_iter().sum())
    }

    fn quiz<'a>(&self, filled: FormSample<'_>, page: usize, blocks: &[&'a Block]) -> TextPage<'a> {
        let purpose = format!("options {} {} {page}", filled.name, filled.sample);
        TextPage::new(blocks, self.shuffle.map(|seed| Seeded::new(seed, &purpose)))
    }

    /// The section's briefing joins the opening, which a model reads once for all the section's pages.
    fn messages(&self, form: &Form, page: usize, quiz: &TextPage) -> Result<Vec<Message>> {
        let page = &form.pages[page];
        let questions = quiz.text();
        let lines = counted(quiz.questions().count(), "numbered line");
        let text = page.context.as_deref().unwrap_or_default();
        let values = BTreeMap::from([("text", text), ("questions", &*questions), ("lines", &*lines)]);
        let mut messages = self.prompts.messages(PAGE, &values)?;
        if let (Some(opening), Some(section)) = (messages.first_mut(), form.sections.get(page.section)) {
            opening.content += &format!("\n\n{}", quiz::section_instructions(section));
        }
        Ok(messages)
    }
}

fn effort(Exchange { request, reply }: &Exchange) -> ReplyUsage {
    let Usage { prompt_tokens, completion_tokens } = reply.usage_for(request);
    let unmetered_calls = usize::from(reply.usage.is_none() && prompt_tokens > 0);
    ReplyUsage { calls: 1, prompt_tokens, completion_tokens, unmetered_calls }
}
