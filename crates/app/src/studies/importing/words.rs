//! Finding a form's phrases in text that someone typed, whatever its case, spacing, accents and punctuation.

use std::collections::HashMap;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// No tool allows a title this long, nor a list of ticked options.
const MAX_CHARS: usize = 30_000;

/// `isNeighbourOf`, `is neighbour of` and `IS_NEIGHBOUR_OF` have the same letters and the same words.
pub struct NormalisedText {
    letters: String,
    /// Where each word starts in `letters`, and lastly where they end.
    starts: Vec<usize>,
    /// What stood before each word, and lastly what followed them all.
    gaps: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phrase(usize);

/// Phrases with the same letters are one.
#[derive(Default)]
pub struct Phrases {
    spellings: Vec<(String, Phrase)>,
    by_letters: HashMap<String, Phrase>,
}

#[derive(Clone, Debug)]
pub struct PhraseMatch {
    pub phrase: Phrase,
    pub words: Range<usize>,
}

/// The letters and digits of `text`.
pub fn letters(text: &str) -> String {
    NormalisedText::new(text).letters
}

impl NormalisedText {
    pub fn new(text: &str) -> Self {
        let text =
            text.replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", " ").replace("&amp;", "&");
        let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
        let mut words = Self { letters: String::new(), starts: Vec::new(), gaps: Vec::new() };
        let mut gap = String::new();
        let mut last = None;
        for c in text.nfkd().filter(|c| !is_accent(c)).take(MAX_CHARS) {
            if !c.is_alphanumeric() && !is_combining_mark(c) {
                gap.push(c);
                continue;
            }
            if !gap.is_empty() || last.is_none_or(|last| starts_word(last, c)) {
                words.close(&mut gap);
            }
            words.letters.extend(c.to_uppercase().flat_map(char::to_lowercase));
            last = Some(c);
        }
        words.close(&mut gap);
        words
    }

    fn close(&mut self, gap: &mut String) {
        self.starts.push(self.letters.len());
        self.gaps.push(std::mem::take(gap));
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn word(&self, index: usize) -> &str {
        self.starts.get(index + 1).map_or("", |&end| &self.letters[self.starts[index]..end])
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        (0..self.count()).map(|index| self.word(index))
    }

    /// The letters from a word on.
    pub fn letters_from(&self, index: usize) -> &str {
        self.starts.get(index).map_or("", |&start| &self.letters[start..])
    }

    /// The indices of the words that are in none of `mentions`.
    pub fn outside(&self, mentions: &[PhraseMatch]) -> Vec<usize> {
        (0..self.count())
            .filter(|index| mentions.iter().all(|mention| !mention.words.contains(index)))
            .collect()
    }

    /// Whether a mention is set off from what surrounds it, and so is not part of a longer statement.
    pub fn sets_off(&self, mention: &PhraseMatch, others: &[PhraseMatch]) -> bool {
        let Range { start, end } = mention.words;
        let before = self.gaps[start].as_str();
        let after = self.gaps[end].as_str();
        let is_mark = |c: char| !matches!(c, ' ' | '_' | ',' | '\'' | '’');

        // A number, or a label such as A.
        let is_aside = |index: usize| {
            let word = self.word(index);
            word.len() == 1
                || word.starts_with(char::is_numeric)
                || others.iter().any(|other| other.words.contains(&index))
        };

        let brackets =
            |bracket| self.gaps[..=start].iter().map(|gap| gap.matches(bracket).count()).sum::<usize>();
        let is_nested = before.contains(',') && brackets('(') > brackets(')') + 1;
        let opens = start == 0 || (before.contains(is_mark) && !is_nested) || is_aside(start - 1);
        let is_bracketed = before.trim_end().ends_with('(');
        let closes = end == self.count() || after.contains(is_mark) || (!is_bracketed && is_aside(end));
        opens && closes
    }

    /// Whether the words at `indices` hold something like `(a, b, c)`.
    pub fn hold_a_triplet(&self, indices: &[usize]) -> bool {
        let marks: String = indices.iter().map(|&index| self.gaps[index].as_str()).collect();
        marks
            .split('(')
            .skip(1)
            .any(|inside| inside.split(')').next().is_some_and(|inside| inside.matches(',').count() >= 2))
    }
}

/// Scripts without capitals may also do without spaces, so there any letter can start a word.
fn starts_word(last: char, next: char) -> bool {
    let is_caseless = |c: char| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase();
    (last.is_lowercase() && next.is_uppercase())
        || last.is_numeric() != next.is_numeric()
        || is_caseless(last)
        || is_caseless(next)
}

impl Phrases {
    pub fn add(&mut self, text: &str) -> Phrase {
        let next = Phrase(self.spellings.len());
        // People leave out the `<none>` of a triplet that has no object.
        let phrase = self.spell(letters(&text.replace("<none>", "")), next);
        self.spell(letters(text), phrase);
        phrase
    }

    fn spell(&mut self, letters: String, phrase: Phrase) -> Phrase {
        *self.by_letters.entry(letters).or_insert_with_key(|letters| {
            self.spellings.push((letters.clone(), phrase));
            phrase
        })
    }

    /// In the order of the text. Of mentions that overlap, the longest counts.
    pub fn find(&self, words: &NormalisedText) -> Vec<PhraseMatch> {
        let mut found = Vec::new();
        for (letters, phrase) in self.spellings.iter().filter(|(letters, _)| !letters.is_empty()) {
            for (at, _) in words.letters.match_indices(letters.as_str()) {
                let word_at = |at: usize| words.starts.binary_search(&at);
                if let (Ok(start), Ok(end)) = (word_at(at), word_at(at + letters.len())) {
                    found.push((letters.len(), PhraseMatch { phrase: *phrase, words: start..end }));
                }
            }
        }

        found.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
        let mut kept: Vec<PhraseMatch> = Vec::new();
        for (_, mention) in found {
            if kept
                .iter()
                .all(|other| other.words.end <= mention.words.start || mention.words.end <= other.words.start)
            {
                kept.push(mention);
            }
        }
        kept.sort_by_key(|mention| mention.words.start);
        kept
    }
}
