//! The tasks about one source's reading of one text, with their codes.

use std::collections::BTreeSet;

use tacit_base::digest;
use tacit_items::extraction::{InferenceKind, Named, Statement, StatementStatus};

use super::passage::{AddedTriplet, Comment, SourceOutput};
use super::{Code, CodeQuestion, CodeSlot, CodeValue, Codes, CodingPassage, CodingTask, Sentiment};

pub struct Worksheet<'a> {
    pub reading: &'a SourceOutput,
    pub groups: Vec<AddedGroup<'a>>,
    pub triplets: Vec<ModelTriplet<'a>>,
    pub comments: Vec<(&'a Comment, CodingTask)>,
    /// One for each other source that read the text.
    pub overlaps: Vec<TripletOverlap<'a>>,
}

/// Entries that say the same.
pub struct AddedGroup<'a> {
    /// Each with the task of grouping it.
    pub members: Vec<(&'a AddedTriplet, CodingTask)>,
    pub relation: CodingTask,
    pub kind: CodingTask,
}

pub struct ModelTriplet<'a> {
    pub statement: &'a Statement,
    pub hallucinated: CodingTask,
    /// Of a validated one.
    pub kind: Option<CodingTask>,
}

pub struct TripletOverlap<'a> {
    pub other: &'a SourceOutput,
    /// Each final triplet. One that the other source has word for word needs no task.
    pub triplets: Vec<(&'a Statement, Option<CodingTask>)>,
}

impl CodingPassage {
    pub fn worksheets(&self, codes: &Codes) -> Vec<Worksheet<'_>> {
        self.readings
            .iter()
            .map(|reading| TaskBuilder { passage: self, reading, codes }.worksheet())
            .collect()
    }

    pub fn tasks(&self, codes: &Codes) -> Vec<CodingTask> {
        self.worksheets(codes).into_iter().flat_map(Worksheet::into_tasks).collect()
    }
}

impl Worksheet<'_> {
    fn into_tasks(self) -> impl Iterator<Item = CodingTask> {
        let groups = self.groups.into_iter().flat_map(|group| {
            group.members.into_iter().map(|(_, task)| task).chain([group.relation, group.kind])
        });
        let triplets = self.triplets.into_iter().flat_map(|it| [Some(it.hallucinated), it.kind]).flatten();
        let matches = self.overlaps.into_iter().flat_map(|it| it.triplets).filter_map(|(_, task)| task);
        groups.chain(triplets).chain(self.comments.into_iter().map(|(_, task)| task)).chain(matches)
    }
}

impl AddedGroup<'_> {
    /// Whether it is one group only on a model's word.
    pub fn is_suggested_merge(&self) -> bool {
        self.members.iter().any(|(_, task)| task.counts)
    }
}

/// Sets the tasks of one reading.
#[derive(Clone, Copy)]
struct TaskBuilder<'a, 'c> {
    passage: &'a CodingPassage,
    reading: &'a SourceOutput,
    codes: &'c Codes,
}

