//! Putting a rule base together, whichever file it comes from.

use tacit_base::text::words::grouped;

use super::{
    CompositionRule, ConflictRule, FactSide, ImpliedRelation, Relation, RelationInfo, RuleSet, Rules,
    Severity,
};
use crate::{Fact, Sex};

const MAX_RELATIONS: usize = 1_000;
const MAX_NAME_CHARS: usize = 100;

impl Rules {
    pub(super) fn add_relation(&mut self, info: RelationInfo) -> Result<Relation, String> {
        if self.infos.len() == MAX_RELATIONS {
            return Err(format!("a rule base can have at most {} relations.", grouped(MAX_RELATIONS)));
        }
        let relation = Relation(self.infos.len() as u16);
        let name = info.name.clone();
        self.infos.push(info);
        self.add_spelling(&name, relation).map(|()| relation)
    }

    pub(super) fn add_spelling(&mut self, spelling: &str, relation: Relation) -> Result<(), String> {
        let key = self.key(spelling);
        if key.is_empty() || spelling.chars().count() > MAX_NAME_CHARS {
            return Err(format!("a relation's name must have 1 to {MAX_NAME_CHARS} letters."));
        }
        match *self.spellings.entry(key).or_insert(relation) {
            owner if owner == relation => Ok(()),
            owner => {
                Err(format!("`{spelling}` already names the relation `{}`. Remove one.", self.name(owner)))
            }
        }
    }

    pub(super) fn info_mut(&mut self, relation: Relation) -> &mut RelationInfo {
        &mut self.infos[relation.index()]
    }

    /// An empty set, once every relation has been added.
    pub(super) fn new_set(&self) -> RuleSet {
        let count = self.infos.len();
        RuleSet {
            links: vec![Vec::new(); count],
            as_first: vec![Vec::new(); count],
            as_second: vec![Vec::new(); count],
            unless_linked_by: Vec::new(),
        }
    }

    /// A clash holds from either of its facts, so both relations get it.
    pub(super) fn add_clash(&mut self, one: Relation, other: Relation, back: bool, severity: Severity) {
        for (own, relation) in [(one, other), (other, one)] {
            self.info_mut(own)
                .clashes
                .push(ConflictRule { with: ImpliedRelation { relation, back }, severity });
        }
    }

    /// Drops repeated rules, and works out what each relation implies.
    pub(super) fn finish(mut self) -> Self {
        for set in self.usual.iter_mut().chain([&mut self.strict]) {
            set.links.iter_mut().for_each(tidy);
            set.as_first.iter_mut().chain(&mut set.as_second).for_each(tidy);
        }

        for relation in self.relations() {
            let (implied, implied_sexes) = self.implications(relation);
            let sought_by = self.sought_by(relation);
            let info = self.info_mut(relation);
            tidy(&mut info.clashes);
            // What is impossible need not be called unusual as well.
            info.clashes.dedup_by_key(|clash| clash.with);
            info.limits.dedup();
            info.implied = implied;
            info.implied_sexes = implied_sexes;
            info.sought_by = sought_by;
        }
        self
    }

    /// A composition joins the object of its first fact to the subject of its second.
    fn sought_by(&self, relation: Relation) -> Vec<FactSide> {
        let mut sides: Vec<FactSide> = self.info(relation).limits.iter().map(|limit| limit.per).collect();
        for set in self.usual.iter().chain([&self.strict]) {
            sides.extend(set.as_first[relation.index()].iter().map(|_| FactSide::Object));
            sides.extend(set.as_second[relation.index()].iter().map(|_| FactSide::Subject));
        }
        tidy(&mut sides);
        sides
    }

    fn implications(&self, relation: Relation) -> (Vec<ImpliedRelation>, Vec<(FactSide, Sex)>) {
        let fact = Fact { subject: 0, relation, object: 1 };
        let side = |person| if person == fact.subject { FactSide::Subject } else { FactSide::Object };
        let role = |fact: Fact| Some((side(fact.subject), self.info(fact.relation).sex?));
        let mut sexes: Vec<_> = self.consequences(fact, |_| None).into_iter().filter_map(role).collect();
        tidy(&mut sexes);

        let sex_of = |person| sexes.iter().find(|(own, _)| *own == side(person)).map(|&(_, sex)| sex);
        let link = |fact: Fact| ImpliedRelation {
            relation: fact.relation,
            back: side(fact.subject) == FactSide::Object,
        };
        (self.consequences(fact, sex_of).into_iter().map(link).collect(), sexes)
    }
}

impl RuleSet {
    pub(super) fn add_link(&mut self, given: Relation, relation: Relation, back: bool) {
        self.links[given.index()].push(ImpliedRelation { relation, back });
    }

    pub(super) fn add_composition(&mut self, [first, second, result]: [Relation; 3]) {
        let composition = CompositionRule { first, second, result };
        self.as_first[first.index()].push(composition);
        self.as_second[second.index()].push(composition);
    }
}

fn tidy<T: Ord>(values: &mut Vec<T>) {
    values.sort_unstable();
    values.dedup();
}
