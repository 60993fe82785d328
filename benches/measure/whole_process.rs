//! What a command costs from its start to its exit. Memory and CPU time are read from Linux's `/proc`.

use std::fmt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tacit_harness::tacit::Tacit;

const RUNS: usize = 3;
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Clone, Copy)]
pub struct ProcessCost {
    pub seconds: f64,
    cpu_seconds: f64,
    peak_mebibytes: f64,
}

/// The most memory that a process has had so far; `None` once it has ended.
pub fn peak_mebibytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}

/// Of all the children that have ended.
fn cpu_seconds() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let fields = stat.rsplit(") ").next().unwrap().split(' ');
    fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / TICKS_PER_SECOND).sum()
}

impl ProcessCost {
    /// One run, with its error if it failed. The output is thrown away.
    pub fn measure(tacit: &Tacit, arguments: &str) -> (Self, Option<String>) {
        let mut command = tacit.command(&Vec::from_iter(arguments.split(' ')));
        let (start, cpu_before) = (Instant::now(), cpu_seconds());
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let process = child.id();
        let watcher = std::thread::spawn(move || {
            let samples = std::iter::from_fn(|| peak_mebibytes(process));
            samples.inspect(|_| std::thread::sleep(Duration::from_millis(3))).last().unwrap_or(f64::NAN)
        });
        let output = child.wait_with_output().unwrap();
        let (seconds, cpu_seconds) = (start.elapsed().as_secs_f64(), cpu_seconds() - cpu_before);
        let error = (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned());
        (Self { seconds, cpu_seconds, peak_mebibytes: watcher.join().unwrap() }, error)
    }

    /// The middle one of a few runs, which must succeed.
    pub fn median(tacit: &Tacit, arguments: &str) -> Self {
        let mut costs = [(); RUNS].map(|()| match Self::measure(tacit, arguments) {
            (cost, None) => cost,
            (_, Some(error)) => panic!("tacit {arguments}: {error}"),
        });
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[RUNS / 2]
    }
}

impl fmt::Display for ProcessCost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s ({:.2} s of CPU), {:.0} MiB", self.seconds, self.cpu_seconds, self.peak_mebibytes)
    }
}
