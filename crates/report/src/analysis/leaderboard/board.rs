//! The leaderboard of one measure, over the items of every source.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;
use tacit_forms::model_cohort::{ModelCohort, OptionPosition};
use tacit_forms::observations::Observations;
use tacit_forms::plan::Consensus;
use tacit_stats::{Difference, HeldOut, ItemMean, Label, Pairs, Ratings, Undefined, consensus, mean, share};

use super::statistics::{Ratio, SharedKappa, agreeing_pairs, share_of};
use crate::analysis::agreement::differences::EVERY_PAIR_UP_TO;
use crate::analysis::agreement::panel::{AnalysisSettings, Panel, Sampling};
use crate::analysis::agreement::scale::{Reading, Scale};
use crate::analysis::agreement::{ranking, scores};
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
    /// How the models are set beside people. The first ranks them.
    #[serde(skip)]
    pub readings: &'static [Reading],
    /// By their falling headline figure.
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
    /// On a scale, those that have a readable answer and people's scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scored: Option<usize>,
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
    reliability_votes: Ratings,
    consensus: Vec<Option<Label>>,
    clusters: Vec<u32>,
}

/// One model's side, by item.
struct ModelVotes<'a> {
    cohort: &'a ModelCohort,
    answers: Arc<[Vec<Label>]>,
    /// In place of labels, where people give any number in a range.
    numbers: Vec<Vec<f64>>,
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
        let sampling = Sampling {
            settings,
            clusters: &humans.clusters,
            people: Some(&humans.first_votes),
            polarity: None,
            draws: None,
        };
        let readings = humans.scale.readings();

        let models = observations.model_cohorts.iter().map(|cohort| ModelVotes::new(cohort, &humans));
        let mut ranked: Vec<(LeaderboardEntry, ModelVotes)> = models
            .filter(|model| model.asked() > 0)
            .map(|model| (model.entry(&humans, &sampling), model))
            .collect();
        ranked.sort_by(|a, b| ranking::best_first(&a.0.estimates, &b.0.estimates, readings.iter().copied()));

        let firsts = if ranked.len() <= EVERY_PAIR_UP_TO { ranked.len() } else { 1 };
        let pairs =
            (0..firsts).flat_map(|first| (first + 1..ranked.len()).map(move |second| [first, second]));
        let differences: Vec<AgreementDifference> = pairs
            .map(|pair| AgreementDifference::between(pair.map(|place| &ranked[place].1), &humans, &sampling))
            .collect();

        let measure = &humans.scale.measure;
        Self {
            measure: measure.name.clone(),
            title: measure.title.clone(),
            consensus: if measure.is_review() { Consensus::Plurality } else { measure.consensus },
            readings,
            same_items: differences
                .iter()
                .all(|difference| ranked.iter().all(|(it, _)| it.items(readings[0]) == difference.shared)),
            differences: differences.into_iter().filter(|difference| difference.shared > 0).collect(),
            ranking: ranked.into_iter().map(|(entry, _)| entry).collect(),
        }
    }
}

impl LeaderboardEntry {
    /// Those behind the figures of one reading.
    pub fn items(&self, reading: Reading) -> usize {
        reading.either(self.compared, self.scored.unwrap_or(0))
    }
}

impl AgreementDifference {
    fn between([first, second]: [&ModelVotes; 2], humans: &HumanVotes, sampling: &Sampling) -> Self {
        let is_shared = |item: usize| first.answers_to(item) > 0 && second.answers_to(item) > 0;
        let mut batch = BootstrapBatch::default();
        if humans.scale.has_labels() {
            let [ours, theirs] = [first, second].map(|model| model.matches(humans, is_shared));
            batch.add(Metric::MhaDifference, Difference(ours, theirs));
        }
        let mut estimates = batch.estimate(sampling.bootstrap());

        if humans.scale.has_scores() {
            let [ours, theirs] = [first, second].map(|model| model.scores(humans.scale, is_shared));
            estimates = estimates.and(&scores::differences(&humans.first_votes, [&ours, &theirs], sampling));
        }
        Self {
            first: first.cohort.name.clone(),
            second: second.cohort.name.clone(),
            shared: (0..humans.clusters.len()).filter(|&item| is_shared(item) && humans.counts(item)).count(),
            estimates,
        }
    }
}

