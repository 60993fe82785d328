//! `tacit import`. Matching and each tool's layout are tested beside their code.

mod own_studies;
mod ratings;

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;

const CHECK: &str = "\"(Zoë, steals, plums)\"";
const PAYS: &str = "\"(Mr Okafor, pays, Zoë)\"";
const IMPORT: [&str; 5] = ["import", "cake", "responses.csv", "--cohort", "class"];

async fn with_responses(text: &str) -> Tacit {
    let tacit = Tacit::new().await;
    tacit.write("run.json", include_str!("../../examples/example-a.json"));
    tacit.ok(&["run", "import", "run.json"]);
    tacit.ok(&["study", "create", "cake", "--run", "example-a"]);
    tacit.ok(&["study", "publish", "cake.toml", "--yes"]);
    tacit.write("responses.csv", text);
    tacit
}

fn import(options: &[&'static str]) -> Vec<&'static str> {
    [&IMPORT, options].concat()
}

/// One field of every sitting.
fn sittings(tacit: &Tacit, field: &str) -> Value {
    let all = tacit.json(&["sitting", "list", "cake"]);
    all.as_array().unwrap().iter().map(|sitting| sitting[field].clone()).collect()
}

#[tokio::test]
async fn nothing_is_stored_until_the_matching_is_corrected_and_confirmed() {
    let tacit = with_responses(&format!(
        "Timestamp,{PAYS},The tin\n2025/03/20 10:00:07,Wrong,Factual\n2025/03/20 10:30:09,Falsch,Deducible\n"
    ))
    .await;
    let shown = tacit.ok(&import(&["--write-map", "map.toml"]));
    assert!(shown.starts_with("Google Forms responses to the form example-a-1"), "{shown}");
    assert!(tacit.fails(&import(&["--yes"])).contains("nothing was stored, because of 2 problems"));
    assert!(tacit.fails(&import(&["--write-map", "map.toml"])).contains("already exists"));

    let map = tacit.read("map.toml").replace("# \"Falsch\" = \"?\"", "Falsch = \"wrong\"");
    tacit.write("map.toml", map.replace("question = \"?\"", "question = \"q6\""));
    assert_eq!(tacit.json(&import(&["--map", "map.toml"]))["problems"], json!([]));
    assert_eq!(sittings(&tacit, "cohort"), json!([]));
    assert!(!tacit.ok(&["study", "show", "cake"]).contains("class"));

    assert!(tacit.ok(&import(&["--map", "map.toml", "--yes"])).contains("Stored 2 new responses."));
    assert_eq!(sittings(&tacit, "minutes"), json!([null, null]));
    assert_eq!(sittings(&tacit, "imported_from"), json!(["Google Forms", "Google Forms"]));
    assert!(tacit.ok(&["export", "cake", "--wide"]).trim_end().contains(",Google Forms,"));
    assert!(tacit.ok(&["export", "cake"]).contains("classification,example-a/1/t2,deducible,factual,true"));
    tacit.write("cake.toml", tacit.ok(&["study", "show", "cake"]));
    tacit.ok(&["study", "publish", "cake.toml", "--yes"]);
}

#[tokio::test]
async fn a_longer_export_in_another_encoding_adds_only_its_new_rows() {
    let first = format!("Timestamp,{PAYS}\n2025/03/20 10:00:07,Wrong\n");
    let tacit = with_responses(&first).await;
    tacit.ok(&import(&["--yes"]));
    let longer = format!("Timestamp;{PAYS}\r\n20.03.2025 10:00;Wrong\r\n21.03.2025 08:14;Wrong\r\n");
    tacit.write("responses.csv", longer.chars().map(|c| c as u8).collect::<Vec<_>>());
    let responses = &tacit.json(&import(&["--yes"]))["responses"];
    assert_eq!((&responses["new"], &responses["known"]), (&json!(1), &json!(1)));
}

#[tokio::test]
async fn workers_are_paid_and_included_by_the_usual_rules_unless_rejected() {
    let batch = |last| {
        format!(
            "HITId,AssignmentId,WorkerId,AssignmentStatus,WorkTimeInSeconds,\"Answer.(Zoë, steals, plums)\",Approve\n\
             H,A1,W1,Submitted,90,wrong\nH,A2,W2,Approved,30,factual\nH,A3,W3,Rejected,60,wrong\nH,A4,W4,{last},60,wrong\n"
        )
    };
    let tacit = with_responses(&batch("Submitted")).await;
    tacit.ok(&import(&["--yes"]));
    let approvals = || tacit.ok(&["study", "payments", "cake", "--cohort", "class", "--list", "approvals"]);
    assert_eq!(approvals(), "W1\nW2\nW4\n");
    assert_eq!(
        sittings(&tacit, "standing"),
        json!(["included", "failed_checks", "excluded_by_organiser", "included"])
    );
    assert_eq!(sittings(&tacit, "minutes"), json!([1.5, 0.5, 1.0, 1.0]));
    tacit.write("responses.csv", batch("Rejected"));
    assert_eq!(tacit.json(&import(&["--yes"]))["responses"]["rejected_since"], 1);
    assert_eq!(approvals(), "W1\nW2\n");
}

#[tokio::test]
async fn no_personal_detail_is_stored_but_the_recruitment_id() {
    let tacit = with_responses(&format!(
        "ResponseId,IPAddress,RecipientLastName,RecipientEmail,LocationLatitude,workerId,Your name,{CHECK}\n\
         R_1,203.0.113.7,Quillfeather,ana@example.org,51.50731,W77,Anastasia,Wrong\n"
    ))
    .await;
    tacit.ok(&import(&["--yes"]));
    assert_eq!(sittings(&tacit, "recruitment_id"), json!(["W77"]));
    let mut stored = tacit.ok(&["export", "cake"]);
    // On PostgreSQL there is no folder, and the same statements ran.
    for file in std::fs::read_dir(tacit.folder().join("tacit-data")).into_iter().flatten() {
        stored += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap());
    }
    for detail in ["203.0.113.7", "Quillfeather", "ana@example.org", "51.50731", "Anastasia"] {
        assert!(!stored.contains(detail), "{detail}");
    }
}

#[tokio::test]
async fn a_response_with_gaps_is_unfinished_unless_they_are_allowed() {
    let tacit = with_responses(&format!(
        "Timestamp,{CHECK},{PAYS}\n2025/03/20 10:00:07,Wrong,\n2025/03/20 10:09:07,Wrong,Wrong\n"
    ))
    .await;
    assert!(tacit.ok(&import(&["--yes"])).contains("count as unfinished: line 2."));
    assert_eq!(sittings(&tacit, "standing"), json!(["unfinished", "included"]));
    tacit.ok(&import(&["--yes", "--allow-gaps"]));
    assert_eq!(sittings(&tacit, "standing"), json!(["included", "included"]));
}

#[tokio::test]
async fn the_printed_questions_all_match_again() {
    let tacit = with_responses("").await;
    assert!(tacit.fails(&["import", "cake", "--questions"]).contains("--form: example-a-1, example-a-2"));
    let printed = tacit.json(&["import", "cake", "--questions", "--form", "example-a-2"]);
    let list = |value: &Value| value.as_array().unwrap().clone();
    let (mut titles, mut cells, mut ids) =
        (vec!["Timestamp".to_owned()], vec!["2025/03/20 10:00:07".to_owned()], Vec::new());
    for question in list(&printed["sections"]).iter().flat_map(|section| list(&section["questions"])) {
        let title = question["title"].as_str().unwrap();
        for part in if question["kind"] == "grid" { list(&question["rows"]) } else { vec![question.clone()] }
        {
            titles.push(part["text"].as_str().map_or(title.to_owned(), |row| format!("{title} [{row}]")));
            cells.push(question["options"][0].as_str().unwrap_or("a remark").to_owned());
            ids.push(part["id"].clone());
        }
    }
    tacit.write("responses.csv", format!("{}\n{}\n", titles.join("\t"), cells.join("\t")));
    let report = tacit.json(&import(&[]));
    let matched: Vec<Value> =
        list(&report["columns"]).iter().map(|column| column["question"]["id"].clone()).collect();
    assert_eq!((matched, &report["problems"], &report["left_out"]), (ids, &json!([]), &json!([])));
}
