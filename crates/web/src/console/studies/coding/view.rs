//! A worksheet as the template sees it.

use serde::Serialize;
use serde_json::{Value as Json, json};
use tacit_base::text::words::sentence_case;
use tacit_forms::codes::{CodeValue, CodingTask, Worksheet};
use tacit_items::extraction::{Statement, StatementStatus};

use crate::console::form::FormState;

#[derive(Serialize)]
struct CodeField<'a> {
    id: &'a str,
    /// What is stored, which goes back with the form so that another analyst's change is noticed.
    was: String,
    value: String,
    options: Vec<[String; 2]>,
    may_be_blank: bool,
    is_needed: bool,
    suggester: Option<&'a str>,
}

pub fn was_field(id: &str) -> String {
    format!("was-{id}")
}

/// What was changed in a refused form is shown in place of what is stored.
pub fn source(sheet: &Worksheet, sent: &FormState) -> Json {
    let own = &sheet.reading.statements;
    let triplets = sheet.triplets.iter().map(|it| {
        let matches = sheet.overlaps.iter().filter_map(|overlap| {
            let (_, task) = overlap.triplets.iter().find(|(statement, _)| statement.id == it.statement.id)?;
            let field = task.as_ref().map(|task| CodeField::from_task(task, &overlap.other.statements, sent));
            Some(json!({ "other": overlap.other.source, "field": field }))
        });
        json!({
            "id": it.statement.id,
            "triplet": it.statement.triplet,
            "text": it.hallucinated.text,
            "fate": fate(it.statement),
            "hallucinated": CodeField::from_task(&it.hallucinated, own, sent),
            "kind": it.kind.as_ref().map(|task| CodeField::from_task(task, own, sent)),
            "matches": matches.collect::<Vec<_>>(),
        })
    });

    let groups = sheet.groups.iter().map(|group| {
        let entries = group.members.iter().map(|(entry, task)| {
            json!({
                "id": task.id(), "group": task.written(), "text": entry.text, "triplet": entry.triplet,
                "people": entry.people.len(),
            })
        });
        json!({
            "entries": entries.collect::<Vec<_>>(),
            "is_suggested_merge": group.is_suggested_merge(),
            "relation": CodeField::from_task(&group.relation, own, sent),
            "kind": CodeField::from_task(&group.kind, own, sent),
        })
    });

    let comments = sheet.comments.iter().map(|(comment, task)| {
        json!({ "text": comment.text, "about": comment.about, "sentiment": CodeField::from_task(task, own, sent) })
    });
    json!({
        "name": sheet.reading.source,
        "triplets": triplets.collect::<Vec<_>>(),
        "groups": groups.collect::<Vec<_>>(),
        "comments": comments.collect::<Vec<_>>(),
    })
}

impl<'a> CodeField<'a> {
    /// `named` holds the statements that the task's options name.
    fn from_task(task: &'a CodingTask, named: &[Statement], sent: &FormState) -> Self {
        let changed =
            task.slots.iter().map(|slot| &slot.key).find(|id| sent.text(id) != sent.text(&was_field(id)));
        Self {
            id: task.id(),
            was: task.written(),
            value: changed.map_or_else(|| task.written(), |id| sent.text(id).to_owned()),
            options: task.options.iter().map(|&option| [option.to_string(), label(option, named)]).collect(),
            may_be_blank: task.given.is_none(),
            is_needed: task.counts,
            suggester: task.suggester().filter(|_| task.counts),
        }
    }
}

fn label(value: CodeValue, named: &[Statement]) -> String {
    let triplet =
        |id| named.iter().find(|it| it.id == id).map(|it| it.triplet.to_string()).unwrap_or_default();
    match value {
        CodeValue::Modifies(id) => format!("Modifies t{id} {}", triplet(id)),
        CodeValue::Discarded(id) => format!("Matches discarded t{id} {}", triplet(id)),
        CodeValue::Matches(id) => triplet(id),
        CodeValue::Unusable => "Unusable: no triplet, or a repeat".to_owned(),
        CodeValue::NoMatch => "No match".to_owned(),
        other => sentence_case(&other.to_string()),
    }
}

fn fate(statement: &Statement) -> &'static str {
    match statement.status {
        StatementStatus::Explicit { .. } => "Explicit",
        StatementStatus::Validated { .. } => "Validated",
        _ => "Discarded",
    }
}
