//! Files, options and replies that are past a limit. A process that spent the memory first would be ended.

use std::io::{Cursor, Write};

use rust_xlsxwriter::Workbook;
use tacit_harness::tacit::Tacit;
use wiremock::ResponseTemplate;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::participant::write_study;
use crate::pipeline::mock::{ModelServer, completion};

const MEBIBYTES: usize = 128;
const SECONDS: u32 = 15;

async fn capped() -> Tacit {
    Tacit::new().await.capped(MEBIBYTES, SECONDS)
}

/// `command` is parted by spaces.
#[track_caller]
fn assert_refused(tacit: &Tacit, command: &str, words: &str) {
    let output = tacit.output(&command.split(' ').collect::<Vec<_>>());
    let said = String::from_utf8_lossy(&output.stderr);
    let is_refusal = matches!(output.status.code(), Some(1 | 2)) && said.contains(words) && said.len() < 2000;
    assert!(is_refusal, "tacit {command}: {}, {said:.2000}", output.status);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_cap_ends_a_process_that_takes_the_memory() {
    let tacit = capped().await;
    // Within the limit of a table, so it is read.
    std::fs::File::create(tacit.folder().join("large")).unwrap().set_len(256 << 20).unwrap();
    assert!(String::from_utf8_lossy(&tacit.output(&["agree", "large"]).stderr).contains("memory"));
}

#[tokio::test]
async fn a_file_over_its_limit_is_refused_unread() {
    let tacit = capped().await;
    write_study(&tacit, "");
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    tacit.write("few.csv", "subject,relation,object\nAda,wife,Bo\n");
    std::fs::File::create(tacit.folder().join("huge")).unwrap().set_len(513 << 20).unwrap();
    for (command, mebibytes) in [
        ("agree huge", 512),
        ("iie huge --model openai:none", 512),
        ("relations huge --model openai:none", 512),
        ("reason huge", 512),
        ("graph huge --out a.svg", 512),
        ("score --gold huge", 512),
        ("workbench new huge --name a", 512),
        ("reproduce huge", 512),
        ("import pilot huge --cohort main", 512),
        ("run import huge", 200),
        ("reason few.csv --rules huge", 32),
        ("study check ./huge", 4),
        ("report pilot --plan huge", 4),
        ("models --config huge", 4),
        ("rules save a huge", 2),
    ] {
        assert_refused(&tacit, command, &format!("huge is over the limit of {mebibytes} MiB"));
    }
    assert_refused(&tacit, "models --config /dev/zero", "over the limit of 4 MiB");
}

#[tokio::test]
async fn nesting_without_end_is_refused_with_its_limit() {
    let tacit = capped().await;
    write_study(&tacit, "");
    let lists = "[".repeat(200_000);
    tacit.write("deep.json", format!("{{\"notes\": {lists}"));
    tacit.write("deep.toml", format!("format = 1\nnotes = {lists}"));
    tacit.write("dotted.toml", format!("format = 1\n{}a = 1", "a.".repeat(200_000)));
    tacit.write("deep.graphml", "<graph>".repeat(200_000));
    tacit.write(
        "wide.graphml",
        format!("<graph{}/>", (0..200_000).map(|n| format!(" a{n}=''")).collect::<String>()),
    );
    tacit.write(
        "entities.graphml",
        "<!DOCTYPE a [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><graphml>&b;</graphml>",
    );
    tacit.write("texts.txt", "It rained.\n");
    let question = |question: &str| format!("format = 1\ninstructions = 'List.'\nquestion = '{question}'");
    let loops = "{% for a in range(end=99999) %}".repeat(3) + &"{% endfor %}".repeat(3);
    let branches = format!("{{% if text %}}{}{{% endif %}}", "{% elif text %}".repeat(40_000));
    tacit.write("branches/entities.toml", question(&branches));
    tacit.write("loops/entities.toml", question(&loops));
    tacit.write("brackets/entities.toml", question(&format!("{{{{ {} }}}}", "(".repeat(200_000))));
    for (command, words) in [
        ("agree deep.json", "200 deep"),
        ("run import deep.json", "127 deep"),
        ("rules check deep.json", "127 deep"),
        ("graph deep.json --out a.svg", "127 deep"),
        ("study check deep.toml", "line 2: lists and tables are nested more than 80 deep"),
        ("rules check dotted.toml", "80 deep"),
        ("graph deep.graphml --out a.svg", "64 deep"),
        ("graph wide.graphml --out a.svg", "100 attributes"),
        ("graph entities.graphml --out a.svg", "DTD"),
        ("iie texts.txt --model ollama:none --estimate --prompts branches", "100 tags"),
        ("iie texts.txt --model ollama:none --estimate --prompts loops", "a loop within a loop"),
        ("iie texts.txt --model ollama:none --estimate --prompts brackets", "entities.toml"),
    ] {
        assert_refused(&tacit, command, words);
    }
}

#[tokio::test]
async fn a_file_that_would_swell_when_parsed_is_counted_first() {
    let tacit = capped().await;
    tacit.write("zeros.json", format!("{{\"relations\": [{}0]}}", "0,".repeat(20_000_000)));
    tacit.write("commas.json", format!("{{\"relations\": [{}", ",".repeat(20_000_000)));
    for command in ["run import zeros.json", "agree commas.json", "graph commas.json --out a.svg"] {
        assert_refused(&tacit, command, "more than 20,000,000 values");
    }
    tacit.write("many.json", format!("{{\"documents\": [{}{{}}]}}", "{},".repeat(100_000)));
    assert_refused(&tacit, "score --gold many.json", "at most 100,000 graphs");
    tacit.write("wide.csv", "a,".repeat(1_000_000));
    assert_refused(&tacit, "agree wide.csv", "16384 columns");
    tacit.write("long.txt", "word ".repeat(1_000_000));
    assert_refused(&tacit, "iie long.txt --model ollama:none --estimate", "characters");
}

/// A megabyte of spaces, said to be `declared` bytes.
fn workbook_declaring(declared: u32) -> Vec<u8> {
    const SIZE: u32 = 1_234_567;
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("[Content_Types].xml", SimpleFileOptions::default()).unwrap();
    archive.write_all(&vec![b' '; SIZE as usize]).unwrap();
    let mut bytes = archive.finish().unwrap().into_inner();
    for at in 0..bytes.len() - 4 {
        if bytes[at..].starts_with(&SIZE.to_le_bytes()) {
            bytes[at..at + 4].copy_from_slice(&declared.to_le_bytes());
        }
    }
    bytes
}

#[tokio::test]
async fn a_workbook_is_held_to_its_true_size_and_its_gaps_take_no_memory() {
    let tacit = capped().await;
    tacit.write("vast.xlsx", workbook_declaring(600 << 20));
    assert_refused(&tacit, "agree vast.xlsx", "unpacks to more than 512 MiB");
    tacit.write("false.xlsx", workbook_declaring(100));
    assert_refused(&tacit, "agree false.xlsx", "not a readable workbook");

    let far_apart = |rows: u32, last: u32| {
        let mut book = Workbook::new();
        let sheet = book.add_worksheet();
        sheet.write_row(0, 0, ["subject", "relation", "object"]).unwrap();
        for row in (0..rows).map(|number| last - number) {
            sheet.write_row(row, 0, ["Ada", "wife", "Bo"]).unwrap().write(row, 16_383, "note").unwrap();
        }
        book.save_to_buffer().unwrap()
    };
    tacit.write("corner.xlsx", far_apart(1, 1_048_575));
    assert!(tacit.ok(&["reason", "corner.xlsx"]).contains("Ada"));
    tacit.write("edge.xlsx", far_apart(1300, 1300));
    assert_refused(&tacit, "reason edge.xlsx", "20 million cells");
}

#[tokio::test]
async fn a_count_past_its_limit_is_refused_before_any_work() {
    let tacit = capped().await;
    write_study(&tacit, "");
    tacit.write("texts.txt", "It rained.\n");
    for (command, words) in [
        ("agree texts.txt --resamples", "resamples"),
        ("score --gold texts.txt --resamples", "resamples"),
        ("simulate pilot --participants", "100000"),
        ("sit pilot --model ollama:none --samples", "100"),
        ("rules test --model ollama:none --questions", "5000"),
        ("iie texts.txt --model ollama:none --estimate --concurrency", "256"),
        ("relations texts.txt --model ollama:none --estimate --samples", "1 to 50"),
        ("relations texts.txt --model ollama:none --estimate --max-questions", "10"),
        ("relations texts.txt --model ollama:none --estimate --piece-tokens", "tokens"),
        ("annotation create tales --per-document", "20"),
    ] {
        assert_refused(&tacit, &format!("{command} 4000000000"), words);
    }
}

#[tokio::test]
async fn a_reply_past_a_limit_costs_its_text_and_nothing_more() {
    let zeros = format!("[{}0]", "0,".repeat(2_000_000));
    for (reply, words) in [
        (ResponseTemplate::new(200).set_body_string("x".repeat(9 << 20)), "more than 8 MB"),
        (ResponseTemplate::new(200).set_body_string(zeros), "more than 1,000,000 values"),
        (completion(&"(a, is, b) ".repeat(30_000)), "over the limit of 256 KiB"),
    ] {
        let model = ModelServer::always(reply).await;
        let tacit = model.tacit(1).await.capped(MEBIBYTES, SECONDS);
        let output = tacit.output(&["iie", "kites.txt", "--model", "openai:mock"]);
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{said:.2000}");
        assert!(said.contains(words), "{said:.2000}");
    }
}
