//! `tacit sitting erase`, and purging a study's ids.

use serde_json::json;

use super::{CrowdWorker, is_stored, last_logged, texts};
use crate::annotation::AnnotationFixture;
use crate::participant::{NO_CHANGES, PilotFixture, rows, write_study};
use crate::pipeline::mock::{ModelServer, completion};

const BY_WORKER_ID: &str = "entry = 'worker_id'";

fn erase(pilot: &PilotFixture, name: &str) -> serde_json::Value {
    pilot.tacit.json(&["sitting", "erase", "pilot", name, "--yes"])
}

#[tokio::test]
async fn a_participant_is_erased_by_pseudonym_id_or_code_and_nobody_else_is() {
    let pilot = PilotFixture::new(BY_WORKER_ID).await;
    CrowdWorker::finishes(&pilot, "STAYS", "words that stay").await;
    let answers = pilot.export(&[]);
    for way in 0..3 {
        let worker = CrowdWorker::finishes(&pilot, "Worker-Zoë", "my-own-words").await;
        let name = [worker.pseudonym.clone(), " WORKER-ZOË ".to_owned(), worker.code().to_lowercase()];

        assert_eq!(erase(&pilot, &name[way])["erased"], worker.pseudonym);

        for private in ["Worker-Zoë", "worker-zoë", "my-own-words", &worker.code(), &worker.last_page.token()]
        {
            assert!(!is_stored(&pilot.tacit, private).await, "{private}");
        }
        assert_eq!(pilot.visitor.get(&worker.last_page.url).await.status, 404);
        assert_eq!(last_logged(&pilot.tacit), format!("command line erased {}", worker.pseudonym));
    }
    assert_eq!(pilot.export(&[]), answers);
}

#[tokio::test]
async fn nobody_is_erased_unconfirmed_or_by_a_code_that_several_share() {
    let pilot = PilotFixture::new("entry = 'worker_id'\ncompletion_code = 'SHARED'").await;
    for id in ["WORKER-1", "WORKER-2"] {
        CrowdWorker::finishes(&pilot, id, "").await;
    }
    let refusal = |words: &[&str]| pilot.tacit.fails(&[&["sitting", "erase", "pilot"], words].concat());

    assert!(refusal(&["WORKER-1"]).contains("pay them first"));
    assert!(refusal(&["SHARED", "--yes"]).contains("fits 2 participants"));
    assert!(refusal(&["WORKER", "--yes"]).contains("no participant `WORKER`"));
    assert!(refusal(&["", "--yes"]).contains("no participant"));
    assert_eq!(pilot.sittings().len(), 2);
}

#[tokio::test]
async fn reasons_redactions_and_models_replies_that_quote_them_go_too() {
    let model = ModelServer::answering(|_, body| completion(&format!("<think>{body}</think>new"))).await;
    let tacit = model.tacit(0).await;
    write_study(&tacit, BY_WORKER_ID);
    let pilot = PilotFixture::publish(tacit);
    let tacit = &pilot.tacit;
    CrowdWorker::finishes(&pilot, "WORKER-1", "(Zoë, has, my-own-words)").await;
    let answer = tacit.json(&["screen", "pilot"])[0]["id"].as_str().unwrap().to_owned();
    tacit.ok(&["screen", "pilot", "--redact", &answer, "my-own-words, redacted"]);
    tacit.ok(&["code", "pilot", "suggest", "--model", "openai:coder"]);
    assert!(texts(tacit, "SELECT record FROM code_calls").await.concat().contains("my-own-words"));
    CrowdWorker::finishes(&pilot, "WORKER-2", "").await;
    tacit.ok(&["sitting", "exclude", "pilot", "WORKER-1", "--reason", "Typed: my-own-words"]);
    tacit.ok(&["sitting", "reset", "pilot", "WORKER-1"]);
    tacit.ok(&["sitting", "exclude", "pilot", "WORKER-2", "--reason", "The same person as worker-1."]);

    erase(&pilot, "WORKER-1");

    for private in ["my-own-words", "worker-1", "WORKER-1"] {
        assert!(!is_stored(tacit, private).await, "{private}");
    }
    assert_eq!(pilot.sittings()[0]["reason"], "The same person as [erased].");
}

#[tokio::test]
async fn an_invitation_is_erased_whether_or_not_it_was_used() {
    let pilot = PilotFixture::new("entry = 'invitation'").await;
    pilot.tacit.write("class.csv", "email\ncame@lab.example\nabsent@lab.example\nstays@lab.example\n");
    let invited = rows(&pilot.tacit.ok(&["study", "invite", "pilot", "class.csv", "--cohort", "main"]));
    pilot.start_at(&invited[0]["link"]).await;

    erase(&pilot, pilot.sittings()[0]["participant"].as_str().unwrap());
    erase(&pilot, "Absent@lab.example");

    for person in &invited[..2] {
        assert!(!is_stored(&pilot.tacit, &person["id"]).await, "{}", person["id"]);
        assert_eq!(pilot.visitor.get(&person["link"]).await.status, 404);
    }
    assert_eq!(pilot.visitor.get(&invited[2]["link"]).await.status, 200);
}

