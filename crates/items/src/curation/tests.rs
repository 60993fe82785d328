mod keeping;
mod properties;

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::extraction::Context;
use crate::graph::{Character, Claim, Edge, EdgeOrigin, Graph, GraphDecisions, Span};

const TEXT: &str =
    "🙂 Ann Lee raised Bo, and Bo raised Cy. Nan, as they called her, liked Dee.\n\nYoung Bo hid from Ed.";

/// A curation that is told things in words: "Ann Lee/mother/Bo".
#[derive(Clone)]
struct CurationFixture(Curation);

fn context(text: &str) -> Context {
    Context { id: "story".into(), text: text.into(), tags: Default::default() }
}

fn claim(words: &str) -> Claim {
    let [subject, relation, object] =
        words.split('/').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
    Claim { subject, relation, object }
}

impl CurationFixture {
    fn new(mode: CurationMode) -> Self {
        Self(Curation::new(Arc::new(CurationDocument::new(context(TEXT))), mode, None))
    }

    fn proposing(claims: &[&str]) -> Self {
        let mut fixture = Self::new(CurationMode::Assisted);
        fixture.read(&["Ann Lee", "Bo", "Cy", "Nan", "Dee", "Ed"], claims);
        fixture
    }

    fn read(&mut self, names: &[&str], claims: &[&str]) {
        let characters =
            names.iter().map(|&name| Character { name: name.into(), ..Character::default() }).collect();
        let relations = claims.iter().map(|it| Edge::new(claim(it), EdgeOrigin::Extracted)).collect();
        let graph = Graph { characters, relations, ..Graph::empty(context(TEXT)) };
        self.act(LogAction::Read(
            ProposedGraph::from_graph(graph, None, "a model", &self.0.document).unwrap(),
        ))
        .unwrap();
    }

    fn act(&mut self, action: LogAction) -> Result<(), DecisionError> {
        self.0 = self.0.clone().after(action, Rules::built_in(), None, Timestamp::UNIX_EPOCH)?.0;
        Ok(())
    }

    fn attempt(&mut self, decision: Value) -> Result<(), DecisionError> {
        self.act(LogAction::Decide(serde_json::from_value(decision).unwrap()))
    }

    #[track_caller]
    fn decide(&mut self, decision: Value) {
        self.attempt(decision).unwrap();
    }

    #[track_caller]
    fn judge(&mut self, verb: &str, words: &str) {
        self.decide(json!({ "kind": "judge", verb: [claim(words)] }));
    }

    fn undo(&mut self) {
        self.act(LogAction::Undo(self.view().outline.undo.unwrap().number)).unwrap();
    }

    fn view(&self) -> EditorView {
        EditorView::new(&self.0, Rules::built_in())
    }

    fn graph(&self) -> Graph {
        self.0.graph(Rules::built_in(), RelationScope::Everything)
    }

    /// A new workbench, from this one's export.
    fn reopened(&self) -> Self {
        let graph = self.graph();
        let mut again = Self::new(CurationMode::Assisted);
        let decisions = Some(self.0.decisions(&graph));
        again
            .act(LogAction::Read(
                ProposedGraph::from_graph(graph, decisions, "a file", &self.0.document).unwrap(),
            ))
            .unwrap();
        again
    }

    fn origin(&self, words: &str) -> Option<EdgeOrigin> {
        self.graph().relations.iter().find(|edge| edge.claim == claim(words)).map(|edge| edge.origin)
    }

    /// The words of each mention, with a question mark if it is not confirmed.
    fn mentions(&self, name: &str) -> Vec<String> {
        let view = self.view();
        let mentions = &view.characters.values().find(|it| it.name == name).unwrap().mentions;
        let shown = |&(start, end, is_confirmed): &(usize, usize, bool)| {
            self.0.document.words(Span { start, end }) + if is_confirmed { "" } else { "?" }
        };
        mentions.iter().map(shown).collect()
    }

    fn span(&self, words: &str, place: usize) -> Span {
        self.0.document.find(words)[place]
    }
}

