//! The rule files released with the SymbolicThought paper, as a rule base and a list of their faults.
//!
//! The rules are taken as they stand, wrong ones included. `docs/reference/scoring.md` says how each file is read.

mod implausible;
mod lists;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde::Serialize;
use serde_json::json;
use tacit_base::error::{Error, Message, Result};
use tacit_base::text::same_name;
use tacit_base::text::words::quoted;
use tacit_reasoner::{Listing, Rules, Sex};

const MAX_RELATIONS: usize = 500;

/// One of the five files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleFileKind {
    Logic,
    Hierarchy,
    Composition,
    Conflict,
    Antisymmetric,
}

pub struct RuleFile {
    pub part: RuleFileKind,
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct RuleImport {
    pub listing: Listing,
    /// In the order of their kinds.
    pub faults: Vec<RuleFault>,
    /// How the files were decoded.
    pub notes: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RuleFault {
    pub kind: RuleFaultKind,
    /// A file and a place in it, or a rule.
    pub place: String,
    pub problem: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleFaultKind {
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
struct RuleFileReader {
    listing: Listing,
    /// Each relation by its [`key`].
    names: HashMap<String, String>,
    sexes: HashMap<String, Sex>,
    faults: Vec<RuleFault>,
    notes: Vec<Message>,
}

pub fn import(files: &[RuleFile]) -> Result<RuleImport> {
    let mut reader = RuleFileReader::default();
    for part in RuleFileKind::ALL {
        match (part, files.iter().find(|file| file.part == part)) {
            (RuleFileKind::Logic, None) => {
                return Err(Error::invalid(format!(
                    "there is no {}.json, which names the relations.",
                    part.stem()
                )));
            }
            (_, None) => {
                reader.fault(RuleFaultKind::Missing, part.stem(), "there is no such file.".to_owned())
            }
            (RuleFileKind::Logic, Some(file)) => reader.logic(file)?,
            (RuleFileKind::Hierarchy, Some(file)) => reader.hierarchy(file)?,
            (RuleFileKind::Composition, Some(file)) => reader.compositions(file)?,
            (RuleFileKind::Conflict | RuleFileKind::Antisymmetric, Some(file)) => reader.clashes(file)?,
        }
    }

    let RuleFileReader { mut listing, sexes, mut faults, notes, .. } = reader;
    let rules = Rules::from_listing(&listing).map_err(Error::invalid)?;
    faults.extend(rules.check().into_iter().map(|found| RuleFault {
        kind: RuleFaultKind::Contradiction,
        place: found.rule,
        problem: found.problem,
    }));
    faults.extend(implausible::disputed(&listing));
    faults.extend(implausible::of_sex(&listing, &sexes));
    faults.sort_by_key(|fault| fault.kind);

    listing.notes = json!({
        "source": "Imported from files in the layout released with SymbolicThought (Zhao et al.). No rule was corrected.",
        "faults": faults,
    });
    Ok(RuleImport { listing, faults, notes })
}

impl RuleFileKind {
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

impl RuleFaultKind {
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

impl RuleFileReader {
    fn fault(&mut self, kind: RuleFaultKind, place: &str, problem: String) {
        self.faults.push(RuleFault { kind, place: place.to_owned(), problem });
    }

    /// The relation that `written` names. Anything but its very name is a fault.
    fn relation(&mut self, written: &str, place: &str) -> Option<String> {
        let found = self.names.get(&key(written)).cloned();
        match &found {
            None => self.fault(
                RuleFaultKind::UnknownName,
                place,
                format!("{} is not a relation.", quoted(written)),
            ),
            Some(name) if name != written => {
                self.fault(
                    RuleFaultKind::Spelling,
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
    same_name::key(name).replace('’', "'")
}
