//! What documents and graphs must satisfy before they are stored. Each problem names its place.

use std::collections::BTreeSet;

use super::{Claim, FORMAT, Graph, GraphRun};
use crate::extraction::{Context, check_label, check_model};

/// Three times the length of *War and Peace*.
pub const MAX_DOCUMENT_CHARS: usize = 10_000_000;
const MAX_DOCUMENTS: usize = 10_000;

type GraphCheckResult = Result<(), String>;

/// Documents for a model to read.
pub fn check_documents(documents: &[Context]) -> GraphCheckResult {
    check_contexts(documents.iter())?;
    match documents.iter().find(|document| document.text.trim().is_empty()) {
        Some(empty) => Err(format!("the document \"{}\" has no text", empty.id)),
        None => Ok(()),
    }
}

impl GraphRun {
    pub fn check(&self) -> GraphCheckResult {
        if self.format != FORMAT {
            return Err(format!("\"format\" is {}, and must be {FORMAT}", self.format));
        }

        tacit_base::text::names::check("run", &self.name)?;
        check_model(&self.model, &self.model_use)?;
        if !self.method.is_empty() {
            check_label("\"method\"", &self.method)?;
        }

        check_contexts(self.documents.iter().map(|graph| &graph.context))?;
        self.documents.iter().try_for_each(|graph| {
            graph.check().map_err(|problem| format!("document \"{}\": {problem}", graph.context.id))
        })
    }
}

impl Graph {
    /// Names are unique, edges join listed characters, and spans lie within the text.
    pub fn check(&self) -> GraphCheckResult {
        let mut names = BTreeSet::new();
        for (number, character) in (1..).zip(&self.characters) {
            check_label(&format!("the name of character number {number}"), &character.name)?;
            if !names.insert(&character.name) {
                return Err(format!("two characters are named \"{}\"; give each its own", character.name));
            }
        }

        for (number, edge) in (1..).zip(&self.relations) {
            let Claim { subject, relation, object } = &edge.claim;
            check_label(&format!("the name of relation number {number}"), relation)?;
            if let Some(stranger) = [subject, object].into_iter().find(|name| !names.contains(name)) {
                return Err(format!(
                    "relation number {number} names \"{stranger}\"; add them to \"characters\""
                ));
            }
        }

        let length = self.context.text.chars().count();
        let mentions = self.characters.iter().flat_map(|character| &character.mentions);
        let evidence = self.relations.iter().flat_map(|edge| &edge.evidence);
        let shown = self.questions.iter().flat_map(|question| &question.passages);
        match mentions.chain(evidence).chain(shown).find(|span| span.start > span.end || span.end > length) {
            Some(span) => Err(format!(
                "the span from {} to {} is not within the text, which has {length} code points",
                span.start, span.end
            )),
            None => Ok(()),
        }
    }
}

fn check_contexts<'a>(contexts: impl ExactSizeIterator<Item = &'a Context>) -> GraphCheckResult {
    if !(1..=MAX_DOCUMENTS).contains(&contexts.len()) {
        return Err(format!("there are {} documents; a run holds 1 to {MAX_DOCUMENTS}", contexts.len()));
    }

    let mut ids = BTreeSet::new();
    for (number, Context { id, text, .. }) in (1..).zip(contexts) {
        check_label(&format!("the id of document number {number}"), id)?;
        if !ids.insert(id) {
            return Err(format!("two documents have the id \"{id}\"; give each its own"));
        }
        if text.chars().count() > MAX_DOCUMENT_CHARS {
            return Err(format!(
                "the document \"{id}\" is longer than {MAX_DOCUMENT_CHARS} characters; split it into volumes"
            ));
        }
    }
    Ok(())
}
