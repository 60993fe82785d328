//! What a page that shows one view needs in order to show another.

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
        let find = |view: &'a EditorView, link: &RelationLink| {
            view.ties.binary_search_by(|merged| merged.link.cmp(link)).ok().map(|place| &view.ties[place])
        };
        let characters =
            new.characters.values().filter(|it| old.and_then(|old| old.characters.get(&it.id)) != Some(it));
        let old_characters = old.iter().flat_map(|old| old.characters.keys().copied());
        let old_links = old.iter().flat_map(|old| &old.ties).map(|merged| &merged.link);

        Self {
            since: old.map(|old| old.outline.revision),
            outline: &new.outline,
            characters: characters.collect(),
            ties: new.ties.iter().filter(|it| old.and_then(|old| find(old, &it.link)) != Some(it)).collect(),
            gone_characters: old_characters.filter(|id| !new.characters.contains_key(id)).collect(),
            gone_ties: old_links.filter(|link| find(new, link).is_none()).collect(),
        }
    }
}
