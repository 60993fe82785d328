//! What an import found, for the organiser to check.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use tacit_base::error::{Message, Remedy};
use tacit_base::text::words::{counted, first_few, quoted};
use tacit_files::survey::{ResponseState, Survey, SurveyColumn, SurveyResponse, SurveyTool};
use tacit_forms::definition::ExtraSection;
use tacit_forms::form::{ATTENTION, MAX_TEXT_CHARS};
use tacit_store::studies::forms::PublishedForm;

use super::deduplication::ResponseStatus;
use super::entries::ParsedResponse;
use super::matching::{ColumnMatch, MatchMethod, SideOrder};
use super::targets::{ColumnTarget, ColumnTargets, TargetKind};
use super::values::ValueMap;

#[derive(Debug, Serialize)]
pub struct SurveyImportReport {
    pub tool: SurveyTool,
    pub form: String,
    pub version: i64,
    pub cohort: String,
    pub new_cohort: bool,
    pub stored: bool,
    pub columns: Vec<ColumnReport>,
    /// The questions that no column holds. They count as not shown.
    pub left_out: Vec<QuestionReport>,
    pub unknown_values: Vec<UnknownValue>,
    /// By measure, the codes that 1, 2, 3 and so on are read as.
    pub numbered: BTreeMap<String, Vec<String>>,
    pub responses: RowCounts,
    /// What must be corrected before anything is stored.
    pub problems: Vec<Message>,
    pub notes: Vec<Message>,
    /// The matching as a file of corrections.
    #[serde(skip)]
    pub map: String,
}

#[derive(Debug, Serialize)]
pub struct ColumnReport {
    pub number: usize,
    pub title: String,
    pub role: &'static str,
    pub question: Option<QuestionReport>,
    pub matched_by: Option<MatchMethod>,
    pub swapped: bool,
}

#[derive(Debug, Serialize)]
pub struct QuestionReport {
    pub id: String,
    pub measure: String,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct UnknownValue {
    pub column: usize,
    pub measure: String,
    pub value: String,
    pub count: usize,
    /// The first line or row that has it.
    pub place: String,
}

/// Every row of the file is in one of the first nine counts.
#[derive(Debug, Default, Serialize)]
pub struct RowCounts {
    pub new: usize,
    pub known: usize,
    pub completed: usize,
    pub rejected_since: usize,
    pub changed: usize,
    pub repeats: usize,
    pub previews: usize,
    pub spam: usize,
    pub empty: usize,
    /// Among the new ones, like the rest.
    pub incomplete: usize,
    pub failed_a_check: usize,
    pub rejected: usize,
}

impl RowCounts {
    /// How many sittings are added or brought up to date.
    pub fn changes(&self) -> usize {
        self.new + self.completed + self.rejected_since
    }

    /// A file that was imported before is no fault, but one of which the study would hold nothing is.
    fn nothing_to_store(&self) -> Option<String> {
        let reasons = [
            (self.empty, "with no answer to the form's questions"),
            (self.previews + self.spam, "marked as a preview, a test or spam"),
            (self.repeats, "from someone who has taken part already"),
            (self.changed, "stored already, with other answers"),
        ];
        let told =
            reasons.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}"));
        (self.changes() + self.known == 0).then(|| {
            format!(
                "No response can be stored: {}. Check the file, the cohort and the matching.",
                told.collect::<Vec<_>>().join("; ")
            )
        })
    }
}

impl QuestionReport {
    pub(super) fn from_target(target: &ColumnTarget) -> Self {
        Self { id: target.id.clone(), measure: target.subject.measure.clone(), text: target.text() }
    }
}

impl SurveyImportReport {
    pub(super) fn new(tool: SurveyTool, form: &PublishedForm, cohort: &str) -> Self {
        Self {
            tool,
            form: form.name.clone(),
            version: form.version,
            cohort: cohort.to_owned(),
            new_cohort: false,
            stored: false,
            columns: Vec::new(),
            left_out: Vec::new(),
            unknown_values: Vec::new(),
            numbered: BTreeMap::new(),
            responses: RowCounts::default(),
            problems: Vec::new(),
            notes: Vec::new(),
            map: String::new(),
        }
    }

    /// A checklist that is missing as a whole is named once. Practice counts nowhere, so it is not missed.
    pub(super) fn add_left_out(
        &mut self,
        form: &PublishedForm,
        targets: &ColumnTargets,
        ids: &BTreeSet<String>,
    ) {
        let mut missing: Vec<&ColumnTarget> = Vec::new();
        for target in &targets.all {
            let is_practice = form.form.sections[target.page.section].extra == Some(ExtraSection::Practice);
            let questions = target.questions();
            let is_missing =
                !questions.is_empty() && questions.iter().all(|question| ids.contains(&question.id));
            if is_missing && !is_practice && missing.last().is_none_or(|last| !last.overlaps(target)) {
                missing.push(target);
            }
        }
        self.left_out = missing.into_iter().map(QuestionReport::from_target).collect();
        if self.left_out.iter().any(|question| question.measure == ATTENTION) {
            self.notes.push("An attention check has no column, so nobody can fail it.".into());
        }
    }

