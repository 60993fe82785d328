//! A participant's answers, and the only ways in which they change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::posted::ValidatedAnswers;
use super::{AnswerError, Answers, ExtraSection, Form, Route, posted};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// By page number.
    pages: BTreeMap<usize, SavedPage>,
    /// Unchecked input that was not yet sent. It is shown again to its author, and counts nowhere.
    /// By the number of its screen's first page.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    drafts: BTreeMap<usize, Answers>,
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
    /// The ids of the questions to which a model gave no readable answer.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unparseable: BTreeSet<String>,
    /// Its author changed it and left it incomplete, so it must be sent again. Until then these answers stand.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reopened: bool,
}

/// One page as a browser sent it.
#[derive(Clone, Debug, Default)]
pub struct PostedPage {
    pub page: usize,
    /// The revision that the page showed.
    pub revision: u32,
    pub fields: Answers,
    /// Text was pasted into a box.
    pub pasted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SubmitOutcome {
    Saved,
    /// The same answers are already saved.
    Repeated,
    Invalid(Vec<AnswerError>),
    /// Other answers were saved since this copy of the page was shown.
    Stale,
    Closed,
    /// The page is not on the participant's route, or lies ahead.
    OutOfTurn,
}

impl SubmitOutcome {
    /// Whether what was sent belongs on the sheet, as answers or as a draft.
    pub fn is_kept(&self) -> bool {
        matches!(self, Self::Saved | Self::Repeated | Self::Invalid(_))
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

    /// What the screen's draft would be refused for. Nothing if it has none.
    pub fn problems(&self, form: &Form, extras: &[ExtraSection], screen: &Range<usize>) -> Vec<AnswerError> {
        self.read_draft(form, extras, screen).and_then(Result::err).unwrap_or_default()
    }

    pub fn has_pasted_text(&self) -> bool {
        self.pages.values().any(|page| page.pasted)
    }

    /// Takes the whole screen that a person sent. One that is [`SubmitOutcome::Invalid`] is kept as a draft.
    pub fn submit_screen(
        &mut self,
        form: &Form,
        extras: &[ExtraSection],
        post: &PostedPage,
        now: i64,
    ) -> SubmitOutcome {
        let submitted = self.submit_pages(form, extras, &form.screen(post.page), post, &BTreeSet::new(), now);
        if matches!(submitted, SubmitOutcome::Invalid(_)) {
            self.keep_draft(form, extras, post);
        }
        submitted
    }

    /// Takes a single page. Changes the sheet only if the result is [`SubmitOutcome::Saved`], or to drop a draft
    /// that was given up.
    pub fn submit(
        &mut self,
        form: &Form,
        extras: &[ExtraSection],
        post: &PostedPage,
        now: i64,
    ) -> SubmitOutcome {
        self.submit_except(form, extras, post, BTreeSet::new(), now)
    }

    /// As [`Self::submit`], for a model. The questions in `unparseable` are marked so, and need no answer.
    pub fn submit_except(
        &mut self,
        form: &Form,
        extras: &[ExtraSection],
        post: &PostedPage,
        unparseable: BTreeSet<String>,
        now: i64,
    ) -> SubmitOutcome {
        let page = post.page..post.page.saturating_add(1);
        let submitted = self.submit_pages(form, extras, &page, post, &unparseable, now);
        if let (SubmitOutcome::Saved, Some(saved)) = (&submitted, self.pages.get_mut(&post.page)) {
            saved.unparseable = unparseable;
        }
        submitted
    }

    /// Keeps a half-filled screen, unless it is stale or closed. Tells whether it was kept.
    pub fn keep_draft(&mut self, form: &Form, extras: &[ExtraSection], post: &PostedPage) -> bool {
        let (route, screen) = (Route::new(form, self, extras), form.screen(post.page));
        if !route.reaches(screen.start)
            || route.is_closed(screen.start)
            || post.revision != self.joint_revision(&screen)
        {
            return false;
        }
        let draft = posted::draft(&route.offered(&screen), &post.fields);
        self.drafts.insert(screen.start, draft);

        // A screen that was only looked at has not been changed.
        if matches!(self.read_draft(form, extras, &screen), Some(Ok(checked)) if self.holds(&checked)) {
            self.drafts.remove(&screen.start);
        }
        true
    }

    fn submit_pages(
        &mut self,
        form: &Form,
        extras: &[ExtraSection],
        pages: &Range<usize>,
        post: &PostedPage,
        excused: &BTreeSet<String>,
        now: i64,
    ) -> SubmitOutcome {
        let route = Route::new(form, self, extras);
        if !route.reaches(pages.start) {
            return SubmitOutcome::OutOfTurn;
        }
        let is_current = post.revision == self.joint_revision(pages);
        let asked = route.asked(pages, &post.fields);
        let checked = match posted::read(form.pages_in(pages), &asked, &post.fields, excused) {
            Ok(checked) if self.holds(&checked) => {
                if is_current {
                    self.drafts.remove(&pages.start);
                }
                return SubmitOutcome::Repeated;
            }
            _ if route.is_closed(pages.start) => return SubmitOutcome::Closed,
            _ if !is_current => return SubmitOutcome::Stale,
            Err(problems) => return SubmitOutcome::Invalid(problems),
            Ok(checked) => checked,
        };

        self.save(checked, post.pasted, now);
        self.take_in_changes(form, extras, now);
        self.drop_closed_drafts(form, extras);
        SubmitOutcome::Saved
    }

    /// `None` if the screen has no draft.
    fn read_draft(
        &self,
        form: &Form,
        extras: &[ExtraSection],
        screen: &Range<usize>,
    ) -> Option<Result<ValidatedAnswers, Vec<AnswerError>>> {
        let draft = self.drafts.get(&screen.start)?;
        let asked = Route::new(form, self, extras).asked(screen, draft);
        Some(posted::read(form.pages_in(screen), &asked, draft, &BTreeSet::new()))
    }

    /// Whether just these answers are saved, and need not be sent again.
    fn holds(&self, checked: &ValidatedAnswers) -> bool {
        let is_saved = |(page, answers): &(usize, Answers)| {
            self.saved(*page).is_some_and(|saved| saved.answers == *answers && !saved.reopened)
        };
        checked.iter().all(is_saved)
    }

    fn save(&mut self, checked: ValidatedAnswers, pasted: bool, now: i64) {
        for (page, answers) in checked {
            let saved = self.pages.entry(page).or_default();
            *saved = SavedPage {
                answers,
                revision: saved.revision.saturating_add(1),
                saved_at: now,
                pasted: pasted || saved.pasted,
                ..SavedPage::default()
            };
            self.drafts.remove(&page);
        }
    }

    /// Changes to pages already sent, which their author left without sending again. They are taken in with
    /// the next page, before it can close them. An incomplete one reopens its page, to which the route then leads.
    fn take_in_changes(&mut self, form: &Form, extras: &[ExtraSection], now: i64) {
        let changed: Vec<usize> =
            self.drafts.keys().copied().filter(|page| self.pages.contains_key(page)).collect();
        for page in changed {
            match self.read_draft(form, extras, &form.screen(page)) {
                Some(Ok(checked)) if !self.holds(&checked) => self.save(checked, false, now),
                Some(Err(_)) => self.pages.entry(page).or_default().reopened = true,
                Some(Ok(_)) | None => {}
            }
        }
    }

    /// A closed page must show the answers that count.
    fn drop_closed_drafts(&mut self, form: &Form, extras: &[ExtraSection]) {
        if self.drafts.is_empty() {
            return;
        }
        let mut drafts = std::mem::take(&mut self.drafts);
        let route = Route::new(form, self, extras);
        drafts.retain(|&page, _| !route.is_closed(page));
        self.drafts = drafts;
    }
}
