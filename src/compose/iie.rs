//! What a run of the implicit-information pipeline offers to ask about.

use std::collections::{BTreeMap, BTreeSet};

use super::{AttentionCheck, Item, Material};
use crate::definition::{Check, Definition};
use crate::error::{Error, Result};
use crate::extraction::{
    Aspect, Correction, EventPair, Extraction, Run, Statement, StatementId, Status, Temporal,
};
use crate::form::Stimulus;
use crate::seeded::Seeded;
use crate::triplet::{Object, Triplet};
use crate::verbaliser::in_words;

/// Every field that an item may have.
pub(super) const FIELDS: [&str; 6] = ["triplet", "reason", "correction", "no_correction", "a", "b"];
/// The answer to a discarded triplet, and to a fabricated one.
pub const WRONG: &str = "wrong";

pub fn context_id(run: &str, context: &str) -> String {
    format!("{run}/{context}")
}

pub fn statement_id(context_id: &str, statement: StatementId) -> String {
    format!("{context_id}/t{statement}")
}

/// A mistyped id would silently leave an item in, or a check out.
pub(super) fn check_references(definition: &Definition, runs: &[Run]) -> Result<()> {
    let (mut contexts, mut statements) = (BTreeSet::new(), BTreeSet::new());
    for run in runs {
        for extraction in &run.contexts {
            let id = context_id(&run.name, &extraction.context.id);
            statements.extend(extraction.triplets.iter().map(|statement| statement_id(&id, statement.id)));
            contexts.insert(id);
        }
    }
    let example =
        |ids: &BTreeSet<String>| ids.first().map(|id| format!(", such as `{id}`")).unwrap_or_default();
    if let Some(id) = definition.drop.iter().find(|&id| !contexts.contains(id) && !statements.contains(id)) {
        let example = example(&statements);
        return Err(Error::Invalid(format!(
            "`drop` names `{id}`, which is not in the runs. Give an item's id{example}."
        )));
    }
    match definition.checks.iter().find(|check| !contexts.contains(&check.context)) {
        Some(check) => Err(Error::Invalid(format!(
            "a [[check]] names `{}`, which is not in the runs. Give a context's id{}.",
            check.context,
            example(&contexts)
        ))),
        None => Ok(()),
    }
}

pub(super) fn materials(
    definition: &Definition,
    run: &Run,
    warnings: &mut Vec<String>,
) -> Result<Vec<Material>> {
    let mut materials = Vec::new();
    for extraction in &run.contexts {
        let id = context_id(&run.name, &extraction.context.id);
        if definition.drop.contains(&id) {
            continue;
        }
        let lists = lists(definition, &id, extraction);
        if let Some(failure) = &extraction.failure {
            warnings.push(format!("{id} is left out, because the pipeline failed on it: {failure}"));
        } else if lists.values().all(Vec::is_empty) {
            warnings.push(format!("{id} is left out, because it has no triplet to ask about."));
        } else {
            let checks = checks(definition, &id, extraction)?;
            materials.push(Material { id, context: extraction.context.clone(), lists, checks });
        }
    }
    Ok(materials)
}

fn lists(
    definition: &Definition,
    context: &str,
    extraction: &Extraction,
) -> BTreeMap<&'static str, Vec<Item>> {
    let kept = |statement: &&Statement| !definition.drop.contains(&statement_id(context, statement.id));
    let is_discarded = |statement: &&Statement| matches!(statement.status, Status::Discarded { .. });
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

fn item(context: &str, statement: &Statement) -> Item {
    let mut item = Item {
        id: statement_id(context, statement.id),
        statements: vec![statement.id],
        text: statement.triplet.to_string(),
        fields: BTreeMap::from([("triplet", shown(&statement.triplet))]),
        answers: BTreeMap::new(),
    };
    match &statement.status {
        Status::Explicit { .. } => item.answers.extend([("classification", "factual"), ("removal", "keep")]),
        Status::Validated { .. } => {
            item.answers.extend([("classification", "deducible"), ("removal", "keep")])
        }
        Status::Discarded { reason, correction } => {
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
        Status::Duplicate { .. } | Status::Unjudged => {}
    }
    item.answers.extend(statement.aspect.map(|aspect| match aspect {
        Aspect::Event => ("event_state", "event"),
        Aspect::State => ("event_state", "state"),
    }));
    item
}

/// The model lists events in the order of the text, so which one is A is drawn by lot.
fn pair_item(seed: u64, context: &str, asserted: &[&Statement], pair: &EventPair) -> Option<Item> {
    let find = |id| asserted.iter().find(|statement| statement.id == id);
    let (mut a, mut b, mut relation) = (find(pair.first)?, find(pair.second)?, pair.relation()?);
    if Seeded::new(seed, &format!("sides {context} {} {}", a.id, b.id)).chance(0.5) {
        (a, b, relation) = (b, a, relation.reversed());
    }
    let answer = match relation {
        Temporal::Before => "a_first",
        Temporal::After => "b_first",
        Temporal::While => "together",
        Temporal::None => "unrelated",
    };
    Some(Item {
        id: format!("{}-t{}", statement_id(context, a.id), b.id),
        statements: vec![a.id, b.id],
        text: format!("A: {} B: {}", a.triplet, b.triplet),
        fields: BTreeMap::from([("a", shown(&a.triplet)), ("b", shown(&b.triplet))]),
        answers: BTreeMap::from([("timing", answer)]),
    })
}

/// The attention check that the run's model made up for a context.
pub fn fabricated_check(context: &str, extraction: &Extraction) -> Option<Check> {
    let triplet = extraction.fabricated.first()?.to_string();
    Some(Check { context: context.to_owned(), triplet, answer: WRONG.to_owned() })
}

/// The organiser's checks for a context, after the model's unless one of theirs replaces it.
pub fn checks_in_force(definition: &Definition, context: &str, extraction: &Extraction) -> Vec<Check> {
    let supplied = definition.checks.iter().filter(|check| check.context == context);
    let is_replaced = supplied.clone().any(|check| check.answer == WRONG);
    let fabricated = fabricated_check(context, extraction).filter(|_| !is_replaced);
    fabricated.into_iter().chain(supplied.cloned()).collect()
}

fn checks(definition: &Definition, context: &str, extraction: &Extraction) -> Result<Vec<AttentionCheck>> {
    let read = |check: Check| {
        let fault = |error| Error::Invalid(format!("the check for {context}: {error}"));
        let stimulus = shown(&check.triplet.parse().map_err(fault)?);
        Ok(AttentionCheck { stimulus, supplied: definition.checks.contains(&check), answer: check.answer })
    };
    checks_in_force(definition, context, extraction).into_iter().map(read).collect()
}

/// Models write `isNeighbourOf` or `is_neighbour_of`; people read "is neighbour of". It also keeps an
/// organiser's check from standing out by its spelling.
fn shown(triplet: &Triplet) -> Stimulus {
    let mut triplet = triplet.clone();
    let mut level = Some(&mut triplet);
    while let Some(Triplet { relation, object, .. }) = level {
        *relation = in_words(relation);
        level = if let Object::Nested(inner) = object { Some(inner) } else { None };
    }
    Stimulus::Triplet(triplet)
}
