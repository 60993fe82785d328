//! The ways in which a table's rows are divided: by system, and by each tag.

use tacit_base::text::spelling;
use tacit_files::tabular::Interner;
use tacit_forms::observations::population::Population;
use tacit_items::item_table::{GROUP_TAG, SYSTEM_TAGS, is_usual_system_tag};

use super::figures::Quantity;
use super::question::Question;

/// The most values of a column that are estimated one by one, and the most figures that they may make together.
pub const MAX_VALUES: usize = 1000;
pub const MAX_FIGURES: usize = 20_000;
/// The most values, of all columns together, that may help to predict people's answers.
const MAX_PREDICTING: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupingKind {
    Systems,
    /// Each row compares two systems, and so is in two groups.
    Pairs,
    Tag,
}

pub struct Grouping {
    pub kind: GroupingKind,
    pub name: String,
    pub values: Vec<String>,
    /// By group, how many rows it has, and how many of them are reversed.
    pub rows: Vec<usize>,
    pub reversed: Vec<usize>,
    /// Whether its groups are few enough to be predictors.
    pub may_predict: bool,
    /// One, or two for pairs: the index of a tag, and the group of each of its values.
    columns: Vec<(usize, Vec<usize>)>,
}

impl Grouping {
    /// The systems come first. Also gives the names of the columns that have too many values.
    pub fn all(table: &Population, question: &Question) -> (Vec<Self>, Vec<String>) {
        let find = |name: &str| table.tags.iter().position(|tag| tag.name == name);
        let pair = find(SYSTEM_TAGS[1]).zip(find(SYSTEM_TAGS[2])).filter(|_| question.is_comparison());
        let usual = || table.tags.iter().position(|tag| is_usual_system_tag(&tag.name));
        let system = find(SYSTEM_TAGS[0]).or_else(usual).filter(|_| pair.is_none());

        let mut wanted = Vec::from_iter(pair.map(|(a, b)| (GroupingKind::Pairs, vec![a, b])));
        wanted.extend(system.map(|tag| (GroupingKind::Systems, vec![tag])));
        let is_tag = |&tag: &usize| table.tags[tag].name.starts_with(GROUP_TAG) && Some(tag) != system;
        wanted.extend((0..table.tags.len()).filter(is_tag).map(|tag| (GroupingKind::Tag, vec![tag])));

        let outcomes: usize = question.quantities().map(|quantity| question.outcomes(quantity).len()).sum();
        let most = MAX_VALUES.min(MAX_FIGURES / outcomes.max(1));
        let (mut groupings, mut left_out, mut room) = (Vec::new(), Vec::new(), MAX_PREDICTING);
        for (kind, tags) in wanted {
            let name = &table.tags[tags[0]].name;
            let name = name.strip_prefix(GROUP_TAG).unwrap_or(name).to_owned();
            if tags.iter().any(|&tag| table.tags[tag].values.len() > most) {
                left_out.push(name);
                continue;
            }
            let mut grouping = Self::new(table, kind, name, &tags);
            grouping.may_predict = grouping.values.len() <= room;
            room -= if grouping.may_predict { grouping.values.len() } else { 0 };
            groupings.push(grouping);
        }
        (groupings, left_out)
    }

    fn new(table: &Population, kind: GroupingKind, name: String, tags: &[usize]) -> Self {
        let (mut keys, mut values) = (Interner::default(), Vec::new());
        let mut group = |value: &String| {
            let key = if kind == GroupingKind::Tag { value.clone() } else { spelling::key(value) };
            let group = keys.intern(&key) as usize;
            values.extend((group == values.len()).then(|| value.clone()));
            group
        };
        let columns = tags.iter().map(|&tag| (tag, table.tags[tag].values.iter().map(&mut group).collect()));
        let columns = columns.collect();

        let zeros = vec![0; values.len()];
        let mut grouping =
            Self { kind, name, values, rows: zeros.clone(), reversed: zeros, may_predict: false, columns };
        for row in 0..table.rows() {
            for (group, is_reversed) in grouping.groups(table, row) {
                grouping.rows[group] += 1;
                grouping.reversed[group] += usize::from(is_reversed);
            }
        }
        grouping
    }

    /// The groups that a row is in, and whether it is reversed there. A system does not meet itself.
    pub fn groups(&self, table: &Population, row: usize) -> impl Iterator<Item = (usize, bool)> + use<> {
        let group = |side: usize| {
            let (tag, groups) = self.columns.get(side)?;
            Some((groups[table.tags[*tag].place(row)?], side == 1))
        };
        let found = match (self.kind, group(0), group(1)) {
            (GroupingKind::Pairs, Some(a), Some(b)) if a.0 != b.0 => [Some(a), Some(b)],
            (GroupingKind::Pairs, ..) => [None, None],
            (_, only, _) => [only, None],
        };
        found.into_iter().flatten()
    }

    /// Compared systems have win rates, and nothing else has.
    pub fn suits(&self, quantity: Quantity) -> bool {
        (self.kind == GroupingKind::Pairs) == (quantity == Quantity::WinRate)
    }

    /// The groups that have rows: numbers by value, then words by alphabet.
    pub fn in_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.values.len()).filter(|&group| self.rows[group] > 0).collect();
        order.sort_by(|&a, &b| spelling::natural_order(&self.values[a], &self.values[b]));
        order
    }
}
