//! `tacit study delete` and `tacit vacuum`.

use serde_json::json;
use sqlx::{Connection, Executor};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::database::connect;
use tacit_harness::tacit::Tacit;

use super::{CrowdWorker, close_and_delete, is_stored, last_logged};
use crate::participant::{PilotFixture, write_study};
use crate::pipeline::mock::ModelServer;
use crate::released;
use crate::sit::sitter::sitter;

fn write_table(tacit: &Tacit, word: &str) {
    let rows = (1..=8).map(|row| format!("{row},The {word} left at {row},{}\n", ["early", "late"][row % 2]));
    tacit.write("trips.csv", format!("id,text,judge\n{}", rows.collect::<String>()));
}

fn create(tacit: &Tacit, study: &str) {
    tacit.ok(&["study", "create", study, "--table", "trips.csv", "--question", "Was it late?"]);
}

#[tokio::test]
async fn an_open_or_unconfirmed_study_is_not_deleted() {
    let pilot = PilotFixture::new("").await;
    assert!(pilot.tacit.fails(&["study", "delete", "pilot", "--yes"]).contains("tacit study close pilot"));

    pilot.start().await;
    pilot.tacit.ok(&["study", "pause", "pilot"]);
    let refusal = pilot.tacit.fails(&["study", "delete", "pilot"]);
    assert!(refusal.contains("1 sitting of people"), "{refusal}");
    assert!(refusal.contains("add --yes"), "{refusal}");
    assert_eq!(pilot.sittings().len(), 1);
}

#[tokio::test]
async fn beside_a_running_server_nothing_of_a_deleted_study_is_stored_or_served() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    let (tacit, link) = (&pilot.tacit, pilot.link());
    let worker = CrowdWorker::finishes(&pilot, "WORKER-1", "my-own-words").await;
    tacit.ok(&["sitting", "exclude", "pilot", "WORKER-1", "--reason", "Wrote about her-illness"]);

    let deleted = close_and_delete(tacit, "pilot");

    assert_eq!(deleted["warning"], json!(null));
    assert_eq!(deleted["unused_runs"], json!(["example-a"]));
    for private in ["WORKER-1", "worker-1", "my-own-words", "her-illness", "You may **stop**"] {
        assert!(!is_stored(tacit, private).await, "{private}");
    }
    assert_eq!(pilot.visitor.get(&link).await.status, 404);
    assert_eq!(pilot.visitor.get(&worker.last_page.url).await.status, 404);
    assert_eq!(last_logged(tacit), "command line deleted the study, with 1 sitting");
    assert!(tacit.ok(&["audit", "--study", "pilot"]).contains("published version 1"));
}

#[tokio::test]
async fn a_new_study_of_the_same_name_inherits_no_form_log_or_invitation() {
    let pilot = PilotFixture::new("").await;
    let tacit = &pilot.tacit;
    ConsoleClient::set_up(&pilot.server).await;
    pilot.start().await;
    let invitation = tacit.json(&["account", "invite", "Ada", "--study", "pilot", "--role", "owner"]);
    close_and_delete(tacit, "pilot");

    tacit.write("pilot.toml", tacit.read("pilot.toml").replace("'Pilot'", "'Second try'"));
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);

    assert!(pilot.start().await.body.contains("Second try"));
    assert!(!tacit.ok(&["audit", "--study", "pilot"]).contains("Ada"));
    assert_eq!(pilot.visitor.get(invitation["link"].as_str().unwrap()).await.status, 404);
}

#[tokio::test]
async fn a_shared_table_goes_with_the_last_study_that_uses_it() {
    let tacit = Tacit::new().await;
    write_table(&tacit, "hovercraft");
    for study in ["first", "second"] {
        create(&tacit, study);
        tacit.ok(&["study", "publish", &format!("{study}.toml"), "--yes"]);
    }
    tacit.ok(&["simulate", "second", "--participants", "4"]);
    let answers = tacit.ok(&["export", "second"]);

    close_and_delete(&tacit, "first");
    assert_eq!(tacit.ok(&["export", "second"]), answers);
    tacit.ok(&["study", "check", "second"]);

    close_and_delete(&tacit, "second");
    assert!(!is_stored(&tacit, "hovercraft").await);
}

