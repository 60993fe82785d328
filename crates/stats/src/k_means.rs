//! Seeded k-means, with the number of clusters chosen by silhouette.

use tacit_base::seeded::Seeded;

use crate::mean;

/// Points divided into clusters.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Clustering {
    /// The centre of each cluster, the most populous first.
    pub centres: Vec<Vec<f64>>,
    /// The cluster of each point.
    pub members: Vec<usize>,
    /// From -1 to 1. Below about 0.25, the clusters are slices of one cloud.
    pub silhouette: f64,
}

const STARTS: usize = 8;
const MAX_ROUNDS: usize = 100;
/// Centres are fitted on a sample of this size, since the silhouette compares every pair of points.
const SAMPLE: usize = 600;

impl Clustering {
    /// Tries each number of clusters from 2 to `most`, from eight k-means++ starts, and keeps the one with
    /// the highest silhouette. `None` if the points are all alike.
    pub fn best(points: &[Vec<f64>], most: usize, seed: u64) -> Option<Self> {
        let mut random = Seeded::new(seed, "k-means");
        let sample = random.sample(points.iter().map(Vec::as_slice).collect(), SAMPLE);
        let fits = (2..=most).filter_map(|clusters| {
            let starts = (0..STARTS).filter_map(|_| spread_out(&sample, clusters, &mut random));
            let (centres, _) =
                starts.map(|start| settle(&sample, start)).min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some((silhouette(&sample, &centres), centres))
        });
        let (silhouette, centres) = fits.min_by(|a, b| b.0.total_cmp(&a.0))?;
        let mut sized: Vec<(usize, Vec<f64>)> = centres.iter().map(|centre| (0, centre.clone())).collect();
        for point in points {
            sized[nearest(&centres, point).0].0 += 1;
        }

        sized.retain(|(size, _)| *size > 0);
        sized.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
        let centres: Vec<Vec<f64>> = sized.into_iter().map(|(_, centre)| centre).collect();
        let members = points.iter().map(|point| nearest(&centres, point).0).collect();
        Some(Self { centres, members, silhouette })
    }

    /// The cluster whose centre is nearest to `point`.
    pub fn nearest(&self, point: &[f64]) -> usize {
        nearest(&self.centres, point).0
    }
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn nearest(centres: &[Vec<f64>], point: &[f64]) -> (usize, f64) {
    let distances = centres.iter().map(|centre| squared_distance(centre, point)).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0))
}

/// k-means++: each further centre is a point drawn in proportion to its squared distance from the rest.
fn spread_out(points: &[&[f64]], clusters: usize, random: &mut Seeded) -> Option<Vec<Vec<f64>>> {
    let mut centres = vec![points.get(random.below(points.len()))?.to_vec()];
    while centres.len() < clusters {
        let weights: Vec<f64> = points.iter().map(|point| nearest(&centres, point).1).collect();
        let mut left = random.unit() * weights.iter().sum::<f64>();
        let chosen = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        })?;
        centres.push(points[chosen].to_vec());
    }
    Some(centres)
}

/// Lloyd's algorithm. Returns the centres and the sum of squared distances to them.
fn settle(points: &[&[f64]], mut centres: Vec<Vec<f64>>) -> (Vec<Vec<f64>>, f64) {
    let mut spread = f64::INFINITY;
    for _ in 0..MAX_ROUNDS {
        let assigned: Vec<(usize, f64)> = points.iter().map(|point| nearest(&centres, point)).collect();
        let before = std::mem::replace(&mut spread, assigned.iter().map(|(_, distance)| distance).sum());
        if spread >= before {
            break;
        }
        for (cluster, centre) in centres.iter_mut().enumerate() {
            let own: Vec<_> = points.iter().zip(&assigned).filter(|(_, to)| to.0 == cluster).collect();
            for (axis, value) in centre.iter_mut().enumerate() {
                *value = mean(own.iter().map(|(point, _)| point[axis])).unwrap_or(*value);
            }
        }
    }
    (centres, spread)
}

fn silhouette(points: &[&[f64]], centres: &[Vec<f64>]) -> f64 {
    let members: Vec<usize> = points.iter().map(|point| nearest(centres, point).0).collect();
    let width = |(point, &own): (&&[f64], &usize)| {
        let mut totals = vec![(0.0, 0.0); centres.len()];
        for (other, &cluster) in points.iter().zip(&members) {
            totals[cluster].0 += squared_distance(point, other).sqrt();
            totals[cluster].1 += 1.0;
        }
        let (distance, size) = totals.swap_remove(own);
        let within = distance / (size - 1.0);
        let between =
            totals.iter().filter(|(_, size)| *size > 0.0).map(|(sum, size)| sum / size).reduce(f64::min);
        between.filter(|_| size > 1.0).map_or(0.0, |between| (between - within) / between.max(within))
    };
    mean(points.iter().zip(&members).map(width)).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_separate_clouds_are_found_largest_first() {
        let mut random = Seeded::new(1, "test");
        let clouds = [(0.0, 0.0, 10), (5.0, 0.0, 30), (0.0, 5.0, 20)];
        let centres = clouds.iter().flat_map(|&(x, y, size)| vec![(x, y); size]);
        let points: Vec<_> = centres.map(|(x, y)| vec![x + random.unit(), y + random.unit()]).collect();
        let clustering = Clustering::best(&points, 6, 1).unwrap();
        assert_eq!(clustering.members, [vec![2; 10], vec![0; 30], vec![1; 20]].concat());
        assert!(clustering.silhouette > 0.8);
    }

    #[test]
    fn points_that_are_all_alike_have_no_clusters() {
        assert!(Clustering::best(&vec![vec![1.0, 2.0]; 9], 4, 1).is_none());
        assert!(Clustering::best(&[], 4, 1).is_none());
    }
}
