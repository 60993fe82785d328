use proptest::prelude::*;
use tacit_items::graph::{Character, ConflictAnswer};
use tacit_items::retrieval::PassageIndex;

use super::*;
use crate::pipelines::relations::replies::{AllowedNames, characters, choice};

fn vocabulary() -> RelationPhrases {
    RelationPhrases::from_rules(&Arc::new(Rules::built_in().clone()))
}

/// The facts by number and name, and how many lines were left out.
fn read(reply: &str) -> Option<(Vec<String>, usize)> {
    let person = |name: &str, aliases: &[&str]| Character {
        name: name.into(),
        aliases: aliases.iter().map(|&it| it.into()).collect(),
        ..Character::default()
    };
    let people = vec![person("Mrs. Ann Gray", &["Nan", "Gray"]), person("Bo Gray", &["Gray"])];
    let (cast, vocabulary) = (DocumentCharacters::given(people, &PassageIndex::new("")), vocabulary());
    let stated = AllowedNames::new(&cast.characters, &[0, 1], &vocabulary).read(reply).ok()?;
    let said = stated
        .facts
        .iter()
        .map(|it| format!("{} {} {}", it.subject, Rules::built_in().name(it.relation), it.object));
    Some((said.collect(), stated.strays.len()))
}

#[test]
fn a_fact_is_read_in_any_of_the_forms_that_models_give() {
    for reply in [
        "Mrs. Ann Gray | mother of | Bo Gray",
        "Here they are:\n```\n1. **Nan** | Mother_of | bo gray\n```",
        "|---|---|---|\n| Mrs Ann Gray (also Nan, Gray) | is the mother of | Bo | it says so |",
        "- Mrs. Ann Gray is the mother of Bo Gray.",
        "(Nan,mother,Bo Gray)",
        "Here they are.\n\n| # | Subject | Relation | Object |\n|---|---|---|---|\n| 1 | Nan | mother of | Bo |",
        "Nan | mother of (implied) | Bo - she bore him\n\nI hope that helps!",
        "Checking:\n- Bo | mother of | Nan (wrong way round)\n\n**Corrected list**\nNan | mother of | Bo",
        "Nan | mother of | Bo\n~~Nan | friend of | Bo~~\n\nChanges made:\n- Bo | mother of | Nan (removed)",
        "[\"Nan\", \"mother of\", \"Bo Gray\"],",
    ] {
        assert_eq!(read(reply), Some((vec!["0 mother 1".to_owned()], 0)), "{reply}");
    }
}

#[test]
fn a_line_that_is_no_fact_about_the_cast_is_left_out_and_no_list_is_not_an_empty_one() {
    assert_eq!(
        read("Gray | friend of | Nan\nNan | friend of | Nan\nNan | pilot of | Bo\nNan | friend of | Rex"),
        Some((vec![], 4))
    );
    assert_eq!((read("None."), read("I cannot tell.")), (Some((vec![], 0)), None));
}

#[test]
fn a_cell_may_name_several_people_but_a_bracket_may_not_change_a_relation() {
    let both = vec!["0 friend 1".to_owned(), "1 friend 0".to_owned()];
    assert_eq!(read("Nan and Bo | friends with | Bo, Nan"), Some((both, 0)));
    assert_eq!(read("Nan | wife of (former) | Bo\nNan | friend of | Bo, Rex"), Some((vec![], 2)));
}

#[test]
fn every_phrase_that_the_model_is_shown_is_read_as_its_own_relation() {
    let vocabulary = vocabulary();
    for relation in Rules::built_in().relations() {
        assert_eq!(
            vocabulary.find(vocabulary.phrase(relation)),
            Some(relation),
            "{}",
            vocabulary.phrase(relation)
        );
    }
    let values = [("text", ""), ("characters", ""), ("relations", vocabulary.listing())].into();
    assert!(
        prompts(None).unwrap().messages(RELATIONS, &values).unwrap()[0].content.contains(", engaged to, ")
    );
}

