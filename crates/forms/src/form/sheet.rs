//! A participant's answers, and the only ways in which they change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Answers;
use crate::form::Form;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// By page number.
    pub(super) pages: BTreeMap<usize, SavedPage>,
    /// Unchecked input that was not yet sent. It is shown again to its author, and counts nowhere.
    /// By the number of its screen's first page.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) drafts: BTreeMap<usize, Answers>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<SheetOrigin>,
}

/// The other tool in which a sheet's answers were given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SheetOrigin {
    tool: String,
    /// The ids of the questions that it did not ask.
    left_out: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedPage {
    pub answers: Answers,
    /// How often the page was saved. A tab that shows an older revision is stale.
    pub revision: u32,
    /// Milliseconds since 1970.
    pub saved_at: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pasted: bool,
    /// On the first page of its screen.
    #[serde(default, skip_serializing_if = "Activity::is_none")]
    pub activity: Activity,
    /// The ids of the questions to which a model gave no readable answer.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unparseable: BTreeSet<String>,
    /// Its author changed it and left it incomplete, so it must be sent again. Until then these answers stand.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reopened: bool,
}

/// What a browser says was done beside answering. Only the counts are known: not what was copied, or where they went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    pub copied: u16,
    pub left_tab: u16,
}

impl Activity {
    fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// A browser sends a page's running totals, so the larger are the later.
    pub(super) fn or_larger(self, other: Self) -> Self {
        Self { copied: self.copied.max(other.copied), left_tab: self.left_tab.max(other.left_tab) }
    }
}

impl std::iter::Sum for Activity {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            copied: sum.copied.saturating_add(one.copied),
            left_tab: sum.left_tab.saturating_add(one.left_tab),
        })
    }
}

impl Sheet {
    /// Answers that were given in `tool` by someone who got through the first `pages` pages.
    pub fn imported(
        form: &Form,
        tool: &str,
        left_out: BTreeSet<String>,
        answers: &Answers,
        pages: usize,
        saved_at: i64,
    ) -> Self {
        let saved = form.pages.iter().take(pages).map(|page| {
            let questions = page.blocks.iter().flat_map(|block| &block.questions);
            let given = questions.filter_map(|question| answers.get_key_value(&question.id));
            let answers = given.map(|(id, answer)| (id.clone(), answer.clone())).collect();
            SavedPage { answers, revision: 1, saved_at, ..SavedPage::default() }
        });
        let origin = Some(SheetOrigin { tool: tool.to_owned(), left_out });
        Self { pages: saved.enumerate().collect(), drafts: BTreeMap::new(), origin }
    }

    /// The name of the tool that the answers were imported from.
    pub fn imported_from(&self) -> Option<&str> {
        self.origin.as_ref().map(|origin| origin.tool.as_str())
    }

    pub(super) fn leaves_out(&self, question: &str) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.left_out.contains(question))
    }

    pub(super) fn answer_count(&self) -> usize {
        self.pages.values().map(|page| page.answers.len()).sum()
    }

    pub fn saved(&self, page: usize) -> Option<&SavedPage> {
        self.pages.get(&page)
    }

    pub fn revision(&self, page: usize) -> u32 {
        self.saved(page).map_or(0, |saved| saved.revision)
    }

    /// Of pages that are sent together.
    pub fn joint_revision(&self, pages: &Range<usize>) -> u32 {
        pages.clone().map(|page| self.revision(page)).fold(0, u32::saturating_add)
    }

    /// What to fill a screen in with: the latest input, whether sent or not.
    pub fn latest(&self, screen: &Range<usize>) -> Option<Answers> {
        if let Some(draft) = self.drafts.get(&screen.start) {
            return Some(draft.clone());
        }
        self.saved(screen.start)?;
        Some(self.pages.range(screen.clone()).flat_map(|(_, saved)| saved.answers.clone()).collect())
    }

    pub fn activity(&self) -> Activity {
        self.pages.values().map(|page| page.activity).sum()
    }

    pub fn has_pasted_text(&self) -> bool {
        self.pages.values().any(|page| page.pasted)
    }
}
