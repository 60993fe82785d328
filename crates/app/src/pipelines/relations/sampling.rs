//! Putting one question about every piece of a document, several times over.

use tacit_base::text::words::grouped;
use tacit_items::graph::Span;

use super::document_index::Chunk;
use super::{DocumentError, DocumentExtractor};
use crate::pipelines::context_caller::{ReplyParseResult, StopReason};

/// If a piece this short does not fit, the prompt's other parts are to blame.
const SHORTEST_PIECE_CHARS: usize = 400;

/// What the samples said of one piece.
#[derive(Clone, Debug, PartialEq)]
pub struct ChunkSamples<T> {
    pub piece: Span,
    pub samples: Vec<T>,
}

impl DocumentExtractor<'_> {
    /// In the order of the text. A piece that is too long for the model is halved. `what` is for messages.
    pub async fn sample<T, F: Future<Output = Result<ReplyParseResult<T>, StopReason>>>(
        &self,
        what: &str,
        pieces: &[Chunk],
        ask: impl Fn(Chunk, u32) -> F,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<ChunkSamples<T>>, DocumentError> {
        // A lone sample is the model's likeliest reply, and each of several is a draw.
        let samples = match self.plan.settings.samples {
            1 => 0..=0,
            count => 1..=count,
        };

        let mut waiting = pieces.to_vec();
        let mut heard = Vec::new();
        let mut problems = Vec::new();
        while !waiting.is_empty() {
            let mut questions = Vec::new();
            for piece in &waiting {
                questions.extend(samples.clone().map(|sample| ask(piece.clone(), sample)));
            }
            let mut readings = self.asker.caller().all(questions).await?.into_iter();
            for piece in std::mem::take(&mut waiting) {
                let readings: Vec<_> = readings.by_ref().take(samples.clone().count()).collect();
                let is_too_long = readings.iter().any(|it| it.as_ref().is_err_and(|it| it.is_too_long()));
                if is_too_long && piece.span.end - piece.span.start > SHORTEST_PIECE_CHARS {
                    waiting.extend(piece.halves());
                    continue;
                }
                let usable = readings.into_iter().filter_map(|reading| {
                    reading.map(Some).unwrap_or_else(|unreadable| {
                        problems.push((piece.span, unreadable.problem));
                        unreadable.salvage
                    })
                });
                heard.push(ChunkSamples { piece: piece.span, samples: usable.collect() });
            }
        }

        heard.sort_by_key(|heard| heard.piece);
        if let Some((piece, problem)) = problems.iter().min() {
            if heard.iter().all(|heard| heard.samples.is_empty()) {
                return Err(DocumentError::Unreadable(format!("no list of {what} could be read: {problem}")));
            }
            warnings.push(format!(
                "{} of {} lists of {what} could not be read in full. The first is of the text from position {}: \
                 {problem}",
                grouped(problems.len()),
                grouped(heard.len() * samples.count()),
                grouped(piece.start),
            ));
        }
        Ok(heard)
    }
}
