//! A real server on a free loopback port, stopped when the test ends.

use std::ops::{Deref, DerefMut};

use crate::process::Process;
use crate::tacit::Tacit;

pub struct TestServer(Process);

impl TestServer {
    /// Runs `tacit demo` or `tacit serve`. Its standard error goes to `server.log`.
    pub fn start(tacit: &Tacit, command: &[&str]) -> Self {
        let port: &[&str] = if command.contains(&"--port") { &[] } else { &["--port", "0"] };
        Self(Process::logging_to("server.log", tacit, &[command, port].concat()).started())
    }

    pub fn url(&self) -> &str {
        self.says("url")
    }

    pub fn port(&self) -> &str {
        self.url().rsplit(':').next().unwrap()
    }

    /// The demo's.
    pub fn participant_link(&self) -> &str {
        self.says("participant_link")
    }
}

impl Deref for TestServer {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.0
    }
}

impl DerefMut for TestServer {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.0
    }
}