#[test]
fn mentions_are_confirmed_with_their_character_or_one_by_one() {
    let mut fixture = CurationFixture::proposing(&[]);
    fixture.decide(json!({ "kind": "mark", "mentions": [fixture.span("Bo", 1)], "character": "Bo" }));
    assert_eq!(fixture.mentions("Bo"), ["Bo?", "Bo", "Bo?"]);
    fixture.decide(json!({ "kind": "unmark", "mentions": [fixture.span("Bo", 0)] }));
    fixture.decide(json!({ "kind": "accept", "characters": ["bo"] }));
    assert_eq!(fixture.mentions("Bo"), ["Bo", "Bo"]);
    fixture.decide(json!({ "kind": "add", "name": " Young\nBo " }));
    assert_eq!(
        (fixture.mentions("Bo"), fixture.mentions("Young Bo")),
        (vec!["Bo".into()], vec!["Young Bo".into()])
    );
}

#[test]
fn a_name_that_is_merged_and_split_off_again_takes_its_relations_along() {
    let mut fixture = CurationFixture::proposing(&["Ann Lee/mother/Bo", "Nan/friend/Dee"]);
    fixture.decide(json!({ "kind": "merge", "characters": ["Nan"], "into": "Ann Lee" }));
    assert_eq!(fixture.mentions("Ann Lee"), ["Ann Lee", "Nan"]);
    assert_eq!(fixture.origin("Ann Lee/friend/Dee"), Some(EdgeOrigin::Extracted));
    fixture.decide(json!({ "kind": "split", "character": "Ann Lee", "into": "Nan" }));
    assert_eq!(fixture.origin("Ann Lee/friend/Dee"), None);
    assert_eq!(fixture.origin("Nan/friend/Dee"), Some(EdgeOrigin::Extracted));
}

#[test]
fn a_split_moves_the_chosen_mentions_and_relations_and_copies_rejections() {
    let mut fixture = CurationFixture::proposing(&["Bo/father/Cy", "Bo/enemy/Ed", "Bo/husband/Dee"]);
    fixture.judge("reject", "Bo/husband/Dee");
    let mentions = [fixture.span("Bo", 2)];
    let relations = [claim("Bo/enemy/Ed")];
    fixture.decide(json!({ "kind": "split", "character": "Bo", "into": "Bo Jr.", "rest": "Bo Sr.",
        "mentions": mentions, "relations": relations }));
    assert_eq!([fixture.mentions("Bo Sr.").len(), fixture.mentions("Bo Jr.").len()], [2, 1]);
    let origins = ["Bo Sr./father/Cy", "Bo Jr./enemy/Ed", "Bo Sr./enemy/Ed", "Bo Jr./husband/Dee"]
        .map(|it| fixture.origin(it));
    assert_eq!(
        origins,
        [EdgeOrigin::Extracted, EdgeOrigin::Annotated, EdgeOrigin::Rejected, EdgeOrigin::Rejected].map(Some)
    );
}

#[test]
fn retracting_a_fact_withdraws_what_rested_on_it() {
    let mut fixture = CurationFixture::proposing(&["Bo/father/Cy"]);
    fixture.judge("confirm", "Ann Lee/is the Mother of/Bo");
    let about = fixture.0.about(&[claim("Ann Lee/grandmother/Cy")], Rules::built_in());
    assert_eq!(about.because, ["Ann Lee/mother/Bo", "Bo/father/Cy"].map(claim));
    assert!(about.proof.last().unwrap().ends_with("grandmother of Cy."), "{:?}", about.proof);
    fixture.judge("retract", "Ann Lee/mother/Bo");
    assert_eq!([fixture.origin("Ann Lee/mother/Bo"), fixture.origin("Ann Lee/grandmother/Cy")], [None, None]);
}

