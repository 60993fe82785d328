//! Triplets as plain sentences, by fixed rules.
//!
//! The same triplet always gives the same sentence, and no model has a hand in it. That matters more
//! than fluency: articles and tenses stay as the triplet has them.

#[cfg(test)]
mod tests;
mod verbs;

use tacit_base::text::words::one_line;
use unicode_normalization::UnicodeNormalization;

use crate::triplet::{Object, Triplet, same_words};

/// Relations that name a kind of link rather than a verb, and what is said instead.
const REWRITES: [(&str, &str); 6] = [
    ("has attribute", "has"),
    ("has property", "has"),
    ("has state", "is"),
    ("has emotion", "feels"),
    ("has location", "is at"),
    ("has type", "is a"),
];

/// The verbs, in their plain form, after which a subject is not repeated, and the word that follows them.
const CONNECTORS: [(&str, &str); 5] = [
    ("to", "agree aim attempt choose decide expect fail hope intend manage need offer plan prefer"),
    ("to", "forget pretend promise refuse try want wish"),
    ("by", "celebrate help react respond"),
    ("when", "blush cry laugh smile suffer"),
    ("", "avoid enjoy finish keep start stop"),
];

/// A relation that ends in one of these already leads into a clause.
const CONJUNCTIONS: &str = "after because before how if that until when whether while why";

/// `(Ana, wants, (Ana, readsAloud, oldLetter))` as "Ana wants to read aloud old letter".
pub fn sentence(triplet: &Triplet) -> String {
    let words = [name(&triplet.subject), predicate(triplet, relation(triplet))].join(" ");
    let words = one_line(&words);
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).nfc().collect()
}

/// `isNeighbourOf` or `is_neighbour_of` as "is neighbour of". What has spaces is in words already.
pub fn in_words(relation: &str) -> String {
    if relation.contains(' ') {
        return relation.to_owned();
    }

    let letters: Vec<char> = relation.nfc().collect();
    let mut words = String::new();
    for (place, &letter) in letters.iter().enumerate() {
        let follows_small = place > 0 && letters[place - 1].is_lowercase();
        let leads_small = letters.get(place + 1).is_some_and(|next| next.is_lowercase());
        let starts_word =
            letter.is_uppercase() && place > 0 && letters[place - 1] != '_' && (follows_small || leads_small);
        if starts_word {
            words.push(' ');
        }
        match letter {
            '_' => words.push(' '),
            _ if starts_word && (leads_small || letter == 'A') => words.extend(letter.to_lowercase()),
            _ => words.push(letter),
        }
    }
    words
}

/// All that follows the subject, with `verb` standing for the relation.
fn predicate(triplet: &Triplet, verb: String) -> String {
    match &triplet.object {
        Object::None => verb,
        Object::Entity(object) => format!("{verb} {}", name(object)),
        Object::Nested(inner) => {
            let is_shared = same_words(&triplet.subject, &inner.subject);
            if is_shared && let Some(shorter) = without_subject(&verb, inner) {
                return shorter;
            }

            let is_joined = verb.rsplit(' ').next().is_some_and(|last| is_among(last, CONJUNCTIONS));
            let connector = if is_joined { "" } else { "that" };
            format!("{verb} {connector} {} {}", name(&inner.subject), predicate(inner, relation(inner)))
        }
    }
}

/// "wants to leave", if `verb` has a connector and the inner verb has the form that it calls for.
fn without_subject(verb: &str, inner: &Triplet) -> Option<String> {
    let (verb, connector) = match verb.strip_suffix(" to") {
        Some(verb) => (verb, "to"),
        None => (verb, connector(verb)?),
    };
    let inflect = if connector == "to" { verbs::plain } else { verbs::gerund };
    let inner_verb = relation(inner);
    let (first, rest) = inner_verb.split_at(inner_verb.find(' ').unwrap_or(inner_verb.len()));
    // "Wants to does not go" would be worse than repeating the subject.
    if rest.split(' ').any(|word| word == "not") {
        return None;
    }

    let inner_verb = inflect(first)? + rest;
    Some(format!("{verb} {connector} {}", predicate(inner, inner_verb)))
}

/// By the last word, so that "does not want" is treated as "wants" is.
fn connector(verb: &str) -> Option<&'static str> {
    let last = verb.rsplit(' ').next()?;
    let mut connectors = CONNECTORS.into_iter();
    let found = connectors.find(|(_, plain)| plain.split(' ').any(|plain| verbs::is_form_of(last, plain)));
    found.map(|(connector, _)| connector)
}

fn relation(triplet: &Triplet) -> String {
    let words = in_words(triplet.relation.trim()).replace('_', " ");
    let words = one_line(&words);
    let rewrite = REWRITES.into_iter().find(|(written, _)| written.eq_ignore_ascii_case(&words));
    rewrite.map_or(words, |(_, said)| said.to_owned())
}

/// `oldLetter` is two words, but McMurdo and iPhone are one.
fn name(entity: &str) -> String {
    let entity: String = entity.trim().nfc().collect();
    let is_camel_case = entity.chars().take(2).all(char::is_lowercase);
    let words = if is_camel_case { in_words(&entity) } else { entity };
    words.replace('_', " ")
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
