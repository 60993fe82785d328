//! Which of the annotators' characters are one person.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tacit_base::text::same_name;

use super::{AnnotatedCharacter, AnnotatorGraph, PoolVerdict, Ruling, item_id};
use crate::graph::{Character, Span};

/// One person of the document.
pub struct PooledCharacter<'a> {
    pub id: String,
    /// The commonest of its members' names, made unique.
    pub name: String,
    pub members: Vec<(AnnotatedCharacter, Option<&'a Character>)>,
    pub verdict: PoolVerdict,
}

type MemberWithCharacter<'a> = (AnnotatedCharacter, Option<&'a Character>);

pub(super) fn gather<'a>(works: &'a [AnnotatorGraph], rulings: &[Ruling]) -> Vec<PooledCharacter<'a>> {
    let entries = entries(works, rulings);
    let mut groups = matched(&entries);

    let places: BTreeMap<&AnnotatedCharacter, usize> =
        entries.iter().map(|(member, _)| member).zip(0..).collect();
    for (fresh, ruling) in (entries.len()..).zip(rulings) {
        if let Ruling::Move { member, to } = ruling
            && let Some(&moved) = places.get(member)
        {
            groups[moved] =
                to.iter().find_map(|other| places.get(other)).map_or(fresh, |&other| groups[other]);
        }
    }

    let mut grouped: BTreeMap<usize, Vec<MemberWithCharacter>> = BTreeMap::new();
    for (entry, group) in entries.iter().zip(groups) {
        grouped.entry(group).or_default().push(entry.clone());
    }
    let mut characters: Vec<PooledCharacter> =
        grouped.into_values().map(|members| PooledCharacter::from_members(members, works)).collect();
    characters.sort_by_cached_key(|character| {
        (character.mentions().first().map_or(usize::MAX, |span| span.start), character.name.clone())
    });

    let mut taken = BTreeSet::new();
    for character in &mut characters {
        let numbered = (2..).map(|number| format!("{} ({number})", character.name));
        let mut choices = std::iter::once(character.name.clone()).chain(numbered);
        character.name = choices.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }

    let index = MemberIndex::new(&characters);
    for ruling in rulings {
        if let Ruling::Character { who, accept } = ruling
            && let Some(character) = index.anchored(who)
        {
            characters[character as usize].verdict = PoolVerdict::ruled(*accept);
        }
    }

    characters
}

/// The place of each member's pooled character.
pub(super) struct MemberIndex(BTreeMap<AnnotatedCharacter, u32>);

impl MemberIndex {
    pub fn new(characters: &[PooledCharacter]) -> Self {
        let placed = characters
            .iter()
            .zip(0..)
            .flat_map(|(pooled, at)| pooled.anchor().into_iter().map(move |it| (it, at)));
        Self(placed.collect())
    }

    pub fn anchored(&self, anchor: &[AnnotatedCharacter]) -> Option<u32> {
        anchor.iter().find_map(|member| self.0.get(member)).copied()
    }

    pub fn named(&self, work: &AnnotatorGraph, name: &str) -> Option<u32> {
        self.anchored(&[AnnotatedCharacter { annotator: Some(work.annotator), name: name.to_owned() }])
    }
}

impl<'a> PooledCharacter<'a> {
    fn from_members(members: Vec<MemberWithCharacter<'a>>, works: &[AnnotatorGraph]) -> Self {
        let uses = |name: &str| members.iter().filter(|(member, _)| member.name == name).count();
        let names = members.iter().map(|(member, _)| member.name.as_str());
        let name =
            names.max_by_key(|&name| (uses(name), name.len(), Reverse(name))).unwrap_or_default().to_owned();
        let id = item_id('c', &[&members.first().map(|(member, _)| member.to_string()).unwrap_or_default()]);

        let mut character = Self { id, name, members, verdict: PoolVerdict::Open };
        let holders = works.iter().filter(|work| character.is_in(work)).count();
        character.verdict = PoolVerdict::before_ruling(holders, works.len());
        character
    }

