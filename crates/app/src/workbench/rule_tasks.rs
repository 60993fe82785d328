//! Puts the Add and Remove tasks to a model.

mod reading;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use tacit_base::error::Result;
use tacit_base::text::words::grouped;
use tacit_llm::ModelUse;
use tacit_report::scoring::logic::{LogicAnswer, LogicQuestions, Replies};

use self::reading::RelationMatcher;
use crate::model_calls::{Caller, ModelQuery, QueryAnswer, ReplyParseResult, UsageEstimate};
use crate::pipelines::{PromptStep, Prompts};

const ADD: PromptStep = PromptStep { name: "add", variables: &["relations", "subject", "object"] };
const REMOVE: PromptStep = PromptStep { name: "remove", variables: &[] };
const REPLY_TOKENS: u64 = 6;

/// The questions, as a model is asked them.
pub struct RuleTest<'r> {
    names: RelationMatcher<'r>,
    add: Vec<ModelQuery>,
    remove: Vec<ModelQuery>,
}

/// The built-in prompts, but for those that `folder` replaces.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    Prompts::load("rules", &[ADD, REMOVE], folder)
}

impl<'r> RuleTest<'r> {
    pub fn set(questions: &LogicQuestions<'r>, prompts: &Prompts) -> Result<Self> {
        let rules = questions.rules;
        let mut names: Vec<&str> = rules.relations().map(|relation| rules.name(relation)).collect();
        // A rule base's own order sets each relation beside its inverse.
        names.sort_unstable();
        let listed = names.join("; ");
        let any_names =
            format!("start: REPLY\nREPLY: \"none\" | NAME (\"\\n\" NAME){{0,2}}\nNAME: {}", choice(&names));
        let any_verdict =
            format!("start: REPLY\nREPLY: {}", choice(&LogicAnswer::ALL.map(LogicAnswer::word)));

        let query = |step, values: &[(&str, &str)], grammar: &str| {
            let messages = prompts.messages(step, &BTreeMap::from_iter(values.iter().copied()))?;
            Ok(ModelQuery { messages, grammar: grammar.to_owned(), sample: 0 })
        };
        let add = questions.add.iter().map(|add| {
            query(
                ADD,
                &[
                    ("text", &add.facts),
                    ("relations", &listed),
                    ("subject", add.subject),
                    ("object", add.object),
                ],
                &any_names,
            )
        });
        let remove =
            questions.remove.iter().map(|remove| query(REMOVE, &[("text", &remove.facts)], &any_verdict));

        Ok(Self {
            names: RelationMatcher::from_rules(rules),
            add: add.collect::<Result<_>>()?,
            remove: remove.collect::<Result<_>>()?,
        })
    }

    pub fn estimate(&self) -> UsageEstimate {
        self.add
            .iter()
            .chain(&self.remove)
            .map(|query| UsageEstimate::for_call(&query.messages, REPLY_TOKENS))
            .sum()
    }

    /// Fails unless every question gets a reply. Those that did are cached, so a second try goes on from there.
    pub async fn sit(&self, caller: &Caller, answered: &impl Fn()) -> Result<Replies> {
        let mut model_use = ModelUse::default();
        let add =
            ask_all(caller, &self.add, &|reply| self.names.read(reply), answered, &mut model_use).await?;
        let remove = ask_all(caller, &self.remove, &reading::verdict, answered, &mut model_use).await?;
        Ok(Replies { add, remove, model_use })
    }
}

async fn ask_all<T>(
    caller: &Caller,
    queries: &[ModelQuery],
    read: &impl Fn(&str) -> ReplyParseResult<T>,
    answered: &impl Fn(),
    model_use: &mut ModelUse,
) -> Result<Vec<Option<T>>> {
    let slots: Vec<OnceLock<QueryAnswer<T>>> = queries.iter().map(|_| OnceLock::new()).collect();
    let work = queries.iter().zip(&slots).map(async |(query, slot)| {
        let answer = caller.ask(query.clone(), read).await?;
        slot.get_or_init(|| answer);
        answered();
        Ok(())
    });
    if let Some(why) = caller.each(work).await?.first() {
        let left = grouped(slots.iter().filter(|slot| slot.get().is_none()).count());
        let problem =
            |why: &str| format!("the model left {left} of a task's questions without a reply: {why}");
        return Err(why.clone().map_problem(|why| problem(why) + " Run the same command to ask only those."));
    }

    let mut readings = Vec::new();
    for QueryAnswer { reading, exchanges, .. } in slots.into_iter().filter_map(OnceLock::into_inner) {
        exchanges.iter().for_each(|exchange| *model_use += &exchange.model_use());
        readings.push(reading.ok());
    }
    Ok(readings)
}

fn choice(options: &[&str]) -> String {
    options.iter().map(|&option| serde_json::Value::from(option).to_string()).collect::<Vec<_>>().join(" | ")
}
