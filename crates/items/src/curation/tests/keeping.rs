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
        let mut bench = Self::new(CurationMode::Assisted);
        bench
            .act(LogAction::Read(
                ProposedGraph::from_graph(graph, None, "a model", &bench.0.document).unwrap(),
            ))
            .unwrap();
        ["Dee", "Ed"].into_iter().for_each(|name| bench.decide(json!({ "kind": "add", "name": name })));
        bench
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
    let mut bench = CurationFixture::backed();
    bench.decide(json!({ "kind": "split", "character": "Bo", "into": "Old Bo", "rest": "Young Bo",
        "relations": [claim("Bo/father/Cy")] }));
    assert_eq!(bench.backing("Old Bo/father/Cy"), (Some(4), vec![PASSAGE]));
}

#[test]
fn a_relation_that_is_edited_twice_keeps_its_votes_and_evidence() {
    let mut bench = CurationFixture::backed();
    bench.replace("reject", "Bo/father/Cy", "Bo/uncle/Cy");
    bench.replace("retract", "Bo/uncle/Cy", "Ed/uncle/Cy");
    bench.decide(json!({ "kind": "reject", "characters": ["Bo"] }));
    assert_eq!(bench.backing("Ed/uncle/Cy"), (Some(4), vec![PASSAGE]));
}

#[test]
fn an_edit_keeps_the_passage_that_a_person_cited() {
    let mut bench = CurationFixture::backed();
    bench.decide(json!({ "kind": "judge", "confirm": [claim("Dee/friend/Ed")], "evidence": PASSAGE }));
    bench.replace("retract", "Dee/friend/Ed", "Dee/enemy/Ed");
    assert_eq!(bench.backing("Dee/enemy/Ed"), (None, vec![PASSAGE]));
}

#[test]
fn a_new_citation_replaces_the_old_one_and_comes_before_the_models() {
    let mut bench = CurationFixture::backed();
    let cited = Span { start: 25, end: 37 };
    for evidence in [Span { start: 0, end: 1 }, cited] {
        bench.decide(json!({ "kind": "judge", "confirm": [claim("Bo/father/Cy")], "evidence": evidence }));
    }
    assert_eq!(bench.backing("Bo/father/Cy").1, [cited, PASSAGE]);
}

#[test]
fn a_relation_of_other_people_inherits_nothing() {
    let mut bench = CurationFixture::backed();
    bench.replace("reject", "Bo/father/Cy", "Dee/friend/Ed");
    assert_eq!(bench.backing("Dee/friend/Ed"), (None, vec![]));
}

#[test]
fn a_decided_relation_keeps_its_votes_and_evidence_through_a_reading_and_an_export() {
    for verb in ["confirm", "reject"] {
        let mut bench = CurationFixture::backed();
        bench.judge(verb, "Bo/father/Cy");
        bench.read(&["Bo", "Cy"], &[]);
        assert_eq!(bench.reopened().backing("Bo/father/Cy"), (Some(4), vec![PASSAGE]), "{verb}");
    }
}

#[test]
fn an_export_tells_a_stated_sex_from_one_that_a_role_implies() {
    for verb in ["confirm", "retract"] {
        let mut bench = CurationFixture::backed();
        bench.judge(verb, "Bo/father/Cy");
        bench.decide(json!({ "kind": "set_sex", "character": "Cy", "sex": "female" }));
        let again = bench.reopened();
        assert_eq!(["Cy", "Bo"].map(|name| again.stated_sex(name)), [Some(Sex::Female), None], "{verb}");
    }
}

#[test]
fn a_character_who_was_rejected_before_an_export_is_not_proposed_again() {
    let mut bench = CurationFixture::proposing(&[]);
    bench.decide(json!({ "kind": "reject", "characters": ["Ed"] }));
    let mut again = bench.reopened();
    again.read(&["Bo", "Ed"], &[]);
    assert_eq!(Vec::from_iter(again.graph().characters.into_iter().map(|it| it.name)), ["Bo"]);
}

#[test]
fn the_preview_lists_a_proposal_that_a_rejection_no_longer_covers() {
    let mut bench = CurationFixture::proposing(&["Bo/father/Cy"]);
    bench.judge("reject", "Bo/close relative/Cy");
    let looser = Rules::BUILT_IN.replace("[\"ancestor\", \"close relative\"]", "[\"ancestor\"]");
    let effect = bench.0.effect(Rules::built_in(), &Rules::parse("looser", &looser).unwrap());
    assert_eq!(effect.suggestions.gained, ["Bo is the father of Cy."]);
}
