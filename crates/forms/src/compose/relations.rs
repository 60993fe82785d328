//! What a run of the relationship pipeline offers to ask about: passages, each with a sample of relations.

pub mod passages;

use std::collections::{BTreeMap, BTreeSet};

use tacit_base::seeded::Seeded;
use tacit_base::text::words::{counted, grouped};
use tacit_items::extraction::Context;
use tacit_items::graph::{Claim, Edge, EdgeOrigin, Graph};
use tacit_reasoner::Rules;

use self::passages::RelationPassage;
use super::{ContextMaterial, ReviewStatement, SourceItem, WRONG, checks, context_id};
use crate::definition::{AttentionCheck, Definition};
use crate::form::Stimulus;

const USUAL_ROWS: usize = 12;
const LIST: &str = "relations";
const MEASURE: &str = "relation";
const RIGHT: &str = "right";
/// What is asked about, with the organiser's word for it. A suggestion is nobody's claim, so it is not.
const ORIGINS: [(EdgeOrigin, &str); 4] = [
    (EdgeOrigin::Rejected, "Rejected"),
    (EdgeOrigin::Inferred, "Inferred"),
    (EdgeOrigin::Extracted, "Extracted"),
    (EdgeOrigin::Annotated, "Annotated"),
];

/// A relation that can be put to participants.
struct RelationItem<'g> {
    /// Its place among its graph's relations, from 1.
    number: usize,
    edge: &'g Edge,
    sentence: String,
    status: &'static str,
}

pub(super) fn materials(
    definition: &Definition,
    run: &str,
    (graphs, rules): (&[Graph], &Rules),
    warnings: &mut Vec<String>,
) -> Vec<ContextMaterial> {
    let mut materials = Vec::new();
    for graph in graphs {
        let id = context_id(run, &graph.context.id);
        let rows =
            in_turns(rows(graph, rules), &mut Seeded::new(definition.seed, &format!("relations {id}")));
        let offered = rows.len();
        let passages = passages::select_passages(graph, rows, definition.rows.unwrap_or(USUAL_ROWS));
        let asked: usize = passages.iter().map(|passage| passage.rows.len()).sum();
        if asked < offered && !definition.drop.contains(&id) {
            warnings.push(format!(
                "{id} has {}, and a sample of {} is asked about, in {}.",
                counted(offered, "relation"),
                grouped(asked),
                counted(passages.len(), "passage")
            ));
        }
        let is_divided = passages.len() > 1;
        for (number, RelationPassage { text, rows }) in (1..).zip(passages) {
            let own = &graph.context.id;
            let id = if is_divided { format!("{own}-part-{number}") } else { own.clone() };
            let text = match graph.context.tag(Context::NARRATOR) {
                Some(narrator) => format!("[The “I” or “you” of this text is {narrator}.]\n\n{text}"),
                None => text,
            };
            let context = Context { id, text, tags: graph.context.tags.clone() };
            materials.push(material(definition, context_id(run, &context.id), graph, context, rows));
        }
    }
    materials
}

/// One sentence gets one row. If a graph both holds and rejects it, holding was the last word.
fn rows<'g>(graph: &'g Graph, rules: &Rules) -> Vec<RelationItem<'g>> {
    let row = |(number, edge): (usize, &'g Edge)| {
        let &(_, status) = ORIGINS.iter().find(|(origin, _)| *origin == edge.origin)?;
        Some(RelationItem { number, edge, sentence: sentence(rules, &edge.claim), status })
    };
    let mut rows: Vec<RelationItem> = (1..).zip(&graph.relations).filter_map(row).collect();
    rows.sort_by_key(|row| row.edge.origin);
    let mut seen = BTreeSet::new();
    rows.retain(|row| seen.insert(row.sentence.clone()));
    rows
}

/// One of each origin in turn, so that wherever the list is cut, the rare origins are in the sample.
fn in_turns<'g>(mut rows: Vec<RelationItem<'g>>, lot: &mut Seeded) -> Vec<RelationItem<'g>> {
    lot.shuffle(&mut rows);
    super::in_turns(rows, |row| std::cmp::Reverse(row.edge.origin))
}

fn sentence(rules: &Rules, Claim { subject, relation, object }: &Claim) -> String {
    match rules.find(relation) {
        Ok(known) => rules.sentence(subject, known, object),
        Err(_) => {
            let words = relation.replace('_', " ");
            format!("{subject} is {} of {object}", words.strip_suffix(" of").unwrap_or(&words))
        }
    }
}

fn material(
    definition: &Definition,
    id: String,
    graph: &Graph,
    context: Context,
    mut rows: Vec<RelationItem>,
) -> ContextMaterial {
    rows.sort_by_key(|row| row.number);
    let item_id = |row: &RelationItem| format!("{id}/r{}", row.number);
    let item = |row: &RelationItem| {
        let origin = row.edge.origin;
        let answer = if origin.is_held() { RIGHT } else { WRONG };
        SourceItem {
            tags: BTreeMap::from([(EdgeOrigin::TAG.to_owned(), origin.as_str().to_owned())]),
            ..SourceItem::sentence(&item_id(row), &row.sentence, (MEASURE, answer))
        }
    };

    let entry = |row: &RelationItem| ReviewStatement {
        id: item_id(row),
        number: row.number,
        stimulus: Stimulus::Text(row.sentence.clone()),
        status: row.status,
    };

    let items = rows.iter().map(item).filter(|item| !definition.drop.contains(&item.id));
    let mut lot = Seeded::new(definition.seed, &format!("check {id}"));
    let person = rows.get(lot.below(rows.len())).map(|row| &row.edge.claim.subject);
    let statement =
        person.and_then(|person| checks::about_an_outsider(person, &graph.context.text, &mut lot));
    ContextMaterial {
        context,
        failure: graph.failure.clone(),
        entries: rows.iter().map(entry).collect(),
        lists: BTreeMap::from([(LIST, items.collect())]),
        is_check_brought: false,
        made_check: statement.map(|statement| AttentionCheck {
            context: id.clone(),
            statement,
            answer: WRONG.to_owned(),
        }),
        id,
    }
}
