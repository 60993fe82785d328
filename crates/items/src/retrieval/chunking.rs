//! Cutting a text where a reader would pause.

use super::words::is_abbreviation;
use crate::graph::Span;

/// A longer sentence is cut, since a passage must be quick to read and fit an embedding model.
const PASSAGE_TOKENS: usize = 150;
/// A shorter sentence, such as "She did.", says too little to stand alone.
const SHORTEST_PASSAGE_CHARS: usize = 24;
const QUARTERS: usize = 4;
const CLOSERS: &str = "\"'”’»)]_*」";

/// How good a place is for a cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BreakStrength {
    None,
    Word,
    Clause,
    Sentence,
    Paragraph,
}

/// Stretches of at most about `tokens` each, which between them hold all of `text` but the space at the cuts.
pub fn pieces(text: &str, tokens: usize) -> Vec<Span> {
    let letters: Vec<char> = text.chars().collect();
    cut(&letters, Span { start: 0, end: letters.len() }, tokens)
}

/// The sentences of `text`, with very short ones joined and very long ones cut.
pub fn passages(text: &str) -> Vec<Span> {
    let letters: Vec<char> = text.chars().collect();
    let mut passages = Vec::new();
    let mut start = 0;
    for end in 1..=letters.len() {
        let needed = if end - start < SHORTEST_PASSAGE_CHARS {
            BreakStrength::Paragraph
        } else {
            BreakStrength::Sentence
        };
        if end == letters.len() || pause(&letters, end) >= needed {
            passages.extend(cut(&letters, Span { start, end }, PASSAGE_TOKENS));
            start = end;
        }
    }
    passages
}

fn cut(letters: &[char], Span { mut start, mut end }: Span, tokens: usize) -> Vec<Span> {
    while end > start && letters[end - 1].is_whitespace() {
        end -= 1;
    }

    let most = tokens.max(1).saturating_mul(QUARTERS);
    let weigh = |letters: &[char]| letters.iter().copied().map(quarter_tokens).sum::<usize>();
    let mut pieces = Vec::new();
    let mut left = weigh(&letters[start..end]);

    while start < end {
        let stop = match letters[start].is_whitespace() {
            true => start + 1,
            false if left <= most => end,
            // The last two pieces share what is left, so that the last is no scrap.
            false => best_cut(letters, start, most.min(left * 2 / 3)),
        };
        let length = letters[start..stop].iter().rposition(|c| !c.is_whitespace());
        pieces.extend(length.map(|last| Span { start, end: start + last + 1 }));
        left -= weigh(&letters[start..stop]);
        start = stop;
    }
    pieces
}

/// The best pause in the latter half of what `room` allows; of equals, the last.
fn best_cut(letters: &[char], start: usize, room: usize) -> usize {
    let mut used = 0;
    let fitting = letters[start..].iter().take_while(|&&c| {
        used += quarter_tokens(c);
        used <= room
    });
    let length = fitting.count().max(1);
    (start + length.div_ceil(2)..=start + length)
        .max_by_key(|&at| pause(letters, at))
        .unwrap_or(start + length)
}

/// The pause between `letters[..at]` and the rest.
fn pause(letters: &[char], at: usize) -> BreakStrength {
    let (before, after) = letters.split_at(at);
    let (Some(&last), Some(&next)) = (before.last(), after.first()) else { return BreakStrength::None };
    if !next.is_whitespace() || last.is_whitespace() {
        return if matches!(last, '。' | '！' | '？') && !CLOSERS.contains(next) {
            BreakStrength::Sentence
        } else {
            BreakStrength::None
        };
    }

    let (space, following) = after.split_at(after.iter().take_while(|c| c.is_whitespace()).count());
    if space.iter().filter(|&&c| c == '\n').count() > 1 {
        return BreakStrength::Paragraph;
    }

    let Some(mark) = before.iter().rposition(|&c| !CLOSERS.contains(c)) else { return BreakStrength::Word };
    let word = || {
        let length = before[..mark].iter().rev().take_while(|c| c.is_alphabetic()).count();
        before[mark - length..mark].iter().collect::<String>()
    };
    match before[mark] {
        '.' if is_abbreviation(&word()) => BreakStrength::None,
        '.' | '!' | '?' | '…' | '。' | '।' if !following.first().is_some_and(|c| c.is_lowercase()) => {
            BreakStrength::Sentence
        }
        '.' | '!' | '?' | ';' | ':' => BreakStrength::Clause,
        _ => BreakStrength::Word,
    }
}

/// English has about four letters to a token, and Chinese about one.
fn quarter_tokens(letter: char) -> usize {
    match letter.len_utf8() {
        bytes @ ..3 => bytes,
        _ => QUARTERS,
    }
}
