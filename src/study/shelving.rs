//! Keeps what was written or decided about a run, a row or a section while the study goes without it.

use std::collections::{BTreeMap, BTreeSet};

use super::{drafting, sources};
use crate::compose::{self, Source};
use crate::definition::Draft;
use crate::error::{Error, Result};
use crate::item_table;
use crate::store::Store;

/// Shelves what the draft's sources and template have no place for, and takes back what they have.
pub async fn settle(store: &Store, draft: &mut Draft) -> Result<()> {
    let settled = sources::load(store, draft).await.and_then(|sources| settle_for(draft, &sources));
    match settled {
        // The study's pages point out a source that is at fault.
        Err(Error::Invalid(_) | Error::NotFound(_)) => settle_instructions(draft),
        other => other,
    }
}

/// As [`settle`], with the sources at hand. Fails if they do not fit the template.
pub(super) fn settle_for(draft: &mut Draft, sources: &[Source]) -> Result<()> {
    settle_instructions(draft)?;
    let (template, mut ids) = (drafting::template(draft)?, BTreeSet::new());
    for source in sources {
        for context in compose::review(&draft.definition, &template, source)? {
            ids.extend(context.entries.into_iter().map(|entry| entry.id).chain([context.id]));
        }
    }

    let Draft { definition, shelf, .. } = draft;
    let mut dropped: Vec<String> = definition.drop.drain(..).chain(shelf.drop.drain(..)).collect();
    for id in dropped.iter_mut().filter(|id| definition.table.is_some() && !ids.contains(*id)) {
        if let Some(new) = item_table::renumbered(id, ids.iter()) {
            id.clone_from(new);
        }
    }
    let mut seen = BTreeSet::new();
    dropped.retain(|id| seen.insert(id.clone()));
    (definition.drop, shelf.drop) = dropped.into_iter().partition(|id| ids.contains(id));

    // A file may have given the context other checks meanwhile.
    shelf.checks.retain(|shelved| definition.checks.iter().all(|check| check.context != shelved.context));
    let checks: Vec<_> = definition.checks.drain(..).chain(shelf.checks.drain(..)).collect();
    (definition.checks, shelf.checks) = checks.into_iter().partition(|check| ids.contains(&check.context));
    Ok(())
}

fn settle_instructions(draft: &mut Draft) -> Result<()> {
    let sections = drafting::template(draft)?.sections;
    let Draft { definition, shelf, .. } = draft;
    let mut instructions: BTreeMap<_, _> = std::mem::take(&mut shelf.instructions);
    instructions.append(&mut definition.instructions);
    let has_section = |(id, _): &(String, String)| sections.iter().any(|section| section.id.get_ref() == id);
    (definition.instructions, shelf.instructions) = instructions.into_iter().partition(has_section);
    Ok(())
}
