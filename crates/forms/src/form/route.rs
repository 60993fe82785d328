//! One participant's way through a form: what their answers so far show, hide and close.

use std::ops::Range;

use foldhash::HashMap;

use super::{Answers, Block, ExtraSection, Form, Page, Sheet};

pub struct Route<'a> {
    form: &'a Form,
    sheet: &'a Sheet,
    extras: &'a [ExtraSection],
    /// Answers to questions that are shown. An answer to a follow-up that was later hidden stays on
    /// the sheet, in case the participant changes their mind again, but is not here.
    given: HashMap<&'a str, &'a str>,
    frontier: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerState<'a> {
    Given(&'a str),
    /// Shown, optional, and left empty.
    Skipped,
    /// Branched around, not reached, or left out of an imported survey.
    NotShown,
    /// Put to a model, whose replies could not be read.
    Unparseable,
}

impl<'a> Route<'a> {
    pub fn new(form: &'a Form, sheet: &'a Sheet, extras: &'a [ExtraSection]) -> Self {
        let mut route = Self { form, sheet, extras, given: HashMap::default(), frontier: None };
        route.given.reserve(sheet.answer_count());
        for number in 0..form.pages.len() {
            if !route.follow(number) && route.frontier.is_none() {
                route.frontier = Some(number);
            }
        }
        route
    }

    /// Takes in a page's answers, and tells whether the page needs no more.
    fn follow(&mut self, number: usize) -> bool {
        if !self.shows(number) {
            return true;
        }
        let Some(saved) = self.sheet.saved(number) else { return false };
        let mut complete = !saved.reopened;
        for block in &self.form.pages[number].blocks {
            if !self.meets(block) {
                continue;
            }
            for question in &block.questions {
                match saved.answers.get(&question.id) {
                    Some(answer) => drop(self.given.insert(&question.id, answer)),
                    None => complete &= block.optional || saved.unparseable.contains(&question.id),
                }
            }
        }
        complete
    }

    /// The first page that still needs answers; `None` when the form is finished.
    pub fn frontier(&self) -> Option<usize> {
        self.frontier
    }

    /// Whether the participant may look at the page.
    pub fn reaches(&self, number: usize) -> bool {
        self.shows(number) && self.frontier.is_none_or(|frontier| number <= frontier)
    }

    /// Whether the page's answers are final.
    pub fn is_closed(&self, number: usize) -> bool {
        let section_of = |number: usize| self.form.pages.get(number).map(|page| page.section);
        match (section_of(number), self.frontier.and_then(section_of)) {
            (Some(own), Some(current)) => (own..current).any(|section| self.closes(section)),
            _ => true,
        }
    }

    /// Whether going on from the page makes its section's answers final.
    pub fn closes_after(&self, number: usize) -> bool {
        let section_of = |number: usize| self.form.pages.get(number).map(|page| page.section);
        let own = section_of(number);
        own.is_some_and(|section| self.closes(section)) && self.following(number).and_then(section_of) != own
    }

    /// Whether no answer on the page can lead to another page.
    pub fn is_last(&self, number: usize) -> bool {
        self.form.pages.iter().skip(number + 1).all(|page| !self.includes(page.section))
    }

    /// The page to go to from `number`; `None` when the form is finished.
    pub fn next(&self, number: usize) -> Option<usize> {
        let frontier = self.frontier?;
        let following = self.following(number).filter(|&next| !self.is_closed(next));
        Some(following.map_or(frontier, |next| next.min(frontier)))
    }

    /// The page to go back to, if its answers can still change.
    pub fn previous(&self, number: usize) -> Option<usize> {
        (0..number).rev().find(|&earlier| self.shows(earlier)).filter(|&earlier| !self.is_closed(earlier))
    }

