//! A context's triplets, each followed by its corrections.

use serde::Serialize;
use tacit_items::extraction::{Extraction, Named, Statement, StatementId, StatementStatus};

#[derive(Serialize)]
pub struct CorrectionChains<'a> {
    explicit: Vec<Vec<CorrectionStep<'a>>>,
    inferred: Vec<Vec<CorrectionStep<'a>>>,
}

#[derive(Serialize)]
struct CorrectionStep<'a> {
    #[serde(flatten)]
    statement: &'a Statement,
    inference_name: Option<&'static str>,
    corrected_by: Vec<StatementId>,
    repeated_by: Vec<StatementId>,
}

pub fn correction_chains(extraction: &Extraction) -> CorrectionChains<'_> {
    let firsts = extraction.triplets.iter().filter(|statement| statement.corrects.is_none());
    let (explicit, inferred) = (firsts.map(|first| trail(extraction, first)))
        .partition(|trail| matches!(trail[0].statement.status, StatementStatus::Explicit { .. }));
    CorrectionChains { explicit, inferred }
}

fn trail<'a>(extraction: &'a Extraction, first: &'a Statement) -> Vec<CorrectionStep<'a>> {
    let mut steps = Vec::new();
    let mut open = vec![first];
    while let Some(statement) = open.pop() {
        let id = Some(statement.id);
        let corrections = extraction.triplets.iter().filter(|other| other.corrects == id);
        let repeats =
            extraction.triplets.iter().filter(|other| other.status == StatementStatus::Duplicate { of: id });
        open.extend(corrections.clone().rev());
        steps.push(CorrectionStep {
            statement,
            inference_name: match statement.status {
                StatementStatus::Validated { inference, .. } => inference.map(Named::name),
                _ => None,
            },
            corrected_by: corrections.map(|other| other.id).collect(),
            repeated_by: repeats.map(|other| other.id).collect(),
        });
    }
    steps
}
