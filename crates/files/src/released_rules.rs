//! The rule files released with the SymbolicThought paper, as a rule base and a list of their faults.
//!
//! The rules are taken as they stand, wrong ones included. `docs/scoring.md` says how each file is read.

mod doubts;
mod lists;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde::Serialize;
use serde_json::json;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{one_line, quoted};
use tacit_reasoner::{Listing, Rules, Sex};

const MAX_RELATIONS: usize = 500;

/// One of the five files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Logic,
    Hierarchy,
    Composition,
    Conflict,
    Antisymmetric,
}

pub struct File {
    pub part: Part,
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct Import {
    pub listing: Listing,
    /// In the order of their kinds.
    pub faults: Vec<Fault>,
    /// How the files were decoded.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fault {
    pub kind: Kind,
    /// A file and a place in it, or a rule.
    pub place: String,
    pub problem: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Contradiction,
    Disputed,
    Sex,
    UnreturnedInverse,
    Alternatives,
    Missing,
    Repeated,
    Unreadable,
    UnknownName,
    Spelling,
}

/// The files that have been read so far.
#[derive(Default)]
struct Reader {
    listing: Listing,
    /// Each relation by its [`key`].
    names: HashMap<String, String>,
    sexes: HashMap<String, Sex>,
    faults: Vec<Fault>,
    notes: Vec<String>,
}

pub fn import(files: &[File]) -> Result<Import> {
    let mut reader = Reader::default();
    for part in Part::ALL {
        match (part, files.iter().find(|file| file.part == part)) {
            (Part::Logic, None) => {
                return Err(Error::Invalid(format!(
                    "there is no {}.json, which names the relations.",
                    part.stem()
                )));
            }
            (_, None) => reader.fault(Kind::Missing, part.stem(), "there is no such file.".to_owned()),
            (Part::Logic, Some(file)) => reader.logic(file)?,
            (Part::Hierarchy, Some(file)) => reader.hierarchy(file)?,
            (Part::Composition, Some(file)) => reader.compositions(file)?,
            (Part::Conflict | Part::Antisymmetric, Some(file)) => reader.clashes(file)?,
        }
    }
    let Reader { mut listing, sexes, mut faults, notes, .. } = reader;
    let rules = Rules::from_listing(&listing).map_err(Error::invalid)?;
    faults.extend(rules.check().into_iter().map(|found| Fault {
        kind: Kind::Contradiction,
        place: found.rule,
        problem: found.problem,
    }));
    faults.extend(doubts::disputed(&listing));
    faults.extend(doubts::of_sex(&listing, &sexes));
    faults.sort_by_key(|fault| fault.kind);
    listing.notes = json!({
        "source": "Imported from files in the layout released with SymbolicThought (Zhao et al.). No rule was corrected.",
        "faults": faults,
    });
    Ok(Import { listing, faults, notes })
}

impl Part {
    pub const ALL: [Self; 5] =
        [Self::Logic, Self::Hierarchy, Self::Composition, Self::Conflict, Self::Antisymmetric];

    /// Its file's name, less the extension.
    pub fn stem(self) -> &'static str {
        match self {
            Self::Logic => "relation_logic",
            Self::Hierarchy => "equivalent_relation",
            Self::Composition => "relation_logic_composition",
            Self::Conflict => "relation_logic_conflict",
            Self::Antisymmetric => "relation_logic_antisymmetric",
        }
    }
}

impl Kind {
    /// A heading, which says what became of the rule.
    pub fn title(self) -> &'static str {
        match self {
            Self::Contradiction => {
                "Relations and rules that end in a conflict, perhaps through another rule (kept)"
            }
            Self::Disputed => "Rules whose conclusion the built-in rule base holds impossible (kept)",
            Self::Sex => "Rules that change a person's sex (kept)",
            Self::UnreturnedInverse => "Inverses that do not lead back (kept)",
            Self::Alternatives => "Rules with alternative conclusions, none of which follows (left out)",
            Self::Missing => "Gaps",
            Self::Repeated => "Entries given twice (both read)",
            Self::Unreadable => "Entries that cannot be read (left out)",
            Self::UnknownName => "Names of no relation (left out)",
            Self::Spelling => "Names with stray capitals or spaces (mended)",
        }
    }
}

impl Reader {
    fn fault(&mut self, kind: Kind, place: &str, problem: String) {
        self.faults.push(Fault { kind, place: place.to_owned(), problem });
    }

    /// The relation that `written` names. Anything but its very name is a fault.
    fn relation(&mut self, written: &str, place: &str) -> Option<String> {
        let found = self.names.get(&key(written)).cloned();
        match &found {
            None => self.fault(Kind::UnknownName, place, format!("{} is not a relation.", quoted(written))),
            Some(name) if name != written => {
                self.fault(
                    Kind::Spelling,
                    place,
                    format!("{} is read as {}.", quoted(written), quoted(name)),
                );
            }
            Some(_) => {}
        }
        found
    }
}

fn key(name: &str) -> String {
    one_line(name).to_lowercase().replace('’', "'")
}
