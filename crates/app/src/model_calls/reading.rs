//! Reading a reply, and asking again when it cannot be read.

use tacit_llm::{ChatReply, ChatRequest, Exchange, FinishReason};

use super::{ModelQuery, QueryAnswer, StopReason};

const ATTEMPTS: u32 = 3;
/// For draws and for asking again, which would otherwise get the same reply.
const VARIED_TEMPERATURE: f64 = 0.7;
/// Far more than any answer needs. It bounds the work of reading.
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
pub async fn ask_until_readable<T, F: Future<Output = Result<Exchange, StopReason>>>(
    ModelQuery { messages, grammar, sample }: ModelQuery,
    reply: impl Fn(ChatRequest) -> F,
    read: impl Fn(&str) -> ReplyParseResult<T>,
) -> Result<QueryAnswer<T>, StopReason> {
    let question = messages.last().map(|message| message.content.clone()).unwrap_or_default();
    let temperature = if sample == 0 { 0.0 } else { VARIED_TEMPERATURE };
    let mut request = ChatRequest { temperature, sample, ..ChatRequest::new(messages, grammar) };
    let mut requests = Vec::new();
    let mut exchanges = Vec::new();
    let mut salvaged = None;
    loop {
        let exchange = reply(request.clone()).await?;
        let reading = interpret(&exchange.reply, &read);
        let finish = exchange.reply.finish;
        let is_hopeless = finish == FinishReason::TooLong || exchange.reply.is_unfinished;
        let is_limit_to_blame = finish == FinishReason::Cut && !exchange.ran_away();
        requests.push(request.clone());
        exchanges.push(exchange);

        let Err(UnreadableReply { problem, salvage }) = reading else {
            return Ok(QueryAnswer { reading, requests, exchanges });
        };
        salvaged = salvage.or(salvaged);
        request.attempt += 1;
        if request.attempt == ATTEMPTS || is_hopeless {
            let reading = Err(UnreadableReply { problem, salvage: salvaged });
            return Ok(QueryAnswer { reading, requests, exchanges });
        }

        if finish != FinishReason::Cut {
            request.temperature = VARIED_TEMPERATURE;
        }
        if let Some(last) = request.messages.last_mut().filter(|_| !is_limit_to_blame) {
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
