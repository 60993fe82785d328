//! A rule base as plain lists.

use serde::{Deserialize, Serialize};

use super::{CardinalityLimit, FactSide, Relation, RelationInfo, Rules, RulesError, Severity};

/// The seven kinds of rule, all strict, with names kept as written. As JSON it is a rule file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct Listing {
    pub relations: Vec<String>,
    /// r(x, y) gives r(y, x).
    #[serde(default)]
    pub symmetric: Vec<String>,
    /// a(x, y) gives b(y, x). It does not hold from b to a unless that is listed too.
    #[serde(default)]
    pub inverse: Vec<[String; 2]>,
    /// a(x, y) gives b(x, y).
    #[serde(default)]
    pub subtype: Vec<[String; 2]>,
    /// a(x, y) and b(y, z) give c(x, z), unless x is z.
    #[serde(default)]
    pub compose: Vec<[String; 3]>,
    /// a(x, y) conflicts with b(x, y).
    #[serde(default)]
    pub incompatible: Vec<[String; 2]>,
    /// a(x, y) conflicts with b(y, x).
    #[serde(default)]
    pub asymmetric: Vec<[String; 2]>,
    /// r(x, y) conflicts with r(x, z).
    #[serde(default)]
    pub exclusive: Vec<String>,
    /// Anything for people to read. The reasoner does not.
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub notes: serde_json::Value,
}

pub(super) fn parse(file_name: &str, text: &str) -> Result<Rules, RulesError> {
    if text.len() > Rules::MAX_MEBIBYTES << 20 {
        return Err(RulesError(format!(
            "{file_name} is over the limit of {} MiB. Keep fewer rules.",
            Rules::MAX_MEBIBYTES
        )));
    }

    let placed = |problem: String| RulesError(format!("{file_name}: {problem}"));
    let listing =
        serde_json::from_str(text).map_err(|error| placed(tacit_base::text::json_text::explained(&error)))?;
    Rules::from_listing(&listing).map_err(|RulesError(problem)| placed(problem))
}

impl Rules {
    /// Of a rule file in JSON, which may be larger than one in TOML.
    #[doc(hidden)]
    pub const MAX_MEBIBYTES: usize = 32;

    #[doc(hidden)]
    pub fn from_listing(listing: &Listing) -> Result<Self, RulesError> {
        let mut rules = Self { exact_names: true, ..Self::default() };
        for name in &listing.relations {
            if !rules.spellings.contains_key(name) {
                rules
                    .add_relation(RelationInfo { name: name.clone(), ..RelationInfo::default() })
                    .map_err(RulesError)?;
            }
        }

        let mut strict = rules.new_set();
        for [relation] in rules.resolve("symmetric", listing.symmetric.iter().map(std::array::from_ref))? {
            strict.add_link(relation, relation, true);
        }

        for (kind, pairs, back) in [("inverse", &listing.inverse, true), ("subtype", &listing.subtype, false)]
        {
            for [given, implied] in rules.resolve(kind, pairs)? {
                strict.add_link(given, implied, back);
            }
        }

        for rule in rules.resolve("compose", &listing.compose)? {
            strict.add_composition(rule);
        }
        for (kind, pairs, back) in
            [("incompatible", &listing.incompatible, false), ("asymmetric", &listing.asymmetric, true)]
        {
            for [one, other] in rules.resolve(kind, pairs)? {
                rules.add_clash(one, other, back, Severity::Impossible);
            }
        }

        for [relation] in rules.resolve("exclusive", listing.exclusive.iter().map(std::array::from_ref))? {
            let limit = CardinalityLimit {
                per: FactSide::Subject,
                most: 1,
                unless: Vec::new(),
                severity: Severity::Impossible,
            };
            rules.info_mut(relation).limits.push(limit);
        }

        Ok(Self { strict, ..rules }.finish())
    }

    fn resolve<'a, const N: usize>(
        &self,
        kind: &str,
        listed: impl IntoIterator<Item = &'a [String; N]>,
    ) -> Result<Vec<[Relation; N]>, RulesError> {
        let resolve = |(index, names): (usize, &[String; N])| {
            let mut found = [Relation(0); N];
            for (slot, name) in found.iter_mut().zip(names) {
                *slot = self
                    .find(name)
                    .map_err(|unknown| RulesError(format!("in rule {} of `{kind}`, {unknown}", index + 1)))?;
            }
            Ok(found)
        };
        listed.into_iter().enumerate().map(resolve).collect()
    }
}
