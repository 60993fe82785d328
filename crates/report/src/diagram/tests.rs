use proptest::prelude::*;
use tacit_items::extraction::Temporal::{After, Before, While};
use tacit_items::extraction::{
    Aspect, Context, EventPair, Extraction, Statement, StatementId, StatementStatus, Temporal,
};
use tacit_items::triplet::{Object, Triplet};
use tacit_test_support::property_config;

use super::drawing::{Drawing, DrawnBox, DrawnLabel, DrawnLink, LINE_HEIGHT, ShapeRole};
use super::timeline::{Moment, MomentKind};
use super::*;

/// Of events, numbered from 1, each with its snippet.
fn extraction(text: &str, triplets: impl IntoIterator<Item = (Triplet, String)>) -> Extraction {
    let statement = |(id, (triplet, snippet))| Statement {
        id,
        triplet,
        status: StatementStatus::Explicit { snippet },
        corrects: None,
        aspect: Some(Aspect::Event),
        time_reference: None,
    };
    let context = Context { id: "1".into(), text: text.into(), tags: Default::default() };
    Extraction { triplets: (1..).zip(triplets).map(statement).collect(), ..Extraction::empty(context) }
}

fn stating(triplets: &[&str]) -> Extraction {
    extraction("", triplets.iter().map(|triplet| (triplet.parse().unwrap(), String::new())))
}

fn quoting(text: &str, snippets: &[&str]) -> HighlightedText {
    HighlightedText::from_extraction(&extraction(
        text,
        snippets.iter().map(|&snippet| ("(a, b, c)".parse().unwrap(), snippet.into())),
    ))
}

fn pair((first, relation, second): (StatementId, Temporal, StatementId)) -> EventPair {
    EventPair { first, second, forward: Some(relation), backward: Some(relation.reversed()) }
}

fn ordered(events: usize, pairs: &[(StatementId, Temporal, StatementId)]) -> Option<Timeline> {
    let temporal = pairs.iter().copied().map(pair).collect();
    Timeline::from_extraction(&Extraction { temporal, ..stating(&vec!["(a, b, c)"; events]) })
}

fn moments(timeline: &Timeline) -> impl Iterator<Item = &Moment> {
    timeline.steps.iter().flatten().chain(&timeline.unordered)
}

/// Such as `1 > 2=3 4 | 5`: steps, then the unordered. `=` joins simultaneous events and `@` a cycle.
fn outline(timeline: &Timeline) -> String {
    let moment = |Moment { kind, events }: &Moment| {
        let ids: Vec<_> = events.iter().map(|event| event.id.to_string()).collect();
        ids.join(if *kind == MomentKind::Cycle { "@" } else { "=" })
    };
    let step = |moments: &Vec<Moment>| moments.iter().map(moment).collect::<Vec<_>>().join(" ");
    format!(
        "{} | {}",
        timeline.steps.iter().map(step).collect::<Vec<_>>().join(" > "),
        step(&timeline.unordered)
    )
}

#[test]
fn overlapping_snippets_are_each_marked_and_a_missing_one_is_named() {
    let marked = quoting("The tin was full of plums.", &["the  TIN was", "was full of plums.", "pears", ""]);
    let pieces: Vec<_> =
        marked.pieces.iter().map(|p| (p.text.as_str(), &p.within[..], &p.ends[..])).collect();
    let expected: [(_, &[_], &[_]); 4] =
        [("The tin ", &[1], &[]), ("was", &[1, 2], &[1]), (" full of plums", &[2], &[2]), (".", &[], &[])];
    assert_eq!((pieces, marked.unfound), (expected.to_vec(), vec![3]));
}

#[test]
fn a_snippet_is_found_as_whole_words_however_it_is_encoded() {
    let covered =
        |text, snippet| quoting(text, &[snippet]).pieces.into_iter().map(|p| p.text).collect::<Vec<_>>();
    assert_eq!(covered("Then he left", "he"), ["Then ", "he", " left"]);
    assert_eq!(covered("So Zoe\u{308}’s Straße", "zoë's STRASSE"), ["So ", "Zoe\u{308}’s Straße"]);
}

