//! What the release stored still opens, and what it promised to scripts still holds.
//! `tests/released/make.py` made the archive with that release's binary.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use crate::participant::{answers, rows};

const ARCHIVE: &[u8] = include_bytes!("../released/e6b1482.zip");
const UNRULY_RECORDINGS: &[u8] = include_bytes!("../released/e6b1482-recordings.zip");
/// Prose, what follows from the time of day, what rests on resampling, and `logic`, which the release counted
/// wrongly. Only these keys' presence is promised.
const FREE: [&str; 7] = ["findings", "warnings", "methods", "undefined", "intervals", "holds_place", "logic"];

/// The release's files in the working folder, with its SQLite database in use.
pub async fn unpacked() -> Tacit {
    let tacit = Tacit::new().await.with_env("TACIT_DATABASE_URL", "");
    unpack(&tacit, |_| true);
    tacit
}

/// The same files, with the release's backup restored into the kind of database under test.
pub async fn restored() -> Tacit {
    let tacit = without_database().await;
    tacit.ok(&["restore", "released.backup"]);
    tacit
}

async fn without_database() -> Tacit {
    let tacit = Tacit::new().await;
    unpack(&tacit, |name| !name.starts_with("tacit-data"));
    tacit
}

fn unpack(tacit: &Tacit, is_wanted: fn(&str) -> bool) {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(ARCHIVE)).unwrap();
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).unwrap();
        let name = file.enclosed_name().unwrap().display().to_string();
        if is_wanted(&name) {
            let mut content = Vec::new();
            std::io::copy(&mut file, &mut content).unwrap();
            tacit.write(&name, content);
        }
    }
    for example in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap().flatten() {
        tacit.write(
            &format!("examples/{}", example.file_name().display()),
            std::fs::read(example.path()).unwrap(),
        );
    }
}

fn promised(tacit: &Tacit, part: &str) -> Value {
    serde_json::from_str::<Value>(&tacit.read("promised.json")).unwrap()[part].take()
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap())
}

/// `now` has all that `was` has, and may have more keys.
fn assert_holds(now: &Value, was: &Value, place: &str) {
    match (now, was) {
        (Value::Object(now), Value::Object(was)) => {
            for (key, value) in was {
                let kept = now.get(key).unwrap_or_else(|| panic!("{place} lost `{key}`"));
                if !FREE.contains(&key.as_str()) {
                    assert_holds(kept, value, &format!("{place}/{key}"));
                }
            }
        }
        (Value::Array(now), Value::Array(was)) => {
            assert_eq!(now.len(), was.len(), "the length of {place}");
            for (index, (now, was)) in now.iter().zip(was).enumerate() {
                assert_holds(now, was, &format!("{place}/{index}"));
            }
        }
        (Value::Number(now), Value::Number(was)) => {
            assert!(
                (now.as_f64().unwrap() - was.as_f64().unwrap()).abs() < 1e-9,
                "{place} is {now}, was {was}"
            );
        }
        _ => assert_eq!(now, was, "{place}"),
    }
}

fn assert_stored_values_hold(tacit: &Tacit) {
    for (line, was) in promised(tacit, "values").as_object().unwrap() {
        assert_holds(&tacit.json(&words(line)), was, line);
    }
    for (line, was) in promised(tacit, "exports").as_object().unwrap() {
        assert_holds(&json!(rows(&tacit.ok(&words(line)))), &json!(rows(was.as_str().unwrap())), line);
    }
}

fn add_key_paths(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    paths.insert(path.to_owned());
    match value {
        Value::Object(keys) => {
            keys.iter().for_each(|(key, it)| add_key_paths(it, &format!("{path}/{key}"), paths))
        }
        Value::Array(list) => list.iter().for_each(|it| add_key_paths(it, &format!("{path}/*"), paths)),
        _ => {}
    }
}

#[tokio::test]
async fn its_database_holds_the_same_values() {
    assert_stored_values_hold(&unpacked().await);
}

#[tokio::test]
async fn its_backup_holds_the_same_values() {
    assert_stored_values_hold(&restored().await);
}

#[tokio::test]
async fn its_study_of_relations_no_longer_counts_a_restated_relation_as_the_logics() {
    let (tacit, line) = (restored().await, "report story --cohort open-rehearsal");
    let [was, now] = [promised(&tacit, "values")[line].take(), tacit.json(&words(line))]
        .map(|mut report| report["acceptance"][0]["logic"].take());
    assert_eq!([&was["changes"], &now["changes"], &now["left_out"]], [5, 4, 1]);
}

