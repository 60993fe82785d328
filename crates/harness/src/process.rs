//! A running `tacit`, which can be sent signals and is killed when the test ends.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;

use crate::tacit::Tacit;

pub struct Process {
    child: Child,
    log: PathBuf,
    /// What it printed on starting.
    pub announced: Value,
}

impl Process {
    pub fn serve(tacit: &Tacit, options: &[&str]) -> Self {
        Self::spawn(tacit, &[&["serve", "--port", "0"], options].concat()).started()
    }

    /// Without waiting for it. It logs all that it can, to a file of its own.
    pub fn spawn(tacit: &Tacit, arguments: &[&str]) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let log = format!("process-{}.log", COUNT.fetch_add(1, Ordering::Relaxed));
        Self::logging_to(&log, tacit, &[arguments, &["--log-level", "info"]].concat())
    }

    /// Its standard error is appended to `log`, in the test's folder.
    pub fn logging_to(log: &str, tacit: &Tacit, arguments: &[&str]) -> Self {
        let log = tacit.folder().join(log);
        let errors = File::options().create(true).append(true).open(&log).unwrap();
        let mut command = tacit.command(&[arguments, &["--json"]].concat());
        let child = command.stdout(Stdio::piped()).stderr(errors).spawn().unwrap();
        Self { child, log, announced: Value::Null }
    }

    pub fn started(mut self) -> Self {
        let mut output = BufReader::new(self.child.stdout.take().unwrap());
        let mut printed = String::new();
        while output.read_line(&mut printed).unwrap() > 0 && !printed.ends_with("\n}\n") {}
        self.announced = serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{}", self.log()));
        self
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn says(&self, field: &str) -> &str {
        self.announced[field].as_str().unwrap()
    }

    /// The address of `path` on this very server, whatever its public URL.
    pub fn at(&self, path: &str) -> String {
        format!("http://{}{path}", self.says("listening"))
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }

    pub fn terminate(&mut self) -> ExitStatus {
        self.signal("TERM");
        self.wait()
    }
}

impl Drop for Process {
    /// As `kill -9` would.
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
