//! A response as a sitting would hold it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use tacit_base::digest;
use tacit_base::text::words::first_few;
use tacit_files::survey::{ResponseState, Survey, SurveyResponse, SurveyTool, Time};
use tacit_files::tabular::{plain_name, without_point_zero};
use tacit_forms::definition;
use tacit_forms::definition::ExtraSection;
use tacit_forms::form::{Answers, CorrectedChecks, Input, Route, Sheet};
use tacit_forms::sitting::Sitting;
use tacit_store::fieldwork::imports::ResponseFingerprint;
use tacit_store::fieldwork::recruits::Recruit;
use tacit_store::studies::forms::PublishedForm;
use unicode_normalization::UnicodeNormalization;

use super::matching::ColumnMatch;
use super::targets::{ColumnTarget, ColumnTargets};
use super::values::ValueMap;
use crate::studies::fieldwork::recruitment;

/// What people and tools write where an id is asked for and there is none.
const NO_ID: [&str; 6] = ["", "anonymous", "na", "none", "no", "null"];

/// Without its sheet, which takes many times the memory of its row. [`ResponseReader::sheet_of`] gives that.
pub struct ParsedResponse<'a> {
    pub response: &'a SurveyResponse,
    pub recruit: Option<Recruit>,
    pub trace: ResponseFingerprint,
    pub finished: bool,
    /// Of the required questions that were asked and not answered: the first one's page, and a few ids.
    pub gaps: Option<(usize, String)>,
    pub failed_checks: Vec<String>,
    /// Answers to follow-ups whose condition is not met.
    pub hidden: usize,
    /// Checklists with nothing ticked, not even "none".
    pub blank_lists: usize,
    ended: Timestamp,
}

/// Reads responses once their columns are matched.
pub struct ResponseReader<'a> {
    tool: SurveyTool,
    form: &'a PublishedForm,
    value_map: &'a ValueMap<'a>,
    /// The person's column, and whether it holds emails.
    person: Option<(usize, bool)>,
    /// A follow-up without a column takes the answer of its twin, which has one.
    twins: Vec<(&'a str, &'a str)>,
    main_questions: BTreeSet<&'a str>,
    pub left_out: BTreeSet<String>,
    pub extras: Vec<ExtraSection>,
    allow_gaps: bool,
}

impl<'a> ResponseReader<'a> {
    pub fn new(
        survey: &Survey,
        form: &'a PublishedForm,
        targets: &'a ColumnTargets<'a>,
        roles: &[ColumnMatch],
        value_map: &'a ValueMap<'a>,
        allow_gaps: bool,
    ) -> Self {
        let target = |role: &ColumnMatch| {
            if let ColumnMatch::Question { target, .. } = role { Some(&targets.all[*target]) } else { None }
        };
        let matched: Vec<&ColumnTarget> = roles.iter().filter_map(target).collect();

        let mut left_out: BTreeSet<String> =
            form.form.questions().map(|question| question.id.clone()).collect();
        for question in matched.iter().flat_map(|target| target.questions()) {
            left_out.remove(&question.id);
        }

        let twin = |target: &'a ColumnTarget| {
            let twin = matched.iter().find(|other| other.is_twin_of(target))?;
            left_out.remove(&target.id).then_some((target.id.as_str(), twin.id.as_str()))
        };
        let twins = targets.all.iter().filter_map(twin).collect();

        let is_asked = |extra: &ExtraSection| {
            matched.iter().any(|target| form.form.sections[target.page.section].extra == Some(*extra))
        };
        let extras =
            [ExtraSection::Practice, ExtraSection::Demographics].into_iter().filter(is_asked).collect();

        let person = roles.iter().position(|role| *role == ColumnMatch::Person);
        let person =
            person.map(|column| (column, survey.responses.iter().any(|one| one.cells[column].contains('@'))));

