//! From the names that samples list to the people whom they stand for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tacit_items::graph::{Character, Span};
use tacit_items::retrieval::names::NormalisedName;

use super::replies::PersonNames;
use super::sampling::ChunkSamples;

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

/// Those whose names `threshold` samples of one piece give, each with the pieces in which they were listed.
pub fn people(heard: &[ChunkSamples<Vec<PersonNames>>], threshold: u32) -> Vec<(Character, Vec<Span>)> {
    let mut sightings = sightings_by_name(heard);
    sightings.retain(|_, seen| seen.votes >= threshold);
    let (names, sightings): (Vec<NormalisedName>, Vec<NameVotes>) = sightings.into_iter().unzip();

    let person = |own: Vec<usize>| {
        let pieces = own.iter().flat_map(|&name| sightings[name].pieces.iter().copied());
        (character(&own, &sightings), pieces.collect())
    };
    join(&names, &bonds(heard, &names), threshold).into_iter().map(person).collect()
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
