//! A rule base, laid out by relation for the fixpoint to read.

mod building;
mod listing;
mod source;
mod spelling;

use std::sync::LazyLock;

use foldhash::HashMap;
pub use listing::Listing;

use crate::{Fact, Sex};

/// A relation of one rule base. It means nothing to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relation(u16);

/// A rule base: relations, what follows from them, and which of them clash.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    infos: Vec<RelationInfo>,
    /// By `spelling::key`, or as written if `exact_names`.
    spellings: HashMap<String, Relation>,
    exact_names: bool,
    pub(super) strict: RuleSet,
    /// In order of trust.
    pub(super) usual: Vec<RuleSet>,
    pub(super) same_person: Option<Relation>,
}

/// Why a rule base cannot be read, with the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RulesError(String);

/// A name that the rule base lacks. The message names the nearest relation that there is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownRelation(String);

#[derive(Clone, Debug, Default)]
pub(super) struct RelationInfo {
    name: String,
    group: String,
    says: Option<String>,
    /// The subject's.
    pub sex: Option<Sex>,
    /// The names that it takes once the subject's sex is known, indexed by [`Sex`].
    pub forms: [Option<Relation>; 2],
    /// How many generations the subject is above the object.
    pub generation: Option<i8>,
    pub clashes: Vec<ConflictRule>,
    pub limits: Vec<CardinalityLimit>,
    /// All that one such fact strictly implies by itself, itself included.
    pub implied: Vec<ImpliedRelation>,
    /// The sexes of its subject and object that this implies.
    pub implied_sexes: Vec<(FactSide, Sex)>,
    /// The sides by which a composition or a limit looks up its facts.
    pub sought_by: Vec<FactSide>,
}

/// Rules of derivation. Each list has an element for every relation.
#[derive(Clone, Debug, Default)]
pub(super) struct RuleSet {
    pub links: Vec<Vec<ImpliedRelation>>,
    /// The compositions in which the relation comes first, and those in which it comes second.
    pub as_first: Vec<Vec<CompositionRule>>,
    pub as_second: Vec<Vec<CompositionRule>>,
    /// The set says nothing of two people whom a path of these relations joins.
    pub unless_linked_by: Vec<Relation>,
}

/// Another relation between the same two people, the other way round if `back`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ImpliedRelation {
    pub relation: Relation,
    pub back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CompositionRule {
    pub first: Relation,
    pub second: Relation,
    pub result: Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ConflictRule {
    pub with: ImpliedRelation,
    pub severity: Severity,
}

/// One person is on the side `per` of at most so many facts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CardinalityLimit {
    pub per: FactSide,
    pub most: usize,
    /// A fact does not count if its two people also stand in one of these relations.
    pub unless: Vec<Relation>,
    pub severity: Severity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FactSide {
    Subject,
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Severity {
    Impossible,
    Unusual,
}

impl Rules {
    /// The TOML of [`Rules::built_in`].
    pub const BUILT_IN: &str = include_str!("../../../rules/relations.toml");

    /// Kinship, love, company, work, enmity, crime and identity.
    pub fn built_in() -> &'static Self {
        static RULES: LazyLock<Rules> = LazyLock::new(|| {
            Rules::parse("relations.toml", Rules::BUILT_IN).expect("a test reads the built-in rules")
        });
        &RULES
    }

    /// Reads TOML like [`Rules::BUILT_IN`], or a rule file in JSON. `file_name` is for errors.
    pub fn parse(file_name: &str, text: &str) -> Result<Self, RulesError> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('{') || file_name.to_lowercase().ends_with(".json") {
            listing::parse(file_name, text)
        } else {
            source::parse(file_name, text).map_err(|error| RulesError(error.to_string()))
        }
    }

    /// Every relation of this rule base.
    pub fn relations(&self) -> impl Iterator<Item = Relation> + use<> {
        (0..self.infos.len() as u16).map(Relation)
    }

    /// As the rule base spells it.
    pub fn name(&self, relation: Relation) -> &str {
        &self.info(relation).name
    }

    /// The heading that the relation stands under, such as `family`. Empty in a [`Listing`].
    #[doc(hidden)]
    pub fn group(&self, relation: Relation) -> &str {
        &self.info(relation).group
    }

    /// Whether "x is `given` of y" by itself makes x `implied` of y. Every relation implies itself.
    pub fn implies(&self, given: Relation, implied: Relation) -> bool {
        self.info(given).implied.contains(&ImpliedRelation { relation: implied, back: false })
    }

    /// Whether "x is `given` of y" by itself makes y `implied` of x.
    #[doc(hidden)]
    pub fn implies_back(&self, given: Relation, implied: Relation) -> bool {
        self.info(given).implied.contains(&ImpliedRelation { relation: implied, back: true })
    }

    /// The first and second relation of each strict composition.
    #[doc(hidden)]
    pub fn composing_pairs(&self) -> Vec<[Relation; 2]> {
        self.strict.as_first.iter().flatten().map(|rule| [rule.first, rule.second]).collect()
    }

    pub(super) fn info(&self, relation: Relation) -> &RelationInfo {
        &self.infos[relation.index()]
    }

    /// `fact`, and all that it implies by itself once the sexes are known.
    pub(super) fn consequences(
        &self,
        fact: Fact,
        sex_of: impl Fn(super::Person) -> Option<Sex>,
    ) -> Vec<Fact> {
        let mut found = Vec::with_capacity(8);
        found.push(fact);
        let mut next = 0;
        while let Some(&fact) = found.get(next) {
            let form = sex_of(fact.subject).and_then(|sex| self.info(fact.relation).forms[sex as usize]);
            let form = form.map(|relation| ImpliedRelation { relation, back: false });
            for link in self.strict.links[fact.relation.index()].iter().copied().chain(form) {
                if !found.contains(&link.from(fact)) {
                    found.push(link.from(fact));
                }
            }
            next += 1;
        }
        found
    }
}

impl Relation {
    pub(super) fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl ImpliedRelation {
    pub fn from(self, fact: Fact) -> Fact {
        fact.with(self.relation, self.back)
    }
}

impl FactSide {
    pub fn person_in(self, fact: Fact) -> crate::Person {
        match self {
            Self::Subject => fact.subject,
            Self::Object => fact.object,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Subject => Self::Object,
            Self::Object => Self::Subject,
        }
    }
}
