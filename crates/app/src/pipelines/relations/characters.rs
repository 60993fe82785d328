//! A document's characters, by vote.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tacit_base::text::words::{grouped, listed};
use tacit_items::graph::{Character, Span};
use tacit_items::retrieval::PassageIndex;
use tacit_items::retrieval::names::{NormalisedName, alias_groups};
use tacit_reasoner::Person;

use super::document_index::Chunk;
use super::planning::MAX_CHARACTER_NAMES;
use super::replies::PersonNames;
use super::sampling::ChunkSamples;
use super::{CHARACTERS, DocumentError, DocumentExtractor, grammar, replies};
use crate::pipelines::context_caller::StepQuery;

#[derive(Debug, Default)]
pub struct DocumentCharacters {
    pub characters: Vec<Character>,
    pub alias_groups: Vec<Vec<String>>,
    /// For each character, where they are mentioned, or else where the model saw them. Empty if unknown.
    whereabouts: Vec<Vec<Span>>,
}

/// What the samples said of one name.
#[derive(Default)]
struct NameVotes<'a> {
    spellings: BTreeMap<&'a str, u32>,
    /// How often it began its line.
    leads: u32,
    /// In the piece where it had most.
    votes: u32,
    pieces: Vec<Span>,
}

/// What the samples said of two names.
#[derive(Clone, Copy, Default)]
struct NamePairVotes {
    together: u32,
    apart: u32,
    /// For their being one person's, in the piece where that had most.
    votes: u32,
}

impl DocumentExtractor<'_> {
    pub async fn find_characters(
        &self,
        pieces: &[Chunk],
        warnings: &mut Vec<String>,
    ) -> Result<DocumentCharacters, DocumentError> {
        let ask = |piece: Chunk, sample| async move {
            let grammar = grammar::characters(&piece.text);
            let question = StepQuery { step: CHARACTERS, values: &[&piece.text], grammar, sample };
            self.asker.ask(question, |reply| replies::characters(reply, &piece.text)).await
        };
        let heard = self.sample("characters", pieces, ask, warnings).await?;
        Ok(DocumentCharacters::vote_on_characters(
            &heard,
            self.plan.settings.threshold,
            self.index.passages(),
            warnings,
        ))
    }
}

impl DocumentCharacters {
    /// Mentions are looked for only for those who come with none.
    pub fn given(mut characters: Vec<Character>, passages: &PassageIndex) -> Self {
        let found = passages.cast_mentions(&characters);
        for (character, mentions) in characters.iter_mut().zip(found) {
            if character.mentions.is_empty() {
                character.mentions = mentions;
            }
        }
        let whereabouts = characters.iter().map(|character| character.mentions.clone()).collect();
        Self { characters, alias_groups: Vec::new(), whereabouts }
    }

    /// The names that `threshold` samples of one piece give, the most mentioned character first.
    pub fn vote_on_characters(
        heard: &[ChunkSamples<Vec<PersonNames>>],
        threshold: u32,
        passages: &PassageIndex,
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut sightings = sightings_by_name(heard);
        sightings.retain(|_, seen| seen.votes >= threshold);
        let (names, sightings): (Vec<NormalisedName>, Vec<NameVotes>) = sightings.into_iter().unzip();
        let people = join(&names, &bonds(heard, &names), threshold);
        let characters: Vec<Character> = people.iter().map(|own| character(own, &sightings)).collect();
        let mentions = passages.cast_mentions(&characters);

        let mut members = Vec::new();
        for ((character, mentions), own) in characters.into_iter().zip(mentions).zip(&people) {
            let pieces = own.iter().flat_map(|&name| sightings[name].pieces.iter().copied());
            let whereabouts = if mentions.is_empty() { pieces.collect() } else { mentions.clone() };
            members.push((Character { mentions, ..character }, whereabouts));
        }

        members.sort_by_cached_key(|(it, _)| (Reverse(it.mentions.len()), it.name.clone()));
        if members.len() > MAX_CHARACTER_NAMES {
            let found = grouped(members.len());
            let most = grouped(MAX_CHARACTER_NAMES);
            warnings.push(format!("Of {found} characters, only the {most} most mentioned are kept."));
            members.truncate(MAX_CHARACTER_NAMES);
        }

        let (characters, whereabouts): (Vec<Character>, _) = members.into_iter().unzip();
        let is_absent = |it: &&Character| it.names().all(|name| passages.mentions(name).is_empty());
        let absent = listed(characters.iter().filter(is_absent).map(|it| it.name.as_str()));
        if !absent.is_empty() {
            warnings.push(format!("The model gave names that are not in the text: {absent}."));
        }
        Self { alias_groups: proposals(&characters), characters, whereabouts }
    }

    pub fn present_in(&self, piece: Span) -> Vec<Person> {
        let is_present = |places: &[Span]| places.is_empty() || places.iter().any(|it| it.overlaps(piece));
        (0..).zip(&self.whereabouts).filter(|(_, places)| is_present(places)).map(|(who, _)| who).collect()
    }

