//! No table is forgotten. A new one counts as a participant's until it is listed here, and unless it is the
//! server's, [`busy_study`] must put a row in it.

use std::time::Duration;

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::tacit::Tacit;

use super::{close_and_delete, table_names, texts};
use crate::participant::{PilotFixture, rows, write_study};
use crate::pipeline::mock::{ModelServer, completion};
use crate::sit::sitter;

/// These outlive a study. `item_tables` may be shared, and has tests of its own. `studies_to_upgrade` is
/// emptied before any command runs.
const OF_THE_SERVER: &str =
    "_sqlx_migrations accounts accounts_lock api_tokens audit challenges password_tries
    sign_ins runs run_contexts model_calls entailment_scores item_tables rule_versions workbenches
    workbench_documents workbench_entries annotation_studies annotation_documents annotation_rulings
    annotation_tasks annotators studies_to_upgrade model_thinking";

/// These outlive a participant.
const OF_A_STUDY: &str = "studies publications forms cohorts members account_links tallies item_tallies jobs
    model_cohorts model_sittings model_sitting_calls replies erased_responses change_decisions
    corrected_checks form_landmarks draft_revisions bonus_payments";

/// A study to which everything has been done.
async fn busy_study() -> (PilotFixture, ModelServer) {
    let model = ModelServer::answering(|_, body| match body["model"].as_str() {
        Some("coder") => completion("new"),
        _ => sitter::reply(body),
    })
    .await;
    let tacit = model.tacit(0).await;
    tacit.write("tacit-data/tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:coder'");
    let panel = "[[cohort]]\nname = 'experts'\nentry = 'invitation'\npanel = {}
        [[cohort]]\nname = 'paid'\nentry = 'prolific'\ncompletion_code = 'DONE'\nbonus = 0.5";
    write_study(&tacit, &format!("entry = 'invitation'\nadaptive = {{ max_votes = 6 }}\n{panel}"));
    let pilot = PilotFixture::publish(tacit);
    let (tacit, console) = (&pilot.tacit, ConsoleClient::set_up(&pilot.server).await);

    tacit.write("class.csv", "email\nzoe@lab.example\nbo@lab.example\n");
    let invited = rows(&tacit.ok(&["study", "invite", "pilot", "class.csv", "--cohort", "main"]));
    pilot.finish(pilot.start_at(&invited[0]["link"]).await, "(Zoë, wants, friends)").await;
    tacit.ok(&["screen", "pilot", "--release-unflagged"]);

    tacit.write("experts.csv", "email\ncy@lab.example\n");
    let experts = rows(&tacit.ok(&["study", "invite", "pilot", "experts.csv", "--cohort", "experts"]));
    pilot.start_at(&experts[0]["link"]).await;

    let id = "5f1a2b3c4d5e6f7a8b9c0d1e";
    let link = tacit.json(&["study", "status", "pilot"])["links"]["paid"]
        .as_str()
        .unwrap()
        .replace("{{%PROLIFIC_PID%}}", id);
    pilot.start_at(&link).await;
    tacit.write("export.csv", format!("Participant id,Status\n{id},TIMED-OUT\n"));
    tacit.ok(&["study", "submissions", "pilot", "export.csv", "--cohort", "paid"]);
    tacit.ok(&["sitting", "bonus", "pilot", id, "1"]);
    tacit.ok(&["study", "bonuses", "pilot", "--cohort", "paid", "--pay"]);

    let responses = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/responses.csv");
    tacit.ok(&["import", "pilot", responses, "--cohort", "class", "--allow-gaps", "--yes"]);
    erase(tacit, pilot.sittings().last().unwrap());

    tacit.ok(&["sit", "pilot", "--model", "openai:first"]);
    let mut coding = console.post("/study/pilot/coding/suggest", &[("model", "openai:coder")]).await;
    while !coding.texts("[data-live]").is_empty() {
        tokio::time::sleep(Duration::from_millis(200)).await;
        coding = console.get("/study/pilot/coding").await;
    }

    let mended = tacit.ok(&["study", "show", "pilot"]).replace("drop = [", "drop = ['example-a/2', ");
    tacit.write("pilot.toml", mended + "\n[instructions]\nclassification = 'Read slowly.'\n");
    tacit.ok(&["study", "publish", "pilot.toml", "--yes", "--keep", "all"]);
    pilot.start_at(&invited[1]["link"]).await;

    tacit.ok(&["account", "grant", "admin@example.org", "pilot", "owner"]);
    tacit.ok(&["account", "invite", "Ada", "--study", "pilot", "--role", "analyst"]);
    (pilot, model)
}

/// Only a study of a table has a sample, and judges.
fn add_judged_study(tacit: &Tacit) {
    tacit.write("marks.csv", "id,text\n1,One\n2,Two\n");
    tacit.write("judge.txt", "Mark this: {{text}}");
    tacit.ok(&[
        "study",
        "create",
        "marks",
        "--table",
        "marks.csv",
        "--labels",
        "new,old",
        "--judgments",
        "10",
    ]);
    tacit.ok(&["study", "publish", "marks.toml", "--yes"]);
    tacit.ok(&["judge", "marks", "--prompt", "judge.txt", "--model", "openai:coder"]);
    tacit.ok(&["judge", "marks", "label", "v1"]);
}

fn erase(tacit: &Tacit, sitting: &serde_json::Value) {
    tacit.ok(&["sitting", "erase", "pilot", sitting["participant"].as_str().unwrap(), "--yes"]);
}

/// The tables that are in none of the `lists`: those with rows, and those without.
async fn filled_and_empty(tacit: &Tacit, lists: &[&str]) -> (Vec<String>, Vec<String>) {
    let (mut filled, mut empty) = (Vec::new(), Vec::new());
    for table in table_names(tacit).await {
        if lists.iter().flat_map(|list| list.split_whitespace()).all(|listed| listed != table) {
            let any = texts(tacit, &format!("SELECT CAST('' AS TEXT) FROM {table} LIMIT 1")).await;
            if any.is_empty() { &mut empty } else { &mut filled }.push(table);
        }
    }
    (filled, empty)
}

#[tokio::test]
async fn a_deleted_study_leaves_no_row_in_any_table() {
    let (pilot, _model) = busy_study().await;
    add_judged_study(&pilot.tacit);
    let (_, untested) = filled_and_empty(&pilot.tacit, &[OF_THE_SERVER]).await;
    assert!(
        untested.is_empty(),
        "the study has no row in {untested:?}, so nothing shows that they are emptied"
    );

    close_and_delete(&pilot.tacit, "pilot");
    close_and_delete(&pilot.tacit, "marks");

    let (left, _) = filled_and_empty(&pilot.tacit, &[OF_THE_SERVER]).await;
    assert!(left.is_empty(), "rows are left in {left:?}");
}

#[tokio::test]
async fn erased_participants_leave_no_row_in_any_table() {
    let (pilot, _) = busy_study().await;
    pilot.sittings().iter().for_each(|sitting| erase(&pilot.tacit, sitting));

    // A code on a model's triplet is nobody's.
    let (left, _) = filled_and_empty(&pilot.tacit, &[OF_THE_SERVER, OF_A_STUDY, "codes code_calls"]).await;
    assert!(left.is_empty(), "rows are left in {left:?}");
    let coded = texts(&pilot.tacit, "SELECT slot FROM codes WHERE sitting_id IS NOT NULL").await;
    assert!(coded.is_empty(), "{coded:?}");
}
