//! `tacit reason`.

mod data;
mod input;
mod readable;

use std::path::PathBuf;

use tacit_base::error::{Error, Result};
use tacit_reasoner::{Closure, Fact, People, Rules, reason};

use self::input::ReasonerInput;
use super::{GlobalArgs, output, rules};

/// Work out what follows from facts about people, and which of them conflict
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit reason examples/family.csv --why Ada daughter-in-law Edith")]
pub struct Arguments {
    /// A table with columns subject, relation and object (CSV, TSV, xlsx or JSON Lines), or a character
    /// graph (JSON or GraphML). A row reads "subject is relation of object"
    facts: PathBuf,
    /// A rule base in TOML or JSON [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Accept suggestions until none is left
    #[arg(long)]
    assume_usual: bool,
    /// Hold this to be false. Repeat it for more
    #[arg(long, num_args = 3, value_names = ["SUBJECT", "RELATION", "OBJECT"])]
    reject: Vec<String>,
    /// A woman or girl whom no role shows to be one. Repeat it for more
    #[arg(long, value_name = "NAME")]
    female: Vec<String>,
    /// A man or boy whom no role shows to be one. Repeat it for more
    #[arg(long, value_name = "NAME")]
    male: Vec<String>,
    /// The document to read, where the file holds several
    #[arg(long, value_name = "ID")]
    document: Option<String>,
    /// Prove one fact
    #[arg(long, num_args = 3, action = clap::ArgAction::Set, value_names = ["SUBJECT", "RELATION", "OBJECT"])]
    why: Vec<String>,
    /// Prove every fact, suggestion and conflict that is printed
    #[arg(long)]
    proofs: bool,
    /// Do not cut long lists short
    #[arg(long)]
    all: bool,
    /// Print the closure and the suggestions as CSV
    #[arg(long, conflicts_with_all = ["why", "proofs", "json"])]
    csv: bool,
}

/// A closure, with what it takes to name its facts.
struct NamedClosure<'a> {
    rules: &'a Rules,
    given: &'a ReasonerInput,
    closure: Closure<'a>,
}

pub fn run(arguments: &Arguments, global: &GlobalArgs) -> Result<()> {
    let rules = rules::load(arguments.rules.as_deref())?;
    let given = ReasonerInput::read(arguments, &rules)?;
    output::notes(&given.notes);
    let asked = arguments.why.first_chunk().map(|parts| given.fact("--why", parts, &rules)).transpose()?;

    let closure = reason(&rules, &given.premises)
        .map_err(|error| Error::invalid(format!("{}: {error}", arguments.facts.display())))?;
    let outcome = NamedClosure { rules: &rules, given: &given, closure };

    match asked {
        _ if global.json => output::stream(|out| data::json(&outcome, arguments.proofs, asked, out)),
        _ if arguments.csv => output::stream(|out| data::csv(&outcome, out)),
        Some(fact) => output::text(&readable::why(&outcome, fact)),
        None => output::text(&readable::overview(&outcome, arguments)),
    }
}

impl NamedClosure<'_> {
    fn people(&self) -> &People {
        &self.given.people
    }

    fn names(&self, Fact { subject, relation, object }: Fact) -> [&str; 3] {
        [self.people().name(subject), self.rules.name(relation), self.people().name(object)]
    }

    fn is_given(&self, fact: Fact) -> bool {
        self.given.premises.facts.binary_search(&fact).is_ok()
    }
}
