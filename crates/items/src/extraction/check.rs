//! What a run must satisfy before it is stored. Each problem is a message that names its place.

use std::collections::BTreeSet;

use super::{Context, Correction, Extraction, FORMAT, Run, Statement, StatementId, StatementStatus};
use crate::model_use::ModelUse;

const MAX_LABEL_CHARS: usize = 500;
const MAX_CONTEXTS: usize = 100_000;
const MAX_TEXT_CHARS: usize = 20_000;
const MAX_STATEMENTS: usize = 1_000;

type RunCheckResult = Result<(), String>;

impl Run {
    pub fn check(&self) -> RunCheckResult {
        require(self.format == FORMAT, || format!("\"format\" is {}, and must be {FORMAT}", self.format))?;
        tacit_base::text::names::check("run", &self.name)?;
        check_model(&self.model, &self.model_use)?;
        check_contexts(self.contexts.iter().map(|extraction| &extraction.context))?;
        self.contexts.iter().try_for_each(|extraction| {
            extraction.check().map_err(|problem| format!("context \"{}\": {problem}", extraction.context.id))
        })
    }
}

pub fn check_contexts<'a>(contexts: impl ExactSizeIterator<Item = &'a Context>) -> RunCheckResult {
    let count = contexts.len();
    require(count > 0, || "there are no contexts; a run needs at least one".to_owned())?;
    require(count <= MAX_CONTEXTS, || {
        format!("there are {count} contexts; a run holds at most {MAX_CONTEXTS}")
    })?;

    let mut ids = BTreeSet::new();
    for (number, Context { id, text, .. }) in (1..).zip(contexts) {
        check_label(&format!("the id of context number {number}"), id)?;
        require(ids.insert(id), || format!("two contexts have the id \"{id}\"; give each its own"))?;
        require(!text.trim().is_empty(), || format!("context \"{id}\" has no text"))?;
        check_length(&format!("the text of context \"{id}\""), text)?;
    }
    Ok(())
}

impl Extraction {
    fn check(&self) -> RunCheckResult {
        let count = self.triplets.len() + self.fabricated.len();
        require(count <= MAX_STATEMENTS, || {
            format!("it has {count} triplets; the limit is {MAX_STATEMENTS}")
        })?;

        let mut ids = BTreeSet::new();
        for statement in &self.triplets {
            let id = statement.id;
            require(ids.insert(id), || format!("two triplets have the id {id}; give each its own"))?;
            self.check_statement(statement).map_err(|problem| format!("triplet {id}: {problem}"))?;
        }

        self.check_pairs().map_err(|problem| format!("\"temporal\": {problem}"))?;
        for (number, fabricated) in (1..).zip(&self.fabricated) {
            fabricated.check().map_err(|problem| format!("fabricated triplet {number}: {problem}"))?;
            require(!self.asserted().any(|statement| statement.triplet.same_as(fabricated)), || {
                format!(
                    "{fabricated} is both fabricated and asserted; an attention check must be plainly false"
                )
            })?;
        }
        Ok(())
    }

    fn check_statement(&self, statement: &Statement) -> RunCheckResult {
        statement.triplet.check().map_err(|problem| problem.to_string())?;
        let other = |key: &str, id| {
            require(id != statement.id, || format!("\"{key}\" names the triplet itself"))?;
            self.referent(id).map_err(|problem| format!("\"{key}\": {problem}"))
        };

        if let Some(id) = statement.corrects {
            let is_discarded = matches!(other("corrects", id)?.status, StatementStatus::Discarded { .. });
            require(is_discarded, || format!("it corrects triplet {id}, which is not discarded"))?;
            let mut lineage = std::iter::successors(Some(id), |&id| self.statement(id)?.corrects);
            require(lineage.nth(self.triplets.len()).is_none(), || "its corrections form a loop".to_owned())?;
        }

        match &statement.status {
            StatementStatus::Explicit { snippet } => check_length("the snippet", snippet),
            StatementStatus::Validated { premises, .. } => {
                premises.iter().try_for_each(|&id| other("premises", id).map(drop))
            }
            StatementStatus::Discarded { reason, correction } => {
                if let Correction::Proposed(triplet) = correction {
                    triplet.check().map_err(|problem| format!("its correction: {problem}"))?;
                }
                check_length("the reason", reason)
            }
            StatementStatus::Duplicate { of: Some(id) } => other("of", *id).map(drop),
            StatementStatus::Duplicate { of: None } | StatementStatus::Unjudged => Ok(()),
        }
    }

    fn check_pairs(&self) -> RunCheckResult {
        let mut seen = BTreeSet::new();
        for pair in &self.temporal {
            let low = pair.first.min(pair.second);
            let high = pair.first.max(pair.second);
            for id in [low, high] {
                require(self.referent(id)?.is_asserted(), || {
                    format!("triplet {id} is neither explicit nor validated")
                })?;
            }
            require(low != high, || format!("triplet {low} is paired with itself"))?;
            require(seen.insert((low, high)), || format!("triplets {low} and {high} are paired twice"))?;
        }
        Ok(())
    }

    fn referent(&self, id: StatementId) -> Result<&Statement, String> {
        self.statement(id).ok_or_else(|| format!("no triplet of this context has the id {id}"))
    }
}

/// Reports repeat all these names.
pub(crate) fn check_model(model: &str, used: &ModelUse) -> RunCheckResult {
    check_label("\"model\"", model)?;
    used.names().try_for_each(|name| check_label("each name in \"model_use\"", name))
}

pub fn check_label(what: &str, label: &str) -> RunCheckResult {
    let fits = !label.trim().is_empty() && label.chars().count() <= MAX_LABEL_CHARS;
    require(fits && !label.contains(char::is_control), || {
        format!("{what} must be one line of 1 to {MAX_LABEL_CHARS} characters")
    })
}

fn check_length(what: &str, text: &str) -> RunCheckResult {
    require(text.chars().count() <= MAX_TEXT_CHARS, || {
        format!("{what} is longer than {MAX_TEXT_CHARS} characters")
    })
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> RunCheckResult {
    if holds { Ok(()) } else { Err(problem()) }
}
