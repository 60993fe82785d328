//! A document as its adjudicator reads it: each item, who said what, and where the text bears on it.

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::one_line;
use tacit_items::adjudication::{Pool, PoolVerdict, PooledCharacter, PooledRelation, Stance, pseudonym};
use tacit_items::graph::Span;
use tacit_items::retrieval::excerpts;

const EXCERPTS: usize = 2;
/// Letters shown on each side of what an excerpt is about.
const MARGIN: usize = 110;
/// Two mentions so near each other are shown together.
const NEAR: usize = 300;
const LONGEST_PASSAGE: usize = 700;

/// Conditions are left out, so that they cannot sway the adjudicator.
#[derive(Serialize)]
pub struct AdjudicationSheet {
    pub annotators: Vec<String>,
    pub open: usize,
    /// How many have been made so far.
    pub rulings: usize,
    /// Of the items that there are, however they are decided.
    pub digest: String,
    /// Among what is gold so far.
    pub conflicts: Vec<String>,
    pub characters: Vec<AdjudicationItem>,
    pub relations: Vec<AdjudicationItem>,
    /// Each annotator's characters, as a correction of the matching names them.
    pub members: Vec<String>,
    /// The relations that can be added.
    #[serde(skip)]
    pub vocabulary: Vec<String>,
}

#[derive(Serialize)]
pub struct AdjudicationItem {
    pub id: String,
    pub label: String,
    /// A character's other names, or a relation's other wordings.
    pub also: Vec<String>,
    pub verdict: PoolVerdict,
    /// One for each annotator.
    pub stances: Vec<Stance>,
    /// Whether the excerpts are passages given for it, and not merely where its people are named.
    pub is_cited: bool,
    /// Each in pieces, of which every second is what it is about.
    pub excerpts: Vec<Vec<String>>,
}

impl AdjudicationSheet {
    pub(super) fn from_pool(pool: &Pool, text: &str, rulings: usize) -> Result<Self> {
        let mentions: Vec<Vec<Span>> =
            pool.roles.iter().map(|role| role.mentions().into_iter().collect()).collect();
        let of_roles = mentions.iter().map(|own| own.iter().take(EXCERPTS).map(|&span| vec![span]).collect());
        let places: Vec<Vec<Vec<Span>>> =
            of_roles.chain(pool.ties.iter().map(|tie| evidence(tie, &mentions))).collect();

        let mut quoted = quote(text, &places.concat()).into_iter();
        let roles = pool.roles.iter().map(|role| AdjudicationItem::of_role(pool, role));
        let mut characters: Vec<AdjudicationItem> =
            roles.chain(pool.ties.iter().map(|tie| AdjudicationItem::of_tie(pool, tie))).collect();
        for (item, places) in characters.iter_mut().zip(&places) {
            item.excerpts = quoted.by_ref().take(places.len()).collect();
        }

        Ok(Self {
            annotators: pool.works.iter().map(|work| pseudonym(work.annotator)).collect(),
            open: pool.open(),
            rulings,
            digest: super::stale::digest_of_items(pool),
            conflicts: pool.conflicts().map_err(Error::invalid)?,
            relations: characters.split_off(pool.roles.len()),
            characters,
            members: pool
                .roles
                .iter()
                .flat_map(|role| &role.members)
                .map(|(member, _)| member.to_string())
                .collect(),
            vocabulary: pool.rules.relations().map(|relation| pool.rules.name(relation).to_owned()).collect(),
        })
    }
}

impl AdjudicationItem {
    fn of_role(pool: &Pool, role: &PooledCharacter) -> Self {
        let mut also: Vec<String> = role.characters().flat_map(|it| it.names()).map(str::to_owned).collect();
        also.retain(|name| *name != role.name);
        also.sort();
        also.dedup();

        let stances = pool
            .works
            .iter()
            .map(|it| if role.is_in(it) { Stance::Stated } else { Stance::Silent })
            .collect();
        Self {
            id: role.id.clone(),
            label: role.name.clone(),
            also,
            verdict: role.verdict,
            stances,
            is_cited: false,
            excerpts: Vec::new(),
        }
    }

    fn of_tie(pool: &Pool, tie: &PooledRelation) -> Self {
        Self {
            id: tie.id.clone(),
            label: pool.sentence(tie.fact),
            also: tie.wordings.iter().skip(1).map(|&fact| pool.sentence(fact)).collect(),
            verdict: tie.verdict,
            stances: tie.stances.clone(),
            is_cited: !tie.evidence.is_empty(),
            excerpts: Vec::new(),
        }
    }
}

/// The passages cited for it, or else the places where its two people are named closest together.
fn evidence(tie: &PooledRelation, mentions: &[Vec<Span>]) -> Vec<Vec<Span>> {
    if !tie.evidence.is_empty() {
        let cut = |&Span { start, end }| vec![Span { start, end: end.min(start + LONGEST_PASSAGE) }];
        return tie.evidence.iter().take(EXCERPTS).map(cut).collect();
    }

    let of = |role: u32| mentions[role as usize].iter().map(move |&span| (span, role));
    let mut both: Vec<(Span, u32)> = of(tie.fact.subject).chain(of(tie.fact.object)).collect();
    both.sort_unstable();
    let neighbours = both.windows(2).filter(|it| it[0].1 != it[1].1).map(|it| [it[0].0, it[1].0]);
    let mut near: Vec<[Span; 2]> =
        neighbours.filter(|[a, b]| (a.end..a.end + NEAR).contains(&b.start)).collect();
    near.sort_by_key(|[a, b]| b.start - a.end);

    let mut chosen: Vec<Vec<Span>> = Vec::new();
    for pair in near {
        if chosen.len() < EXCERPTS && chosen.iter().all(|it| it[0].start.abs_diff(pair[0].start) > NEAR) {
            chosen.push(pair.to_vec());
        }
    }
    chosen.sort();
    chosen
}

/// Each place's spans with the text between and around them, found in one pass over `text`.
fn quote(text: &str, places: &[Vec<Span>]) -> Vec<Vec<String>> {
    let cuts = |spans: &Vec<Span>| {
        let mut points: Vec<usize> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
        points.insert(0, points[0].saturating_sub(MARGIN));
        points.push(points[points.len() - 1] + MARGIN);
        points.windows(2).map(|it| Span { start: it[0], end: it[1] }).collect::<Vec<_>>()
    };
    let mut found = excerpts(text, &places.iter().flat_map(cuts).collect::<Vec<_>>()).into_iter();
    let pieces = |spans: &Vec<Span>| {
        let last = 2 * spans.len();
        let piece = |(place, piece): (usize, &str)| {
            let is_cut = piece.chars().count() == MARGIN;
            spaced(&match place {
                0 if is_cut => format!("…{}", piece.split_once(' ').map_or(piece, |(_, rest)| rest)),
                _ if is_cut && place == last => {
                    format!(
                        "{}…",
                        piece
                            .rsplit_once(' ')
                            .map_or(piece, |(rest, _)| rest)
                            .trim_end_matches(['.', ',', ';'])
                    )
                }
                _ => piece.to_owned(),
            })
        };
        found.by_ref().take(last + 1).enumerate().map(piece).collect()
    };
    places.iter().map(pieces).collect()
}

/// On one line, keeping a space at either end.
fn spaced(piece: &str) -> String {
    let line = one_line(&format!("|{piece}|"));
    line[1..line.len() - 1].to_owned()
}
