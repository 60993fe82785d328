//! A rule base's relations as a model reads and writes them: as phrases, such as "mother of", which show
//! which way a fact points.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tacit_items::retrieval::folded;
use tacit_reasoner::{Relation, Rules};

pub struct RelationPhrases {
    rules: Arc<Rules>,
    phrases: BTreeMap<Relation, String>,
    by_key: HashMap<String, Relation>,
    listing: String,
}

impl RelationPhrases {
    pub fn from_rules(rules: &Arc<Rules>) -> Self {
        let phrases: BTreeMap<_, _> = rules.relations().map(|it| (it, phrase(rules, it))).collect();
        let mut by_key = HashMap::new();
        let names = rules.relations().map(|relation| (relation, rules.name(relation)));
        for (relation, words) in phrases.iter().map(|(it, phrase)| (*it, phrase.as_str())).chain(names) {
            by_key.entry(key(words)).or_insert(relation);
        }
        let mut groups = BTreeMap::<&str, Vec<&str>>::new();
        for (&relation, phrase) in &phrases {
            groups.entry(rules.group(relation)).or_default().push(phrase);
        }
        let listing = groups.values().map(|group| group.join(", ")).collect::<Vec<_>>().join("\n");
        Self { rules: Arc::clone(rules), phrases, by_key, listing }
    }

    pub fn phrase(&self, relation: Relation) -> &str {
        self.phrases.get(&relation).map_or("", String::as_str)
    }

    pub fn phrases(&self) -> impl Iterator<Item = &str> {
        self.phrases.values().map(String::as_str)
    }

    /// A line for each group of relations.
    pub fn listing(&self) -> &str {
        &self.listing
    }

    /// By its phrase, its name, or any spelling that the rule base accepts.
    pub fn find(&self, written: &str) -> Option<Relation> {
        let key = key(written);
        self.by_key.get(&key).copied().or_else(|| self.rules.find(&key).ok())
    }
}

fn phrase(rules: &Rules, relation: Relation) -> String {
    let sentence = rules.sentence("", relation, "\0");
    let Some(between) = sentence.strip_suffix('\0') else { return rules.name(relation).to_owned() };
    let openings = ["is the ", "is an ", "is a ", "is "];
    openings.iter().find_map(|it| between.trim().strip_prefix(it)).unwrap_or(between).trim().to_owned()
}

fn key(written: &str) -> String {
    let is_filler = |word: &String| ["is", "was", "the", "a", "an"].contains(&word.as_str());
    folded(written).skip_while(is_filler).collect::<Vec<_>>().join(" ")
}
