//! What the premises say of each person's sex.

use foldhash::HashMap;

use crate::index::FactId;
use crate::{Fact, Person, Rules, Sex};

#[derive(Default)]
pub(super) struct Sexes(HashMap<Person, SexEvidence>);

#[derive(Default)]
struct SexEvidence {
    stated: Option<Sex>,
    /// For each sex, the first asserted fact that implies it.
    roles: [Option<FactId>; 2],
}

impl Sexes {
    /// An asserted fact's id is its index.
    pub fn new(rules: &Rules, asserted: &[Fact], stated: &[(Person, Sex)]) -> Self {
        let mut sexes = Self::default();
        for &(person, sex) in stated {
            sexes.0.entry(person).or_default().stated = Some(sex);
        }
        for (id, &fact) in (0..).zip(asserted) {
            for &(side, sex) in &rules.info(fact.relation).implied_sexes {
                sexes.0.entry(side.person_in(fact)).or_default().roles[sex as usize].get_or_insert(id);
            }
        }
        sexes
    }

    /// The sex, and the fact that shows it unless it was stated. Roles that disagree show nothing, so
    /// that one slip does not turn a mother into the father of all her children.
    pub fn shown(&self, person: Person) -> Option<(Sex, Option<FactId>)> {
        match self.0.get(&person)? {
            SexEvidence { stated: Some(sex), .. } => Some((*sex, None)),
            SexEvidence { roles: [role @ Some(_), None], .. } => Some((Sex::Female, *role)),
            SexEvidence { roles: [None, role @ Some(_)], .. } => Some((Sex::Male, *role)),
            _ => None,
        }
    }

    pub fn sex_of(&self, person: Person) -> Option<Sex> {
        self.shown(person).map(|(sex, _)| sex)
    }

    pub fn stated(&self, person: Person) -> Option<Sex> {
        self.0.get(&person)?.stated
    }
}