        let main = targets.all.iter().filter(|target| target.is_main);
        let main_questions = main.map(|target| target.question.id.as_str()).collect();
        Self {
            tool: survey.tool,
            form,
            value_map,
            person,
            twins,
            main_questions,
            left_out,
            extras,
            allow_gaps,
        }
    }

    /// `None` if it answers nothing but the practice and the questions about participants.
    pub fn entry(
        &self,
        response: &'a SurveyResponse,
        checks: &CorrectedChecks,
        now: Timestamp,
    ) -> Option<ParsedResponse<'a>> {
        let mut answers = self.answers(response);
        answers.keys().any(|id| self.main_questions.contains(id.as_str())).then_some(())?;

        let trace = ResponseFingerprint {
            response_id: response.id.as_deref().map(|id| digest::sha256_hex(&id.to_lowercase())),
            fingerprint: self.fingerprint(&answers),
            stamp: response.ended.as_ref().map(Time::stamp),
        };
        let ended = response.ended.as_ref().and_then(|time| time.at).unwrap_or(now);

        let mut filled = answers.clone();
        let blank_lists = self.untick(&mut filled, true);
        let gaps = self.gaps(&self.sheet(&filled, true, ended));
        let finished = response.state != ResponseState::Unfinished && (gaps.is_none() || self.allow_gaps);
        self.untick(&mut answers, finished);

        let sheet = self.sheet(&answers, finished, ended);
        let route = Route::new(&self.form.form, &sheet, &self.extras);
        let failed_checks = self.form.key.failed_checks(&route, checks);
        let hidden = self.hidden(&answers, &route);

        let blank_lists = if finished { blank_lists } else { 0 };
        let recruit = self.recruit(response);
        Some(ParsedResponse {
            response,
            recruit,
            trace,
            finished,
            gaps,
            failed_checks,
            hidden,
            blank_lists,
            ended,
        })
    }

    pub fn sheet_of(&self, entry: &ParsedResponse<'a>) -> Sheet {
        let mut answers = self.answers(entry.response);
        self.untick(&mut answers, entry.finished);
        self.sheet(&answers, entry.finished, entry.ended)
    }

    fn answers(&self, response: &'a SurveyResponse) -> Answers {
        let mut answers = Answers::new();
        for (id, answer) in self.value_map.read(response).filter_map(|(_, meaning)| meaning).flatten() {
            // A row's own column says more than that of its checklist's "none".
            let is_tick =
                self.form.key.scales.get(&self.form.key.subjects[id].measure).and_then(|codes| codes.last())
                    == Some(answer);
            if !self.left_out.contains(id) && (is_tick || !answers.contains_key(id)) {
                answers.insert(id.clone(), answer.clone());
            }
        }
        for &(id, twin) in &self.twins {
            answers.extend(answers.get(twin).map(|answer| (id.to_owned(), answer.clone())));
        }
        answers
    }

    /// Answers the rows that were left unticked and, if `blank_too`, those of required lists that were left
    /// untouched. Tells how many of these there were.
    fn untick(&self, answers: &mut Answers, blank_too: bool) -> usize {
        let mut blank_lists = 0;
        for block in self.form.form.pages.iter().flat_map(|page| &page.blocks) {
            let Input::Checklist { unticked, .. } = &block.input else { continue };
            let rows: Vec<&String> =
                block.questions.iter().map(|row| &row.id).filter(|id| !self.left_out.contains(*id)).collect();
            let is_blank = rows.iter().all(|id| !answers.contains_key(*id));
            if rows.is_empty() || (is_blank && (!blank_too || block.optional)) {
                continue;
            }
            blank_lists += usize::from(is_blank);
            for id in rows {
                answers.entry(id.clone()).or_insert_with(|| unticked.clone());
            }
        }
        blank_lists
    }

    fn sheet(&self, answers: &Answers, finished: bool, ended: Timestamp) -> Sheet {
        let form = &self.form.form;
        let last_answered = form.pages.iter().rposition(|page| {
            page.blocks
                .iter()
                .flat_map(|block| &block.questions)
                .any(|question| answers.contains_key(&question.id))
        });
        let pages = last_answered.filter(|_| !finished).map_or(form.pages.len(), |last| last + 1);
        Sheet::imported(form, self.tool.name(), self.left_out.clone(), answers, pages, ended.as_millisecond())
    }

    fn gaps(&self, sheet: &Sheet) -> Option<(usize, String)> {
        let route = Route::new(&self.form.form, sheet, &self.extras);
        let mut gaps = Vec::new();
        for page in 0..self.form.form.pages.len() {
            let required = route
                .blocks(page)
                .into_iter()
                .filter(|block| !block.optional)
                .flat_map(|block| &block.questions);
            let missing =
                required.filter(|one| route.given(&one.id).is_none() && !self.left_out.contains(&one.id));
            gaps.extend(missing.map(|question| (page, question.id.clone())));
        }
        Some((gaps.first()?.0, first_few(gaps.into_iter().map(|(_, id)| id))))
    }

    fn hidden(&self, answers: &Answers, route: &Route) -> usize {
        let is_shown = |id: &str| route.given(id).is_some();
        let is_hidden = |id: &&String| {
            !is_shown(id)
                && self.twins.iter().all(|&(copy, own)| copy != *id && (own != *id || !is_shown(copy)))
        };
        answers.keys().filter(is_hidden).count()
    }

    /// The same for every version of the form, and for text that another encoding has mangled.
    fn fingerprint(&self, answers: &Answers) -> String {
        let line = |(id, answer): (&String, &String)| {
            let subject = &self.form.key.subjects[id];
            let mut answer = answer.clone();
            if self.form.key.is_free_text(subject) {
                answer = answer.nfc().filter(char::is_ascii_alphanumeric).collect();
            }
            format!("{} {} {answer}\n", subject.measure, subject.item)
        };
        digest::sha256_hex(&answers.iter().map(line).collect::<BTreeSet<_>>().into_iter().collect::<String>())
    }

    fn recruit(&self, response: &SurveyResponse) -> Option<Recruit> {
        let (column, holds_emails) = self.person?;
        let id = without_point_zero(&response.cells[column]);
        let is_id = !NO_ID.contains(&plain_name(id).as_str())
            && (id.contains('@') || !holds_emails || !id.chars().all(char::is_alphabetic));
        recruitment::recruit(definition::EntryMethod::WorkerId, id, None).filter(|_| is_id)
    }
}

impl ParsedResponse<'_> {
    /// Where the duration is unknown, this is also when it ended.
    pub fn started(&self) -> Timestamp {
        let duration = SignedDuration::from_secs(self.response.seconds.unwrap_or(0).into());
        self.ended.checked_sub(duration).unwrap_or(self.ended)
    }

    pub fn apply_to(&self, sitting: &mut Sitting, form: &PublishedForm) {
        sitting.started_at = self.started();
        sitting.last_seen_at = self.ended;
        sitting.finished_at = self.finished.then_some(self.ended);
        sitting.page =
            self.gaps.as_ref().filter(|_| !self.finished).map_or(form.form.pages.len(), |&(page, _)| page);
        sitting.mark(&form.key, self.failed_checks.clone());
    }
}
