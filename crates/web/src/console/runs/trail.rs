//! A context's triplets, each followed by its corrections.

use serde::Serialize;
use tacit_items::extraction::{Extraction, Named, Statement, StatementId, Status};

#[derive(Serialize)]
pub struct Trails<'a> {
    explicit: Vec<Vec<Step<'a>>>,
    inferred: Vec<Vec<Step<'a>>>,
}

#[derive(Serialize)]
struct Step<'a> {
    #[serde(flatten)]
    statement: &'a Statement,
    inference_name: Option<&'static str>,
    corrected_by: Vec<StatementId>,
    repeated_by: Vec<StatementId>,
}

pub fn of(extraction: &Extraction) -> Trails<'_> {
    let firsts = extraction.triplets.iter().filter(|statement| statement.corrects.is_none());
    let (explicit, inferred) = (firsts.map(|first| trail(extraction, first)))
        .partition(|trail| matches!(trail[0].statement.status, Status::Explicit { .. }));
    Trails { explicit, inferred }
}

fn trail<'a>(extraction: &'a Extraction, first: &'a Statement) -> Vec<Step<'a>> {
    let (mut steps, mut open) = (Vec::new(), vec![first]);
    while let Some(statement) = open.pop() {
        let id = Some(statement.id);
        let corrections = extraction.triplets.iter().filter(|other| other.corrects == id);
        let repeats = extraction.triplets.iter().filter(|other| other.status == Status::Duplicate { of: id });
        open.extend(corrections.clone().rev());
        steps.push(Step {
            statement,
            inference_name: match statement.status {
                Status::Validated { inference, .. } => inference.map(Named::name),
                _ => None,
            },
            corrected_by: corrections.map(|other| other.id).collect(),
            repeated_by: repeats.map(|other| other.id).collect(),
        });
    }
    steps
}
