//! Puts the Add and Remove tasks to a model.

mod reading;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use tacit_base::error::{Error, Result};
use tacit_base::text::words::grouped;
use tacit_report::scoring::logic::{Questions, Replies, Verdict};

use self::reading::Names;
use crate::model_calls::{Caller, Estimate, Query, Reading};
use crate::pipelines::{Prompts, Step};

const ADD: Step = Step { name: "add", variables: &["relations", "subject", "object"] };
const REMOVE: Step = Step { name: "remove", variables: &[] };
const REPLY_TOKENS: u64 = 6;

/// The questions, as a model is asked them.
pub struct Paper<'r> {
    names: Names<'r>,
    add: Vec<Query>,
    remove: Vec<Query>,
}

/// The built-in prompts, but for those that `folder` replaces.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    Prompts::load("rules", &[ADD, REMOVE], folder)
}

impl<'r> Paper<'r> {
    pub fn set(questions: &Questions<'r>, prompts: &Prompts) -> Result<Self> {
        let rules = questions.rules;
        let mut names: Vec<&str> = rules.relations().map(|relation| rules.name(relation)).collect();
        // A rule base's own order sets each relation beside its inverse.
        names.sort_unstable();
        let listed = names.join("; ");
        let any_names =
            format!("start: REPLY\nREPLY: \"none\" | NAME (\"\\n\" NAME){{0,2}}\nNAME: {}", choice(&names));
        let any_verdict = format!("start: REPLY\nREPLY: {}", choice(&Verdict::ALL.map(Verdict::word)));
        let query = |step, values: &[(&str, &str)], grammar: &str| {
            let messages = prompts.messages(step, &BTreeMap::from_iter(values.iter().copied()))?;
            Ok(Query { messages, grammar: grammar.to_owned(), sample: 0 })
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
            names: Names::of(rules),
            add: add.collect::<Result<_>>()?,
            remove: remove.collect::<Result<_>>()?,
        })
    }

    pub fn estimate(&self) -> Estimate {
        self.add.iter().chain(&self.remove).map(|query| Estimate::of(&query.messages, REPLY_TOKENS)).sum()
    }

    /// Fails unless every question gets a reply. Those that did are cached, so a second try goes on from there.
    pub async fn sit(&self, caller: &Caller, answered: &impl Fn()) -> Result<Replies> {
        Ok(Replies {
            add: ask_all(caller, &self.add, &|reply| self.names.read(reply), answered).await?,
            remove: ask_all(caller, &self.remove, &reading::verdict, answered).await?,
        })
    }
}

async fn ask_all<T>(
    caller: &Caller,
    queries: &[Query],
    read: &impl Fn(&str) -> Reading<T>,
    answered: &impl Fn(),
) -> Result<Vec<Option<T>>> {
    let slots: Vec<OnceLock<Option<T>>> = queries.iter().map(|_| OnceLock::new()).collect();
    let work = queries.iter().zip(&slots).map(async |(query, slot)| {
        let reading = caller.ask(query.clone(), read).await?.reading;
        slot.get_or_init(|| reading.ok());
        answered();
        Ok(())
    });
    if let Some(why) = caller.each(work).await?.first() {
        let left = grouped(slots.iter().filter(|slot| slot.get().is_none()).count());
        return Err(Error::Invalid(format!(
            "the model left {left} of a task's questions without a reply ({why}). Run the same command to ask only those."
        )));
    }
    Ok(slots.into_iter().map(|slot| slot.into_inner().flatten()).collect())
}

fn choice(options: &[&str]) -> String {
    options.iter().map(|&option| serde_json::Value::from(option).to_string()).collect::<Vec<_>>().join(" | ")
}
