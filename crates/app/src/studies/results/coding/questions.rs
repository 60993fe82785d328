//! What a model is asked for each kind of code, and how its reply is read.

use std::collections::BTreeMap;
use std::path::Path;

use tacit_base::error::Result;
use tacit_forms::codes::{CodeQuestion, CodingTask, reads_alike};
use tacit_items::extraction::Named;
use tacit_llm::Message;

use crate::model_calls::{ReplyParseResult, unreadable};
use crate::pipelines::{PromptStep, Prompts};

/// One question, with every reply that answers it.
pub struct CodeQuery {
    pub messages: Vec<Message>,
    pub replies: Vec<String>,
}

/// The built-in prompts, but for those that `folder` replaces.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    let steps: Vec<PromptStep> = CodeQuestion::all().into_iter().map(step).collect();
    Prompts::load("coding", &steps, folder)
}

impl CodeQuery {
    /// The replies are the task's options, in their order.
    pub fn of_options(prompts: &Prompts, text: &str, task: &CodingTask) -> Result<Self> {
        let replies = task.options.iter().map(ToString::to_string).collect();
        Ok(Self { messages: messages(prompts, text, task, &task.beside)?, replies })
    }

    /// The replies name each of the `earlier` entries in turn, and last none of them.
    pub fn of_group(
        prompts: &Prompts,
        text: &str,
        task: &CodingTask,
        earlier: &[&CodingTask],
    ) -> Result<Self> {
        let listed: Vec<String> =
            (1..).zip(earlier).map(|(n, entry)| format!("{n}. {}", entry.text)).collect();
        let replies = (1..=earlier.len()).map(|n| format!("same as {n}")).chain(["new".to_owned()]).collect();
        Ok(Self { messages: messages(prompts, text, task, &listed)?, replies })
    }

    /// In llguidance's Lark.
    pub fn grammar(&self) -> String {
        let quoted: Vec<String> = self.replies.iter().map(|reply| format!("\"{reply}\"")).collect();
        format!("start: REPLY\nREPLY: {}", quoted.join(" | "))
    }

    /// The position of the reply that was given. A lead-in, emphasis and a reason after it are forgiven.
    pub fn read(&self, reply: &str) -> ReplyParseResult<usize> {
        let clauses = reply.split(['\n', '.', ',', ';', ':', '(', '–', '—']).flat_map(|it| it.split(" - "));
        let is_lead_in =
            |clause: &&str| ["", "answer", "reply", "code"].iter().any(|it| reads_alike(it, clause));
        let named = |clause: &str| self.replies.iter().position(|reply| reads_alike(reply, clause));
        let mut said = clauses.skip_while(is_lead_in).map(named);
        match said.next().flatten() {
            Some(first) if said.flatten().all(|later| later == first) => Ok(first),
            _ => unreadable(format!("write exactly one of: {}", self.replies.join(", "))),
        }
    }
}

fn step(question: CodeQuestion) -> PromptStep {
    PromptStep { name: question.name(), variables: &["item", "beside"] }
}

fn messages(prompts: &Prompts, text: &str, task: &CodingTask, beside: &[String]) -> Result<Vec<Message>> {
    let beside = beside.join("\n");
    prompts.messages(
        step(task.question),
        &BTreeMap::from([("text", text), ("item", &task.text), ("beside", &beside)]),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(replies: &[&str], reply: &str) -> Option<usize> {
        CodeQuery { messages: Vec::new(), replies: replies.iter().map(|&it| it.to_owned()).collect() }
            .read(reply)
            .ok()
    }

    #[test]
    fn a_reply_is_read_only_if_it_needs_no_guess() {
        let replies = ["no", "yes", "modifies t1", "modifies t12"];
        for (reply, position) in [("No.", 0), ("**Answer:** yes, it is", 1), ("Modifies T12 (the tin)", 3)] {
            assert_eq!(read(&replies, reply), Some(position), "{reply}");
        }
        for reply in ["No doubt", "yes, no", "yes or no", "modifies t2", "Maybe. Yes.", "modifies", "..."] {
            assert_eq!(read(&replies, reply), None, "{reply}");
        }
    }

    #[test]
    fn there_is_a_prompt_for_every_question() {
        assert_eq!(prompts(None).unwrap().sources().len(), CodeQuestion::NAMES.len());
    }
}
