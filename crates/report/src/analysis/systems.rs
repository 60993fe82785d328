//! The systems that made the items: how people rank them, and whether each judge ranks them alike.

mod leanings;
#[cfg(test)]
mod tests;

use serde::Serialize;
use tacit_base::parallel::{both, in_parallel};
use tacit_files::tabular::ratings::contests::Winner;
use tacit_stats::{Label, Ratings, Standings, SystemVotes, Vote, mean};

use super::agreement::differences::EVERY_PAIR_UP_TO;
use super::agreement::panel::{AnalysisSettings, Panel, Sampling};
use super::estimates::OrderedMap;
use super::{Estimates, Metric};

/// Of one measure.
#[derive(Clone, Debug)]
pub struct Systems {
    pub measure: String,
    pub title: String,
    pub is_pairwise: bool,
    pub counts: VoteCounts,
    /// Best first. Empty if only the items' lengths are known.
    pub ranked: OrderedMap<String, SystemStanding>,
    pub differences: Vec<SystemDifference>,
    /// How people's votes go with length.
    pub people: Estimates,
    pub judges: Vec<JudgeOfSystems>,
}

#[derive(Clone, Copy, Debug)]
pub struct VoteCounts {
    pub votes: usize,
    pub raters: Option<usize>,
    pub clusters: usize,
    pub items: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct SystemStanding {
    /// Equal figures share a rank.
    pub rank: Option<usize>,
    /// Its items, or in a comparison its votes.
    pub count: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// The first system's figure minus the second's.
#[derive(Clone, Debug, Serialize)]
pub struct SystemDifference {
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Debug)]
pub struct JudgeOfSystems {
    pub model: String,
    pub ranked: OrderedMap<String, SystemStanding>,
    /// The systems that people rank and it does not.
    pub unranked: Vec<String>,
    /// The share of its items that no person judged.
    pub unshared: f64,
    pub estimates: Estimates,
}

/// What is known of where a measure's items came from.
#[derive(Debug)]
pub struct Outputs {
    pub systems: Vec<String>,
    pub makers: Makers,
    /// By item: its length, or for a pair the first answer's less the second's. Empty if none is known.
    pub lengths: Vec<Option<f64>>,
}

/// By item, as indices into the systems.
#[derive(Debug)]
pub enum Makers {
    One(Vec<Option<u32>>),
    Pair(Vec<Option<[u32; 2]>>),
}

/// A judge's scores, or its verdicts on pairs. A verdict's rater is the side that the judge saw first.
pub struct JudgeVotes {
    pub name: String,
    pub votes: Ratings,
}

/// So many draws give the interval of a judge's order. More would add time and nothing else.
const MOST_DRAWS: usize = 2000;

impl Systems {
    /// `None` if a pair's labels are not those of a comparison, or a single item's are not scores.
    pub fn of_panel(panel: &Panel, outputs: &Outputs, settings: AnalysisSettings) -> Option<Self> {
        let scale = &*panel.scale;
        let first_votes = panel.first_votes();
        let (votes, judges) = match outputs.makers {
            Makers::One(_) if scale.has_scores() || !scale.values.is_empty() => {
                (first_votes.into_owned(), judges_scores(panel))
            }
            Makers::One(_) => return None,
            Makers::Pair(_) => as_verdicts(panel, &first_votes, &scale.winners()?),
        };
        let systems = Self::compute(outputs, &votes, &judges, &panel.sampling(&votes, settings));
        Some(Self { measure: scale.measure.name.clone(), title: scale.measure.title.clone(), ..systems })
    }

    /// Votes on pairs are as [`verdicts`] makes them.
    pub fn compute(outputs: &Outputs, votes: &Ratings, judges: &[JudgeVotes], sampling: &Sampling) -> Self {
        let ((ranked, differences, standings), counts) = both(
            || {
                let measured = outputs.measure(votes, sampling);
                let order = best_first(&measured[0].1);
                (outputs.listed(&measured, &order), outputs.differences(&measured[0], &order), measured)
            },
            || VoteCounts::new(votes, sampling),
        );

        Self {
            measure: String::new(),
            title: String::new(),
            is_pairwise: matches!(outputs.makers, Makers::Pair(_)),
            counts,
            ranked,
            differences,
            people: leanings::of_people(outputs, votes, sampling),
            judges: in_parallel(judges, |judge| outputs.judge(judge, votes, &standings, sampling)),
        }
    }

