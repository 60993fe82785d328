use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const NAMES: &[&str] = &["Ann Lee", "Bo", "Cy", "Nan", "Dee", "Ed", "Young Bo", "Nobody"];
const RELATIONS: &[&str] = &["mother", "father", "parent", "son", "sister", "wife", "friend"];

#[derive(Clone, Debug)]
enum Move {
    Decide(Value),
    Read(Vec<String>),
    Undo,
    Redo,
}

fn claims() -> impl Strategy<Value = String> {
    (select(NAMES), select(RELATIONS), select(NAMES))
        .prop_map(|(a, relation, b)| format!("{a}/{relation}/{b}"))
}

fn decisions() -> impl Strategy<Value = Value> {
    (0..13, select(NAMES), select(NAMES), claims(), 0..80usize).prop_map(|(kind, a, b, words, start)| {
        let claims = [claim(&words)];
        let mentions = [Span { start, end: start + 3 }];
        match kind {
            0 => json!({ "kind": "accept", "characters": [a] }),
            1 => json!({ "kind": "reject", "characters": [a] }),
            2 => json!({ "kind": "add", "name": a }),
            3 => json!({ "kind": "add", "name": a, "character": b }),
            4 => json!({ "kind": "rename", "character": a, "name": b }),
            5 => json!({ "kind": "remove_alias", "name": a }),
            6 => json!({ "kind": "mark", "character": a, "mentions": mentions }),
            7 => json!({ "kind": "merge", "characters": [a], "into": b }),
            8 => json!({ "kind": "split", "character": a, "into": b, "mentions": mentions }),
            9 => json!({ "kind": "judge", "reject": claims }),
            10 => json!({ "kind": "judge", "retract": claims }),
            _ => json!({ "kind": "judge", "confirm": claims }),
        }
    })
}

fn benches() -> impl Strategy<Value = CurationFixture> {
    let moves = prop_oneof![
        10 => decisions().prop_map(Move::Decide),
        1 => prop::collection::vec(claims(), 0..4).prop_map(Move::Read),
        2 => Just(Move::Undo),
        1 => Just(Move::Redo),
    ];
    prop::collection::vec(moves, 0..16).prop_map(|moves| {
        let mut fixture = CurationFixture::proposing(&["Ann Lee/mother/Bo", "Bo/father/Cy"]);
        moves.into_iter().for_each(|it| fixture.play(it));
        fixture
    })
}

impl CurationFixture {
    /// A move that is refused changes nothing.
    fn play(&mut self, played: Move) {
        let next = |stack: &[usize]| stack.last().copied().unwrap_or_default();
        match played {
            Move::Decide(decision) => drop(self.attempt(decision)),
            Move::Read(claims) => {
                self.read(&["Bo", "Dee"], &claims.iter().map(String::as_str).collect::<Vec<_>>())
            }
            Move::Undo => drop(self.act(LogAction::Undo(next(&self.0.done)))),
            Move::Redo => drop(self.act(LogAction::Redo(next(&self.0.undone)))),
        }
    }
}

impl std::fmt::Debug for CurationFixture {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.0.log().map(|(_, entry, _)| &entry.summary)).finish()
    }
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]

    #[test]
    fn the_stored_log_gives_the_same_sound_graph(fixture in benches()) {
        let stored = fixture.0.log().map(|(_, entry, _)| serde_json::to_string(entry).unwrap());
        let mut again = CurationFixture::new(CurationMode::Assisted);
        again.0.extend(stored.map(|json| serde_json::from_str(&json).unwrap()));
        prop_assert_eq!(again.graph(), fixture.graph());
        prop_assert_eq!(fixture.graph().check(), Ok(()));
        prop_assert_eq!(fixture.0.graph(Rules::built_in(), RelationScope::Confirmed).check(), Ok(()));
        let marks = fixture.0.state.registry.marks();
        prop_assert!(marks.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
    }

    #[test]
    fn an_export_opens_as_it_was(fixture in benches()) {
        let decided = |fixture: &CurationFixture| {
            let graph = fixture.graph();
            let edges = graph.relations.iter().filter(|edge| edge.by_person || edge.origin.is_held());
            let edges: std::collections::BTreeSet<_> = edges.map(|edge| (edge.claim.clone(), edge.origin)).collect();
            let GraphDecisions { accepted, confirmed_mentions, rejected, .. } = fixture.0.decisions(&graph);
            (edges, accepted, confirmed_mentions, rejected)
        };
        prop_assert_eq!(decided(&fixture.reopened()), decided(&fixture));
    }

    #[test]
    fn undo_restores_the_graph_and_redo_the_decision(mut fixture in benches(), decision in decisions()) {
        let before = fixture.graph();
        if fixture.attempt(decision).is_ok() {
            let after = fixture.graph();
            fixture.undo();
            prop_assert_eq!(fixture.graph(), before);
            fixture.play(Move::Redo);
            prop_assert_eq!(fixture.graph(), after);
        }
    }

    #[test]
    fn no_reading_changes_what_a_person_decided(mut fixture in benches(), read in prop::collection::vec(claims(), 0..6)) {
        let decided = |fixture: &CurationFixture| {
            let graph = fixture.0.graph(Rules::built_in(), RelationScope::Confirmed);
            let names: Vec<String> = graph.characters.into_iter().map(|it| it.name).collect();
            (names, graph.relations.into_iter().map(|edge| (edge.claim, edge.origin)).collect::<Vec<_>>())
        };
        let before = decided(&fixture);
        fixture.play(Move::Read(read));
        prop_assert_eq!(decided(&fixture), before.clone());
        let graph = fixture.graph();
        for (claim, _) in before.1.iter().filter(|(_, origin)| *origin == EdgeOrigin::Rejected) {
            prop_assert!(graph.relations.iter().all(|edge| edge.claim != *claim || edge.origin == EdgeOrigin::Rejected));
        }
    }
}
