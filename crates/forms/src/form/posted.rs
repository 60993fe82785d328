//! Checks the fields that a browser posted against the questions of a page.

use std::collections::BTreeSet;

use super::{Answers, Block, Input, Page};

/// In one text box: several pages of writing.
pub const MAX_TEXT_CHARS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerError {
    /// The question to put right; for a checklist, its first row.
    pub question: Option<String>,
    pub fault: AnswerErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerErrorKind {
    NotChosen,
    NotTicked,
    NotWritten,
    NotAnOption,
    TickedAndNone,
    TooLong,
    UnknownField,
}

/// The answers to each page, by its number.
pub(super) type ValidatedAnswers = Vec<(usize, Answers)>;

/// Checks `fields` against `asked`, the blocks of `pages` that the participant gets. The questions in
/// `excused` need no answer. The problems are of the first page that has any, since it hides those after it.
pub(super) fn read(
    pages: &[Page],
    asked: &[(usize, Vec<&Block>)],
    fields: &Answers,
    excused: &BTreeSet<String>,
) -> Result<ValidatedAnswers, Vec<AnswerError>> {
    let mut reader = PageValidator { fields, answers: Answers::new(), problems: Vec::new() };
    if !fields.keys().all(|name| pages.iter().any(|page| page.has_field(name))) {
        reader.problems.push(AnswerError { question: None, fault: AnswerErrorKind::UnknownField });
    }
    let mut checked = ValidatedAnswers::new();
    for (number, blocks) in asked {
        for block in blocks {
            reader.read_block(block);
        }
        reader.problems.retain(|problem| problem.question.as_ref().is_none_or(|id| !excused.contains(id)));
        if !reader.problems.is_empty() {
            return Err(reader.problems);
        }
        checked.push((*number, std::mem::take(&mut reader.answers)));
    }
    Ok(checked)
}

/// The fields of a half-filled page that are worth keeping.
pub(super) fn draft(shown: &[&Block], fields: &Answers) -> Answers {
    let fits = |block: &Block, value: &String| match block.input.codes() {
        Some(codes) => codes.contains(value),
        None => true,
    };
    let belongs =
        |name: &String, value| shown.iter().any(|block| block.has_field(name) && fits(block, value));
    fields
        .iter()
        .filter(|(name, value)| belongs(name, value))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

struct PageValidator<'a> {
    fields: &'a Answers,
    answers: Answers,
    problems: Vec<AnswerError>,
}

impl PageValidator<'_> {
    fn read_block(&mut self, block: &Block) {
        if let Input::Checklist { ticked, unticked, .. } = &block.input {
            return self.read_checklist(block, ticked, unticked);
        }
        let codes = block.input.codes();
        for question in &block.questions {
            let value = self.fields.get(&question.id).filter(|value| !value.trim().is_empty());
            match (value, &codes) {
                (None, _) if block.optional => {}
                (None, Some(_)) => self.refuse(&question.id, AnswerErrorKind::NotChosen),
                (None, None) => self.refuse(&question.id, AnswerErrorKind::NotWritten),
                (Some(code), Some(codes)) if !codes.contains(code) => {
                    self.refuse(&question.id, AnswerErrorKind::NotAnOption)
                }
                (Some(text), None) if text.chars().count() > MAX_TEXT_CHARS => {
                    self.refuse(&question.id, AnswerErrorKind::TooLong)
                }
                (Some(value), _) => drop(self.answers.insert(question.id.clone(), value.clone())),
            }
        }
    }

    /// An untouched list is not an answer: keeping every row takes a tick on "none".
    fn read_checklist(&mut self, block: &Block, ticked: &str, unticked: &str) {
        let Some(first) = block.questions.first() else { return };
        let fields = self.fields;
        let ticks: Vec<&String> =
            block.questions.iter().filter_map(|question| fields.get(&question.id)).collect();
        let none = block.none_field().and_then(|name| fields.get(&name));
        if ticks.iter().any(|tick| *tick != ticked) || none.is_some_and(|none| none != unticked) {
            return self.refuse(&first.id, AnswerErrorKind::NotAnOption);
        }

        match (ticks.is_empty(), none) {
            (true, None) if block.optional => {}
            (true, None) => self.refuse(&first.id, AnswerErrorKind::NotTicked),
            (false, Some(_)) => self.refuse(&first.id, AnswerErrorKind::TickedAndNone),
            _ => {
                for question in &block.questions {
                    let code = if fields.contains_key(&question.id) { ticked } else { unticked };
                    self.answers.insert(question.id.clone(), code.to_owned());
                }
            }
        }
    }

    fn refuse(&mut self, question: &str, fault: AnswerErrorKind) {
        self.problems.push(AnswerError { question: Some(question.to_owned()), fault });
    }
}