    /// What the systems are ranked by.
    pub fn headline(&self) -> Metric {
        if self.is_pairwise { Metric::Rating } else { Metric::MeanScore }
    }

    /// The figure of a difference between two systems.
    pub fn lead(&self) -> Metric {
        difference_in(self.headline())
    }

    pub fn judge(&self, model: &str) -> Option<&JudgeOfSystems> {
        self.judges.iter().find(|judge| judge.model == model)
    }
}

impl Outputs {
    /// The first is what the systems are ranked by.
    fn measure(&self, votes: &Ratings, sampling: &Sampling) -> Vec<(Metric, Standings)> {
        let mut votes = SystemVotes::new(votes, self.systems.len());
        if sampling.settings.resamples > 0 {
            votes = votes.with_clusters(sampling.clusters);
        }
        if sampling.people.is_some() {
            votes = votes.with_people();
        }

        match &self.makers {
            Makers::One(systems) => vec![(Metric::MeanScore, Standings::mean_scores(votes, systems))],
            Makers::Pair(pairs) => {
                let (ratings, rates) =
                    both(|| Standings::bradley_terry(votes, pairs), || Standings::win_rates(votes, pairs));
                vec![(Metric::Rating, ratings), (Metric::WinRate, rates)]
            }
        }
    }

    fn listed(
        &self,
        measured: &[(Metric, Standings)],
        order: &[usize],
    ) -> OrderedMap<String, SystemStanding> {
        let leading = &measured[0].1;
        let standing = |&system: &usize| {
            let mut estimates = Estimates::default();
            for (metric, standings) in measured {
                estimates.set_with(*metric, (standings.value(system), standings.interval(system)));
            }
            let is_ahead =
                |own: f64, other: usize| leading.value(other).is_ok_and(|it| it - own > 1e-9 * own.abs());
            let rank = leading
                .value(system)
                .ok()
                .map(|own| 1 + order.iter().take_while(|&&it| is_ahead(own, it)).count());
            (self.systems[system].clone(), SystemStanding { rank, count: leading.count(system), estimates })
        };
        OrderedMap(order.iter().map(standing).collect())
    }

    /// Of every pair, or where there are many, of each system and the next.
    fn differences(
        &self,
        (metric, standings): &(Metric, Standings),
        order: &[usize],
    ) -> Vec<SystemDifference> {
        let order: Vec<usize> =
            order.iter().copied().filter(|&system| standings.value(system).is_ok()).collect();
        let reach = if order.len() <= EVERY_PAIR_UP_TO { order.len() } else { 1 };

        let mut differences = Vec::new();
        for (place, &first) in order.iter().enumerate() {
            for &second in order[place + 1..].iter().take(reach) {
                let mut estimates = Estimates::default();
                estimates.set_with(difference_in(*metric), standings.difference(first, second));
                let [first, second] = [first, second].map(|system| self.systems[system].clone());
                differences.push(SystemDifference { first, second, estimates });
            }
        }
        differences
    }

