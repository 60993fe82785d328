//! What models put around an answer.

/// How a chatty model begins to take its leave, or to comment on its answer.
const SIGN_OFFS: &[&str] = &[
    "let me know",
    "please let me know",
    "just let me know",
    "tell me if",
    "feel free",
    "hope this",
    "hope that",
    "i hope this",
    "i hope that",
    "would you like",
    "do you want",
    "want me to",
    "happy to help",
    "i can also",
    "is there anything else",
];

const OFFERS: [&str; 5] = ["let me know", " i can ", "just ask", "feel free", "happy to"];

/// The reply up to a line such as "Let me know if you want more", unless it begins with that.
pub fn without_sign_off(reply: &str) -> String {
    let mut lines = reply.lines();
    let first = lines.next();
    first.into_iter().chain(lines.take_while(|line| !is_sign_off(line))).collect::<Vec<_>>().join("\n")
}

pub fn is_sign_off(text: &str) -> bool {
    // A quotation or an item of a list may begin with the same words.
    let text = text.trim_start_matches([' ', '*', '_', '(']).to_lowercase();
    let begins_with =
        |words: &&str| text.strip_prefix(words).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    // A reason may begin with "If you" too, but it offers nothing.
    let is_offer = text.starts_with("if you") && OFFERS.iter().any(|words| text.contains(words));
    (SIGN_OFFS.iter().any(begins_with) || is_offer) && !text.contains('|')
}

pub fn says_none(reply: &str) -> bool {
    let reply = plain(reply);
    reply == "[]" || opening_word(&reply).is_some_and(|(word, _)| word.eq_ignore_ascii_case("none"))
}

/// The reply without code fences, bold type, or a lead-in such as `Answer:`.
pub fn plain(reply: &str) -> String {
    const LEAD_INS: [&str; 7] = ["answer", "verdict", "reply", "type", "correction", "premises", "entities"];
    let is_fence = |line: &str| {
        line.strip_prefix("```").is_some_and(|rest| rest.trim().chars().all(char::is_alphabetic))
    };
    let text = reply
        .lines()
        .map(str::trim)
        .filter(|line| !is_fence(line))
        .collect::<Vec<_>>()
        .join("\n")
        .replace("**", "");
    let lead_in =
        text.split_once(':').filter(|(word, _)| LEAD_INS.contains(&word.trim().to_lowercase().as_str()));
    lead_in.map_or(text.as_str(), |(_, rest)| rest).trim().to_owned()
}

/// The first word and what follows, if a mark or the line's end sets the word apart: `No doubt` is no `no`.
pub fn opening_word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(['"', '\'', '“', '`', '<', '*', ' ']);
    let end = text.find(|c: char| !c.is_alphabetic() && !"-_ ".contains(c)).unwrap_or(text.len());
    let end = text[..end].find(" -").unwrap_or(end);
    let (word, rest) = text.split_at(end);
    let rest = rest.trim_start_matches(['"', '\'', '”', '`', '>', '*']);
    let is_mark = |c: char| c.is_whitespace() || ".,:;!|-–—".contains(c);
    let is_apart = rest.is_empty() || rest.starts_with(is_mark) || rest.starts_with('(');
    is_apart.then(|| (word.trim(), rest.trim_start_matches(is_mark)))
}

pub fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if after_number.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "• "] };
    marks.iter().find_map(|mark| after_number.strip_prefix(mark)).unwrap_or(line).trim()
}
