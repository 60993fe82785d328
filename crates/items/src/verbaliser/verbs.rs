//! The regular forms of English verbs. Irregular past tenses are left as they are.

use super::is_among;

/// Words that open a relation and have no plain form or gerund.
const UNINFLECTED: &str = "can cannot could may might must never not shall should will would";

/// "carries" as "carry". `None` for what cannot follow "to".
pub fn plain(verb: &str) -> Option<String> {
    let ends_in = |endings: &str| endings.split(' ').any(|ending| verb.ends_with(ending));
    let without = |letters: usize| &verb[..verb.len() - letters];
    Some(match verb {
        _ if is_among(verb, UNINFLECTED) || verb.contains(['\'', '’']) => return None,
        "am" | "is" | "are" | "was" | "were" => "be".to_owned(),
        "has" | "had" => "have".to_owned(),
        _ if ends_in("ed") && !ends_in("eed") => return None,
        _ if ends_in("ies") && verb.len() > 4 => format!("{}y", without(3)),
        _ if ends_in("sses shes ches xes zzes") || is_among(verb, "does goes") => without(2).to_owned(),
        _ if ends_in("s") && !ends_in("ss us") => without(1).to_owned(),
        _ => verb.to_owned(),
    })
}

/// "carries" as "carrying".
pub fn gerund(verb: &str) -> Option<String> {
    let plain = plain(verb)?;
    let stem = match (plain.strip_suffix("ie"), plain.strip_suffix('e')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if stem.len() > 1 && !stem.ends_with('e') => stem.to_owned(),
        _ => doubled(&plain),
    };
    Some(stem + "ing")
}

/// Whether `word` is `verb` in the present, or in a regular past tense.
pub fn is_form_of(word: &str, verb: &str) -> bool {
    let past = match (verb.strip_suffix('e'), verb.strip_suffix('y')) {
        (Some(stem), _) => stem.to_owned(),
        (_, Some(stem)) if !stem.ends_with(is_vowel) => format!("{stem}i"),
        _ => doubled(verb),
    };
    word.strip_suffix("ed") == Some(&past) || plain(word).as_deref() == Some(verb)
}

/// One short syllable doubles its last letter before an ending: "run" as "runn".
fn doubled(verb: &str) -> String {
    let after_vowel = verb.split_once(is_vowel).map_or("", |(_, rest)| rest);
    let is_short = after_vowel.len() == 1 && "bdgmnprt".contains(after_vowel);
    format!("{verb}{}", if is_short { after_vowel } else { "" })
}

fn is_vowel(letter: char) -> bool {
    "aeiou".contains(letter)
}
