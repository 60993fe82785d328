//! An analysis plan: which measure gets which consensus rule, statistics and figures.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_base::error::Result;
use tacit_base::text::names;
use tacit_base::text::toml_file::TomlFile;
use tacit_base::text::words::{counted, sentence_case};
use tacit_items::table_interpretation::ScaleKind;
use toml::Spanned;

use crate::codes::CodingScope;

#[derive(Clone, Debug)]
pub struct AnalysisPlan {
    /// The report's own, in place of the one that it would be given.
    pub title: Option<String>,
    pub resamples: usize,
    /// In place of the study's own.
    pub seed: Option<u64>,
    /// The lead that the alternative annotator test concedes to people.
    pub epsilon: f64,
    /// The context tags to break results down by; all that are fit for it if `None`.
    pub tags: Option<Vec<String>>,
    /// The report's sections, in order; all if `None`.
    pub sections: Option<Vec<SectionName>>,
    /// For a study of a rule base.
    pub rules: AgreementThreshold,
    pub measures: Vec<Measure>,
    pub clusters: Vec<ClusterPlan>,
}

/// Only the report knows its sections, so the place of each name is kept for its error.
#[derive(Clone, Debug)]
pub struct SectionName {
    pub name: String,
    pub place: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    pub name: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub kind: MeasureKind,
    #[serde(default)]
    pub consensus: Consensus,
    /// The heading that an opinion goes under.
    #[serde(default)]
    pub topic: String,
    /// By answer code, for the polarity rule or an opinion.
    #[serde(default)]
    pub scores: BTreeMap<String, f64>,
    /// How answer codes are worded in tables and figures.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    /// Whether the order of the scale means something.
    #[serde(default)]
    pub ordered: bool,
    /// Whether the answers are classes or scores. If this is not said, the codes tell as far as they can.
    pub scale: Option<ScaleKind>,
    pub strict_label: Option<String>,
    /// For comments whose sentiment is coded: the closed measure whose answers group them.
    pub sentiment_by: Option<String>,
    #[serde(default)]
    pub statistics: Vec<ExtraStatistic>,
    #[serde(default)]
    pub figures: Vec<ChartKind>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeasureKind {
    #[default]
    Choice,
    /// An attention check, which enters no agreement figure.
    Check,
    Text,
    Triplets,
    /// Free text with an entry on each line.
    List,
    /// The participant's own view, where there is nothing to agree with.
    Opinion,
    /// A question about the participant.
    Background,
    Ignored,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consensus {
    #[default]
    Plurality,
    DawidSkene,
    /// The few, shrunk steps of Dawid-Skene that stopping relies on when it weighs raters.
    Weighted,
    Polarity,
}

/// Statistics beyond those that every closed measure gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtraStatistic {
    Marginals,
    Ceiling,
    AlternativeAnnotator,
    RaterReliability,
    Polarity,
    RemovalRate,
    NliProbe,
    /// The acceptance of relations by their origin.
    Origins,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Confusion,
    Shares,
}

/// Groups respondents by how they answer some measures.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClusterPlan {
    pub name: String,
    pub title: String,
    pub measures: Vec<String>,
    /// A free-text measure whose number and length of answers count too.
    pub text: Option<String>,
    #[serde(default)]
    pub place_models: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlanFile {
    #[serde(rename = "format")]
    _format: u32,
    title: Option<String>,
    resamples: Option<Spanned<usize>>,
    seed: Option<u64>,
    epsilon: Option<Spanned<f64>>,
    tags: Option<Vec<String>>,
    sections: Option<Vec<Spanned<String>>>,
    rules: Option<Spanned<AgreementThreshold>>,
    #[serde(default)]
    measures: Vec<Spanned<Measure>>,
    #[serde(default)]
    clusters: Vec<Spanned<ClusterPlan>>,
}

const FORMAT: u32 = 1;

impl AnalysisPlan {
    /// What coders are asked about.
    pub fn coding_scope(&self) -> CodingScope {
        let of_kind = |kind| self.measures.iter().filter(move |measure| measure.kind == kind);
        let comments =
            of_kind(MeasureKind::Text).filter_map(|it| Some((it.name.clone(), it.sentiment_by.clone()?)));
        CodingScope {
            additions: of_kind(MeasureKind::Triplets).map(|it| it.name.clone()).collect(),
            comments: comments.collect(),
        }
    }