#[tokio::test]
async fn tables_that_a_study_had_earlier_or_only_checked_go_with_it() {
    let tacit = Tacit::new().await;
    write_table(&tacit, "drafted-ferry");
    create(&tacit, "trips");
    write_table(&tacit, "published-ferry");
    tacit.ok(&["study", "publish", "trips.toml", "--yes"]);
    write_table(&tacit, "checked-ferry");
    tacit.ok(&["study", "check", "trips.toml"]);

    close_and_delete(&tacit, "trips");

    assert!(!is_stored(&tacit, "-ferry").await);
}

#[tokio::test]
async fn cached_replies_stay_while_another_study_got_them_too() {
    let model = sitter().await;
    let tacit = model.tacit(0).await;
    write_study(&tacit, "");
    tacit.write("twin.toml", tacit.read("pilot.toml").replace("'pilot'", "'twin'"));
    for study in ["pilot", "twin"] {
        tacit.ok(&["study", "publish", &format!("{study}.toml"), "--yes"]);
        tacit.ok(&["sit", study, "--model", "openai:first"]);
    }
    let cached = tacit.json(&["models", "cache"]);

    close_and_delete(&tacit, "pilot");
    assert_eq!(tacit.json(&["models", "cache"]), cached);

    close_and_delete(&tacit, "twin");
    assert_eq!(tacit.json(&["models", "cache"]), json!([]));
}

#[tokio::test]
async fn a_study_is_not_deleted_under_a_model_at_work() {
    let model = ModelServer::stalling_at(1).await;
    let tacit = model.tacit(0).await;
    tacit.write("tacit-data/tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:mock'\nconcurrency = 1");
    write_study(&tacit, "");
    let pilot = PilotFixture::publish(tacit);
    let console = ConsoleClient::set_up(&pilot.server).await;
    console.post("/study/pilot/models", &[("model", "openai:mock"), ("samples", "1")]).await;
    while model.requests().is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }

    pilot.tacit.ok(&["study", "close", "pilot"]);
    assert!(pilot.tacit.fails(&["study", "delete", "pilot", "--yes"]).contains("Stop it first"));
}

#[tokio::test]
async fn annotators_are_not_led_to_a_new_study_with_their_deleted_questionnaires_name() {
    let tacit = Tacit::new().await;
    tacit.ok(&["annotation", "create", "tales"]);
    tacit.ok(&["annotation", "set", "tales", "--questionnaire"]);

    close_and_delete(&tacit, "tales-usability");

    assert_eq!(tacit.json(&["annotation", "list"])[0]["questionnaire"], json!(null));
}

#[tokio::test]
async fn every_study_and_run_that_the_release_stored_can_be_deleted() {
    for tacit in [released::unpacked().await, released::restored().await] {
        let names = |list: &[&str], key: &str| -> Vec<String> {
            tacit
                .json(list)
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it[key].as_str().unwrap().to_owned())
                .collect()
        };
        for study in names(&["study", "list"], "study") {
            close_and_delete(&tacit, &study);
        }
        for run in names(&["run", "list"], "name") {
            tacit.ok(&["run", "delete", &run, "--yes"]);
        }
        for text in ["by ferry was", "Mr Okafor", "Mira, drops, kite"] {
            assert!(!is_stored(&tacit, text).await, "{text}");
        }
    }
}

#[tokio::test]
async fn copies_that_sqlite_left_in_free_space_go_too() {
    let tacit = Tacit::on_sqlite().await;
    write_table(&tacit, "ferry");
    create(&tacit, "trips");
    let mut careless = connect(&tacit).await;
    let litter = "PRAGMA secure_delete = OFF; INSERT INTO challenges VALUES ('left-behind', 0), ('stays', 0);
        DELETE FROM challenges WHERE token <> 'stays'";
    careless.execute(litter).await.unwrap();
    careless.close().await.unwrap();
    assert!(is_stored(&tacit, "left-behind").await);

    tacit.ok(&["study", "delete", "trips", "--yes"]);

    assert!(!is_stored(&tacit, "left-behind").await);
}

#[tokio::test]
async fn a_deletion_during_a_backup_says_what_is_left_and_vacuum_removes_it() {
    let tacit = Tacit::on_sqlite().await;
    write_table(&tacit, "hovercraft");
    create(&tacit, "trips");
    let mut backup = connect(&tacit).await;
    backup.execute("BEGIN; SELECT COUNT(*) FROM item_tables").await.unwrap();

    let deleted = tacit.json(&["study", "delete", "trips", "--yes"]);
    assert!(deleted["warning"].as_str().unwrap().contains("tacit vacuum"));

    backup.execute("COMMIT").await.unwrap();
    tacit.ok(&["vacuum"]);
    assert!(!is_stored(&tacit, "hovercraft").await);
}
