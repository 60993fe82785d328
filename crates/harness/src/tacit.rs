//! The `tacit` binary, with a folder and a database of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::test_database::TestDatabase;

/// How the names of the variables that Tacit reads begin.
const ENV_PREFIXES: [&str; 8] =
    ["TACIT_", "OPENAI_", "AZURE_", "MISTRAL_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "OLLAMA_"];

pub struct Tacit {
    scratch: TestDatabase,
    variables: Vec<(String, String)>,
    /// Shell commands that set limits on each process.
    caps: Option<String>,
}

impl Tacit {
    pub async fn new() -> Self {
        Self { scratch: TestDatabase::new().await, variables: Vec::new(), caps: None }
    }

    /// Whichever database the other tests run on.
    pub async fn on_sqlite() -> Self {
        Self::new().await.with_env("TACIT_DATABASE_URL", "")
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// A process that takes more memory or processor time than this is ended by the system.
    pub fn capped(self, mebibytes: usize, seconds: u32) -> Self {
        let caps = Some(format!("ulimit -c 0 && ulimit -d {} && ulimit -t {seconds}", mebibytes << 10));
        // Each thread's stack counts, and there is a thread for each core.
        Self { caps, ..self }.with_env("TOKIO_WORKER_THREADS", "2")
    }

    /// The working folder of every command.
    pub fn folder(&self) -> &Path {
        self.scratch.folder.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder().join(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let binary =
            &std::env::var("CARGO_BIN_EXE_tacit").expect("Cargo names the binary to a test or a benchmark");
        let mut command = Command::new(if self.caps.is_some() { "sh" } else { binary });
        if let Some(caps) = &self.caps {
            command.args(["-c", &format!("{caps} && exec \"$0\" \"$@\""), binary]);
        }
        command.args(arguments).current_dir(self.folder()).stdin(Stdio::null());
        // The developer's own settings must not reach a test.
        for (name, _) in
            std::env::vars().filter(|(name, _)| ENV_PREFIXES.iter().any(|start| name.starts_with(start)))
        {
            command.env_remove(name);
        }
        command.envs(self.scratch.postgres_url.iter().map(|url| ("TACIT_DATABASE_URL", url)));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        assert!(output.status.success(), "tacit {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// The standard error of a command that must fail with status 1.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "tacit {arguments:?}: {error}");
        error
    }
}

pub fn has_partial_file(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().contains("partial"))
}
