//! A user's own prompt as a judge of a table's rows, and what a study knows of its judges.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_base::text::words::{counted, grouped};
use tacit_items::model_use::Sampling;

/// The version of the stored JSON of a recipe, its verdicts and its labels.
pub const FORMAT: u32 = 1;

/// All that makes a judge's verdicts what they are. Another recipe is another version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgeRecipe {
    pub format: u32,
    /// The measure that it answers.
    pub criterion: String,
    /// Templates over the table's columns. There is no system message if it is empty.
    pub system: String,
    pub prompt: String,
    pub model: String,
    pub sampling: Sampling,
    pub reading: VerdictReading,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VerdictReading {
    pub place: VerdictPlace,
    /// The study's label for each of the judge's own words.
    pub words: BTreeMap<String, String>,
    /// Its verdicts are numbers, which are only correlated with people's.
    pub own_scale: bool,
}

/// Where in a reply the verdict stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerdictPlace {
    /// Wherever it would be found in a table's cell.
    #[default]
    Reply,
    JsonField(String),
    /// The last match of a regular expression, or its group.
    Pattern(String),
}

/// What a judge made of one row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// In the ratings' codes, or a number. `None` is a failure.
    pub answer: Option<String>,
    /// For a pair with a readable reply in each order, whether they agree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_same_in_both_orders: Option<bool>,
}

/// The two sides of the split of a study's contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Working,
    Hidden,
}

/// A judge's verdict on an item is the item's tag `label_NAME` or `score_NAME`, which is empty for a failure.
/// Items of the hidden part have it only once the judge has labelled the whole table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ObservedJudges {
    pub versions: Vec<ObservedJudge>,
    /// Indices of the observations' contexts.
    pub hidden_contexts: BTreeSet<usize>,
    /// Hidden rows that a later version joined to a working context.
    pub rows_no_longer_hidden: usize,
    /// Indices of the items that are no row of the table as it now is.
    pub earlier_items: BTreeSet<usize>,
    pub hidden_use: HiddenUse,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObservedJudge {
    pub name: String,
    pub recipe: JudgeRecipe,
    /// Whether its verdicts on the hidden part are among the tags.
    pub shows_hidden: bool,
    /// It labelled the whole table, which has changed since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_outdated_labels: bool,
    /// By the index of a pair's item, whether both orders had the same verdict.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub same_in_both_orders: BTreeMap<usize, bool>,
    /// Why it has no verdicts: the study has changed, and it no longer fits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub misfit: Option<String>,
}

/// How much the hidden part has told, of deleted judges too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HiddenUse {
    pub times: usize,
    pub versions: usize,
}

impl JudgeRecipe {
    pub fn digest(&self) -> String {
        digest::sha256_hex(&serde_json::json!(self).to_string())
    }
}

impl VerdictReading {
    /// Goes on from "The verdict is".
    pub fn in_words(&self) -> String {
        let mut words = match &self.place {
            VerdictPlace::Reply => "read from the reply as from a table's cell".to_owned(),
            VerdictPlace::JsonField(field) => format!("the JSON field “{field}”"),
            VerdictPlace::Pattern(pattern) => format!("the last match of “{pattern}”"),
        };
        for (word, label) in &self.words {
            words += &format!(", with “{word}” as “{label}”");
        }
        if self.own_scale { words + ", on a scale of its own" } else { words }
    }
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Hidden => "hidden",
        }
    }
}

impl ObservedJudges {
    pub fn find(&self, measure: &str, name: &str) -> Option<&ObservedJudge> {
        self.versions
            .iter()
            .find(|it| it.name == name && it.recipe.criterion == measure && it.misfit.is_none())
    }

    pub fn part_of(&self, context: usize) -> Part {
        if self.hidden_contexts.contains(&context) { Part::Hidden } else { Part::Working }
    }
}

impl HiddenUse {
    pub fn in_words(self) -> String {
        let times = match self.times {
            0 => return "The hidden part has not been used.".to_owned(),
            1 => "once".to_owned(),
            times => format!("{} times", grouped(times)),
        };
        format!("The hidden part has been used {times}, for {}.", counted(self.versions, "version"))
    }
}
