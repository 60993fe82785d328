//! A document made ready to be cut into pieces and searched.

use std::sync::Arc;

use tacit_base::error::Result;
use tacit_base::text::words::one_line;
use tacit_items::graph::{Character, Span};
use tacit_items::retrieval;
use tacit_items::retrieval::{PassageIndex, PassageQuery, excerpts, fuse};
use tacit_llm::estimate_tokens;
use tacit_reasoner::{Relation, Rules};

use super::off_thread;

/// How many passages each ranking puts forward.
const CANDIDATES: usize = 50;
const EVIDENCE_PASSAGES: usize = 3;
/// A piece begins with up to this share of itself repeated from the last, so that "her father" has a name.
const OVERLAP: usize = 10;

pub struct DocumentIndex(Arc<DocumentIndexInner>);

struct DocumentIndexInner {
    text: String,
    passages: PassageIndex,
}

/// As much of a document as the model is shown at once.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub span: Span,
    pub text: Arc<str>,
}

/// The search for one claim's evidence.
pub struct EvidenceSearch {
    query: PassageQuery,
    /// The pieces in which the model found the claim.
    found_in: Vec<Span>,
    /// The passages nearest to it in meaning, if a model has ranked them.
    pub nearest: Vec<Span>,
}

impl DocumentIndex {
    pub async fn open(text: String) -> Result<Self> {
        off_thread(move || Self(Arc::new(DocumentIndexInner { passages: PassageIndex::new(&text), text })))
            .await
    }

    pub fn passages(&self) -> &PassageIndex {
        &self.0.passages
    }

    pub async fn pieces(&self, tokens: usize) -> Result<Vec<Chunk>> {
        let indexed = Arc::clone(&self.0);
        off_thread(move || pieces(&indexed.text, indexed.passages.spans(), tokens)).await
    }

    /// For each search its best passages, the best first.
    pub async fn search(&self, searches: Vec<EvidenceSearch>) -> Result<Vec<Vec<Span>>> {
        let indexed = Arc::clone(&self.0);
        off_thread(move || searches.iter().map(|search| search.best(&indexed.passages)).collect()).await
    }

    /// The text of every passage.
    pub fn sentences(&self) -> Vec<String> {
        excerpts(&self.0.text, self.0.passages.spans()).into_iter().map(one_line).collect()
    }

    /// `spans` with the sentence before each, and those passages as a model reads them.
    pub fn quote(&self, spans: &[Span]) -> (Vec<Span>, String) {
        let shown = self.0.passages.in_context(spans);
        let lines: Vec<String> = excerpts(&self.0.text, &shown).into_iter().map(one_line).collect();
        (shown, lines.join("\n\n"))
    }
}

impl EvidenceSearch {
    pub fn new(people: [&Character; 2], relation: Relation, rules: &Rules, found_in: &[Span]) -> Self {
        Self {
            query: PassageQuery::about(&people, rules.name(relation)),
            found_in: found_in.to_vec(),
            nearest: Vec::new(),
        }
    }

    fn best(&self, passages: &PassageIndex) -> Vec<Span> {
        let by_words = passages.rank(&self.query, usize::MAX);
        let is_where_found = |passage: &Span| self.found_in.iter().any(|piece| piece.overlaps(*passage));
        let where_found = by_words.iter().copied().filter(is_where_found).take(CANDIDATES).collect();
        let by_words = fuse(&[by_words.into_iter().take(CANDIDATES).collect(), where_found], CANDIDATES);
        let mut best = fuse(&[by_words, self.nearest.clone()], EVIDENCE_PASSAGES);
        // Fusion favours what both rankings hold, and a paraphrase shares no word with the claim.
        let leading = &best[..best.len().min(EVIDENCE_PASSAGES - 1)];
        if let Some(&nearest) = self.nearest.iter().find(|passage| !leading.contains(passage)) {
            best = [leading, &[nearest]].concat();
        }
        best
    }
}

impl Chunk {
    pub fn halves(&self) -> Vec<Self> {
        // A little over half, which leaves room to cut at a pause.
        let spans = retrieval::pieces(&self.text, estimate_tokens(&self.text) as usize * 3 / 5);
        let moved =
            |span: &Span| Span { start: self.span.start + span.start, end: self.span.start + span.end };
        let texts = excerpts(&self.text, &spans);
        spans.iter().zip(texts).map(|(span, text)| Self { span: moved(span), text: text.into() }).collect()
    }
}

/// The pieces before they overlap.
pub fn cuts(text: &str, tokens: usize) -> Vec<Span> {
    let spans = retrieval::pieces(text, tokens);
    if spans.len() > 1 { retrieval::pieces(text, tokens - tokens / OVERLAP) } else { spans }
}

/// `sentences` are those of `text`.
pub fn pieces(text: &str, sentences: &[Span], tokens: usize) -> Vec<Chunk> {
    let mut spans = cuts(text, tokens);
    for span in &mut spans {
        let earliest = span.start.saturating_sub((span.end - span.start) / OVERLAP);
        let first = sentences.get(sentences.partition_point(|sentence| sentence.start < earliest));
        span.start = first.map_or(span.start, |sentence| sentence.start.min(span.start));
    }
    spans.iter().zip(excerpts(text, &spans)).map(|(&span, text)| Chunk { span, text: text.into() }).collect()
}
