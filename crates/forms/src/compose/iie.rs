//! What a run of the implicit-information pipeline offers to ask about.

use std::collections::BTreeMap;

use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_items::attention::{absurd_triplet, may_be_mistaken_for};
use tacit_items::extraction::{
    Aspect, Correction, EventPair, Extraction, Statement, StatementId, StatementStatus, Temporal,
};
use tacit_items::triplet::Triplet;

use super::checks::shown;
use super::{ContextMaterial, MakeMaterial, ReviewStatement, SourceItem, WRONG, context_id};
use crate::definition::{AttentionCheck, Definition, Provenance};
use crate::form::Stimulus;
use crate::form::template::{BlockTemplate, SectionTemplate};

/// Every field that an item may have.
pub(super) const FIELDS: [&str; 6] = ["triplet", "reason", "correction", "no_correction", "a", "b"];
/// The lists of items, and the measure, that a study's own settings concern.
const JUDGED: &str = "judged";
const EVENT_PAIRS: &str = "event_pairs";
const EVENT_STATE: &str = "event_state";
/// The pipeline's step that makes up a check.
const FABRICATE: &str = "fabricate";

pub(super) fn materials<'a>(
    definition: &'a Definition,
    run: &'a Provenance,
    extractions: &'a [Extraction],
) -> Result<Vec<MakeMaterial<'a>>> {
    if definition.rows.is_some() {
        return Err(Error::invalid(
            "`rows` does not apply to implicit-information runs. Remove it, or set `sample` in the form template.",
        ));
    }
    // A model's check may be plausible. One that a run file brings from elsewhere is its author's choice.
    let trusts_fabricated = definition.model_checks || !run.prompts.contains_key(FABRICATE);
    let material = move |extraction: &Extraction| {
        let id = context_id(&run.name, &extraction.context.id);
        let fabricated = fair_fabricated(extraction).filter(|_| trusts_fabricated).cloned();
        let absurd = || absurd_triplet(extraction, &mut Seeded::new(definition.seed, &format!("check {id}")));
        let check = |triplet: Triplet| AttentionCheck {
            context: id.clone(),
            statement: triplet.to_string(),
            answer: WRONG.to_owned(),
        };
        ContextMaterial {
            context: extraction.context.clone(),
            failure: extraction.failure.clone(),
            entries: extraction.triplets.iter().filter_map(|statement| entry(&id, statement)).collect(),
            lists: lists(definition, &id, extraction),
            is_check_brought: fabricated.is_some(),
            made_check: fabricated.or_else(absurd).map(check),
            id,
        }
    };
    Ok(extractions.iter().map(|extraction| Box::new(move || material(extraction)) as MakeMaterial).collect())
}

/// Refuses the settings that mean nothing for any other source.
pub(super) fn refuse_own_settings(definition: &Definition) -> Result<()> {
    let settings = [
        ("event_pairs", definition.event_pairs.is_some()),
        ("full_event_grid", definition.full_event_grid),
        ("model_checks", definition.model_checks),
    ];
    match settings.into_iter().find(|(_, is_set)| *is_set) {
        Some((key, _)) => {
            Err(Error::invalid(format!("`{key}` applies only to implicit-information runs. Remove it."))
                .in_field(key))
        }
        None => Ok(()),
    }
}

/// The list that a section asks about and the most items of it, where the study may overrule the template.
pub(super) fn items_asked<'s>(
    definition: &Definition,
    section: &'s SectionTemplate,
) -> Option<(&'s str, Option<usize>)> {
    let list = section.items.as_deref()?;
    let is_full_grid = section.blocks.iter().any(|block| is_full_event_grid(definition, block.get_ref()));
    Some(match list {
        EVENT_PAIRS => (list, definition.event_pairs.or(section.sample)),
        _ if is_full_grid => (JUDGED, section.sample),
        _ => (list, section.sample),
    })
}

pub(super) fn is_full_event_grid(definition: &Definition, block: &BlockTemplate) -> bool {
    definition.full_event_grid && block.measure == EVENT_STATE && block.rows.is_some()
}

fn fair_fabricated(extraction: &Extraction) -> Option<&Triplet> {
    let rows = || extraction.triplets.iter().flat_map(|statement| statement.triplet.levels());
    extraction.fabricated.iter().find(|check| !rows().any(|row| may_be_mistaken_for(check, row)))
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
        (JUDGED, items(&judged)),
        ("discarded", items(&discarded)),
        ("final", items(&asserted)),
        (EVENT_PAIRS, pairs.collect()),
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
        Aspect::Event => (EVENT_STATE, "event"),
        Aspect::State => (EVENT_STATE, "state"),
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
