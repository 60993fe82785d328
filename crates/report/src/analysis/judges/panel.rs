//! One criterion's votes, and the figures of its judges on the rows of a part.

use std::sync::Arc;

use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::judge::{ObservedJudge, ObservedJudges, Part};
use tacit_forms::observations::Observations;
use tacit_items::item_table::{LABEL_TAG, SCORE_TAG};
use tacit_stats::{ENOUGH_CLUSTERS, Undefined};

use super::{JudgeRanking, JudgeReview, RankedJudge, rows};
use crate::analysis::agreement::differences;
use crate::analysis::agreement::panel::{AnalysisSettings, ModelLabels, Panel, PanelItems};
use crate::analysis::agreement::ranking::best_first;
use crate::analysis::{Assessment, Metric};

/// The included votes on one criterion, with the answers of its judges and columns.
pub struct JudgedPanel<'a> {
    panel: Panel,
    observations: &'a Observations,
    judges: &'a ObservedJudges,
    /// For each of the panel's items, its index among the observed ones.
    indices: Vec<usize>,
    settings: AnalysisSettings,
}

impl<'a> JudgedPanel<'a> {
    pub fn new(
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

    pub fn judge(&self, name: &str) -> Option<&'a ObservedJudge> {
        self.judges.find(&self.panel.scale.measure.name, name)
    }

    /// Of one judge or two, of which one may be a column.
    pub fn review(&self, names: &[&str], part: Part) -> Result<JudgeReview> {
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
    pub(super) fn rank_all(&self, judges: &[&ObservedJudge], part: Part) -> Option<JudgeRanking> {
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

    pub(super) fn lack_of_verdicts(&self, ObservedJudge { name, .. }: &ObservedJudge) -> Option<String> {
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
