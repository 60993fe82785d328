//! Instructed attention checks: a page that says which answer to choose. Some services accept no other kind as a
//! reason to withhold pay.

use tacit_base::seeded::Seeded;

use super::{ATTENTION, Block, Choice, Form, FormKey, Input, Page, Question, QuestionSubject};

/// Digits read the same in every language.
const OPTIONS: [&str; 5] = ["1", "2", "3", "4", "5"];
/// Each check of a form wants another answer, so that nobody passes two by always pressing the same.
pub const MAX_INSTRUCTED_CHECKS: usize = OPTIONS.len();
/// Begins the id of each one's item.
const ITEM: &str = "instructed-";

impl QuestionSubject {
    pub fn is_instructed_check(&self) -> bool {
        self.is_check() && self.context.is_none() && self.item.starts_with(ITEM)
    }
}

/// `prompt` words the instruction to give an answer. `lot` should be the form's own, so that no one answer can be passed round.
pub fn add_instructed_checks(
    (form, key): (&mut Form, &mut FormKey),
    count: usize,
    mut lot: Seeded,
    prompt: impl Fn(&str) -> String,
) {
    let mut answers = OPTIONS;
    lot.shuffle(&mut answers);

    let mut blocks = Vec::new();
    for (number, answer) in (1..=count).zip(answers) {
        // Numbered apart, so that adding them moves no id that a map for imports names.
        let id = format!("c{number}");
        let subject = QuestionSubject {
            measure: ATTENTION.to_owned(),
            item: format!("{ITEM}{answer}"),
            text: prompt(answer),
            expected: Some(answer.to_owned()),
            ..QuestionSubject::default()
        };
        blocks.push(block(&id, &subject.text));
        key.subjects.insert(id, subject);
        key.scales.entry(ATTENTION.to_owned()).or_insert_with(|| OPTIONS.map(str::to_owned).to_vec());
    }
    spread(form, blocks);
}

fn block(id: &str, prompt: &str) -> Block {
    let option =
        |digit: &str| Choice { code: digit.to_owned(), label: digit.to_owned(), hint: String::new() };
    Block {
        show: Vec::new(),
        prompt: prompt.to_owned(),
        hint: String::new(),
        input: Input::Choice { options: OPTIONS.map(option).to_vec() },
        optional: false,
        condition: None,
        questions: vec![Question { id: id.to_owned(), row: None }],
        criterion_of: None,
    }
}

/// Gives each check a page, at even distances among the form's own. None comes between the pages of one text.
pub(super) fn spread(form: &mut Form, checks: Vec<Block>) {
    let mut ends = Vec::new();
    let mut end = 0;
    let place = |page: &Page| (page.section, page.step, page.is_introduction());
    for round in form.pages.chunk_by(|a, b| place(a) == place(b)) {
        end += round.len();
        if !round[0].is_introduction() && form.is_for_everyone(&round[0]) {
            ends.push((end, round[0].section));
        }
    }

    let gaps = checks.len() + 1;
    // From the last, so that the places before it stay right.
    for (index, check) in checks.into_iter().enumerate().rev() {
        let before = (ends.len() * (index + 1)).div_ceil(gaps);
        let Some(&(place, section)) = ends.get(before.saturating_sub(1)) else { return };
        form.pages.insert(place, Page { section, context: None, step: None, blocks: vec![check] });
    }
}
