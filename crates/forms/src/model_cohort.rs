//! A model that fills in a study's forms as a participant would. It has a sitting for each form and sample,
//! and is kept apart from people: it takes no place, is paid nothing, and is in no consensus of theirs.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use tacit_items::model_use::{ModelUse, Sampling};

use crate::form::Sheet;

/// The version of the stored JSON of [`SittingRecipe`] and [`ModelSheet`].
pub const FORMAT: u32 = 1;

/// All that decides what a model is asked. Other forms and more samples can be added to a cohort; this cannot change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SittingRecipe {
    pub format: u32,
    /// As `PROVIDER:NAME`.
    pub model: String,
    /// The seed that options are shuffled with; `None` leaves them in the form's order.
    pub shuffle: Option<u64>,
    /// The text of each prompt file, by step.
    pub prompts: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Sampling::is_default")]
    pub sampling: Sampling,
}

/// What a model has made of one form so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelSheet {
    pub sheet: Sheet,
    /// The codes of each question's options as they were shown, if they were shuffled.
    pub orders: BTreeMap<String, Vec<String>>,
    pub effort: ReplyUsage,
    #[serde(default)]
    pub model_use: ModelUse,
    /// Whether it replaces a sheet with unreadable answers, which were asked for again.
    #[serde(default)]
    pub is_retaken: bool,
}

/// The replies behind some answers, whether they were new or came from the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplyUsage {
    pub calls: usize,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Calls whose tokens the server did not state.
    pub unmetered_calls: usize,
}

/// A cohort as the analysis reads it. Only finished sittings have a part in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelCohort {
    pub name: String,
    pub model: String,
    pub shuffled: bool,
    /// A digest of each prompt, by step.
    pub prompts: BTreeMap<String, String>,
    pub sittings: usize,
    pub unfinished: usize,
    pub effort: ReplyUsage,
    #[serde(default)]
    pub model_use: ModelUse,
    /// The sittings whose unreadable answers were asked for again.
    #[serde(default)]
    pub retaken: usize,
    /// At the prices that the user gave, if any.
    pub cost: Option<f64>,
    /// To closed questions. An item that is on several forms has each sample's first answer only.
    pub answers: Vec<ModelAnswer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelAnswer {
    /// An index into the study's items.
    pub item: u32,
    /// Counted from 1.
    pub sample: u32,
    /// `None` if it was unparseable.
    pub code: Option<Box<str>>,
    /// Where the chosen option stood, if the options were shuffled.
    pub place: Option<OptionPosition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OptionPosition {
    /// Counted from 0.
    pub position: usize,
    pub options: usize,
}

impl ModelSheet {
    pub fn place(&self, question: &str, code: &str) -> Option<OptionPosition> {
        let order = self.orders.get(question)?;
        Some(OptionPosition { position: order.iter().position(|shown| shown == code)?, options: order.len() })
    }
}

impl AddAssign for ReplyUsage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.prompt_tokens += other.prompt_tokens;
        self.completion_tokens += other.completion_tokens;
        self.unmetered_calls += other.unmetered_calls;
    }
}
