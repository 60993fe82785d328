//! Relations as the rule base names them, with room for those that it does not know.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Serialize, Serializer};
use tacit_reasoner::{Fact, Person, Relation, Rules};

/// A relation. One that the rules lack is kept as it was written, and nothing follows from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationTerm {
    pub known: Option<Relation>,
    pub name: Arc<str>,
}

/// "`subject` is `relation` of `object`".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationLink {
    pub subject: Person,
    pub object: Person,
    pub relation: RelationTerm,
}

/// Remembers what it has worked out, since a graph asks the same thousands of times.
pub struct CurationVocabulary<'a> {
    pub rules: &'a Rules,
    spellings: HashMap<Arc<str>, RelationTerm>,
    words: HashMap<Relation, RelationTerm>,
    inverses: HashMap<Relation, Vec<Relation>>,
}

impl<'a> CurationVocabulary<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, spellings: HashMap::default(), words: HashMap::default(), inverses: HashMap::default() }
    }

    pub fn word(&mut self, spelling: &Arc<str>) -> RelationTerm {
        let rules = self.rules;
        let find = || match rules.find(spelling) {
            Ok(relation) => RelationTerm { known: Some(relation), name: rules.name(relation).into() },
            Err(_) => RelationTerm { known: None, name: spelling.clone() },
        };
        self.spellings.entry(spelling.clone()).or_insert_with(find).clone()
    }

    pub fn link(&mut self, Fact { subject, relation, object }: Fact) -> RelationLink {
        let word = || RelationTerm { known: Some(relation), name: self.rules.name(relation).into() };
        RelationLink { subject, object, relation: self.words.entry(relation).or_insert_with(word).clone() }
    }

    /// Whether `weak` must hold if `strong` does. Both are about one pair of people.
    pub fn entails(&self, strong: &RelationLink, weak: &RelationLink) -> bool {
        match (strong.relation.known, weak.relation.known) {
            (Some(first), Some(second)) if strong.subject == weak.subject => {
                self.rules.implies(first, second)
            }
            (Some(first), Some(second)) => self.rules.implies_back(first, second),
            _ => strong == weak,
        }
    }

    /// Whether two links about one pair tell of the same bond, as "father", "parent" and "son" do.
    pub fn is_same_relationship(&mut self, first: &RelationLink, second: &RelationLink) -> bool {
        let (Some(one), Some(other)) = (first.relation.known, second.relation.known) else { return false };
        let rules = self.rules;
        for relation in [one, other] {
            let inverses = || rules.relations().filter(|&back| rules.implies_back(relation, back)).collect();
            self.inverses.entry(relation).or_insert_with(inverses);
        }

        let of_one = &self.inverses[&one];
        let of_other = &self.inverses[&other];
        let covers =
            |relation, inverses: &[Relation]| inverses.iter().all(|&back| rules.implies(relation, back));
        match first.subject == second.subject {
            _ if of_one.is_empty() || of_other.is_empty() => false,
            true => of_one == of_other,
            false => covers(other, of_one) && covers(one, of_other),
        }
    }
}

impl RelationLink {
    pub fn fact(&self) -> Option<Fact> {
        Some(Fact { subject: self.subject, relation: self.relation.known?, object: self.object })
    }

    /// The same for both directions.
    pub fn pair(&self) -> (Person, Person) {
        (self.subject.min(self.object), self.subject.max(self.object))
    }
}

impl Serialize for RelationTerm {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}

impl Serialize for RelationLink {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.subject, &self.relation, self.object).serialize(serializer)
    }
}
