//! Writes answers as each tool would export them, had someone typed the form into it in their own way.

use serde_json::{Map, Value, json};
use tacit_files::tabular::write::TableFormat;
use tacit_forms::form::{Answers, Block, Input, Page, Stimulus};
use tacit_store::studies::forms::PublishedForm;

use super::table;

/// A question, a row of a grid, or a checklist.
struct SurveyField<'a> {
    page: &'a Page,
    block: &'a Block,
    id: &'a str,
    row: Option<String>,
}

fn fields(form: &PublishedForm) -> Vec<SurveyField<'_>> {
    let mut fields = Vec::new();
    for page in form.form.pages.iter().filter(|page| page.section > 0) {
        for block in &page.blocks {
            let is_list = matches!(block.input, Input::Checklist { .. });
            for question in block.questions.iter().take(if is_list { 1 } else { usize::MAX }) {
                let row = question.row.as_ref().filter(|_| !is_list).map(Stimulus::to_string);
                fields.push(SurveyField { page, block, id: &question.id, row });
            }
        }
    }
    fields
}

impl SurveyField<'_> {
    fn shown(&self) -> String {
        let shown = self.block.show.iter().map(|exhibit| format!("{}: {} ", exhibit.label, exhibit.stimulus));
        shown.collect()
    }

    /// The labels of the chosen options, or the text.
    fn values(&self, answers: &Answers) -> Vec<String> {
        let Some(answer) = answers.get(self.id) else { return Vec::new() };
        match &self.block.input {
            Input::Choice { options } => options
                .iter()
                .filter(|option| option.code == *answer)
                .map(|option| option.label.clone())
                .collect(),
            Input::Checklist { ticked, none, .. } => {
                let rows = self.block.questions.iter().filter(|row| answers[&row.id] == *ticked);
                let rows: Vec<String> = rows.map(|row| row.row.as_ref().unwrap().to_string()).collect();
                if rows.is_empty() { vec![none.clone()] } else { rows }
            }
            _ => vec![answer.clone()],
        }
    }

    fn is_list(&self) -> bool {
        matches!(self.block.input, Input::Checklist { .. })
    }
}

fn row(own: &str, rest: impl IntoIterator<Item = String>) -> Vec<String> {
    own.split(',').map(str::to_owned).chain(rest).collect()
}

/// In German. Rows are titled by their triplet alone, in camel case, and repeated titles get a number.
pub fn microsoft(form: &PublishedForm, people: &[Answers]) -> Vec<u8> {
    let fields = fields(form);
    let mut seen = Vec::new();
    let titles = fields.iter().map(|field| {
        let title =
            field.row.clone().unwrap_or_else(|| field.shown() + &field.block.prompt.replace('\'', "’"));
        let title = title.replace("is neighbour of", "isNeighbourOf").replace("goes out", "goesOut");
        seen.push(title.clone());
        match seen.iter().filter(|other| **other == title).count() {
            1 => title,
            count => format!("{title}{count}"),
        }
    });
    let mut rows = vec![row("ID,Startzeit,Fertigstellungszeit,E-Mail,Name", titles)];
    for (answers, id) in people.iter().zip(1..) {
        let cells = fields.iter().map(|field| {
            let end = if field.is_list() { ";" } else { "" };
            field.values(answers).into_iter().map(|value| value + end).collect()
        });
        rows.push(row(&format!("{id},02.03.2025 10:{id:02}:05,02.03.2025 11:{id:02}:35,anonymous,"), cells));
    }
    table(TableFormat::Xlsx, &rows)
}

