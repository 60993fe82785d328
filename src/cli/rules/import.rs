//! `tacit rules import`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, grouped};
use tacit_files::released_rules;
use tacit_files::released_rules::{RuleFault, RuleFile, RuleFileKind, RuleImport};
use tacit_reasoner::Listing;

use crate::cli::{GlobalArgs, output};

/// Of each kind of fault.
const SHOWN: usize = 5;

/// Read the rule files released with the SymbolicThought paper, and list what is wrong with them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit rules import released-rules --out released.json")]
pub struct Arguments {
    /// The folder that holds relation_logic.json, equivalent_relation.json and the three tables
    folder: PathBuf,
    /// Write the rule base here, as JSON that --rules reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Do not cut long lists short
    #[arg(long)]
    all: bool,
}

pub fn run(Arguments { folder, out, all }: &Arguments, global: &GlobalArgs) -> Result<()> {
    let paths = paths_in(folder)?;
    let read = |(part, path): &(RuleFileKind, PathBuf)| {
        if out.as_ref().is_some_and(|out| out.canonicalize().ok() == path.canonicalize().ok()) {
            return Err(Error::invalid(format!(
                "{} is being read. Give --out another name.",
                path.display()
            )));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(RuleFile { part: *part, name, bytes: in_file::read_file(path)? })
    };
    let files = paths.iter().map(read).collect::<Result<Vec<_>>>()?;

    let RuleImport { listing, faults, notes } = released_rules::import(&files)
        .map_err(|error| error.map_problem(|problem| format!("{}: {problem}", folder.display())))?;
    output::notes(&notes);
    if let Some(out) = out {
        let json = serde_json::to_string_pretty(&listing).map_err(Error::internal)?;
        out_file::write(out, json + "\n")?;
    }

    let counts = counts(&listing);
    let rules: serde_json::Map<_, _> =
        counts.iter().map(|&(kind, count)| (kind.to_owned(), count.into())).collect();
    let relations = listing.relations.len();
    global.print(&json!({ "relations": relations, "rules": rules, "faults": faults, "file": out }), || {
        let rules = counts.map(|(kind, count)| format!("{} {kind}", grouped(count))).join(", ");
        let next = match out {
            Some(out) => {
                format!("Wrote the rule base. Try it with: tacit reason FACTS --rules {}", out.display())
            }
            None => "Add --out FILE to write the rule base.".to_owned(),
        };
        format!(
            "Read {}, and these rules: {rules}.\n\n{}{next}",
            counted(relations, "relation"),
            readable(&faults, *all)
        )
    })
}

fn paths_in(folder: &Path) -> Result<Vec<(RuleFileKind, PathBuf)>> {
    if !folder.is_dir() {
        return Err(Error::invalid(format!(
            "{} is not a folder. Name the one that holds the released files.",
            folder.display()
        )));
    }

    let mut paths: Vec<(RuleFileKind, PathBuf)> = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(Error::at(folder))? {
        let path = entry.map_err(Error::at(folder))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let Some(part) =
            RuleFileKind::ALL.into_iter().find(|part| name.split('.').next() == Some(part.stem()))
        else {
            continue;
        };
        if let Some((_, twin)) = paths.iter().find(|(known, _)| *known == part) {
            return Err(Error::invalid(format!(
                "{} and {} stand for the same file. Remove one.",
                twin.display(),
                path.display()
            )));
        }
        paths.push((part, path));
    }
    Ok(paths)
}

fn counts(listing: &Listing) -> [(&'static str, usize); 7] {
    [
        ("symmetric", listing.symmetric.len()),
        ("inverse", listing.inverse.len()),
        ("subtype", listing.subtype.len()),
        ("compose", listing.compose.len()),
        ("incompatible", listing.incompatible.len()),
        ("asymmetric", listing.asymmetric.len()),
        ("exclusive", listing.exclusive.len()),
    ]
}

fn readable(faults: &[RuleFault], all: bool) -> String {
    let group = |faults: &[RuleFault]| {
        let shown = if all { faults.len() } else { faults.len().min(SHOWN) };
        let lines: String =
            faults[..shown].iter().map(|fault| format!("  {}: {}\n", fault.place, fault.problem)).collect();
        let more = match faults.len() - shown {
            0 => String::new(),
            hidden => format!("  and {} more, which --all shows.\n", grouped(hidden)),
        };
        format!("{}: {}\n{lines}{more}\n", faults[0].kind.title(), grouped(faults.len()),)
    };
    match faults {
        [] => "No faults were found.\n".to_owned(),
        _ => faults.chunk_by(|a, b| a.kind == b.kind).map(group).collect(),
    }
}
