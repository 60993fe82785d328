//! A real server on a free loopback port, stopped when the test ends.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::tacit::Tacit;

pub struct Server {
    process: Child,
    /// What it printed on starting.
    pub announced: Value,
}

impl Server {
    /// Runs `tacit demo` or `tacit serve`. Its standard error goes to `server.log`.
    pub fn start(tacit: &Tacit, command: &[&str]) -> Self {
        let port: &[&str] = if command.contains(&"--port") { &[] } else { &["--port", "0"] };
        let log = File::options().create(true).append(true).open(tacit.folder().join("server.log")).unwrap();
        let mut command = tacit.command(&[command, port, &["--json"]].concat());
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut printed = String::new();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        while output.read_line(&mut printed).unwrap() > 0 && !printed.ends_with("\n}\n") {}
        let mut server = Self { process, announced: Value::Null };
        server.announced =
            serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{}", tacit.read("server.log")));
        server
    }

    pub fn url(&self) -> &str {
        self.announced["url"].as_str().unwrap()
    }

    pub fn port(&self) -> &str {
        self.url().rsplit(':').next().unwrap()
    }

    /// The demo's.
    pub fn participant_link(&self) -> &str {
        self.announced["participant_link"].as_str().unwrap()
    }
}

impl Drop for Server {
    /// As `kill -9` would.
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