    fn judge(
        &self,
        judge: &JudgeVotes,
        people: &Ratings,
        theirs: &[(Metric, Standings)],
        sampling: &Sampling,
    ) -> JudgeOfSystems {
        let measured = self.measure(&judge.votes, &Sampling { people: None, polarity: None, ..*sampling });

        // A mean is set against people's on the same items. Ratings allow for who met whom, so they need not be.
        let is_scored = |item: usize| !judge.votes.votes(item).is_empty();
        let lacks_some = (0..people.items()).any(|item| !is_scored(item) && !people.votes(item).is_empty());
        let on_same_items = (lacks_some && matches!(self.makers, Makers::One(_)))
            .then(|| self.measure(&people.only(|item, _| is_scored(item)), sampling));
        let unranked =
            (0..self.systems.len()).filter(|&it| theirs[0].1.count(it) > 0 && measured[0].1.count(it) == 0);
        let unranked = unranked.map(|system| self.systems[system].clone()).collect();
        let theirs = on_same_items.as_deref().unwrap_or(theirs);

        // A system that never lost has no rating, and the order must not pass over it. Then win rates give the order.
        let sides = |figure: usize| [&theirs[figure].1, &measured[figure].1];
        let is_unrated = |system: usize| {
            sides(0).iter().all(|side| side.count(system) > 0)
                && sides(0).iter().any(|side| side.value(system).is_err())
        };
        let [theirs, own] =
            sides(if (0..self.systems.len()).any(is_unrated) { measured.len() - 1 } else { 0 });

        let mut estimates = Estimates::default();
        if !self.systems.is_empty() {
            let AnalysisSettings { resamples, seed, .. } = sampling.settings;
            let order = theirs.order_agreement(own, resamples.min(MOST_DRAWS), seed);
            estimates.set_with(Metric::SystemPearson, order.pearson);
            estimates.set_with(Metric::SystemSpearman, order.spearman);
            estimates.set_with(Metric::SystemKendall, order.kendall);
        }

        let scored = (0..people.items()).filter(|&item| is_scored(item));
        JudgeOfSystems {
            model: judge.name.clone(),
            ranked: self.listed(&measured, &best_first(&measured[0].1)),
            unranked,
            unshared: mean(scored.map(|item| f64::from(people.votes(item).is_empty()))).unwrap_or(0.0),
            estimates: estimates.and(&leanings::of_judge(self, &judge.votes, people, sampling)),
        }
    }
}

impl VoteCounts {
    fn new(votes: &Ratings, sampling: &Sampling) -> Self {
        let rated = (0..votes.items()).filter(|&item| !votes.votes(item).is_empty());
        let mut clusters: Vec<u32> = rated.map(|item| sampling.clusters[item]).collect();
        let items = clusters.len();
        clusters.sort_unstable();
        clusters.dedup();

        let raters = sampling.people.map(|_| votes.rater_totals().iter().filter(|&&votes| votes > 0).count());
        Self { votes: votes.all_votes().len(), raters, clusters: clusters.len(), items }
    }
}

/// Votes on pairs, from (item, rater, winner).
pub fn verdicts(items: usize, votes: impl Iterator<Item = (u32, u32, Winner)> + Clone) -> Ratings {
    let votes = votes.map(|(item, rater, winner)| (item, Vote { rater, label: winner as Label }));
    Ratings::new(items, Winner::ALL.len(), votes).with_scores(&Winner::ALL.map(Winner::score))
}

fn difference_in(metric: Metric) -> Metric {
    if metric == Metric::Rating { Metric::RatingDifference } else { Metric::MeanDifference }
}

/// The systems that have votes. Those without a figure come last.
fn best_first(standings: &Standings) -> Vec<usize> {
    let mut order: Vec<usize> =
        (0..standings.systems()).filter(|&system| standings.count(system) > 0).collect();
    let figure = |system: usize| standings.value(system).unwrap_or(f64::MIN);
    order.sort_by(|&a, &b| figure(b).total_cmp(&figure(a)));
    order
}

/// On the items that people rated.
fn judges_scores(panel: &Panel) -> Vec<JudgeVotes> {
    let judges = panel.items.models.iter().map(|model| {
        let scores = model.scores(&panel.scale);
        let rated = (0..scores.len()).filter(|&item| panel.is_rated(item));
        let votes = Ratings::from_scores(
            scores.len(),
            rated.filter_map(|item| Some((item as u32, 0, scores[item]?))),
        );
        JudgeVotes { name: model.name.clone(), votes }
    });
    judges.collect()
}

/// People's and the judges'. A table's verdict is taken to have been given with answer A first.
fn as_verdicts(panel: &Panel, people: &Ratings, winners: &[Winner]) -> (Ratings, Vec<JudgeVotes>) {
    let items = people.items();
    let votes = (0..items).flat_map(|item| people.votes(item).iter().map(move |vote| (item as u32, vote)));
    let people =
        verdicts(items, votes.map(|(item, vote)| (item, vote.rater, winners[usize::from(vote.label)])));

    let judges = panel.items.models.iter().map(|model| {
        let votes = (0..)
            .zip(&model.labels)
            .filter_map(|(item, &label)| Some((item, 0, winners[usize::from(label?)])));
        JudgeVotes { name: model.name.clone(), votes: verdicts(items, votes) }
    });
    (people, judges.collect())
}