#[tokio::test]
async fn importing_the_file_again_does_not_bring_back_an_erased_person_or_their_second_response() {
    let pilot = PilotFixture::new("").await;
    let responses = include_str!("../../../examples/responses.csv").lines();
    let emails = ["Email Address", "a@lab.example", "erased@lab.example", "erased@lab.example"];
    let with_emails =
        responses.zip(emails).map(|(line, email)| line.replacen(',', &format!(",{email},"), 1) + "\n");
    pilot.tacit.write("responses.csv", with_emails.collect::<String>());
    let import = ["import", "pilot", "responses.csv", "--cohort", "class", "--allow-gaps", "--yes"];
    pilot.tacit.ok(&import);

    erase(&pilot, "erased@lab.example");
    pilot.tacit.ok(&import);

    assert_eq!(pilot.sittings().len(), 1);
    assert!(!is_stored(&pilot.tacit, "erased@lab.example").await);
}

#[tokio::test]
async fn an_adaptive_cohort_no_longer_counts_their_votes() {
    let pilot = PilotFixture::new("entry = 'worker_id'\nadaptive = { max_votes = 6 }").await;
    let judgments =
        || pilot.tacit.json(&["study", "status", "pilot"])["cohorts"][0]["adaptive"]["judgments"].take();
    CrowdWorker::finishes(&pilot, "WORKER-1", "").await;
    let of_the_first = judgments();
    CrowdWorker::finishes(&pilot, "WORKER-2", "").await;
    assert_ne!(judgments(), of_the_first);

    erase(&pilot, "WORKER-2");

    assert_eq!(judgments(), of_the_first);
}

#[tokio::test]
async fn erasing_names_the_other_studies_that_hold_the_id() {
    let pilot = PilotFixture::new(BY_WORKER_ID).await;
    CrowdWorker::finishes(&pilot, "zoe@lab.example", "").await;
    pilot.tacit.ok(&["annotation", "create", "tales"]);
    pilot.tacit.ok(&["annotation", "invite", "tales", "--id", "Zoe@lab.example"]);

    assert_eq!(erase(&pilot, "zoe@lab.example")["annotation_studies"], json!(["tales"]));
}

#[tokio::test]
async fn a_purge_takes_every_id_and_changes_no_answer() {
    let pilot =
        PilotFixture::new("entry = 'worker_id'\n[[cohort]]\nname = 'class'\nentry = 'invitation'").await;
    let (tacit, purge) = (&pilot.tacit, ["study", "purge-ids", "pilot", "--yes"]);
    let worker = CrowdWorker::finishes(&pilot, "WORKER-1", "my-own-words").await;
    tacit.write("class.csv", "email\nzoe@lab.example\n");
    tacit.ok(&["study", "invite", "pilot", "class.csv", "--cohort", "class"]);
    tacit.ok(&["sitting", "include", "pilot", "WORKER-1", "--reason", "WORKER-1 wrote to us"]);
    let answers = pilot.export(&[]);
    assert!(tacit.fails(&purge).contains("Close it first"));
    tacit.ok(&["study", "close", "pilot"]);
    assert!(tacit.fails(&purge[..3]).contains("add --yes"));

    tacit.ok(&purge);

    assert_eq!(last_logged(tacit), "command line purged 1 recruitment id and 1 invitation");
    for private in ["WORKER-1", "worker-1", "zoe@lab.example"] {
        assert!(!is_stored(tacit, private).await, "{private}");
    }
    assert_eq!(pilot.export(&[]), answers);
    let question = pilot.visitor.get(format!("{}/withdraw", worker.last_page.url)).await;
    assert!(pilot.visitor.submit(&question, NO_CHANGES).await.says("Your answers have been erased"));
}

#[tokio::test]
async fn a_purge_points_out_answers_in_which_an_id_was_typed() {
    let pilot = PilotFixture::new(BY_WORKER_ID).await;
    CrowdWorker::finishes(&pilot, "WORKER-1", "nothing about me").await;
    let careless = CrowdWorker::finishes(&pilot, "WORKER-2", "my id is worker-2").await;
    pilot.tacit.ok(&["study", "close", "pilot"]);

    let purged = pilot.tacit.json(&["study", "purge-ids", "pilot", "--yes"]);

    let answers = purged["answers_with_ids"].as_array().unwrap();
    let mut authors: Vec<&str> = answers.iter().filter_map(|id| id.as_str()?.split('/').next()).collect();
    authors.dedup();
    assert_eq!(authors, [careless.pseudonym]);
}

#[tokio::test]
async fn an_annotator_is_erased_from_the_files_and_a_purge_keeps_the_others_work() {
    let tales = AnnotationFixture::handed_in().await;
    let (tacit, purge) = (&tales.tacit, ["annotation", "purge-ids", "tales", "--yes"]);
    tacit.ok(&["annotation", "remove", "tales", "first@example.org", "--erase"]);
    assert!(!is_stored(tacit, "first@example.org").await);
    let work = || tacit.ok(&["annotation", "export", "tales", "--annotator", "A2"]);
    let handed_in = work();
    assert!(tacit.fails(&purge).contains("Close it first"));
    tacit.ok(&["annotation", "close", "tales"]);

    assert_eq!(tacit.json(&purge)["ids"], 1);

    assert!(!is_stored(tacit, "second@example.org").await);
    assert_eq!(work(), handed_in);
}
