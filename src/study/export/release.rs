//! A data set fit to publish: nothing in it leads back to a person, or to the payment lists.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{LONG, Tags, standing_code};
use crate::error::Result;
use crate::form::{Input, Reading};
use crate::observations::{CohortKind, Standing};
use crate::store::Store;
use crate::store::screenings::{Screenings, Verdict};
use crate::store::studies::Study;
use crate::study::sheets::{self, Answered, Forms};
use crate::tabular::write::{Cell, Format, Writer};
use crate::{assets, digest};

pub struct Release {
    /// Names and contents.
    pub files: Vec<(String, Vec<u8>)>,
    /// Free-text answers that were left out because nobody has screened them.
    pub unscreened: usize,
}

const PARTICIPANTS: [&str; 8] =
    ["participant", "cohort", "form", "version", "included", "standing", "failed_checks", "minutes"];
const ITEMS: [&str; 6] = ["source", "measure", "item", "item_text", "context", "context_text"];

/// Covers the cohorts called `cohorts`, or with none all cohorts of people.
pub async fn release(store: &Store, study: &Study, cohorts: &[String], format: Format) -> Result<Release> {
    let cohorts =
        sheets::cohorts(store, study.id, cohorts, |cohort| cohort.settings.kind == CohortKind::People)
            .await?;
    let screenings = store.read().await?.screenings(study.id).await?;
    // In the order of new names, because the order of arrival would tell when someone took part.
    let mut people = BTreeMap::new();
    sheets::each(store, &cohorts, |answered| {
        if answered.standing() != Standing::Withdrawn {
            let name = format!("r-{}", &digest::of(&format!("release {}", answered.sitting.token))[..10]);
            people.insert(name, Person::of(&answered, &screenings));
        }
        Ok(())
    })
    .await?;
    let forms = sheets::forms(store, study.id).await?;
    let simulated = cohorts.iter().any(|cohort| cohort.settings.kind == CohortKind::Simulated);
    let unscreened = people.values().map(|person| person.unscreened).sum();
    let codebook = codebook(study, &forms, &people, simulated, format)?;
    let file = |name: &str, content| (format!("{name}.{}", format.extension()), content);
    let files = vec![
        file("answers", answers(&people, &forms, format)?),
        file("participants", participants(&people, &forms, format)?),
        file("items", items(&forms, format)?),
        ("codebook.md".to_owned(), codebook.into_bytes()),
    ];
    Ok(Release { files, unscreened })
}

#[derive(Default)]
struct Person {
    cohort: String,
    form: i64,
    included: bool,
    standing: &'static str,
    failed_checks: u32,
    minutes: Option<i64>,
    /// Question ids and what may be published of their answers.
    answers: Vec<(Box<str>, Box<str>)>,
    withheld: usize,
    unscreened: usize,
}

impl Person {
    fn of(answered: &Answered<'_>, screenings: &Screenings) -> Self {
        let (sitting, key, standing) = (answered.sitting, &answered.form.key, answered.standing());
        let mut person = Self {
            cohort: answered.cohort.settings.name.clone(),
            form: sitting.form,
            included: standing.is_included(),
            standing: standing_code(&standing),
            failed_checks: sitting.failed_checks,
            minutes: sitting.seconds().map(|seconds| (seconds / 60.0).round() as i64),
            ..Self::default()
        };
        for Reading { question, subject, answer, .. } in key.read(&answered.route()) {
            let Some(given) = answer.given() else { continue };
            let verdict = if key.is_free_text(subject) {
                screenings.verdict(sitting.id, question, given)
            } else {
                Some(&Verdict::Release)
            };
            match verdict {
                Some(Verdict::Release) => person.answers.push((question.into(), given.into())),
                Some(Verdict::Redact(text)) => person.answers.push((question.into(), text.as_str().into())),
                Some(Verdict::Withhold) => person.withheld += 1,
                None => person.unscreened += 1,
            }
        }
        person
    }
}

fn answers(people: &BTreeMap<String, Person>, forms: &Forms, format: Format) -> Result<Vec<u8>> {
    let mut writer = Writer::new(format, Vec::new(), &LONG)?;
    for (name, person) in people {
        let Some(key) = forms.get(&person.form).map(|form| &form.key) else { continue };
        for (subject, answer) in
            person.answers.iter().filter_map(|(id, answer)| Some((key.subjects.get(&**id)?, answer)))
        {
            let about =
                [name, &person.cohort, key.source_of(subject), &subject.measure, &subject.item, answer]
                    .map(Cell::Text);
            writer.row(
                &[&about[..], &[subject.expected.as_deref().into(), Cell::Boolean(person.included)]].concat(),
            )?;
        }
    }
    writer.finish()
}

