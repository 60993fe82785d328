//! A closure for programs to read. It can have millions of facts, so it is written as it is walked.

use std::collections::BTreeMap;
use std::io;
use std::io::Write;

use serde::ser::{Serialize, Serializer};
use serde_json::json;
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
    entries(outcome, proofs, asked, out).map_err(super::output::failed)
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

fn entries(
    outcome: &NamedClosure,
    proofs: bool,
    asked: Option<Fact>,
    out: &mut impl Write,
) -> io::Result<()> {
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

    out.write_all(br#"{"closure":"#)?;
    write_facts(outcome, &facts, out)?;
    out.write_all(br#","suggestions":"#)?;
    write_facts(outcome, closure.suggestions(), out)?;
    write_entry(out, "conflicts", &LazyJsonList(closure.conflicts(), conflict))?;
    write_entry(out, "warnings", &LazyJsonList(closure.warnings(), conflict))?;
    write_entry(out, "names", &names)?;
    write_entry(out, "sexes", &sexes)?;
    if proofs {
        let proved = [&facts, closure.suggestions()].concat();
        let last_step = |&fact: &Fact| closure.last_step(fact).as_ref().map(step);
        let dispute = |Dispute { asserted, conflicts }: &Dispute| NamedDispute {
            given: asserted.iter().map(named).collect(),
            conflicts: conflicts.iter().map(conflict).collect(),
        };
        write_entry(out, "proofs", &LazyJsonList(&proved, last_step))?;
        write_entry(out, "disputes", &LazyJsonList(&closure.disputes(), dispute))?;
    }

    if let Some(fact) = asked {
        write_entry(out, "why", &closure.proof(fact).as_deref().map(|steps| LazyJsonList(steps, step)))?;
    }
    writeln!(out, "}}")
}

fn write_entry(out: &mut impl Write, key: &str, value: &impl Serialize) -> io::Result<()> {
    write!(out, r#","{key}":"#)?;
    Ok(serde_json::to_writer(out, value)?)
}

/// A name is in many facts, and is put in quotation marks only once.
fn write_facts(outcome: &NamedClosure, facts: &[Fact], out: &mut impl Write) -> io::Result<()> {
    let quoted = |name: &str| json!(name).to_string();
    let mut people = foldhash::HashMap::default();
    let mut relations = foldhash::HashMap::default();
    out.write_all(b"[")?;
    for (number, &Fact { subject, relation, object }) in facts.iter().enumerate() {
        out.write_all(if number == 0 { b"[" } else { b",[" })?;
        let person = |person| move || quoted(outcome.people().name(person));
        out.write_all(people.entry(subject).or_insert_with(person(subject)).as_bytes())?;
        let between = || format!(",{},", quoted(outcome.rules.name(relation)));
        out.write_all(relations.entry(relation).or_insert_with(between).as_bytes())?;
        out.write_all(people.entry(object).or_insert_with(person(object)).as_bytes())?;
        out.write_all(b"]")?;
    }
    out.write_all(b"]")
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