    pub(super) fn add_columns(&mut self, survey: &Survey, targets: &ColumnTargets, roles: &[ColumnMatch]) {
        let mut unseen_sides = Vec::new();
        for (column, role) in survey.columns.iter().zip(roles) {
            self.problems.extend(problem_with(column, role, targets).map(Message::from));
            let (question, matched_by, sides) = match *role {
                ColumnMatch::Question { target, how, sides } => {
                    (Some(QuestionReport::from_target(&targets.all[target])), Some(how), sides)
                }
                _ => (None, None, SideOrder::Same),
            };
            unseen_sides.extend((sides == SideOrder::Unseen).then(|| column.number.to_string()));
            let role = match role {
                ColumnMatch::Question { .. } => "question",
                ColumnMatch::Person => "person",
                ColumnMatch::Ignored => "ignored",
                ColumnMatch::Ambiguous(_) => "ambiguous",
                ColumnMatch::Unmatched { .. } => "unmatched",
            };
            let number = column.number;
            let title = column.title.clone();
            let swapped = sides == SideOrder::Swapped;
            self.columns.push(ColumnReport { number, title, role, question, matched_by, swapped });
        }

        if self.columns.iter().all(|column| column.question.is_none()) {
            self.problems.push("No column matches a question of the form. Give each its `question`.".into());
        }
        if !unseen_sides.is_empty() {
            self.notes.push(format!(
                "A and B are taken to be in the form's order where the title does not show them: column {}. If \
                 they were not, set `swapped = true`.",
                first_few(unseen_sides)
            ).into());
        }
    }

    pub(super) fn add_values(
        &mut self,
        survey: &Survey,
        responses: &[&SurveyResponse],
        targets: &ColumnTargets,
        roles: &[ColumnMatch],
        value_map: &ValueMap,
    ) {
        let mut unknown: BTreeMap<(usize, &str), (usize, &str)> = BTreeMap::new();
        for response in responses {
            for (column, _) in value_map.read(response).filter(|(_, meaning)| meaning.is_none()) {
                unknown.entry((column, &response.cells[column])).or_insert((0, &response.place)).0 += 1;
            }
        }

        // One problem for each value of a scale, however many columns have it.
        let mut problems: BTreeMap<(&str, &str), (String, usize)> = BTreeMap::new();
        for ((column, value), (count, place)) in unknown {
            let ColumnMatch::Question { target, .. } = roles[column] else { continue };
            let target = &targets.all[target];
            let column = survey.columns[column].number;
            let first = || (format!("{} in {place}, column {column} {}", quoted(value), fault(target)), 0);
            if !value_map.ambiguities.contains_key(target.measure) {
                problems.entry((target.measure, value)).or_insert_with(first).1 += count;
            }
            let measure = target.measure.to_owned();
            let value = value.to_owned();
            let place = place.to_owned();
            self.unknown_values.push(UnknownValue { column, measure, value, count, place });
        }

        let told = |(problem, count)| {
            if count > 1 { format!("{problem} It occurs {count} times.") } else { problem }
        };
        self.problems.extend(problems.into_values().map(told).map(Message::from));

        for (measure, [value, label, position]) in &value_map.ambiguities {
            let problem = format!(
                "The numbers for {measure} have two readings: {value} is the answer {label} if they are the scale's \
                 labels, and {position} if they count its options from 1, as Qualtrics does unless they were \
                 recoded."
            );
            self.problems.push(Message::from(problem).with_remedy(Remedy::ChooseNumberMeaning));
        }

        for (measure, codes) in &value_map.numbered {
            let pairs: Vec<String> =
                codes.iter().zip(1..).map(|(code, number)| format!("{number} = {code}")).collect();
            self.notes.push(
                format!(
                    "Numbers for {measure} are read in the form's order: {}. Check this against the survey.",
                    pairs.join(", ")
                )
                .into(),
            );
        }
        self.numbered.clone_from(&value_map.numbered);
    }

