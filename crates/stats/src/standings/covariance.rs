//! How the systems' figures vary together, over clusters and over people: the sandwich estimate, clustered both ways.

use super::SystemVotes;
use crate::Z_95;
use crate::clusters::Clusters;
use crate::interval::Variance;
use crate::matrix::Matrix;
use crate::people::People;

#[derive(Clone, Debug)]
pub struct Covariance {
    contexts: Matrix,
    /// For each system, the clusters that it is in.
    clusters: Vec<usize>,
    people: Matrix,
    people_freedom: f64,
}

/// By how much an item surprises the fit, for one of its systems.
#[derive(Clone, Copy)]
pub struct Residual {
    pub system: usize,
    pub value: f64,
    /// How `value` changes with the item's mean score.
    pub slope: f64,
}

/// A sum for each system, of which few are in use at once.
struct SparseSums {
    sums: Vec<Option<f64>>,
    used: Vec<usize>,
}

impl Covariance {
    /// `slopes` turns a sum of residuals into a change in the figures. `None` if `votes` has no clusters.
    pub fn new<const N: usize>(
        votes: SystemVotes,
        slopes: &Matrix,
        residuals: impl Fn(usize) -> Option<[Residual; N]>,
    ) -> Option<Self> {
        let of_item = votes.clusters?;
        let by_cluster = Clusters::new(&of_item[..of_item.len().min(votes.ratings.items())]);
        let people =
            votes.counts_people.then(|| People::new(votes.ratings)).filter(|people| people.freedom > 0.0);

        let mut contexts = Matrix::zeros(votes.systems);
        let mut clusters = vec![0; votes.systems];
        let mut sums = SparseSums::new(votes.systems);
        let mut by_rater = ShiftsByRater::new(people.as_ref());
        for items in by_cluster.iter() {
            for &item in items {
                let Some(residuals) = residuals(item) else { continue };
                residuals.iter().for_each(|residual| sums.add(residual.system, residual.value));
                by_rater.add(item, by_cluster.of_item[item], residuals);
            }
            sums.used.iter().for_each(|&system| clusters[system] += 1);
            sums.square_into(&mut contexts, 1.0);
        }

        let sandwich = |filling: Matrix| slopes.product(&slopes.product(&filling).transposed());
        Some(Self {
            contexts: sandwich(contexts),
            clusters,
            people: sandwich(by_rater.products(votes.systems)),
            people_freedom: people.as_ref().map_or(0.0, |people| people.freedom),
        })
    }

    /// Of a weighted sum of some systems' figures.
    pub fn of_sum(&self, weights: &[(usize, f64)]) -> Option<Variance> {
        let form = |matrix: &Matrix| {
            let with =
                |&(one, own): &(usize, f64)| weights.iter().map(move |&(other, its)| (one, other, own * its));
            weights.iter().flat_map(with).map(|(one, other, weight)| weight * matrix[one][other]).sum()
        };
        let clusters = weights.iter().map(|&(system, _)| self.clusters[system]).min()?;
        self.variance(clusters, form(&self.contexts), form(&self.people))
    }

    /// For each of `systems`, the standard error of its figure less the mean of theirs, scaled so that the normal
    /// quantile gives Student's margin.
    pub fn errors_about_mean(&self, systems: &[usize]) -> Vec<Option<f64>> {
        let [contexts, people] = [&self.contexts, &self.people].map(|matrix| {
            let mean = |term: &dyn Fn(usize) -> f64| {
                systems.iter().map(|&it| term(it)).sum::<f64>() / systems.len() as f64
            };
            let with_mean = |own: usize| mean(&|other| matrix[own][other]);
            let of_mean = mean(&with_mean);
            Vec::from_iter(systems.iter().map(|&own| matrix[own][own] - 2.0 * with_mean(own) + of_mean))
        });
        let error =
            |place: usize| self.variance(self.clusters[systems[place]], contexts[place], people[place]);
        (0..systems.len()).map(|place| Some(error(place)?.margin() / Z_95)).collect()
    }

    fn variance(&self, clusters: usize, contexts: f64, people: f64) -> Option<Variance> {
        let count = Some(clusters as f64).filter(|&count| count >= 2.0)?;
        Some(Variance {
            contexts: (contexts.max(0.0) * count / (count - 1.0), count - 1.0),
            people: (people.max(0.0), self.people_freedom),
        })
    }
}

/// How far leaving out a vote moves its item's residuals.
#[derive(Clone, Copy)]
struct Shift<const N: usize> {
    cluster: u32,
    systems: [u32; N],
    values: [f64; N],
}

/// Each rater's shifts, cluster after cluster.
struct ShiftsByRater<'a, const N: usize> {
    people: Option<&'a People<'a>>,
    shifts: Vec<Vec<Shift<N>>>,
}

impl<'a, const N: usize> ShiftsByRater<'a, N> {
    fn new(people: Option<&'a People>) -> Self {
        let totals = people.map(|people| people.ratings.rater_totals()).unwrap_or_default();
        Self { people, shifts: totals.into_iter().map(Vec::with_capacity).collect() }
    }

    fn add(&mut self, item: usize, cluster: u32, residuals: [Residual; N]) {
        let Some(people) = self.people else { return };
        let votes = people.ratings.votes(item);
        let mean = people.ratings.mean_score(item).unwrap_or(0.0);
        for (vote, score) in votes.iter().zip(people.ratings.scores(item)) {
            let values = residuals.map(|residual| match votes.len() {
                1 => people.of_only_vote(vote.rater, residual.value),
                count => residual.slope * (mean - score) / (count - 1) as f64,
            });
            let systems = residuals.map(|residual| residual.system as u32);
            self.shifts[vote.rater as usize].push(Shift { cluster, systems, values });
        }
    }

    /// The products of one person's shifts in different clusters, summed over the people.
    fn products(&self, systems: usize) -> Matrix {
        let mut products = Matrix::zeros(systems);
        let (mut overall, mut in_cluster) = (SparseSums::new(systems), SparseSums::new(systems));
        let weights = self.people.iter().flat_map(|people| &people.weights);
        for (shifts, &weight) in self.shifts.iter().zip(weights) {
            for same_cluster in shifts.chunk_by(|a, b| a.cluster == b.cluster) {
                for (&system, value) in
                    same_cluster.iter().flat_map(|shift| shift.systems.iter().zip(shift.values))
                {
                    overall.add(system as usize, value);
                    in_cluster.add(system as usize, value);
                }
                in_cluster.square_into(&mut products, -weight);
            }
            overall.square_into(&mut products, weight);
        }
        products
    }
}

impl SparseSums {
    fn new(systems: usize) -> Self {
        Self { sums: vec![None; systems], used: Vec::new() }
    }

    fn add(&mut self, system: usize, value: f64) {
        *self.sums[system].get_or_insert_with(|| {
            self.used.push(system);
            0.0
        }) += value;
    }

    /// Adds each product of two sums to `matrix`, and starts afresh.
    fn square_into(&mut self, matrix: &mut Matrix, weight: f64) {
        for &one in &self.used {
            let own = weight * self.sums[one].unwrap_or(0.0);
            let row = &mut matrix[one];
            self.used.iter().for_each(|&other| row[other] += own * self.sums[other].unwrap_or(0.0));
        }
        self.used.drain(..).for_each(|system| self.sums[system] = None);
    }
}
