//! What a rule base offers to ask about. A context supposes one or two facts about made-up people, and each
//! of its items is a rule that people may accept, with the rule base's own answer.

mod proposals;

use std::collections::{BTreeMap, BTreeSet};

use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_items::extraction::Context;
use tacit_reasoner::{Fact, Relation, Rules};

use self::proposals::{Proposer, RuleProposal};
use super::{ContextMaterial, ReviewStatement, SourceItem, checks, context_id};
use crate::definition::{AttentionCheck, Definition, NO, ProposedRule, RuleChoice, RuleKind, YES};
use crate::form::Stimulus;

const USUAL_ROWS: usize = 4;
/// Each relation is followed by at most so many others in a composition.
const CHAINS: usize = 3;
/// Names that give away no sex.
const PEOPLE: [&str; 3] = ["Alex", "Sam", "Robin"];

pub(super) fn materials(
    definition: &Definition,
    source: &str,
    rules: &Rules,
) -> Result<Vec<ContextMaterial>> {
    let chosen = chosen(rules, &definition.rules.clone().unwrap_or_default(), definition.seed)?;
    let rows = definition.rows.unwrap_or(USUAL_ROWS);
    let mut proposer = Proposer::new(rules, &chosen, definition.seed, rows);
    let writer = RuleItemBuilder { definition, source, rules, ids: ids(rules) };
    let mut materials = Vec::new();
    for (place, &relation) in chosen.iter().enumerate() {
        let given = Fact { subject: 0, relation, object: 1 };
        let mut material = writer.material(&[given], &proposer.of_one(given)?);
        material.made_check = writer.check(&material, given, place);
        materials.push(material);
        for second in proposer.followers(given, CHAINS)? {
            materials.push(writer.material(&[given, second], &proposer.of_two(given, second)?));
        }
    }
    Ok(materials)
}

/// The relations that are named. Those drawn by lot come in pairs that compose, since few random pairs do.
fn chosen(rules: &Rules, choice: &RuleChoice, seed: u64) -> Result<Vec<Relation>> {
    let find = |name: &String| {
        rules.find(name).map_err(|unknown| Error::invalid(format!("in the rule base, {unknown}")))
    };
    let mut relations = choice.relations.iter().map(find).collect::<Result<Vec<_>>>()?;
    let mut most = relations.len();
    if relations.is_empty() {
        let mut lot = Seeded::new(seed, "relations");
        let mut pairs = rules.composing_pairs();
        let mut all = Vec::from_iter(rules.relations());
        lot.shuffle(&mut pairs);
        lot.shuffle(&mut all);
        (relations, most) = (pairs.into_iter().flatten().chain(all).collect(), choice.sample);
    }
    let mut seen = BTreeSet::new();
    Ok(relations.into_iter().filter(|&relation| seen.insert(relation)).take(most).collect())
}

/// Each relation's name, made fit for an id and still unique.
fn ids(rules: &Rules) -> BTreeMap<Relation, String> {
    let mut taken = BTreeSet::new();
    let id = |relation| {
        let name = rules.name(relation);
        let plain = name.replace(|letter: char| !letter.is_alphanumeric(), "-");
        let is_free = taken.insert(plain.clone());
        (relation, if is_free { plain } else { format!("{plain}-{}", &digest::sha256_hex(name)[..6]) })
    };
    rules.relations().map(id).collect()
}

struct RuleItemBuilder<'a> {
    definition: &'a Definition,
    source: &'a str,
    rules: &'a Rules,
    ids: BTreeMap<Relation, String>,
}

impl RuleItemBuilder<'_> {
    fn material(&self, given: &[Fact], proposals: &[RuleProposal]) -> ContextMaterial {
        let own_id = given.iter().map(|fact| &*self.ids[&fact.relation]).collect::<Vec<_>>().join(".");
        let id = context_id(self.source, &own_id);
        let text = given.iter().map(|&fact| self.say(fact) + ".").collect::<Vec<_>>().join(" ");
        let mut lists: BTreeMap<_, Vec<SourceItem>> =
            RuleKind::ALL.map(|kind| (kind.measure(), Vec::new())).into();
        let mut entries = Vec::new();
        for (number, proposal) in (1..).zip(proposals) {
            let item = self.item(&id, given, proposal);
            let stimulus = Stimulus::Text(item.text.clone());
            entries.push(ReviewStatement { id: item.id.clone(), number, stimulus, status: status(proposal) });
            if !self.definition.drop.contains(&item.id) {
                lists.entry(proposal.kind.measure()).or_default().push(item);
            }
        }
        let context = Context { id: own_id, text, tags: BTreeMap::new() };
        ContextMaterial {
            id,
            context,
            failure: None,
            entries,
            lists,
            made_check: None,
            is_check_brought: false,
        }
    }

    fn item(
        &self,
        context: &str,
        given: &[Fact],
        &RuleProposal { kind, fact, holds }: &RuleProposal,
    ) -> SourceItem {
        let id = format!("{context}/{}-{}", kind.as_str(), self.ids[&fact.relation]);
        let relations = given.iter().chain([&fact]).map(|fact| self.rules.name(fact.relation).to_owned());
        SourceItem {
            tags: ProposedRule { kind, relations: relations.collect() }.to_tags(),
            ..SourceItem::sentence(&id, &self.say(fact), (kind.measure(), if holds { YES } else { NO }))
        }
    }

    /// In turn, what was given and what cannot follow from it, so that no one answer passes them all.
    fn check(&self, material: &ContextMaterial, given: Fact, place: usize) -> Option<AttentionCheck> {
        let (statement, answer) = if place.is_multiple_of(2) {
            (self.say(given), YES)
        } else {
            let mut lot = Seeded::new(self.definition.seed, &format!("check {}", material.id));
            (checks::about_an_outsider(PEOPLE[1], &material.context.text, &mut lot)?, NO)
        };
        Some(AttentionCheck { context: material.id.clone(), statement, answer: answer.to_owned() })
    }

    fn say(&self, fact: Fact) -> String {
        self.rules.sentence(PEOPLE[fact.subject as usize], fact.relation, PEOPLE[fact.object as usize])
    }
}

fn status(proposal: &RuleProposal) -> &'static str {
    match (proposal.kind, proposal.holds) {
        (RuleKind::Inverse | RuleKind::Compose, true) => "Follows",
        (RuleKind::Inverse | RuleKind::Compose, false) => "Does not follow",
        (_, true) => "Impossible",
        (_, false) => "Possible",
    }
}
