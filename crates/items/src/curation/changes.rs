//! What a page that shows one view needs in order to show another.

use serde::Serialize;
use tacit_reasoner::Person;

use super::ties::Tie;
use super::view::{Character, Outline, View};
use super::vocabulary::Link;

#[derive(Serialize)]
pub struct Changes<'a> {
    /// The revision that these are changes to. Without one, they are everything.
    since: Option<usize>,
    #[serde(flatten)]
    outline: &'a Outline,
    /// New or changed.
    characters: Vec<&'a Character>,
    ties: Vec<&'a Tie>,
    gone_characters: Vec<Person>,
    gone_ties: Vec<&'a Link>,
}

impl<'a> Changes<'a> {
    pub fn between(old: Option<&'a View>, new: &'a View) -> Self {
        let tie = |view: &'a View, link: &Link| {
            view.ties.binary_search_by(|tie| tie.link.cmp(link)).ok().map(|place| &view.ties[place])
        };
        let characters =
            new.characters.values().filter(|it| old.and_then(|old| old.characters.get(&it.id)) != Some(it));
        let old_characters = old.iter().flat_map(|old| old.characters.keys().copied());
        let old_links = old.iter().flat_map(|old| &old.ties).map(|tie| &tie.link);
        Self {
            since: old.map(|old| old.outline.revision),
            outline: &new.outline,
            characters: characters.collect(),
            ties: new.ties.iter().filter(|it| old.and_then(|old| tie(old, &it.link)) != Some(it)).collect(),
            gone_characters: old_characters.filter(|id| !new.characters.contains_key(id)).collect(),
            gone_ties: old_links.filter(|link| tie(new, link).is_none()).collect(),
        }
    }
}
