//! Reading a reply, and asking again when it cannot be read.

use tacit_llm::{ChatReply, ChatRequest, Exchange, FinishReason};

use super::{ModelQuery, QueryAnswer, StopReason};

const ATTEMPTS: u32 = 3;
/// Far more than any answer needs, because reasoning counts too. A cut reply may triple it.
const FIRST_TOKEN_LIMIT: u32 = 1800;
/// For every request but the first, which would otherwise get the same reply again.
const VARIED_TEMPERATURE: f64 = 0.7;
/// Several times what the highest token limit allows. It bounds the work of reading.
const MAX_ANSWER_KIBIBYTES: usize = 256;

const TOO_LONG: &str = "the prompt is too long for this model";

pub type ReplyParseResult<T> = Result<T, UnreadableReply<T>>;

#[derive(Debug, PartialEq)]
pub struct UnreadableReply<T> {
    /// Told to the model on the next attempt, and to the user after the last.
    pub problem: String,
    /// The part of a list that could be read.
    pub salvage: Option<T>,
}

impl<T> UnreadableReply<T> {
    /// Whether a shorter prompt might be answered.
    pub(crate) fn is_too_long(&self) -> bool {
        self.problem == TOO_LONG
    }
}

/// Sends requests to `reply` until `read` accepts what comes back, or the attempts run out.
pub async fn ask_until_readable<T, F: Future<Output = Result<ChatReply, StopReason>>>(
    ModelQuery { messages, grammar, sample }: ModelQuery,
    reply: impl Fn(ChatRequest) -> F,
    read: impl Fn(&str) -> ReplyParseResult<T>,
) -> Result<QueryAnswer<T>, StopReason> {
    let question = messages.last().map(|message| message.content.clone()).unwrap_or_default();
    let temperature = if sample == 0 { 0.0 } else { VARIED_TEMPERATURE };
    let mut request =
        ChatRequest { messages, grammar, max_tokens: FIRST_TOKEN_LIMIT, temperature, sample, attempt: 0 };
    let mut exchanges = Vec::new();
    let mut salvaged = None;
    loop {
        let reply = reply(request.clone()).await?;
        exchanges.push(Exchange { request: request.clone(), reply: reply.clone() });
        let UnreadableReply { problem, salvage } = match interpret(&reply, &read) {
            Ok(answer) => return Ok(QueryAnswer { reading: Ok(answer), exchanges }),
            Err(unreadable) => unreadable,
        };
        salvaged = salvage.or(salvaged);
        request.attempt += 1;
        if request.attempt == ATTEMPTS || reply.finish == FinishReason::TooLong {
            return Ok(QueryAnswer {
                reading: Err(UnreadableReply { problem, salvage: salvaged }),
                exchanges,
            });
        }
        request.temperature = VARIED_TEMPERATURE;
        // More room helps where thinking used it up, and not where the answer itself ran away.
        if reply.finish == FinishReason::Cut && reply.answer().len() < request.max_tokens as usize {
            request.max_tokens *= 3;
        } else if let Some(last) = request.messages.last_mut() {
            last.content =
                format!("{question}\n\nAn earlier reply was unusable: {problem}. Keep to the format.");
        }
    }
}

fn interpret<T>(reply: &ChatReply, read: impl Fn(&str) -> ReplyParseResult<T>) -> ReplyParseResult<T> {
    match reply.finish {
        _ if reply.answer().len() > MAX_ANSWER_KIBIBYTES << 10 => {
            unreadable(format!("the reply was over the limit of {MAX_ANSWER_KIBIBYTES} KiB"))
        }
        FinishReason::Complete if reply.answer().is_empty() => unreadable("the reply was empty"),
        FinishReason::Complete => read(reply.answer()),
        FinishReason::Cut => {
            let whole_lines = reply.answer().rsplit_once('\n').map(|(lines, _)| read(lines));
            let salvage =
                whole_lines.and_then(|reading| reading.map_or_else(|partial| partial.salvage, Some));
            Err(UnreadableReply { problem: "the reply was cut off at the token limit".to_owned(), salvage })
        }
        FinishReason::Refused => unreadable("the model refused"),
        FinishReason::Filtered => unreadable("the provider's content filter blocked it"),
        FinishReason::TooLong => unreadable(TOO_LONG),
    }
}

pub fn unreadable<T>(problem: impl ToString) -> ReplyParseResult<T> {
    Err(UnreadableReply { problem: problem.to_string(), salvage: None })
}
