//! `tacit rules`.

mod import;
mod stored;
mod tasks;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::json;
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::encoding;
use tacit_base::text::words::counted;
use tacit_reasoner::Rules;

use super::{GlobalArgs, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the relations of a rule base, and how each reads
    #[command(after_help = "Example:\n  tacit rules relations")]
    Relations(RuleFileArgs),
    /// Print the built-in rule base, to read or to edit
    #[command(after_help = "Example:\n  tacit rules show > my-rules.toml")]
    Show,
    /// Find where a rule base contradicts itself
    #[command(after_help = "Example:\n  tacit rules check my-rules.toml")]
    Check(RuleFileArgs),
    Import(import::Arguments),
    Test(Box<tasks::Arguments>),
    #[command(flatten)]
    Stored(stored::Command),
}

#[derive(clap::Args)]
pub struct RuleFileArgs {
    /// A rule base in TOML or JSON [default: the built-in one]
    file: Option<PathBuf>,
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    match command {
        Command::Relations(RuleFileArgs { file }) => relations(&*load(file.as_deref())?, global),
        Command::Import(arguments) => import::run(&arguments, global),
        Command::Test(arguments) => tasks::run(&arguments, global).await,
        Command::Show => global.print(&json!({ "source": Rules::BUILT_IN }), || Rules::BUILT_IN.to_owned()),
        Command::Check(RuleFileArgs { file }) => check(&*load(file.as_deref())?, global),
        Command::Stored(command) => stored::run(command, global).await,
    }
}

/// The rule base in `file`, or else the built-in one.
pub fn load(file: Option<&Path>) -> Result<Cow<'static, Rules>> {
    let Some(file) = file else { return Ok(Cow::Borrowed(Rules::built_in())) };
    let name = file.display().to_string();
    let bytes = in_file::read_file_within(file, Rules::MAX_MEBIBYTES)?;
    let text = encoding::decode(&name, &bytes)?;
    output::notes(&text.notes);
    Rules::parse(&name, &text.value).map(Cow::Owned).map_err(Error::invalid)
}

fn relations(rules: &Rules, global: &GlobalArgs) -> Result<()> {
    let rows: Vec<[String; 3]> = (rules.relations())
        .map(|each| [rules.name(each).into(), rules.group(each).into(), rules.sentence("A", each, "B")])
        .collect();
    let listed: Vec<_> = rows
        .iter()
        .map(|[name, group, reads]| json!({ "name": name, "group": group, "reads": reads }))
        .collect();
    global.print(&listed, || {
        output::table(&["Relation", "Group", "Reads"], rows.iter().map(|row| row.to_vec()))
    })
}

fn check(rules: &Rules, global: &GlobalArgs) -> Result<()> {
    let relations = rules.relations().count();
    let found = rules.check();
    global.print(&json!({ "relations": relations, "contradictions": found }), || match &found[..] {
        [] => format!("No contradictions among {} and their rules.", counted(relations, "relation")),
        found => found.iter().map(|contradiction| format!("{contradiction}\n")).collect(),
    })?;

    match found.len() {
        0 => Ok(()),
        count => Err(Error::invalid(format!(
            "the rule base has {}. Remove or correct a rule behind each.",
            counted(count, "contradiction")
        ))),
    }
}
