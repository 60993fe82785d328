//! What participants read of a document: all of a short one, and of a long one the sentences that bear on
//! the relations they judge.

use std::collections::{BTreeMap, BTreeSet};

use tacit_base::text::words::one_line;
use tacit_items::graph::{Character, Claim, Edge, Graph, Span};
use tacit_items::retrieval;
use tacit_items::retrieval::{PassageIndex, PassageQuery};

use super::RelationItem;

/// About 500 words of English.
pub const MAX_CHARS: usize = 3_000;
pub const MAX_PASSAGES: usize = 6;
/// Of the evidence for one relation, the best so many places are shown, with at most so many sentences each.
const PLACES: usize = 2;
const SENTENCES_OF_A_PLACE: usize = 3;
/// The most relations whose evidence is shown for an inference.
const MAX_PREMISES: usize = 6;
const GAP: &str = "[…]";

pub(super) struct RelationPassage<'g> {
    pub text: String,
    pub rows: Vec<RelationItem<'g>>,
}

/// At least one passage, with as many of the first `rows` as fit. Passing over a row that does not fit
/// would favour relations with little evidence, so the first such row ends the sample.
pub(super) fn select_passages<'g>(
    graph: &'g Graph,
    mut rows: Vec<RelationItem<'g>>,
    most_rows: usize,
) -> Vec<RelationPassage<'g>> {
    let text = &graph.context.text;
    if text.chars().nth(MAX_CHARS).is_none() {
        rows.truncate(most_rows);
        return vec![RelationPassage { text: unwrapped(text), rows }];
    }

    let document = IndexedGraph::new(graph);
    let mut shares: Vec<(BTreeSet<usize>, Vec<RelationItem>)> = Vec::new();
    for row in rows {
        let needed = document.sentences_for(row.edge);
        if needed.is_empty() {
            continue;
        }
        let growth = |shown: &BTreeSet<usize>| document.length(needed.difference(shown));
        let fitting = shares.iter_mut().filter(|(shown, rows)| {
            rows.len() < most_rows && document.length(shown.iter()) + growth(shown) <= MAX_CHARS
        });
        if let Some((shown, rows)) = fitting.min_by_key(|(shown, _)| growth(shown)) {
            shown.extend(needed);
            rows.push(row);
        } else if shares.len() < MAX_PASSAGES {
            shares.push((needed, vec![row]));
        } else {
            break;
        }
    }

    if shares.is_empty() {
        shares.push(((0..document.index.spans().len().min(1)).collect(), Vec::new()));
    }
    shares
        .into_iter()
        .map(|(shown, rows)| RelationPassage { text: document.excerpt(&shown, &rows), rows })
        .collect()
}

struct IndexedGraph<'g> {
    graph: &'g Graph,
    index: PassageIndex,
    edges: BTreeMap<&'g Claim, &'g Edge>,
}

impl<'g> IndexedGraph<'g> {
    fn new(graph: &'g Graph) -> Self {
        let edges = graph.relations.iter().map(|edge| (&edge.claim, edge)).collect();
        Self { graph, index: PassageIndex::new(&graph.context.text), edges }
    }

    /// Each sentence of the evidence comes with the one before it, which often says who "she" is.
    fn sentences_for(&self, edge: &Edge) -> BTreeSet<usize> {
        let sentences = self.index.spans();
        let around = |place: Span| {
            let first = sentences.partition_point(|sentence| sentence.end <= place.start);
            let end = sentences.partition_point(|sentence| sentence.start < place.end);
            first.saturating_sub(1)..end.min(first + SENTENCES_OF_A_PLACE)
        };
        self.places_for(edge).into_iter().flat_map(around).collect()
    }

    /// An inference can only be judged beside its premises, and one side of a conflict beside the other.
    fn places_for(&self, edge: &Edge) -> Vec<Span> {
        let premises = edge.because.iter().filter_map(|claim| self.edges.get(claim)).take(MAX_PREMISES);
        let mut places: Vec<Span> = premises.flat_map(|premise| self.evidence(premise, 1)).collect();
        if places.is_empty() {
            places = self.evidence(edge, PLACES);
        }
        let conflict = self.graph.questions.iter().find(|question| question.rejected.contains(&edge.claim));
        let rivals = conflict.iter().flat_map(|it| it.options.iter().flatten()).chain(&edge.conflicts_with);
        let rivals = rivals.filter(|&claim| *claim != edge.claim).filter_map(|claim| self.edges.get(claim));
        places.extend(rivals.take(1).flat_map(|rival| self.evidence(rival, 1)));
        places
    }

    /// What the graph gives, or failing that what a search finds.
    fn evidence(&self, edge: &Edge, most: usize) -> Vec<Span> {
        if !edge.evidence.is_empty() {
            return edge.evidence.iter().copied().take(most).collect();
        }
        let [subject, object] = self.people(&edge.claim);
        self.index.rank(&PassageQuery::about(&[&subject, &object], &edge.claim.relation), most)
    }

    fn people(&self, claim: &Claim) -> [Character; 2] {
        [&claim.subject, &claim.object].map(|name| {
            let known = self.graph.characters.iter().find(|character| character.name == *name);
            let aliases = known.map(|character| character.aliases.clone()).unwrap_or_default();
            Character { name: name.clone(), aliases, ..Character::default() }
        })
    }

    fn length<'a>(&self, sentences: impl Iterator<Item = &'a usize>) -> usize {
        sentences.map(|&number| self.index.spans()[number]).map(|span| span.end - span.start).sum()
    }

    fn excerpt(&self, shown: &BTreeSet<usize>, rows: &[RelationItem]) -> String {
        let sentences = self.index.spans();
        let shown = Vec::from_iter(shown.iter().copied());
        let joined =
            |run: &[usize]| Span { start: sentences[run[0]].start, end: sentences[run[run.len() - 1]].end };
        let stretches: Vec<Span> = shown.chunk_by(|a, b| a + 1 == *b).map(joined).collect();
        let parts = retrieval::excerpts(&self.graph.context.text, &stretches).into_iter().map(unwrapped);
        let text = parts.collect::<Vec<_>>().join(&format!(" {GAP}\n\n"));
        let people = rows.iter().flat_map(|row| self.people(&row.edge.claim));
        let glosses: BTreeSet<String> = people.filter_map(|person| gloss(&person, &text)).collect();
        [text].into_iter().chain(glosses).collect::<Vec<_>>().join("\n\n")
    }
}

/// For someone whom the statements call by a name that is only in a part of the document left out.
fn gloss(person: &Character, text: &str) -> Option<String> {
    let is_there = |name: &&str| !retrieval::mentions(text, name).is_empty();
    let used = person.names().find(is_there).filter(|used| !person.name.contains(used))?;
    Some(format!("[{used} = {}]", person.name))
}

/// With paragraphs, but without the line ends of a text that was wrapped to a width.
fn unwrapped(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let paragraphs = lines.split(|line| line.trim().is_empty()).filter(|lines| !lines.is_empty());
    paragraphs.map(|lines| one_line(&lines.join(" "))).collect::<Vec<_>>().join("\n\n")
}
