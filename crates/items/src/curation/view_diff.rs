//! What a page that shows one view needs in order to show another.

use std::iter::from_fn;

use serde::Serialize;
use tacit_reasoner::Person;

use super::merged_relations::MergedRelation;
use super::view::{CharacterView, EditorView, ViewOutline};
use super::vocabulary::RelationLink;

#[derive(Serialize)]
pub struct ViewDiff<'a> {
    /// The revision that these are changes to. Without one, they are everything.
    since: Option<usize>,
    #[serde(flatten)]
    outline: &'a ViewOutline,
    /// New or changed.
    characters: Vec<&'a CharacterView>,
    ties: Vec<&'a MergedRelation>,
    gone_characters: Vec<Person>,
    gone_ties: Vec<&'a RelationLink>,
}

impl<'a> ViewDiff<'a> {
    pub fn between(old: Option<&'a EditorView>, new: &'a EditorView) -> Self {
        // Both are sorted, so one walk finds what differs.
        let mut old_ties = old.iter().flat_map(|old| &old.ties).peekable();
        let (mut ties, mut gone_ties) = (Vec::new(), Vec::new());
        for tie in &new.ties {
            gone_ties.extend(from_fn(|| old_ties.next_if(|old| old.link < tie.link)).map(|old| &old.link));
            if old_ties.next_if(|old| old.link == tie.link) != Some(tie) {
                ties.push(tie);
            }
        }
        gone_ties.extend(old_ties.map(|old| &old.link));

        let characters =
            new.characters.values().filter(|it| old.and_then(|old| old.characters.get(&it.id)) != Some(it));
        let old_characters = old.iter().flat_map(|old| old.characters.keys().copied());

        Self {
            since: old.map(|old| old.outline.revision),
            outline: &new.outline,
            characters: characters.collect(),
            ties,
            gone_characters: old_characters.filter(|id| !new.characters.contains_key(id)).collect(),
            gone_ties,
        }
    }
}