    pub const DEFAULT_RESAMPLES: usize = 1000;
    pub const DEFAULT_EPSILON: f64 = 0.1;

    pub fn parse(file_name: &str, toml: &str) -> Result<Self> {
        let file = TomlFile::new(file_name, toml);
        let written: PlanFile = file.parse(FORMAT)?;
        let resamples = written.resamples.map(|value| checked(file, value, |&n| Self::check_resamples(n)));
        let epsilon = written.epsilon.map(|value| checked(file, value, |&e| Self::check_epsilon(e)));
        let located = |name: Spanned<String>| SectionName {
            place: file.error(name.span(), "").to_string(),
            name: name.into_inner(),
        };
        let mut plan = Self {
            title: written.title,
            resamples: resamples.transpose()?.unwrap_or(Self::DEFAULT_RESAMPLES),
            seed: written.seed,
            epsilon: epsilon.transpose()?.unwrap_or(Self::DEFAULT_EPSILON),
            tags: written.tags,
            sections: written.sections.map(|names| names.into_iter().map(located).collect()),
            rules: written
                .rules
                .map(|rules| checked(file, rules, AgreementThreshold::check))
                .transpose()?
                .unwrap_or_default(),
            measures: Vec::new(),
            clusters: Vec::new(),
        };
        for measure in written.measures {
            let mut measure = checked(file, measure, |measure| plan.check_measure(measure))?;
            if measure.title.is_empty() {
                measure.title = sentence_case(&measure.name);
            }
            plan.measures.push(measure);
        }

        for clusters in written.clusters {
            let clusters = checked(file, clusters, |clusters| plan.check_clusters(clusters))?;
            plan.clusters.push(clusters);
        }
        Ok(plan)
    }

    pub fn measure(&self, name: &str) -> Option<&Measure> {
        self.measures.iter().find(|measure| measure.name == name)
    }

    pub fn check_resamples(resamples: usize) -> Result<(), String> {
        match resamples {
            0 | 100..=100_000 => Ok(()),
            _ => Err("resamples must be from 100 to 100000, or 0 for no intervals.".into()),
        }
    }

    pub fn check_epsilon(epsilon: f64) -> Result<(), String> {
        (0.0..=1.0).contains(&epsilon).then_some(()).ok_or("epsilon must be from 0 to 1, such as 0.1.".into())
    }

    fn check_measure(&self, measure: &Measure) -> Result<(), String> {
        let scores = || measure.scores.values();
        let two_sided = scores().all(|score| (-1.0..=1.0).contains(score))
            && scores().any(|&score| score > 0.0)
            && scores().any(|&score| score < 0.0);
        let is_polar = measure.consensus == Consensus::Polarity;
        let is_opinion = measure.kind == MeasureKind::Opinion;
        let problem = if self.measure(&measure.name).is_some() {
            "is in the plan twice. Keep one."
        } else if measure.sentiment_by.as_ref().is_some_and(|by| {
            measure.kind != MeasureKind::Text
                || self.measure(by).is_none_or(|by| by.kind != MeasureKind::Choice)
        }) {
            "must be of kind \"text\" to have `sentiment_by`, which names a closed measure above it."
        } else if measure.has(ExtraStatistic::Origins) && measure.strict_label.is_none() {
            "needs a `strict_label`, the answer that does not accept a relation, to have \"origins\"."
        } else if is_polar && measure.scale.is_some_and(|scale| scale != ScaleKind::Nominal) {
            "rates the model's own decision, so the model has no score of its own. Leave out `scale`."
        } else if (is_polar || (is_opinion && scores().len() > 0)) && !two_sided {
            "needs `scores` from -1 to 1, with at least one above 0 and one below."
        } else if !is_polar
            && (measure.has(ExtraStatistic::Polarity)
                || measure.has(ExtraStatistic::RemovalRate)
                || (two_sided && !is_opinion))
        {
            "needs `consensus = \"polarity\"` for its scores, polarity or removal rate."
        } else {
            return Ok(());
        };
        Err(format!("the measure \"{}\" {problem}", measure.name))
    }

