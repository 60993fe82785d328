//! Follows each question's wording, with its options, from version to version.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::Asked;
use super::change::{ChangeKind, Changes, Outcome};
use crate::definition::SourceKind;
use crate::form::{Choice, Input, Section};
use crate::item_table::SHOWN_FIRST;
use crate::spelling;
use crate::words::one_line;

/// From one wording's codes to another's.
type Recoding = BTreeMap<String, String>;

#[derive(Default)]
pub(super) struct Questions<'a> {
    nodes: Vec<Node<'a>>,
}

/// One wording in one version.
struct Node<'a> {
    measure: &'a str,
    wording: Wording<'a>,
    is_about_rows: bool,
    /// What it became in a later version.
    next: Option<(usize, Recoding)>,
    change: Option<usize>,
    is_set_aside: bool,
}

struct Wording<'a> {
    prompt: &'a str,
    hint: &'a str,
    input: &'a Input,
    options: Vec<Label<'a>>,
    /// What a question shows that is about no item.
    own_texts: Vec<String>,
    section: Option<&'a Section>,
}

#[derive(Clone, Copy, PartialEq)]
struct Label<'a> {
    code: &'a str,
    label: &'a str,
    hint: &'a str,
}

impl<'a> Questions<'a> {
    /// Gives the index of each question's wording.
    pub fn add_version(&mut self, asked: &[Asked<'a>], changes: &mut Changes<'_>) -> Vec<usize> {
        let first = self.nodes.len();
        let mut indices = vec![0; asked.len()];
        // A check is put in the words of the items around it, and goes where those go.
        for is_check in [false, true] {
            for (index, asked) in
                indices.iter_mut().zip(asked).filter(|(_, it)| it.subject.is_on_check() == is_check)
            {
                let (measure, wording) = (asked.subject.measure.as_str(), Wording::new(asked));
                let is_known = |node: &Node| {
                    (is_check || node.measure == measure) && node.wording.is_identical(&wording)
                };
                *index =
                    first + self.nodes[first..].iter().position(is_known).unwrap_or(self.nodes.len() - first);
                if *index == self.nodes.len() {
                    let is_about_rows =
                        asked.key.source.kind == SourceKind::Table && asked.subject.context.is_some();
                    let (next, change, is_set_aside) = (None, None, false);
                    self.nodes.push(Node { measure, wording, is_about_rows, next, change, is_set_aside });
                }
            }
        }
        self.link_earlier(first, changes);
        indices
    }

    /// Ties the wordings before `first` that lead nowhere yet to those from it on.
    fn link_earlier(&mut self, first: usize, changes: &mut Changes<'_>) {
        let open: Vec<usize> = (0..first).filter(|&old| self.nodes[old].next.is_none()).collect();
        let mut unexplained: Vec<usize> = (first..self.nodes.len()).collect();
        let mut reworded = Vec::new();

        for &old in &open {
            let node = &self.nodes[old];
            let mut alike = self.successors(old, first);
            alike.retain(|&new| node.wording.reads_as(&self.nodes[new].wording));
            let same =
                alike.iter().copied().find(|&new| node.wording.has_instructions_of(&self.nodes[new].wording));
            match (same.or(alike.first().copied()), node.is_set_aside) {
                // A wording that is put back brings its answers back.
                (Some(new), true) if same.is_some() => self.join(old, new),
                (Some(new), false) => {
                    unexplained.retain(|&other| other != new);
                    self.follow(old, new, changes);
                }
                (None, false) => reworded.push(old),
                (_, true) => {}
            }
        }

        for old in reworded {
            let prompt = prompt_key(self.nodes[old].wording.prompt);
            let mut successors = self.successors(old, first);
            successors.retain(|new| unexplained.contains(new));
            successors.sort_by_key(|&new| prompt_key(self.nodes[new].wording.prompt) != prompt);
            if let Some(&new) = successors.first() {
                self.follow(old, new, changes);
            }
        }
    }

    /// The new wordings of the same measure. A table's question is also known by its prompt, since each built-in
    /// form has its own name for the measure.
    fn successors(&self, old: usize, first: usize) -> Vec<usize> {
        let (node, new) = (&self.nodes[old], first..self.nodes.len());
        let mut found: Vec<usize> =
            new.clone().filter(|&new| self.nodes[new].measure == node.measure).collect();
        if found.is_empty() && node.is_about_rows {
            let prompt = prompt_key(node.wording.prompt);
            let is_renamed = |other: &Node| other.is_about_rows && prompt_key(other.wording.prompt) == prompt;
            found.extend(new.filter(|&new| is_renamed(&self.nodes[new])));
        }
        found
    }

    /// Notes how the two differ, and joins them unless the answers are set aside.
    fn follow(&mut self, old: usize, new: usize, changes: &mut Changes<'_>) {
        let (measure, before, after) =
            (self.nodes[old].measure, &self.nodes[old].wording, &self.nodes[new].wording);
        let mut recoded = before.recoding_to(after);
        recoded.retain(|from, to| from != to);

        let kind = if discriminant(before.input) != discriminant(after.input) {
            ChangeKind::OtherInput
        } else if !before.reads_as(after) {
            ChangeKind::Reworded
        } else if !before.has_instructions_of(after) {
            ChangeKind::Instructions
        } else if before.in_words() != after.in_words() || !recoded.is_empty() {
            ChangeKind::Respelled
        } else {
            return self.join(old, new);
        };
        let change = match kind {
            ChangeKind::Instructions => {
                let title = after.section.map_or("", |section| &section.title);
                changes.add(kind, title, &before.instructions(), &after.instructions())
            }
            _ => changes.add(kind, measure, &before.in_words(), &after.in_words()),
        };
        changes.list[change].recoded = recoded;

        self.nodes[old].change = Some(change);
        match changes.list[change].outcome {
            Outcome::Pooled => self.join(old, new),
            Outcome::Separate | Outcome::SetAside => self.nodes[old].is_set_aside = true,
        }
    }

    fn join(&mut self, old: usize, new: usize) {
        let recoding = self.nodes[old].wording.recoding_to(&self.nodes[new].wording);
        let node = &mut self.nodes[old];
        node.next = Some((new, recoding));
        if std::mem::take(&mut node.is_set_aside) {
            node.change = None;
        }
    }

    /// The wording and all that it became, in order.
    fn onward(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&index| self.nodes[index].next.as_ref().map(|(next, _)| *next))
    }

