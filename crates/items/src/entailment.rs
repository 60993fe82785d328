//! What a natural language inference (NLI) model is asked about an item, and what it answers.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::verbaliser;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pair {
    pub premise: String,
    pub hypothesis: String,
}

/// How likely the premise is to entail the hypothesis, to leave it open and to contradict it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub entailment: f64,
    pub neutral: f64,
    pub contradiction: f64,
    /// Whether the pair was cut to the length that the model can read.
    pub truncated: bool,
}

/// By the name of the NLI model.
pub type Scores = BTreeMap<String, HashMap<Pair, Score>>;

impl Pair {
    /// `None` unless the item is one triplet, and has a context.
    pub fn new(context: &str, item: &str) -> Option<Self> {
        let triplet = item.parse().ok().filter(|_| !context.is_empty())?;
        Some(Self { premise: context.to_owned(), hypothesis: verbaliser::sentence(&triplet) })
    }
}

impl Score {
    /// Whether entailment is the likeliest of the three.
    pub fn is_entailed(&self) -> bool {
        self.entailment > self.neutral.max(self.contradiction)
    }
}

/// [`Scores`] in JSON, whose keys cannot be pairs: for each model a sorted list of pairs with their scores.
pub mod as_list {
    use serde::{Deserializer, Serializer};

    use super::{BTreeMap, Deserialize, Pair, Score, Scores};

    pub fn serialize<S: Serializer>(scores: &Scores, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(scores.iter().map(|(model, scores)| {
            let mut list: Vec<_> = scores.iter().collect();
            list.sort_by_key(|&(pair, _)| pair);
            (model, list)
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scores, D::Error> {
        let lists = BTreeMap::<String, Vec<(Pair, Score)>>::deserialize(deserializer)?;
        Ok(lists.into_iter().map(|(model, list)| (model, list.into_iter().collect())).collect())
    }
}