    fn check_clusters(&self, clusters: &ClusterPlan) -> Result<(), String> {
        names::check("cluster", &clusters.name)?;
        if self.clusters.iter().any(|earlier| earlier.name == clusters.name) {
            return Err(format!("the clusters \"{}\" are in the plan twice. Keep one.", clusters.name));
        }

        let closed = clusters.measures.iter().map(|name| (name, &[MeasureKind::Choice][..], "closed"));
        let open = clusters
            .text
            .iter()
            .map(|name| (name, &[MeasureKind::Text, MeasureKind::Triplets][..], "free-text"));
        for (name, kinds, what) in closed.chain(open) {
            let fitting = self.measures.iter().filter(|measure| kinds.contains(&measure.kind));
            let known: Vec<&String> = fitting.map(|measure| &measure.name).collect();
            if !known.contains(&name) {
                let hint = names::nearest(name, known);
                return Err(format!("\"{name}\" is not a {what} measure of this plan. {}", hint.trim()));
            }
        }
        Ok(())
    }
}

fn checked<T>(file: TomlFile, value: Spanned<T>, check: impl Fn(&T) -> Result<(), String>) -> Result<T> {
    check(value.get_ref()).map_err(|problem| file.error(value.span(), &problem))?;
    Ok(value.into_inner())
}

impl Measure {
    /// How a measure is treated when nobody has said.
    pub fn standard(name: &str, kind: MeasureKind) -> Self {
        Self {
            name: name.to_owned(),
            title: sentence_case(name),
            kind,
            statistics: vec![
                ExtraStatistic::Marginals,
                ExtraStatistic::Ceiling,
                ExtraStatistic::AlternativeAnnotator,
            ],
            figures: vec![ChartKind::Confusion, ChartKind::Shares],
            ..Self::default()
        }
    }

    pub fn has(&self, extra: ExtraStatistic) -> bool {
        self.statistics.contains(&extra)
    }

    /// Whether people rate the model's decision, so that the model's own side is always "agree".
    pub fn is_review(&self) -> bool {
        self.consensus == Consensus::Polarity
    }
}

/// When people count as agreeing on a rule.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgreementThreshold {
    /// The least share of its votes that one answer must have.
    pub agreement: f64,
    /// The fewest votes.
    pub votes: usize,
}

impl Default for AgreementThreshold {
    fn default() -> Self {
        Self { agreement: 1.0, votes: 2 }
    }
}

impl AgreementThreshold {
    pub fn in_words(&self) -> String {
        let who = if self.agreement < 1.0 {
            format!("at least {:.0}%", self.agreement * 100.0)
        } else {
            "all".to_owned()
        };
        format!(
            "A rule is settled if it has at least {} and {who} of them agree, and otherwise it is unsure.",
            counted(self.votes, "vote")
        )
    }

    fn check(&self) -> Result<(), String> {
        let is_sound = self.agreement > 0.5 && self.agreement <= 1.0 && self.votes > 0;
        is_sound
            .then_some(())
            .ok_or("[rules] needs an `agreement` above 0.5 and at most 1, and `votes` of 1 or more.".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_in_a_plan_is_given_with_its_line() {
        let cases = [
            ("resamples = 5", "line 2: resamples must be"),
            ("rules = { agreement = 0.5 }", "line 2: [rules] needs an `agreement` above"),
            ("epsilon = 2.0", "line 2: epsilon must be"),
            ("[[measures]]\nname = 'a'\nconsensus = 'mode'", "line 4: unknown variant `mode`"),
            ("[[measures]]\nname = 'a'\nfigure = []", "line 4: unknown field `figure`"),
            (
                "[[measures]]\nname = 'a'\n[[measures]]\nname = 'a'",
                "line 4: the measure \"a\" is in the plan twice",
            ),
            ("[[measures]]\nname = 'a'\nconsensus = 'polarity'", "line 2: the measure \"a\" needs `scores`"),
            (
                "[[measures]]\nname = 'a'\nstatistics = ['polarity']",
                "line 2: the measure \"a\" needs `consensus",
            ),
            (
                "[[clusters]]\nname = 'c'\ntitle = 'C'\nmeasures = ['a']",
                "line 2: \"a\" is not a closed measure",
            ),
        ];
        for (body, expected) in cases {
            let error =
                AnalysisPlan::parse("plan.toml", &format!("format = 1\n{body}")).unwrap_err().to_string();
            assert!(error.starts_with(&format!("plan.toml, {expected}")), "{error}");
        }
    }
}
