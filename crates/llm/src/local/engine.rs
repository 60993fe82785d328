//! Generating one reply.

use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use candle_core::quantized::gguf_file::Content;
use candle_core::{Device, Tensor};
use candle_transformers::generation::LogitsProcessor;
use candle_transformers::models::quantized_llama::{MAX_SEQ_LEN, ModelWeights};
use llguidance::Matcher;

use super::quantise::ModelShape;
use super::vocabulary::TokenVocabulary;
use super::{CancelOnDrop, Fallible};
use crate::{ChatReply, ChatRequest, FinishReason, MessageRole, Usage};

/// Enough for the opening of every built-in prompt on the default model.
const CACHE_BYTES: usize = 2 << 30;
/// Prompts are read in pieces, which bounds both memory and the wait after a cancellation.
const PIECE_TOKENS: usize = 128;
const SHORTEST_REPLY_TOKENS: usize = 64;

pub struct Engine {
    blank: GenerationState,
    shape: ModelShape,
    vocabulary: TokenVocabulary,
    /// The model as it was after each prompt's instructions and examples, the most recently used last.
    openings: VecDeque<(Vec<u32>, GenerationState)>,
    /// The last whole prompt, which the next sample shares, with the model and its scores after it.
    last: Option<(Vec<u32>, GenerationState, Vec<f32>)>,
}

/// The model, part of the way through a conversation. Clones share the weights.
#[derive(Clone)]
struct GenerationState {
    model: ModelWeights,
    position: usize,
}

impl Engine {
    pub fn load(quantised: &Path, shape: ModelShape, vocabulary: TokenVocabulary) -> Fallible<Self> {
        let mut file = BufReader::new(File::open(quantised)?);
        let model = ModelWeights::from_gguf(Content::read(&mut file)?, &mut file, &Device::Cpu)?;
        Ok(Self {
            blank: GenerationState { model, position: 0 },
            shape,
            vocabulary,
            openings: VecDeque::new(),
            last: None,
        })
    }

    pub fn reply(&mut self, request: &ChatRequest, stop: &CancelOnDrop) -> Fallible<ChatReply> {
        let (opening, question) = request.messages.split_at(request.messages.len().saturating_sub(1));
        let opening = self.vocabulary.turns(opening)?;
        let question =
            [self.vocabulary.turns(question)?, self.vocabulary.open_turn(MessageRole::Assistant, "")?]
                .concat();

        let prompt_tokens = opening.len() + question.len();
        let room = MAX_SEQ_LEN.min(self.shape.max_position_embeddings).saturating_sub(prompt_tokens);
        if room < SHORTEST_REPLY_TOKENS {
            return Ok(ChatReply { finish: FinishReason::TooLong, ..ChatReply::default() });
        }

        let (state, scores) = self.after_prompt(opening, &question, stop)?;
        let limit = room.min(request.max_tokens as usize);
        let tokens = self.generate(state, scores, request, limit, stop)?;
        Ok(ChatReply {
            text: self.vocabulary.text(&tokens),
            finish: if tokens.len() < limit { FinishReason::Complete } else { FinishReason::Cut },
            usage: Some(Usage {
                prompt_tokens: prompt_tokens as u64,
                completion_tokens: tokens.len() as u64,
            }),
            ..ChatReply::default()
        })
    }

    fn after_prompt(
        &mut self,
        opening: Vec<u32>,
        question: &[u32],
        stop: &CancelOnDrop,
    ) -> Fallible<(GenerationState, Vec<f32>)> {
        let prompt = [&opening, question].concat();
        let (state, scores) = match self.last.take().filter(|(last, ..)| *last == prompt) {
            Some((_, state, scores)) => (state, scores),
            None => {
                let mut state = self.after_opening(opening, stop)?;
                let scores = state.read(question, stop)?;
                (state, scores)
            }
        };
        self.last = Some((prompt, state.clone(), scores.clone()));
        Ok((state, scores))
    }