#[test]
fn events_fall_into_steps_with_simultaneous_ones_together() {
    let timeline =
        ordered(5, &[(2, After, 1), (1, Before, 3), (2, While, 3), (1, Before, 4), (3, Before, 4)]).unwrap();
    assert_eq!(outline(&timeline), "1 > 2=3 > 4 | 5");
    assert_eq!(timeline.steps[2][0].events[0].after, [3]);
}

#[test]
fn a_long_event_does_not_make_those_it_overlaps_simultaneous() {
    let timeline = ordered(3, &[(1, While, 2), (1, While, 3), (2, Before, 3)]).unwrap();
    assert_eq!(outline(&timeline), "1=2 > 3 | ");
    assert_eq!(timeline.steps[1][0].events[0].during, [1]);
    assert_eq!(
        outline(&ordered(3, &[(1, Before, 2), (2, Before, 3), (1, While, 3)]).unwrap()),
        "1 > 2 > 3 | "
    );
}

#[test]
fn a_cycle_is_one_moment() {
    let timeline = ordered(4, &[(1, Before, 2), (2, Before, 3), (3, Before, 1), (3, Before, 4)]).unwrap();
    assert_eq!(outline(&timeline), "1@2@3 > 4 | ");
    assert_eq!(timeline.steps[0][0].events[0].after_in_cycle, [3]);
}

#[test]
fn too_many_compared_events_are_not_laid_out() {
    let chain =
        |events| ordered(events, &(1..events as u32).map(|id| (id, Before, id + 1)).collect::<Vec<_>>());
    assert_eq!(chain(60).unwrap().steps.len(), 60);
    assert_eq!(chain(61), None);
}

#[test]
fn nearby_triplets_share_an_entity_and_a_nested_one_stands_in_a_frame() {
    let triplets =
        ["(Ana, buys, kite)", "(Bo, sees, Kite)", "(ana, hopes, (Bo, thinks, (Cy, runs, <none>)))"];
    let drawing = relational(&stating(&triplets)).unwrap();
    let labelled = |text| drawing.labels.iter().filter(move |label| label.text.eq_ignore_ascii_case(text));
    assert_eq!((labelled("Ana").count(), labelled("kite").count()), (1, 1));
    let depth = |text| {
        let label = bounds(labelled(text).next().unwrap());
        drawing.frames.iter().filter(|frame| frame.role == ShapeRole::Nested && holds(frame, &label)).count()
    };
    assert_eq!(["hopes", "thinks", "runs"].map(depth), [0, 1, 2]);
    assert_eq!(relational(&stating(&[])), None);
}

fn bounds(label: &DrawnLabel) -> DrawnBox {
    let width = text::width(&label.text);
    DrawnBox {
        role: label.role,
        x: label.at.x - width / 2,
        y: label.at.y - LINE_HEIGHT / 2,
        width,
        height: LINE_HEIGHT,
    }
}

fn holds(outer: &DrawnBox, inner: &DrawnBox) -> bool {
    (outer.x <= inner.x && inner.x + inner.width <= outer.x + outer.width)
        && (outer.y <= inner.y && inner.y + inner.height <= outer.y + outer.height)
}

fn meet(a: &DrawnBox, b: &DrawnBox) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

/// A link stays within the rectangle between its ends.
fn reach(&DrawnLink { role, from, to, .. }: &DrawnLink) -> DrawnBox {
    DrawnBox { role, x: from.x, y: from.y.min(to.y), width: to.x - from.x, height: (to.y - from.y).abs() }
}

fn assert_tidy(drawing: &Drawing) {
    let canvas = DrawnBox { role: ShapeRole::Note, x: 0, y: 0, width: drawing.width, height: drawing.height };
    let labels: Vec<DrawnBox> = drawing.labels.iter().map(bounds).collect();
    for (index, label) in labels.iter().enumerate() {
        assert!(holds(&canvas, label), "{label:?}");
        assert!(!labels[..index].iter().any(|other| meet(label, other)), "{label:?}");
    }
    for (index, frame) in drawing.frames.iter().enumerate() {
        let mut others = drawing.frames[index + 1..].iter().chain(&labels);
        assert!(holds(&canvas, frame), "{frame:?}");
        assert!(others.all(|other| holds(frame, other) || !meet(frame, other)), "{frame:?}");
    }
    let solid = || {
        drawing.frames.iter().filter(|frame| ![ShapeRole::Together, ShapeRole::Cycle].contains(&frame.role))
    };
    for link in drawing.links.iter().map(reach) {
        assert!(link.width > 0, "{link:?}");
        assert!(holds(&canvas, &link), "{link:?}");
        assert!(!solid().any(|frame| meet(frame, &link)), "{link:?}");
    }
}

