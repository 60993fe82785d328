//! How the results move under other rules for exclusion and for ties.

use serde::Serialize;
use tacit_base::parallel::in_parallel;
use tacit_forms::observations::{Rater, Standing};
use tacit_forms::plan::Consensus;
use tacit_stats::{CohenKappa, Label, Pairs, ScorePairs, Spearman, Statistic, consensus};

use super::assessment::consensus_of;
use super::comparison::set_strictness;
use super::panel::{ModelLabels, Panel};
use crate::analysis::{Assessment, Estimates, Metric};

/// One model's figures on one measure, with one rule changed.
#[derive(Clone, Debug, Serialize)]
pub struct Variation {
    pub source: String,
    pub measure: String,
    pub rule: Variant,
    pub raters: Option<usize>,
    pub compared: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    NoFailedCheck,
    OneFailedCheck,
    AllFinished,
    AllStarted,
    NoStraightLiners,
    NoFlagged,
    TiesLeftOut,
    TiesForModel,
    TiesAgainstModel,
    Plurality,
    DawidSkene,
}

impl Variant {
    pub(crate) const EXCLUSION: [Self; 6] = [
        Self::NoFailedCheck,
        Self::OneFailedCheck,
        Self::AllFinished,
        Self::AllStarted,
        Self::NoStraightLiners,
        Self::NoFlagged,
    ];
    pub(crate) const CONSENSUS: [Self; 5] =
        [Self::TiesLeftOut, Self::TiesForModel, Self::TiesAgainstModel, Self::Plurality, Self::DawidSkene];

    pub fn title(self) -> &'static str {
        match self {
            Self::NoFailedCheck => "No failed check",
            Self::OneFailedCheck => "Up to one failed check",
            Self::AllFinished => "All who finished",
            Self::AllStarted => "All who started",
            Self::NoStraightLiners => "Without straight-liners",
            Self::NoFlagged => "Without flagged",
            Self::TiesLeftOut => "Ties left out",
            Self::TiesForModel => "Ties for the model",
            Self::TiesAgainstModel => "Ties against the model",
            Self::Plurality => "Plurality",
            Self::DawidSkene => "Dawid-Skene",
        }
    }

    /// The rules on checks replace only the cohort's rule: an organiser's decision stands.
    fn includes(self, rater: &Rater, is_straight_liner: bool) -> bool {
        let by_checks = |allowed| match rater.standing {
            Standing::Included | Standing::FailedChecks => rater.failed_checks <= allowed,
            _ => rater.standing.is_included(),
        };
        match self {
            Self::NoFailedCheck => by_checks(0),
            Self::OneFailedCheck => by_checks(1),
            Self::AllFinished => rater.standing.has_finished(),
            Self::AllStarted => !rater.standing.has_left(),
            Self::NoFlagged => rater.standing.is_included() && !rater.is_flagged,
            _ => rater.standing.is_included() && !is_straight_liner,
        }
    }
}

/// `everyone` holds the votes of all raters, whatever their standing.
pub fn under_exclusion_rules(everyone: &Panel, raters: &[Rater], straight_liners: &[bool]) -> Vec<Variation> {
    // An unchanged figure would read as a check that was passed, where perhaps nothing was counted.
    let applies = |&rule: &Variant| rule != Variant::NoFlagged || has_flagged(raters);
    let under = |&rule: &Variant| {
        let mut variations = Vec::new();
        let kept: Vec<bool> =
            raters.iter().zip(straight_liners).map(|(rater, &flat)| rule.includes(rater, flat)).collect();
        let panel = everyone.only(|_, rater| kept[rater as usize]);
        let consensus = consensus_of(&panel, None);
        let raters = panel.raters();
        for model in &panel.items.models {
            let mut variation = vary(&panel, model, rule, raters, &consensus);
            if panel.scale.has_scores() {
                let pairs = ScorePairs::new(&model.scores(&panel.scale), &panel.first_votes());
                variation.estimates.set(Metric::Spearman, Spearman::new(&pairs).estimate());
            }
            variations.push(variation);
        }
        variations
    };
    in_parallel(&Vec::from_iter(Variant::EXCLUSION.into_iter().filter(applies)), under).concat()
}

