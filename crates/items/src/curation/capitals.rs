//! Names proposed without a model: words that are capitalised where no sentence begins.
//!
//! A person must reject each wrong one, so this is stricter than [`crate::retrieval::names::candidates`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::extraction::Context;
use crate::graph::{Character, Graph};
use crate::retrieval::SHORT_TITLES;
use crate::retrieval::names::{NormalisedName, alias_groups, is_title};

/// Rare ones beyond these are more trouble to reject than to add.
const MAX_PROPOSED: usize = 80;
const MAX_WORDS: usize = 5;
const PARTICLES: [&str; 7] = ["de", "van", "von", "der", "da", "di", "bin"];
const NOT_NAMES: &str = "I O Oh Chapter God Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February \
    March April May June July August September October November December Christmas Easter";

struct Token<'a> {
    word: &'a str,
    /// What stands between it and the word before.
    gap: &'a str,
    opens_sentence: bool,
}

/// The commonest first, with the names that may be one person's proposed as aliases. A title such as
/// "Mrs." gives a sex.
pub fn names_by_capitals(context: Context) -> Graph {
    let names = names(&context.text);
    let people: Vec<_> = names.iter().map(|name| vec![NormalisedName::new(name)]).collect();
    let spelled = |group: Vec<usize>| group.into_iter().map(|index| names[index].clone()).collect();
    let alias_groups = alias_groups(&people).into_iter().map(spelled).collect();
    let characters = names
        .into_iter()
        .map(|name| Character { sex: NormalisedName::new(&name).sex(), name, ..Character::default() })
        .collect();
    Graph { characters, alias_groups, ..Graph::empty(context) }
}

fn names(text: &str) -> Vec<String> {
    let tokens = tokens(text);
    // A word that is a name is seldom seen in small letters, or only where a sentence opens.
    let mut scores: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for token in &tokens {
        let (capital, small) = scores.entry(token.word.to_lowercase()).or_default();
        *capital += usize::from(is_capitalised(token.word) && !token.opens_sentence);
        *small += usize::from(token.word.starts_with(char::is_lowercase));
    }

    let not_names: BTreeSet<&str> = NOT_NAMES.split(' ').collect();
    let is_name = |token: &Token| {
        let (capital, small) = scores[&token.word.to_lowercase()];
        let is_likely = !token.opens_sentence || capital > small || is_title_word(token.word);
        is_capitalised(token.word) && is_likely && !not_names.contains(token.word)
    };

    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let mut rest = &tokens[..];
    while let Some(start) = rest.iter().position(is_name) {
        let goes_on = |token: &&Token| {
            !token.opens_sentence
                && matches!(token.gap.trim(), "" | ".")
                && (is_name(token) || PARTICLES.contains(&token.word))
        };
        let length = 1 + rest[start + 1..].iter().take_while(goes_on).count();
        let run = &rest[start..start + length];
        let run = &run[..run.iter().rposition(is_name).map_or(1, |last| last + 1)];

        let is_common =
            |word: &str| scores.get(&word.to_lowercase()).is_some_and(|(capital, small)| small > capital);
        let is_noise =
            matches!(run, [only] if is_common(only.word) || is_title_word(only.word) || only.word.len() == 1);
        if !is_noise && run.len() <= MAX_WORDS {
            let later = run[1..].iter().map(|token| format!("{} {}", token.gap.trim(), token.word));
            *counts.entry(run[0].word.to_owned() + &later.collect::<String>()).or_default() += 1;
        }
        rest = &rest[start + length..];
    }

    let mut names: Vec<(String, usize)> = counts.into_iter().filter(|(name, _)| name.len() < 100).collect();
    names.sort_by_key(|&(_, count)| Reverse(count));
    names.into_iter().take(MAX_PROPOSED).map(|(name, _)| name).collect()
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::<Token>::new();
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphabetic) {
        let (gap, after) = rest.split_at(start);
        let (word, after) = after.split_at(word_length(after));

        let is_abbreviation = |last: &Token| {
            SHORT_TITLES.contains(&last.word)
                || last.word.len() == 1 && last.word != "I" && is_capitalised(last.word)
        };
        let opens_sentence = match tokens.last() {
            None => true,
            Some(last) if gap.trim() == "." && is_abbreviation(last) => false,
            Some(_) => {
                gap.contains(['.', '!', '?', ':', '“', '"', '‘', '«']) || gap.matches('\n').count() > 1
            }
        };

        tokens.push(Token { word, gap, opens_sentence });
        rest = after;
    }
    tokens
}

/// A hyphen or an apostrophe joins where a capital follows, as in "O'Neill".
fn word_length(text: &str) -> usize {
    let ends_word = |&(at, letter): &(usize, char)| {
        let joins = "-'’".contains(letter) && text[at + letter.len_utf8()..].starts_with(char::is_uppercase);
        !letter.is_alphabetic() && !joins && !unicode_normalization::char::is_combining_mark(letter)
    };
    text.char_indices().find(ends_word).map_or(text.len(), |(at, _)| at)
}

fn is_title_word(word: &str) -> bool {
    SHORT_TITLES.contains(&word) || is_title(&word.to_lowercase())
}

/// Not a word all in capitals, which is a heading or a shout.
fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && (word.chars().count() == 1 || word.contains(char::is_lowercase))
}
