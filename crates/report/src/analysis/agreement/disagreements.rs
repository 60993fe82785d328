//! The items on which people most clearly reject a model's answer.

use serde::Serialize;

use crate::analysis::Assessment;

#[derive(Clone, Debug, Serialize)]
pub struct Disagreement {
    pub source: String,
    pub measure: String,
    pub item: String,
    pub text: String,
    pub context: String,
    pub model_answer: String,
    pub consensus: String,
    pub votes: u32,
    pub votes_for_model: u32,
    pub votes_for_consensus: u32,
}

const LISTED: usize = 20;

pub fn sharpest(assessments: &[Assessment]) -> Vec<Disagreement> {
    let mut found = Vec::new();
    for assessment in assessments {
        for model in &assessment.panel.items.models {
            for (item, labels) in model.labels.iter().zip(&assessment.consensus).enumerate() {
                let (&Some(own), &Some(consensus)) = labels else { continue };
                if own != consensus {
                    let tally = assessment.panel.ratings.tally(item);
                    let lead = f64::from(tally.count(consensus)) - f64::from(tally.count(own));
                    // Two imagined abstentions put 20 votes to none above one vote to none.
                    found.push((lead / f64::from(tally.total + 2), assessment, model, item, own, consensus));
                }
            }
        }
    }

    // Equal leads go by item, or the first model would fill the list.
    found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.3.cmp(&b.3)));
    let described = found.into_iter().take(LISTED).map(|(_, assessment, model, item, own, consensus)| {
        let panel = &assessment.panel;
        let tally = assessment.panel.ratings.tally(item);
        Disagreement {
            source: model.name.clone(),
            measure: assessment.measure().name.clone(),
            item: panel.items.ids[item].clone(),
            text: panel.items.text(item).to_owned(),
            context: panel.items.context(item).to_owned(),
            model_answer: panel.scale.code(own).to_owned(),
            consensus: panel.scale.code(consensus).to_owned(),
            votes: tally.total,
            votes_for_model: tally.count(own),
            votes_for_consensus: tally.count(consensus),
        }
    });
    described.collect()
}
