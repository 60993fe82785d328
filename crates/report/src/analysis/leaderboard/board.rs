//! The leaderboard of one measure, over the items of every source.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use tacit_forms::model_cohort::{ModelCohort, OptionPosition};
use tacit_forms::observations::Observations;
use tacit_forms::plan::Consensus;
use tacit_stats::{
    Bootstrap, Difference, HeldOut, Label, Pairs, Ratings, Statistic, Undefined, consensus, share,
};

use super::statistics::{Ratio, SharedKappa, agreeing_pairs, share_of};
use crate::analysis::agreement::differences::EVERY_PAIR_UP_TO;
use crate::analysis::agreement::panel::AnalysisSettings;
use crate::analysis::agreement::scale::Scale;
use crate::analysis::estimates::BootstrapBatch;
use crate::analysis::{Assessment, Estimates, Metric};

#[derive(Clone, Debug, Serialize)]
pub struct MeasureLeaderboard {
    pub measure: String,
    #[serde(skip)]
    pub title: String,
    pub consensus: Consensus,
    /// Whether every model is compared on the very same items.
    pub same_items: bool,
    /// By falling MHA.
    pub ranking: Vec<LeaderboardEntry>,
    pub differences: Vec<AgreementDifference>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LeaderboardEntry {
    pub cohort: String,
    pub model: String,
    /// Over all samples.
    pub asked: usize,
    pub unparseable: usize,
    /// The items that have a readable answer and a consensus.
    pub compared: usize,
    pub compared_clusters: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// The first cohort's agreement minus the second's, on the items compared for both.
#[derive(Clone, Debug, Serialize)]
pub struct AgreementDifference {
    pub first: String,
    pub second: String,
    pub shared: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// People's side of a measure.
struct HumanVotes<'a> {
    scale: &'a Scale,
    /// From an index into the study's items to one into the lists here.
    positions: HashMap<u32, usize>,
    first_votes: Ratings,
    consensus: Vec<Option<Label>>,
    clusters: Vec<u32>,
}

/// One model's side, by item.
struct ModelVotes<'a> {
    cohort: &'a ModelCohort,
    answers: Vec<Vec<Label>>,
    places: Vec<Vec<OptionPosition>>,
    unparseable: usize,
}

impl MeasureLeaderboard {
    /// `assessments` are those of one measure.
    pub(super) fn compute(
        observations: &Observations,
        assessments: &[Assessment],
        settings: AnalysisSettings,
    ) -> Self {
        let humans = HumanVotes::new(observations, assessments);
        let bootstrap = settings.bootstrap(&humans.clusters);

        let models = observations.model_cohorts.iter().map(|cohort| ModelVotes::new(cohort, &humans));
        let mut ranked: Vec<(LeaderboardEntry, Vec<Option<f64>>)> = models
            .filter(|model| model.asked() > 0)
            .map(|model| (model.entry(&humans, bootstrap), model.scores(&humans)))
            .collect();
        let mha = |entry: &LeaderboardEntry| entry.estimates.value(Metric::Mha).unwrap_or(-1.0);
        ranked.sort_by(|a, b| mha(&b.0).total_cmp(&mha(&a.0)));

        let firsts = if ranked.len() <= EVERY_PAIR_UP_TO { ranked.len() } else { 1 };
        let pairs =
            (0..firsts).flat_map(|first| (first + 1..ranked.len()).map(move |second| [first, second]));
        let differences: Vec<AgreementDifference> = pairs
            .map(|pair| AgreementDifference::between(pair.map(|place| &ranked[place]), bootstrap))
            .collect();

        let measure = &humans.scale.measure;
        Self {
            measure: measure.name.clone(),
            title: measure.title.clone(),
            consensus: if measure.is_review() { Consensus::Plurality } else { measure.consensus },
            same_items: differences
                .iter()
                .all(|difference| ranked.iter().all(|(it, _)| it.compared == difference.shared)),
            differences: differences.into_iter().filter(|difference| difference.shared > 0).collect(),
            ranking: ranked.into_iter().map(|(entry, _)| entry).collect(),
        }
    }
}

impl AgreementDifference {
    fn between([first, second]: [&(LeaderboardEntry, Vec<Option<f64>>); 2], bootstrap: Bootstrap) -> Self {
        let gaps = first.1.iter().zip(&second.1).map(|(&ours, &theirs)| Some(ours? - theirs?));
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::MhaDifference, Ratio::mean(gaps.clone(), Undefined::NothingCompared));
        Self {
            first: first.0.cohort.clone(),
            second: second.0.cohort.clone(),
            shared: gaps.flatten().count(),
            estimates: batch.estimate(bootstrap),
        }
    }
}

impl<'a> HumanVotes<'a> {
    fn new(observations: &Observations, assessments: &'a [Assessment]) -> Self {
        let scale = &*assessments[0].panel.scale;
        let own = (0..).zip(&observations.items).filter(|(_, item)| item.measure == scale.measure.name);
        let indices: HashMap<&str, u32> = own.map(|(index, item)| (item.id.as_str(), index)).collect();

        let mut positions = HashMap::new();
        let mut votes = Vec::new();
        let mut labels = Vec::new();
        let mut clusters = Vec::new();
        let mut first_votes = Vec::new();
        for Assessment { panel, consensus, .. } in assessments {
            let first = panel.first_votes();
            for (item, id) in panel.items.ids.iter().enumerate() {
                let position = clusters.len();
                positions.extend(indices.get(id.as_str()).map(|&index| (index, position)));
                votes.extend(panel.ratings.votes(item).iter().map(|&vote| (position as u32, vote)));
                first_votes.extend(first.votes(item).iter().map(|&vote| (position as u32, vote)));
                labels.push(consensus[item]);
                clusters.push(panel.items.clusters[item]);
            }
        }

        let ratings = Ratings::new(clusters.len(), scale.codes.len(), votes.iter().copied());
        // The polarity rule knows only the ends of a scale, and a model may answer anywhere on it.
        let consensus = if scale.measure.is_review() { consensus::plurality(&ratings) } else { labels };
        let first_votes = Ratings::new(clusters.len(), scale.codes.len(), first_votes.iter().copied());
        Self { scale, positions, first_votes, consensus, clusters }
    }
}

