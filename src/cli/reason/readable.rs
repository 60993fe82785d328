//! A closure for people to read.

use tacit_base::text::words::{counted, grouped};
use tacit_reasoner::{Dispute, Fact, Reason};

use super::{Arguments, NamedClosure};

const SHOWN: usize = 40;

pub fn overview(outcome: &NamedClosure, arguments: &Arguments) -> String {
    let closure = &outcome.closure;
    let most = if arguments.all { usize::MAX } else { SHOWN };
    let disputes = closure.disputes();
    let warnings = closure.doubts();
    let mut derived = closure.principal();
    derived.retain(|&fact| !outcome.is_given(fact));

    let proof = |fact: Fact| if arguments.proofs { steps(outcome, fact, "      ") } else { String::new() };
    let fact = |&fact: &Fact| format!("  {}.\n{}", sentence(outcome, fact), proof(fact));
    let dispute = |Dispute { asserted, conflicts }: &Dispute| {
        let Some(first) = conflicts.first() else { return String::new() };
        let grounds = match asserted.iter().all(|fact| [first.a, first.b].contains(fact)) {
            true => String::new(),
            false => {
                list(asserted, most, "      ", |&fact| format!("      given: {}\n", sentence(outcome, fact)))
            }
        };
        let explanation = first.explain(outcome.rules, |person| outcome.people().name(person));
        format!("  {explanation}\n{grounds}{}{}", proof(first.a), proof(first.b))
    };

    let section = |title: &str, lines: String| match lines.is_empty() {
        true => lines,
        false => format!("{title}\n{lines}\n"),
    };
    let follows = if arguments.assume_usual { "What follows, if all is as usual" } else { "What follows" };
    [
        section(follows, list(&derived, most, "  ", fact)),
        section("What is probable", list(&closure.principal_suggestions(), most, "  ", fact)),
        section("Warnings", list(&warnings, most, "  ", dispute)),
        section("Conflicts", list(&disputes, most, "  ", dispute)),
        format!(
            "{} given, and {} in the closure with every inverse and wider name. {}, {}.",
            counted(outcome.given.premises.facts.len(), "fact"),
            grouped(closure.facts().len()),
            counted(disputes.len(), "conflict"),
            counted(warnings.len(), "warning"),
        ),
    ]
    .concat()
}

pub fn why(outcome: &NamedClosure, fact: Fact) -> String {
    let said = sentence(outcome, fact);
    if outcome.is_given(fact) {
        return format!("It is given that {said}.");
    }
    if outcome.closure.last_step(fact).is_some() {
        return steps(outcome, fact, "");
    }
    let mut between = outcome.closure.principal();
    between.retain(|other| (other.subject, other.object) == (fact.subject, fact.object));
    let known: String = between.into_iter().map(|other| format!("\n{}.", sentence(outcome, other))).collect();
    format!("It does not follow that {said}.{known}")
}

fn steps(outcome: &NamedClosure, fact: Fact, indent: &str) -> String {
    let steps = outcome.closure.proof(fact).unwrap_or_default().into_iter();
    let name = |person| outcome.people().name(person);
    (steps.filter(|step| step.reason != Reason::Asserted))
        .map(|step| format!("{indent}{}\n", step.explain(outcome.rules, name)))
        .collect()
}

fn list<T>(values: &[T], most: usize, indent: &str, line: impl Fn(&T) -> String) -> String {
    let shown: String = values.iter().take(most).map(line).collect();
    match values.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown}{indent}… and {} more, which --all shows.\n", grouped(more)),
    }
}

fn sentence(outcome: &NamedClosure, fact: Fact) -> String {
    let [subject, _, object] = outcome.names(fact);
    outcome.rules.sentence(subject, fact.relation, object)
}
