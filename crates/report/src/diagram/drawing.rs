//! Boxes, words and links in whole pixels. A drawing is built from smaller ones, which keeps them apart.

use serde::Serialize;
use tacit_items::extraction::{Statement, StatementStatus};
use tacit_items::triplet::{Object, Triplet};

use super::text;

pub const LINE_HEIGHT: i32 = 18;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Drawing {
    pub width: i32,
    pub height: i32,
    /// Each before those inside it.
    pub frames: Vec<DrawnBox>,
    pub links: Vec<DrawnLink>,
    pub labels: Vec<DrawnLabel>,
}

/// What a part stands for. It becomes a class, which `runs.css` styles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ShapeRole {
    Entity,
    Relation,
    Note,
    Explicit,
    Validated,
    Nested,
    Together,
    Cycle,
    Before,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct DrawnBox {
    pub role: ShapeRole,
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// One line of text, by its centre.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DrawnLabel {
    pub role: ShapeRole,
    pub at: DrawingPoint,
    pub text: String,
}

/// A curve that runs rightwards, level at both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct DrawnLink {
    pub role: ShapeRole,
    pub from: DrawingPoint,
    pub to: DrawingPoint,
    pub has_arrow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct DrawingPoint {
    pub x: i32,
    pub y: i32,
}

impl Drawing {
    /// Centred lines, each at most `limit` wide.
    pub(super) fn words(role: ShapeRole, words: &str, limit: i32) -> Self {
        let line = |text: String| {
            let width = text::width(&text);
            let label = DrawnLabel { role, at: DrawingPoint { x: width / 2, y: LINE_HEIGHT / 2 }, text };
            Self { width, height: LINE_HEIGHT, labels: vec![label], ..Self::default() }
        };
        Self::column(text::wrap(words, limit).into_iter().map(line), 0)
    }

    /// A triplet from top to bottom, with a nested one in a frame of its own.
    pub(super) fn triplet(triplet: &Triplet, limit: i32) -> Self {
        let object = match &triplet.object {
            Object::None => Self::default(),
            Object::Entity(name) => Self::words(ShapeRole::Entity, name, limit),
            Object::Nested(inner) => {
                Self::triplet(inner, limit).padded(6, 3).framed(ShapeRole::Nested).padded(0, 3)
            }
        };
        let subject = Self::words(ShapeRole::Entity, &triplet.subject, limit);
        Self::column([subject, Self::words(ShapeRole::Relation, &triplet.relation, limit), object], 0)
    }

    pub(super) fn column(parts: impl IntoIterator<Item = Self>, gap: i32) -> Self {
        let parts: Vec<Self> = parts.into_iter().filter(|part| part.height > 0).collect();
        let mut whole = Self { width: widest(&parts), ..Self::default() };
        for part in parts {
            let y = if whole.height == 0 { 0 } else { whole.height + gap };
            whole.place((whole.width - part.width) / 2, y, part);
        }
        whole
    }

    pub(super) fn row(parts: impl IntoIterator<Item = Self>, gap: i32) -> Self {
        let parts: Vec<Self> = parts.into_iter().filter(|part| part.width > 0).collect();
        let mut whole =
            Self { height: parts.iter().map(|part| part.height).max().unwrap_or(0), ..Self::default() };
        for part in parts {
            let x = if whole.width == 0 { 0 } else { whole.width + gap };
            whole.place(x, (whole.height - part.height) / 2, part);
        }
        whole
    }

    pub(super) fn padded(self, across: i32, down: i32) -> Self {
        let width = self.width + 2 * across;
        let height = self.height + 2 * down;
        self.centred_in(width, height)
    }

    pub(super) fn widened(self, width: i32) -> Self {
        let width = width.max(self.width);
        let height = self.height;
        self.centred_in(width, height)
    }

    pub(super) fn framed(mut self, role: ShapeRole) -> Self {
        self.frames.insert(0, DrawnBox { role, x: 0, y: 0, width: self.width, height: self.height });
        self
    }

    /// Adds `part` with its top left corner at (`x`, `y`), and grows to hold it.
    pub(super) fn place(&mut self, x: i32, y: i32, part: Self) {
        self.width = self.width.max(x + part.width);
        self.height = self.height.max(y + part.height);
        let moved = |point: DrawingPoint| DrawingPoint { x: point.x + x, y: point.y + y };
        let Self { frames, links, labels, .. } = part;
        self.frames.extend(frames.into_iter().map(|frame| DrawnBox {
            x: frame.x + x,
            y: frame.y + y,
            ..frame
        }));
        self.links.extend(links.into_iter().map(|link| DrawnLink {
            from: moved(link.from),
            to: moved(link.to),
            ..link
        }));
        self.labels.extend(labels.into_iter().map(|label| DrawnLabel { at: moved(label.at), ..label }));
    }

    fn centred_in(self, width: i32, height: i32) -> Self {
        let mut whole = Self { width, height, ..Self::default() };
        whole.place((width - self.width) / 2, (height - self.height) / 2, self);
        whole
    }
}

pub fn widest<'a>(parts: impl IntoIterator<Item = &'a Drawing>) -> i32 {
    parts.into_iter().map(|part| part.width).max().unwrap_or(0)
}

impl ShapeRole {
    /// Of an explicit or validated statement.
    pub(super) fn from_statement(statement: &Statement) -> Self {
        match statement.status {
            StatementStatus::Explicit { .. } => Self::Explicit,
            _ => Self::Validated,
        }
    }
}