    fn after_opening(&mut self, opening: Vec<u32>, stop: &CancelOnDrop) -> Fallible<GenerationState> {
        let known = self.openings.iter().position(|(tokens, _)| *tokens == opening);
        let state = match known.and_then(|index| self.openings.remove(index)) {
            Some((_, state)) => state,
            None => {
                let mut state = self.blank.clone();
                state.read(&opening, stop)?;
                state
            }
        };
        self.openings.push_back((opening, state.clone()));
        let most_tokens = CACHE_BYTES / self.shape.cache_bytes_per_token().max(1);
        while self.openings.iter().map(|(tokens, _)| tokens.len()).sum::<usize>() > most_tokens {
            self.openings.pop_front();
        }
        Ok(state)
    }

    fn generate(
        &self,
        mut state: GenerationState,
        mut scores: Vec<f32>,
        request: &ChatRequest,
        limit: usize,
        stop: &CancelOnDrop,
    ) -> Fallible<Vec<u32>> {
        let mut matcher = self.vocabulary.matcher(&request.grammar);
        let seed = u64::from(request.sample) << 32 | u64::from(request.attempt);
        let mut sampler = LogitsProcessor::new(seed, Some(request.temperature), None);
        let mut tokens = Vec::new();
        while tokens.len() < limit {
            let token = sampler.sample(&allowed_only(scores, &mut matcher)?)?;
            if token == self.vocabulary.turn_end {
                break;
            }
            matcher.consume_token(token)?;
            tokens.push(token);
            if matcher.is_stopped() || (matcher.is_accepting()? && is_looping(&self.vocabulary.text(&tokens)))
            {
                break;
            }
            scores = state.read(&[token], stop)?;
        }
        Ok(tokens)
    }
}

impl GenerationState {
    /// The score of each token that might follow `tokens`.
    fn read(&mut self, tokens: &[u32], stop: &CancelOnDrop) -> Fallible<Vec<f32>> {
        let mut scores = Vec::new();
        for piece in tokens.chunks(PIECE_TOKENS) {
            stop.check()?;
            let input = Tensor::new(piece, &Device::Cpu)?.unsqueeze(0)?;
            scores = self.model.forward(&input, self.position)?.squeeze(0)?.to_vec1()?;
            self.position += piece.len();
        }
        Ok(scores)
    }
}

fn allowed_only(mut scores: Vec<f32>, matcher: &mut Matcher) -> Fallible<Tensor> {
    let allowed = matcher.compute_mask_or_eos()?;
    for (token, score) in scores.iter_mut().enumerate() {
        if token >= allowed.len() || !allowed.is_allowed(token as u32) {
            *score = f32::NEG_INFINITY;
        }
    }
    Ok(Tensor::new(scores, &Device::Cpu)?)
}

/// A small model that repeats a line goes on repeating it. An empty line only parts paragraphs.
fn is_looping(text: &str) -> bool {
    text.rsplit_once('\n')
        .is_some_and(|(earlier, last)| !last.is_empty() && earlier.lines().any(|line| line == last))
}

#[cfg(test)]
mod tests {
    use super::super::LocalModel;
    use super::*;
    use crate::Message;

    /// A wrong attention mask over the cache would let tokens read at once see those that follow them.
    #[tokio::test]
    #[ignore = "downloads a model"]
    async fn real_model_scores_the_same_after_a_cached_opening_as_token_by_token() {
        let local = LocalModel::load("HuggingFaceTB/SmolLM2-135M-Instruct").await.unwrap();
        let (mut engine, stop) = (local.0.lock().unwrap(), CancelOnDrop::default());
        let opening = [Message { role: MessageRole::User, content: "What is the capital of Italy?".into() }];
        let opening = engine.vocabulary.turns(&opening).unwrap();
        let rest = engine.vocabulary.open_turn(MessageRole::Assistant, "The capital of Italy is").unwrap();

        let mut single = engine.blank.clone();
        let scores = opening.iter().chain(&rest).map(|&token| single.read(&[token], &stop).unwrap());
        let expected = scores.last().unwrap();
        let mut cached = || engine.after_opening(opening.clone(), &stop).unwrap().read(&rest, &stop).unwrap();
        let (first, second) = (cached(), cached());

        assert_eq!(first, second, "using the cache changed it");
        let gap = first.iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum::<f32>() / first.len() as f32;
        assert!(gap < 0.25, "the scores differ by {gap} on average");
        let best = (0..first.len()).max_by(|&a, &b| first[a].total_cmp(&first[b])).unwrap();
        assert_eq!(engine.vocabulary.text(&[best as u32]), " Rome");
    }
}
