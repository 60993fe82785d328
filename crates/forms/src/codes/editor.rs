//! The ways in which codes change. Nobody overwrites a person's code without having seen it.

use std::collections::{BTreeMap, HashMap};

use super::{Code, CodeQuestion, CodeSlot, CodeValue, Coder, Codes, CodingPassage, CodingTask, reads_alike};

pub struct CodeEditor<'a> {
    passages: &'a [CodingPassage],
    codes: Codes,
    coder: Coder,
    touched: BTreeMap<String, CodeSlot>,
}

/// One field of a page, or one row of a spreadsheet.
#[derive(Clone, Debug, Default)]
pub struct CodeChange {
    pub id: String,
    /// The value that its author was shown.
    pub was: String,
    /// Empty to remove the code.
    pub now: String,
    /// Whether a suggestion that is left as it was becomes the author's own code.
    pub confirm: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeChangeError {
    /// The position of the change.
    pub change: usize,
    pub message: String,
}

impl<'a> CodeEditor<'a> {
    /// `codes` must hold all the codes of `passages`.
    pub fn new(passages: &'a [CodingPassage], codes: Codes, coder: Coder) -> Self {
        Self { passages, codes, coder, touched: BTreeMap::new() }
    }

    /// Each slot that changed, with what it now holds.
    pub fn changes(&self) -> impl Iterator<Item = (&CodeSlot, Option<&Code>)> {
        self.touched.values().map(|slot| (slot, self.codes.get(&slot.key)))
    }

    /// Gives the number of codes that changed. After a fault the editor is to be thrown away.
    pub fn apply(&mut self, changes: &[CodeChange]) -> Result<usize, Vec<CodeChangeError>> {
        let (mut wanted, mut faults) = (Vec::new(), Vec::new());
        let tasks = self.tasks();
        let before = by_key(&tasks);
        for (position, change) in changes.iter().enumerate() {
            match change.wanted(before.get(&*change.id).copied()) {
                Ok(None) => {}
                Ok(Some((task, value))) => wanted.push((position, task, value)),
                Err(message) => faults.push(CodeChangeError { change: position, message }),
            }
        }

        let groups = wanted.iter().filter(|(_, task, _)| task.question == CodeQuestion::Group);
        groups.for_each(|(_, task, value)| self.set(task, *value));
        let tasks = self.tasks();
        let after = by_key(&tasks);
        let mut settled = HashMap::new();
        for &(position, task, value) in &wanted {
            let task = after.get(&*changes[position].id).copied().unwrap_or(task);
            if *settled.entry(task.id()).or_insert(value) != value {
                let message = "this group already gets another code above. Give it one.".to_owned();
                faults.push(CodeChangeError { change: position, message });
            }
            self.set(task, value);
        }

        self.share_within_groups();
        faults.sort_by_key(|fault| fault.change);
        if faults.is_empty() { Ok(wanted.len()) } else { Err(faults) }
    }

    /// Gives `value` to every task that takes it and has none.
    pub fn fill(&mut self, value: CodeValue) -> usize {
        let is_open = |task: &CodingTask| task.value().is_none() && task.options.contains(&value);
        self.set_each(is_open, |_| Some(value))
    }

    /// Makes the suggestions for `questions` the coder's own.
    pub fn confirm(&mut self, questions: &[CodeQuestion]) -> usize {
        self.set_each(|task| task.is_suggested() && questions.contains(&task.question), CodingTask::value)
    }

    /// Slot by slot, since a person's code for a group may hide a suggestion for one of its entries.
    pub fn discard_suggestions(&mut self, questions: &[CodeQuestion]) -> usize {
        let mut tasks = self.tasks();
        tasks.retain(|task| questions.contains(&task.question));
        for slot in tasks.iter().flat_map(|task| &task.slots) {
            if self.codes.get(&slot.key).is_some_and(Code::is_suggestion) {
                self.put(slot, None);
            }
        }
        tasks.iter().filter(|task| task.counts && task.is_suggested()).count()
    }

    /// Makes one group of the groups that hold these entries, for each source that has several.
    /// Gives the number of groups that were joined.
    pub fn merge(&mut self, ids: &[String]) -> usize {
        let mut joined = 0;
        for mut sheet in self.passages.iter().flat_map(|it| it.worksheets(&self.codes)).collect::<Vec<_>>() {
            sheet.groups.retain(|group| group.members.iter().any(|(_, task)| is_among(task, ids)));
            if sheet.groups.len() > 1 {
                let group = Some(self.unused_group());
                sheet.groups.iter().flat_map(|it| &it.members).for_each(|(_, task)| self.set(task, group));
                joined += sheet.groups.len();
            }
        }
        self.share_within_groups();
        joined
    }

