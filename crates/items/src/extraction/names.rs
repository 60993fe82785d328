//! The words for each label, as prompts and people use them.

use super::{Aspect, EntityKind, InferenceKind, Temporal};

pub trait Named: Copy + PartialEq + 'static {
    const NAMES: &[(Self, &str)];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(value, _)| *value == self).map_or("", |(_, name)| name)
    }

    /// Case, hyphens and other marks make no difference.
    fn named(word: &str) -> Option<Self> {
        let letters = |word: &str| word.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        Self::NAMES.iter().find(|(_, name)| letters(name) == letters(word)).map(|&(value, _)| value)
    }
}

impl Named for EntityKind {
    const NAMES: &[(Self, &str)] = &[
        (Self::Person, "person"),
        (Self::Animal, "animal"),
        (Self::Organisation, "organisation"),
        (Self::GeoPolitical, "geopolitical"),
        (Self::Facility, "facility"),
        (Self::Object, "object"),
        (Self::Occupation, "occupation"),
        (Self::Time, "time"),
        (Self::Number, "number"),
        (Self::Miscellaneous, "miscellaneous"),
    ];
}

impl Named for InferenceKind {
    const NAMES: &[(Self, &str)] = &[
        (Self::Fact, "fact"),
        (Self::PreCondition, "pre-condition"),
        (Self::PostCondition, "post-condition"),
        (Self::Intent, "intent"),
        (Self::Reaction, "reaction"),
        (Self::Attribute, "attribute"),
    ];
}

impl Named for Aspect {
    const NAMES: &[(Self, &str)] = &[(Self::Event, "event"), (Self::State, "state")];
}

impl Named for Temporal {
    const NAMES: &[(Self, &str)] =
        &[(Self::Before, "before"), (Self::After, "after"), (Self::While, "while"), (Self::None, "none")];
}
