//! Users' own judges beside a table's columns, all on the same rows of one part.
//!
//! They stand apart from the study's other figures, which are of every rated row: a judge was tuned on the working
//! part, and what it makes of the hidden part is not for every reader of a report to see.

mod rows;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::judge::{HiddenUse, JudgeRecipe, ObservedJudge, ObservedJudges, Part};
use tacit_forms::observations::Observations;
use tacit_items::item_table::{LABEL_TAG, SCORE_TAG};
use tacit_stats::{ENOUGH_CLUSTERS, Undefined};

pub use self::rows::{ReviewedRow, RowOutcome, RowVerdict};
use super::agreement::differences;
use super::agreement::panel::{AnalysisSettings, ModelLabels, Panel, PanelItems};
use super::agreement::ranking::best_first;
use super::{Assessment, Estimates, Metric, ModelDifference, Reading};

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

/// The included votes on one criterion, with the answers of its judges and columns.
pub(super) struct JudgedPanel<'a> {
    panel: Panel,
    observations: &'a Observations,
    judges: &'a ObservedJudges,
    /// For each of the panel's items, its index among the observed ones.
    indices: Vec<usize>,
    settings: AnalysisSettings,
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

impl<'a> JudgedPanel<'a> {
    pub(super) fn new(
        panel: Panel,
        (observations, judges): (&'a Observations, &'a ObservedJudges),
        settings: AnalysisSettings,
    ) -> Self {
        let is_own = |&index: &usize| {
            let item = &observations.items[index];
            item.measure == panel.scale.measure.name && item.source == panel.source
        };
        let indices = (0..observations.items.len()).filter(is_own).collect();
        Self { panel, observations, judges, indices, settings }
    }