#[tokio::test]
async fn its_bundle_gives_the_same_results() {
    let tacit = without_database().await;
    // It fails if as much as a word of the report differs, and writes the report all the same.
    tacit.output(&["reproduce", "bundle.zip", "--out", "again"]);
    let report: Value = serde_json::from_str(&tacit.read("again/report.json")).unwrap();
    let was = &promised(&tacit, "values")["report triplets --cohort open-rehearsal"];
    assert_holds(&report["results"], &was["results"], "results");
}

#[tokio::test]
async fn its_recording_and_its_run_file_give_the_same_run() {
    for command in [["run", "replay", "mocked.recording.json"], ["run", "import", "mocked.run.json"]] {
        let tacit = without_database().await;
        tacit.ok(&command);
        let was = &promised(&tacit, "values")["run export mocked"];
        assert_holds(&tacit.json(&["run", "export", "mocked"])["contexts"], &was["contexts"], "contexts");
    }
}

/// A replay is refused unless it arrives at the very results that were recorded.
#[tokio::test]
async fn its_recordings_of_a_chatty_model_that_was_cut_off_still_replay() {
    let tacit = Tacit::new().await;
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(UNRULY_RECORDINGS)).unwrap();
    for name in ["iie.recording.json", "relations.recording.json"] {
        tacit.write(name, std::io::read_to_string(archive.by_name(name).unwrap()).unwrap());
        tacit.ok(&["run", "replay", name]);
    }
    let run = tacit.json(&["run", "export", "iie"]);
    assert_eq!(run["contexts"][0]["triplets"][0]["time_reference"], "(she lets go of it)");
}

#[tokio::test]
async fn its_workbench_goes_on_from_its_log_and_its_export_opens() {
    let tacit = restored().await;
    let relations = |name| tacit.json(&["workbench", "show", name])["relations"].take();
    let before = relations("ferry");
    tacit.ok(&["workbench", "undo", "ferry"]);
    assert_ne!(relations("ferry"), before);
    tacit.ok(&["workbench", "redo", "ferry"]);
    assert_eq!(relations("ferry"), before);

    tacit.ok(&["workbench", "new", "ferry.json", "--name", "again"]);
    assert!(tacit.ok(&["workbench", "show", "again"]).contains("Tobias Wren"));
}

#[tokio::test]
async fn its_links_work_and_someone_under_way_can_finish() {
    let tacit = restored().await;
    let (server, visitor, links) =
        (TestServer::start(&tacit, &["serve"]), HttpClient::new(), promised(&tacit, "links"));
    assert_eq!(visitor.get(server.at(links["join"].as_str().unwrap())).await.status, 200);
    let last_page = visitor.get(server.at(links["under_way"].as_str().unwrap())).await;
    assert!(visitor.submit(&last_page, &answers(&last_page, "")).await.completion_code().is_some());
}

#[tokio::test]
async fn commands_keep_their_json_keys() {
    let tacit = restored().await;
    for (line, was) in promised(&tacit, "keys").as_object().unwrap() {
        let mut paths = BTreeSet::new();
        add_key_paths(&tacit.json(&words(line)), "", &mut paths);
        let lost: Vec<&str> = texts(was).filter(|path| !paths.contains(*path)).collect();
        assert!(lost.is_empty(), "`tacit {line}` lost {lost:?}");
    }
}

#[tokio::test]
async fn commands_keep_their_options() {
    let tacit = without_database().await;
    for (command, options) in promised(&tacit, "options").as_object().unwrap() {
        let help = tacit.ok(&words(&format!("{command} --help")));
        let lost: Vec<&str> = texts(options).filter(|option| !words(&help).contains(option)).collect();
        assert!(lost.is_empty(), "`tacit {command}` lost {lost:?}");
    }
}

#[tokio::test]
async fn every_route_is_still_served() {
    let tacit = without_database().await;
    let (server, visitor) = (TestServer::start(&tacit, &["serve"]), HttpClient::new());
    for route in texts(&promised(&tacit, "routes")) {
        let (method, path) = route.split_once(' ').unwrap();
        let parts: Vec<&str> =
            path.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect();
        let request = visitor.client.request(method.parse::<Method>().unwrap(), server.at(&parts.join("/")));
        let status = request.send().await.unwrap().status().as_u16();
        assert!(![404, 405].contains(&status), "{route} answers {status}");
    }
}
