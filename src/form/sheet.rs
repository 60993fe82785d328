//! A participant's answers, and the only ways in which they change.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Answers, Extra, Form, Problem, Route, posted};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// By page number.
    pages: BTreeMap<usize, SavedPage>,
    /// Unchecked input that was not yet sent. It is shown again to its author, and counts nowhere.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    drafts: BTreeMap<usize, Answers>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
}

/// The other tool in which a sheet's answers were given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Origin {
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
    /// The ids of the questions to which a model gave no readable answer.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unparseable: BTreeSet<String>,
}

/// One page as a browser sent it.
#[derive(Clone, Debug, Default)]
pub struct Post {
    pub page: usize,
    /// The revision that the page showed.
    pub revision: u32,
    pub fields: Answers,
    /// Text was pasted into a box.
    pub pasted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Submitted {
    Saved,
    /// The same answers are already saved.
    Repeated,
    Invalid(Vec<Problem>),
    /// Other answers were saved since this copy of the page was shown.
    Stale,
    Closed,
    /// The page is not on the participant's route, or lies ahead.
    OutOfTurn,
}

impl Submitted {
    /// Whether the sheet now holds what was sent.
    pub fn is_taken(&self) -> bool {
        matches!(self, Self::Saved | Self::Repeated)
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
        let origin = Some(Origin { tool: tool.to_owned(), left_out });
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

    /// What to fill the page in with: the latest input, whether sent or not.
    pub fn latest(&self, page: usize) -> Option<&Answers> {
        self.drafts.get(&page).or_else(|| self.saved(page).map(|saved| &saved.answers))
    }

    pub fn has_pasted_text(&self) -> bool {
        self.pages.values().any(|page| page.pasted)
    }

    /// Changes the sheet only if the result is [`Submitted::Saved`], or to drop a draft that was given up.
    pub fn submit(&mut self, form: &Form, extras: &[Extra], post: &Post, now: i64) -> Submitted {
        self.submit_except(form, extras, post, BTreeSet::new(), now)
    }

    /// As [`Self::submit`], for a model. The questions in `unparseable` are marked so, and need no answer.
    pub fn submit_except(
        &mut self,
        form: &Form,
        extras: &[Extra],
        post: &Post,
        unparseable: BTreeSet<String>,
        now: i64,
    ) -> Submitted {
        let route = Route::new(form, self, extras);
        let Some(page) = form.pages.get(post.page).filter(|_| route.reaches(post.page)) else {
            return Submitted::OutOfTurn;
        };
        let saved = self.saved(post.page);
        let is_current = post.revision == self.revision(post.page);
        let answers = match posted::read_except(page, &route.blocks(post.page), &post.fields, &unparseable) {
            Ok(answers) if saved.is_some_and(|saved| saved.answers == answers) => {
                if is_current {
                    self.drafts.remove(&post.page);
                }
                return Submitted::Repeated;
            }
            _ if route.is_closed(post.page) => return Submitted::Closed,
            _ if !is_current => return Submitted::Stale,
            Err(problems) => return Submitted::Invalid(problems),
            Ok(answers) => answers,
        };
        let pasted = post.pasted || saved.is_some_and(|saved| saved.pasted);
        let revision = post.revision.saturating_add(1);
        let corrections = self.corrections(form, &route, now);
        for (page, saved) in corrections
            .into_iter()
            .chain([(post.page, SavedPage { answers, revision, saved_at: now, pasted, unparseable })])
        {
            self.pages.insert(page, saved);
            self.drafts.remove(&page);
        }
        self.drop_closed_drafts(form, extras);
        Submitted::Saved
    }

    /// Keeps a half-filled page, unless it is stale or closed. Tells whether it was kept.
    pub fn keep_draft(&mut self, form: &Form, extras: &[Extra], post: &Post) -> bool {
        let route = Route::new(form, self, extras);
        if !route.reaches(post.page)
            || route.is_closed(post.page)
            || post.revision != self.revision(post.page)
        {
            return false;
        }
        let draft = posted::draft(&route.blocks(post.page), &post.fields);
        self.drafts.insert(post.page, draft);
        true
    }

    /// Changes to pages already sent, which their author saw saved but left without sending again. They are
    /// taken in with the next page, before it can close them.
    fn corrections(&self, form: &Form, route: &Route<'_>, now: i64) -> Vec<(usize, SavedPage)> {
        let correction = |(&number, draft): (&usize, &Answers)| {
            let saved = self.saved(number).filter(|_| route.reaches(number) && !route.is_closed(number))?;
            let answers = posted::read(form.pages.get(number)?, &route.blocks(number), draft).ok()?;
            let revision = saved.revision.saturating_add(1);
            (answers != saved.answers)
                .then_some((number, SavedPage { answers, revision, saved_at: now, ..saved.clone() }))
        };
        self.drafts.iter().filter_map(correction).collect()
    }

    /// A closed page must show the answers that count.
    fn drop_closed_drafts(&mut self, form: &Form, extras: &[Extra]) {
        if self.drafts.is_empty() {
            return;
        }
        let mut drafts = std::mem::take(&mut self.drafts);
        let route = Route::new(form, self, extras);
        drafts.retain(|&page, _| !route.is_closed(page));
        self.drafts = drafts;
    }
}