impl<'a> HumanVotes<'a> {
    fn new(observations: &Observations, assessments: &'a [Assessment]) -> Self {
        let scale = &*assessments[0].panel.scale;
        let own = (0..).zip(&observations.items).filter(|(_, item)| item.measure == scale.measure.name);
        let indices: HashMap<&str, u32> = own.map(|(index, item)| (item.id.as_str(), index)).collect();

        let ids = assessments.iter().flat_map(|assessment| &assessment.panel.items.ids);
        let positions =
            ids.enumerate().filter_map(|(position, id)| Some((*indices.get(id.as_str())?, position)));
        let joined = |votes_of: fn(&'a Panel) -> Cow<'a, Ratings>| {
            let votes: Vec<_> = assessments.iter().map(|assessment| votes_of(&assessment.panel)).collect();
            Ratings::joined(&Vec::from_iter(votes.iter().map(|votes| &**votes)))
        };

        // The polarity rule knows only the ends of a scale, and a model may answer anywhere on it.
        let consensus = |assessment: &Assessment| {
            if scale.measure.is_review() {
                consensus::plurality(&assessment.panel.ratings)
            } else {
                assessment.consensus.clone()
            }
        };
        Self {
            scale,
            positions: positions.collect(),
            first_votes: joined(Panel::first_votes),
            reliability_votes: joined(Panel::reliability_votes),
            consensus: assessments.iter().flat_map(consensus).collect(),
            clusters: assessments
                .iter()
                .flat_map(|assessment| assessment.panel.items.clusters.clone())
                .collect(),
        }
    }

    /// Whether a model's answer to the item enters the figure that it is ranked by.
    fn counts(&self, item: usize) -> bool {
        self.scale.readings()[0]
            .either(self.consensus[item].is_some(), !self.first_votes.votes(item).is_empty())
    }
}

impl<'a> ModelVotes<'a> {
    fn new(cohort: &'a ModelCohort, humans: &HumanVotes) -> Self {
        let items = humans.clusters.len();
        let mut answers = vec![Vec::new(); items];
        let mut numbers = vec![Vec::new(); items];
        let mut places = vec![Vec::new(); items];
        let mut unparseable = 0;
        for answer in &cohort.answers {
            let Some(&item) = humans.positions.get(&answer.item) else { continue };
            answers[item].extend(answer.code.as_deref().and_then(|code| humans.scale.label(code)));
            if !humans.scale.has_labels() {
                numbers[item].extend(answer.code.as_deref().and_then(|code| code.parse::<f64>().ok()));
            }
            places[item].extend(answer.place);
            unparseable += usize::from(answer.code.is_none());
        }
        Self { cohort, answers: answers.into(), numbers, places, unparseable }
    }

    fn asked(&self) -> usize {
        (0..self.answers.len()).map(|item| self.answers_to(item)).sum::<usize>() + self.unparseable
    }

    fn answers_to(&self, item: usize) -> usize {
        self.answers[item].len() + self.numbers[item].len()
    }

    /// The mean, over the compared items that `counts` accepts, of the share of the answers that equal the consensus.
    fn matches(&self, humans: &HumanVotes, counts: impl Fn(usize) -> bool) -> ItemMean {
        let counts: Vec<bool> =
            (0..self.answers.len()).map(|item| counts(item) && !self.answers[item].is_empty()).collect();
        let share = |item: usize| {
            Some(share_of(humans.consensus[item].filter(|_| counts[item])?, &self.answers[item]))
        };
        let matches = ItemMean::new((0..counts.len()).map(share).collect()).or(Undefined::NothingCompared);

        let answers = Arc::clone(&self.answers);
        matches.recounted(move |vote| {
            counts[vote.item].then(|| vote.by_consensus(|it| share_of(it, &answers[vote.item])))
        })
    }

