//! Writes a matching as a file of corrections. Read back unchanged, it gives the same matching.

use std::collections::{BTreeMap, BTreeSet};

use tacit_files::survey::SurveyColumn;

use super::cells::number;
use super::corrections::{FORMAT, IGNORE, PERSON, ResolvedCorrections, UNDECIDED, ValueLabels};
use super::matching::{ColumnMatch, SideOrder};
use super::report::{QuestionReport, SurveyImportReport};
use super::targets::{ColumnTarget, ColumnTargets, TargetKind};

const INTRODUCTION: &str = "\
# How a survey's columns match a form's questions. Edit it, and import the survey with it as the map.
# `question` is a question's id, \"ignore\", \"person\" for the recruitment id, or \"?\" to leave it open.
# Under `values`, a value is given its code, or \"\" if it is no answer.";

pub fn write(
    report: &SurveyImportReport,
    columns: &[SurveyColumn],
    targets: &ColumnTargets,
    roles: &[ColumnMatch],
    corrected: &ResolvedCorrections,
) -> String {
    let mut lines = vec![
        INTRODUCTION.to_owned(),
        format!("format = {FORMAT}"),
        format!("form = {}", string(&format!("{}@{}", report.form, report.version))),
        format!("ignore_unmatched = {}", corrected.ignore_unmatched),
    ];
    lines.extend(scales(report, targets, corrected));

    for (index, (column, role)) in columns.iter().zip(roles).enumerate() {
        lines.push(format!("\n[[column]]\nnumber = {}\ntitle = {}", column.number, string(&column.title)));
        let correction = corrected.columns.get(&index);
        match role {
            ColumnMatch::Question { target, sides, .. } => {
                let target = &targets.all[*target];
                lines.push(format!(
                    "question = \"{}\" # {}",
                    target.id,
                    described(&QuestionReport::from_target(target))
                ));
                lines.extend(match (sides, correction.and_then(|correction| correction.swapped)) {
                    (_, Some(swapped)) => Some(format!("swapped = {swapped}")),
                    (SideOrder::SeemSwapped, _) => Some("# swapped = true".to_owned()),
                    _ => None,
                });
                lines.extend(column_values(
                    report,
                    column,
                    target,
                    targets,
                    correction.map(|correction| &correction.values),
                ));
            }
            ColumnMatch::Person => lines.push(format!("question = \"{PERSON}\"")),
            ColumnMatch::Ignored => lines.push(format!("question = \"{IGNORE}\"")),
            ColumnMatch::Unmatched { .. } => lines.push(format!("question = \"{UNDECIDED}\"")),
            ColumnMatch::Ambiguous(candidates) => {
                lines.push(format!("question = \"{UNDECIDED}\""));
                lines.extend(
                    candidates
                        .iter()
                        .map(|&target| listed(&QuestionReport::from_target(&targets.all[target]))),
                );
            }
        }
    }

    if !report.left_out.is_empty() {
        lines.push("\n# The questions that have no column:".to_owned());
        lines.extend(report.left_out.iter().map(listed));
    }
    lines.join("\n") + "\n"
}

fn scales(
    report: &SurveyImportReport,
    targets: &ColumnTargets,
    corrected: &ResolvedCorrections,
) -> Vec<String> {
    let codes: BTreeMap<&str, Vec<String>> = targets
        .all
        .iter()
        .map(|target| (target.measure, target.block.input.codes().unwrap_or_default()))
        .collect();

    let is_list = |column: usize| {
        let question =
            report.columns.iter().find(|one| one.number == column).and_then(|one| one.question.as_ref());
        question
            .and_then(|question| targets.with_id(&question.id))
            .is_some_and(|target| targets.all[target].kind == TargetKind::List)
    };

    let mut lines = Vec::new();
    for (measure, codes) in codes {
        let mut entries = written(corrected.values.get(measure));
        let numbered = report.numbered.get(measure).into_iter().flatten().zip(1..);
        let is_open = |number: &usize| {
            corrected.values.get(measure).is_none_or(|labels| labels.get(&number.to_string()).is_none())
        };
        entries.extend(
            numbered
                .filter(|(_, number)| is_open(number))
                .map(|(code, number)| format!("\"{number}\" = {}", string(code))),
        );
        let unknown = report
            .unknown_values
            .iter()
            .filter(|one| one.measure == measure && !codes.is_empty() && !is_list(one.column));
        entries.extend(unknown.map(|one| stub(&one.value)).collect::<BTreeSet<_>>());
        if !entries.is_empty() {
            let is_bare = measure.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            lines.push(format!(
                "\n[values.{}] # {}",
                if is_bare { measure.to_owned() } else { string(measure) },
                comment(&codes.join(", "))
            ));
            lines.extend(entries);
        }
    }
    lines
}

fn column_values(
    report: &SurveyImportReport,
    column: &SurveyColumn,
    target: &ColumnTarget,
    targets: &ColumnTargets,
    labels: Option<&ValueLabels>,
) -> Vec<String> {
    let mut lines = written(labels);
    let unknown = report
        .unknown_values
        .iter()
        .filter(|one| one.column == column.number && target.kind == TargetKind::List);
    let options = unknown.flat_map(|one| {
        let is_numbers = one.value.split(',').all(|part| number(part).is_some());
        one.value.split(move |c| c == ';' || c == '|' || (is_numbers && c == ',')).map(str::trim)
    });
    let stubs: BTreeSet<String> = options.filter(|option| !option.is_empty()).map(stub).collect();
    if !stubs.is_empty() {
        lines.extend(stubs);
        lines.push("# Each stands for \"none\", or for one of these rows:".to_owned());
        lines.extend(targets.rows_of(target).map(|row| listed(&QuestionReport::from_target(row))));
    }

    if !lines.is_empty() {
        lines.insert(0, "[column.values]".to_owned());
    }
    lines
}

fn written(labels: Option<&ValueLabels>) -> Vec<String> {
    let entries = labels.into_iter().flat_map(|labels| &labels.written);
    entries.map(|(label, code)| format!("{} = {}", string(label), string(code))).collect()
}

fn stub(value: &str) -> String {
    format!("# {} = \"{UNDECIDED}\"", string(value))
}

fn listed(question: &QuestionReport) -> String {
    format!("#   {} {}", question.id, described(question))
}

fn described(question: &QuestionReport) -> String {
    comment(&format!("{}: {}", question.measure, question.text))
}

fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A JSON string is a TOML string on one line, but for one character.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