    /// The measure that its answers are now of, and the wording at which they were set aside, if they were.
    pub fn end(&self, start: usize) -> (&'a str, Option<usize>) {
        let last = self.onward(start).last().unwrap_or(start);
        (self.nodes[last].measure, self.nodes[last].is_set_aside.then_some(last))
    }

    pub fn codes(&self, index: usize) -> impl Iterator<Item = &'a str> {
        self.nodes[index].wording.options.iter().map(|option| option.code)
    }

    /// By wording, the codes that are now written otherwise.
    pub fn recodings(&self) -> Vec<Recoding> {
        let recoding = |start: usize| {
            let steps = || self.onward(start).filter_map(|index| self.nodes[index].next.as_ref());
            let latest =
                |code| steps().fold(code, |code, (_, step)| step.get(code).map_or(code, String::as_str));
            let changed = self.codes(start).filter(|&code| latest(code) != code);
            changed.map(|code| (code.to_owned(), latest(code).to_owned())).collect()
        };
        (0..self.nodes.len()).map(recoding).collect()
    }

    pub fn changes_since(&self) -> Vec<Vec<usize>> {
        let since = |start| self.onward(start).filter_map(|index| self.nodes[index].change).collect();
        (0..self.nodes.len()).map(since).collect()
    }
}

impl<'a> Wording<'a> {
    fn new(asked: &Asked<'a>) -> Self {
        let Asked { form, page, block, subject, .. } = *asked;
        let mut own_texts = Vec::new();
        if subject.context.is_none() {
            own_texts.extend(page.context.iter().cloned().chain(asked.stimuli()).map(|text| one_line(&text)));
        }
        let section = form.sections.get(page.section);
        Self {
            prompt: &block.prompt,
            hint: &block.hint,
            input: &block.input,
            options: options(asked),
            own_texts,
            section,
        }
    }

    fn is_identical(&self, other: &Self) -> bool {
        (self.prompt, self.hint, &self.options) == (other.prompt, other.hint, &other.options)
            && discriminant(self.input) == discriminant(other.input)
            && (&self.own_texts, self.section) == (&other.own_texts, other.section)
    }

