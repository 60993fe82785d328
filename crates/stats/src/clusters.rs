//! Items by cluster, and each cluster's sums for some statistics.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;

use crate::draws::{LANES, TimesDrawn};
use crate::{Kinds, Statistic};

pub(crate) struct Clusters<'a> {
    pub of_item: &'a [u32],
    /// The items, cluster after cluster.
    pub items: Vec<usize>,
}

/// The sums of each cluster that are not 0, as a row of (column, value). A cluster with none is left out.
///
/// Each kind of item has a row too, which serves every cluster that is just one such item.
pub(crate) struct ClusterSums {
    cells: Vec<(u32, f64)>,
    rows: Vec<Row>,
    row_of_cluster: Vec<u32>,
    /// For each column, the first that is equal to it in every cluster. Only that one has cells.
    originals: Vec<u32>,
    /// For each statistic, its columns.
    columns: Vec<Range<usize>>,
    /// For each statistic, how many clusters add to it.
    pub counts: Vec<usize>,
    /// For each column, its total and the total of its absolute values.
    totals: Vec<(f64, f64)>,
}

struct Row {
    cells: Range<usize>,
    /// How many clusters have these sums.
    clusters: usize,
}

impl<'a> Clusters<'a> {
    pub fn new(of_item: &'a [u32]) -> Self {
        // Dealing the items into buckets leaves nothing to sort, unless the clusters' numbers have wide gaps.
        let last = of_item.iter().max().map_or(0, |&last| last as usize);
        let shift = (last / (2 * of_item.len() + 1)).checked_ilog2().map_or(0, |bits| bits + 1);
        let bucket = |cluster: u32| cluster as usize >> shift;
        let mut next = vec![0u32; (last >> shift) + 1];
        of_item.iter().for_each(|&cluster| next[bucket(cluster)] += 1);
        next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));

        let mut items = vec![0; of_item.len()];
        for (item, &cluster) in of_item.iter().enumerate() {
            items[next[bucket(cluster)] as usize] = item;
            next[bucket(cluster)] += 1;
        }
        if shift > 0 {
            items.sort_by_key(|&item| of_item[item]);
        }
        Self { of_item, items }
    }

    /// The items of each.
    pub fn iter(&self) -> impl Iterator<Item = &[usize]> {
        self.items.chunk_by(|&a, &b| self.of_item[a] == self.of_item[b])
    }
}

impl ClusterSums {
    pub fn new(clusters: &Clusters, kinds: &Kinds, statistics: &[&dyn Statistic]) -> Self {
        let next = |start: &mut usize, statistic: &&dyn Statistic| {
            Some(std::mem::replace(start, *start + statistic.width())..*start)
        };
        let columns: Vec<Range<usize>> = statistics.iter().scan(0, next).collect();
        let width = columns.last().map_or(0, |last| last.end);
        let items: Vec<usize> = statistics.iter().map(|statistic| statistic.items()).collect();
        let add = |item: usize, sums: &mut [f64]| {
            for ((statistic, columns), _) in
                statistics.iter().zip(&columns).zip(&items).filter(|(_, items)| item < **items)
            {
                statistic.add(item, &mut sums[columns.clone()]);
            }
        };

        let mut all = Self {
            cells: Vec::new(),
            rows: Vec::new(),
            row_of_cluster: Vec::new(),
            originals: (0..width as u32).collect(),
            columns: columns.clone(),
            counts: vec![0; statistics.len()],
            totals: vec![(0.0, 0.0); width],
        };
        let (mut sums, mut of_kind) = (vec![0.0; width], vec![0.0; width]);
        let mut row_of_kind = vec![None; kinds.count()];
        let mut row_of_item = |item: usize, all: &mut Self| {
            let kind = kinds.of(item)?;
            Some(*row_of_kind[kind].get_or_insert_with(|| {
                add(item, &mut of_kind);
                all.take_row(&mut of_kind)
            }))
        };
        for members in clusters.iter() {
            let shared = if let &[only] = members { row_of_item(only, &mut all) } else { None };
            let row = shared.unwrap_or_else(|| {
                for &item in members {
                    match row_of_item(item, &mut all) {
                        Some(row) => all.add_row(row, &mut sums),
                        None => add(item, &mut sums),
                    }
                }
                all.take_row(&mut sums)
            });
            if !all.rows[row].cells.is_empty() {
                all.rows[row].clusters += 1;
                all.row_of_cluster.push(row as u32);
            }
        }
        all.add_up();
        all
    }

    /// Makes a row of `sums`, and leaves them 0.
    fn take_row(&mut self, sums: &mut [f64]) -> usize {
        let start = self.cells.len();
        let used = (0..).zip(sums).filter(|(_, sum)| **sum != 0.0);
        self.cells.extend(used.map(|(column, sum)| (column, std::mem::take(sum))));
        self.rows.push(Row { cells: start..self.cells.len(), clusters: 0 });
        self.rows.len() - 1
    }