fn participants(people: &BTreeMap<String, Person>, forms: &Forms, format: Format) -> Result<Vec<u8>> {
    let mut writer = Writer::new(format, Vec::new(), &PARTICIPANTS)?;
    for (name, person) in people {
        let Some(form) = forms.get(&person.form) else { continue };
        writer.row(&[
            Cell::Text(name),
            Cell::Text(&person.cohort),
            Cell::Text(&form.name),
            Cell::Integer(form.version),
            Cell::Boolean(person.included),
            Cell::Text(person.standing),
            Cell::Integer(person.failed_checks.into()),
            person.minutes.map_or(Cell::Empty, Cell::Integer),
        ])?;
    }
    writer.finish()
}

fn items(forms: &Forms, format: Format) -> Result<Vec<u8>> {
    let tags = Tags::of(forms);
    let header: Vec<&str> = ITEMS.into_iter().chain(tags.of_items.iter().map(String::as_str)).collect();
    let mut writer = Writer::new(format, Vec::new(), &header)?;
    let mut written = HashSet::new();
    for form in forms.values() {
        for (_, subject) in
            form.subjects().filter(|(_, subject)| written.insert((&subject.measure, &subject.item)))
        {
            let (id, text) =
                form.key.context_of(subject).map_or(("", ""), |context| (&context.id, &context.text));
            let about =
                [form.key.source_of(subject), &subject.measure, &subject.item, &subject.text, id, text];
            writer.row(
                &about.map(Cell::Text).into_iter().chain(tags.item_cells(subject)).collect::<Vec<_>>(),
            )?;
        }
    }
    writer.finish()
}

fn codebook(
    study: &Study,
    forms: &Forms,
    people: &BTreeMap<String, Person>,
    simulated: bool,
    format: Format,
) -> Result<String> {
    let total = |count: fn(&Person) -> usize| people.values().map(count).sum::<usize>();
    let mut context = tera::Context::new();
    context.insert("title", &one_line(&study.draft.definition.title));
    context.insert("extension", format.extension());
    context.insert("participants", &people.len());
    context.insert("withheld", &total(|person| person.withheld));
    context.insert("unscreened", &total(|person| person.unscreened));
    context.insert("simulated", &simulated);
    context.insert("example", &forms.values().any(|form| form.form.voice.example));
    context.insert("tags", &Tags::of(forms).of_items);
    context.insert("measures", &measures(forms));
    tera::Tera::one_off(&assets::TEMPLATES.text("codebook.md")?, &context, false)
        .map_err(crate::error::Error::internal)
}

#[derive(serde::Serialize)]
struct Measure {
    name: String,
    prompts: Vec<String>,
    answers: String,
}

fn measures(forms: &Forms) -> Vec<Measure> {
    let (mut measures, mut places) = (Vec::new(), HashMap::new());
    for form in forms.values() {
        for block in form.form.pages.iter().flat_map(|page| &page.blocks) {
            for subject in block.questions.iter().filter_map(|question| form.key.subjects.get(&question.id)) {
                let place = *places.entry(&subject.measure).or_insert(measures.len());
                if place == measures.len() {
                    measures.push(Measure {
                        name: one_line(&subject.measure),
                        prompts: Vec::new(),
                        answers: answers_to(&block.input),
                    });
                }
                let (prompts, prompt) = (&mut measures[place].prompts, one_line(&block.prompt));
                if !prompts.contains(&prompt) {
                    prompts.push(prompt);
                }
            }
        }
    }
    measures
}

fn answers_to(input: &Input) -> String {
    one_line(&match input {
        Input::Choice { options } => options
            .iter()
            .map(|option| format!("`{}` {}", option.code, option.label))
            .collect::<Vec<_>>()
            .join("; "),
        Input::Checklist { ticked, unticked, .. } => format!("`{ticked}` ticked; `{unticked}` not ticked"),
        Input::Text | Input::Triplets | Input::Note => "Free text".to_owned(),
    })
}

/// Keeps an organiser's text inside its Markdown table cell, and out of HTML.
fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|").replace('<', "&lt;")
}
