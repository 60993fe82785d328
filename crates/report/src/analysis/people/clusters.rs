//! Clusters of respondents who answer alike, laid out in two dimensions with the models among them.
//!
//! People fill different forms, so they are compared by profile rather than answer by answer: how often
//! they give each answer, how often they side with the majority, and how much they write.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_forms::observations::Observations;
use tacit_forms::plan::ClusterPlan;
use tacit_stats::{Clustering, Label, Plane, Standardiser, consensus, mean};

use crate::analysis::questions::MeasureData;
use crate::analysis::{Assessment, NumberFormat};

#[derive(Clone, Debug, Serialize)]
pub struct RespondentClusters {
    pub name: String,
    pub title: String,
    pub respondents: usize,
    pub silhouette: f64,
    /// The share of the variance along each axis of the plane.
    pub explained: [f64; 2],
    /// What each position of a profile measures.
    pub features: Vec<Feature>,
    pub average: Vec<f64>,
    pub clusters: Vec<Cluster>,
    pub models: Vec<PlacedModel>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Feature {
    pub title: String,
    #[serde(skip)]
    pub format: NumberFormat,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cluster {
    pub size: usize,
    /// The mean of its members' profiles.
    pub profile: Vec<f64>,
    #[serde(skip)]
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlacedModel {
    pub source: String,
    pub profile: Vec<f64>,
    pub point: [f64; 2],
    /// Counted from 1, as in the report.
    pub nearest_cluster: usize,
}

const MAX_CLUSTERS: usize = 6;
/// No more clusters are tried than would have this many members on average.
const MEMBERS_EACH: usize = 5;

/// One person's or one model's answers.
#[derive(Clone, Default)]
struct RespondentAnswers {
    by_wording: BTreeMap<usize, f64>,
    untied: f64,
    with_majority: f64,
    texts: f64,
    characters: f64,
}

/// `None` if there are too few respondents, or they all answer alike.
pub fn find(
    plan: &ClusterPlan,
    observations: &Observations,
    measure_data: &[MeasureData],
    assessments: &[Assessment],
    seed: u64,
) -> Option<RespondentClusters> {
    let chosen = assessments.iter().filter(|assessment| plan.measures.contains(&assessment.measure().name));
    let (wordings, mut people, models) = gather(chosen, observations.raters.len());

    let text = measure_data.iter().find(|data| Some(&data.scale.measure.name) == plan.text.as_ref());
    for rating in text.into_iter().flat_map(|text| text.counted(observations)) {
        people[rating.rater as usize].texts += 1.0;
        people[rating.rater as usize].characters += rating.value.trim().chars().count() as f64;
    }

    let profile = |answers: &RespondentAnswers| answers.profile(wordings.len(), text.is_some());
    let profiles: Vec<Vec<f64>> = people.iter().filter_map(profile).collect();

    let standardiser = Standardiser::fit(&profiles);
    let scores: Vec<Vec<f64>> = profiles.iter().map(|profile| standardiser.apply(profile)).collect();
    let clustering = Clustering::best(&scores, MAX_CLUSTERS.min(scores.len() / MEMBERS_EACH), seed)?;
    let plane = Plane::fit(&scores);

    let cluster = |number: usize| {
        let members: Vec<usize> =
            (0..scores.len()).filter(|&person| clustering.members[person] == number).collect();
        Cluster {
            size: members.len(),
            profile: average(members.iter().map(|&person| &profiles[person])),
            points: members.iter().map(|&person| plane.project(&scores[person])).collect(),
        }
    };
    let placed = models.iter().filter(|_| plan.place_models).filter_map(|(source, answers)| {
        let profile = profile(answers)?;
        let score = standardiser.apply(&profile);
        let point = plane.project(&score);
        let nearest_cluster = clustering.nearest(&score) + 1;
        Some(PlacedModel { source: source.to_string(), profile, point, nearest_cluster })
    });

    Some(RespondentClusters {
        name: plan.name.clone(),
        title: plan.title.clone(),
        respondents: profiles.len(),
        silhouette: clustering.silhouette,
        explained: plane.explained,
        features: features(&wordings, text.map(|text| &*text.scale.measure.title)),
        average: average(profiles.iter()),
        clusters: (0..clustering.centres.len()).map(cluster).collect(),
        models: placed.collect(),
    })
}

/// The answers' wordings, which measures on one scale share, then each rater's and each model's answers.
fn gather<'a>(
    assessments: impl Iterator<Item = &'a Assessment>,
    raters: usize,
) -> (Vec<&'a str>, Vec<RespondentAnswers>, BTreeMap<&'a str, RespondentAnswers>) {
    let mut wordings = Vec::new();
    let mut people = vec![RespondentAnswers::default(); raters];
    let mut models = BTreeMap::new();
    for Assessment { panel, .. } in assessments {
        let place = |wording| {
            wordings.iter().position(|known| *known == wording).unwrap_or_else(|| {
                wordings.push(wording);
                wordings.len() - 1
            })
        };
        let places: Vec<usize> =
            panel.scale.labels().map(|label| panel.scale.wording(label)).map(place).collect();

        for (item, majority) in consensus::plurality(&panel.ratings).into_iter().enumerate() {
            let count = |answers: &mut RespondentAnswers, label: Label| {
                *answers.by_wording.entry(places[usize::from(label)]).or_default() += 1.0;
                answers.untied += f64::from(majority.is_some());
                answers.with_majority += f64::from(majority == Some(label));
            };
            for vote in panel.ratings.votes(item) {
                count(&mut people[vote.rater as usize], vote.label);
            }
            for model in panel.items.models.iter().filter(|_| panel.is_rated(item)) {
                if let Some(label) = model.labels[item] {
                    count(models.entry(model.name.as_str()).or_default(), label);
                }
            }
        }
    }
    (wordings, people, models)
}

impl RespondentAnswers {
    /// In the order of [`features`].
    fn profile(&self, wordings: usize, with_text: bool) -> Option<Vec<f64>> {
        let total: f64 = self.by_wording.values().sum();
        let mut profile: Vec<f64> =
            (0..wordings).map(|place| self.by_wording.get(&place).unwrap_or(&0.0) / total).collect();
        profile.push(self.with_majority / self.untied);
        if with_text {
            profile.extend([self.texts, self.characters / self.texts.max(1.0)]);
        }
        (self.untied > 0.0).then_some(profile)
    }
}

fn features(wordings: &[&str], text: Option<&str>) -> Vec<Feature> {
    let mut features: Vec<_> =
        wordings.iter().map(|wording| (format!("Share of “{wording}”"), NumberFormat::Percent)).collect();
    features.push(("Sides with the majority".to_owned(), NumberFormat::Percent));
    if let Some(title) = text {
        features.push((format!("{title}: boxes filled"), NumberFormat::Decimal));
        features.push((format!("{title}: characters per box"), NumberFormat::Tenths));
    }
    features.into_iter().map(|(title, format)| Feature { title, format }).collect()
}

fn average<'a>(profiles: impl Iterator<Item = &'a Vec<f64>> + Clone) -> Vec<f64> {
    let features = profiles.clone().next().map_or(0, Vec::len);
    (0..features).filter_map(|feature| mean(profiles.clone().map(|profile| profile[feature])).ok()).collect()
}
