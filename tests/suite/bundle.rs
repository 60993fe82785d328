//! A bundle, as someone else opens it: with an empty data folder, no key and no model.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tacit_harness::tacit::Tacit;

use crate::participant::PilotFixture;
use crate::pipeline::mock::{KEY, ModelServer};
use crate::sit::sitter::{rehearsed, sitter};

type BundleFiles = BTreeMap<String, Vec<u8>>;

fn bundle(tacit: &Tacit, options: &[&str]) -> Vec<u8> {
    tacit.ok(&[&["bundle", "pilot"], options].concat());
    std::fs::read(tacit.folder().join("pilot-bundle.zip")).unwrap()
}

async fn stranger(bundle: &[u8]) -> Tacit {
    let tacit = Tacit::new().await;
    tacit.write("b.zip", bundle);
    tacit
}

fn report(tacit: &Tacit) -> BundleFiles {
    let read = |name: &str| std::fs::read(tacit.folder().join("pilot-report").join(name)).unwrap();
    tacit.read("pilot-report/contents.txt").lines().map(|name| (name.to_owned(), read(name))).collect()
}

fn unzipped(bundle: &[u8]) -> BundleFiles {
    let mut zip = zip::ZipArchive::new(Cursor::new(bundle)).unwrap();
    let paths: Vec<String> = zip.file_names().map(|path| path.unwrap().into_owned()).collect();
    let file = |path: String| {
        let mut bytes = Vec::new();
        zip.by_name(&path).unwrap().read_to_end(&mut bytes).unwrap();
        (path, bytes)
    };
    paths.into_iter().map(file).collect()
}

fn all_text(bundle: &[u8]) -> String {
    unzipped(bundle).values().map(|bytes| String::from_utf8_lossy(bytes)).collect()
}

/// With `old` replaced in one file, and a manifest that vouches for the change.
fn forged(bundle: &[u8], path: &str, old: &str, new: &str) -> Vec<u8> {
    let mut files = unzipped(bundle);
    let text = String::from_utf8_lossy(&files[path]).into_owned();
    assert!(text.contains(old), "{path} lacks {old}");
    let text = text.replace(old, new);
    let mut manifest: Value = serde_json::from_slice(&files["manifest.json"]).unwrap();
    manifest["files"][path] =
        json!(Sha256::digest(&text).iter().map(|b| format!("{b:02x}")).collect::<String>());
    files.extend([("manifest.json".to_owned(), manifest.to_string().into()), (path.to_owned(), text.into())]);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Two paid people and a model have answered a study of a recorded run. Its report has few figures to draw.
async fn answered() -> PilotFixture {
    let (reader, participant) = (ModelServer::start().await, sitter().await);
    let tacit = reader.tacit(2).await;
    tacit.ok(&["iie", "kites.txt", "--model", "openai:mock", "--name", "kites"]);
    let study = "format = 1\nname = 'pilot'\ntitle = 'Pilot'\nconsent = 'Yes.'\nruns = ['kites']\n[[cohort]]\n\
        name = 'main'\nentry = 'worker_id'\ncompletion_code = 'PAYME42'";
    tacit.write("pilot.toml", study);
    let pilot = PilotFixture::publish(tacit.with_env("OPENAI_BASE_URL", &participant.url()));
    for (id, text) in [("WORKER-1", "kite, is, red"), ("WORKER-2", "write to jo@lab.example")] {
        pilot.finish(pilot.start_at(&format!("{}?worker_id={id}", pilot.link())).await, text).await;
    }
    pilot.tacit.ok(&["sit", "pilot", "--model", "openai:sloppy", "--samples", "2", "--shuffle"]);
    pilot
}

#[tokio::test]
async fn a_stranger_gets_the_authors_report_byte_for_byte_and_replays_the_models() {
    let PilotFixture { tacit: author, .. } = &answered().await;
    for text in author.json(&["screen", "pilot"]).as_array().unwrap() {
        author.ok(&["screen", "pilot", "--release", text["id"].as_str().unwrap()]);
    }
    author.ok(&["report", "pilot"]);
    let packed = bundle(author, &[]);
    assert!(
        ["WORKER-", "PAYME42", KEY, "127.0.0.1"].iter().all(|secret| !all_text(&packed).contains(secret))
    );

    let other = stranger(&packed).await;
    let outcome = other.json(&["reproduce", "b.zip"]);
    assert!(report(&other) == report(author));
    assert!(report(&other).contains_key("figures/leaderboard-mha.pdf"));
    assert!(outcome["runs"][0]["outcome"] == "replayed");
    assert!(outcome["models"][0]["outcome"] == "replayed");
    assert_eq!(other.ok(&["run", "export", "kites"]), author.ok(&["run", "export", "kites"]));

    unzipped(&packed).iter().for_each(|(path, bytes)| drop(other.write(path, bytes)));
    other.ok(&["study", "publish", "study/study.toml", "--yes"]);
}

#[tokio::test]
async fn what_was_not_released_stays_behind_and_the_bundle_says_so() {
    let pilot = answered().await;
    let (author, pseudonym) = (&pilot.tacit, pilot.sittings()[1]["participant"].as_str().unwrap().to_owned());
    author.ok(&["screen", "pilot", "--release-unflagged"]);
    author.ok(&["sitting", "exclude", "pilot", &pseudonym, "--reason", "the same person as WORKER-1"]);
    let said = author.json(&["bundle", "pilot", "--new-pseudonyms"]);
    assert!(said["held_back"] == 3, "{said}");
    assert!(said["same_as_report"] == false, "{said}");
    let packed = std::fs::read(author.folder().join("pilot-bundle.zip")).unwrap();
    let text = all_text(&packed);
    assert!(text.contains("kite, is, red"));
    assert!(["jo@lab", "WORKER-", &pseudonym].iter().all(|it| !text.contains(it)));

    let other = stranger(&forged(
        &packed,
        "runs/kites/recording.json",
        "post-condition\",\"finish",
        "intent\",\"finish",
    ))
    .await;
    let output = other.output(&["reproduce", "b.zip", "--json"]);
    let outcome: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(outcome["differing"] == json!([]));
    assert!(outcome["runs"][0]["outcome"] == "failed");
    assert!(!output.status.success());
}

#[tokio::test]
async fn changed_answers_or_replies_are_found_out_even_under_a_matching_manifest() {
    let server = sitter().await;
    let author = rehearsed(&server).await;
    author.ok(&["sit", "pilot", "--model", "openai:steady"]);
    let packed = bundle(&author, &["--cohort", "crowd"]);

    let changed = forged(&packed, "observations.json", "\"value\":\"factual\"", "\"value\":\"wrong\"");
    let changed = forged(&changed, "models/steady/recording.json", "1. Deducible", "1. Factual");
    let output = stranger(&changed).await.output(&["reproduce", "b.zip"]);
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(
        said.contains("These differ") && said.contains("leads to other answers") && !output.status.success()
    );
    assert!(said.contains("\"example-a\" has no recording"), "{said}");

    for (bytes, words) in [
        (forged(&packed, "observations.json", "\"rater\":", "\"rater\":999"), "is damaged"),
        (forged(&packed, "observations.json", "\"study\":\"pilot\"", "\"study\":\"../up\""), "is damaged"),
        (packed[..packed.len() / 2].to_vec(), "cut short"),
    ] {
        let error = stranger(&bytes).await.fails(&["reproduce", "b.zip"]);
        assert!(error.contains(words), "{error}");
    }
}
