//! What stays with a relation or a character through corrections, readings and exports.

use tacit_reasoner::Sex;

use super::*;

const PASSAGE: Span = Span { start: 2, end: 19 };

impl CurationFixture {
    /// Four samples gave "Bo/father/Cy", for the [`PASSAGE`].
    fn backed() -> Self {
        let edge = Edge::new(claim("Bo/father/Cy"), EdgeOrigin::Extracted);
        let relations = vec![Edge { votes: Some(4), evidence: vec![PASSAGE], ..edge }];
        let graph = Graph { relations, ..Graph::empty(context(TEXT)) };
        let mut fixture = Self::new(CurationMode::Assisted);
        fixture
            .act(LogAction::Read(
                ProposedGraph::from_graph(graph, None, "a model", &fixture.0.document).unwrap(),
            ))
            .unwrap();
        ["Dee", "Ed"].into_iter().for_each(|name| fixture.decide(json!({ "kind": "add", "name": name })));
        fixture
    }

    fn backing(&self, words: &str) -> (Option<u32>, Vec<Span>) {
        let edge = self.graph().relations.into_iter().find(|edge| edge.claim == claim(words)).unwrap();
        (edge.votes, edge.evidence)
    }

    fn replace(&mut self, verb: &str, old: &str, new: &str) {
        self.decide(json!({ "kind": "judge", verb: [claim(old)], "confirm": [claim(new)] }));
    }

    fn stated_sex(&self, name: &str) -> Option<Sex> {
        self.view().characters.values().find(|it| it.name == name).unwrap().stated_sex
    }
}

#[test]
fn a_relation_that_is_split_off_keeps_its_votes_and_evidence() {
    let mut fixture = CurationFixture::backed();
    fixture.decide(json!({ "kind": "split", "character": "Bo", "into": "Old Bo", "rest": "Young Bo",
        "relations": [claim("Bo/father/Cy")] }));
    assert_eq!(fixture.backing("Old Bo/father/Cy"), (Some(4), vec![PASSAGE]));
}

#[test]
fn a_relation_that_is_edited_twice_keeps_its_votes_and_evidence() {
    let mut fixture = CurationFixture::backed();
    fixture.replace("reject", "Bo/father/Cy", "Bo/uncle/Cy");
    fixture.replace("retract", "Bo/uncle/Cy", "Ed/uncle/Cy");
    fixture.decide(json!({ "kind": "reject", "characters": ["Bo"] }));
    assert_eq!(fixture.backing("Ed/uncle/Cy"), (Some(4), vec![PASSAGE]));
}

#[test]
fn an_edit_keeps_the_passage_that_a_person_cited() {
    let mut fixture = CurationFixture::backed();
    fixture.decide(json!({ "kind": "judge", "confirm": [claim("Dee/friend/Ed")], "evidence": PASSAGE }));
    fixture.replace("retract", "Dee/friend/Ed", "Dee/enemy/Ed");
    assert_eq!(fixture.backing("Dee/enemy/Ed"), (None, vec![PASSAGE]));
}

#[test]
fn a_new_citation_replaces_the_old_one_and_comes_before_the_models() {
    let mut fixture = CurationFixture::backed();
    let cited = Span { start: 25, end: 37 };
    for evidence in [Span { start: 0, end: 1 }, cited] {
        fixture.decide(json!({ "kind": "judge", "confirm": [claim("Bo/father/Cy")], "evidence": evidence }));
    }
    assert_eq!(fixture.backing("Bo/father/Cy").1, [cited, PASSAGE]);
}

#[test]
fn a_relation_of_other_people_inherits_nothing() {
    let mut fixture = CurationFixture::backed();
    fixture.replace("reject", "Bo/father/Cy", "Dee/friend/Ed");
    assert_eq!(fixture.backing("Dee/friend/Ed"), (None, vec![]));
}

#[test]
fn a_decided_relation_keeps_its_votes_and_evidence_through_a_reading_and_an_export() {
    for verb in ["confirm", "reject"] {
        let mut fixture = CurationFixture::backed();
        fixture.judge(verb, "Bo/father/Cy");
        fixture.read(&["Bo", "Cy"], &[]);
        assert_eq!(fixture.reopened().backing("Bo/father/Cy"), (Some(4), vec![PASSAGE]), "{verb}");
    }
}

#[test]
fn an_export_tells_a_stated_sex_from_one_that_a_role_implies() {
    for verb in ["confirm", "retract"] {
        let mut fixture = CurationFixture::backed();
        fixture.judge(verb, "Bo/father/Cy");
        fixture.decide(json!({ "kind": "set_sex", "character": "Cy", "sex": "female" }));
        let again = fixture.reopened();
        assert_eq!(["Cy", "Bo"].map(|name| again.stated_sex(name)), [Some(Sex::Female), None], "{verb}");
    }
}

#[test]
fn a_character_who_was_rejected_before_an_export_is_not_proposed_again() {
    let mut fixture = CurationFixture::proposing(&[]);
    fixture.decide(json!({ "kind": "reject", "characters": ["Ed"] }));
    let mut again = fixture.reopened();
    again.read(&["Bo", "Ed"], &[]);
    assert_eq!(Vec::from_iter(again.graph().characters.into_iter().map(|it| it.name)), ["Bo"]);
}

#[test]
fn the_preview_lists_a_proposal_that_a_rejection_no_longer_covers() {
    let mut fixture = CurationFixture::proposing(&["Bo/father/Cy"]);
    fixture.judge("reject", "Bo/close relative/Cy");
    let looser = Rules::BUILT_IN.replace("[\"ancestor\", \"close relative\"]", "[\"ancestor\"]");
    let effect = fixture.0.effect(Rules::built_in(), &Rules::parse("looser", &looser).unwrap());
    assert_eq!(effect.suggestions.gained, ["Bo is the father of Cy."]);
}