    /// The blocks of the page that this participant gets.
    pub fn blocks(&self, number: usize) -> Vec<&'a Block> {
        let page = self.form.pages.get(number).filter(|page| self.includes(page.section));
        page.into_iter().flat_map(|page| &page.blocks).filter(|block| self.meets(block)).collect()
    }

    /// The blocks that a screen offers. On one of several pages, those are all, and its answers reveal them.
    pub fn offered(&self, screen: &Range<usize>) -> Vec<&'a Block> {
        match self.form.pages_in(screen) {
            [_] => self.blocks(screen.start),
            pages => pages.iter().flat_map(|page| &page.blocks).collect(),
        }
    }

    /// Which of `pages` this participant gets, with their blocks, if they answer them as in `fields`.
    pub(super) fn asked(&self, pages: &Range<usize>, fields: &Answers) -> Vec<(usize, Vec<&'a Block>)> {
        let sent_together = self.form.pages_in(pages);
        let mut asked: Vec<(usize, Vec<&'a Block>)> = Vec::new();
        for (number, page) in pages.clone().zip(sent_together) {
            let answer = |question: &str| {
                if !sent_together.iter().any(|page| page.has_field(question)) {
                    return self.given(question);
                }
                let is_shown = asked.iter().flat_map(|(_, blocks)| blocks).any(|it| it.has_field(question));
                fields.get(question).map(String::as_str).filter(|_| is_shown)
            };
            let is_due = |block: &&Block| block.condition.iter().all(|it| it.holds(answer(&it.question)));
            let blocks: Vec<_> = page.blocks.iter().filter(is_due).collect();
            if page.is_introduction() || !blocks.is_empty() {
                asked.push((number, blocks));
            }
        }
        asked
    }

    /// Whether this participant gets the section.
    pub fn includes(&self, section: usize) -> bool {
        let section = self.form.sections.get(section);
        section.is_some_and(|section| section.extra.is_none_or(|extra| self.extras.contains(&extra)))
    }

    /// Among all the form's questions.
    pub(super) fn position(&self, question: &str) -> Option<usize> {
        self.form.questions().position(|other| other.id == question)
    }

    pub fn given(&self, question: &str) -> Option<&'a str> {
        self.given.get(question).copied()
    }

    /// Every question of the form, in order, with its page and what became of it.
    pub fn answers(&self) -> impl Iterator<Item = (usize, &'a str, AnswerState<'a>)> {
        self.form.pages.iter().enumerate().flat_map(move |(number, page)| {
            let saved = self.sheet.saved(number).filter(|_| self.includes(page.section));
            page.blocks.iter().flat_map(move |block| {
                let absent = if saved.is_some() && block.optional && self.meets(block) {
                    AnswerState::Skipped
                } else {
                    AnswerState::NotShown
                };
                block.questions.iter().map(move |question| {
                    let id = question.id.as_str();
                    let absent = match saved {
                        _ if self.sheet.leaves_out(id) => AnswerState::NotShown,
                        Some(saved) if saved.unparseable.contains(id) => AnswerState::Unparseable,
                        _ => absent,
                    };
                    (number, id, self.given(id).map_or(absent, AnswerState::Given))
                })
            })
        })
    }

    pub fn shows(&self, number: usize) -> bool {
        let has_content =
            |page: &Page| page.is_introduction() || page.blocks.iter().any(|block| self.meets(block));
        self.form.pages.get(number).is_some_and(|page| self.includes(page.section) && has_content(page))
    }

    fn following(&self, number: usize) -> Option<usize> {
        (number + 1..self.form.pages.len()).find(|&later| self.shows(later))
    }

    fn closes(&self, section: usize) -> bool {
        self.includes(section) && self.form.sections.get(section).is_some_and(|section| section.closes)
    }

    fn meets(&self, block: &Block) -> bool {
        block.condition.as_ref().is_none_or(|condition| condition.holds(self.given(&condition.question)))
    }
}

impl<'a> AnswerState<'a> {
    pub fn given(self) -> Option<&'a str> {
        match self {
            Self::Given(answer) => Some(answer),
            Self::Skipped | Self::NotShown | Self::Unparseable => None,
        }
    }
}