#[test]
fn a_new_reading_keeps_every_decision_and_replaces_the_rest() {
    let mut fixture = CurationFixture::proposing(&["Ann Lee/mother/Bo", "Bo/parent/Cy", "Dee/friend/Bo"]);
    fixture.judge("confirm", "Ann Lee/mother/Bo");
    fixture.judge("reject", "Bo/parent/Cy");
    fixture.decide(json!({ "kind": "merge", "characters": ["Nan"], "into": "Ann Lee" }));
    fixture.decide(json!({ "kind": "reject", "characters": ["Ed"] }));
    fixture.read(&["Nan", "Bo", "Cy", "Ed"], &["Bo/father/Cy", "Cy/son/Bo", "Nan/teacher/Cy", "Ed/enemy/Bo"]);
    let names: Vec<String> = fixture.graph().characters.into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["Ann Lee", "Bo", "Cy"]);
    let origins =
        ["Ann Lee/mother/Bo", "Bo/father/Cy", "Cy/son/Bo", "Ann Lee/teacher/Cy"].map(|it| fixture.origin(it));
    assert_eq!(
        origins,
        [EdgeOrigin::Annotated, EdgeOrigin::Rejected, EdgeOrigin::Rejected, EdgeOrigin::Extracted].map(Some)
    );
}

#[test]
fn a_rejection_lasts_through_an_export_and_a_later_reading() {
    let mut fixture = CurationFixture::proposing(&["Ann Lee/mother/Bo", "Bo/father/Cy"]);
    fixture.judge("reject", "Ann Lee/grandmother/Cy");
    let mut graph = fixture.graph();
    graph.relations.push(Edge::new(claim("Bo/friend/Dee"), EdgeOrigin::Rejected));
    let mut again = CurationFixture::new(CurationMode::Assisted);
    again
        .act(LogAction::Read(ProposedGraph::from_graph(graph, None, "a file", &again.0.document).unwrap()))
        .unwrap();
    again.read(&["Ann Lee", "Bo", "Cy", "Dee"], &["Ann Lee/grandmother/Cy", "Bo/friend/Dee"]);
    assert_eq!(again.origin("Ann Lee/grandmother/Cy"), Some(EdgeOrigin::Rejected));
    assert_eq!(again.origin("Bo/friend/Dee"), Some(EdgeOrigin::Extracted), "a model only dropped it");
}

#[test]
fn a_page_that_is_out_of_date_neither_rejects_nor_restores_a_character_unawares() {
    let mut fixture = CurationFixture::proposing(&[]);
    fixture.decide(json!({ "kind": "merge", "characters": ["Nan"], "into": "Ann Lee" }));
    fixture.decide(json!({ "kind": "reject", "characters": ["Ed"] }));
    let refusal = fixture.attempt(json!({ "kind": "reject", "characters": ["Nan"] })).unwrap_err();
    assert!(refusal.starts_with("Nan is a name of Ann Lee"), "{refusal}");
    let refusal =
        fixture.attempt(json!({ "kind": "judge", "confirm": [claim("Bo/friend/Ed")] })).unwrap_err();
    assert!(refusal.starts_with("Ed was rejected"), "{refusal}");
}

#[test]
fn the_queue_has_conflicts_first_and_then_what_most_rests_on() {
    let mut fixture = CurationFixture::proposing(&[
        "Dee/friend/Nan",
        "Ann Lee/mother/Bo",
        "Bo/father/Cy",
        "Cy/father/Ed",
        "Ed/father/Cy",
    ]);
    let heads = |fixture: &CurationFixture| -> Vec<Vec<Claim>> {
        let view = fixture.view();
        view.outline
            .queue
            .iter()
            .map(|task| task.ties.iter().map(|link| view.claim(link)).collect())
            .collect()
    };
    assert_eq!(fixture.view().outline.queue[0].trouble, Some(ConflictLevel::Conflict));
    assert!(heads(&fixture)[0].contains(&claim("Ed/father/Cy")));
    fixture.judge("reject", "Ed/father/Cy");
    assert_eq!(fixture.view().outline.conflicts, 0);
    let queue = heads(&fixture);
    assert_eq!([&queue[0], &queue[3]], [&[claim("Bo/father/Cy")], &[claim("Dee/friend/Nan")]]);
}

