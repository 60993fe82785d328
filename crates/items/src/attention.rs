//! False triplets for attention checks. One slip excludes a person, so no careful reader may fail one.

use tacit_base::seeded::Seeded;

use crate::extraction::{EntityKind, Extraction};
use crate::retrieval::folded;
use crate::triplet::{Object, Triplet, same_words};
use crate::verbaliser::in_words;

/// False of anyone and anything, and no figure of speech. Model-written.
const ABSURDITIES: [(&str, &str); 8] = [
    ("swallows", "the planet Jupiter"),
    ("turnsInto", "a teapot"),
    ("juggles", "seven elephants"),
    ("marries", "Cleopatra"),
    ("isMadeOf", "marshmallows"),
    ("knits", "a submarine"),
    ("livesOn", "Saturn"),
    ("hatches", "a dinosaur"),
];

/// Something absurd about one of the context's own subjects, with an object of which the context says nothing.
pub fn absurd_triplet(extraction: &Extraction, lot: &mut Seeded) -> Option<Triplet> {
    let mut subjects: Vec<&String> = extraction.asserted().map(|it| &it.triplet.subject).collect();
    let people = extraction.entities.iter().filter(|entity| entity.kind == EntityKind::Person);
    let is_person = |subject: &&String| people.clone().any(|person| same_words(&person.name, subject));
    if subjects.iter().any(is_person) {
        subjects.retain(is_person);
    }
    let first = extraction.triplets.first().map(|it| &it.triplet.subject);
    let subject = subjects.get(lot.below(subjects.len())).copied().or(first)?;

    let rows = extraction.triplets.iter().map(|statement| statement.triplet.to_string());
    let said: Vec<String> = rows.chain([extraction.context.text.clone()]).flat_map(|it| stems(&it)).collect();
    let is_foreign = |(_, object): &(&str, &str)| stems(object).iter().all(|word| !said.contains(word));
    let foreign: Vec<(&str, &str)> = ABSURDITIES.into_iter().filter(is_foreign).collect();
    let &(relation, object) = foreign.get(lot.below(foreign.len()))?;
    Some(Triplet {
        subject: subject.clone(),
        relation: relation.into(),
        object: Object::Entity(object.into()),
    })
}

/// Whether `check` is `row` again, or `row` the other way round, which the eye easily puts right.
pub fn may_be_mistaken_for(check: &Triplet, row: &Triplet) -> bool {
    let names = |triplet: &Triplet| {
        let mut names: Vec<Vec<String>> = triplet.names().map(stems).collect();
        names.sort();
        names
    };
    let relations = |triplet: &Triplet| -> Vec<Vec<String>> {
        triplet.levels().map(|level| stems(&in_words(&level.relation))).collect()
    };
    check.same_as(row) || (relations(check) == relations(row) && names(check) == names(row))
}

/// Enough for "the mosquitoes bite" and "bites a mosquito" to have the same words.
fn stems(text: &str) -> Vec<String> {
    let stem = |word: String| match word.as_str() {
        "is" | "are" => "be".to_owned(),
        "has" => "hav".to_owned(),
        _ => word.trim_end_matches('s').trim_end_matches('e').to_owned(),
    };
    folded(text).filter(|word| !["a", "an", "the"].contains(&word.as_str())).map(stem).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_row_the_other_way_round_may_be_mistaken_for_it() {
        let is_mistaken =
            |check: &str, row: &str| may_be_mistaken_for(&check.parse().unwrap(), &row.parse().unwrap());
        assert!(is_mistaken("(man, bites, mosquitoes)", "(the mosquito, bite, Man)"));
        assert!(is_mistaken("(keys, have, Linh)", "(Linh, has, keys)"));
        assert!(is_mistaken("(Bo, runs_after, Ann)", "(Ann, runsAfter, Bo)"));
        assert!(!is_mistaken("(kite, eats, Zoë)", "(Zoë, drops, kite)"));
        assert!(!is_mistaken("(man, bites, apple)", "(mosquito, bites, man)"));
    }

    #[test]
    fn an_absurdity_is_about_a_person_of_the_text_and_never_about_what_it_speaks_of() {
        let extraction: Extraction = serde_json::from_value(json!({
            "id": "1",
            "text": "Ada saw Saturn and Jupiter from a submarine, over some teapots.",
            "entities": [{ "name": "Ada", "type": "person" }],
            "triplets": [
                { "id": 1, "triplet": ["Ada", "likes", "elephant"], "status": "explicit" },
                { "id": 2, "triplet": ["submarine", "floats", null], "status": "explicit" },
            ],
        }))
        .unwrap();
        let drawn = |seed| absurd_triplet(&extraction, &mut Seeded::new(seed, "test")).unwrap().to_string();
        let all: std::collections::BTreeSet<String> = (0..60).map(drawn).collect();
        let foreign =
            ["(Ada, hatches, a dinosaur)", "(Ada, isMadeOf, marshmallows)", "(Ada, marries, Cleopatra)"];
        assert_eq!(Vec::from_iter(all), foreign);
    }
}