    /// Whether no reader would answer the two differently, instructions apart.
    fn reads_as(&self, other: &Self) -> bool {
        let labels = |wording: &Self| {
            let mut keys: Vec<_> = wording.options.iter().map(Label::key).collect();
            keys.sort();
            keys
        };
        discriminant(self.input) == discriminant(other.input)
            && prompt_key(self.prompt) == prompt_key(other.prompt)
            && prompt_key(self.hint) == prompt_key(other.hint)
            && self.own_texts == other.own_texts
            && labels(self) == labels(other)
    }

    fn has_instructions_of(&self, other: &Self) -> bool {
        prompt_key(&self.instructions()) == prompt_key(&other.instructions())
    }

    fn instructions(&self) -> String {
        let Some(section) = self.section else { return String::new() };
        let mut parts = vec![section.instructions.clone()];
        if let Some(example) = &section.example {
            parts.push(example.text.clone());
            for case in &example.cases {
                parts.extend(case.show.iter().map(|exhibit| exhibit.stimulus.to_string()));
                parts.extend([case.answer.clone(), case.why.clone()]);
            }
        }
        one_line(&parts.join(" "))
    }

    fn in_words(&self) -> String {
        let mut parts = self.own_texts.clone();
        parts.extend([self.prompt, self.hint].map(str::to_owned));
        if matches!(self.input, Input::Choice { .. }) {
            let option = |it: &Label| match it.hint {
                "" => it.label.to_owned(),
                hint => format!("{} = {hint}", it.label),
            };
            parts.push(format!("[{}]", self.options.iter().map(option).collect::<Vec<_>>().join(" | ")));
        }
        one_line(&parts.join(" "))
    }

    /// An option is known by its words, else by its code, else by its place among those that are left.
    fn recoding_to(&self, new: &Self) -> Recoding {
        let (mut left, mut free) = (self.options.clone(), new.options.clone());
        let mut recoding = Recoding::new();
        let rules: [fn(&Label, &Label) -> bool; 3] = [
            |old, new| old.key() == new.key() && old.code == new.code,
            |old, new| old.key() == new.key(),
            |old, new| spelling::key(old.code) == spelling::key(new.code),
        ];
        for is_same in rules {
            left.retain(|old| {
                let found = free.iter().position(|new| is_same(old, new));
                recoding.extend(found.map(|at| (old.code.to_owned(), free.remove(at).code.to_owned())));
                found.is_none()
            });
        }

        for (place, old) in left.iter().enumerate() {
            let code = if left.len() == free.len() {
                free[place].code.to_owned()
            } else if new.options.iter().any(|option| option.code == old.code) {
                // The option is gone, and its code now means another.
                format!("{} ({})", old.code, old.label)
            } else {
                old.code.to_owned()
            };
            recoding.insert(old.code.to_owned(), code);
        }
        recoding
    }
}

impl Label<'_> {
    fn key(&self) -> (String, String) {
        (spelling::key(self.label), spelling::key(self.hint))
    }
}

fn options<'a>(asked: &Asked<'a>) -> Vec<Label<'a>> {
    let boxed = |code: &'a String, label| Label { code, label, hint: "" };
    match &asked.block.input {
        Input::Choice { options } => {
            let mut codes: Vec<&String> = options.iter().map(|option| &option.code).collect();
            // Where two answers trade places so do their codes, and both twins ask one question.
            if asked.subject.tags.contains_key(SHOWN_FIRST)
                && let Some(scale) = asked.key.scales.get(&asked.subject.measure)
            {
                codes.sort_by_key(|&code| scale.iter().position(|other| other == code));
            }
            let label =
                |(Choice { label, hint, .. }, code): (&'a Choice, &'a String)| Label { code, label, hint };
            options.iter().zip(codes).map(label).collect()
        }
        Input::Checklist { ticked, unticked, .. } => {
            vec![boxed(unticked, "unticked"), boxed(ticked, "ticked")]
        }
        Input::Text | Input::Triplets | Input::Note => Vec::new(),
    }
}

/// Equal for two spellings of one prompt.
fn prompt_key(prompt: &str) -> String {
    spelling::key(prompt.trim_end().trim_end_matches(['?', ':', '.', '？']))
}
