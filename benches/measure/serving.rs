//! A real `tacit demo` under crowds from this process, with durability on. A page is a post and the page
//! after it, on loopback. CPU and memory are read from Linux's `/proc`. With `TACIT_TEST_POSTGRES` set, the
//! server uses PostgreSQL, whose own CPU and memory are not counted.

use std::cell::Cell;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient};
use tacit_harness::crowd::{self, Browser};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::{database, script};
use tokio::time::sleep;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request};

use crate::whole_process::peak_mebibytes;

const FLAT_OUT: LoadProfile = LoadProfile { size: 64, seconds: 10, is_human: false };
const HUMAN: LoadProfile = LoadProfile { size: 1000, seconds: 40, is_human: true };
/// In milliseconds. People take longer, which is easier on the server.
const READING: std::ops::Range<u64> = 2000..8000;
const ARRIVING_MILLISECONDS: u64 = 10_000;
const EARLIER_SITTINGS: i64 = 10_000;
const CONFIG: &str = "format = 1\n[[models]]\nmodel = 'openai:mock'\nconcurrency = 32\n";

struct LoadProfile {
    size: u64,
    seconds: u64,
    /// They arrive over a while, read each page, and have it autosaved before they send it.
    is_human: bool,
}

/// Milliseconds.
#[derive(Default)]
struct Latencies {
    entries: Vec<f64>,
    pages: Vec<f64>,
}

struct ServingBench {
    server: TestServer,
    tacit: Tacit,
    model: MockServer,
}

pub fn run() {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let bench = ServingBench::start().await;
        let console = ConsoleClient::set_up(&bench.server).await;
        for _ in 0..8 {
            ConsoleClient::sign_in(&bench.server, ADMINISTRATOR).await;
        }
        println!("{} at once, without a pause (the target is 1,500 pages a second)", FLAT_OUT.size);
        bench.serve(&FLAT_OUT).await;
        println!(
            "{} at a human pace (the targets are 100 ms at 99% and, after sign-ins, 100 MiB)",
            HUMAN.size
        );
        bench.serve(&HUMAN).await;
        println!("the same, beside a model run, and reports and exports of all of them without a pause");
        bench.serve_beside_heavy_work(&console).await;
        println!("entries after {EARLIER_SITTINGS} sittings, on a new server");
        ServingBench::start().await.enter_late().await;
    });
}

impl ServingBench {
    async fn start() -> Self {
        let model = MockServer::builder().start().await;
        let answer = |request: &Request| {
            script::scripted(&request.body_json().unwrap()).set_delay(Duration::from_millis(200))
        };
        Mock::given(any()).respond_with(answer).mount(&model).await;
        let tacit = Tacit::new().await.with_env("OPENAI_BASE_URL", &model.uri());
        tacit.write("tacit.toml", CONFIG);
        Self { server: TestServer::start(&tacit, &["demo", "--config", "tacit.toml"]), tacit, model }
    }

    async fn serve(&self, crowd: &LoadProfile) {
        let mut browsers = self.browsers(crowd.size);
        let cpu = || [self.server.id(), std::process::id()].map(cpu_milliseconds);
        let (start, before) = (Instant::now(), cpu());
        let end = start + Duration::from_secs(crowd.seconds);
        let waits = join_all(browsers.iter_mut().map(|browser| crowd.take_part(browser, end))).await;
        let (seconds, after) = (start.elapsed().as_secs_f64(), cpu());
        let (entries, pages): (Vec<_>, Vec<_>) = waits.into_iter().map(|it| (it.entries, it.pages)).unzip();
        let count = pages.iter().map(Vec::len).sum::<usize>() as f64;
        let [server, generator] = [0, 1].map(|which| (after[which] - before[which]) / count);
        println!(
            "  {:.0} pages a second; CPU a page: server {server:.2} ms, generator {generator:.2} ms",
            count / seconds
        );
        print_waits("page", pages.concat());
        print_waits("entry", entries.concat());
        println!(
            "  the server's peak memory so far: {} MiB",
            peak_mebibytes(self.server.id()).unwrap().floor()
        );
        let answers = crowd::verify(&mut database::connect(&self.tacit).await, &browsers).await;
        println!("  all {answers} acknowledged answers are stored");
    }

    async fn serve_beside_heavy_work(&self, console: &ConsoleClient) {
        let texts: String = (1..=1000).map(|number| format!("Zoë dropped kite {number}.\n")).collect();
        console.upload("/runs/new", &[("model", "openai:mock")], "kites.txt", texts.as_bytes()).await;
        let is_over = Cell::new(false);
        let fetch = async |path| {
            let mut count = 0;
            while !is_over.get() {
                assert_eq!(console.get(path).await.status, 200);
                count += 1;
            }
            count
        };
        let serving = async {
            self.serve(&HUMAN).await;
            is_over.set(true);
        };
        let (reports, exports, ()) = tokio::join!(
            fetch("/study/demo/data/report"),
            fetch("/study/demo/data/export?format=csv"),
            serving
        );
        let calls = self.model.received_requests().await.unwrap().len();
        assert!(calls > 0, "the run did not start");
        println!("  meanwhile: {reports} reports, {exports} exports, {calls} calls to the model");
    }

    async fn enter_late(&self) {
        let mut browsers = self.browsers(8);
        let fill = async |browser: &mut Browser| {
            for _ in 0..EARLIER_SITTINGS / 8 {
                browser.enter().await.unwrap();
            }
        };
        join_all(browsers.iter_mut().map(fill)).await;
        let (mut waits, before) = (Vec::new(), cpu_milliseconds(self.server.id()));
        for _ in 0..300 {
            waits.push(timed(browsers[0].enter()).await);
        }
        println!("  CPU an entry: {:.1} ms", (cpu_milliseconds(self.server.id()) - before) / 300.0);
        print_waits("entry", waits);
    }

    fn browsers(&self, count: u64) -> Vec<Browser> {
        (0..count).map(|seed| Browser::new(self.server.participant_link(), seed)).collect()
    }
}

impl LoadProfile {
    async fn take_part(&self, browser: &mut Browser, end: Instant) -> Latencies {
        let mut waits = Latencies::default();
        if self.is_human {
            sleep(Duration::from_millis(browser.draw(ARRIVING_MILLISECONDS))).await;
        }
        while Instant::now() < end {
            if !browser.is_answering() {
                waits.entries.push(timed(browser.enter()).await);
            }
            if self.is_human {
                let reading =
                    Duration::from_millis(READING.start + browser.draw(READING.end - READING.start));
                if Instant::now() + reading > end {
                    break;
                }
                sleep(reading / 2).await;
                browser.save_draft().await.unwrap();
                sleep(reading / 2).await;
            }
            waits.pages.push(timed(browser.answer()).await);
        }
        waits
    }
}

pub async fn timed(step: impl Future<Output = std::io::Result<()>>) -> f64 {
    let start = Instant::now();
    step.await.unwrap();
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn print_waits(what: &str, mut waits: Vec<f64>) {
    waits.sort_by(f64::total_cmp);
    let [median, high, most] = [50, 99, 100].map(|percent| waits[(waits.len() - 1) * percent / 100]);
    println!(
        "  {what:5}  median {median:6.1} ms   99% {high:6.1} ms   slowest {most:6.1} ms   (of {})",
        waits.len()
    );
}

/// In user space and in the kernel. `/proc` counts hundredths of a second.
fn cpu_milliseconds(process: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
    ticks.map(|ticks| 10.0 * ticks.parse::<f64>().unwrap()).sum()
}