    /// For each item that `counts` accepts, the mean of the answers' scores.
    fn scores(&self, scale: &Scale, counts: impl Fn(usize) -> bool) -> Vec<Option<f64>> {
        let score = |item: usize| {
            let of_labels = self.answers[item].iter().map(|&label| scale.values[usize::from(label)]);
            mean(of_labels.chain(self.numbers[item].iter().copied())).ok()
        };
        (0..self.answers.len()).map(|item| score(item).filter(|_| counts(item))).collect()
    }

    fn entry(&self, humans: &HumanVotes, sampling: &Sampling) -> LeaderboardEntry {
        let agreement =
            if humans.scale.has_labels() { self.agreement(humans) } else { BootstrapBatch::default() };
        let mut estimates = agreement.estimate(sampling.bootstrap());
        if humans.scale.has_scores() {
            let scores = self.scores(humans.scale, |_| true);
            estimates =
                estimates.and(&scores::of_model(humans.scale, &humans.first_votes, &scores, sampling));
        }
        // Apart, because how a model behaves is also seen in contexts that no person has answered.
        estimates = estimates.and(&self.behaviour().estimate(sampling.settings.bootstrap(sampling.clusters)));
        estimates.set(Metric::UnparseableShare, share(self.unparseable, self.asked()));

        let answered = || (0..self.answers.len()).filter(|&item| self.answers_to(item) > 0);
        let clusters: BTreeSet<u32> =
            answered().filter(|&item| humans.counts(item)).map(|it| humans.clusters[it]).collect();
        let scored = answered().filter(|&item| !humans.first_votes.votes(item).is_empty()).count();
        LeaderboardEntry {
            cohort: self.cohort.name.clone(),
            model: self.cohort.model.clone(),
            asked: self.asked(),
            unparseable: self.unparseable,
            compared: answered().filter(|&item| humans.consensus[item].is_some()).count(),
            scored: humans.scale.has_scores().then_some(scored),
            compared_clusters: clusters.len(),
            estimates,
        }
    }

    fn agreement<'b>(&'b self, humans: &'b HumanVotes) -> BootstrapBatch<'b> {
        let labels = humans.first_votes.labels();
        let mha = self.matches(humans, |_| true);
        let any_answer: Vec<_> = self.answers.iter().map(|answers| answers.first().copied()).collect();
        let baseline = Pairs::new(labels, &any_answer, &humans.consensus).constant_baseline();

        let answers = Arc::clone(&self.answers);
        let people = HeldOut::people(&humans.reliability_votes, |item| any_answer[item].is_some());
        let model = HeldOut::scoring(&humans.reliability_votes, move |item, _, others| {
            (!answers[item].is_empty()).then(|| share_of(others, &answers[item]))
        });

        let mut batch = BootstrapBatch::default();
        batch.add(Metric::Mha, mha.clone());
        batch.add(Metric::ConstantBaseline, baseline.clone());
        batch.add(Metric::MhaOverBaseline, Difference(mha, baseline));
        batch.add(
            Metric::CohenKappa,
            SharedKappa { labels, answers: &self.answers, consensus: &humans.consensus },
        );
        batch.add(Metric::HumanCeiling, people.clone());
        batch.add(Metric::ModelHeldOut, model.clone());
        batch.add(Metric::CeilingGap, Difference(model, people));
        batch
    }

    fn behaviour(&self) -> BootstrapBatch<'static> {
        let excess = |place: &OptionPosition| f64::from(place.position == 0) - 1.0 / place.options as f64;
        let firsts = self.places.iter().map(|places| (places.iter().map(excess).sum(), places.len() as f64));
        let pairs = self.answers.iter().map(|answers| agreeing_pairs(answers));
        let is_silent = self.asked() == self.unparseable;
        let reason = |usual| if is_silent { Undefined::NoData } else { usual };
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::SelfConsistency, ItemMean::new(pairs.collect()).or(reason(Undefined::OneSample)));
        batch.add(Metric::OrderBias, Ratio::from_terms(firsts, reason(Undefined::NotShuffled)));
        batch
    }
}