    fn add_row(&self, row: usize, sums: &mut [f64]) {
        for &(column, value) in &self.cells[self.rows[row].cells.clone()] {
            sums[column as usize] += value;
        }
    }

    /// Fills `counts` and `totals`.
    fn add_up(&mut self) {
        let owners = self.owners();
        for row in &self.rows {
            let mut counted = None;
            for &(column, value) in &self.cells[row.cells.clone()] {
                let (owner, (total, size)) = (owners[column as usize], &mut self.totals[column as usize]);
                *total += row.clusters as f64 * value;
                *size += row.clusters as f64 * value.abs();
                self.counts[owner] += if counted.replace(owner) == Some(owner) { 0 } else { row.clusters };
            }
        }
    }

    /// For each column, its statistic.
    fn owners(&self) -> Vec<usize> {
        self.columns.iter().enumerate().flat_map(|(owner, own)| own.clone().map(move |_| owner)).collect()
    }

    pub fn clusters(&self) -> usize {
        self.row_of_cluster.len()
    }

    /// A statistic's sums over all clusters, and the same of their absolute values.
    pub fn totals(&self, statistic: usize) -> (Vec<f64>, Vec<f64>) {
        self.totals[self.columns[statistic].clone()].iter().copied().unzip()
    }

    /// Those that some cluster has, each after its number.
    fn rows(&self) -> impl Iterator<Item = (usize, &[(u32, f64)])> {
        let used = self.rows.iter().enumerate().filter(|(_, row)| row.clusters > 0);
        used.map(|(number, row)| (number, &self.cells[row.cells.clone()]))
    }

    /// For each statistic, the variance that resampling tends to as clusters are added: that of the sum of their
    /// influences, given its figure's `slopes`.
    pub fn linear_variances(&self, slopes: &[&[f64]]) -> Vec<f64> {
        let mut moments = vec![(0.0, 0.0); slopes.len()];
        let (owners, slopes) = (self.owners(), slopes.concat());
        for (number, row) in self.rows() {
            let clusters = self.rows[number].clusters as f64;
            for cells in row.chunk_by(|a, b| owners[a.0 as usize] == owners[b.0 as usize]) {
                let influence: f64 =
                    cells.iter().map(|&(column, value)| slopes[column as usize] * value).sum();
                let (total, squares) = &mut moments[owners[cells[0].0 as usize]];
                *total += clusters * influence;
                *squares += clusters * influence * influence;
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
        for (number, row) in self.rows() {
            for &(column, value) in row {
                let hash: &mut u64 = &mut hashes[column as usize];
                *hash = FixedState::default().hash_one((*hash, number, value.to_bits()));
            }
        }

        let mut first = HashMap::new();
        let originals: Vec<u32> =
            (0..).zip(hashes).map(|(column, hash)| *first.entry(hash).or_insert(column)).collect();
        let is_original = |&(column, _): &(u32, f64)| originals[column as usize] == column;
        let mut kept = 0;
        for Row { cells, .. } in &mut self.rows {
            let start = kept;
            kept += self.cells[cells.clone()].iter().filter(|cell| is_original(cell)).count();
            *cells = start..kept;
        }

        self.cells.retain(is_original);
        self.originals = originals;
    }

    /// Each column's totals in `LANES` resamples.
    pub fn resample(&self, by_cluster: &[TimesDrawn]) -> Vec<[f64; LANES]> {
        let mut by_row = vec![[0u16; LANES]; self.rows.len()];
        for (&row, times) in self.row_of_cluster.iter().zip(by_cluster) {
            by_row[row as usize].iter_mut().zip(times).for_each(|(sum, &times)| *sum += times);
        }

        let mut totals = vec![[0.0; LANES]; self.originals.len()];
        for (number, row) in self.rows() {
            let weights = by_row[number].map(f64::from);
            for &(column, value) in row {
                for (total, weight) in totals[column as usize].iter_mut().zip(&weights) {
                    *total += value * weight;
                }
            }
        }
        self.originals.iter().map(|&column| totals[column as usize]).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]

        #[test]
        fn items_come_in_the_order_of_their_clusters_whatever_the_gaps(
            numbers in prop::collection::vec(any::<u32>(), 0..40),
            shift in 0..32,
        ) {
            let of_item = Vec::from_iter(numbers.iter().map(|number| number >> shift));
            let mut sorted = Vec::from_iter(0..of_item.len());
            sorted.sort_by_key(|&item| of_item[item]);
            prop_assert_eq!(Clusters::new(&of_item).items, sorted);
        }
    }
}
