//! What a run of the implicit-information pipeline offers to ask about.

use std::collections::BTreeMap;

use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_items::extraction::{
    Aspect, Correction, EventPair, Extraction, Statement, StatementId, StatementStatus, Temporal,
};
use tacit_items::triplet::Triplet;

use super::checks::shown;
use super::{ContextMaterial, ReviewStatement, SourceItem, WRONG, context_id};
use crate::definition::{AttentionCheck, Definition};
use crate::form::Stimulus;

/// Every field that an item may have.
pub(super) const FIELDS: [&str; 6] = ["triplet", "reason", "correction", "no_correction", "a", "b"];

pub(super) fn materials(
    definition: &Definition,
    run: &str,
    extractions: &[Extraction],
) -> Result<Vec<ContextMaterial>> {
    if definition.rows.is_some() {
        return Err(Error::invalid(
            "`rows` does not apply to implicit-information runs. Remove it, or set `sample` in the form template.",
        ));
    }
    let material = |extraction: &Extraction| {
        let id = context_id(run, &extraction.context.id);
        let check = |triplet: &Triplet| AttentionCheck {
            context: id.clone(),
            statement: triplet.to_string(),
            answer: WRONG.to_owned(),
        };
        ContextMaterial {
            context: extraction.context.clone(),
            failure: extraction.failure.clone(),
            entries: extraction.triplets.iter().filter_map(|statement| entry(&id, statement)).collect(),
            lists: lists(definition, &id, extraction),
            made_check: extraction.fabricated.first().map(check),
            id,
        }
    };
    Ok(extractions.iter().map(material).collect())
}

fn statement_id(context_id: &str, statement: StatementId) -> String {
    format!("{context_id}/t{statement}")
}

fn entry(context: &str, statement: &Statement) -> Option<ReviewStatement> {
    let status = match statement.status {
        StatementStatus::Explicit { .. } => "Stated",
        StatementStatus::Validated { .. } => "Inferred",
        StatementStatus::Discarded { .. } => "Discarded",
        StatementStatus::Duplicate { .. } | StatementStatus::Unjudged => return None,
    };
    let id = statement_id(context, statement.id);
    let stimulus = Stimulus::Triplet(statement.triplet.clone());
    Some(ReviewStatement { id, number: statement.id as usize, stimulus, status })
}

fn lists(
    definition: &Definition,
    context: &str,
    extraction: &Extraction,
) -> BTreeMap<&'static str, Vec<SourceItem>> {
    let kept = |statement: &&Statement| !definition.drop.contains(&statement_id(context, statement.id));
    let is_discarded = |statement: &&Statement| matches!(statement.status, StatementStatus::Discarded { .. });
    // One triplet gets one row. If the model both kept and discarded it, keeping was its last word.
    let mut judged: Vec<&Statement> = Vec::new();

    for statement in extraction.asserted().chain(extraction.triplets.iter().filter(is_discarded)) {
        if !judged.iter().any(|earlier| earlier.triplet.same_as(&statement.triplet)) {
            judged.push(statement);
        }
    }

    judged.retain(kept);
    let (discarded, asserted): (Vec<&Statement>, Vec<&Statement>) =
        judged.iter().copied().partition(is_discarded);
    let items =
        |statements: &[&Statement]| statements.iter().map(|statement| item(context, statement)).collect();
    let pairs =
        extraction.temporal.iter().filter_map(|pair| pair_item(definition.seed, context, &asserted, pair));
    BTreeMap::from([
        ("judged", items(&judged)),
        ("discarded", items(&discarded)),
        ("final", items(&asserted)),
        ("event_pairs", pairs.collect()),
    ])
}

fn item(context: &str, statement: &Statement) -> SourceItem {
    let mut item = SourceItem {
        id: statement_id(context, statement.id),
        statements: vec![statement.id],
        text: statement.triplet.to_string(),
        fields: BTreeMap::from([("triplet", shown(&statement.triplet))]),
        ..SourceItem::default()
    };
    match &statement.status {
        StatementStatus::Explicit { .. } => {
            item.answers.extend([("classification", "factual"), ("removal", "keep")])
        }
        StatementStatus::Validated { .. } => {
            item.answers.extend([("classification", "deducible"), ("removal", "keep")])
        }
        StatementStatus::Discarded { reason, correction } => {
            item.answers.insert("classification", WRONG);
            item.answers.extend(["discard", "reason", "correction"].map(|measure| (measure, "fully")));
            item.fields
                .extend((!reason.trim().is_empty()).then(|| ("reason", Stimulus::Text(reason.clone()))));
            item.fields.extend(match correction {
                Correction::Proposed(triplet) => Some(("correction", shown(triplet))),
                Correction::NonePossible => Some(("no_correction", Stimulus::Text(String::new()))),
                Correction::NotAsked | Correction::Unreadable => None,
            });
        }
        StatementStatus::Duplicate { .. } | StatementStatus::Unjudged => {}
    }

    item.answers.extend(statement.aspect.map(|aspect| match aspect {
        Aspect::Event => ("event_state", "event"),
        Aspect::State => ("event_state", "state"),
    }));
    item
}

/// The model lists events in the order of the text, so which one is A is drawn by lot.
fn pair_item(seed: u64, context: &str, asserted: &[&Statement], pair: &EventPair) -> Option<SourceItem> {
    let find = |id| asserted.iter().find(|statement| statement.id == id);
    let mut a = find(pair.first)?;
    let mut b = find(pair.second)?;
    let mut relation = pair.relation()?;
    if Seeded::new(seed, &format!("sides {context} {} {}", a.id, b.id)).chance(0.5) {
        (a, b, relation) = (b, a, relation.reversed());
    }

    let answer = match relation {
        Temporal::Before => "a_first",
        Temporal::After => "b_first",
        Temporal::While => "together",
        Temporal::None => "unrelated",
    };
    Some(SourceItem {
        id: format!("{}-t{}", statement_id(context, a.id), b.id),
        statements: vec![a.id, b.id],
        text: format!("A: {} B: {}", a.triplet, b.triplet),
        fields: BTreeMap::from([("a", shown(&a.triplet)), ("b", shown(&b.triplet))]),
        answers: BTreeMap::from([("timing", answer)]),
        tags: BTreeMap::new(),
    })
}
