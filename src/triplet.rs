//! A statement as (subject, relation, object), where the object may itself be a statement.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In JSON a triplet is `[subject, relation, object]`, whose object is a string, `null` or a triplet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(String, String, Object)", into = "(String, String, Object)")]
pub struct Triplet {
    pub subject: String,
    pub relation: String,
    pub object: Object,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Object {
    /// The relation takes no object, as in `(Ana, sleeps, <none>)`.
    None,
    Entity(String),
    /// Something believed, wanted or said. It is not asserted by itself.
    Nested(Box<Triplet>),
}

impl From<(String, String, Object)> for Triplet {
    fn from((subject, relation, object): (String, String, Object)) -> Self {
        Self { subject, relation, object }
    }
}

impl From<Triplet> for (String, String, Object) {
    fn from(triplet: Triplet) -> Self {
        (triplet.subject, triplet.relation, triplet.object)
    }
}

impl fmt::Display for Triplet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.subject, self.relation, self.object)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("<none>"),
            Self::Entity(name) => f.write_str(name),
            Self::Nested(triplet) => triplet.fmt(f),
        }
    }
}
