//! Keeps what was written or decided about a run, a row or a section while the study goes without it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_base::error::Result;
use tacit_forms::compose;
use tacit_forms::compose::ItemSource;
use tacit_forms::definition::{Definition, Draft};
use tacit_items::item_table;
use tacit_store::Store;

use super::{drafting, sources};

/// The texts of the rows that a draft leaves out, by id, so that they can be followed into another table.
#[derive(Default)]
pub struct ExcludedRows(HashMap<String, String>);

impl ExcludedRows {
    /// A row without an id is known by a digest of its words, and needs no following.
    pub async fn load(store: &Store, draft: &Draft) -> Result<Self> {
        let Definition { drop, table, .. } = &draft.definition;
        if drop.is_empty() || table.as_ref().is_none_or(|table| table.id.is_empty()) {
            return Ok(Self::default());
        }
        let drop: BTreeSet<&String> = drop.iter().collect();
        match sources::load(store, draft).await.and_then(|sources| texts(draft, &sources)) {
            Ok(texts) => Ok(Self(texts.into_iter().filter(|(id, _)| drop.contains(id)).collect())),
            // The draft is at fault, and is perhaps being mended.
            Err(error) if error.is_refusal() => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each id that `draft` still leaves out, and whose row now has another, with that one.
    pub fn moved(&self, draft: &Draft, sources: &[ItemSource]) -> Result<BTreeMap<String, String>> {
        let texts = if self.is_empty() { Vec::new() } else { texts(draft, sources)? };
        let mut ids: HashMap<&String, Vec<&String>> = HashMap::new();
        texts.iter().for_each(|(id, text)| ids.entry(text).or_default().push(id));
        let moved = |old: &String| {
            let now = ids.get(self.0.get(old)?).filter(|now| !now.contains(&old))?;
            Some((old.clone(), (*now.first()?).clone()))
        };
        Ok(draft.definition.drop.iter().filter_map(moved).collect())
    }
}

/// Each row's id and text.
fn texts(draft: &Draft, sources: &[ItemSource]) -> Result<Vec<(String, String)>> {
    let template = drafting::template(draft)?;
    let mut texts = Vec::new();
    for source in sources {
        texts.extend(
            compose::review(&draft.definition, &template, source)?.into_iter().map(|it| (it.id, it.text)),
        );
    }
    Ok(texts)
}

/// Shelves what the draft's sources and template have no place for, and takes back what they have.
pub async fn reconcile(store: &Store, draft: &mut Draft) -> Result<()> {
    let settled = sources::load(store, draft).await.and_then(|sources| reconcile_with(draft, &sources));
    match settled {
        // The study's pages point out a source that is at fault.
        Err(error) if error.is_refusal() => settle_instructions(draft),
        other => other,
    }
}

/// As [`reconcile`], with the sources at hand. Fails if they do not fit the template.
pub(crate) fn reconcile_with(draft: &mut Draft, sources: &[ItemSource]) -> Result<()> {
    settle_instructions(draft)?;
    let template = drafting::template(draft)?;
    let mut ids = BTreeSet::new();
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
