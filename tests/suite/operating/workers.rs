//! Jobs, passed between `tacit worker` processes.

use std::collections::BTreeSet;
use std::time::Duration;

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::process::Process;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use super::eventually;
use super::sql::{execute, number};
use crate::pipeline::mock::ModelServer;
use crate::runs_console::MOCK;

/// The request, counting from 1, at which a worker is held up.
const STALL: usize = 3;

/// A run that waits for a worker, behind a server that does no jobs.
struct WorkerFixture {
    model: ModelServer,
    server: TestServer,
    tacit: Tacit,
}

impl WorkerFixture {
    async fn new(model: ModelServer) -> Self {
        let tacit = model.tacit(1).await.with_env("TACIT_CONFIG", "tacit.toml");
        tacit.write("tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:mock'\nconcurrency = 1\n");
        let server = TestServer::start(&tacit, &["serve", "--no-jobs", "--metrics", "127.0.0.1:0"]);
        let texts = tacit.read("kites.txt");
        ConsoleClient::set_up(&server)
            .await
            .upload("/runs/new", &[MOCK], "kites.txt", texts.as_bytes())
            .await;
        Self { model, server, tacit }
    }

    fn worker(&self) -> Process {
        Process::spawn(&self.tacit, &["worker"]).started()
    }

    async fn reaches(&self, state: &str) {
        let (url, line) =
            (self.server.announced["metrics"].as_str().unwrap(), format!("{{state=\"{state}\"}} 1\n"));
        eventually(state, async || HttpClient::new().get(url).await.body.contains(&line)).await;
    }

    async fn stalls(&self) {
        eventually("the stall", async || self.model.requests().len() >= STALL).await;
    }

    /// Just after one, a worker has no transaction open.
    async fn heartbeat(&self) {
        let latest = async || number(&self.tacit, "SELECT heartbeat_at FROM jobs").await;
        let before = latest().await;
        eventually("a heartbeat", async || latest().await != before).await;
    }

    fn repeats(&self) -> usize {
        let requests = self.model.requests();
        requests.len() - requests.iter().collect::<BTreeSet<_>>().len()
    }
}

#[tokio::test]
async fn one_of_two_workers_takes_a_job_and_the_other_takes_over_when_it_is_killed() {
    let lab = WorkerFixture::new(ModelServer::stalling_at(STALL).await).await;
    lab.reaches("waiting").await;
    let workers = [(); 2].map(|()| Process::spawn(&lab.tacit, &["worker"])).map(Process::started);
    lab.stalls().await;
    lab.heartbeat().await;
    lab.reaches("running").await;
    let (holding, idle): (Vec<_>, Vec<_>) =
        workers.into_iter().partition(|it| it.log().contains("took a job"));
    assert_eq!((holding.len(), lab.model.requests().len()), (1, STALL));

    drop(holding);
    // Spares the test the wait for the claim to lapse.
    execute(&lab.tacit, "UPDATE jobs SET heartbeat_at = 0, claimed_at = 0").await;
    lab.reaches("done").await;
    assert!(idle[0].log().contains("took a job"));
    assert_eq!(lab.repeats(), 1, "only the call that was in flight");
}

#[tokio::test]
async fn on_sigterm_a_worker_hands_its_job_back() {
    let lab = WorkerFixture::new(ModelServer::stalling_at(STALL).await).await;
    let mut first = lab.worker();
    lab.stalls().await;
    assert!(first.terminate().success(), "{}", first.log());
    let unheld = "SELECT COUNT(*) FROM jobs WHERE state = 'wanted' AND heartbeat_at IS NULL";
    assert_eq!(number(&lab.tacit, unheld).await, 1);

    let _second = lab.worker();
    lab.reaches("done").await;
    assert_eq!(lab.repeats(), 1);
}

#[tokio::test]
async fn a_frozen_worker_that_wakes_to_a_reply_makes_no_further_call() {
    // The first worker's reply comes while it is frozen. The second then waits on the same call for good.
    let model = ModelServer::answering(|number, body| {
        let seconds = [(STALL, 6), (STALL + 1, 600)].into_iter().find(|(at, _)| *at == number);
        tacit_harness::script::scripted(body)
            .set_delay(Duration::from_secs(seconds.map_or(0, |(_, wait)| wait)))
    });
    let lab = WorkerFixture::new(model.await).await;
    let first = lab.worker();
    lab.stalls().await;
    lab.heartbeat().await;
    first.signal("STOP");
    let second = lab.worker();
    eventually("the takeover", async || lab.model.requests().len() > STALL).await;

    first.signal("CONT");
    eventually("its waking", async || first.log().contains("lost a job")).await;
    lab.heartbeat().await;
    assert_eq!(lab.model.requests().len(), STALL + 1);
    assert!(!second.log().contains("lost a job"));
}

#[tokio::test]
#[cfg(not(feature = "embedded"))]
async fn a_worker_that_could_take_no_job_says_so() {
    assert!(Tacit::new().await.fails(&["worker"]).contains("lists none"));
}
