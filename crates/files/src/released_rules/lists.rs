//! The two JSON files: sexes, exclusive relations and inverses in one, and the hierarchy in the other.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use tacit_base::error::{Error, Result};
use tacit_base::text::encoding;
use tacit_base::text::words::{listed, quoted};
use tacit_reasoner::Sex;

use super::{MAX_RELATIONS, RuleFaultKind, RuleFile, RuleFileReader, key};

#[derive(serde::Deserialize)]
struct Logic {
    gender: Entries,
    #[serde(default)]
    exclusive: Entries,
    #[serde(default)]
    inversion: Entries,
    #[serde(default)]
    antisymmetric: Entries,
}

#[derive(serde::Deserialize)]
struct Hierarchy {
    #[serde(rename = "equivalent relations")]
    narrower: Entries,
    /// Headings, which are not relations themselves.
    #[serde(default, rename = "High-Level relations")]
    groups: Entries,
}

/// An object's members, with any that a map would lose to a later one of the same name.
#[derive(Default)]
struct Entries(Vec<(String, Value)>);

impl RuleFileReader {
    pub(super) fn logic(&mut self, file: &RuleFile) -> Result<()> {
        let Logic { gender, exclusive, inversion, antisymmetric } = self.parse(file)?;
        for (name, _) in gender.0.iter().filter(|(name, _)| !key(name).is_empty()) {
            if self.names.insert(key(name), key(name)).is_none() {
                self.listing.relations.push(key(name));
            }
        }
        self.listing.relations.sort_unstable();

        if !(1..=MAX_RELATIONS).contains(&self.names.len()) {
            let name = &file.name;
            let count = self.names.len();
            return Err(Error::invalid(format!(
                "{name}: \"gender\" must name 1 to {MAX_RELATIONS} relations, and names {count}."
            )));
        }

        let place = |section| format!("{}, \"{section}\"", file.name);
        for (relation, letter) in self.letters(gender, &place("gender"), ["F", "M", "U"]) {
            self.sexes.extend([Sex::Female, Sex::Male].get(letter).map(|&sex| (relation, sex)));
        }
        let exclusive = self.letters(exclusive, &place("exclusive"), ["Y", "N"]);
        self.listing.exclusive =
            exclusive.into_iter().filter(|(_, letter)| *letter == 0).map(|(name, _)| name).collect();

        if !antisymmetric.0.is_empty() {
            self.fault(
                RuleFaultKind::Unreadable,
                &place("antisymmetric"),
                "these rules belong in their own table.".to_owned(),
            );
        }

        self.inverses(inversion, &place("inversion"));
        Ok(())
    }

    pub(super) fn hierarchy(&mut self, file: &RuleFile) -> Result<()> {
        let Hierarchy { narrower, groups } = self.parse(file)?;
        let place = |section| format!("{}, \"{section}\"", file.name);
        for (wider, narrower) in self.lists(narrower, &place("equivalent relations")) {
            self.listing.subtype.extend(narrower.into_iter().map(|narrower| [narrower, wider.clone()]));
        }
        for (group, members) in groups.0 {
            self.members(&group, &members, &place("High-Level relations"));
        }
        Ok(())
    }

    fn inverses(&mut self, entries: Entries, place: &str) {
        let lists = self.lists(entries, place);
        let of = |relation: &String| -> BTreeSet<&String> {
            lists.iter().filter(|(own, _)| own == relation).flat_map(|(_, inverses)| inverses).collect()
        };
        for relation in self.listing.relations.clone() {
            let inverses = Vec::from_iter(of(&relation));
            let name = quoted(&relation);
            match inverses[..] {
                [] => self.fault(RuleFaultKind::Missing, place, format!("{name} has no inverse.")),
                [inverse] if *inverse == relation => self.listing.symmetric.push(relation),
                [inverse] => {
                    // A narrower relation may share the inverse of a wider one, which then leads elsewhere.
                    if of(inverse).is_empty() {
                        let problem =
                            format!("{name} inverts to {}, which inverts to nothing.", quoted(inverse));
                        self.fault(RuleFaultKind::UnreturnedInverse, place, problem);
                    }
                    self.listing.inverse.push([relation, inverse.clone()]);
                }
                _ => {
                    let options = listed(inverses.iter().map(|inverse| quoted(inverse)));
                    self.fault(
                        RuleFaultKind::Alternatives,
                        place,
                        format!("{name} inverts to one of {options}."),
                    );
                }
            }
        }
    }

    fn parse<T: DeserializeOwned>(&mut self, RuleFile { name, bytes, .. }: &RuleFile) -> Result<T> {
        let text = encoding::decode(name, bytes)?;
        self.notes.extend(text.notes);
        serde_json::from_str(&text.value).map_err(|error| {
            Error::invalid(format!("{name} is not laid out as the released file is: {error}."))
        })
    }

    /// The entries whose keys are relations.
    fn known(&mut self, entries: Entries, place: &str) -> Vec<(String, Value)> {
        let mut known = Vec::new();
        let mut seen = HashSet::new();
        for (written, value) in entries.0 {
            let Some(relation) = self.relation(&written, place) else { continue };
            if !seen.insert(relation.clone()) {
                self.fault(RuleFaultKind::Repeated, place, format!("{} has two entries.", quoted(&relation)));
            }
            known.push((relation, value));
        }
        known
    }

    /// Each relation with an index into `letters`.
    fn letters<const N: usize>(
        &mut self,
        entries: Entries,
        place: &str,
        letters: [&str; N],
    ) -> Vec<(String, usize)> {
        let mut read = Vec::new();
        for (relation, value) in self.known(entries, place) {
            let written = value.as_str().unwrap_or_default().trim();
            match letters.iter().position(|letter| letter.eq_ignore_ascii_case(written)) {
                Some(letter) => read.push((relation, letter)),
                None => self.fault(
                    RuleFaultKind::Unreadable,
                    place,
                    format!("{} needs one of {}.", quoted(&relation), listed(letters)),
                ),
            }
        }
        read
    }

    fn lists(&mut self, entries: Entries, place: &str) -> Vec<(String, Vec<String>)> {
        let known = self.known(entries, place).into_iter();
        known.map(|(relation, value)| (relation.clone(), self.members(&relation, &value, place))).collect()
    }

    fn members(&mut self, owner: &str, value: &Value, place: &str) -> Vec<String> {
        let Ok(names) = Vec::<&str>::deserialize(value) else {
            self.fault(RuleFaultKind::Unreadable, place, format!("{} needs a list of names.", quoted(owner)));
            return Vec::new();
        };
        names.into_iter().filter_map(|name| self.relation(name, place)).collect()
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object with a member for each relation")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