    pub(super) fn add_responses(
        &mut self,
        survey: &Survey,
        entries: &[ParsedResponse],
        statuses: &[ResponseStatus],
    ) {
        let those = |is: fn(&ResponseStatus) -> bool| -> Vec<&ParsedResponse> {
            entries.iter().zip(statuses).filter(|(_, status)| is(status)).map(|(entry, _)| entry).collect()
        };
        let new = those(|status| matches!(status, ResponseStatus::New));
        let changed = those(|status| matches!(status, ResponseStatus::Changed));
        let repeats = those(|status| matches!(status, ResponseStatus::Repeat));

        let in_state = |state| survey.responses.iter().filter(|response| response.state == state).count();
        let previews = in_state(ResponseState::Preview);
        let spam = in_state(ResponseState::Spam);
        self.responses = RowCounts {
            new: new.len(),
            known: those(|status| matches!(status, ResponseStatus::Known | ResponseStatus::Copy)).len(),
            completed: those(|status| matches!(status, ResponseStatus::Completed(_))).len(),
            rejected_since: those(|status| matches!(status, ResponseStatus::RejectedSince(_))).len(),
            changed: changed.len(),
            repeats: repeats.len(),
            previews,
            spam,
            empty: survey.responses.len() - entries.len() - previews - spam,
            incomplete: new.iter().filter(|entry| !entry.finished).count(),
            failed_a_check: new.iter().filter(|entry| !entry.failed_checks.is_empty()).count(),
            rejected: new.iter().filter(|entry| entry.response.state == ResponseState::Rejected).count(),
        };

        let copy = if self.tool.has_unique_ids() {
            ""
        } else {
            " If they come from another copy of the survey, import them into another cohort."
        };
        self.note_places(
            "Known responses whose answers have changed, and which keep their first ones",
            &changed,
            copy,
        );

        self.note_places(
            "Responses that are left out because the person has taken part already",
            &repeats,
            "",
        );

        self.note_places(
            "Rows that repeat an earlier one, as when two exports were joined, and count once",
            &those(|status| matches!(status, ResponseStatus::Copy)),
            "",
        );

        if self.problems.is_empty() {
            self.note_twins(&new);
            self.note_answers(&new);
            self.problems.extend(self.responses.nothing_to_store().map(Message::from));
        }
    }

    fn note_twins(&mut self, new: &[&ParsedResponse]) {
        let mut seen = HashSet::new();
        let mut twins = new.to_vec();
        twins.retain(|entry| {
            entry.trace.response_id.is_none() && !seen.insert((&entry.trace.stamp, &entry.response.cells))
        });
        self.note_places(
            "Responses with the very time and answers of an earlier one, which count as other people's",
            &twins,
            " If they are copies, remove them from the file.",
        );
    }

    fn note_places(&mut self, what: &str, entries: &[&ParsedResponse], remedy: impl Into<Message>) {
        let Message { text: remedy, remedies } = remedy.into();
        if !entries.is_empty() {
            let text = format!(
                "{what}: {}.{remedy}",
                first_few(entries.iter().map(|entry| entry.response.place.clone()))
            );
            self.notes.push(Message { text, remedies });
        }
    }

    fn note_answers(&mut self, new: &[&ParsedResponse]) {
        let mut gapped = new.to_vec();
        gapped.retain(|entry| !entry.finished && entry.response.state != ResponseState::Unfinished);
        let lacking = gapped.first().and_then(|first| first.gaps.as_ref()).map_or("", |(_, ids)| ids);
        let remedy = Message::from(format!(" The first lacks {lacking}.")).with_remedy(Remedy::AllowGaps);
        self.note_places(
            "Submitted responses that lack a required answer, and so count as unfinished",
            &gapped,
            remedy,
        );

        if let hidden @ 1.. = new.iter().map(|entry| entry.hidden).sum() {
            self.notes.push(
                format!(
                    "No export or report will have {} to follow-ups whose condition is not met.",
                    counted(hidden, "answer")
                )
                .into(),
            );
        }
        if let blank @ 1.. = new.iter().map(|entry| entry.blank_lists).sum() {
            self.notes.push(
                format!("A checklist left blank is read as \"none\" ({}).", counted(blank, "time")).into(),
            );
        }

        if 2 * self.responses.failed_a_check > new.len() {
            self.notes.push(
                "Most of the new responses fail an attention check. Check how the values are read.".into(),
            );
        }
    }
}

fn problem_with(column: &SurveyColumn, role: &ColumnMatch, targets: &ColumnTargets) -> Option<String> {
    let problem = match role {
        ColumnMatch::Question { sides: SideOrder::SeemSwapped, .. } => {
            "has A and B the other way round. Set `swapped = true` to mirror its answers, or `false` to keep them.".to_owned()
        }
        ColumnMatch::Unmatched { looks_like_answers: true } => {
            "looks like answers, but matches no question. Set its `question` to an id, or to \"ignore\".".to_owned()
        }
        ColumnMatch::Ambiguous(candidates) => {
            let named = |&target: &usize| format!("{} ({})", targets.all[target].id, targets.all[target].measure);
            let caveat = if candidates.len() == 1 { ", but so could another column" } else { "" };
            format!("could be {}{caveat}. Set its `question` to an id, or to \"ignore\".", first_few(candidates.iter().map(named)))
        }
        _ => return None,
    };
    Some(format!("Column {}, {}, {problem}", column.number, quoted(&column.title)))
}

fn fault(target: &ColumnTarget) -> String {
    let measure = target.measure;
    match (target.kind, target.block.input.codes()) {
        (TargetKind::List, _) => format!(
            "is not a list of the rows of {}. Give each option's row under the column's `values`.",
            target.id
        ),
        (TargetKind::Written, _) => {
            format!("is not an answer that the question takes. Give one under [values.{measure}].")
        }
        (_, Some(codes)) => {
            format!("is not on the scale ({}). Give its code under [values.{measure}].", codes.join(", "))
        }
        (_, None) => format!("is longer than {MAX_TEXT_CHARS} characters. Shorten it in the file."),
    }
}
