//! A screen is the pages that a person sees and sends together: one page, or in a `one_page` section
//! all the pages of one repetition. A model gets them one at a time, so it too meets each follow-up in turn.

use std::ops::Range;

use super::{Block, DisplayCondition, Form, Input, Page};

/// The style sheet has a rule for each.
pub const MAX_TRIGGERS: usize = 12;

/// What makes each block of a screen appear.
#[derive(Debug, Default, PartialEq)]
pub struct Triggers {
    /// Each is a choice on the screen, with some of its options.
    pub conditions: Vec<DisplayCondition>,
    /// For each block, the places in `conditions` of all that must hold.
    pub needs: Vec<Vec<usize>>,
}

impl Form {
    /// The screen that the page is on.
    pub fn screen(&self, number: usize) -> Range<usize> {
        let is_joined = |page: &&Page| {
            !page.is_introduction() && self.sections.get(page.section).is_some_and(|section| section.one_page)
        };
        let Some(own) = self.pages.get(number).filter(is_joined) else {
            return number..number.saturating_add(1);
        };
        let is_alike = |page: &&Page| is_joined(page) && (page.section, page.step) == (own.section, own.step);
        let before = self.pages[..number].iter().rev().take_while(is_alike).count();
        let from_here = self.pages[number..].iter().take_while(is_alike).count();
        number - before..number + from_here
    }

    /// Every screen, in order.
    pub fn screens(&self) -> Vec<Range<usize>> {
        let mut screens: Vec<_> = (0..self.pages.len()).map(|number| self.screen(number)).collect();
        screens.dedup();
        screens
    }

    /// None if the form ends before them.
    pub fn pages_in(&self, numbers: &Range<usize>) -> &[Page] {
        self.pages.get(numbers.clone()).unwrap_or_default()
    }
}

impl Triggers {
    /// For the blocks of a screen of several pages. A block waits for the answers that it follows up, and
    /// for every required choice that it would come after if the pages were turned.
    pub fn new(pages: &[Page]) -> Self {
        let mut triggers = Self::default();
        let mut earlier: Vec<&Block> = Vec::new();
        for page in pages {
            for block in &page.blocks {
                let mut needed = ancestry(block, &earlier);
                let turns = earlier.iter().filter_map(|other| turn(other, &earlier, &needed));
                needed.extend(turns.collect::<Vec<_>>());

                let places = needed.into_iter().map(|condition| triggers.place_of(condition)).collect();
                triggers.needs.push(places);
            }
            earlier.extend(&page.blocks);
        }
        triggers
    }

    /// The places of the conditions that choosing this option meets.
    pub fn met_by(&self, question: &str, code: &str) -> Vec<usize> {
        let is_met =
            |condition: &DisplayCondition| condition.question == question && condition.holds(Some(code));
        (0..self.conditions.len()).filter(|&place| is_met(&self.conditions[place])).collect()
    }

    fn place_of(&mut self, condition: DisplayCondition) -> usize {
        self.conditions.iter().position(|known| *known == condition).unwrap_or_else(|| {
            self.conditions.push(condition);
            self.conditions.len() - 1
        })
    }
}

/// The block's condition, that of the block which it follows up, and so on.
fn ancestry(block: &Block, earlier: &[&Block]) -> Vec<DisplayCondition> {
    let parents_condition = |condition: &DisplayCondition| {
        earlier.iter().find(|other| other.has_field(&condition.question))?.condition.clone()
    };
    std::iter::successors(block.condition.clone(), parents_condition).collect()
}

/// That `block` is answered, if it is a required choice which is sure to be shown when `given` all hold.
fn turn(block: &Block, earlier: &[&Block], given: &[DisplayCondition]) -> Option<DisplayCondition> {
    let ([question], Input::Choice { .. }) = (block.questions.as_slice(), &block.input) else { return None };
    let is_shown = ancestry(block, earlier).iter().all(|condition| given.contains(condition));
    let is_answered = given.iter().any(|condition| condition.question == question.id);
    if block.optional || question.row.is_some() || !is_shown || is_answered {
        return None;
    }
    Some(DisplayCondition { question: question.id.clone(), any_of: block.input.codes()? })
}
