//! A study as its organiser defines it. `docs/reference/studies.md` describes the TOML.

mod cohort;
mod moment;
mod proposed_rule;
mod revision;
mod sample;
mod source;
mod table;

use std::collections::{BTreeMap, BTreeSet};

pub use cohort::{
    AdaptiveSettings, Cohort, CohortFault, CohortKind, EntryMethod, ExtraSection, MAX_BONUS,
    MAX_LEASE_MINUTES, PROLIFIC_REVIEW_DAYS, PanelSettings, hourly_pay, money,
};
pub use moment::DateOrTime;
pub use proposed_rule::{NO, ProposedRule, RuleKind, YES};
pub use revision::{DraftRevision, FileOrigin, Overwrite};
pub use sample::{SampleSettings, WatchedFigures};
use serde::{Deserialize, Serialize};
pub use source::{BUILT_IN_RULES, MAX_RULE_RELATIONS, Provenance, RuleChoice, SourceKind};
pub use table::{MAX_CHECKS_PER_FORM, MAX_LABELS, MAX_QUESTION_CHARS, TableChoice};
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::toml_file::TomlFile;

use crate::form::MAX_INSTRUCTED_CHECKS;
use crate::language;

const FORMAT: u32 = 1;
pub const MAX_TITLE_CHARS: usize = 200;
pub const MAX_PROSE_CHARS: usize = 50_000;
pub const MAX_CONTEXTS_PER_FORM: usize = 50;
pub const MAX_ROWS: usize = 50;
pub const MAX_MINUTES_PER_FORM: usize = 240;
pub const MAX_EVENT_PAIRS: usize = 50;
const MAX_COHORTS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub format: u32,
    pub name: String,
    pub title: String,
    /// Markdown.
    pub consent: String,
    /// Whom participants can turn to. Shown on every page.
    #[serde(default)]
    pub contact: String,
    /// Who approved the study, and under what number. Shown with the consent.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub approval: String,
    /// Markdown, for the last page.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub debrief: String,
    /// How long the data are kept, for the appendix.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub retention: String,
    /// Count copying and leaving the tab. The consent text then ends by saying so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub count_activity: bool,
    /// How many pages of each form say which answer to choose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructed_checks: Option<usize>,
    /// A tag such as `de`, which chooses the translation of a built-in form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
    /// A built-in form template, or the path of one, relative to the study's file. A file may leave it
    /// out, and reading it then fills in the usual one for the study's source.
    #[serde(default)]
    pub form: String,
    /// Likewise, an analysis plan.
    #[serde(default)]
    pub analysis: String,
    #[serde(default = "default_contexts_per_form")]
    pub contexts_per_form: usize,
    /// A form gets fewer contexts where they would take longer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minutes_per_form: Option<usize>,
    /// The most pairs of events of one context that are asked about, in place of the template's number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event_pairs: Option<usize>,
    /// The grid of events and states also holds the discarded triplets and the checks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub full_event_grid: bool,
    /// The attention checks are those that the pipeline's model made up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub model_checks: bool,
    /// The most rows in a grid, for a source that has more than can be asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    #[serde(default = "default_seed")]
    pub seed: u64,
    /// The ids of items and contexts to leave out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drop: Vec<String>,
    /// A source in place of runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<RuleChoice>,
    /// Likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<TableChoice>,
    /// People judge a random part of the table, from which the whole is estimated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<SampleSettings>,
    /// Replacements for the template's instructions, by section id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub instructions: BTreeMap<String, String>,
    #[serde(default, rename = "check", skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<AttentionCheck>,
    #[serde(default, rename = "cohort")]
    pub cohorts: Vec<Cohort>,
}

/// An organiser's attention check. It replaces the context's fabricated one if it has the same answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttentionCheck {
    /// `SOURCE/CONTEXT`.
    pub context: String,
    /// A triplet or a sentence, as the rows around it are.
    #[serde(alias = "triplet")]
    pub statement: String,
    pub answer: String,
}

/// A definition with the files that it names: all that is needed to publish it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub definition: Definition,
    /// The TOML of the form template, unless it is a built-in one.
    pub template: Option<String>,
    /// Likewise, the analysis plan.
    pub plan: Option<String>,
    /// Likewise, the rule base.
    pub rules: Option<String>,
    /// The digest of the stored table, for a study of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    #[serde(default, skip_serializing_if = "OrphanedSettings::is_empty")]
    pub shelf: OrphanedSettings,
    /// How many contexts a sample keeps, whatever its settings, since people may have judged them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn_before: Option<usize>,
}

