//! Reads the table of submissions that Prolific exports. What it holds about the people themselves is not read.

use std::collections::BTreeMap;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{grouped, listed, quoted, shortened};
use tacit_files::survey;
use tacit_files::tabular::{ColumnSpec, InputFile, Table, TabularFile, WithNotes, plain_name};
use tacit_forms::definition::EntryMethod;
use tacit_forms::submission::{Submission, SubmissionStatus};

use crate::studies::fieldwork::recruitment;

const MAX_SUBMISSIONS: usize = 100_000;
const MAX_CODE_CHARS: usize = 100;

/// Each with the name that older exports give it.
const ID: [&str; 3] = ["Participant id", "Prolific id", "PROLIFIC_PID"];
const SUBMISSION: [&str; 2] = ["Submission id", "session_id"];
const STATUS: [&str; 1] = ["Status"];
const CODE: [&str; 2] = ["Completion code", "entered_code"];
const STARTED: [&str; 2] = ["Started at", "started_datetime"];
const COMPLETED: [&str; 2] = ["Completed at", "completed_date_time"];

/// One for each person, by id. A file without times is taken to be from `now`.
pub(super) fn read(file: InputFile<'_>, now: Timestamp) -> Result<WithNotes<Vec<Submission>>> {
    let WithNotes { value: document, mut notes } = TabularFile::open(file.name, file.bytes)?;
    let wanted = [&ID[..], &STATUS, &CODE, &STARTED, &COMPLETED, &SUBMISSION].map(ColumnSpec::named);
    let table = Table::find(&document, &wanted)?;
    let id = table.required(&wanted[0], &mut notes)?;
    let status = table.required(&wanted[1], &mut notes)?;
    let code = table.column(&wanted[2], &mut notes)?;
    let submission = table.column(&wanted[5], &mut notes)?;
    let times = [table.column(&wanted[3], &mut notes)?, table.column(&wanted[4], &mut notes)?];

    let mut rows = Vec::new();
    let mut moments = Vec::new();
    table.for_each_row(|row| {
        let cell = |column: Option<usize>| column.map_or("", |column| row.cell(column));
        let fault = |problem: String| table.sheet.error(row.line(), problem);
        if rows.len() == MAX_SUBMISSIONS {
            return Err(fault(format!(
                "a file may have {} submissions. Split it.",
                grouped(MAX_SUBMISSIONS)
            )));
        }
        rows.push(Submission {
            person: person(row.cell(id)).map_err(fault)?,
            id: shortened(cell(submission), MAX_CODE_CHARS).to_lowercase(),
            status: parse_status(row.cell(status)).map_err(fault)?,
            code: shortened(cell(code), MAX_CODE_CHARS),
            completed_at: None,
            as_of: now,
        });
        moments.extend(times.map(|column| cell(column).to_owned()));
        Ok(())
    })?;
    if rows.is_empty() {
        return Err(Error::invalid(format!(
            "{} has no submissions. Download it again from Prolific.",
            file.name
        )));
    }

    let moments = survey::read_in_utc(moments.iter().map(String::as_str));
    let as_of = moments.iter().flatten().copied().max().map_or(now, |latest| latest.min(now));
    let mut people: BTreeMap<String, Submission> = BTreeMap::new();
    for (row, own) in rows.into_iter().zip(moments.chunks(times.len())) {
        let submission = Submission { completed_at: own[1], as_of, ..row };
        if people.get(&submission.person).is_none_or(|other| other.status < submission.status) {
            people.insert(submission.person.clone(), submission);
        }
    }
    Ok(WithNotes { value: people.into_values().collect(), notes })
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
    use proptest::prelude::*;

    use super::*;

    const ANA: &str = "5f1a2b3c4d5e6f7a8b9c0d1e";
    const BO: &str = "6a1a2b3c4d5e6f7a8b9c0d1e";

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    fn read_text(text: &str) -> Result<Vec<Submission>> {
        let file = InputFile { name: "export.csv", bytes: text.as_bytes() };
        Ok(read(file, at("2027-04-01T00:00:00Z"))?.value)
    }

    #[test]
    fn an_export_reads_alike_in_its_old_layout_and_as_a_spreadsheet_saves_it() {
        let expected = [
            (ANA, "s1", SubmissionStatus::AwaitingReview, "C0DE", Some(at("2027-03-21T10:20:00Z"))),
            (BO, "s2", SubmissionStatus::TimedOut, "", None),
        ]
        .map(|(person, id, status, code, completed_at)| Submission {
            person: person.to_owned(),
            id: id.to_owned(),
            status,
            code: code.to_owned(),
            completed_at,
            as_of: at("2027-03-21T11:00:00Z"),
        });
        for text in [
            format!(
                "Submission id,Participant id,Status,Started at,Completed at,Completion code,Age\n\
                 s1,{ANA},AWAITING REVIEW,2027-03-21T10:00:00.000000Z,2027-03-21T10:20:00.000000Z,C0DE,31\n\
                 s2,{BO},TIMED-OUT,2027-03-21T11:00:00.000000Z,,,CONSENT_REVOKED\n"
            ),
            format!(
                "Wave 1\n\nsession_id;participant_id;status;started_datetime;completed_date_time;entered_code\r\n\
                 s2;{BO};timed out;21.03.2027 11:00;;\r\n;;;;;\r\n\
                 s1;{};Awaiting_Review;21.03.2027 10:00;21.03.2027 10:20;C0DE\r\n",
                ANA.to_uppercase()
            ),
        ] {
            assert_eq!(read_text(&text).unwrap(), expected);
        }
    }

    #[test]
    fn a_line_that_cannot_be_read_is_named() {
        for (line, problem) in
            [(format!("{ANA},PAID"), "the status \"PAID\""), ("5E+23,APPROVED".into(), "no Prolific id")]
        {
            let error =
                read_text(&format!("Participant id,Status\n{BO},APPROVED\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("export.csv, line 3: ") && error.contains(problem), "{error}");
        }
    }

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]

        #[test]
        fn of_one_persons_submissions_the_one_that_got_furthest_counts_in_any_order(
            statuses in prop::collection::vec(prop::sample::select(&SubmissionStatus::ALL[..]), 1..5)
        ) {
            let lines: String = statuses.iter().map(|status| format!("{ANA},{}\n", status.in_words())).collect();
            let read = read_text(&format!("Participant id,Status\n{lines}")).unwrap();
            prop_assert_eq!(Vec::from_iter(read.iter().map(|it| it.status)), [*statuses.iter().max().unwrap()]);
        }
    }
}
