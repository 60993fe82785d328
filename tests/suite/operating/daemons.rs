//! Servers that a test sets up for itself, in a folder of their own.

use std::fs::File;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use tempfile::TempDir;

use super::eventually;

/// PostgreSQL and PgBouncer refuse to run as root.
const NOBODY: u32 = 65534;
pub const DATABASE_PASSWORD: &str = "hush-hush";

pub struct Daemons {
    /// Each with the signal that ends it.
    running: Vec<(Child, &'static str)>,
    folder: TempDir,
    user: Option<u32>,
}

impl Daemons {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let user = (folder.path().metadata().unwrap().uid() == 0).then_some(NOBODY);
        chown(folder.path(), user, user).unwrap();
        Self { running: Vec::new(), folder, user }
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
        chown(self.path(name), self.user, self.user).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.folder.path());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    pub fn run(&self, line: &str) {
        let output = self.command(line).output().unwrap_or_else(|error| panic!("{line}: {error}"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Waits until its log says `ready`.
    pub async fn start(&mut self, line: &str, ready: &str) {
        let log = PathBuf::from(self.path(&format!("{}.log", self.running.len())));
        let child = self.command(line).stderr(File::create(&log).unwrap()).spawn();
        // Killed outright, PostgreSQL would leave its shared memory behind. Others ignore QUIT in a background job.
        let signal = if line.starts_with("postgres ") { "QUIT" } else { "KILL" };
        self.running.push((child.unwrap_or_else(|error| panic!("{line}: {error}")), signal));
        eventually(line, async || {
            let said = std::fs::read_to_string(&log).unwrap();
            assert!(!said.contains("FATAL"), "{said}");
            said.contains(ready)
        })
        .await;
    }

    /// Gives its port. The user `tacit` has [`DATABASE_PASSWORD`].
    pub async fn start_postgres(&mut self, settings: &str) -> u16 {
        self.write("password", DATABASE_PASSWORD);
        self.run("initdb -D data -U tacit -A md5 --pwfile password -E UTF8 --no-locale --no-sync");
        let port = free_port();
        let line = format!("postgres -D data -h 127.0.0.1 -p {port} -k '' -c fsync=off {settings}");
        self.start(&line, "ready to accept connections").await;
        port
    }
}

impl Drop for Daemons {
    fn drop(&mut self) {
        for (child, signal) in self.running.iter_mut().rev() {
            Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())]).status().ok();
            child.wait().ok();
        }
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
