//! Gathers ratings from a table of either shape, and refuses those that contradict each other.

use std::collections::HashMap;

use super::Ratings;
use crate::error::Result;
use crate::tabular::{Row, Table, quoted};
use crate::words::first_few;

const MAX_RATINGS: usize = 20_000_000;

pub struct Builder<'a> {
    table: &'a Table<'a>,
    pub cluster_column: Option<usize>,
    pub keep_na: bool,
    ratings: Ratings,
    /// The line of each rating.
    lines: Vec<u32>,
    cluster_of_item: Vec<u32>,
}

impl<'a> Builder<'a> {
    pub fn new(table: &'a Table<'a>, cluster_column: Option<usize>, keep_na: bool) -> Self {
        Self {
            table,
            cluster_column,
            keep_na,
            ratings: Ratings::default(),
            lines: Vec::new(),
            cluster_of_item: Vec::new(),
        }
    }

    pub fn add(&mut self, row: &Row, item: &str, rater: &str, label: &str) -> Result<()> {
        let refuse = |problem: String| self.table.sheet.error(row.line(), problem);
        let label =
            self.ratings.labels.read_cell(label, self.keep_na).map_err(|error| refuse(error.to_string()))?;
        let Some(label) = label else { return Ok(()) };
        if item.is_empty() || rater.is_empty() {
            let absent = if item.is_empty() { "item" } else { "rater" };
            return Err(refuse(format!(
                "there is a label but no {absent}. Fill it in, or remove the row if it is a total or a note."
            )));
        }
        if self.lines.len() == MAX_RATINGS {
            return Err(refuse(format!("there are more than {MAX_RATINGS} ratings. Split the table.")));
        }
        let item = self.ratings.items.intern(item);
        if let Some(column) = self.cluster_column {
            self.place(item, row, row.cell(column))?;
        }
        self.ratings.item.push(item);
        self.ratings.rater.push(self.ratings.raters.intern(rater));
        self.ratings.label.push(label);
        self.lines.push(row.line() as u32);
        Ok(())
    }

    fn place(&mut self, item: u32, row: &Row, cluster_name: &str) -> Result<()> {
        let cluster = self.ratings.clusters.intern(cluster_name);
        let Some(&earlier) = self.cluster_of_item.get(item as usize) else {
            self.cluster_of_item.push(cluster);
            return Ok(());
        };
        if earlier == cluster {
            return Ok(());
        }
        let problem = format!(
            "item {} is in cluster {} here, but in {} on {}. Give each item one cluster.",
            quoted(self.ratings.items.name(item)),
            quoted(cluster_name),
            quoted(self.ratings.clusters.name(earlier)),
            self.table.sheet.line_name(self.first_line(item))
        );
        Err(self.table.sheet.error(row.line(), problem))
    }

    fn first_line(&self, item: u32) -> usize {
        self.ratings
            .item
            .iter()
            .position(|&other| other == item)
            .map_or(0, |rating| self.lines[rating] as usize)
    }

    pub fn finish(mut self, notes: &mut Vec<String>) -> Result<Ratings> {
        let file_name = self.table.sheet.file_name();
        if self.lines.is_empty() {
            return Err(self.table.header_error("there are no ratings under this header."));
        }
        self.refuse_repeats()?;
        self.finish_clusters(notes)?;
        notes.extend(self.ratings.labels.take_notes(file_name));
        let mut spellings = HashMap::new();
        let alike: Vec<_> = (self.ratings.raters.iter())
            .filter_map(|name| Some((spellings.insert(name.to_lowercase(), name)?, name)))
            .map(|(first, second)| format!("{} and {}", quoted(first), quoted(second)))
            .collect();
        if !alike.is_empty() {
            notes.push(format!("{file_name}: these count as different raters: {}.", first_few(alike)));
        }
        Ok(self.ratings)
    }

    fn finish_clusters(&mut self, notes: &mut Vec<String>) -> Result<()> {
        let Some(column) = self.cluster_column else { return Ok(()) };
        let Some(blank) = self.ratings.clusters.find("") else {
            self.ratings.cluster_of_item = Some(std::mem::take(&mut self.cluster_of_item));
            return Ok(());
        };
        let name = quoted(self.table.header.cell(column));
        if self.ratings.clusters.len() > 1 {
            let item = self.cluster_of_item.iter().position(|&cluster| cluster == blank).unwrap_or_default();
            let problem =
                format!("the column {name} is empty here. Give every item a cluster, or remove the column.");
            return Err(self.table.sheet.error(self.first_line(item as u32), problem));
        }
        notes.push(format!(
            "{}: the column {name} is empty, so there are no clusters.",
            self.table.sheet.file_name()
        ));
        self.ratings.clusters = Default::default();
        Ok(())
    }

    /// Sorting takes a fraction of the time and memory that a set of pairs would.
    fn refuse_repeats(&self) -> Result<()> {
        let Ratings { item, rater, items, raters, .. } = &self.ratings;
        let pair = |rating: u32| (item[rating as usize], rater[rating as usize]);
        let mut order: Vec<u32> = (0..item.len() as u32).collect();
        order.sort_by_key(|&rating| item[rating as usize]);
        // For each rater, their rating of the latest item that they rated.
        let mut latest = vec![None; raters.len()];
        let repeats = order.into_iter().filter_map(|rating| {
            let earlier = latest[pair(rating).1 as usize].replace(rating)?;
            (pair(earlier) == pair(rating)).then_some((rating, earlier))
        });
        let Some((second, first)) = repeats.min() else { return Ok(()) };
        let problem = format!(
            "rater {} already rated item {} on {}. Keep one of the two.",
            quoted(raters.name(pair(first).1)),
            quoted(items.name(pair(first).0)),
            self.table.sheet.line_name(self.lines[first as usize] as usize)
        );
        Err(self.table.sheet.error(self.lines[second as usize] as usize, problem))
    }
}
