//! A small study to code, for tests.
#![allow(clippy::unwrap_used, clippy::new_without_default)]

use serde_json::json;

use super::{CodeChange, CodeEditor, CodeQuestion, Coder, CodingPassage, CodingScope, CodingTask};
use crate::observations::Observations;
use crate::observations::fixture::Fixture;

/// Three people, and one text that the sources "a" and "b" both read.
pub struct CodingFixture(pub Observations);

impl CodingFixture {
    pub fn new() -> Self {
        let mut fixture = Fixture::new(3);
        let additions =
            ["Ana, owns, kite\nAna, is, sad", "(ana, OWNS, kite)\nAna, has, kite", "no idea\nkite, is, red"];
        fixture.item("additions", ("a", 0), "", &additions).item("additions", ("b", 0), "", &[]);
        fixture.item("discard", ("a", 0), "fully", &["fully", "disagree", "disagree"]);
        fixture.item("comment", ("a", 0), "", &["Fair.", "Too harsh.", "Hm."]);
        fixture.0.items[3].id = fixture.0.items[2].id.clone();
        let drops = json!({ "id": 1, "triplet": ["Ana", "drops", "kite"], "status": "explicit" });
        let validated = |id, triplet| json!({ "id": id, "triplet": triplet, "status": "validated", "inference": "reaction" });
        let red = json!({
            "id": 3, "triplet": ["kite", "is", "red"], "status": "discarded", "reason": "", "correction": "not_asked"
        });
        let readings = [
            json!([drops, validated(2, ["Ana", "feels", "bad"]), red]),
            json!([drops, validated(2, ["Ana", "is", "upset"]), validated(3, ["kite", "is", "dirty"])]),
        ];
        for (run, triplets) in fixture.0.runs.iter_mut().zip(readings) {
            let context = json!({ "id": "1", "text": "Text 0.", "triplets": triplets });
            run.contexts.push(serde_json::from_value(context).unwrap());
        }
        Self(fixture.0)
    }

    pub fn passages(&self) -> Vec<CodingPassage> {
        let comments = [("comment".to_owned(), "discard".to_owned())].into();
        CodingPassage::gather(&self.0, &CodingScope { additions: vec!["additions".to_owned()], comments })
    }

    pub fn tasks(&self) -> Vec<CodingTask> {
        self.passages()[0].tasks(&self.0.codes)
    }

    /// The first whose text holds `words`.
    pub fn task(&self, question: CodeQuestion, words: &str) -> CodingTask {
        self.tasks().into_iter().find(|task| task.question == question && task.text.contains(words)).unwrap()
    }

    pub fn id(&self, question: CodeQuestion, words: &str) -> String {
        self.task(question, words).id().to_owned()
    }

    /// As made by someone who sees the codes as they are now.
    pub fn change(&self, question: CodeQuestion, words: &str, now: &str) -> CodeChange {
        let task = self.task(question, words);
        CodeChange { id: task.id().to_owned(), was: task.written(), now: now.to_owned(), confirm: false }
    }

    pub fn edit<T>(&mut self, coder: Coder, change: impl FnOnce(&mut CodeEditor) -> T) -> T {
        let passages = self.passages();
        let mut editor = CodeEditor::new(&passages, self.0.codes.clone(), coder);
        let outcome = change(&mut editor);
        for (slot, code) in editor.changes() {
            self.0.codes.remove(&slot.key);
            self.0.codes.extend(code.map(|code| (slot.key.clone(), code.clone())));
        }
        outcome
    }

    pub fn code(&mut self, question: CodeQuestion, words: &str, now: &str) {
        let change = self.change(question, words, now);
        self.edit(person("ida"), |editor| editor.apply(&[change])).unwrap();
    }

    pub fn suggest(&mut self, question: CodeQuestion, words: &str, now: &str) {
        let task = self.task(question, words);
        self.edit(model(), |editor| editor.suggest(task.id(), task.read(now).unwrap().unwrap()));
    }

    pub fn merge(&mut self, words: [&str; 2]) {
        let ids = words.map(|words| self.id(CodeQuestion::Group, words));
        self.edit(person("ida"), |editor| editor.merge(&ids));
    }
}

pub fn person(name: &str) -> Coder {
    Coder::Person(name.to_owned())
}

pub fn model() -> Coder {
    Coder::Model("mock:coder".to_owned())
}
