//! Reads the table of submissions that Prolific exports. What it holds about the people themselves is not read.

use jiff::Timestamp;
use tacit_base::error::{Error, Message, Result};
use tacit_base::text::words::{grouped, listed, quoted, shortened};
use tacit_files::survey;
use tacit_files::tabular::{ColumnSpec, InputFile, Table, TabularFile, WithNotes, plain_name};
use tacit_forms::definition::EntryMethod;
use tacit_forms::submission::{Submission, SubmissionStatus};

use crate::studies::fieldwork::recruitment;

const MAX_SUBMISSIONS: usize = 100_000;
const MAX_CODE_CHARS: usize = 100;

/// Prolific has renamed its columns over the years.
const PERSON: [&str; 3] = ["Participant id", "Prolific id", "PROLIFIC_PID"];
const SUBMISSION: [&str; 2] = ["Submission id", "session_id"];
const STATUS: [&str; 1] = ["Status"];
const CODE: [&str; 2] = ["Completion code", "entered_code"];
const COMPLETED: [&str; 2] = ["Completed at", "completed_date_time"];

/// The file does not say when it was made, so `as_of` is left for the caller.
pub(super) fn read(file: InputFile<'_>) -> Result<WithNotes<Vec<Submission>>> {
    let WithNotes { value: document, mut notes } = TabularFile::open(file.name, file.bytes)?;
    let wanted = [&PERSON[..], &STATUS, &SUBMISSION, &CODE, &COMPLETED].map(ColumnSpec::named);
    let table = Table::find(&document, &wanted)?;
    let person_column = table.required(&ColumnSpec::named(&PERSON), &mut notes)?;
    let status_column = table.required(&ColumnSpec::named(&STATUS), &mut notes)?;
    let mut optional = |names| table.column(&ColumnSpec::named(names), &mut notes);
    let (id, code, completed) = (optional(&SUBMISSION)?, optional(&CODE)?, optional(&COMPLETED)?);

    let mut submissions = Vec::new();
    let mut times = Vec::new();
    table.for_each_row(|row| {
        let cell = |column: Option<usize>| column.map_or("", |column| row.cell(column));
        let fault = |problem: String| table.sheet.error(row.line(), problem);
        if submissions.len() == MAX_SUBMISSIONS {
            return Err(fault(format!(
                "a file may have {} submissions. Split it.",
                grouped(MAX_SUBMISSIONS)
            )));
        }
        let status = parse_status(row.cell(status_column)).map_err(fault)?;
        submissions.push(Submission {
            person: person(row.cell(person_column)).map_err(fault)?,
            id: shortened(cell(id), MAX_CODE_CHARS).to_lowercase(),
            status,
            was_returned: status == SubmissionStatus::Returned,
            code: shortened(cell(code), MAX_CODE_CHARS),
            completed_at: None,
            as_of: Timestamp::UNIX_EPOCH,
        });
        times.push(cell(completed).to_owned());
        Ok(())
    })?;
    if submissions.is_empty() {
        return Err(Error::invalid(format!(
            "{} has no submissions. Download it again from Prolific.",
            file.name
        )));
    }

    let mut unread = None;
    let moments = survey::read_in_utc(times.iter().map(String::as_str));
    for ((submission, moment), written) in submissions.iter_mut().zip(moments).zip(&times) {
        submission.completed_at = moment;
        unread = unread.or((moment.is_none() && written.contains(char::is_numeric)).then_some(written));
    }
    notes.extend(unread.map(|written| {
        Message::from(format!(
            "{}: times such as {} could be read in two ways, or in none, so deadlines go by Tacit's own times. \
             Those who never started here have none. The file as Prolific gave it has no such times.",
            file.name,
            quoted(written)
        ))
    }));
    Ok(WithNotes { value: submissions, notes })
}

fn person(cell: &str) -> Result<String, String> {
    recruitment::recruit(EntryMethod::Prolific, cell, None).map(|recruit| recruit.person).ok_or_else(|| {
        format!(
            "{} is no Prolific id, which has 24 letters and digits. Use the file as Prolific gave it.",
            quoted(cell)
        )
    })
}

fn parse_status(cell: &str) -> Result<SubmissionStatus, String> {
    let written = plain_name(cell);
    SubmissionStatus::ALL.into_iter().find(|status| plain_name(status.in_words()) == written).ok_or_else(
        || {
            let known = listed(SubmissionStatus::ALL.map(SubmissionStatus::in_words));
            format!(
                "the status {} is none of {known}. Change it to the nearest, or delete the line.",
                quoted(cell)
            )
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANA: &str = "5f1a2b3c4d5e6f7a8b9c0d1e";
    const BO: &str = "6a1a2b3c4d5e6f7a8b9c0d1e";

    fn read_text(text: &str) -> Result<WithNotes<Vec<Submission>>> {
        read(InputFile { name: "export.csv", bytes: text.as_bytes() })
    }

    #[test]
    fn an_export_reads_alike_in_its_old_layout_and_as_a_spreadsheet_saves_it() {
        for text in [
            format!(
                "Submission id,Participant id,Status,Started at,Completed at,Completion code,Age\n\
                 s1,{ANA},AWAITING REVIEW,2027-03-21T10:00:00.000000Z,2027-03-21T10:20:00.000000Z,C0DE,31\n\
                 s2,{BO},TIMED-OUT,2027-03-21T11:00:00.000000Z,,,CONSENT_REVOKED\n"
            ),
            format!(
                "Wave 1\n\nsession_id;participant_id;status;started_datetime;completed_date_time;entered_code\r\n\
                 S1;{};Awaiting_Review;21.03.2027 10:00;21.03.2027 10:20;C0DE\r\n;;;;;\r\n\
                 s2;{BO};timed out;21.03.2027 11:00;;\r\n",
                ANA.to_uppercase()
            ),
        ] {
            let read = read_text(&text).unwrap().value;
            let cells = read.iter().map(|it| (&*it.person, &*it.id, it.status, &*it.code, it.completed_at));
            assert_eq!(
                Vec::from_iter(cells),
                [
                    (
                        ANA,
                        "s1",
                        SubmissionStatus::AwaitingReview,
                        "C0DE",
                        "2027-03-21T10:20:00Z".parse().ok()
                    ),
                    (BO, "s2", SubmissionStatus::TimedOut, "", None),
                ]
            );
        }
    }

    #[test]
    fn a_day_that_could_be_a_month_is_not_guessed() {
        let read = read_text(&format!("Participant id,Status,Completed at\n{ANA},APPROVED,02/01/2027 10:26"))
            .unwrap();
        assert_eq!(read.value[0].completed_at, None);
        assert!(read.notes[0].to_string().contains("\"02/01/2027 10:26\" could be read in two ways"));
    }

    #[test]
    fn a_line_that_cannot_be_read_is_named() {
        for (line, problem) in
            [(format!("{ANA},PAID"), "the status \"PAID\""), ("5E+23,APPROVED".into(), "no Prolific id")]
        {
            let error = read_text(&format!("Participant id,Status\n{BO},APPROVED\n{line}"))
                .err()
                .unwrap()
                .to_string();
            assert!(error.starts_with("export.csv, line 3: ") && error.contains(problem), "{error}");
        }
    }
}
