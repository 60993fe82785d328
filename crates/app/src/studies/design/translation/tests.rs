use std::collections::BTreeSet;

use tacit_forms::definition::{SourceKind, TableChoice};

use super::*;
use crate::studies::design::built_in::BuiltInTemplate;
use crate::studies::design::{built_in, wording};

fn table_forms() -> impl Iterator<Item = &'static BuiltInTemplate> {
    built_in::all().unwrap().iter().filter(|form| form.source == SourceKind::Table)
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).collect()
}

/// Outside its placeholders.
fn has_words(text: &str) -> bool {
    text.split('}').any(|part| part.split('{').next().unwrap().contains(char::is_alphabetic))
}

/// Every line of English that a participant can meet in a new study of a table.
fn english_lines() -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for form in table_forms() {
        let table =
            TableChoice { question: form.question.clone(), gold: "gold".into(), ..Default::default() };
        let study = form.table_file("new", &form.name, (&table, None), 5, Default::default()).unwrap();
        for (_, text) in strings_under(&study, &STUDY_PROSE).unwrap() {
            lines.extend(text.lines().map(str::to_owned));
        }
        lines.extend(form_lines(&form.template().unwrap()).unwrap());
    }
    lines.retain(|line| has_words(line));
    lines
}

#[track_caller]
fn assert_covers(tag: &str, translated: &BTreeMap<String, String>, english: &BTreeMap<String, String>) {
    let missing: Vec<_> = english.keys().filter(|&key| !translated.contains_key(key)).collect();
    assert_eq!(missing, [""; 0], "{tag} lacks these");
    let left_over: Vec<_> = translated.keys().filter(|&key| !english.contains_key(key)).collect();
    assert_eq!(left_over, [""; 0], "{tag} translates what no English has");

    for (key, original) in english {
        let text = &translated[key];
        assert!(has_words(text) || !has_words(original), "{tag}: {key}");
        assert!(!text.contains('\n'), "{tag}: {key}");
        assert_eq!(placeholders(text), placeholders(original), "{tag}: {key}");
        assert_eq!(text.matches("**").count(), original.matches("**").count(), "{tag}: {key}");
        assert_eq!(text.starts_with("- "), original.starts_with("- "), "{tag}: {key}");
    }
}

#[test]
fn five_languages_are_built_in_and_each_says_that_a_model_translated_it() {
    let tags: Vec<&str> = all().unwrap().iter().map(|it| it.tag.as_str()).collect();
    assert_eq!(tags, ["de", "es", "fr", "it", "zh-Hans"]);
    for (path, text) in assets::FORMS.texts(FOLDER).unwrap() {
        assert!(text.lines().next().unwrap().contains("Model-translated"), "{path}");
    }
}

#[test]
fn each_language_has_all_the_wording_and_no_more() {
    for translation in all().unwrap() {
        assert_covers(&translation.tag, &translation.wording, wording::built_in().unwrap());
    }
}

#[test]
fn each_language_has_all_the_sentences_and_no_more() {
    let english = english_lines().into_iter().map(|line| (line.clone(), line)).collect();
    for translation in all().unwrap() {
        assert_covers(&translation.tag, &translation.sentences, &english);
    }
}

#[test]
fn no_sentence_of_a_table_form_stands_under_a_key_that_is_not_translated() {
    for form in table_forms() {
        let text = form.template().unwrap();
        let prose = strings_under(&text, &FORM_PROSE).unwrap();
        for other in strings_under(&text, &["scale", "section"]).unwrap() {
            let is_code = !other.1.contains(|letter: char| letter == ' ' || letter.is_uppercase());
            assert!(is_code || prose.contains(&other), "{}: {}", form.name, other.1);
        }
    }
}

#[test]
fn a_translated_form_keeps_its_codes_and_the_labels_that_its_instructions_name() {
    let names = |form: &str| strings_under(form, &["code", "measure", "id", "field", "is"]).unwrap();
    for (form, translation) in table_forms().flat_map(|form| all().unwrap().iter().map(move |it| (form, it)))
    {
        let english = form.template().unwrap();
        let translated = translation.form(&english, &translation.tag).unwrap();
        assert!(names(&translated).iter().map(|it| &it.1).eq(names(&english).iter().map(|it| &it.1)));

        let lines = form_lines(&english).unwrap();
        for line in &lines {
            let bold = line.split("**").skip(1).step_by(2);
            for label in bold.filter(|bold| lines.iter().any(|line| line == bold)) {
                let label = format!("**{}**", translation.text(label));
                assert!(translation.text(line).contains(&label), "{}: {line}", translation.tag);
            }
        }
    }
}
