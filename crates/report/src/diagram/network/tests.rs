use proptest::collection::vec;
use proptest::prelude::*;
use resvg::usvg::roxmltree::Document;
use tacit_items::graph::EdgeOrigin;

use super::geometry::{Rectangle, distance};
use super::picture::NetworkPicture;
use super::*;
use crate::scoring::fixture::graph;

fn overlap(places: &[Rectangle]) -> bool {
    (0..places.len()).any(|one| places[..one].iter().any(|other| other.overlaps(places[one])))
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text().map(Into::into))
        .collect()
}

#[test]
fn a_ring_is_laid_out_with_neighbours_nearest() {
    let links: Vec<_> = (0..12).map(|node| (node, (node + 1) % 12)).collect();
    let ring = layout(&[(60, 30); 12], &links);
    let at = |node: usize| (f64::from(ring.centres[node % 12].0), f64::from(ring.centres[node % 12].1));
    assert!((0..12).all(|node| 2.0 * distance(at(node), at(node + 1)) < distance(at(node), at(node + 6))));
    assert_eq!(ring, layout(&[(60, 30); 12], &links));
}

#[test]
fn a_pair_has_one_line_whose_words_show_each_origin() {
    let mut family =
        graph("Ann/friend/Bo; Bo/friend/Ann; Ann/aunt/Bo; Bo/rival/Ann; Bo/enemy/Ann; Bo/nephew/Ann");
    let origins = [EdgeOrigin::Inferred, EdgeOrigin::Suggested, EdgeOrigin::Rejected, EdgeOrigin::Inferred];
    family.relations[2..].iter_mut().zip(origins).for_each(|(edge, origin)| edge.origin = origin);
    family.relations[5].because = vec![family.relations[2].claim.clone()];
    assert_eq!(NetworkPicture::from_graph(&family).lines.len(), 1);
    let drawn = svg(&family, None);
    assert!(
        texts(&drawn).ends_with(&["friend", "(aunt)", "rival?", "Ann", "Bo"].map(String::from)),
        "{drawn}"
    );
    assert!(drawn.contains("Ann ↔ Bo: friend; Ann → Bo: (aunt); Bo → Ann: rival?"));
}

#[test]
fn what_no_line_can_carry_is_listed_and_any_name_stays_text() {
    let drawn = texts(&svg(&graph("<b>&\u{1}/rival/<b>&\u{1}"), Some("An example")));
    assert_eq!(drawn[0], "An example");
    assert_eq!(drawn.last().unwrap(), "<b>& → <b>& : rival");
    assert_eq!(texts(&svg(&graph(""), None)), ["No characters."]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..tacit_test_support::property_config() })]
    #[test]
    fn boxes_stay_apart_and_on_the_page(sizes in vec((20..200, 20..70), 0..25), links in vec((0..25usize, 0..25usize), 0..40)) {
        let placed = layout(&sizes, &links);
        let places: Vec<_> = placed.centres.iter().zip(&sizes).map(|(&(x, y), &size)| Rectangle::new((x.into(), y.into()), size)).collect();
        prop_assert!(!overlap(&places));
        let page = Rectangle::new((f64::from(placed.width) / 2.0, f64::from(placed.height) / 2.0), (placed.width, placed.height));
        prop_assert_eq!(Rectangle::around(places.into_iter().chain([page])), page);
    }

    #[test]
    fn no_label_covers_a_name_or_another_label(facts in vec((0..9, "[a-z]{3,20}", 0..9), 0..25)) {
        let facts: Vec<String> = facts.iter().map(|(a, relation, b)| format!("Person {a}/{relation}/Person {b}")).collect();
        let graph = graph(&facts.join("; "));
        let picture = NetworkPicture::from_graph(&graph);
        let labels = picture.lines.iter().filter_map(|line| line.label);
        prop_assert!(!overlap(&picture.names.iter().map(|name| name.place).chain(labels).collect::<Vec<_>>()));
    }
}
