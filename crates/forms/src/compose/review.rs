//! A study's contexts as its organiser reviews them.

use serde::Serialize;

use crate::definition::AttentionCheck;
use crate::form::Stimulus;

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
#[derive(Clone, Serialize)]
pub struct ReviewStatement {
    pub id: String,
    /// Unique within its context.
    pub number: usize,
    pub stimulus: Stimulus,
    /// What the source made of it, in a word or two.
    pub status: &'static str,
}
