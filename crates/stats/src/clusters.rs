//! Items by cluster, and each cluster's sums for some statistics.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use tacit_base::seeded::Seeded;

use crate::Statistic;

pub(crate) struct Clusters<'a> {
    pub of_item: &'a [u32],
    /// The items, cluster after cluster.
    items: Vec<usize>,
}

/// The sums of each cluster that are not 0, as (column, value). A cluster with none is left out.
pub(crate) struct ClusterSums {
    cells: Vec<(u32, f64)>,
    ends: Vec<usize>,
    /// For each column, the first that is equal to it in every cluster. Only that one has cells.
    originals: Vec<u32>,
    /// For each statistic, its columns.
    columns: Vec<Range<usize>>,
    /// For each statistic, how many clusters add to it.
    pub counts: Vec<usize>,
    /// For each column, its total and the total of its absolute values.
    totals: Vec<(f64, f64)>,
}

/// Resamples summed side by side, which lets the compiler use vector instructions.
pub(crate) const LANES: usize = 16;

impl<'a> Clusters<'a> {
    pub fn new(of_item: &'a [u32]) -> Self {
        let mut items: Vec<usize> = (0..of_item.len()).collect();
        items.sort_by_key(|&item| of_item[item]);
        Self { of_item, items }
    }

    /// The items of each.
    pub fn iter(&self) -> impl Iterator<Item = &[usize]> {
        self.items.chunk_by(|&a, &b| self.of_item[a] == self.of_item[b])
    }
}

impl ClusterSums {
    pub fn new(clusters: &Clusters, statistics: &[&dyn Statistic]) -> Self {
        let next = |start: &mut usize, statistic: &&dyn Statistic| {
            Some(std::mem::replace(start, *start + statistic.width())..*start)
        };
        let columns: Vec<Range<usize>> = statistics.iter().scan(0, next).collect();
        let width = columns.last().map_or(0, |last| last.end);

        let (mut cells, mut ends) = (Vec::new(), Vec::new());
        let mut counts = vec![0; statistics.len()];
        let mut totals = vec![(0.0, 0.0); width];
        let mut sums = vec![0.0; width];
        for members in clusters.iter() {
            for ((statistic, columns), count) in statistics.iter().zip(&columns).zip(&mut counts) {
                let own = &mut sums[columns.clone()];
                members
                    .iter()
                    .filter(|&&item| item < statistic.items())
                    .for_each(|&item| statistic.add(item, own));

                let before = cells.len();
                let used = (columns.start as u32..).zip(own).filter(|(_, sum)| **sum != 0.0);
                cells.extend(used.map(|(column, sum)| (column, std::mem::take(sum))));
                *count += usize::from(cells.len() > before);
            }
            if cells.len() > ends.last().copied().unwrap_or(0) {
                ends.push(cells.len());
            }
        }
        for &(column, value) in &cells {
            totals[column as usize].0 += value;
            totals[column as usize].1 += value.abs();
        }
        Self { cells, ends, originals: (0..width as u32).collect(), columns, counts, totals }
    }

    pub fn clusters(&self) -> usize {
        self.ends.len()
    }

    /// A statistic's sums over all clusters, and the same of their absolute values.
    pub fn totals(&self, statistic: usize) -> (Vec<f64>, Vec<f64>) {
        self.totals[self.columns[statistic].clone()].iter().copied().unzip()
    }

    fn rows(&self) -> impl Iterator<Item = &[(u32, f64)]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.cells[std::mem::replace(start, end)..end]))
    }

    /// For each statistic, the variance that resampling tends to as clusters are added: that of the sum of their
    /// influences, given its figure's `slopes`.
    pub fn linear_variances(&self, slopes: &[&[f64]]) -> Vec<f64> {
        let owners =
            slopes.iter().enumerate().flat_map(|(owner, own)| own.iter().map(move |&slope| (owner, slope)));
        let owners: Vec<(usize, f64)> = owners.collect();

        let mut moments = vec![(0.0, 0.0); slopes.len()];
        for row in self.rows() {
            for cells in row.chunk_by(|a, b| owners[a.0 as usize].0 == owners[b.0 as usize].0) {
                let influence: f64 =
                    cells.iter().map(|&(column, value)| owners[column as usize].1 * value).sum();
                let (total, squares) = &mut moments[owners[cells[0].0 as usize].0];
                *total += influence;
                *squares += influence * influence;
            }
        }
        moments
            .into_iter()
            .map(|(total, squares)| (squares - total * total / self.clusters() as f64).max(0.0))
            .collect()
    }

    /// Statistics share many of their sums, such as the number of items. Equal hashes find those.
    pub fn drop_repeats(&mut self) {
        let mut hashes = vec![0; self.originals.len()];
        for (cluster, row) in self.rows().enumerate() {
            for &(column, value) in row {
                let hash: &mut u64 = &mut hashes[column as usize];
                *hash = FixedState::default().hash_one((*hash, cluster, value.to_bits()));
            }
        }

        let mut first = HashMap::new();
        let originals: Vec<u32> =
            (0..).zip(hashes).map(|(column, hash)| *first.entry(hash).or_insert(column)).collect();
        let is_original = |&(column, _): &(u32, f64)| originals[column as usize] == column;
        let kept = self.rows().scan(0, |kept, row| {
            *kept += row.iter().filter(|cell| is_original(cell)).count();
            Some(*kept)
        });

        self.ends = kept.collect();
        self.cells.retain(is_original);
        self.originals = originals;
    }

    /// Each column's totals in `LANES` resamples.
    pub fn resample(&self, random: &mut Seeded) -> Vec<[f64; LANES]> {
        let clusters = self.clusters();
        let mut drawn = vec![0u16; clusters * LANES];
        for lane in drawn.chunks_mut(clusters) {
            for _ in 0..clusters {
                lane[random.below(clusters)] += 1;
            }
        }

        let mut totals = vec![[0.0; LANES]; self.originals.len()];
        for (cluster, row) in self.rows().enumerate() {
            let weights: [f64; LANES] =
                std::array::from_fn(|lane| f64::from(drawn[lane * clusters + cluster]));
            for &(column, value) in row {
                for (total, weight) in totals[column as usize].iter_mut().zip(&weights) {
                    *total += value * weight;
                }
            }
        }
        self.originals.iter().map(|&column| totals[column as usize]).collect()
    }
}
