use tacit_items::extraction::{Correction, Run, StatementStatus};

use super::*;

fn found(file_name: &str, content: &str) -> WithNotes<Vec<Context>> {
    read(file_name, content.as_bytes(), None).unwrap()
}

fn ids_and_texts(file_name: &str, content: &str) -> Vec<String> {
    found(file_name, content).value.iter().map(|context| format!("{} {}", context.id, context.text)).collect()
}

fn refusal(file_name: &str, content: &str) -> String {
    read(file_name, content.as_bytes(), None).unwrap_err().to_string()
}

#[test]
fn every_way_of_saving_two_texts_gives_the_same_contexts() {
    let files = [
        ("a.txt", "Zoë ran, fast.\nIt rained; we hid.\n"),
        ("a.txt", "\u{feff}\r\n  Zoe\u{308} ran,\u{a0}fast. \r \rIt rained;\twe hid."),
        ("a.md", "```\nZoë ran, fast.\nIt rained; we hid.\n```\n"),
        ("a.txt", "n\tText\n7\tZoë ran, fast.\n8\tIt rained; we hid.\n"),
        ("a.csv", "Sentence\nZoë ran, fast.\nIt rained; we hid.\n"),
        ("a.csv", "Zoë ran, fast.\nIt rained; we hid.\n"),
        ("a.csv", "\"Zoë ran, fast.\"\nIt rained; we hid.\n"),
        ("a.CSV", "My texts\n\nID;Premise\n1.0;Zoë ran, fast.\n;\n2.0;\"It rained; we hid.\"\n"),
        (
            "a.jsonl",
            "{\"context\": \"Zo\\u00eb ran, fast.\"}\n\n{\"n\": [1], \"Context\": \"It rained; we hid.\"}",
        ),
        ("a", "[{\"text\": \"Zoë ran, fast.\"}, {\"text\": null}, {\"text\": \"It rained; we hid.\"}]"),
    ];
    for (name, content) in files {
        assert_eq!(ids_and_texts(name, content), ["1 Zoë ran, fast.", "2 It rained; we hid."], "{content}");
    }
}

#[test]
fn plain_text_keeps_its_quotes_and_a_line_that_looks_like_a_header() {
    let texts = ids_and_texts("a.txt", "\"Stop, she said.\nText\n\"Why?\"\n");
    assert_eq!(texts, ["1 \"Stop, she said.", "2 Text", "3 \"Why?\""]);
}

#[test]
fn a_line_of_prose_is_not_taken_for_the_header() {
    assert_eq!(
        ids_and_texts("a.csv", "text\nBy phone, text, or post\nYes\n"),
        ["1 By phone, text, or post", "2 Yes"]
    );
    assert_eq!(ids_and_texts("a.txt", "Sentences\n\nid\ttext\na\tOne\nb\tTwo\n"), ["a One", "b Two"]);
}

#[test]
fn ids_are_kept_only_when_unique_and_tame() {
    assert_eq!(ids_and_texts("a.csv", "id,text\nq-7,One\nq-2,Two\n"), ["q-7 One", "q-2 Two"]);
    for ids in ["id,text\nq,One\nq,Two\n", "id,text\n../q,One\nr,Two\n", "id,text\n,One\nr,Two\n"] {
        assert_eq!(ids_and_texts("a.csv", ids), ["1 One", "2 Two"]);
        assert!(found("a.csv", ids).notes[0].to_string().contains("numbered in order"));
    }
}

#[test]
fn dataset_and_genre_become_tags() {
    let contexts = found("a.csv", "Data set,text,genre,other\ncopa,One,,x\nCOPA,Two\n").value;
    let tags = BTreeMap::from([("dataset".into(), "copa".into())]);
    assert_eq!([&contexts[0].tags, &contexts[1].tags], [&tags; 2]);
}

#[test]
fn a_repeated_text_is_left_out_with_a_note() {
    let read = found("a.txt", "One\nTwo\n One\n");
    assert_eq!(read.value.len(), 2);
    assert_eq!(read.notes, ["a.txt: left out 1 repeated text (line 3)."]);
}

#[test]
fn stray_quotes_that_happen_to_pair_up_swallow_no_row() {
    let error = read("a.csv", b"id,text\n1,\"One\n2,Two\"\n", None).unwrap_err().to_string();
    assert!(error.starts_with("a.csv, line 2: a quotation mark"), "{error}");
}

