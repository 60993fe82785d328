//! What a report says in a model's favour, and how much of its margin each such finding can lose.

use serde::Serialize;
use tacit_stats::{Difference, HeldOut, HeldOutScores, Label, ScorePairs, Spearman, Statistic, share};

use crate::analysis::agreement::panel::{ModelLabels, Panel};
use crate::analysis::ranking::RankedModel;
use crate::analysis::{Assessment, Estimates, Metric, ModelDifference, Pairing, Reading, ranking};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    BeatsBaseline,
    Correlates,
    AboveCeiling,
    NotBelowCeiling,
    AheadOfRunnerUp,
}

/// A finding that the report might make of one model, whether or not the data bear it out.
pub struct Claim<'a> {
    pub finding: Finding,
    pub reading: Reading,
    pub assessment: &'a Assessment,
    pub model: &'a ModelLabels,
    pub runner_up: Option<&'a str>,
    /// As reported, with its interval.
    pub margin: f64,
    pub interval: Option<(f64, f64)>,
    /// Its scores are not answers that a person could give.
    pub has_own_scale: bool,
    /// The runner-up, if the same votes judge it.
    rival: Option<&'a ModelLabels>,
    is_paired_by_items: bool,
}

/// Those of the best `models` on one measure, the leader's first.
pub fn of_measure<'a>(
    same_measure: &'a [Assessment],
    differences: &[ModelDifference],
    models: usize,
) -> Vec<Claim<'a>> {
    let mut claims = Vec::new();
    for &reading in same_measure.iter().take(1).flat_map(|first| first.panel.scale.readings()) {
        let mut ranked = ranking::by_reading(same_measure, reading);
        ranked.retain(|(_, model)| model.estimates.value(reading.headline()).is_some());

        for (place, &own) in ranked.iter().enumerate().take(models) {
            claims.extend(against_chance(own, reading));
            claims.extend(against_ceiling(own, reading));
            if let (0, Some(&second)) = (place, ranked.get(1)) {
                claims.extend(against_runner_up([own, second], reading, differences));
            }
        }
    }
    claims
}

