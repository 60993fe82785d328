use serde_json::json;
use tacit_base::error::ErrorKind;

use super::*;

fn file() -> Value {
    json!({ "format": 1, "name": "kites", "model": "elsewhere", "contexts": [{
        "id": "a", "text": "Zoë let go of the kite.\u{0}", "warnings": [],
        "triplets": [
            { "id": 1, "triplet": ["Zoë", "releases", "kite"], "status": "explicit", "aspect": "event" },
            { "id": 2, "triplet": ["kite", "sinks", null], "status": "discarded", "reason": "No water.",
              "correction": { "proposed": ["kite", "drifts", null] } },
            { "id": 3, "triplet": ["kite", "drifts", null], "status": "validated", "premises": [1],
              "corrects": 2, "aspect": "event" },
        ],
        "temporal": [{ "first": 1, "second": 3, "forward": "before", "backward": "after" }],
        "fabricated": [["kite", "eats", "Zoë"]],
    }]})
}

fn read(file: &Value) -> Result<Run> {
    read_run("kites.json", file.to_string().as_bytes())
}

#[test]
fn a_faulty_file_is_refused_with_the_place() {
    for (pointer, value, expected) in [
        ("/format", json!(2), "newer Tacit"),
        ("/name", json!("../kites"), "cannot name a run"),
        ("/contexts", json!([]), "no contexts"),
        (
            "/contexts",
            json!([{ "id": "a", "text": "A." }, { "id": "a", "text": "B." }]),
            "two contexts have the id",
        ),
        ("/contexts/0", json!({ "id": "a", "text": "A.", "triples": [1] }), ".contexts[0].triples"),
        ("/contexts/0/triplets/0/status", json!("kept"), "line 1 column"),
        ("/contexts/0/triplets/0/triplet/2", json!(7), "object must be a string"),
        ("/contexts/0/triplets/0/triplet/0", json!(" "), "context \"a\": triplet 1: the subject is empty"),
        ("/contexts/0/triplets/1/id", json!(1), "two triplets have the id 1"),
        ("/contexts/0/triplets/2/premises", json!([9]), "triplet 3: \"premises\": no triplet"),
        ("/contexts/0/triplets/2/corrects", json!(1), "not discarded"),
        ("/contexts/0/temporal/0/second", json!(2), "neither explicit nor validated"),
        ("/contexts/0/fabricated/0", json!(["KITE", "drifts", null]), "both fabricated and asserted"),
    ] {
        let mut file = file();
        *file.pointer_mut(pointer).unwrap() = value;
        let message = read(&file).unwrap_err().to_string();
        assert!(message.starts_with("kites.json: "), "{pointer}: {message}");
        assert!(message.contains(expected), "{pointer}: {message}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = format!("\u{feff}{:#}", file()).replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(read_run("kites.json", bytes).unwrap(), read(&file()).unwrap());
    }
}

#[tokio::test]
async fn an_imported_run_comes_back_whole_and_never_changes() {
    let (store, _scratch) = Store::for_test().await;
    let run = read(&file()).unwrap();
    import(&store, run.clone()).await.unwrap();
    import(&store, run.clone()).await.unwrap();
    let other = Run { model: "another".into(), ..run.clone() };
    assert!(matches!(import(&store, other).await, Err(error) if error.kind() == ErrorKind::Invalid));

    let mut db = store.read().await.unwrap();
    assert_eq!(db.finished_run("kites").await.unwrap(), run);
    assert_eq!(db.runs().await.unwrap().len(), 1);
    let missing = db.finished_run("kite").await;
    assert!(
        matches!(missing, Err(error) if error.kind() == ErrorKind::NotFound && error.problem().contains("The runs are: kites."))
    );
}

#[tokio::test]
async fn a_run_of_graphs_comes_back_whole_and_is_never_taken_for_triplets() {
    let (store, _scratch) = Store::for_test().await;
    let mut family = json!({ "format": 1, "name": "family", "model": "elsewhere", "method": "direct", "documents": [{
        "id": "a", "text": "Zoë is Al's aunt.", "tags": { "genre": "note" },
        "characters": [{ "name": "Zoë", "mentions": [{ "start": 0, "end": 3 }] }, { "name": "Al" }],
        "relations": [{ "subject": "Zoë", "relation": "aunt", "object": "Al", "origin": "extracted" }],
    }]});
    let run = read_any_run("family.json", family.to_string().as_bytes()).unwrap();
    import(&store, run.clone()).await.unwrap();
    import(&store, read(&file()).unwrap()).await.unwrap();

    let mut db = store.read().await.unwrap();
    assert_eq!(AnyRun::from(db.finished_graphs("family").await.unwrap()), run);
    assert!(db.finished_run("family").await.unwrap_err().to_string().contains("holds character graphs"));
    assert!(db.finished_graphs("kites").await.unwrap_err().to_string().contains("holds triplets"));

    family["documents"][0]["relations"][0]["object"] = json!("Bo");
    let message = read_any_run("family.json", family.to_string().as_bytes()).unwrap_err().to_string();
    assert!(message.contains("document \"a\": relation number 1 names \"Bo\""), "{message}");
}