    /// Takes these entries out of their groups. Gives the number that were in one.
    pub fn split(&mut self, ids: &[String]) -> usize {
        let sheets = self.passages.iter().flat_map(|passage| passage.worksheets(&self.codes));
        let merged = sheets.flat_map(|sheet| sheet.groups).filter(|group| group.members.len() > 1);
        let leaving: Vec<_> =
            merged.flat_map(|it| it.members).filter(|(_, task)| is_among(task, ids)).collect();
        leaving.iter().for_each(|(_, task)| self.set(task, Some(self.unused_group())));
        leaving.len()
    }

    /// Does nothing if the task was coded, or became needless, while the model was thinking.
    pub fn suggest(&mut self, id: &str, value: CodeValue) {
        if let Some(task) = self.tasks().iter().find(|task| task.id() == id && task.wants_suggestion) {
            self.set(task, Some(value));
        }
    }

    /// Suggests that an entry says the same as the entry `like`, or with none that it stands alone.
    pub fn suggest_group(&mut self, id: &str, like: Option<&str>) {
        let tasks = self.tasks();
        let Some(task) = tasks.iter().find(|task| task.id() == id && task.wants_suggestion) else { return };
        let like = tasks.iter().find(|task| Some(task.id()) == like);
        let group = like.and_then(CodingTask::value).unwrap_or_else(|| self.unused_group());
        self.set(task, Some(group));
        like.into_iter().filter(|like| like.code.is_none()).for_each(|like| self.set(like, Some(group)));
    }

    fn tasks(&self) -> Vec<CodingTask> {
        self.passages.iter().flat_map(|passage| passage.tasks(&self.codes)).collect()
    }

    /// Counts those that are part of the work.
    fn set_each(
        &mut self,
        is_chosen: impl Fn(&CodingTask) -> bool,
        value: impl Fn(&CodingTask) -> Option<CodeValue>,
    ) -> usize {
        let chosen: Vec<CodingTask> = self.tasks().into_iter().filter(is_chosen).collect();
        chosen.iter().for_each(|task| self.set(task, value(task)));
        chosen.iter().filter(|task| task.counts).count()
    }

    fn set(&mut self, task: &CodingTask, value: Option<CodeValue>) {
        let code = value.map(|value| Code { value, by: self.coder.clone() });
        task.slots.iter().for_each(|slot| self.put(slot, code.clone()));
    }

    fn put(&mut self, slot: &CodeSlot, code: Option<Code>) {
        let earlier = match code.clone() {
            Some(code) => self.codes.insert(slot.key.clone(), code),
            None => self.codes.remove(&slot.key),
        };
        if earlier != code {
            self.touched.insert(slot.key.clone(), slot.clone());
        }
    }

    /// Every entry gets its group's codes, so that they hold whichever of its authors are counted.
    fn share_within_groups(&mut self) {
        let sheets = self.passages.iter().flat_map(|passage| passage.worksheets(&self.codes));
        let groups = sheets.flat_map(|sheet| sheet.groups).filter(|group| !group.is_suggested_merge());
        for task in groups.flat_map(|group| [group.relation, group.kind]).collect::<Vec<_>>() {
            task.slots.iter().for_each(|slot| self.put(slot, task.code.clone()));
        }
    }

    /// Entries of people who are excluded for now keep their numbers, so all codes are looked at.
    fn unused_group(&self) -> CodeValue {
        let number = |code: &Code| if let CodeValue::Group(number) = code.value { number } else { 0 };
        CodeValue::Group(self.codes.values().map(number).max().unwrap_or(0) + 1)
    }
}

impl CodeChange {
    /// The task and its new value, or nothing if the change asks for nothing.
    fn wanted<'t>(
        &self,
        task: Option<&'t CodingTask>,
    ) -> Result<Option<(&'t CodingTask, Option<CodeValue>)>, String> {
        let current = task.map(CodingTask::written).unwrap_or_default();
        let was = &self.was;
        if reads_alike(was, &self.now) && was.is_empty() == self.now.is_empty() {
            let stands =
                |task: &&CodingTask| self.confirm && task.is_suggested() && reads_alike(was, &current);
            return Ok(task.filter(stands).map(|task| (task, task.value())));
        }
        let task = task.ok_or("nothing has this id now. Its author may have been excluded, or withdrawn.")?;
        let value = task.read(&self.now)?;
        match &task.code {
            Some(Code { by: Coder::Person(_), value: theirs }) if value == Some(*theirs) => Ok(None),
            Some(Code { by: Coder::Person(name), .. }) if !reads_alike(was, &current) => {
                Err(format!("{:.80} was meanwhile coded \"{current}\" by {name}.", task.text))
            }
            _ => Ok(Some((task, value))),
        }
    }
}

fn by_key(tasks: &[CodingTask]) -> HashMap<&str, &CodingTask> {
    tasks.iter().flat_map(|task| task.slots.iter().map(move |slot| (&*slot.key, task))).collect()
}

fn is_among(task: &CodingTask, ids: &[String]) -> bool {
    ids.iter().any(|id| id == task.id())
}