/// What was written or decided about things that the study no longer has. It returns with them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OrphanedSettings {
    pub drop: Vec<String>,
    pub checks: Vec<AttentionCheck>,
    pub instructions: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyState {
    /// Never published.
    Draft,
    Open,
    /// Nobody new may start; those under way may finish.
    Paused,
    /// No answer changes any more, except by withdrawal.
    Closed,
}

impl Definition {
    pub fn parse(file_name: &str, text: &str) -> Result<Self> {
        let definition: Self = TomlFile::new(file_name, text).parse(FORMAT)?;
        definition
            .validate()
            .map_err(|error| error.map_problem(|problem| format!("{file_name}: {problem}")))?;
        Ok(definition)
    }

    pub fn to_toml(&self) -> Result<String> {
        toml::to_string_pretty(self).map_err(Error::internal)
    }

    /// The kind of its source, unless that takes a look at its runs.
    pub fn own_source(&self) -> Option<SourceKind> {
        self.rules.as_ref().map(|_| SourceKind::Rules).or(self.table.as_ref().map(|_| SourceKind::Table))
    }

    /// Whether it is a study of a table of made-up rows.
    pub fn is_example(&self) -> bool {
        self.table.as_ref().is_some_and(|table| table.example)
    }

    /// Whether the cohort is promised pay with nobody to ask about it.
    pub fn lacks_contact_for(&self, cohort: &Cohort) -> bool {
        cohort.is_paid() && cohort.pay.is_some() && self.contact.trim().is_empty()
    }

    pub fn add_cohort(&mut self, cohort: Cohort) -> Result<()> {
        let name = &cohort.name;
        if self.cohorts.iter().any(|other| other.name == *name) {
            return Err(Error::invalid(format!("a cohort is already called `{name}`. Choose another name.")));
        }
        self.cohorts.push(cohort);
        Ok(())
    }

    /// An error names the key at fault as its field.
    pub fn validate(&self) -> Result<()> {
        names::check("study", &self.name).map_err(fault_in("name"))?;
        required("title", &self.title, MAX_TITLE_CHARS).map_err(fault_in("title"))?;
        required("consent", &self.consent, MAX_PROSE_CHARS).map_err(fault_in("consent"))?;
        limited("contact", &self.contact, MAX_TITLE_CHARS).map_err(fault_in("contact"))?;
        limited("approval", &self.approval, MAX_TITLE_CHARS).map_err(fault_in("approval"))?;
        limited("debrief", &self.debrief, MAX_PROSE_CHARS).map_err(fault_in("debrief"))?;
        limited("retention", &self.retention, MAX_PROSE_CHARS).map_err(fault_in("retention"))?;
        self.language.as_deref().map_or(Ok(()), language::check_tag).map_err(fault_in("language"))?;
        for (section, text) in &self.instructions {
            let key = format!("instructions.{section}");
            limited(&key, text, MAX_PROSE_CHARS).map_err(fault_in(&key))?;
        }

        self.validate_source()?;
        self.validate_sample()?;
        self.validate_cohorts()
    }

    fn validate_source(&self) -> Result<()> {
        let kinds = [!self.runs.is_empty(), self.rules.is_some(), self.table.is_some()];
        if kinds.into_iter().filter(|&has| has).count() > 1 {
            return Err(Error::invalid(
                "a study has one kind of source. Keep only one of `runs`, [rules] and [table].",
            ));
        }
        if self.table.is_some() && !self.checks.is_empty() {
            let problem = "a table's attention checks are its gold rows. Remove each [[check]].";
            return Err(Error::invalid(problem).in_field("check"));
        }

        self.table.iter().try_for_each(TableChoice::find_fault).map_err(fault_in("table"))?;
        self.rules.iter().try_for_each(RuleChoice::find_fault).map_err(fault_in("rules"))?;
        distinct("run", self.runs.iter()).map_err(fault_in("runs"))?;

        if self.table.is_some() && self.minutes_per_form.is_some() {
            let problem =
                "a table's forms are sized by `contexts_per_form` alone. Remove `minutes_per_form`.";
            return Err(Error::invalid(problem).in_field("minutes_per_form"));
        }
        for (key, count, most) in [
            ("rows", self.rows, MAX_ROWS),
            ("minutes_per_form", self.minutes_per_form, MAX_MINUTES_PER_FORM),
            ("event_pairs", self.event_pairs, MAX_EVENT_PAIRS),
            ("instructed_checks", self.instructed_checks.filter(|&count| count > 0), MAX_INSTRUCTED_CHECKS),
        ] {
            count.map_or(Ok(()), |count| counts_up_to(key, count, most))?;
        }
        counts_up_to("contexts_per_form", self.contexts_per_form, MAX_CONTEXTS_PER_FORM)
    }