/// Questions are numbered and quote their text. Triplets are plain words, and each grid's rows are reversed.
pub fn google(form: &PublishedForm, people: &[Answers]) -> Vec<u8> {
    let mut fields = fields(form);
    fields.chunk_by_mut(|one, next| std::ptr::eq(one.block, next.block)).for_each(<[_]>::reverse);
    let plain = |triplet: &str| triplet.replace(", <none>", "").replace(['(', ')', ','], "").to_uppercase();
    let titles = fields.iter().zip(1..).map(|(field, number)| {
        let context = field.page.context.as_deref().unwrap_or_default();
        let row = field.row.as_ref().map(|row| format!(" [{}]", plain(row))).unwrap_or_default();
        format!("{number}. {context}\n{}{}{row}", field.shown(), field.block.prompt)
    });
    let mut rows = vec![row("Timestamp", titles)];
    for (answers, id) in people.iter().zip(1..) {
        let cells = fields.iter().map(|field| field.values(answers).join(", "));
        rows.push(row(&format!("2025/03/02 1:{id:02}:35 PM GMT+1"), cells));
    }
    table(TableFormat::Csv, &rows)
}

/// Choices are numbers, and a checklist has a column for each option.
pub fn qualtrics(form: &PublishedForm, people: &[Answers]) -> Vec<u8> {
    let mut columns: Vec<(String, Vec<String>)> = Vec::new();
    for field in fields(form) {
        let title = field.shown() + &field.block.prompt;
        let mut add = |title, cell: &dyn Fn(Vec<String>) -> Option<String>| {
            columns.push((
                title,
                people.iter().map(|answers| cell(field.values(answers)).unwrap_or_default()).collect(),
            ));
        };
        match &field.block.input {
            Input::Choice { options } => {
                let number = |values: Vec<String>| {
                    Some((1 + options.iter().position(|one| values.contains(&one.label))?).to_string())
                };
                add(title + &field.row.as_ref().map(|row| format!(" - {row}")).unwrap_or_default(), &number);
            }
            Input::Checklist { none, .. } => {
                let context = field.page.context.as_deref().unwrap();
                for option in field
                    .block
                    .questions
                    .iter()
                    .map(|row| row.row.as_ref().unwrap().to_string())
                    .chain([none.clone()])
                {
                    add(format!("{context} {title} - {option}"), &|values| {
                        values.contains(&option).then(|| "1".to_owned())
                    });
                }
            }
            _ => add(title, &|mut values| values.pop()),
        }
    }
    let numbers = || 1..=columns.len();
    let mut rows = vec![
        row(
            "StartDate,EndDate,Status,IPAddress,Finished,ResponseId",
            numbers().map(|number| format!("Q{number}")),
        ),
        row(
            "Start Date,End Date,Response Type,IP Address,Finished,Response ID",
            columns.iter().map(|(title, _)| title.clone()),
        ),
        row(",,,,,", numbers().map(|number| format!("{{\"ImportId\":\"QID{number}\"}}"))),
    ];
    for id in 0..people.len() {
        let own = format!("2025-03-02 10:{id:02}:05,2025-03-02 11:{id:02}:35,0,203.0.113.7,1,R_{id}");
        rows.push(row(&own, columns.iter().map(|(_, cells)| cells[id].clone())));
    }
    table(TableFormat::Csv, &rows)
}

/// Fields have Tacit's names for them, and are all in one column of JSON. Rows stop short of the header.
pub fn mturk(form: &PublishedForm, people: &[Answers]) -> Vec<u8> {
    let mut text =
        "HITId,AssignmentId,WorkerId,AssignmentStatus,SubmitTime,Answer.taskAnswers,Approve,Reject\n"
            .to_owned();
    for (answers, id) in people.iter().zip(1..) {
        let mut object = Map::new();
        for field in fields(form) {
            let values = field.values(answers);
            let value = match &field.block.input {
                Input::Choice { options } => Value::Object(
                    options
                        .iter()
                        .map(|one| (one.code.clone(), json!(values.contains(&one.label))))
                        .collect(),
                ),
                _ => json!(values.join("|")),
            };
            object.insert(
                format!("{}-v1-{}{}", form.name, field.id, if field.is_list() { "-list" } else { "" }),
                value,
            );
        }
        let json = json!([object]).to_string().replace('"', "\"\"");
        text += &format!("H1,A{id},W{id},Submitted,Sun Mar 02 10:{id:02}:35 PST 2025,\"{json}\"\n");
    }
    text.into_bytes()
}