#[test]
fn a_relation_and_its_inverse_are_one_tie_and_correcting_one_word_keeps_the_other() {
    let mut fixture = CurationFixture::proposing(&["Dee/brother/Ed", "Ed/brother/Dee"]);
    assert_eq!(fixture.view().ties.len(), 1);
    let old = ["Dee/brother/Ed", "Ed/brother/Dee"].map(claim);
    fixture.decide(json!({ "kind": "judge", "reject": old, "confirm": [claim("Dee/sister/Ed")] }));
    assert_eq!(fixture.origin("Ed/brother/Dee"), Some(EdgeOrigin::Extracted));
    assert_eq!(fixture.view().outline.tasks, 0);
}

#[test]
fn undo_takes_only_the_decision_that_the_page_has_seen_and_outlasts_a_reading() {
    let mut fixture = CurationFixture::proposing(&[]);
    fixture.judge("confirm", "Dee/friend/Ed");
    fixture.judge("confirm", "Bo/friend/Ed");
    assert!(fixture.act(LogAction::Undo(2)).unwrap_err().contains("changed elsewhere"));
    fixture.undo();
    fixture.read(&["Cy"], &[]);
    fixture.act(LogAction::Redo(3)).unwrap();
    assert_eq!(fixture.origin("Bo/friend/Ed"), Some(EdgeOrigin::Annotated));
    fixture.undo();
    fixture.judge("confirm", "Cy/friend/Ed");
    assert!(fixture.view().outline.redo.is_none());
}

#[test]
fn a_name_is_the_same_however_its_accents_are_encoded() {
    let mut fixture = CurationFixture::proposing(&["Zoe\u{308}/friend/Bo"]);
    fixture.judge("confirm", "zoë/friend/Bo");
    assert_eq!(fixture.origin("Zoë/friend/Bo"), Some(EdgeOrigin::Annotated));
}

#[test]
fn the_manual_mode_infers_and_finds_nothing() {
    let mut fixture = CurationFixture::new(CurationMode::Manual);
    ["Bo", "Cy"].into_iter().for_each(|name| fixture.decide(json!({ "kind": "add", "name": name })));
    fixture.judge("confirm", "Bo/father/Cy");
    fixture.judge("confirm", "Cy/father/Bo");
    assert_eq!((fixture.graph().relations.len(), fixture.view().outline.tasks), (2, 0));
    let about = fixture.0.about(&[claim("Bo/father/Cy")], Rules::built_in());
    assert!(about.conflicts.is_empty());
    assert!(about.found.is_empty());
}

#[test]
fn a_faulty_decision_is_refused_with_its_reason() {
    let cases = [
        (json!({ "kind": "accept", "characters": ["Anne Lee"] }), "Ann Lee"),
        (json!({ "kind": "add", "name": " \n" }), "enter a name"),
        (json!({ "kind": "add", "name": "x".repeat(201) }), "at most 200"),
        (json!({ "kind": "rename", "character": "Bo", "name": "Cy" }), "already a name of Cy"),
        (
            json!({ "kind": "mark", "character": "Bo", "mentions": [{ "start": 9, "end": 900 }] }),
            "no stretch",
        ),
        (json!({ "kind": "split", "character": "Bo", "into": "Other" }), "choose the mentions"),
        (json!({ "kind": "judge", "confirm": [claim("Bo/friend/bo")] }), "one character"),
        (json!({ "kind": "judge", "reject": [claim("Bo/fathr/Cy")] }), "father"),
    ];
    for (decision, reason) in cases {
        let refusal = CurationFixture::proposing(&[]).attempt(decision).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn names_are_found_by_capitals_where_no_sentence_begins() {
    let text = "CHAPTER I\n\nThe day Mr. and Mrs. Hale met Zoë van Dijk, it rained. “Well,” said Mr.\nHale. \
        Zoë laughed, and I told Zoë so on Monday. The end came for O'Neill. Sir Guy called the sir a sir.";
    let graph = names_by_capitals(context(text));
    let names: Vec<&str> = graph.characters.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["Zoë", "Mr. Hale", "Mrs. Hale", "O'Neill", "Sir Guy", "Zoë van Dijk"]);
    assert_eq!(graph.characters.iter().filter(|it| it.sex.is_some()).count(), 3);
    assert_eq!(graph.alias_groups, [["Zoë van Dijk", "Zoë"]]);
}
