//! Reads a model's reply to a page. Emphasis, an echo of the question and a reason after the answer are
//! forgiven. Nothing is guessed.

use std::collections::BTreeMap;

use tacit_base::text::words::{listed, one_line};
use tacit_forms::form::{Input, MAX_TEXT_CHARS, Question};

use super::quiz::{BETWEEN_TRIPLETS, ParsedAnswers, SKIP, TextBlock, TextPage};
use crate::model_calls::{ReplyParseResult, UnreadableReply};

const DECORATION: [char; 9] = ['*', '_', '`', '#', '>', '"', '“', '”', ' '];
/// What may part an answer from an echo before it, or from a reason after it.
const BREAKS: [char; 12] = ['.', ',', ';', ':', '!', '(', ')', '-', '–', '—', '|', '→'];

pub fn read(quiz: &TextPage, reply: &str) -> ReplyParseResult<ParsedAnswers> {
    let count = quiz.questions().count();
    let mut written = by_number(reply, count);
    if count == 1 && written.is_empty() {
        written.insert(1, vec![reply.trim().to_owned()]);
    }
    let mut given = ParsedAnswers::new();
    let mut open = Vec::new();
    for (number, part, question) in quiz.questions() {
        let mut answers =
            written.get(&number).into_iter().flatten().filter_map(|it| answer(part, question, it));
        match answers.next().filter(|first| answers.all(|other| other == *first)) {
            Some(answer) => drop(given.insert(number, answer)),
            None => open.push(number.to_string()),
        }
    }

    if open.is_empty() {
        return Ok(given);
    }
    let problem = format!("it had no single valid answer to number {}", listed(open));
    Err(UnreadableReply { problem, salvage: Some(given).filter(|given| !given.is_empty()) })
}

/// What follows each number, up to the next number or an empty line.
fn by_number(reply: &str, count: usize) -> BTreeMap<usize, Vec<String>> {
    let (mut written, mut current) = (BTreeMap::<usize, Vec<String>>::new(), None);
    for line in reply.lines().map(str::trim) {
        if let Some((number, rest)) = numbered(line).filter(|(number, _)| (1..=count).contains(number)) {
            written.entry(number).or_default().push(rest.to_owned());
            current = Some(number);
        } else if line.is_empty() || line.starts_with("```") {
            current = None;
        } else if let Some(text) = current.and_then(|number| written.get_mut(&number)?.last_mut()) {
            *text += &format!("\n{line}");
        }
    }
    written
}

fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(|c| c == '-' || DECORATION.contains(&c));
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    let rest = rest.trim_start_matches('*').strip_prefix(['.', ')', ':'])?;
    Some((digits.parse().ok()?, rest.trim_start_matches(['*', ' '])))
}

/// `Some(None)` if the question is skipped.
fn answer(part: &TextBlock, question: &Question, written: &str) -> Option<Option<String>> {
    let echo = question.row.as_ref().map_or_else(|| part.block.prompt.clone(), ToString::to_string);
    let echo = plain(&echo);
    let whole = plain(written);
    let after_echo = whole.strip_prefix(&echo).map(|rest| rest.trim_start_matches(is_gap));
    let bare = after_echo.filter(|rest| !rest.is_empty()).unwrap_or(&whole);
    let bare = bare.strip_prefix("answer: ").unwrap_or(bare);
    if let Some(code) = option(part, bare) {
        return Some(Some(code.to_owned()));
    }
    if bare.trim_matches(is_gap) == SKIP {
        return part.may_be_skipped().then_some(None);
    }

    let text = match part.block.input {
        Input::Triplets => written.trim().replace(&format!("){BETWEEN_TRIPLETS}"), ")\n"),
        Input::Text => written.trim().to_owned(),
        _ => return None,
    };
    (1..=MAX_TEXT_CHARS).contains(&text.chars().count()).then_some(Some(text))
}

/// The code of the option that `text` begins with, unless it goes on to name another.
fn option<'a>(part: &'a TextBlock, text: &str) -> Option<&'a str> {
    let labels: Vec<String> = part.options.iter().map(|option| plain(&option.label)).collect();
    let ends = |rest: &&str| rest.trim_start().chars().next().is_none_or(|next| BREAKS.contains(&next));
    let starts = labels
        .iter()
        .enumerate()
        .filter_map(|(at, label)| Some((at, text.strip_prefix(label).filter(ends)?)));
    let (chosen, rest) = starts.min_by_key(|(_, rest)| rest.len())?;
    let mut others = labels.iter().enumerate().filter(|(at, _)| *at != chosen).map(|(_, label)| label);
    let is_named = |other: &String| {
        *other == labels[chosen]
            || rest.split(BREAKS).any(|piece| piece.trim().trim_start_matches("or ") == other)
    };
    (!others.any(is_named)).then_some(&part.options[chosen].code)
}

/// In small letters and on one line, without emphasis or quotation marks.
fn plain(text: &str) -> String {
    let lines: Vec<String> = text.lines().map(|line| one_line(&line.replace(DECORATION, " "))).collect();
    lines.join(" | ").trim_matches([' ', '|']).to_lowercase()
}

fn is_gap(c: char) -> bool {
    c == ' ' || BREAKS.contains(&c)
}
