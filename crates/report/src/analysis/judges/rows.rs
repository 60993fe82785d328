//! The rows on which a judge differs from people, or from an earlier judge.

use serde::Serialize;
use tacit_stats::mean;

use crate::analysis::agreement::panel::{ModelLabels, Panel};
use crate::analysis::{Assessment, Reading};

/// A slider has no steps, so people's scores are taken to span this many.
const STEPS_OF_A_RANGE: f64 = 5.0;
/// For floating point, in steps.
const SLACK: f64 = 1e-9;

#[derive(Clone, Debug, Serialize)]
pub struct ReviewedRow {
    pub id: String,
    pub outcome: RowOutcome,
    /// Empty if the row has none but itself.
    pub context: String,
    pub text: String,
    /// Their consensus, or their mean score. Empty for a tie.
    pub people: String,
    /// Each answer that people gave, with its votes.
    pub votes: Vec<(String, usize)>,
    /// In the order in which the judges were named.
    pub verdicts: Vec<RowVerdict>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RowVerdict {
    pub judge: String,
    /// `None` is a failure.
    pub verdict: Option<String>,
    /// The raw reply, or for a pair one for each order. The analysis leaves it empty.
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowOutcome {
    /// The later judge has people's label and the earlier had not, or it is at least half a step nearer their mean.
    Mended,
    Broken,
    /// Neither of those, and the last judge lacks people's label, or is a step or more from their mean.
    Wrong,
    /// A judge gave no verdict.
    Failed,
}

impl RowOutcome {
    /// Those that a review of so many `judges` can have.
    pub fn all(judges: usize) -> &'static [Self] {
        let all = &[Self::Mended, Self::Broken, Self::Wrong, Self::Failed];
        if judges == 1 { &all[2..] } else { all }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Mended => "Mended",
            Self::Broken => "Broken",
            Self::Wrong => "Unlike people",
            Self::Failed => "No verdict",
        }
    }
}

impl ReviewedRow {
    /// Such as "correct (3 correct, 1 incorrect)".
    pub fn people_in_words(&self) -> String {
        let votes = Vec::from_iter(self.votes.iter().map(|(answer, count)| format!("{count} × {answer}")));
        format!("{} ({})", if self.people.is_empty() { "tied" } else { &self.people }, votes.join(", "))
    }
}

/// For the first one or two of the assessment's models.
pub(super) fn list(assessment: &Assessment, judges: usize) -> Vec<ReviewedRow> {
    let panel = &assessment.panel;
    let models = &panel.items.models[..judges];
    let errors = Vec::from_iter(models.iter().map(|model| errors(assessment, model)));

    let outcome = |item: usize| {
        if models.iter().any(|model| model.answer(&panel.scale, item).is_empty()) {
            return Some((RowOutcome::Failed, 0.0));
        }
        let (first, last) = (errors[0][item]?, errors[judges - 1][item]?);
        match first - last {
            gain if gain >= 0.5 - SLACK => Some((RowOutcome::Mended, gain)),
            gain if gain <= SLACK - 0.5 => Some((RowOutcome::Broken, -gain)),
            _ => (last >= 1.0 - SLACK).then_some((RowOutcome::Wrong, last)),
        }
    };
    let rated = (0..panel.ratings.items()).filter(|&item| panel.is_rated(item));
    let mut listed = Vec::from_iter(rated.filter_map(|item| Some((outcome(item)?, item))));
    listed.sort_by(|((one, a), _), ((other, b), _)| one.cmp(other).then(b.total_cmp(a)));
    listed.into_iter().map(|((outcome, _), item)| row(assessment, models, item, outcome)).collect()
}

/// By item, how many steps the model is from people. Another label is one step.
fn errors(Assessment { panel, consensus, .. }: &Assessment, model: &ModelLabels) -> Vec<Option<f64>> {
    if panel.scale.readings()[0] == Reading::Labels {
        let error = |(own, theirs): (&Option<_>, &Option<_>)| Some(f64::from((*own)? != (*theirs)?));
        return model.labels.iter().zip(consensus).map(error).collect();
    }

    let people = Vec::from_iter((0..panel.ratings.items()).map(|item| panel.ratings.mean_score(item)));
    let mut scores = model.scores(&panel.scale).into_owned();
    if model.own_scores.is_some() && panel.scale.has_labels() {
        rescale(&mut scores, &people);
    }
    let step = step(panel);
    scores.iter().zip(people).map(|(own, theirs)| Some(((*own)? - theirs?).abs() / step)).collect()
}

/// Gives scores on a scale of their own the mean and the spread of people's.
fn rescale(scores: &mut [Option<f64>], people: &[Option<f64>]) {
    let both =
        Vec::from_iter(scores.iter().zip(people).filter_map(|(own, theirs)| Some([(*own)?, (*theirs)?])));
    let [(own_mean, own_spread), (their_mean, their_spread)] = [0, 1].map(|side| {
        let centre = mean(both.iter().map(|pair| pair[side])).unwrap_or(0.0);
        (centre, mean(both.iter().map(|pair| (pair[side] - centre).powi(2))).unwrap_or(0.0).sqrt())
    });
    let factor = if own_spread > 0.0 { their_spread / own_spread } else { 0.0 };
    scores.iter_mut().flatten().for_each(|score| *score = their_mean + (*score - own_mean) * factor);
}

fn step(panel: &Panel) -> f64 {
    let gaps = panel.scale.values.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let step = gaps.reduce(f64::min).unwrap_or_else(|| {
        let end = |pick: fn(f64, f64) -> f64| panel.ratings.all_scores().reduce(pick).unwrap_or(0.0);
        (end(f64::max) - end(f64::min)) / STEPS_OF_A_RANGE
    });
    if step > 0.0 { step } else { 1.0 }
}

fn row(assessment: &Assessment, models: &[ModelLabels], item: usize, outcome: RowOutcome) -> ReviewedRow {
    let Panel { scale, items, ratings, .. } = &assessment.panel;
    let answers: Vec<String> = if scale.has_labels() {
        let mut labels = Vec::from_iter(ratings.votes(item).iter().map(|vote| vote.label));
        labels.sort_unstable();
        labels.into_iter().map(|label| scale.code(label).to_owned()).collect()
    } else {
        let mut scores = Vec::from_iter(ratings.scores(item));
        scores.sort_by(f64::total_cmp);
        scores.iter().map(f64::to_string).collect()
    };
    let people = match scale.readings()[0] {
        Reading::Labels => assessment.consensus[item].map(|label| scale.code(label).to_owned()),
        Reading::Scores => ratings.mean_score(item).map(|mean| format!("{mean:.2}")),
    };
    let verdict = |model: &ModelLabels| RowVerdict {
        judge: model.name.clone(),
        verdict: Some(model.answer(scale, item)).filter(|answer| !answer.is_empty()),
        reasons: Vec::new(),
    };

    let (id, context) = (&items.ids[item], items.context(item));
    ReviewedRow {
        id: id.clone(),
        outcome,
        context: if context == id || context == items.text(item) { "" } else { context }.to_owned(),
        text: items.text(item).to_owned(),
        people: people.unwrap_or_default(),
        votes: answers.chunk_by(|a, b| a == b).map(|same| (same[0].clone(), same.len())).collect(),
        verdicts: models.iter().map(verdict).collect(),
    }
}
