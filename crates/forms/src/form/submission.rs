//! What a posted page does to a [`Sheet`]: the rules for repeated, stale and closed posts.

use std::collections::BTreeSet;
use std::ops::Range;

use super::posted::{self, ValidatedAnswers};
use super::sheet::SavedPage;
use super::{Activity, AnswerError, Answers, ExtraSection, Form, Route, Sheet};

/// One page as a browser sent it.
#[derive(Clone, Debug, Default)]
pub struct PostedPage {
    pub page: usize,
    /// The revision that the page showed.
    pub revision: u32,
    pub fields: Answers,
    /// Text was pasted into a box.
    pub pasted: bool,
    pub activity: Activity,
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
        let route = Route::new(form, self, extras);
        let screen = form.screen(post.page);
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

    /// What the screen's draft would be refused for. Nothing if it has none.
    pub fn problems(&self, form: &Form, extras: &[ExtraSection], screen: &Range<usize>) -> Vec<AnswerError> {
        self.read_draft(form, extras, screen).and_then(Result::err).unwrap_or_default()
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
        if let Some(saved) = self.pages.get_mut(&pages.start).filter(|_| form.presentation.counts_activity) {
            saved.activity = saved.activity.or_larger(post.activity);
        }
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
                activity: saved.activity,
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
