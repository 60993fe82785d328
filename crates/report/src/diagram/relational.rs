//! The relational tier: subjects on the left, a row for each triplet, and objects on the right.
//!
//! Rows are grouped by subject and each object stands in one of its own rows, so nothing can overlap
//! and the width does not grow with the number of triplets.

use tacit_items::extraction::{Extraction, Statement};
use tacit_items::triplet::{Object, Triplet, folded};

use super::drawing::{Drawing, DrawingPoint, DrawnLink, ShapeRole, widest};

const WORDS: i32 = 170;
const NESTED_WORDS: i32 = 120;
const NUMBER: i32 = 20;
const LEFT_GAP: i32 = 56;
const RIGHT_GAP: i32 = 80;
/// Rows further apart than this each get a copy of their object: long arrows are hard to follow.
const REACH: i32 = 150;
const ROW_GAP: i32 = 10;
const GROUP_GAP: i32 = 12;

/// The explicit and validated triplets, if there are any.
pub fn relational(extraction: &Extraction) -> Option<Drawing> {
    let statements: Vec<&Statement> = extraction.asserted().collect();
    if statements.is_empty() {
        return None;
    }

    let groups =
        grouped(statements.iter().map(|statement| (Some(folded(&statement.triplet.subject)), *statement)));
    let subjects: Vec<Drawing> = groups.iter().map(|group| entity(&group[0].triplet.subject)).collect();
    let relation_width =
        widest(&statements.iter().map(|statement| relation(statement, 0)).collect::<Vec<_>>());

    let mut tier = RelationalTier {
        drawing: Drawing::default(),
        subject_width: widest(&subjects),
        relation_width,
        ends: Vec::new(),
    };

    for (subject, group) in subjects.into_iter().zip(&groups) {
        tier.add_subject(subject, group);
    }
    tier.add_objects();
    Some(tier.drawing.padded(2, 2))
}

struct RelationalTier<'a> {
    drawing: Drawing,
    subject_width: i32,
    relation_width: i32,
    /// The right-hand end of each row so far.
    ends: Vec<(&'a Statement, DrawingPoint)>,
}

impl<'a> RelationalTier<'a> {
    fn add_subject(&mut self, subject: Drawing, statements: &[&'a Statement]) {
        let x = self.subject_width + LEFT_GAP;
        let gap = if self.ends.is_empty() { 0 } else { ROW_GAP + GROUP_GAP };
        let top = self.drawing.height + gap;
        let first = self.ends.len();
        let mut y = top;

        for statement in statements {
            let relation = relation(statement, self.relation_width);
            let share_of_subject = subject.height / statements.len() as i32 + 1;
            let height = relation.height.max(object(&statement.triplet).height).max(share_of_subject);
            self.ends.push((statement, DrawingPoint { x: x + relation.width, y: y + height / 2 }));
            self.drawing.place(x, y + height / 2 - relation.height / 2, relation);
            y += height + ROW_GAP;
        }

        self.drawing.height = y - ROW_GAP;
        let from = DrawingPoint { x: self.subject_width, y: (top + self.drawing.height) / 2 };
        self.drawing.place(from.x - subject.width, from.y - subject.height / 2, subject);

        for (statement, end) in &self.ends[first..] {
            let link = DrawnLink {
                role: ShapeRole::from_statement(statement),
                from,
                to: DrawingPoint { x, y: end.y },
                has_arrow: false,
            };
            self.drawing.links.push(link);
        }
    }

    fn add_objects(&mut self) {
        let with_object = self.ends.iter().filter_map(|end| match &end.0.triplet.object {
            Object::None => None,
            Object::Entity(name) => Some((Some(folded(name)), end)),
            Object::Nested(_) => Some((None, end)),
        });
        let groups = grouped(with_object);
        for sharing in
            groups.iter().flat_map(|rows| rows.chunk_by(|above, below| below.1.y - above.1.y <= REACH))
        {
            let (middle, end) = sharing[(sharing.len() - 1) / 2];
            let object = object(&middle.triplet);
            let to = DrawingPoint { x: end.x + RIGHT_GAP, y: end.y };
            self.drawing.place(to.x, to.y - object.height / 2, object);
            let link = |&&(statement, from)| DrawnLink {
                role: ShapeRole::from_statement(statement),
                from,
                to,
                has_arrow: true,
            };
            self.drawing.links.extend(sharing.iter().map(link));
        }
    }
}

/// Values with the same key together, in order of first appearance. One without a key stands alone.
fn grouped<T>(values: impl Iterator<Item = (Option<String>, T)>) -> Vec<Vec<T>> {
    let mut groups: Vec<(Option<String>, Vec<T>)> = Vec::new();
    for (key, value) in values {
        match groups.iter_mut().find(|(known, _)| key.is_some() && *known == key) {
            Some((_, group)) => group.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn entity(name: &str) -> Drawing {
    Drawing::words(ShapeRole::Entity, name, WORDS).padded(12, 7).framed(ShapeRole::Entity)
}

/// At least `width` wide.
fn relation(statement: &Statement, width: i32) -> Drawing {
    const MARGIN: i32 = 8;
    let number = Drawing::words(ShapeRole::Note, &statement.id.to_string(), WORDS).widened(NUMBER);
    let words = Drawing::words(ShapeRole::Relation, &statement.triplet.relation, WORDS).padded(4, 0);
    let words = words.widened(width - number.width - 2 * MARGIN);
    Drawing::row([number, words], 0).padded(MARGIN, 5).framed(ShapeRole::from_statement(statement))
}

fn object(triplet: &Triplet) -> Drawing {
    match &triplet.object {
        Object::None => Drawing::default(),
        Object::Entity(name) => entity(name),
        Object::Nested(inner) => nested(inner),
    }
}

/// Reads across; a triplet within it goes underneath, so that depth adds little width.
fn nested(triplet: &Triplet) -> Drawing {
    let term =
        |name| Drawing::words(ShapeRole::Entity, name, NESTED_WORDS).padded(7, 3).framed(ShapeRole::Entity);
    let (beside, beneath) = match &triplet.object {
        Object::None => (Drawing::default(), Drawing::default()),
        Object::Entity(name) => (term(name), Drawing::default()),
        Object::Nested(inner) => (Drawing::default(), nested(inner)),
    };
    let relation = Drawing::words(ShapeRole::Relation, &triplet.relation, NESTED_WORDS);
    let across = Drawing::row([term(&triplet.subject), relation, beside], 6);
    Drawing::column([across, beneath], 6).padded(7, 6).framed(ShapeRole::Nested)
}