impl<'a> TaskBuilder<'a, '_> {
    fn worksheet(self) -> Worksheet<'a> {
        let reading = self.reading;
        let others = self.passage.readings.iter().filter(|other| other.source != reading.source);
        Worksheet {
            reading,
            groups: self.grouped().into_iter().map(|members| self.group(members)).collect(),
            triplets: reading.statements.iter().map(|statement| self.triplet(statement)).collect(),
            comments: reading.comments.iter().map(|comment| (comment, self.sentiment(comment))).collect(),
            overlaps: others.map(|other| self.overlap(other)).collect(),
        }
    }

    fn grouped(self) -> Vec<Vec<(&'a AddedTriplet, CodingTask)>> {
        let mut groups: Vec<Vec<(&AddedTriplet, CodingTask)>> = Vec::new();
        for entry in &self.reading.entries {
            let task = self.about_entries(CodeQuestion::Group, &[entry], None);
            match groups.iter_mut().find(|group| task.value().is_some() && group[0].1.value() == task.value())
            {
                Some(group) => group.push((entry, task)),
                None => groups.push(vec![(entry, task)]),
            }
        }
        groups
    }

    fn group(self, mut members: Vec<(&'a AddedTriplet, CodingTask)>) -> AddedGroup<'a> {
        let entries: Vec<&AddedTriplet> = members.iter().map(|(entry, _)| *entry).collect();
        let named = self.reading.statements.iter().map(|statement| match statement.is_asserted() {
            true => CodeValue::Modifies(statement.id),
            false => CodeValue::Discarded(statement.id),
        });
        let given = entries.iter().find_map(|entry| self.relation_by_wording(entry));
        let relation = CodingTask {
            beside: self.reading.statements.iter().map(listed).collect(),
            options: [CodeValue::New, CodeValue::Unusable].into_iter().chain(named).collect(),
            ..self.about_entries(CodeQuestion::Relation, &entries, given)
        };
        let mut kind =
            CodingTask { options: kinds(), ..self.about_entries(CodeQuestion::Type, &entries, None) };
        let is_usable = relation.value() != Some(CodeValue::Unusable);
        kind.counts &= is_usable;
        kind.wants_suggestion &= is_usable;

        // A merge would put other codes in place of a person's.
        let has_own_codes = [&relation, &kind].iter().any(|task| task.code.is_some() && !task.is_suggested());
        for (_, task) in &mut members {
            task.counts = entries.len() > 1 && task.is_suggested();
            task.wants_suggestion &= !has_own_codes && self.reading.entries.len() > 1;
        }
        AddedGroup { members, relation, kind }
    }

    /// If the model both kept and discarded a triplet, keeping was its last word.
    fn relation_by_wording(self, entry: &AddedTriplet) -> Option<CodeValue> {
        let added = entry.triplet.as_ref()?;
        let same = self.reading.statements.iter().filter(|statement| statement.triplet.same_as(added));
        let statement = same.min_by_key(|statement| !statement.is_asserted())?;
        Some(if statement.is_asserted() { CodeValue::Unusable } else { CodeValue::Discarded(statement.id) })
    }

    fn triplet(self, statement: &'a Statement) -> ModelTriplet<'a> {
        let verdicts = [false, true].map(CodeValue::Hallucinated).to_vec();
        let kind = match statement.status {
            StatementStatus::Validated { inference, .. } => {
                let task =
                    self.about_statement(CodeQuestion::Type, statement, "", inference.map(CodeValue::Type));
                Some(CodingTask { options: kinds(), wants_suggestion: task.code.is_none(), ..task })
            }
            _ => None,
        };
        let hallucinated = CodingTask {
            options: verdicts,
            ..self.about_statement(CodeQuestion::Hallucinated, statement, "", None)
        };
        ModelTriplet { statement, hallucinated, kind }
    }

    fn sentiment(self, comment: &Comment) -> CodingTask {
        let Comment { measure, item, participant, text, .. } = comment;
        let about = format!("comment {measure} {item} {participant} {text}");
        let slot = self.slot(CodeQuestion::Sentiment, &about, [participant.clone()].into());
        CodingTask {
            beside: vec![comment.about.clone()],
            options: Sentiment::NAMES.iter().map(|&(sentiment, _)| CodeValue::Sentiment(sentiment)).collect(),
            ..self.task(CodeQuestion::Sentiment, text.clone(), vec![slot], None)
        }
    }

    fn overlap(self, other: &'a SourceOutput) -> TripletOverlap<'a> {
        let from_other_side = Self { reading: other, ..self };
        let matched_by_person: Vec<(CodeValue, &Statement)> = (other.asserted())
            .filter_map(|theirs| {
                let task =
                    from_other_side.about_statement(CodeQuestion::Match, theirs, &self.reading.source, None);
                Some((task.code.filter(|code| !code.is_suggestion())?.value, theirs))
            })
            .collect();
        let task = |ours: &Statement| {
            let mirrored = matched_by_person.iter().find(|(value, _)| *value == CodeValue::Matches(ours.id));
            let given = match other.asserted().next() {
                None => Some(CodeValue::NoMatch),
                Some(_) => mirrored.map(|(_, theirs)| CodeValue::Matches(theirs.id)),
            };
            let named = other.asserted().map(|theirs| CodeValue::Matches(theirs.id));
            CodingTask {
                beside: other.asserted().map(listed).collect(),
                options: [CodeValue::NoMatch].into_iter().chain(named).collect(),
                ..self.about_statement(CodeQuestion::Match, ours, &other.source, given)
            }
        };
        let triplets = self.reading.asserted().map(|ours| {
            let is_exact = other.asserted().any(|theirs| theirs.triplet.same_as(&ours.triplet));
            (ours, (!is_exact).then(|| task(ours)))
        });
        TripletOverlap { other, triplets: triplets.collect() }
    }

    fn about_entries(
        self,
        question: CodeQuestion,
        entries: &[&AddedTriplet],
        given: Option<CodeValue>,
    ) -> CodingTask {
        let slot = |entry: &&AddedTriplet| {
            self.slot(question, &format!("added {}", entry.folded), entry.people.clone())
        };
        let texts: Vec<&str> = entries.iter().map(|entry| entry.text.as_str()).collect();
        self.task(question, texts.join(" = "), entries.iter().map(slot).collect(), given)
    }

    fn about_statement(
        self,
        question: CodeQuestion,
        it: &Statement,
        other: &str,
        given: Option<CodeValue>,
    ) -> CodingTask {
        let slot = self.slot(question, &format!("t{} {other}", it.id), BTreeSet::new());
        self.task(question, it.triplet.to_string(), vec![slot], given)
    }

    /// Where the entries of a group differ, a person's code comes before a suggestion.
    fn task(
        self,
        question: CodeQuestion,
        text: String,
        slots: Vec<CodeSlot>,
        given: Option<CodeValue>,
    ) -> CodingTask {
        let stored = slots.iter().filter_map(|slot| self.codes.get(&slot.key));
        let code: Option<Code> = stored.min_by_key(|code| code.is_suggestion()).cloned();
        CodingTask {
            question,
            source: self.reading.source.clone(),
            text,
            beside: Vec::new(),
            options: Vec::new(),
            counts: given.is_none() || code.is_some(),
            wants_suggestion: given.is_none() && code.is_none(),
            given,
            code,
            slots,
        }
    }

    /// The key starts with a letter, so that no spreadsheet takes it for a number.
    fn slot(self, question: CodeQuestion, about: &str, people: BTreeSet<String>) -> CodeSlot {
        let passage = self.passage.digest.clone();
        let identity = format!("{passage} {} {} {about}", self.reading.source, question.name());
        CodeSlot { key: format!("c{:.20}", digest::sha256_hex(&identity)), passage, people }
    }
}

fn kinds() -> Vec<CodeValue> {
    InferenceKind::NAMES.iter().map(|&(kind, _)| CodeValue::Type(kind)).collect()
}

fn listed(statement: &Statement) -> String {
    let remark = if statement.is_asserted() { "" } else { " [discarded]" };
    format!("t{}: {}{remark}", statement.id, statement.triplet)
}
