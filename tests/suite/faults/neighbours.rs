//! Long work that goes on beside participants does not hold them up.

use sqlx::{Connection, Executor};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::database::connect;
use tacit_harness::tacit::Tacit;

use crate::operating::eventually;
use crate::participant::privacy::is_on_disk;
use crate::participant::{NO_CHANGES, PilotFixture, write_study};
use crate::pipeline::mock::ModelServer;
use crate::runs_console::MOCK;

#[tokio::test]
async fn a_withdrawal_during_a_backup_holds_up_nobody_and_is_overwritten_after_it() {
    let tacit = Tacit::on_sqlite().await;
    write_study(&tacit, "");
    let pilot = PilotFixture::publish(tacit);
    let done = pilot.finish(pilot.start().await, "my-own-words").await;
    let question = pilot.visitor.get(format!("{}/withdraw", done.url)).await;
    let mut backup = connect(&pilot.tacit).await;
    backup.execute("BEGIN; SELECT COUNT(*) FROM sheets").await.unwrap();

    let other = async { pilot.finish(pilot.start().await, "other words").await };
    let (gone, _) = tokio::join!(pilot.visitor.submit(&question, NO_CHANGES), other);
    assert!(gone.says("Your answers have been erased"), "{}", gone.body);
    backup.close().await.unwrap();
    eventually("the overwriting", async || !is_on_disk(pilot.tacit.folder(), "my-own-words")).await;
}

#[tokio::test]
async fn a_participant_finishes_while_the_server_waits_for_a_model_and_makes_reports() {
    let model = ModelServer::stalling_at(1).await;
    let tacit = model.tacit(1).await.with_env("TACIT_CONFIG", "tacit.toml");
    tacit.write("tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:mock'\nconcurrency = 1\n");
    write_study(&tacit, "");
    let pilot = PilotFixture::publish(tacit);
    let console = ConsoleClient::set_up(&pilot.server).await;
    console.upload("/runs/new", &[MOCK], "kites.txt", pilot.tacit.read("kites.txt").as_bytes()).await;
    eventually("the call", async || !model.requests().is_empty()).await;

    let report = async || console.get("/study/pilot/data/report").await.status;
    let sitting = async { pilot.finish(pilot.start().await, "typed").await };
    let (first, second, third, _) = tokio::join!(report(), report(), report(), sitting);
    assert_eq!([first, second, third], [200; 3]);
    assert_eq!(model.requests().len(), 1, "the call is still unanswered");
    assert!(super::is_exported(&pilot, "typed"));
}
