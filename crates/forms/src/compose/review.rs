//! A study's contexts as its organiser reviews them. Unlike composing, this does not fail on a bad check.

use serde::Serialize;
use tacit_base::error::Result;

use super::{ItemSource, SourceContent, checks, table};
use crate::definition::{AttentionCheck, Definition};
use crate::form::Stimulus;
use crate::form::template::Template;

#[derive(Default, Serialize)]
pub struct ContextReview {
    /// `SOURCE/CONTEXT`.
    pub id: String,
    pub text: String,
    /// The pipeline gave up on it, or it is a blank row, so it enters no form.
    pub failed: bool,
    pub entries: Vec<ReviewStatement>,
    /// Whether the form has a grid for it that takes attention checks.
    pub takes_checks: bool,
    /// Those in force, the source's own included.
    pub checks: Vec<AttentionCheck>,
    pub made_check: Option<AttentionCheck>,
    /// It is a table's row that serves as an attention check.
    pub is_gold: bool,
    /// The cells of a table's row that participants do not see, by column.
    pub facts: Vec<(String, String)>,
}

/// A statement that the organiser can leave out.
#[derive(Serialize)]
pub struct ReviewStatement {
    pub id: String,
    /// Unique within its context.
    pub number: usize,
    pub stimulus: Stimulus,
    /// What the source made of it, in a word or two.
    pub status: &'static str,
}

/// Every context of `source`, dropped or not.
pub fn review(
    definition: &Definition,
    template: &Template,
    source: &ItemSource,
) -> Result<Vec<ContextReview>> {
    if let SourceContent::Table(rows) = &source.content {
        return table::review(definition, template, rows);
    }
    let reviews = source.materials(definition, &mut Vec::new())?.into_iter().map(|material| ContextReview {
        takes_checks: checks::are_asked_of(template, &material),
        checks: checks::in_force(definition, &material),
        id: material.id,
        text: material.context.text,
        failed: material.failure.is_some(),
        entries: material.entries,
        made_check: material.made_check,
        ..ContextReview::default()
    });
    Ok(reviews.collect())
}
