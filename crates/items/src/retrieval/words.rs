//! A text as its words, each of which can be looked up.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::graph::Span;

/// Their full stop ends no sentence.
pub const SHORT_TITLES: &[&str] =
    &["Mr", "Mrs", "Ms", "Dr", "Prof", "Rev", "St", "Capt", "Col", "Gen", "Lt", "Sgt", "Mme", "Mlle"];

pub struct WordIndex {
    words: Vec<Word>,
    /// For each folded word, its number and where in `words` it stands.
    terms: HashMap<String, (usize, Vec<usize>)>,
}

struct Word {
    term: usize,
    span: Span,
    is_lower: bool,
    joint: WordSeparator,
}

/// What stands between a word and the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WordSeparator {
    /// Also a hyphen, a line wrap, or the full stop of "Mr.".
    Space,
    Apostrophe,
    Comma,
    Break,
}

impl WordIndex {
    pub fn new(text: &str) -> Self {
        let mut all = Self { words: Vec::new(), terms: HashMap::default() };
        let mut previous = "";
        let mut previous_end = 0;
        for (byte, word, span) in split(text) {
            let count = all.terms.len();
            let (term, places) = all.terms.entry(fold(word)).or_insert((count, Vec::new()));
            places.push(all.words.len());
            let joint = WordSeparator::classify(previous, &text[previous_end..byte]);
            all.words.push(Word { term: *term, span, is_lower: word.starts_with(char::is_lowercase), joint });
            previous = word;
            previous_end = byte + word.len();
        }
        all
    }

    /// Whole words only, in any case, except that "Will" is not found in "will".
    pub fn find(&self, name: &str) -> Vec<Span> {
        let wanted = Self::new(name);
        let terms: Option<Vec<_>> = folded(name).map(|word| self.terms.get(&word)).collect();
        let Some(terms @ [(_, starts), ..]) = terms.as_deref() else { return Vec::new() };
        let needs_capital = wanted.words.iter().all(|word| !word.is_lower);

        let found_at = |&start: &usize| {
            let found = self.words.get(start..start + terms.len())?;
            let last = found.last()?;
            let is_same = found.iter().zip(terms).all(|(word, (term, _))| word.term == *term)
                && found.iter().zip(&wanted.words).skip(1).all(|(word, wanted)| word.joint == wanted.joint)
                && !(needs_capital && last.is_lower);
            is_same.then_some(Span { start: found[0].span.start, end: last.span.end })
        };
        starts.iter().filter_map(found_at).collect()
    }

    /// Where each occurrence of a folded word starts.
    pub fn starts(&self, word: &str) -> impl Iterator<Item = usize> {
        self.terms.get(word).into_iter().flat_map(|(_, places)| places).map(|&at| self.words[at].span.start)
    }
}

impl WordSeparator {
    fn classify(previous: &str, between: &str) -> Self {
        if between == " " {
            return Self::Space;
        }
        let between = between.strip_prefix('.').filter(|_| is_abbreviation(previous)).unwrap_or(between);
        match between.trim_matches(|c: char| c.is_whitespace() || "_*".contains(c)) {
            _ if between.matches('\n').count() > 1 => Self::Break,
            "" | "-" | "‐" | "·" | "・" => Self::Space,
            "'" | "’" => Self::Apostrophe,
            "," => Self::Comma,
            _ => Self::Break,
        }
    }
}

/// Whether a full stop after `word` leaves the sentence open.
pub(super) fn is_abbreviation(word: &str) -> bool {
    let is_initial = word != "I" && word.chars().count() == 1 && word.starts_with(char::is_uppercase);
    is_initial || SHORT_TITLES.iter().chain(&["Jr", "Sr"]).any(|known| known.eq_ignore_ascii_case(word))
}

/// The words of `text`, in lower case and with composed accents.
pub fn folded(text: &str) -> impl Iterator<Item = String> {
    split(text).map(|(_, word, _)| fold(word))
}

fn fold(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { word.to_lowercase().nfc().collect() }
}

/// Each word, with the byte at which it starts.
fn split(text: &str) -> impl Iterator<Item = (usize, &str, Span)> {
    let mut letters = text.char_indices().enumerate().peekable();
    std::iter::from_fn(move || {
        let (start, (byte, first)) = letters.find(|(_, (_, c))| c.is_alphanumeric())?;
        let continues = |c: char| {
            (c.is_alphanumeric() && !is_unspaced(first) && !is_unspaced(c))
                || (!c.is_ascii() && is_combining_mark(c))
        };
        let mut end = start + 1;
        let mut end_byte = byte + first.len_utf8();
        while let Some((_, (_, c))) = letters.next_if(|&(_, (_, c))| continues(c)) {
            end += 1;
            end_byte += c.len_utf8();
        }
        Some((byte, &text[byte..end_byte], Span { start, end }))
    })
}

/// Thai, Japanese, Chinese and Korean set no space after a name, so each of their letters counts as a word.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}