#[test]
fn wrapped_prose_is_noted() {
    assert!(
        found("a.txt", "It was a\nlong way to\nthe sea and\nwe were\ntired.").notes[0]
            .to_string()
            .contains("run on")
    );
}

#[test]
fn a_named_column_wins_and_an_unknown_one_lists_the_others() {
    let table = b"text,Story line\nOne,Two\n";
    assert_eq!(read("a.csv", table, Some("story_line")).unwrap().value[0].text, "Two");
    let error = read("a.csv", table, Some("plot")).unwrap_err().to_string();
    assert!(error.contains("no column \"plot\" among \"text\", \"Story line\""), "{error}");
}

#[test]
fn doubtful_and_oversized_files_are_refused() {
    assert!(refusal("a.csv", "premise,sentence\nOne,Two\n").contains("Or say which column to read"));
    assert!(refusal("a.csv", "story\nOnce upon a time\n").contains("no column \"context\""));
    assert!(refusal("a.csv", "1,Once upon a time\n2,There was a goat\n").contains("no column \"context\""));
    assert!(refusal("a.txt", " \n").contains("has no texts"));
    assert!(refusal("a.txt", "One\n\u{1b}[1mTwo").contains("line 2: the text holds the control character"));
    assert!(refusal("a.txt", &"é".repeat(MAX_CHARACTERS + 1)).contains("longer than"));
    let many: String = (0..=MAX_CONTEXTS).map(|number| format!("{number}\n")).collect();
    assert!(refusal("a.txt", &many).contains("more than 100000 texts"));
}

#[test]
fn the_example_runs_are_sound_readings_of_the_example_sentences() {
    let sentences = found("sentences.txt", include_str!("../../../../../examples/sentences.txt")).value;
    for json in [
        include_str!("../../../../../examples/example-a.json"),
        include_str!("../../../../../examples/example-b.json"),
    ] {
        let run: Run = serde_json::from_str(json).unwrap();
        assert!(run.example);
        assert!(run.contexts.iter().map(|one| &one.context.text).eq(sentences.iter().map(|one| &one.text)));
        for extraction in &run.contexts {
            for statement in &extraction.triplets {
                match &statement.status {
                    StatementStatus::Explicit { snippet } => {
                        assert!(extraction.context.text.contains(snippet))
                    }
                    StatementStatus::Discarded { correction: Correction::Proposed(triplet), .. } => {
                        let next =
                            extraction.triplets.iter().find(|other| other.corrects == Some(statement.id));
                        assert_eq!(&next.unwrap().triplet, triplet);
                    }
                    _ => {}
                }
            }
        }
    }
}

#[test]
fn a_plain_text_is_one_document_however_it_was_saved_and_a_table_has_one_in_each_row() {
    let documents = |file_name: &str, content: &str| {
        let found = read_documents(file_name, content.as_bytes(), None).unwrap();
        assert_eq!(found.notes, [""; 0]);
        found.value.into_iter().map(|it| (it.id, it.text)).collect::<Vec<_>>()
    };
    let expected = [("Zoë 1".to_owned(), "Story\n\nZoë ran, fast.".to_owned())];
    for (file_name, content) in [
        ("in/Zoe\u{308} 1.txt", "\u{feff}Story\r\n\r\nZoe\u{308} ran, fast.\r\n"),
        ("Zoë 1.md", "Story \r\t\rZoë ran, fast."),
        ("a.txt", "Id\tText\nZoë 1\t\"Story\n\nZoë ran, fast.\"\n"),
        ("a.jsonl", r#"{"id": "Zoë 1", "story": "Story\n\nZoë ran, fast."}"#),
    ] {
        assert_eq!(documents(file_name, content), expected, "{content}");
    }
    let not_texts = read_documents("a.json", br#"{"format": 1, "documents": []}"#, None);
    assert!(not_texts.unwrap_err().to_string().contains("tacit run import"));
    let long = read_documents("a.txt", "a".repeat(MAX_DOCUMENT_CHARS + 1).as_bytes(), None);
    assert!(long.unwrap_err().to_string().contains("Split it into volumes"));
}
