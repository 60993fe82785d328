//! Pairs of facts that cannot both be true, or seldom are.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::fixpoint::FactTable;
use crate::index::FactId;
use crate::rules::{CardinalityLimit, Severity};
use crate::{Fact, Person, Reason, Rules, Sex, TooLarge};

/// Two facts that cannot both be true or, as a warning, seldom are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Conflict {
    /// Why they clash.
    pub kind: ConflictKind,
    /// One of the two.
    pub a: Fact,
    /// The other. The same as `a` only where a role goes against a stated sex.
    pub b: Fact,
}

/// The kind of rule that two facts break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConflictKind {
    /// Two relations from one person to another.
    Incompatible,
    /// A relation one way, and one the other way.
    Asymmetric,
    /// Too many people in one relation to the same person.
    Exclusive,
    /// Roles that need both sexes.
    Sex,
}

/// The impossible pairs and the unusual ones, each sorted.
pub(super) fn find(table: &FactTable) -> Result<[Vec<Conflict>; 2], TooLarge> {
    let mut found = [sex_conflicts(table), Vec::new()];
    for (id, row) in (0..).zip(&table.rows) {
        let a = row.fact;
        let info = table.rules.info(a.relation);
        for clash in &info.clashes {
            let b = clash.with.from(a);
            if a < b && table.id(b).is_some() {
                let kind =
                    if clash.with.back { ConflictKind::Asymmetric } else { ConflictKind::Incompatible };
                found[clash.severity as usize].push(Conflict { kind, a, b });
            }
        }

        for limit in &info.limits {
            let later = rivals(table, limit, a)
                .into_iter()
                .filter(|&rival| rival > id)
                .map(|rival| table.row(rival).fact);
            let pair = |b: Fact| Conflict { kind: ConflictKind::Exclusive, a: a.min(b), b: a.max(b) };
            found[limit.severity as usize].extend(later.map(pair));
        }

        if found.iter().any(|pairs| pairs.len() > table.most_facts) {
            return Err(TooLarge::Conflicts);
        }
    }

    for pairs in &mut found {
        pairs.sort_unstable();
        pairs.dedup();
    }
    Ok(found)
}

/// Whether adding `fact` would be impossible or unusual.
pub(super) fn would_conflict(table: &FactTable, fact: Fact) -> bool {
    let info = table.rules.info(fact.relation);
    info.clashes.iter().any(|clash| table.id(clash.with.from(fact)).is_some())
        || info.sex.is_some_and(|needed| table.sexes.sex_of(fact.subject).is_some_and(|known| known != needed))
        // What excuses a second father that is given is no ground for suggesting one.
        || info.limits.iter().any(|limit| table.with(limit.per, limit.per.person_in(fact), fact.relation).len() >= limit.most)
}

/// The other facts that count against `limit` with `fact`, if together they are too many.
fn rivals(table: &FactTable, limit: &CardinalityLimit, fact: Fact) -> Vec<FactId> {
    let sharing = table.with(limit.per, limit.per.person_in(fact), fact.relation);
    let counts =
        |fact: Fact| !limit.unless.iter().any(|&excuse| table.id(fact.with(excuse, false)).is_some());
    if sharing.len() <= limit.most || !counts(fact) {
        return Vec::new();
    }

    let subject = limit.per.other().person_in(fact);
    let is_another = |other: Fact| {
        let object = limit.per.other().person_in(other);
        let is_same = |relation| table.id(Fact { subject, relation, object }).is_some();
        object != subject && !table.rules.same_person.is_some_and(is_same)
    };
    let is_rival = |&id: &FactId| counts(table.row(id).fact) && is_another(table.row(id).fact);
    let rivals: Vec<FactId> = sharing.iter().copied().filter(is_rival).collect();
    if rivals.len() < limit.most { Vec::new() } else { rivals }
}

/// Each role is set against the first role of the other sex, which names them all without listing every pair.
fn sex_conflicts(table: &FactTable) -> Vec<Conflict> {
    let sex_of_role = |fact: Fact| table.rules.info(fact.relation).sex;
    let mut roles: BTreeMap<Person, [Vec<Fact>; 2]> = BTreeMap::new();
    for row in table.rows.iter().filter(|row| row.reason != Reason::Sex) {
        let Some(sex) = sex_of_role(row.fact) else { continue };
        let repeats =
            |premise: Fact| premise.subject == row.fact.subject && sex_of_role(premise) == Some(sex);
        if !row.premises().any(|premise| repeats(table.row(premise).fact)) {
            roles.entry(row.fact.subject).or_default()[sex as usize].push(row.fact);
        }
    }

    let mut found = Vec::new();
    let mut report =
        |a: Fact, b: Fact| found.push(Conflict { kind: ConflictKind::Sex, a: a.min(b), b: a.max(b) });
    for (&person, [female, male]) in &roles {
        match (table.sexes.stated(person), female.first().zip(male.first())) {
            (Some(Sex::Female), _) => male.iter().for_each(|&role| report(role, role)),
            (Some(Sex::Male), _) => female.iter().for_each(|&role| report(role, role)),
            (None, Some((&her, &his))) => {
                female.iter().for_each(|&role| report(role, his));
                male.iter().for_each(|&role| report(her, role));
            }
            (None, None) => {}
        }
    }

    found
}

impl Conflict {
    /// One sentence, which fits a warning as well as a conflict.
    pub fn explain<S: AsRef<str>>(&self, rules: &Rules, name: impl Fn(Person) -> S) -> String {
        let [a, b] = [self.a, self.b].map(|fact| rules.describe_fact(fact, &name));
        let info = rules.info(self.a.relation);
        match self.kind {
            ConflictKind::Sex if self.a == self.b => {
                format!("{a}, which goes against the sex given for {}.", name(self.a.subject).as_ref())
            }
            ConflictKind::Sex => format!("{a}, and {b}: one role is a woman's and the other a man's."),
            ConflictKind::Exclusive => {
                let limit = info
                    .limits
                    .iter()
                    .find(|limit| limit.per.person_in(self.a) == limit.per.person_in(self.b));
                let most = match limit.map_or(1, |limit| limit.most) {
                    1 => "one".to_owned(),
                    2 => "two".to_owned(),
                    most => most.to_string(),
                };
                let can = match limit.map(|limit| limit.severity) {
                    Some(Severity::Unusual) => "there are seldom",
                    _ => "there cannot be",
                };
                let excuses: Vec<&str> =
                    limit.iter().flat_map(|limit| &limit.unless).map(|&excuse| rules.name(excuse)).collect();
                let unless = match excuses[..] {
                    [] => String::new(),
                    _ => format!(", unless one is marked as {}", excuses.join(" or ")),
                };
                format!("{a}, and {b}, but {can} more than {most}{unless}.")
            }
            ConflictKind::Incompatible | ConflictKind::Asymmetric => {
                format!("{a}, and {b}, {}.", self.verdict(rules).unwrap_or_default())
            }
        }
    }

    /// What is said of two relations between one pair. The other kinds need more words.
    pub(super) fn verdict(&self, rules: &Rules) -> Option<&'static str> {
        let clash =
            rules.info(self.a.relation).clashes.iter().find(|clash| clash.with.from(self.a) == self.b);
        match (self.kind, clash.map(|clash| clash.severity)) {
            (ConflictKind::Exclusive | ConflictKind::Sex, _) => None,
            (_, Some(Severity::Unusual)) => Some("which is unusual"),
            _ => Some("which cannot both be true"),
        }
    }
}