    pub fn is_in(&self, work: &AnnotatorGraph) -> bool {
        self.members.iter().any(|(member, _)| member.annotator == Some(work.annotator))
    }

    pub fn characters(&self) -> impl Iterator<Item = &'a Character> {
        self.members.iter().filter_map(|&(_, character)| character)
    }

    /// Those that anyone marked, in order.
    pub fn mentions(&self) -> BTreeSet<Span> {
        self.characters().flat_map(|character| character.mentions.iter().copied()).collect()
    }

    pub(super) fn anchor(&self) -> Vec<AnnotatedCharacter> {
        self.members.iter().map(|(member, _)| member.clone()).collect()
    }
}

fn entries<'a>(works: &'a [AnnotatorGraph], rulings: &[Ruling]) -> Vec<MemberWithCharacter<'a>> {
    let mut entries = BTreeMap::new();
    for work in works {
        for character in &work.graph.characters {
            entries.insert(
                AnnotatedCharacter { annotator: Some(work.annotator), name: character.name.clone() },
                Some(character),
            );
        }
    }

    for ruling in rulings {
        if let Ruling::Character { who, .. } = ruling {
            entries.extend(who.iter().filter(|it| it.annotator.is_none()).map(|added| (added.clone(), None)));
        }
    }

    entries.into_iter().collect()
}

/// A group for each entry. The best pairs are joined first, and no group has two of one annotator's.
fn matched(entries: &[MemberWithCharacter]) -> Vec<usize> {
    let mut groups: Vec<usize> = (0..entries.len()).collect();
    let mut members: Vec<Vec<usize>> = groups.iter().map(|&entry| vec![entry]).collect();
    for (a, b) in candidates(entries) {
        let kept = groups[a];
        let joined = groups[b];
        let annotator = |entry: usize| entries[entry].0.annotator;
        if members[kept].iter().all(|&own| members[joined].iter().all(|&it| annotator(it) != annotator(own)))
        {
            for entry in std::mem::take(&mut members[joined]) {
                groups[entry] = kept;
                members[kept].push(entry);
            }
        }
    }
    groups
}

/// Pairs that share a name, or half the mentions of the one with fewer. The most shared mentions come first.
fn candidates(entries: &[MemberWithCharacter]) -> Vec<(usize, usize)> {
    #[derive(Default)]
    struct CharacterOverlap {
        mentions: usize,
        names: usize,
    }

    let mut shared: BTreeMap<(usize, usize), CharacterOverlap> = BTreeMap::new();
    let mut marks: Vec<(Span, usize)> = Vec::new();
    let mut bearers: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for (entry, (member, character)) in entries.iter().enumerate() {
        marks.extend(character.iter().flat_map(|it| &it.mentions).map(|&span| (span, entry)));
        for name in character.iter().flat_map(|it| &it.aliases).chain([&member.name]) {
            bearers.entry(plain(name)).or_default().insert(entry);
        }
    }

    marks.sort_unstable();
    for (place, &(span, a)) in marks.iter().enumerate() {
        for &(_, b) in marks[place + 1..].iter().take_while(|(later, _)| later.start < span.end) {
            shared.entry((a.min(b), a.max(b))).or_default().mentions += 1;
        }
    }

    for bearers in bearers.values() {
        for (&a, &b) in bearers.iter().flat_map(|a| bearers.range(a + 1..).map(move |b| (a, b))) {
            shared.entry((a, b)).or_default().names += 1;
        }
    }

    let mentions = |entry: usize| entries[entry].1.map_or(0, |character| character.mentions.len());
    let mut pairs: Vec<_> = shared.into_iter().collect();
    pairs.retain(|&((a, b), ref it)| it.names > 0 || 2 * it.mentions >= mentions(a).min(mentions(b)));
    pairs.sort_by_key(|&((a, b), ref it)| {
        Reverse((it.mentions, entries[a].0.name == entries[b].0.name, it.names))
    });
    pairs.into_iter().map(|(pair, _)| pair).collect()
}

/// "Mr. Darcy" is "mr darcy".
fn plain(name: &str) -> String {
    same_name::key(&name.replace('’', "'").replace(['.', ','], " "))
}
