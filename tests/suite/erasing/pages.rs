//! The same in the console, without JavaScript.

use tacit_harness::console_client::ConsoleClient;

use super::{CrowdWorker, is_stored, last_logged};
use crate::annotation::AnnotationFixture;
use crate::participant::{NO_CHANGES, PilotFixture};

const CONFIRM: &[(&str, &str)] = &[("confirm", "yes")];

/// The study `pilot`, in which `WORKER-1` has finished, and its administrator.
async fn answered() -> (PilotFixture, ConsoleClient, CrowdWorker) {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    let (console, worker) = (
        ConsoleClient::set_up(&pilot.server).await,
        CrowdWorker::finishes(&pilot, "WORKER-1", "my-own-words").await,
    );
    (pilot, console, worker)
}

/// Someone new, invited with `options`.
async fn colleague(pilot: &PilotFixture, name: &str, options: &[&str]) -> ConsoleClient {
    let invitation = pilot.tacit.json(&[&["account", "invite", name], options].concat());
    ConsoleClient::register(
        &pilot.server,
        invitation["link"].as_str().unwrap(),
        &format!("{name}@example.org"),
    )
    .await
}

#[tokio::test]
async fn an_organiser_finds_and_erases_a_participant_and_a_second_click_does_no_harm() {
    let (pilot, _, worker) = answered().await;
    let console = colleague(&pilot, "ada", &["--study", "pilot", "--role", "organiser"]).await;
    assert!(console.get("/study/pilot/erase?who=nobody").await.says("no participant nobody"));
    let question = console.get(&format!("/study/pilot/erase?who={}", worker.code())).await;
    assert!(question.says("Pay them first"));
    assert!(console.visitor.submit(&question, NO_CHANGES).await.says("Tick the box"));

    assert!(console.visitor.submit(&question, CONFIRM).await.says(&format!("Erased {}", worker.pseudonym)));

    assert!(console.visitor.submit(&question, CONFIRM).await.says("already erased"));
    assert_eq!(last_logged(&pilot.tacit), format!("ada@example.org erased {}", worker.pseudonym));
    for private in ["WORKER-1", "my-own-words"] {
        assert!(!is_stored(&pilot.tacit, private).await, "{private}");
    }
}

#[tokio::test]
async fn erasing_takes_an_organiser_and_the_rest_an_owner() {
    let (pilot, ..) = answered().await;
    pilot.tacit.ok(&["study", "close", "pilot"]);
    let sent = [("who", "WORKER-1"), ("name", "pilot"), ("confirm", "yes")];
    for (role, paths) in [("analyst", &["erase", "purge", "delete"][..]), ("organiser", &["purge", "delete"])]
    {
        let console = colleague(&pilot, role, &["--study", "pilot", "--role", role]).await;
        for path in paths {
            assert_eq!(
                console.post(&format!("/study/pilot/{path}"), &sent).await.status,
                403,
                "{role} {path}"
            );
        }
    }
}

#[tokio::test]
async fn an_owner_purges_the_ids_of_a_closed_study() {
    let (pilot, console, _) = answered().await;
    assert!(console.get("/study/pilot/purge").await.says("Close it first"));
    assert!(console.post("/study/pilot/purge", CONFIRM).await.says("Close it first"));
    console.post("/study/pilot/state", &[("state", "closed")]).await;
    assert_eq!(console.change("/study/pilot/purge", &[]).await.status, 422);

    assert!(console.change("/study/pilot/purge", CONFIRM).await.says("holds no recruitment ids"));

    assert!(!is_stored(&pilot.tacit, "WORKER-1").await);
}

#[tokio::test]
async fn an_owner_deletes_a_study_by_its_name_and_an_administrator_its_run() {
    let (pilot, console, _) = answered().await;
    let researcher = colleague(&pilot, "ada", &["--rank", "researcher"]).await;
    assert!(console.get("/run/example-a/delete").await.says("used by the study pilot"));
    assert!(console.post("/study/pilot/delete", &[("name", "pilot")]).await.says("Close it first"));
    console.post("/study/pilot/state", &[("state", "closed")]).await;
    assert_eq!(console.change("/study/pilot/delete", &[("name", "pilo")]).await.status, 422);

    assert!(
        console.change("/study/pilot/delete", &[("name", "pilot")]).await.says("Deleted the study pilot")
    );
    assert!(!is_stored(&pilot.tacit, "my-own-words").await);

    assert_eq!(researcher.post("/run/example-a/delete", CONFIRM).await.status, 403);
    assert_eq!(console.change("/run/example-a/delete", &[]).await.status, 422);
    assert!(console.change("/run/example-a/delete", CONFIRM).await.says("There are no runs yet"));
    assert!(!is_stored(&pilot.tacit, "Mr Okafor").await);
}

#[tokio::test]
async fn the_organiser_of_an_annotation_study_purges_its_ids() {
    let tales = AnnotationFixture::new().await;
    let console = ConsoleClient::set_up(&tales.server).await;
    tales.tacit.ok(&["annotation", "close", "tales"]);
    assert_eq!(console.post("/annotation/tales/purge", &[]).await.status, 422);

    assert!(console.post("/annotation/tales/purge", CONFIRM).await.says("Purged 2 ids"));

    assert!(!is_stored(&tales.tacit, "first@example.org").await);
}
