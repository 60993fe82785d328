//! One participant's way through a form: what their answers so far show, hide and close.

use foldhash::HashMap;

use super::{Block, Extra, Form, Page, Sheet};

pub struct Route<'a> {
    form: &'a Form,
    sheet: &'a Sheet,
    extras: &'a [Extra],
    /// Answers to questions that are shown. An answer to a follow-up that was later hidden stays on
    /// the sheet, in case the participant changes their mind again, but is not here.
    given: HashMap<&'a str, &'a str>,
    frontier: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer<'a> {
    Given(&'a str),
    /// Shown, optional, and left empty.
    Skipped,
    /// Branched around, not reached, or left out of an imported survey.
    NotShown,
    /// Put to a model, whose replies could not be read.
    Unparseable,
}

impl<'a> Route<'a> {
    pub fn new(form: &'a Form, sheet: &'a Sheet, extras: &'a [Extra]) -> Self {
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
        let mut complete = true;
        for block in self.blocks(number) {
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

    /// Whether this participant gets the section.
    pub fn includes(&self, section: usize) -> bool {
        let section = self.form.sections.get(section);
        section.is_some_and(|section| section.extra.is_none_or(|extra| self.extras.contains(&extra)))
    }

    pub fn given(&self, question: &str) -> Option<&'a str> {
        self.given.get(question).copied()
    }

    /// Every question of the form, in order, with its page and what became of it.
    pub fn answers(&self) -> impl Iterator<Item = (usize, &'a str, Answer<'a>)> {
        self.form.pages.iter().enumerate().flat_map(move |(number, page)| {
            let saved = self.sheet.saved(number).filter(|_| self.includes(page.section));
            page.blocks.iter().flat_map(move |block| {
                let absent = if saved.is_some() && block.optional && self.meets(block) {
                    Answer::Skipped
                } else {
                    Answer::NotShown
                };
                block.questions.iter().map(move |question| {
                    let id = question.id.as_str();
                    let absent = match saved {
                        _ if self.sheet.leaves_out(id) => Answer::NotShown,
                        Some(saved) if saved.unparseable.contains(id) => Answer::Unparseable,
                        _ => absent,
                    };
                    (number, id, self.given(id).map_or(absent, Answer::Given))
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
        block.condition.as_ref().is_none_or(|condition| {
            let answer = self.given.get(condition.question.as_str());
            answer.is_some_and(|answer| condition.any_of.iter().any(|code| code == answer))
        })
    }
}

impl<'a> Answer<'a> {
    pub fn given(self) -> Option<&'a str> {
        match self {
            Self::Given(answer) => Some(answer),
            Self::Skipped | Self::NotShown | Self::Unparseable => None,
        }
    }
}
