//! Users' own judges beside a table's columns, all on the same rows of one part.
//!
//! They stand apart from the study's other figures, which are of every rated row: a judge was tuned on the working
//! part, and what it makes of the hidden part is not for every reader of a report to see.

mod panel;
mod rows;
#[cfg(test)]
mod tests;

use serde::Serialize;
use tacit_base::text::words::{counted, listed};
use tacit_forms::judge::{HiddenUse, JudgeRecipe, ObservedJudge, ObservedJudges, Part};

pub(super) use self::panel::JudgedPanel;
pub use self::rows::{ReviewedRow, RowOutcome, RowVerdict};
use super::{Estimates, Metric, ModelDifference, Reading};

/// Of a version's digest, enough to tell it from any other in a paper.
const DIGEST_CHARS: usize = 12;

/// What a report says of a study's judges.
#[derive(Clone, Debug, Default, Serialize)]
pub struct JudgeResults {
    /// For each criterion, that of the working part, and that of the hidden part if a judge shows it.
    pub rankings: Vec<JudgeRanking>,
    pub hidden_use: HiddenUse,
    /// The judges that lack verdicts, or no longer fit the study.
    pub warnings: Vec<String>,
    #[serde(skip)]
    versions: Vec<(String, JudgeRecipe)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct JudgeRanking {
    pub criterion: String,
    #[serde(skip)]
    pub title: String,
    pub part: Part,
    /// The rated rows of the part that each of the judges was asked about.
    pub rows: usize,
    pub contexts: usize,
    #[serde(skip)]
    pub reading: Reading,
    /// Best first.
    pub ranking: Vec<RankedJudge>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RankedJudge {
    pub name: String,
    /// It is one of the table's own.
    pub is_column: bool,
    /// The rows behind its headline figure.
    pub compared: usize,
    pub failures: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
    /// Its figures minus the best one's.
    pub against_best: Option<ModelDifference>,
}

/// One judge against people, or one against another.
#[derive(Clone, Debug, Serialize)]
pub struct JudgeReview {
    #[serde(flatten)]
    pub figures: JudgeRanking,
    /// Of two, the later's figures minus the earlier's.
    pub difference: Option<ModelDifference>,
    /// By outcome, and the gravest first. None of the hidden part.
    pub listed_rows: Vec<ReviewedRow>,
}

impl JudgeResults {
    pub(super) fn compute(judges: &ObservedJudges, is_sampled: bool, panels: &[JudgedPanel]) -> Self {
        let mut results = Self { hidden_use: judges.hidden_use, ..Self::default() };
        for judge in &judges.versions {
            results.versions.push((judge.name.clone(), judge.recipe.clone()));
            results.warnings.extend(caveat(judge, is_sampled));
        }
        results.warnings.extend((judges.rows_no_longer_hidden > 0).then(|| {
            format!(
                "A later version of the study joined contexts of both parts, which moved {} from the hidden part to the \
                 working part for good.",
                counted(judges.rows_no_longer_hidden, "row")
            )
        }));
        for panel in panels {
            let own = judges.versions.iter().filter(|judge| panel.judge(&judge.name).is_some());
            let own = Vec::from_iter(own);
            results.warnings.extend(own.iter().filter_map(|judge| panel.lack_of_verdicts(judge)));
            results.rankings.extend(panel.rank_all(&own, Part::Working));
            let shown = Vec::from_iter(own.into_iter().filter(|judge| judge.shows_hidden));
            results.rankings.extend(panel.rank_all(&shown, Part::Hidden));
        }
        results
    }

    /// Who leads in each ranking, and how often the hidden part was used.
    pub fn findings(&self) -> Vec<String> {
        self.rankings.iter().filter_map(JudgeRanking::finding).chain([self.hidden_use.in_words()]).collect()
    }

    /// With those of the rankings.
    pub fn all_warnings(&self) -> Vec<String> {
        self.warnings.iter().chain(self.rankings.iter().flat_map(|it| &it.warnings)).cloned().collect()
    }

    /// For the methods paragraph.
    pub fn method(&self) -> String {
        let described = self.versions.iter().map(|(name, recipe)| {
            let temperature = recipe.sampling.temperature.unwrap_or(0.0);
            let effort =
                recipe.sampling.reasoning_effort.map(|it| format!(", reasoning effort {}", it.name()));
            let (model, digest) = (&recipe.model, recipe.digest());
            format!(
                "{name} ({model}, temperature {temperature}{}, version {digest:.DIGEST_CHARS$})",
                effort.unwrap_or_default()
            )
        });
        let run = match self.versions.len() {
            0 => "Prompts were tried as judges, and later deleted.".to_owned(),
            _ => format!("Prompts were run as judges, one row to a call: {}.", listed(described)),
        };
        let mut entries = self.rankings.iter().flat_map(|it| &it.ranking);
        let pairs = if entries.any(|it| it.estimates.get(Metric::OrderConsistency).is_some()) {
            " Each pair was put to them in both orders, and two verdicts that differed counted as a tie where the \
             study has one."
        } else {
            ""
        };
        format!(
            "{run}{pairs} Each context was assigned by lot either to a working part, on which judges were developed, \
             or to a hidden part. {}",
            self.hidden_use.in_words()
        )
    }
}

fn caveat(judge: &ObservedJudge, is_sampled: bool) -> Option<String> {
    let name = &judge.name;
    match &judge.misfit {
        Some(why) => Some(format!("The judge {name} no longer fits the study: {why}")),
        None if judge.has_outdated_labels => Some(format!(
            "The table has changed since {name} labelled it, and an estimate uses the earlier labels. Have it label \
             the table again, which asks only about changed rows."
        )),
        None => (is_sampled && judge.shows_hidden).then(|| {
            format!(
                "The estimate uses {name}. If its prompt was tuned on rated rows, the estimate's intervals are a \
                 little too narrow."
            )
        }),
    }
}

impl JudgeRanking {
    /// The rows that the figures are of.
    pub fn basis(&self) -> String {
        let (rows, contexts) = (counted(self.rows, "rated row"), counted(self.contexts, "context"));
        format!("{rows} of the {} part, in {contexts}", self.part.name())
    }

    fn finding(&self) -> Option<String> {
        let (best, metric) = (self.ranking.first()?, self.reading.headline());
        let (name, figure) = (&best.name, best.estimates.show(metric)?);
        let who = if self.ranking.len() == 1 { "has" } else { "leads the judges, with" };
        let failed =
            (best.failures > 0).then(|| format!(" It gave no verdict on {}.", counted(best.failures, "row")));
        let (basis, failed) = (self.basis(), failed.unwrap_or_default());
        Some(format!("On {basis}, {name} {who} {} {figure} for “{}”.{failed}", metric.title(), self.title))
    }
}

impl JudgeReview {
    /// What the paired difference shows, in a sentence.
    pub fn conclusion(&self) -> Option<String> {
        let ModelDifference { first: later, second: earlier, estimates, shared, .. } =
            self.difference.as_ref()?;
        let metric = self.figures.reading.difference();
        let Some(figure) = estimates.show(metric) else {
            return Some(format!("These rows give no difference between {later} and {earlier}."));
        };
        let outcome = match estimates.direction(metric) {
            Some(std::cmp::Ordering::Greater) => format!("{later} is closer to people than {earlier}."),
            Some(std::cmp::Ordering::Less) => format!("{later} is further from people than {earlier}."),
            _ => format!("These rows do not tell {later} from {earlier}."),
        };
        Some(format!(
            "{outcome} {}, {later} minus {earlier}: {figure}, on {}.",
            metric.title(),
            counted(*shared, "shared row")
        ))
    }

    pub fn with(&self, outcome: RowOutcome) -> impl Iterator<Item = &ReviewedRow> {
        self.listed_rows.iter().filter(move |row| row.outcome == outcome)
    }
}
