//! `tacit iie` against a slow mock on loopback: many requests in flight, and one at a time.
//! The second half sleeps for four minutes.

use std::process::Command;
use std::time::{Duration, Instant};

use tacit_harness::script;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request};

const CONTEXTS: usize = 100;
const LATENCY: Duration = Duration::from_millis(200);
const IN_FLIGHT: usize = 32;
const REPEATS: usize = 3;

struct Timed {
    seconds: f64,
    calls: usize,
    result: Vec<u8>,
}

pub fn run() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut together: Vec<Timed> = (0..REPEATS).map(|_| runtime.block_on(time(IN_FLIGHT))).collect();
    together.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let Timed { seconds, calls, .. } = together[REPEATS / 2];
    println!("{CONTEXTS} contexts, {calls} calls of {} ms each", LATENCY.as_millis());
    println!("{IN_FLIGHT} in flight: {seconds:.1} s (median of {REPEATS})");
    let alone = runtime.block_on(time(1));
    assert!(together.iter().all(|run| run.result == alone.result && run.calls == alone.calls));
    println!("one at a time: {:.1} s, with the same result", alone.seconds);
    println!("{:.1} times faster", alone.seconds / seconds);
}

/// The whole process, from an empty database.
async fn time(concurrency: usize) -> Timed {
    let server = MockServer::builder().start().await;
    let answer = |request: &Request| script::scripted(&request.body_json().unwrap()).set_delay(LATENCY);
    Mock::given(any()).respond_with(answer).mount(&server).await;
    let folder = tempfile::tempdir().unwrap();
    let texts: String = (1..=CONTEXTS).map(|number| format!("Zoë dropped kite {number}.\n")).collect();
    std::fs::write(folder.path().join("kites.txt"), texts).unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_tacit"));
    command.args([
        "iie",
        "kites.txt",
        "--model",
        "openai:mock",
        "--json",
        "--concurrency",
        &concurrency.to_string(),
    ]);
    command.current_dir(folder.path()).env_clear().env("OPENAI_BASE_URL", server.uri());
    let start = Instant::now();
    let output = command.output().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Timed { seconds, calls: server.received_requests().await.unwrap().len(), result: output.stdout }
}