    pub fn character(&self, person: Person) -> &Character {
        &self.characters[person as usize]
    }

    pub fn name(&self, person: Person) -> &str {
        &self.character(person).name
    }
}

fn sightings_by_name(heard: &[ChunkSamples<Vec<PersonNames>>]) -> BTreeMap<NormalisedName, NameVotes<'_>> {
    let mut sightings = BTreeMap::<NormalisedName, NameVotes>::new();
    for ChunkSamples { piece, samples } in heard {
        let mut voters = BTreeMap::<NormalisedName, BTreeSet<usize>>::new();
        for (sample, lines) in samples.iter().enumerate() {
            for (place, written) in lines.iter().flat_map(|line| line.iter().enumerate()) {
                let name = NormalisedName::new(written);
                voters.entry(name.clone()).or_default().insert(sample);
                let seen = sightings.entry(name).or_default();
                *seen.spellings.entry(written).or_default() += 1;
                seen.leads += u32::from(place == 0);
            }
        }
        for (name, voters) in voters {
            let seen = sightings.entry(name).or_default();
            seen.votes = seen.votes.max(voters.len() as u32);
            seen.pieces.push(*piece);
        }
    }
    sightings
}

/// By the places of two of `names`, which are sorted; the lower comes first.
fn bonds(
    heard: &[ChunkSamples<Vec<PersonNames>>],
    names: &[NormalisedName],
) -> BTreeMap<(usize, usize), NamePairVotes> {
    let mut bonds = BTreeMap::<_, NamePairVotes>::new();
    for ChunkSamples { samples, .. } in heard {
        let mut votes = BTreeMap::<_, u32>::new();
        for lines in samples {
            let mut lines_of = BTreeMap::<usize, BTreeSet<usize>>::new();
            for (line, written) in lines.iter().enumerate() {
                for name in written.iter().filter_map(|it| names.binary_search(&NormalisedName::new(it)).ok())
                {
                    lines_of.entry(name).or_default().insert(line);
                }
            }
            for (&one, ours) in &lines_of {
                for (&other, theirs) in lines_of.range(one + 1..) {
                    let bond = bonds.entry((one, other)).or_default();
                    if ours.is_disjoint(theirs) {
                        bond.apart += 1;
                    } else {
                        let votes = votes.entry((one, other)).or_default();
                        *votes += 1;
                        (bond.together, bond.votes) = (bond.together + 1, bond.votes.max(*votes));
                    }
                }
            }
        }
    }
    bonds
}

/// Groups the names by person, the strongest bond first. "Miss Bennet" is Jane in one chapter and Elizabeth in
/// the next, so no group may hold two names that were more often listed apart than together.
fn join(
    names: &[NormalisedName],
    bonds: &BTreeMap<(usize, usize), NamePairVotes>,
    threshold: u32,
) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = (0..names.len()).map(|name| vec![name]).collect();
    let mut group_of: Vec<usize> = (0..names.len()).collect();
    let are_two = |a: usize, b: usize| {
        names[a].cannot_be(&names[b])
            || bonds.get(&(a.min(b), a.max(b))).is_some_and(|it| it.apart > it.together)
    };
    let mut voted: Vec<_> = bonds.iter().filter(|(_, bond)| bond.votes >= threshold).collect();
    voted.sort_by_key(|(_, bond)| Reverse(bond.together));

    for (&(a, b), _) in voted {
        let ours = group_of[a];
        let theirs = group_of[b];
        if ours != theirs && !groups[ours].iter().any(|&a| groups[theirs].iter().any(|&b| are_two(a, b))) {
            let moved = std::mem::take(&mut groups[theirs]);
            moved.iter().for_each(|&name| group_of[name] = ours);
            groups[ours].extend(moved);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn character(own: &[usize], sightings: &[NameVotes]) -> Character {
    let spelled = |seen: &NameVotes| {
        let commonest = seen.spellings.iter().min_by_key(|(_, count)| Reverse(**count));
        commonest.map(|(spelling, _)| (*spelling).to_owned()).unwrap_or_default()
    };
    let mut names: Vec<_> =
        own.iter().map(|&name| (sightings[name].leads, spelled(&sightings[name]))).collect();
    names.sort_by_cached_key(|(leads, name)| (Reverse((*leads, name.len())), name.clone()));
    let mut names = names.into_iter().map(|(_, name)| name);
    Character {
        name: names.next().unwrap_or_default(),
        aliases: names.collect(),
        votes: own.iter().map(|&name| sightings[name].votes).max(),
        ..Character::default()
    }
}

fn proposals(characters: &[Character]) -> Vec<Vec<String>> {
    let people: Vec<Vec<NormalisedName>> =
        characters.iter().map(|it| it.names().map(NormalisedName::new).collect()).collect();
    let named = |group: Vec<usize>| group.into_iter().map(|person| characters[person].name.clone()).collect();
    alias_groups(&people).into_iter().map(named).collect()
}
