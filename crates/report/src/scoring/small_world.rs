//! The small-world index (Neal 2017): where a graph lies between a ring lattice and a random graph.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use tacit_base::seeded::Seeded;
use tacit_items::graph::Graph;
use tacit_stats::{Estimate, Undefined};

use crate::analysis::{Estimates, Metric};

/// How many the simulated index averages.
pub const RANDOM_GRAPHS: usize = 50;
/// Measuring one graph takes time in proportion to its characters times its links.
const MAX_WORK: usize = 200_000_000;

/// Of the largest connected part of a graph, with direction and kind of relation ignored.
#[derive(Clone, Debug, Serialize)]
pub struct SmallWorld {
    pub characters: usize,
    pub links: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// Each node's neighbours, in ascending order.
struct Network(Vec<Vec<usize>>);

#[derive(Clone, Copy)]
struct NetworkMetrics {
    clustering: f64,
    path_length: f64,
}

impl SmallWorld {
    pub fn compute(graph: &Graph, seed: u64) -> Self {
        // By name, so that the order of a file's rows cannot choose between parts of one size.
        let names: BTreeSet<&str> = graph.characters.iter().map(|character| &*character.name).collect();
        let numbers: HashMap<&str, usize> = names.into_iter().zip(0..).collect();
        let ends = graph.held().filter_map(|edge| {
            Some((*numbers.get(&*edge.claim.subject)?, *numbers.get(&*edge.claim.object)?))
        });

        let network = Network::new(numbers.len(), ends).largest_part();
        let nodes = network.0.len();
        let links = network.0.iter().map(Vec::len).sum::<usize>() / 2;
        let metrics = match nodes {
            ..3 => Err(Undefined::TooFewLinks),
            _ if nodes * links > MAX_WORK => Err(Undefined::TooManyPaths),
            _ => Ok(network.metrics()),
        };

        let mut estimates = Estimates::default();
        estimates.set(Metric::Clustering, metrics.map(|metrics| metrics.clustering));
        estimates.set(Metric::PathLength, metrics.map(|metrics| metrics.path_length));
        estimates
            .set(Metric::SmallWorld, metrics.and_then(|metrics| metrics.index(by_formula(nodes, links))));
        let simulated = metrics.and_then(|metrics| metrics.index(simulated(nodes, links, seed)?));
        estimates.set(Metric::SmallWorldSimulated, simulated);
        Self { characters: nodes, links, estimates }
    }
}

/// The lattice and the random graph, as they are in the limit of many nodes with few links each.
fn by_formula(nodes: usize, links: usize) -> [NetworkMetrics; 2] {
    let n = nodes as f64;
    let k = 2.0 * links as f64 / nodes as f64;
    [
        NetworkMetrics { clustering: 3.0 * (k - 2.0) / (4.0 * (k - 1.0)), path_length: n / (2.0 * k) },
        NetworkMetrics { clustering: k / n, path_length: n.ln() / k.ln() },
    ]
}

/// The same two, built with these very numbers of nodes and links, and measured.
fn simulated(nodes: usize, links: usize, seed: u64) -> Result<[NetworkMetrics; 2], Undefined> {
    if nodes * links * RANDOM_GRAPHS > MAX_WORK {
        return Err(Undefined::TooManyPaths);
    }
    let ring = (1..).flat_map(|reach| (0..nodes).map(move |node| (node, (node + reach) % nodes)));
    let lattice = Network::new(nodes, ring.take(links)).metrics();

    let mut random = Seeded::new(seed, "small world");
    let mut draw = || {
        let mut drawn = BTreeSet::new();
        while drawn.len() < links {
            let (a, b) = (random.below(nodes), random.below(nodes));
            if a != b {
                drawn.insert((a.min(b), a.max(b)));
            }
        }
        Network::new(nodes, drawn.into_iter()).largest_part().metrics()
    };

    let samples: Vec<NetworkMetrics> = (0..RANDOM_GRAPHS).map(|_| draw()).collect();
    let mean =
        |part: fn(&NetworkMetrics) -> f64| samples.iter().map(part).sum::<f64>() / RANDOM_GRAPHS as f64;
    Ok([
        lattice,
        NetworkMetrics {
            clustering: mean(|metrics| metrics.clustering),
            path_length: mean(|metrics| metrics.path_length),
        },
    ])
}

impl NetworkMetrics {
    /// With the references the wrong way round, the formula still gives a number, but it means nothing.
    fn index(self, [lattice, random]: [Self; 2]) -> Estimate {
        const ROUNDING: f64 = 1e-9;
        let longer = lattice.path_length - random.path_length;
        let tighter = lattice.clustering - random.clustering;
        if longer < ROUNDING || tighter < ROUNDING {
            return Err(Undefined::LatticeLikeRandom);
        }
        Ok((lattice.path_length - self.path_length) / longer * (self.clustering - random.clustering)
            / tighter)
    }
}

impl Network {
    fn new(nodes: usize, links: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut neighbours = vec![BTreeSet::new(); nodes];
        for (a, b) in links.filter(|(a, b)| a != b) {
            neighbours[a].insert(b);
            neighbours[b].insert(a);
        }
        Self(neighbours.into_iter().map(Vec::from_iter).collect())
    }

