//! `tacit run delete`.

use serde_json::json;
use tacit_harness::tacit::Tacit;

use super::{close_and_delete, is_stored, last_logged};
use crate::participant::write_study;
use crate::pipeline::mock::ModelServer;

const RUN: [&str; 6] = ["iie", "kites.txt", "--model", "openai:mock", "--name", "kites"];
const DELETE: [&str; 3] = ["run", "delete", "kites"];

fn with(command: &[&'static str], options: &[&'static str]) -> Vec<&'static str> {
    [command, options].concat()
}

#[tokio::test]
async fn a_finished_run_goes_with_its_texts_and_cached_replies_once_confirmed() {
    let model = ModelServer::start().await;
    let tacit = model.tacit(2).await;
    tacit.ok(&RUN);
    assert!(tacit.fails(&DELETE).contains("add --yes"));

    tacit.ok(&with(&DELETE, &["--yes"]));

    assert!(!is_stored(&tacit, "Zoë").await);
    assert_eq!(tacit.json(&["models", "cache"]), json!([]));
    assert_eq!(last_logged(&tacit), "command line deleted the run kites");
}

#[tokio::test]
async fn replies_that_another_run_got_too_stay_in_the_cache() {
    let model = ModelServer::start().await;
    let tacit = model.tacit(1).await;
    tacit.ok(&RUN);
    tacit.ok(&with(&RUN[..5], &["twin"]));
    let cached = tacit.json(&["models", "cache"]);

    tacit.ok(&with(&DELETE, &["--yes"]));

    assert_eq!(tacit.json(&["models", "cache"]), cached);
}

#[tokio::test]
async fn an_unfinished_runs_replies_stay_unless_they_are_to_go() {
    let model = ModelServer::start().await;
    let (tacit, cut_short) = (model.tacit(1).await, with(&RUN, &["--max-calls", "2"]));
    tacit.fails(&cut_short);
    tacit.ok(&DELETE);
    assert_eq!(tacit.json(&["models", "cache"])[0]["replies"], 2);

    tacit.fails(&cut_short);
    tacit.ok(&with(&DELETE, &["--forget-replies", "--yes"]));
    assert!(!is_stored(&tacit, "Zoë").await);
}

#[tokio::test]
async fn a_run_stays_while_any_version_of_a_study_uses_it() {
    let (tacit, delete) = (Tacit::new().await, ["run", "delete", "example-a", "--yes"]);
    write_study(&tacit, "");
    tacit.write("pilot.toml", tacit.read("pilot.toml").replace("drop =", "# drop ="));
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    assert!(tacit.fails(&delete).contains("the study `pilot`"));

    tacit.ok(&["run", "import", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/example-b.json")]);
    tacit.write("pilot.toml", tacit.ok(&["study", "show", "pilot"]).replace("example-a", "example-b"));
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    assert!(tacit.fails(&delete).contains("the study `pilot`"));

    close_and_delete(&tacit, "pilot");
    tacit.ok(&delete);
}

#[tokio::test]
async fn a_deleted_workbench_leaves_no_text_even_beside_a_server() {
    let tacit = tacit_harness::tacit::Tacit::new().await;
    let _server = tacit_harness::server::TestServer::start(&tacit, &["serve"]);
    tacit.write("chapter.txt", "Ingrid kept an-unpublished-secret from Olaf.");
    tacit.ok(&["workbench", "new", "chapter.txt", "--name", "chapter"]);
    assert!(is_stored(&tacit, "an-unpublished-secret").await);

    tacit.ok(&["workbench", "delete", "chapter"]);
    assert!(!is_stored(&tacit, "an-unpublished-secret").await);
}