    fn validate_sample(&self) -> Result<()> {
        let Some(sample) = &self.sample else { return Ok(()) };
        if self.table.is_none() {
            let problem = "a sample is drawn from a table. Give the study a [table], or remove [sample].";
            return Err(Error::invalid(problem).in_field("sample"));
        }
        if let Some(Cohort { name, .. }) = self.cohorts.iter().find(|cohort| cohort.adaptive.is_some()) {
            let problem =
                format!("cohort `{name}`: a sample says how many votes each item gets. Remove `adaptive`.");
            return Err(Error::invalid(problem).in_field("adaptive"));
        }
        sample.validate()
    }

    fn validate_cohorts(&self) -> Result<()> {
        if self.cohorts.len() > MAX_COHORTS {
            let problem = format!("a study can have at most {MAX_COHORTS} cohorts.");
            return Err(Error::invalid(problem).in_field("cohort"));
        }
        distinct("cohort", self.cohorts.iter().map(|cohort| &cohort.name)).map_err(fault_in("cohort"))?;
        self.cohorts.iter().try_for_each(Cohort::validate)?;
        if let Some(Cohort { name, .. }) = self.cohorts.iter().find(|cohort| self.lacks_contact_for(cohort)) {
            let problem = format!(
                "the cohort `{name}` is promised pay, so the study needs a `contact`: whom to ask if it does not come."
            );
            return Err(Error::invalid(problem).in_field("contact"));
        }

        let has_items = !self.runs.is_empty() || self.table.is_some() || self.rules.is_some();
        match self.cohorts.iter().find(|cohort| cohort.panel.is_some()) {
            Some(Cohort { name, .. }) if !has_items => {
                let problem = format!(
                    "cohort `{name}`: the study has no items to share out. Give it some, or remove `panel`."
                );
                Err(Error::invalid(problem).in_field("panel"))
            }
            _ => Ok(()),
        }
    }
}

impl Draft {
    /// Its definition as a file to edit and publish again.
    pub fn to_file(&self) -> Result<String> {
        Ok(FileOrigin::mark(self) + &self.definition.to_toml()?)
    }
}

impl OrphanedSettings {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl StudyState {
    pub fn parse(text: &str) -> Option<Self> {
        [Self::Draft, Self::Open, Self::Paused, Self::Closed].into_iter().find(|state| state.as_str() == text)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Open => "open",
            Self::Paused => "paused",
            Self::Closed => "closed",
        }
    }
}

/// For `map_err`.
fn fault_in(field: &str) -> impl FnOnce(String) -> Error {
    move |problem| Error::invalid(problem).in_field(field)
}

fn counts_up_to(key: &str, count: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(Error::invalid(format!("`{key}` must be from 1 to {most}.")).in_field(key))
}

fn required(key: &str, text: &str, limit: usize) -> Result<(), String> {
    if text.trim().is_empty() {
        return Err(format!("`{key}` is empty. Participants see it before they start, so write one."));
    }
    limited(key, text, limit)
}

fn limited(key: &str, text: &str, limit: usize) -> Result<(), String> {
    match text.chars().count() {
        length if length > limit => Err(format!("`{key}` has {length} characters. Shorten it to {limit}.")),
        _ => Ok(()),
    }
}

fn distinct<'a>(kind: &str, mut names: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    names
        .find(|name| !seen.insert(*name))
        .map_or(Ok(()), |name| Err(format!("the {kind} `{name}` is listed twice.")))
}

fn default_contexts_per_form() -> usize {
    5
}

fn default_seed() -> u64 {
    1
}
