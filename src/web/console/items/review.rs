//! A study's contexts as its organiser reviews them. Unlike composing, this does not fail on a bad draft.

use serde::Serialize;

use crate::compose::{checks_in_force, context_id, fabricated_check, statement_id};
use crate::definition::{Check, Definition, Draft};
use crate::error::Result;
use crate::extraction::{Extraction, Statement, Status};
use crate::store::Store;
use crate::study::drafting;
use crate::triplet::Triplet;

#[derive(Serialize)]
pub struct Reviewed {
    pub place: Place,
    text: String,
    pub kept: bool,
    /// The pipeline gave up on it, so it enters no form.
    failed: bool,
    pub items: Vec<Item>,
    items_kept: usize,
    /// Those in force, the model's included.
    pub checks: Vec<Check>,
    pub model_check: Option<Check>,
    pub needs_check: bool,
}

#[derive(Clone, Serialize)]
pub struct Place {
    pub id: String,
    /// Below the study's address.
    pub path: String,
}

#[derive(Serialize)]
pub struct Item {
    pub id: String,
    /// Its checkbox.
    pub field: String,
    triplet: Triplet,
    /// What the model made of it.
    status: &'static str,
    pub kept: bool,
}

pub async fn all(store: &Store, draft: &Draft) -> Result<Vec<Reviewed>> {
    let asks_checks = check_answers(draft).is_ok_and(|answers| !answers.is_empty());
    let mut contexts = Vec::new();
    for name in &draft.definition.runs {
        let run = store.read().await?.finished_run(name).await?;
        for (number, extraction) in (1..).zip(run.contexts) {
            let place = Place {
                id: context_id(name, &extraction.context.id),
                path: format!("/items/{name}/{number}"),
            };
            contexts.push(review(&draft.definition, place, extraction, asks_checks));
        }
    }
    Ok(contexts)
}

/// The codes and labels of the answers that a check can expect; none if the form has no checks.
pub fn check_answers(draft: &Draft) -> Result<Vec<(String, String)>> {
    let template = drafting::template(draft)?;
    let mut blocks =
        template.sections.iter().flat_map(|section| &section.blocks).map(|block| block.get_ref());
    let scale =
        blocks.find(|block| block.checks).and_then(|block| template.scales.get(block.scale.as_ref()?));
    let choices = scale.into_iter().flat_map(|scale| scale.get_ref());
    Ok(choices.map(|choice| (choice.code.clone(), choice.label.clone())).collect())
}

fn review(definition: &Definition, place: Place, extraction: Extraction, asks_checks: bool) -> Reviewed {
    let model_check = fabricated_check(&place.id, &extraction);
    let checks = checks_in_force(definition, &place.id, &extraction);
    let items: Vec<Item> =
        extraction.triplets.into_iter().filter_map(|it| item(definition, &place, it)).collect();
    let (kept, failed) = (!definition.drop.contains(&place.id), extraction.failure.is_some());
    let items_kept = items.iter().filter(|item| item.kept).count();
    let needs_check = asks_checks && kept && !failed && items_kept > 0 && checks.is_empty();
    Reviewed {
        place,
        text: extraction.context.text,
        kept,
        failed,
        items,
        items_kept,
        checks,
        model_check,
        needs_check,
    }
}

fn item(definition: &Definition, place: &Place, statement: Statement) -> Option<Item> {
    let status = match statement.status {
        Status::Explicit { .. } => "stated",
        Status::Validated { .. } => "inferred",
        Status::Discarded { .. } => "discarded",
        Status::Duplicate { .. } | Status::Unjudged => return None,
    };
    let id = statement_id(&place.id, statement.id);
    let (field, kept) = (format!("keep-{}", statement.id), !definition.drop.contains(&id));
    Some(Item { id, field, triplet: statement.triplet, status, kept })
}