impl<'a> ModelVotes<'a> {
    fn new(cohort: &'a ModelCohort, humans: &HumanVotes) -> Self {
        let items = humans.clusters.len();
        let mut model = Self {
            cohort,
            answers: vec![Vec::new(); items],
            places: vec![Vec::new(); items],
            unparseable: 0,
        };

        for answer in &cohort.answers {
            let Some(&item) = humans.positions.get(&answer.item) else { continue };
            model.answers[item].extend(answer.code.as_deref().and_then(|code| humans.scale.label(code)));
            model.places[item].extend(answer.place);
            model.unparseable += usize::from(answer.code.is_none());
        }
        model
    }

    fn asked(&self) -> usize {
        self.answers.iter().map(Vec::len).sum::<usize>() + self.unparseable
    }

    fn compared(&self, humans: &HumanVotes) -> Vec<Option<(&[Label], Label)>> {
        let items = self.answers.iter().zip(&humans.consensus);
        items.map(|(answers, &label)| Some((&answers[..], label.filter(|_| !answers.is_empty())?))).collect()
    }

    /// For each item that is compared, the share of the answers that equal the consensus.
    fn scores(&self, humans: &HumanVotes) -> Vec<Option<f64>> {
        self.compared(humans)
            .into_iter()
            .map(|it| it.map(|(answers, label)| share_of(label, answers)))
            .collect()
    }

    fn entry(&self, humans: &HumanVotes, bootstrap: Bootstrap) -> LeaderboardEntry {
        let scores = self.scores(humans);
        let clusters = humans.clusters.iter().zip(&scores).filter(|(_, score)| score.is_some());
        // Apart, because how a model behaves is also seen in contexts that no person has answered.
        let mut estimates =
            self.agreement(humans).estimate(bootstrap).and(&self.behaviour().estimate(bootstrap));
        estimates.set(Metric::UnparseableShare, share(self.unparseable, self.asked()));
        LeaderboardEntry {
            cohort: self.cohort.name.clone(),
            model: self.cohort.model.clone(),
            asked: self.asked(),
            unparseable: self.unparseable,
            compared: scores.iter().flatten().count(),
            compared_clusters: clusters.map(|(cluster, _)| cluster).collect::<BTreeSet<_>>().len(),
            estimates,
        }
    }

    fn agreement(&self, humans: &HumanVotes) -> BootstrapBatch<'_> {
        let labels = humans.first_votes.labels();
        let mha = Ratio::mean(self.scores(humans).into_iter(), Undefined::NothingCompared);
        let any_answer: Vec<_> = self.answers.iter().map(|answers| answers.first().copied()).collect();
        let baseline = Pairs::new(labels, &any_answer, &humans.consensus).constant_baseline();
        let people = HeldOut::people(&humans.first_votes, |item| any_answer[item].is_some());
        let model = self.held_out(&humans.first_votes);

        let mut batch = BootstrapBatch::default();
        batch.add(Metric::Mha, mha.clone());
        batch.add(Metric::ConstantBaseline, baseline.clone());
        batch.add(Metric::MhaOverBaseline, Difference(mha, baseline));
        batch.add(Metric::CohenKappa, SharedKappa { labels, items: self.compared(humans) });
        batch.add(Metric::HumanCeiling, people.clone());
        batch.add(Metric::ModelHeldOut, model.clone());
        batch.add(Metric::CeilingGap, Difference(model, people));
        batch
    }

    /// [`HeldOut::model`], averaged over each item's answers.
    fn held_out(&self, ratings: &Ratings) -> Ratio {
        let always = |label| HeldOut::model(ratings, &vec![Some(label as Label); ratings.items()]);
        let by_label: Vec<HeldOut> = (0..ratings.labels()).map(always).collect();
        let terms = self.answers.iter().enumerate().map(|(item, answers)| {
            let mut sums = [0.0; 2];
            let count = answers.len().max(1) as f64;
            answers.iter().for_each(|&answer| by_label[usize::from(answer)].add(item, &mut sums));
            (sums[0] / count, sums[1] / count)
        });
        Ratio::from_terms(terms, Undefined::NoOtherRaters)
    }

    fn behaviour(&self) -> BootstrapBatch<'static> {
        let excess = |place: &OptionPosition| f64::from(place.position == 0) - 1.0 / place.options as f64;
        let firsts = self.places.iter().map(|places| (places.iter().map(excess).sum(), places.len() as f64));
        let pairs = self.answers.iter().map(|answers| agreeing_pairs(answers));
        let is_silent = self.asked() == self.unparseable;
        let reason = |usual| if is_silent { Undefined::NoData } else { usual };
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::SelfConsistency, Ratio::mean(pairs, reason(Undefined::OneSample)));
        batch.add(Metric::OrderBias, Ratio::from_terms(firsts, reason(Undefined::NotShuffled)));
        batch
    }
}
