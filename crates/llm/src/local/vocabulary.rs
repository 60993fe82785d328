//! From messages to tokens, and from a grammar to the tokens it allows.

use std::path::Path;
use std::sync::Arc;

use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use llguidance::{Matcher, ParserFactory};
use tokenizers::Tokenizer;

use super::Fallible;
use crate::{Message, MessageRole};

pub struct TokenVocabulary {
    tokenizer: Tokenizer,
    grammars: ParserFactory,
    turn_start: u32,
    pub turn_end: u32,
}

impl TokenVocabulary {
    pub fn read(path: &Path) -> Fallible<Self> {
        let bytes = std::fs::read(path)?;
        let mut tokenizer = Tokenizer::from_bytes(&bytes)?;
        // A text that spells out a turn marker stays text.
        tokenizer.set_encode_special_tokens(true);
        let marker = |name| tokenizer.token_to_id(name).ok_or("it does not use SmolLM2's chat format");
        let turn_start = marker("<|im_start|>")?;
        let turn_end = marker("<|im_end|>")?;
        let words = llguidance::token_bytes_from_tokenizer_json(&serde_json::from_slice(&bytes)?)?;
        let trie = TokTrie::from(&TokRxInfo::new(words.len() as u32, turn_end), &words);
        let environment: TokEnv = Arc::new(ApproximateTokEnv::new(trie));
        let mut grammars = ParserFactory::new_simple(&environment)?;
        grammars.quiet();
        Ok(Self { tokenizer, grammars, turn_start, turn_end })
    }

    pub fn turns(&self, messages: &[Message]) -> Fallible<Vec<u32>> {
        let mut tokens = Vec::new();
        for message in messages {
            tokens.extend(self.open_turn(message.role, &message.content)?);
            tokens.push(self.turn_end);
            tokens.extend(self.tokenizer.encode("\n", false)?.get_ids());
        }
        Ok(tokens)
    }

    pub fn open_turn(&self, role: MessageRole, content: &str) -> Fallible<Vec<u32>> {
        let role = match role {
            MessageRole::System => "system",
            MessageRole::User => "user",
            MessageRole::Assistant => "assistant",
        };
        let text = self.tokenizer.encode(format!("{role}\n{content}"), false)?;
        Ok([&[self.turn_start], text.get_ids()].concat())
    }

    pub fn matcher(&self, grammar: &str) -> Matcher {
        Matcher::new(self.grammars.create_parser(TopLevelGrammar::from_lark(grammar.to_owned())))
    }

    pub fn text(&self, tokens: &[u32]) -> String {
        self.grammars.tok_env().tok_trie().decode_str(tokens)
    }
}
