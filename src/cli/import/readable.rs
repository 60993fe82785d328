//! An import's report, and a form's questions, for the terminal.

use std::path::Path;

use tacit_app::studies::importing::questions::{Questionnaire, QuestionnaireQuestion};
use tacit_app::studies::importing::{ColumnReport, MatchMethod, RowCounts, SurveyImportReport};
use tacit_base::text::words::{counted, first_few};

use crate::cli::{output, remedies};

const SHOWN_CHARS: usize = 44;
const SHOWN_PROBLEMS: usize = 20;

/// `map` is the file of corrections that was written or read.
pub fn report(report: &SurveyImportReport, study: &str, map: Option<&Path>) -> String {
    let new = if report.new_cohort { "the new cohort" } else { "the cohort" };
    let tool = report.tool.name();
    let form = &report.form;
    let version = report.version;
    let cohort = &report.cohort;

    let mut problems: Vec<String> =
        report.problems.iter().take(SHOWN_PROBLEMS).map(remedies::worded).collect();
    problems.extend(
        (report.problems.len() > SHOWN_PROBLEMS)
            .then(|| format!("And {} more.", report.problems.len() - SHOWN_PROBLEMS)),
    );

    let parts = [
        format!("{tool} responses to the form {form} (version {version}), for {new} {cohort}.\n"),
        output::table(
            &["Column", "Title", "Question", "Measure", "About", "Matched by"],
            report.columns.iter().map(column),
        ),
        bullets("Questions with no column, which count as not shown", &left_out(report)),
        bullets("Responses", &responses(&report.responses)),
        bullets("Notes", &remedies::all_worded(&report.notes)),
        bullets("To correct", &problems),
        next_step(report, study, map),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn column(column: &ColumnReport) -> Vec<String> {
    // Titles in a grid differ at their ends.
    let title: Vec<char> = column.title.replace(char::is_whitespace, " ").chars().collect();
    let cut = title.len().saturating_sub(SHOWN_CHARS);
    let title = (cut > 0).then_some(&'…').into_iter().chain(&title[cut + usize::from(cut > 0)..]).collect();
    let mut row = vec![column.number.to_string(), title];
    let (Some(question), Some(how)) = (&column.question, column.matched_by) else {
        row.push(column.role.to_owned());
        return row;
    };

    let how = match how {
        MatchMethod::Map => "the map",
        MatchMethod::Name => "name",
        MatchMethod::Title => "title",
        MatchMethod::Values => "title and values",
        MatchMethod::Position => "position",
    };

    let mut about: String =
        question.text.replace(char::is_whitespace, " ").chars().take(SHOWN_CHARS).collect();
    if about.chars().count() < question.text.chars().count() {
        about.pop();
        about.push('…');
    }

    row.extend([
        question.id.clone(),
        question.measure.clone(),
        about,
        how.to_owned() + if column.swapped { ", swapped" } else { "" },
    ]);
    row
}

fn left_out(report: &SurveyImportReport) -> Vec<String> {
    let mut measures: Vec<(&str, Vec<String>)> = Vec::new();
    for question in &report.left_out {
        match measures.iter_mut().find(|(measure, _)| *measure == question.measure) {
            Some((_, ids)) => ids.push(question.id.clone()),
            None => measures.push((&question.measure, vec![question.id.clone()])),
        }
    }
    measures.into_iter().map(|(measure, ids)| format!("{measure}: {}", first_few(ids))).collect()
}

fn responses(counts: &RowCounts) -> Vec<String> {
    let told = |counts: &[(usize, &str)]| -> Vec<String> {
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect()
    };
    let among = told(&[
        (counts.incomplete, "incomplete"),
        (counts.failed_a_check, "with a failed attention check"),
        (counts.rejected, "rejected"),
    ]);
    let among = if among.is_empty() { String::new() } else { format!(" ({})", among.join(", ")) };

    let others = told(&[
        (counts.known, "known"),
        (counts.completed, "known, and finished since"),
        (counts.rejected_since, "known, and rejected since"),
        (counts.changed, "known, with changed answers"),
        (counts.repeats, "left out: the person has taken part already"),
        (counts.previews, "left out: previews and tests"),
        (counts.spam, "left out: spam"),
        (counts.empty, "left out: no answers"),
    ]);
    [vec![format!("{} new{among}", counts.new)], others].concat()
}

fn bullets(heading: &str, lines: &[String]) -> String {
    let bullets: String = lines.iter().map(|line| format!("- {line}\n")).collect();
    if lines.is_empty() { bullets } else { format!("{heading}:\n{bullets}") }
}

fn next_step(report: &SurveyImportReport, study: &str, map: Option<&Path>) -> String {
    let new = report.responses.new;
    let updated = report.responses.changes() - report.responses.new;
    let updated = if updated > 0 { format!(", and updated {updated}") } else { String::new() };
    let stored = format!("Stored {}{updated}.", counted(new, "new response"));
    let correct = match map.map(Path::display) {
        Some(map) => format!("edit {map} and run this with --map {map}"),
        None => "add --write-map map.toml and edit that file".to_owned(),
    };
    match (report.stored, report.problems.is_empty()) {
        (_, true) if report.responses.changes() == 0 => {
            "Nothing was added: the file has no response that is new to the study.".to_owned()
        }
        (true, _) if report.new_cohort => {
            format!(
                "{stored} Before you publish the study's file again, add the new cohort to it, as `tacit study show {study}` prints it."
            )
        }
        (true, _) => stored,
        (false, true) => format!("Nothing is stored yet. If this is right, add --yes. If not, {correct}."),
        (false, false) => format!("Nothing can be stored yet. To correct the matching, {correct}."),
    }
}

pub fn questionnaire(questionnaire: &Questionnaire) -> String {
    let mut parts = vec![format!(
        "The form {} (version {}). Paste titles, rows and options as they are, but not the lines in square brackets.",
        questionnaire.form, questionnaire.version
    )];
    for section in &questionnaire.sections {
        parts.push(format!("[Section]\n{}\n{}", section.title, section.instructions).trim_end().to_owned());
        parts.extend(section.questions.iter().map(question));
    }
    parts.join("\n\n")
}

fn question(question: &QuestionnaireQuestion) -> String {
    let mut about =
        vec![question.kind.to_owned(), if question.required { "required" } else { "optional" }.to_owned()];
    about.splice(..0, question.names.as_ref().map(|names| names.id.clone()));
    about.extend(
        question.only_after.as_ref().map(|(id, options)| format!("only if {id} is {}", options.join(" or "))),
    );
    let mut lines = vec![format!("[{}]", about.join(", ")), question.title.clone()];
    if !question.hint.is_empty() {
        lines.extend(["[Description]".to_owned(), question.hint.clone()]);
    }
    let mut options = (!question.options.is_empty()).then(|| "[Options]".to_owned());
    if let (Some(first), Some(last)) = (question.rows.first(), question.rows.last()) {
        let heading =
            if question.names.is_some() { options.take().map_or("", |_| "Options") } else { "Rows" };
        lines.push(format!("[{heading}, {} to {}]", first.names.id, last.names.id));
        lines.extend(question.rows.iter().map(|row| row.text.clone()));
    }
    lines.extend(options.into_iter().chain(question.options.iter().cloned()));
    lines.join("\n")
}
