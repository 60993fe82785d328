//! The manual, held against the product: its commands work in the order shown, and its links lead somewhere.

mod links;
mod model;
mod tutorials;

use std::path::{Path, PathBuf};

use tacit_harness::tacit::Tacit;

use crate::pipeline::mock::ModelServer;

/// What the README has its reader do before any other page, with fewer participants.
const BEGINNING: [&str; 3] =
    ["tacit init", "tacit study publish study.toml --yes", "tacit simulate example --participants 12"];

struct DocPage {
    path: PathBuf,
    text: String,
}

impl DocPage {
    fn read(path: PathBuf) -> Self {
        // As `tacit init` fills it in.
        Self { text: std::fs::read_to_string(&path).unwrap().replace("{model}", "openai:mock"), path }
    }

    fn all() -> Vec<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folders = ["docs", "docs/tutorials", "docs/guides", "docs/reference"];
        let docs = folders.iter().flat_map(|folder| std::fs::read_dir(root.join(folder)).unwrap());
        let docs = docs.map(|entry| entry.unwrap().path());
        let readmes = ["", "examples", "templates/init"].map(|folder| root.join(folder).join("README.md"));
        let paths = docs.chain(readmes).filter(|path| path.extension().is_some_and(|ending| ending == "md"));
        paths.map(Self::read).collect()
    }

    /// Each line, with the language of the block of code that it is in.
    fn lines(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        let mut block = None;
        self.text.lines().filter_map(move |line| {
            let Some(language) = line.strip_prefix("```") else { return Some((block, line)) };
            block = block.is_none().then_some(language);
            None
        })
    }

    fn is_tutorial(&self) -> bool {
        self.path.parent().is_some_and(|folder| folder.ends_with("tutorials"))
    }

    fn commands(&self) -> Vec<&str> {
        let shell = self.lines().filter(|(block, _)| *block == Some("sh"));
        shell.map(|(_, line)| line).filter(|line| line.starts_with("tacit ")).collect()
    }
}

/// Whether a command needs what a test lacks: Ctrl-C, PostgreSQL, a download, or the reader's own files.
fn is_only_parsed(arguments: &[&str]) -> bool {
    matches!(arguments[0], "serve" | "demo" | "worker" | "move" | "probe")
        || arguments.iter().any(|word| ["local", "FOLDER"].contains(word))
}

/// Gives all that the command printed.
fn run(tacit: &Tacit, line: &str) -> Result<String, String> {
    let words = shlex::split(line).ok_or("its quotation marks do not pair up")?;
    let words: Vec<&str> = words.iter().skip(1).map(String::as_str).filter(|word| *word != "&").collect();
    let mut parts = words.split(|word| *word == ">");
    let mut arguments = parts.next().unwrap().to_vec();
    if is_only_parsed(&arguments) {
        // The parser refuses an unknown option or a bad value before it gets to this.
        arguments.push("--help");
    }
    // The manual is written for SQLite.
    let output = tacit.command(&arguments).env_remove("TACIT_DATABASE_URL").output().unwrap();
    if let Some([target]) = parts.next() {
        // By its name alone, so that nothing is written outside the test's folder.
        tacit.write(target.rsplit('/').next().unwrap(), &output.stdout);
    }
    let [printed, noted] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() { Ok(format!("{noted}{printed}")) } else { Err(noted.into_owned()) }
}

#[tokio::test]
async fn each_pages_commands_work_in_the_order_shown() {
    let models = ModelServer::answering(|_, body| model::reply(body)).await;
    let (mut faults, mut shown) = (Vec::new(), 0);
    for page in DocPage::all().iter().filter(|page| !page.is_tutorial()) {
        let commands = page.commands();
        if commands.is_empty() {
            continue;
        }
        shown += commands.len();
        // A command that falls back on the embedded model must fail, and download nothing.
        let tacit = models.tacit(0).await.with_env("HF_HOME", "hub").with_env("HF_ENDPOINT", &models.url());
        faults.extend(BEGINNING.iter().chain(&commands).find_map(|line| {
            run(&tacit, line).err().map(|error| format!("{}: {line}\n{error}", page.path.display()))
        }));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(shown > 60, "only {shown} commands were found");
}