fn any_extraction() -> impl Strategy<Value = Extraction> {
    let part = || prop_oneof![4 => "[A-E]", 2 => "[a-zW][a-zW ]{0,40}", 1 => "x\\PC{0,150}"];
    let flat =
        prop_oneof![Just(Object::None), part().prop_map(Object::Entity), part().prop_map(Object::Entity)];
    let object = flat.prop_recursive(3, 4, 1, move |inner| {
        (part(), part(), inner).prop_map(|parts| Object::Nested(Box::new(parts.into())))
    });
    let triplets = prop::collection::vec((part(), part(), object).prop_map(Triplet::from), 1..26);
    let relation = prop::sample::select(vec![Before, Before, Before, After, While, While, Temporal::None]);
    let pairs = prop::collection::btree_map((1..14u32, 1..14u32), relation, 0..120);
    (triplets, pairs).prop_map(|(triplets, pairs)| {
        let count = triplets.len() as u32;
        let pairs = pairs.into_iter().filter(|&((first, second), _)| first < second && second <= count);
        let temporal = pairs.map(|((first, second), relation)| pair((first, relation, second))).collect();
        Extraction {
            temporal,
            ..extraction("", triplets.into_iter().map(|triplet| (triplet, String::new())))
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..property_config() })]

    #[test]
    fn nothing_overlaps_or_leaves_the_canvas_and_every_arrow_is_drawn(extraction in any_extraction()) {
        let arrows = |drawing: &Drawing| drawing.links.iter().filter(|link| link.has_arrow).count();
        let graph = relational(&extraction).unwrap();
        assert_tidy(&graph);
        prop_assert_eq!(arrows(&graph), extraction.asserted().filter(|s| s.triplet.object != Object::None).count());

        let timeline = Timeline::from_extraction(&extraction).unwrap();
        let order = temporal(&extraction, &timeline).unwrap();
        assert_tidy(&order);
        let events = moments(&timeline).flat_map(|moment| &moment.events);
        prop_assert_eq!(arrows(&order), events.map(|event| event.after.len()).sum::<usize>());
    }

    #[test]
    fn a_timeline_holds_each_event_once_and_contradicts_no_answer(extraction in any_extraction()) {
        let timeline = Timeline::from_extraction(&extraction).unwrap();
        let mut ids: Vec<_> = moments(&timeline).flat_map(|moment| &moment.events).map(|event| event.id).collect();
        ids.sort_unstable();
        prop_assert!(ids.into_iter().eq(1..=extraction.triplets.len() as u32));

        let has = |moment: &Moment, id| moment.events.iter().any(|event| event.id == id);
        let step = |id| timeline.steps.iter().position(|step| step.iter().any(|moment| has(moment, id)));
        for (earlier, later) in extraction.precedences() {
            let in_cycle = moments(&timeline).any(|m| m.kind == MomentKind::Cycle && has(m, earlier) && has(m, later));
            prop_assert!(in_cycle || step(earlier).is_some() && step(earlier) < step(later));
        }
    }

    #[test]
    fn marking_keeps_the_text_whole(text in "\\PC{1,40}", skip in 0..40usize, other in "\\PC{0,3}") {
        let quoted: String = text.chars().skip(skip).take(9).collect();
        let marked = quoting(&text, &[&quoted, &other]);
        prop_assert_eq!(marked.pieces.iter().map(|piece| piece.text.as_str()).collect::<String>(), text);
        prop_assert!(!marked.unfound.contains(&1) || !quoted.contains(char::is_alphanumeric));
    }
}
