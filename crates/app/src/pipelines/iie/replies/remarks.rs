//! What a chatty model adds to its answer. It is taken out before the answer is read.

#[cfg(test)]
mod tests;

use super::lists::{after_echo, entity, split_number};
use crate::pipelines::reply_cleanup::{is_sign_off, opening_word, plain, without_bullet, without_sign_off};

/// A line of fewer words may be an item that is written wrongly.
const FEWEST_WORDS_IN_A_REMARK: usize = 4;
/// The first words of a heading under which nothing is part of the list.
const ASIDES: [&str; 7] = ["note", "notes", "explanation", "excluded", "omitted", "removed", "dropped"];
/// Labels of the answer itself, or of its reason.
const ANSWER_LABELS: [&str; 3] = ["answer", "final answer", "verdict"];
const REASON_LABELS: [&str; 3] = ["reason", "reasoning", "explanation"];

/// From a list of entities. "Confidence: high" is no entity, as it has neither a type nor a place in the text.
pub fn out_of_entities(reply: &str, is_in_text: impl Fn(&str) -> bool) -> String {
    let is_remark = |line: &str| match entity(line) {
        Some((name, kind)) => kind.is_err() && !is_in_text(&name) && !line.contains(';'),
        None => is_sentence(line),
    };
    let from_row = |cells: &[&str]| cells[..cells.len().min(2)].join(": ");
    items(reply, from_row, is_remark).unwrap_or_else(|| reply.to_owned())
}

/// From a list of triplets. A sentence with brackets may hold one, and so must be asked for again.
pub fn out_of_triplets(reply: &str) -> String {
    let is_remark = |line: &str| {
        let is_prose = !line.contains('(') && !line.ends_with(char::is_alphanumeric);
        // An abbreviation such as "U.S." ends no sentence.
        let last_word = line.strip_suffix(".)").and_then(|line| line.rsplit(' ').next());
        let is_aside =
            last_word.is_some_and(|word| word.chars().all(char::is_lowercase)) && !line.contains('|');
        (is_sentence(line) && (is_prose || is_aside)) || line.to_lowercase().starts_with("original:")
    };
    let from_row = |cells: &[&str]| match cells {
        [subject, relation, object, snippet @ ..] => {
            format!("({subject}, {relation}, {object}) | {}", snippet.concat())
        }
        _ => cells.join(" | "),
    };
    let Some(items) = items(reply, from_row, is_remark) else { return reply.to_owned() };

    let bare = |line: &str| match line.split_once(": (") {
        Some((label, rest)) if !label.contains('(') => format!("({rest}"),
        _ => line.replace(")` |", ") |"),
    };
    items.lines().map(bare).collect::<Vec<_>>().join("\n")
}

/// From a verdict, whose reason is shown to participants and so is its first statement alone.
pub fn out_of_verdict(reply: &str) -> String {
    let reply = plain(&without_sign_off(reply)).replace(['✅', '❌'], "");
    let lines: Vec<&str> = reply.lines().collect();
    // A model that thinks aloud labels its answer.
    let stated = lines.iter().rposition(|line| after_label(line, &ANSWER_LABELS) != *line).unwrap_or(0);
    let verdict = lines[stated..].join("\n");
    let Some((word, rest)) = opening_word(after_label(&verdict, &ANSWER_LABELS)) else { return reply };

    let is_heading = |line: &&str| line.is_empty() || line.starts_with('#') || line.ends_with(':');
    let mut reason = Vec::new();
    // A reason may be wrapped over several lines, and then only its last ends a sentence.
    for line in rest.lines().skip_while(is_heading).take_while(|line| !line.is_empty()) {
        let line = after_label(without_bullet(line), &REASON_LABELS);
        let own: String = line.split_inclusive(". ").take_while(|sentence| !is_sign_off(sentence)).collect();
        let is_last = own.len() < line.len() || line.ends_with(['.', '!', '?']);
        reason.push(own);
        if is_last {
            break;
        }
    }
    format!("{word}: {}", reason.join(" "))
}

/// From lines such as `1. event | at noon`. What follows the label without a bar stays only if it `is_time`.
pub fn out_of_aspects(
    reply: &str,
    is_in_text: impl Fn(&str) -> bool,
    is_time: impl Fn(&str) -> bool,
) -> String {
    let bare = |line: &str| {
        let (number, answer) =
            split_number(line).map_or((String::new(), line), |(n, rest)| (format!("{n}. "), rest));
        let answer = after_echo(answer);
        let (label, rest) = opening_word(answer)?;
        let unmarked = before_comment(rest.trim_matches(['(', ')', '.']));
        let time = match answer.split_once('|') {
            Some((_, time)) if is_in_text(time.trim()) => time.trim(),
            Some((_, time)) => before_comment(time),
            None if is_time(unmarked) => unmarked,
            None => "",
        };
        Some(format!("{number}{label} | {time}"))
    };
    plain(&without_sign_off(reply)).lines().filter_map(bare).collect::<Vec<_>>().join("\n")
}

/// The lines of a list, with a table's rows as `from_row` writes them. `None` if nothing is left, as then
/// the remark is the answer: "None, as the text states nothing."
fn items(
    reply: &str,
    from_row: impl Fn(&[&str]) -> String,
    is_remark: impl Fn(&str) -> bool,
) -> Option<String> {
    let reply = plain(&without_sign_off(reply));
    let mut items: Vec<String> = Vec::new();
    for line in reply.lines().map(without_bullet).filter(|line| !line.is_empty()) {
        match line.strip_prefix('|').and_then(|row| row.strip_suffix('|')) {
            // The row above the rule is the header.
            Some(row) if row.chars().all(|c| "-|: ".contains(c)) => drop(items.pop()),
            Some(row) => {
                let cells = row.split('|').map(str::trim).skip_while(|cell| cell.parse::<u16>().is_ok());
                items.push(from_row(&cells.collect::<Vec<_>>()));
            }
            None if opens_aside(line) && !items.is_empty() => break,
            None if is_remark(line) || line.ends_with(':') => {}
            None => items.push(line.to_owned()),
        }
    }
    (!items.is_empty()).then(|| items.join("\n"))
}

fn opens_aside(line: &str) -> bool {
    let Some((heading, rest)) = line.trim_start_matches(['*', '_', '(', '#', ' ']).split_once(':') else {
        return false;
    };
    let first_word = heading.split(' ').next().unwrap_or_default().to_lowercase();
    // "note: object" is an entity.
    let is_entity =
        entity(line).is_some_and(|(_, kind)| kind.is_ok()) && rest.split_whitespace().count() == 1;
    ASIDES.contains(&first_word.as_str()) && !is_entity
}

fn is_sentence(line: &str) -> bool {
    line.split_whitespace().count() >= FEWEST_WORDS_IN_A_REMARK
}

fn after_label<'a>(text: &'a str, labels: &[&str]) -> &'a str {
    let labelled = text.split_once(':').filter(|(label, _)| labels.contains(&label.to_lowercase().as_str()));
    labelled.map_or(text, |(_, rest)| rest.trim_start())
}

fn before_comment(text: &str) -> &str {
    let marks = [" (", " - ", " – ", " — ", " |"];
    marks.iter().fold(text, |text, mark| text.split(mark).next().unwrap_or(text)).trim()
}
