//! Free text that is a list, with an entry on each line.

use std::collections::{BTreeMap, BTreeSet};

use tacit_forms::observations::Observations;
use tacit_forms::plan::MeasureKind;
use tacit_items::triplet::folded;

use crate::analysis::questions::MeasureData;

/// One line that people typed about one item, however many did.
#[derive(Clone, Debug)]
pub struct ListedLine {
    pub measure: String,
    pub item: String,
    pub text: String,
    pub people: usize,
}

/// The commonest first. Lines that differ only in case, spacing, a bullet or a full stop are one.
pub fn all(observations: &Observations, measure_data: &[MeasureData]) -> Vec<ListedLine> {
    let mut found: BTreeMap<(u32, String), (&str, BTreeSet<u32>)> = BTreeMap::new();
    for rating in
        MeasureData::of_kind(measure_data, MeasureKind::List).flat_map(|data| data.counted(observations))
    {
        let lines = rating.value.lines().map(|line| line.trim().trim_matches(['-', '*', '•', '.']).trim());
        for line in lines.filter(|line| !line.is_empty()) {
            let (_, people) = found.entry((rating.item, folded(line))).or_insert((line, BTreeSet::new()));
            people.insert(rating.rater);
        }
    }

    let listed = found.into_iter().map(|((item, _), (text, people))| {
        let item = &observations.items[item as usize];
        ListedLine {
            measure: item.measure.clone(),
            item: item.id.clone(),
            text: text.to_owned(),
            people: people.len(),
        }
    });
    let mut listed: Vec<ListedLine> = listed.collect();
    listed.sort_by_key(|entry| std::cmp::Reverse(entry.people));
    listed
}