/// Among the included.
pub fn has_flagged(raters: &[Rater]) -> bool {
    raters.iter().any(|rater| rater.is_flagged && rater.standing.is_included())
}

pub fn under_consensus_rules(assessment: &Assessment) -> Vec<Variation> {
    let panel = &assessment.panel;
    let models = panel.items.models.iter().filter(|model| model.own_scores.is_none());
    let cases = Vec::from_iter(models.flat_map(|model| Variant::CONSENSUS.map(|rule| (model, rule))));
    let variations = in_parallel(&cases, |&(model, rule)| {
        let consensus = consensus_under(rule, assessment, &model.labels)?;
        Some(vary(panel, model, rule, assessment.counts.raters, &consensus))
    });
    variations.into_iter().flatten().collect()
}

/// `None` where the rule is the measure's own, or does not apply to it.
fn consensus_under(
    rule: Variant,
    assessment: &Assessment,
    model: &[Option<Label>],
) -> Option<Vec<Option<Label>>> {
    let ratings = &assessment.panel.ratings;
    let own_rule = assessment.measure().consensus;
    let sides_with_model = match (rule, own_rule) {
        (Variant::Plurality, Consensus::DawidSkene | Consensus::Weighted) => {
            return Some(consensus::plurality(ratings));
        }
        (_, Consensus::DawidSkene | Consensus::Weighted) => return None,
        (Variant::DawidSkene, Consensus::Plurality) => {
            return Some(assessment.dawid_skene.as_ref()?.as_ref().ok()?.consensus.clone());
        }
        (Variant::TiesLeftOut, _) => None,
        (Variant::TiesForModel, _) => Some(true),
        (Variant::TiesAgainstModel, _) => Some(false),
        _ => return None,
    };

    let scores = assessment.panel.scale.scores();
    let poles = consensus::poles(&scores)?;
    let settle = |(item, &label): (usize, &Option<Label>)| {
        let tally = ratings.tally(item);
        let tied: Vec<Label> = match own_rule {
            _ if tally.total == 0 => return None,
            Consensus::Polarity if tally.mean_score(&scores).abs() <= consensus::EVEN => {
                vec![poles.0, poles.1]
            }
            Consensus::Plurality if label.is_none() => tally
                .counts
                .iter()
                .filter(|(_, count)| *count == tally.top_count())
                .map(|&(label, _)| label)
                .collect(),
            _ => return label,
        };
        let wanted = sides_with_model?;
        tied.iter().find(|&&label| (Some(label) == model[item]) == wanted).or(tied.first()).copied()
    };
    Some(assessment.consensus.iter().enumerate().map(settle).collect())
}

fn vary(
    panel: &Panel,
    model: &ModelLabels,
    rule: Variant,
    raters: Option<usize>,
    consensus: &[Option<Label>],
) -> Variation {
    let pairs = Pairs::new(panel.ratings.labels(), &model.labels, consensus);
    let mut estimates = Estimates::default();
    estimates.set(Metric::Mha, pairs.agreement().estimate());
    if !panel.scale.measure.is_review() {
        estimates.set(Metric::CohenKappa, CohenKappa(&pairs).estimate());
    }
    set_strictness(&mut estimates, panel, &pairs);
    let measure = panel.scale.measure.name.clone();
    Variation { source: model.name.clone(), measure, rule, raters, compared: pairs.compared(), estimates }
}

/// Fewer equal answers than this can be honest.
const FEWEST_ROWS: usize = 5;

/// For each rater, whether they gave one answer to every row of a measure that has a strict label.
pub fn straight_liners(panels: &[Panel], raters: usize) -> Vec<bool> {
    let mut flagged = vec![false; raters];
    for panel in panels.iter().filter(|panel| panel.scale.strict().is_some()) {
        let mut last = vec![None; raters];
        let mut varied = vec![false; raters];
        for vote in panel.ratings.all_votes() {
            let rater = vote.rater as usize;
            varied[rater] |= last[rater].replace(vote.label).is_some_and(|label| label != vote.label);
        }
        for (rater, rows) in panel.ratings.rater_totals().into_iter().enumerate() {
            flagged[rater] |= rows >= FEWEST_ROWS && !varied[rater];
        }
    }
    flagged
}