    pub(super) fn judge(&self, name: &str) -> Option<&'a ObservedJudge> {
        self.judges.find(&self.panel.scale.measure.name, name)
    }

    /// Of one judge or two, of which one may be a column.
    pub(super) fn review(&self, names: &[&str], part: Part) -> Result<JudgeReview> {
        let is_known = |name: &str| self.judge(name).is_some() || self.columns().any(|own| own == name);
        if let Some(unknown) = names.iter().find(|name| !is_known(name)) {
            let judges = self.judges.versions.iter().map(|judge| judge.name.as_str());
            let known = judges.filter(|name| is_known(name)).chain(self.columns());
            return Err(Error::invalid(format!(
                "no judge or column `{unknown:.80}` answers the criterion `{}`.{}",
                self.panel.scale.measure.name,
                names::nearest(unknown, known)
            )));
        }

        // One judge's figures mean more beside the table's.
        let beside = self.columns().filter(|_| names.len() == 1);
        let assessment = self.assess(&Vec::from_iter(names.iter().copied().chain(beside)), part);
        let Some(assessment) = assessment else {
            if part == Part::Hidden && self.judges.hidden_contexts.is_empty() {
                return Err(Error::invalid("no context of this study is in the hidden part."));
            }
            return Err(Error::invalid(format!(
                "no rated row of the {} part has a verdict of {}. Once people have rated some, run the judge again.",
                part.name(),
                names.join(" and of ")
            )));
        };

        let mut figures = self.ranking(&assessment, part);
        let judges = names.iter().filter_map(|name| self.judge(name));
        figures.warnings.extend(judges.filter_map(|judge| self.lack_of_verdicts(judge)));
        Ok(JudgeReview {
            figures,
            difference: (names.len() == 2)
                .then(|| differences::difference([(&assessment, 1), (&assessment, 0)], self.settings)),
            listed_rows: match part {
                Part::Working => rows::list(&assessment, names.len()),
                Part::Hidden => Vec::new(),
            },
        })
    }

    /// One that has hardly begun would leave the others only its own few rows, and one that mostly fails could lead by luck.
    fn rank_all(&self, judges: &[&ObservedJudge], part: Part) -> Option<JudgeRanking> {
        let asked = |name: &str| self.rated(part).filter(|&item| self.was_asked(name, item)).count();
        let verdicts = |name: &str| self.rated(part).filter(|&item| self.has_verdict(name, item)).count();
        let names = || judges.iter().map(|judge| judge.name.as_str());
        let most = names().map(asked).max().filter(|&most| most > 0)?;
        let (ranked, behind): (Vec<&str>, Vec<&str>) =
            names().chain(self.columns()).partition(|name| 2 * verdicts(name) >= most);

        // With nobody else to rank, their failures are still worth seeing.
        let has_others = !ranked.is_empty();
        let assessment = self.assess(if has_others { &ranked } else { &behind }, part)?;
        let mut ranking = self.ranking(&assessment, part);
        if has_others && !behind.is_empty() {
            ranking.warnings.push(format!("Too few rows have a verdict to rank {}.", listed(behind)));
        }
        Some(ranking)
    }

    /// With the `models` in this order, on the rows that all were asked about. `None` if there are none.
    fn assess(&self, models: &[&str], part: Part) -> Option<Assessment> {
        let mut is_shared = vec![false; self.indices.len()];
        for item in self.rated(part) {
            is_shared[item] = models.iter().all(|name| self.was_asked(name, item));
        }
        let all = &self.panel.items.models;
        let find = |name: &&str| all.iter().find(|model| model.name == *name).cloned();
        let models: Vec<ModelLabels> = models.iter().map(find).collect::<Option<_>>()?;
        let items = Arc::new(PanelItems { models, ..PanelItems::clone(&self.panel.items) });
        let panel = Panel { items, ..self.panel.only(|item, _| is_shared[item]) };
        is_shared.contains(&true).then(|| Assessment::compute(panel, self.settings))
    }

    fn ranking(&self, assessment: &Assessment, part: Part) -> JudgeRanking {
        let Assessment { panel, models, counts, .. } = assessment;
        let readings = panel.scale.readings();
        let order = self.best_first(assessment);

        let entry = |&place: &usize| {
            let model = &models[place];
            let judge = self.judge(&model.model);
            let mut estimates = model.estimates.clone();
            if judge.is_some_and(|judge| judge.recipe.reading.own_scale) {
                for error in [Metric::Mae, Metric::Rmse] {
                    estimates.set(error, Err(Undefined::AnotherScale));
                }
            }
            if let Some(judge) = judge.filter(|judge| !judge.same_in_both_orders.is_empty()) {
                let rated = (0..self.indices.len()).filter(|&item| panel.is_rated(item));
                let orders = rated.filter_map(|item| judge.same_in_both_orders.get(&self.indices[item]));
                let share = tacit_stats::mean(orders.map(|&is_same| f64::from(is_same)));
                estimates.set(Metric::OrderConsistency, share.or(Err(Undefined::NoData)));
            }
            RankedJudge {
                name: model.model.clone(),
                is_column: judge.is_none(),
                compared: model.items(readings[0]),
                failures: model.failures,
                estimates,
                against_best: (place != order[0]).then(|| {
                    differences::difference([(assessment, place), (assessment, order[0])], self.settings)
                }),
            }
        };
        let ranking = Vec::from_iter(order.iter().map(entry));

        let failed = ranking.iter().filter(|it| it.failures > 0);
        let mut warnings = Vec::from_iter(failed.map(|RankedJudge { name, failures, .. }| {
            let rows = counted(*failures, "row");
            format!(
                "{name} gave no verdict on {rows} of the {} part. Its figures rest on the others, which may be easier.",
                part.name()
            )
        }));
        if counts.clusters < ENOUGH_CLUSTERS {
            let contexts = counted(counts.clusters, "context");
            warnings.push(format!(
                "The judges' intervals for “{}” on the {} part rest on {contexts}, and are rough.",
                panel.scale.measure.title,
                part.name()
            ));
        }
        JudgeRanking {
            criterion: panel.scale.measure.name.clone(),
            title: panel.scale.measure.title.clone(),
            part,
            rows: counts.items,
            contexts: counts.clusters,
            reading: readings[0],
            ranking,
            warnings,
        }
    }

    /// By the paired difference from the one that answered most, so that nobody gains by failing on hard rows.
    fn best_first(&self, assessment: &Assessment) -> Vec<usize> {
        let (models, readings) = (&assessment.models, assessment.panel.scale.readings());
        let mut order = Vec::from_iter(0..models.len());
        order.sort_by(|&a, &b| {
            best_first(&models[a].estimates, &models[b].estimates, readings.iter().copied())
        });

        let reading = readings[0];
        let scored = order
            .iter()
            .copied()
            .filter(|&place| models[place].estimates.value(reading.headline()).is_some());
        let Some(fullest) = scored.rev().max_by_key(|&place| models[place].items(reading)) else {
            return order;
        };
        let settings = AnalysisSettings { resamples: 0, ..self.settings };
        let lead = |place: usize| {
            let difference = differences::difference([(assessment, place), (assessment, fullest)], settings);
            difference.estimates.value(reading.difference()).unwrap_or(f64::MIN)
        };
        let leads = Vec::from_iter((0..models.len()).map(lead));
        order.sort_by(|&a, &b| leads[b].total_cmp(&leads[a]));
        order
    }

    fn lack_of_verdicts(&self, ObservedJudge { name, .. }: &ObservedJudge) -> Option<String> {
        let lacking = self.rated(Part::Working).filter(|&item| !self.was_asked(name, item)).count();
        (lacking > 0).then(|| {
            format!(
                "{name} has not been asked about {} of the {} in the working part, as they now read. Run it again.",
                grouped(lacking),
                counted(self.rated(Part::Working).count(), "rated row")
            )
        })
    }

    fn columns(&self) -> impl Iterator<Item = &str> {
        let names = self.panel.items.models.iter().map(|model| model.name.as_str());
        names.filter(|name| self.judge(name).is_none())
    }

    fn rated(&self, part: Part) -> impl Iterator<Item = usize> {
        let is_inside =
            move |item: usize| self.judges.part_of(self.panel.items.clusters[item] as usize) == part;
        let is_current = |item: usize| !self.judges.earlier_items.contains(&self.indices[item]);
        (0..self.indices.len())
            .filter(move |&item| self.panel.is_rated(item) && is_inside(item) && is_current(item))
    }

    fn has_verdict(&self, name: &str, item: usize) -> bool {
        let tags = &self.observations.items[self.indices[item]].tags;
        [LABEL_TAG, SCORE_TAG]
            .iter()
            .any(|kind| tags.get(&format!("{kind}{name}")).is_some_and(|it| !it.is_empty()))
    }

    /// A column was asked about every row.
    fn was_asked(&self, name: &str, item: usize) -> bool {
        let tags = &self.observations.items[self.indices[item]].tags;
        self.judge(name).is_none()
            || [LABEL_TAG, SCORE_TAG].iter().any(|kind| tags.contains_key(&format!("{kind}{name}")))
    }
}
