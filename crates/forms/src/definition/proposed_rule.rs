//! A rule that people are asked to label. It travels from a form's key to the analysis as an item's tags.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_reasoner::Listing;

/// The answers that accept a rule and refuse it.
pub const YES: &str = "yes";
pub const NO: &str = "no";
const KIND_TAG: &str = "rule";

/// Named as the lists of a [`Listing`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    Inverse,
    Compose,
    Incompatible,
    Asymmetric,
    Exclusive,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ProposedRule {
    pub kind: RuleKind,
    /// Those of the given facts, then that of the statement.
    pub relations: Vec<String>,
}

impl RuleKind {
    pub const ALL: [Self; 5] =
        [Self::Inverse, Self::Compose, Self::Incompatible, Self::Asymmetric, Self::Exclusive];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Inverse => "inverse",
            Self::Compose => "compose",
            Self::Incompatible => "incompatible",
            Self::Asymmetric => "asymmetric",
            Self::Exclusive => "exclusive",
        }
    }

    /// The measure that asks about it, and the list of items that holds it.
    pub fn measure(self) -> &'static str {
        match self {
            Self::Inverse => "inverse",
            Self::Compose => "composition",
            Self::Incompatible | Self::Asymmetric | Self::Exclusive => "conflict",
        }
    }
}

impl ProposedRule {
    pub fn to_tags(&self) -> BTreeMap<String, String> {
        let relations = (1..).zip(&self.relations).map(|(number, name)| (relation_tag(number), name.clone()));
        relations.chain([(KIND_TAG.to_owned(), self.kind.as_str().to_owned())]).collect()
    }

    pub fn from_tags(tags: &BTreeMap<String, String>) -> Option<Self> {
        let name = tags.get(KIND_TAG)?;
        let kind = RuleKind::ALL.into_iter().find(|kind| kind.as_str() == name)?;
        Some(Self {
            kind,
            relations: (1..).map_while(|number| tags.get(&relation_tag(number)).cloned()).collect(),
        })
    }

    pub fn add_to(&self, listing: &mut Listing) {
        match (self.kind, self.relations.as_slice()) {
            (RuleKind::Inverse, [a, b]) if a == b => listing.symmetric.push(a.clone()),
            (RuleKind::Inverse, [a, b]) => listing.inverse.push([a, b].map(String::clone)),
            (RuleKind::Compose, [a, b, c]) => listing.compose.push([a, b, c].map(String::clone)),
            (RuleKind::Incompatible, [a, b]) => listing.incompatible.push([a, b].map(String::clone)),
            (RuleKind::Asymmetric, [a, b]) => listing.asymmetric.push([a, b].map(String::clone)),
            (RuleKind::Exclusive, [a, _]) => listing.exclusive.push(a.clone()),
            _ => {}
        }
    }
}

fn relation_tag(number: usize) -> String {
    format!("relation_{number}")
}
