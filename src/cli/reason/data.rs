//! A closure for programs to read. It can have millions of facts, so it is written as it is walked.

use std::collections::BTreeMap;
use std::io::Write;

use serde::ser::{Serialize, SerializeMap, Serializer};
use tacit_base::error::Result;
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};
use tacit_reasoner::{Conflict, ConflictKind, Dispute, Fact, Reason, Step};

use super::NamedClosure;

type NamedFact<'a> = [&'a str; 3];

#[derive(serde::Serialize)]
struct NamedConflict<'a> {
    kind: ConflictKind,
    a: NamedFact<'a>,
    b: NamedFact<'a>,
}

#[derive(serde::Serialize)]
struct NamedStep<'a> {
    fact: NamedFact<'a>,
    reason: Reason,
    from: Vec<NamedFact<'a>>,
}

#[derive(serde::Serialize)]
struct NamedDispute<'a> {
    given: Vec<NamedFact<'a>>,
    conflicts: Vec<NamedConflict<'a>>,
}

/// A JSON list whose elements are made one at a time.
struct LazyJsonList<'a, T, F>(&'a [T], F);

pub fn json(outcome: &NamedClosure, proofs: bool, asked: Option<Fact>, out: &mut impl Write) -> Result<()> {
    let written = entries(outcome, proofs, asked, &mut serde_json::Serializer::new(&mut *out));
    written.map_err(std::io::Error::from).and_then(|()| writeln!(out)).map_err(super::output::failed)
}

pub fn csv(outcome: &NamedClosure, out: &mut impl Write) -> Result<()> {
    let mut writer = TableWriter::new(TableFormat::Csv, out, &["subject", "relation", "object", "origin"])?;
    let mut row = |fact: Fact, origin: &str| {
        let [subject, relation, object] = outcome.names(fact);
        writer.row(&[subject, relation, object, origin].map(OutputCell::Text))
    };
    for fact in sorted(outcome) {
        row(fact, if outcome.is_given(fact) { "annotated" } else { "inferred" })?;
    }
    outcome.closure.suggestions().iter().try_for_each(|&fact| row(fact, "suggested"))?;
    outcome.given.premises.rejected.iter().try_for_each(|&fact| row(fact, "rejected"))?;
    writer.finish().map(drop)
}

fn entries<S: Serializer>(
    outcome: &NamedClosure,
    proofs: bool,
    asked: Option<Fact>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let NamedClosure { rules, given, closure } = outcome;
    let named = |&fact: &Fact| outcome.names(fact);
    let conflict =
        |Conflict { kind, a, b, .. }: &Conflict| NamedConflict { kind: *kind, a: named(a), b: named(b) };
    let step = |Step { fact, reason, from, .. }: &Step| NamedStep {
        fact: named(fact),
        reason: *reason,
        from: from.iter().map(named).collect(),
    };
    let names: BTreeMap<_, _> =
        given.spellings.iter().map(|(spelling, &relation)| (spelling, rules.name(relation))).collect();
    let sexes: BTreeMap<_, _> = (0..)
        .zip(given.people.names())
        .filter_map(|(person, name)| Some((name, closure.sex(person)?)))
        .collect();
    let facts = sorted(outcome);

    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("closure", &LazyJsonList(&facts, named))?;
    map.serialize_entry("suggestions", &LazyJsonList(closure.suggestions(), named))?;
    map.serialize_entry("conflicts", &LazyJsonList(closure.conflicts(), conflict))?;
    map.serialize_entry("warnings", &LazyJsonList(closure.warnings(), conflict))?;
    map.serialize_entry("names", &names)?;
    map.serialize_entry("sexes", &sexes)?;
    if proofs {
        let proved = [&facts, closure.suggestions()].concat();
        let last_step = |&fact: &Fact| closure.last_step(fact).as_ref().map(step);
        let dispute = |Dispute { asserted, conflicts }: &Dispute| NamedDispute {
            given: asserted.iter().map(named).collect(),
            conflicts: conflicts.iter().map(conflict).collect(),
        };
        map.serialize_entry("proofs", &LazyJsonList(&proved, last_step))?;
        map.serialize_entry("disputes", &LazyJsonList(&closure.disputes(), dispute))?;
    }

    if let Some(fact) = asked {
        map.serialize_entry("why", &closure.proof(fact).as_deref().map(|steps| LazyJsonList(steps, step)))?;
    }
    map.end()
}

fn sorted(outcome: &NamedClosure) -> Vec<Fact> {
    let mut facts: Vec<Fact> = outcome.closure.facts().collect();
    facts.sort_unstable();
    facts
}

impl<T, U: Serialize, F: Fn(&T) -> U> Serialize for LazyJsonList<'_, T, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(&self.1))
    }
}