    /// The nodes reached from `start` that were not yet `seen`, each with its distance.
    fn walk(&self, start: usize, seen: &mut [bool]) -> Vec<(usize, usize)> {
        let mut reached = Vec::from_iter((!std::mem::replace(&mut seen[start], true)).then_some((start, 0)));
        let mut next = 0;
        while let Some(&(node, distance)) = reached.get(next) {
            let new = self.0[node].iter().filter(|&&other| !std::mem::replace(&mut seen[other], true));
            reached.extend(new.map(|&other| (other, distance + 1)));
            next += 1;
        }
        reached
    }

    fn largest_part(&self) -> Self {
        let mut seen = vec![false; self.0.len()];
        let parts = (0..self.0.len()).map(|start| self.walk(start, &mut seen));
        let largest = parts.max_by_key(Vec::len).unwrap_or_default();
        let mut members: Vec<usize> = largest.into_iter().map(|(node, _)| node).collect();
        members.sort_unstable();
        let within = |&node: &usize| {
            self.0[node].iter().filter_map(|other| members.binary_search(other).ok()).collect()
        };
        Self(members.iter().map(within).collect())
    }

    /// Of a connected network with two nodes or more. A node with one neighbour has a clustering of 0.
    fn metrics(&self) -> NetworkMetrics {
        let nodes = self.0.len();
        let local = |own: &Vec<usize>| {
            let closed =
                own.iter().flat_map(|&next| &self.0[next]).filter(|far| own.binary_search(far).is_ok());
            closed.count() as f64 / (own.len() * (own.len() - 1)).max(1) as f64
        };
        let walks = (0..nodes).flat_map(|start| self.walk(start, &mut vec![false; nodes]));
        NetworkMetrics {
            clustering: self.0.iter().map(local).sum::<f64>() / nodes as f64,
            path_length: walks.map(|(_, distance)| distance).sum::<usize>() as f64
                / (nodes * (nodes - 1)) as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scoring::fixture::graph;

    fn measured(links: impl IntoIterator<Item = (usize, usize)>) -> SmallWorld {
        let facts: Vec<String> = links.into_iter().map(|(a, b)| format!("{a}/friend/{b}")).collect();
        SmallWorld::compute(&graph(&facts.join("; ")), 1)
    }

    fn ring() -> impl Iterator<Item = (usize, usize)> {
        (0..40).flat_map(|node| [(node, (node + 1) % 40), (node, (node + 2) % 40)])
    }

    #[test]
    fn only_the_largest_part_counts_and_each_pair_once() {
        let kite = measured([(0, 1), (1, 0), (1, 2), (2, 0), (2, 3), (3, 3), (7, 8)]);
        assert_eq!((kite.characters, kite.links), (4, 4));
        assert!((kite.estimates.value(Metric::Clustering).unwrap() - 7.0 / 12.0).abs() < 1e-12);
        assert_eq!(kite.estimates.value(Metric::PathLength), Some(8.0 / 6.0));
    }

    #[test]
    fn a_lattice_scores_nothing_and_a_few_short_cuts_raise_it() {
        let index = |world: SmallWorld| world.estimates.value(Metric::SmallWorldSimulated).unwrap();
        assert_eq!(index(measured(ring())), 0.0);
        assert!(index(measured(ring().chain([(0, 20), (10, 30), (5, 25), (15, 35)]))) > 0.5);
    }

    #[test]
    fn the_formula_gives_the_karate_clubs_index() {
        let club = NetworkMetrics { clustering: 0.570_638_478, path_length: 2.408_199_643 };
        assert!((club.index(by_formula(34, 78)).unwrap() - 1.000_844).abs() < 1e-6);
    }

    #[test]
    fn a_pair_a_chain_and_a_clique_have_no_index() {
        let clique = (0..6).flat_map(|a| (0..a).map(move |b| (a, b)));
        let cases = [
            (measured([(0, 1)]), Undefined::TooFewLinks),
            (measured((0..9).map(|node| (node, node + 1))), Undefined::LatticeLikeRandom),
            (measured(clique), Undefined::LatticeLikeRandom),
        ];
        for (world, reason) in cases {
            for metric in [Metric::SmallWorld, Metric::SmallWorldSimulated] {
                assert_eq!(world.estimates.get(metric).unwrap().value, Err(reason));
            }
        }
    }
}
