use std::sync::Arc;

use tacit_items::graph::{Character, ConflictAnswer};
use tacit_items::retrieval::PassageIndex;
use tacit_reasoner::Rules;
use tacit_test_support::fuzz::run_text;

use super::characters::DocumentCharacters;
use super::replies::{AllowedNames, characters, choice};
use super::vocabulary::RelationPhrases;

const TEXT: &str = "Mrs. Ann Gray, or Nan, bore Bo Gray. Zoë saw Dumas, Jr. leave.";

#[test]
fn any_reply_gives_facts_about_the_cast_and_an_offered_option_or_a_reason() {
    let samples = [
        "Characters: Ann Gray, Bo and Zoë",
        "| # | Name | Other names |\n|---|---|---|\n| 1 | Mrs. Ann Gray | Nan, Ann (the mother) |\n| 2 | Dumas, Jr. | none |",
        "[\"Zoë\", \"Bo Gray\"]",
        "Checking:\n- Bo | mother of | Nan\n\n**Corrected list**\nNan | mother of (implied) | Bo, Zoë - she bore them",
        "Mrs. Ann Gray is the mother of Bo Gray.\n(Zoë,friend,Bo Gray)",
        "Option 1 is wrong.\n\nAnswer 2",
    ];
    let person =
        |name: &str| Character { name: name.into(), aliases: vec!["Gray".into()], ..Character::default() };
    let people = vec![
        Character { aliases: vec!["Nan".into()], ..person("Mrs. Ann Gray") },
        person("Bo Gray"),
        person("Zoë"),
    ];
    let cast = DocumentCharacters::given(people, &PassageIndex::new(TEXT));
    let vocabulary = RelationPhrases::from_rules(&Arc::new(Rules::built_in().clone()));
    let allowed = AllowedNames::new(&cast.characters, &[0, 1, 2], &vocabulary);
    run_text(150, &samples, |reply| {
        let named = characters(reply, TEXT).unwrap_or_default();
        assert!(
            named.iter().flatten().all(|name| !name.trim().is_empty() && !name.contains(char::is_control))
        );
        let facts = allowed.read(reply).unwrap_or_default().facts;
        assert!(facts.iter().all(|fact| fact.subject != fact.object && fact.subject.max(fact.object) < 3));
        let chosen = choice(reply, 2);
        assert!(!matches!(chosen, Ok(ConflictAnswer::Option(2..))));
        !named.is_empty() || !facts.is_empty() || chosen.is_ok()
    });
}