fn against_chance(own: RankedModel<'_>, reading: Reading) -> Option<Claim<'_>> {
    let (finding, metric) = reading
        .either((Finding::BeatsBaseline, Metric::MhaOverBaseline), (Finding::Correlates, Metric::Spearman));
    Claim::new(finding, own, reading, (&own.1.estimates, metric))
}

fn against_ceiling(own: RankedModel<'_>, reading: Reading) -> Option<Claim<'_>> {
    let is_above = own.1.estimates.interval(reading.gap()).is_some_and(|interval| interval.low > 0.0);
    let finding = if is_above { Finding::AboveCeiling } else { Finding::NotBelowCeiling };
    Claim::new(finding, own, reading, (&own.1.estimates, reading.gap()))
}

fn against_runner_up<'a>(
    [own, second]: [RankedModel<'a>; 2],
    reading: Reading,
    differences: &[ModelDifference],
) -> Option<Claim<'a>> {
    let names = [&own.1.model, &second.1.model];
    let found = differences.iter().find(|it| {
        it.measure == own.0.measure().name && names.contains(&&it.first) && names.contains(&&it.second)
    })?;

    let mut claim =
        Claim::new(Finding::AheadOfRunnerUp, own, reading, (&found.estimates, reading.difference()))?;
    if found.first != own.1.model {
        claim.margin = -claim.margin;
        claim.interval = claim.interval.map(|(low, high)| (-high, -low));
    }
    claim.runner_up = Some(&second.1.model);
    claim.rival = labels_of(second).filter(|_| std::ptr::eq(own.0, second.0));
    claim.is_paired_by_items = found.paired_by == Pairing::Items;
    Some(claim)
}

fn labels_of((assessment, model): RankedModel<'_>) -> Option<&ModelLabels> {
    assessment.panel.items.models.iter().find(|it| it.name == model.model)
}

impl<'a> Claim<'a> {
    fn new(
        finding: Finding,
        own: RankedModel<'a>,
        reading: Reading,
        (estimates, metric): (&Estimates, Metric),
    ) -> Option<Self> {
        let model = labels_of(own)?;
        Some(Self {
            finding,
            reading,
            assessment: own.0,
            model,
            runner_up: None,
            margin: estimates.value(metric)?,
            interval: estimates.interval(metric).map(|it| (it.low, it.high)),
            has_own_scale: model.own_scores.is_some() || (reading == Reading::Scores && own.1.is_off_scale),
            rival: None,
            is_paired_by_items: false,
        })
    }

    /// How far the margin may fall, taking its interval along, before the finding goes. `None` if the report does
    /// not make it.
    pub fn slack(&self) -> Option<f64> {
        let (low, high) = self.interval?;
        match self.finding {
            Finding::NotBelowCeiling => (high >= 0.0).then_some(high),
            _ => (low > 0.0).then_some(low),
        }
    }

    /// The margin on other votes for the same items. A runner-up with items of its own is left out of it.
    pub fn margin_on(&self, panel: &Panel, consensus: &[Option<Label>]) -> Option<f64> {
        match self.finding {
            Finding::BeatsBaseline => lead_over_baseline(panel, &self.model.labels, consensus),
            Finding::AboveCeiling | Finding::NotBelowCeiling => self.ceiling_gap(panel),
            Finding::Correlates | Finding::AheadOfRunnerUp => {
                let own = self.headline(panel, consensus, self.model, self.rival)?;
                let Some(rival) = self.rival else { return Some(own) };
                Some(own - self.headline(panel, consensus, rival, Some(self.model))?)
            }
        }
    }

    /// Of `model`, on the items that it shares with `other` if the two are paired so.
    fn headline(
        &self,
        panel: &Panel,
        consensus: &[Option<Label>],
        model: &ModelLabels,
        other: Option<&ModelLabels>,
    ) -> Option<f64> {
        let other = other.filter(|_| self.is_paired_by_items);
        if self.reading == Reading::Labels {
            let labels = where_both(&model.labels, other.map(|other| &other.labels[..]));
            return agreement(&labels, consensus);
        }
        let theirs = other.map(|other| other.scores(&panel.scale));
        let scores = where_both(&model.scores(&panel.scale), theirs.as_deref());
        Spearman::new(&ScorePairs::new(&scores, &panel.first_votes())).estimate().ok()
    }

    fn ceiling_gap(&self, panel: &Panel) -> Option<f64> {
        if self.reading == Reading::Labels {
            let (votes, labels) = (panel.reliability_votes(), &self.model.labels);
            let people = HeldOut::people(&votes, |item| labels[item].is_some());
            return Difference(HeldOut::model(&votes, labels), people).estimate().ok();
        }
        let (votes, scores) = (panel.first_votes(), self.model.scores(&panel.scale));
        let people = HeldOutScores::people(&votes, |item| scores[item].is_some());
        Difference(HeldOutScores::model(&votes, &scores), people).estimate().ok()
    }
}

fn where_both<T: Copy>(own: &[Option<T>], other: Option<&[Option<T>]>) -> Vec<Option<T>> {
    let Some(other) = other else { return own.to_vec() };
    own.iter().zip(other).map(|(&own, &other)| other.and(own)).collect()
}

fn compared(model: &[Option<Label>], consensus: &[Option<Label>]) -> impl Iterator<Item = (Label, Label)> {
    model.iter().zip(consensus).filter_map(|(model, people)| model.zip(*people))
}

fn agreement(model: &[Option<Label>], consensus: &[Option<Label>]) -> Option<f64> {
    let matches = compared(model, consensus).filter(|(model, people)| model == people).count();
    share(matches, compared(model, consensus).count()).ok()
}

/// Without a confusion matrix, which for sets of labels is too large to make again and again.
fn lead_over_baseline(panel: &Panel, model: &[Option<Label>], consensus: &[Option<Label>]) -> Option<f64> {
    let mut totals = vec![0; panel.ratings.labels()];
    for (_, people) in compared(model, consensus) {
        *totals.get_mut(usize::from(people))? += 1;
    }
    Some(agreement(model, consensus)? - share(*totals.iter().max()?, totals.iter().sum()).ok()?)
}

impl Finding {
    /// To follow a model's name.
    pub fn in_words(self, runner_up: Option<&str>) -> String {
        match self {
            Self::BeatsBaseline => "beats a constant answer".to_owned(),
            Self::Correlates => "correlates with people".to_owned(),
            Self::AboveCeiling => "is above the human ceiling".to_owned(),
            Self::NotBelowCeiling => "is not clearly below the human ceiling".to_owned(),
            Self::AheadOfRunnerUp => format!("is ahead of {}", runner_up.unwrap_or("the next model")),
        }
    }
}
