//! Microsoft Forms and Google Forms. Both translate their own columns' titles, so where these are not
//! English the layout is told by which of the first columns hold times.

use jiff::tz::TimeZone;

use super::time::Time;
use super::zone::Zone;
use super::{Survey, SurveyFile, SurveyResponse, SurveyTool, time};

const NOT_QUESTIONS: [&str; 7] =
    ["name", "lastmodifiedtime", "language", "totalpoints", "quizfeedback", "totalscore", "score"];

/// The tool's own columns.
struct MetadataColumns {
    tool: SurveyTool,
    id: Option<usize>,
    start: Option<usize>,
    end: usize,
}

pub(super) fn read(file: &mut SurveyFile, zone: Option<&TimeZone>) -> Option<Survey> {
    let mut columns = file.used_columns();
    let MetadataColumns { tool, id, start, end } = by_titles(file).or_else(|| by_values(file, &columns))?;
    columns.retain(|&column| ![id, start, Some(end)].contains(&Some(column)) && is_question(file, column));

    let cells = file.rows.iter().flat_map(|row| [super::cell(row, start), row.cell(end)]);
    let mut times = time::read(cells, &Zone::Unstated, zone).into_iter();
    let responses = std::mem::take(&mut file.rows).into_iter().map(|row| {
        let started = times.next().flatten();
        let ended = times.next().flatten();
        let seconds = started.zip(ended.as_ref()).and_then(|(started, ended)| ended.seconds_since(&started));
        let cells = columns.iter().map(|&column| row.cell(column)).collect();
        SurveyResponse { ended, seconds, ..file.response(&row, id, cells) }
    });
    let responses = responses.collect();

    let columns = columns.into_iter().map(|column| file.column(column)).collect();
    Some(Survey { tool, columns, responses, may_count_choices: false })
}

fn by_titles(file: &SurveyFile) -> Option<MetadataColumns> {
    if let Some(end) = file.find(&["completiontime"]) {
        return Some(MetadataColumns {
            tool: SurveyTool::MicrosoftForms,
            id: file.find(&["id"]),
            start: file.find(&["starttime"]),
            end,
        });
    }
    Some(MetadataColumns {
        tool: SurveyTool::GoogleForms,
        id: None,
        start: None,
        end: file.find(&["timestamp"])?,
    })
}

fn by_values(file: &SurveyFile, columns: &[usize]) -> Option<MetadataColumns> {
    let holds_times = |column| {
        let times = file.values(column).filter(|cell| Time::is_in(cell)).count();
        2 * times > file.values(column).count() && !Time::is_in(file.title(column))
    };
    match *columns {
        [id, start, end, ..] if holds_times(start) && holds_times(end) => {
            Some(MetadataColumns { tool: SurveyTool::MicrosoftForms, id: Some(id), start: Some(start), end })
        }
        [end, ..] if holds_times(end) => {
            Some(MetadataColumns { tool: SurveyTool::GoogleForms, id: None, start: None, end })
        }
        _ => None,
    }
}

/// A quiz repeats each question's title over its points and feedback.
fn is_question(file: &SurveyFile, column: usize) -> bool {
    let title = file.title(column);
    let is_marking = ["Points - ", "Feedback - "].iter().any(|start| title.starts_with(start))
        || [" [Score]", " [Feedback]"].iter().any(|end| title.ends_with(end));
    !is_marking && file.names.get(column).is_none_or(|name| !NOT_QUESTIONS.contains(&name.as_str()))
}
