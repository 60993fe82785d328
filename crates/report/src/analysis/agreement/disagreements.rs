//! The items on which people most clearly reject a model's answer.

use std::cmp::Ordering;

use serde::Serialize;
use tacit_stats::{Label, extremes};

use super::panel::ModelLabels;
use super::scale::Reading;
use crate::analysis::Assessment;

#[derive(Clone, Debug, Serialize)]
pub struct Disagreement {
    pub source: String,
    pub measure: String,
    pub item: String,
    pub text: String,
    pub context: String,
    pub model_answer: String,
    /// Empty for an item on a scale that has none.
    pub consensus: String,
    pub votes: u32,
    pub votes_for_model: u32,
    pub votes_for_consensus: u32,
    /// On a scale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub people_mean: Option<f64>,
    /// From the model's score, which is first stretched over people's scale if it has another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
    /// From 0 to 1.
    #[serde(skip)]
    pub sharpness: f64,
}

const LISTED: usize = 20;

struct Candidate<'a> {
    sharpness: f64,
    distance: Option<f64>,
    item: usize,
    assessment: &'a Assessment,
    model: &'a ModelLabels,
}

pub fn sharpest(assessments: &[Assessment]) -> Vec<Disagreement> {
    let mut found = Vec::new();
    for assessment in assessments {
        for (model, comparison) in assessment.panel.items.models.iter().zip(&assessment.models) {
            let mut own = if assessment.panel.scale.is_read_as(Reading::Labels) {
                by_votes(assessment, model).collect()
            } else {
                by_distance(assessment, model, comparison.is_off_scale)
            };
            if own.len() > LISTED {
                own.select_nth_unstable_by(LISTED, sharpest_first);
            }
            found.extend(own.into_iter().take(LISTED));
        }
    }
    found.sort_by(sharpest_first);
    found.iter().take(LISTED).map(described).collect()
}

/// Equals go by their votes and then by item, or the first model would fill the list.
fn sharpest_first(a: &Candidate, b: &Candidate) -> Ordering {
    let votes = |it: &Candidate| it.distance.map(|_| it.assessment.panel.ratings.votes(it.item).len());
    b.sharpness.total_cmp(&a.sharpness).then_with(|| votes(b).cmp(&votes(a))).then(a.item.cmp(&b.item))
}

fn by_votes<'a>(assessment: &'a Assessment, model: &'a ModelLabels) -> impl Iterator<Item = Candidate<'a>> {
    (0..model.labels.len()).filter_map(move |item| {
        let (own, consensus) =
            model.labels[item].zip(assessment.consensus[item]).filter(|(own, theirs)| own != theirs)?;
        let tally = assessment.panel.ratings.tally(item);
        let lead = f64::from(tally.count(consensus)) - f64::from(tally.count(own));
        // Two imagined abstentions put 20 votes to none above one vote to none.
        Some(Candidate {
            sharpness: lead / f64::from(tally.total + 2),
            distance: None,
            item,
            assessment,
            model,
        })
    })
}

fn by_distance<'a>(
    assessment: &'a Assessment,
    model: &'a ModelLabels,
    is_off_scale: bool,
) -> Vec<Candidate<'a>> {
    let ratings = &assessment.panel.ratings;
    let scores = model.scores(&assessment.panel.scale);
    let (low, high) = extremes(ratings.all_scores()).unwrap_or_default();
    let own_ends =
        extremes(scores.iter().flatten().copied()).filter(|(low, high)| is_off_scale && low < high);
    let stretched =
        |score: f64| own_ends.map_or(score, |(from, to)| low + (score - from) / (to - from) * (high - low));

    let candidate = |item: usize| {
        let distance = (stretched(scores[item]?) - ratings.mean_score(item)?).abs();
        let sharpness = distance / if high > low { high - low } else { 1.0 };
        (sharpness > 1e-9).then_some(Candidate {
            sharpness,
            distance: Some(distance),
            item,
            assessment,
            model,
        })
    };
    (0..scores.len()).filter_map(candidate).collect()
}

fn described(&Candidate { sharpness, distance, item, assessment, model }: &Candidate) -> Disagreement {
    let panel = &assessment.panel;
    let tally = panel.ratings.tally(item);
    let votes_for = |label: Option<Label>| label.map_or(0, |label| tally.count(label));
    Disagreement {
        source: model.name.clone(),
        measure: assessment.measure().name.clone(),
        item: panel.items.ids[item].clone(),
        text: panel.items.text(item).to_owned(),
        context: panel.items.context(item).to_owned(),
        model_answer: model.answer(&panel.scale, item),
        consensus: assessment.consensus[item].map_or("", |label| panel.scale.code(label)).to_owned(),
        votes: tally.total,
        votes_for_model: votes_for(model.labels[item]),
        votes_for_consensus: votes_for(assessment.consensus[item]),
        people_mean: distance.and(panel.ratings.mean_score(item)),
        distance,
        sharpness,
    }
}