#[test]
fn names_are_read_without_what_describes_them() {
    let read = characters("Characters:\n1. **Ann Gray** | Nan | she\n- Bo (her son)\nCy: a neighbour", "Nan")
        .unwrap();
    assert_eq!(read, [vec!["Ann Gray", "Nan"], vec!["Bo"], vec!["Cy"]]);
    assert_eq!(characters("[\"Ann\", \"Bo\"]", "Bo").unwrap(), [["Ann"], ["Bo"]]);
    assert!(characters("I cannot tell.", "I tell Bo.").is_err());
}

#[test]
fn greetings_headings_and_blanks_are_not_characters() {
    let text = "Ann Gray, called Nan or Annie, met Bo and Dumas, Jr. at the mill.";
    let table = "Sure! Here are the characters.\n\n**Characters**\n\n| Name | Other names |\n|---|---|\n\
        | Ann Gray | Nan, Annie |\n| Bo | none |\n| Dumas, Jr. | N/A |\n\n\
        Note: the mill is a place.\nLet me know if you need more!\n\nPlaces:\n- The mill";
    assert_eq!(
        characters(table, text).unwrap(),
        [vec!["Ann Gray", "Nan", "Annie"], vec!["Bo"], vec!["Dumas, Jr."]]
    );
    for reply in ["Ann Gray, Bo", "Characters: Ann Gray, Bo"] {
        assert_eq!(characters(reply, text).unwrap(), [["Ann Gray"], ["Bo"]], "{reply}");
    }
    assert_eq!(characters("Dumas, Jr.", text).unwrap(), [["Dumas, Jr."]]);
}

#[test]
fn a_choice_is_one_answer_or_unreadable() {
    for (reply, answer) in [
        ("2", Some(ConflictAnswer::Option(1))),
        ("Answer: **1**. Cy is the father.", Some(ConflictAnswer::Option(0))),
        ("Option 1 has it backwards, and so:\n2", Some(ConflictAnswer::Option(1))),
        ("3. Neither.", Some(ConflictAnswer::Neither)),
        ("Neither 1 nor 2 is certain", None),
        ("Option 1:\nIt has things backwards, which leaves 2.", None),
        ("4", None),
        ("1\n2", None),
    ] {
        assert_eq!(choice(reply, 2).ok(), answer, "{reply}");
    }
}

#[cfg(feature = "embedded")]
#[test]
fn each_grammar_allows_its_format_and_no_other() {
    let vocabulary = vocabulary();
    let crowd: Vec<String> = (0..20).map(|number| format!("P{number}")).collect();
    let crowd: Vec<&str> = crowd.iter().map(String::as_str).collect();
    for (grammar, good, bad) in [
        (grammar::characters("But Mr. Gray met Zoë.", None), "Zoë\nMr. Gray", "Ann"),
        (grammar::characters("I met Zoë.", Some("Ann")), "Zoë\nAnn", "Bo"),
        (grammar::characters("张三来了。", None), "张三", "张三 | 李四"),
        (
            grammar::relations(&["Zoë \"Z\"", "Bo"], &vocabulary),
            "Bo | son of | Zoë \"Z\"",
            "Bo | son of | Bo",
        ),
        (
            grammar::relations(&crowd, &vocabulary),
            "P1 | hates | P19\nP2 | wife of | P1",
            "P1 | pilot of | P2",
        ),
        (grammar::choice(2), "3", "4"),
    ] {
        assert!(crate::pipelines::scripted::allows(&grammar, good), "{good}");
        assert!(!crate::pipelines::scripted::allows(&grammar, bad), "{bad}");
    }
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]
    #[test]
    fn any_reply_gives_names_that_can_be_stored(reply in "(\\PC{0,12}|[|\n\t(:\"-]| - |Nan|Bo Gray| ){0,20}") {
        for name in characters(&reply, &reply).unwrap_or_default().concat() {
            prop_assert_eq!(tacit_items::extraction::check_label("a name", &name), Ok(()));
        }
        prop_assert!(read(&reply).is_none_or(|(facts, strays)| facts.len() + strays <= reply.lines().count()));
    }
}
