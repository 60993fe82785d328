//! Numbers the systems and the items of pairwise votes. An item is two systems' answers to one question.

use foldhash::HashMap;
use tacit_base::error::Result;
use tacit_base::text::spelling;
use tacit_items::item_table::ID_JOINT;

use super::columns::ContestColumns;
use super::{ContestJudge, ContestVote};
use crate::tabular::Interner;
use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::ratings::ids::{canonical, loose};
use crate::tabular::ratings::judges::{lengths, text_lengths};

pub const MAX_SYSTEMS: usize = 1000;

pub struct ContestItems {
    /// Each as first spelled. Case and spacing do not tell systems apart.
    pub systems: Interner,
    pub contests: Vec<Contest>,
    /// For each item, the first answer's length less the second's. Empty if no file has lengths.
    pub length_gaps: Vec<Option<f64>>,
    /// Whether a column told which items share a question.
    pub has_clusters: bool,
    system_keys: Interner,
    /// Empty where nothing needs a question's name, and its code in people's file serves.
    questions: Interner,
    clusters: Interner,
    /// Whether other files' rows are to be matched with people's.
    is_shared: bool,
    by_key: HashMap<(u32, [u32; 2]), u32>,
}

#[derive(Clone, Copy)]
pub struct Contest {
    pub systems: [u32; 2],
    pub cluster: u32,
    question: Option<u32>,
}

/// Past every cluster that has a name. An item with none is a cluster of its own.
const UNNAMED_CLUSTERS: u32 = 1 << 31;

impl ContestItems {
    pub(super) fn new(frame: &DataFrame, columns: &ContestColumns, has_judges_files: bool) -> Self {
        Self {
            systems: Interner::default(),
            contests: Vec::with_capacity(frame.rows()),
            length_gaps: Vec::new(),
            has_clusters: columns.cluster.is_some(),
            system_keys: Interner::default(),
            questions: Interner::default(),
            clusters: Interner::default(),
            is_shared: has_judges_files || !columns.judges.is_empty(),
            by_key: HashMap::default(),
        }
    }

    /// The question and the two systems, in words.
    pub fn name(&self, item: usize) -> String {
        let Contest { systems: [first, second], question, .. } = self.contests[item];
        let question =
            question.map_or_else(|| (item + 1).to_string(), |it| self.questions.name(it).to_owned());
        format!("{question}: {} against {}", self.systems.name(first), self.systems.name(second))
    }

    /// For each row, its item and whether it has the systems the other way round. `None` if a system meets itself.
    pub(super) fn add_rows(
        &mut self,
        frame: &DataFrame,
        columns: &ContestColumns,
    ) -> Result<Vec<Option<(u32, bool)>>> {
        let [first, second] = columns.sides;
        let sides = [self.number_systems(frame, first)?, self.number_systems(frame, second)?];
        let questions = ids(frame, &columns.question, self.is_shared.then_some(&mut self.questions));
        let clusters = ids(frame, columns.cluster.as_slice(), self.is_shared.then_some(&mut self.clusters));

        // Items are numbered question by question, so that the analysis reads each question's from one place in memory.
        let contest = |row: usize| Contest {
            systems: sides.each_ref().map(|side| side[row]),
            cluster: clusters.get(row).copied().flatten().unwrap_or(UNNAMED_CLUSTERS),
            question: questions.get(row).copied().flatten(),
        };
        let mut by_question: Vec<(Contest, u32)> = (0..frame.rows()).map(contest).zip(0..).collect();
        drop((sides, questions, clusters));
        by_question.sort_unstable_by_key(|(contest, row)| {
            u64::from(contest.question.unwrap_or(0)) << 32 | u64::from(*row)
        });

        let mut rows = vec![None; frame.rows()];
        for same_question in by_question.chunk_by(|a, b| a.0.question == b.0.question) {
            for &(contest, row) in same_question.iter().filter(|(it, _)| it.systems[0] != it.systems[1]) {
                rows[row as usize] = Some(self.place(contest));
            }
            if !self.is_shared {
                // Clearing takes as long as the map is large, so one huge question must not leave it so.
                self.by_key.clear();
                self.by_key.shrink_to(MAX_SYSTEMS);
            }
        }

        self.add_lengths(frame, columns, &rows);
        Ok(rows)
    }

    /// The contest's item, which is added if it is new, and whether that has the systems the other way round.
    fn place(&mut self, mut contest: Contest) -> (u32, bool) {
        let next = self.contests.len() as u32;
        let [first, second] = contest.systems;
        let key = contest.question.map(|question| (question, [first.min(second), first.max(second)]));
        let item = key.map_or(next, |key| *self.by_key.entry(key).or_insert(next));
        if item == next {
            contest.cluster += if contest.cluster == UNNAMED_CLUSTERS { item } else { 0 };
            self.contests.push(contest);
        }
        (item, self.contests[item as usize].systems != contest.systems)
    }

    /// For each row, the system that this column names.
    fn number_systems(&mut self, frame: &DataFrame, at: usize) -> Result<Vec<u32>> {
        let column = &frame.columns[at];
        let mut by_code = vec![None; column.names().len()];
        let mut number = |(row, &code): (usize, &u32)| {
            if let Some(system) = by_code[code as usize] {
                return Ok(system);
            }
            if code == FrameColumn::EMPTY {
                return Err(frame.row_error(
                    row,
                    format!("there is no system in {}. Fill it in, or remove the row.", frame.names([at])),
                ));
            }

            let system = self.system_keys.intern(&spelling::key(column.value(code)));
            if system as usize == MAX_SYSTEMS {
                let problem = format!(
                    "there are over {MAX_SYSTEMS} systems. Check that {} names systems, and not their answers.",
                    frame.names([at])
                );
                return Err(frame.row_error(row, problem));
            }
            if system as usize == self.systems.len() {
                self.systems.intern(column.value(code));
            }
            Ok(*by_code[code as usize].insert(system))
        };
        column.codes().iter().enumerate().map(&mut number).collect()
    }

    fn add_lengths(&mut self, frame: &DataFrame, columns: &ContestColumns, rows: &[Option<(u32, bool)>]) {
        if columns.lengths.is_some() || !self.length_gaps.is_empty() {
            self.length_gaps.resize(self.contests.len(), None);
        }
        let Some(sides) = columns.lengths else { return };

        let measure = if columns.has_texts { text_lengths } else { lengths };
        let sides = sides.map(|at| (frame.columns[at].codes(), measure(&frame.columns[at])));
        for (row, (item, is_swapped)) in
            rows.iter().enumerate().filter_map(|(row, &placed)| Some((row, placed?)))
        {
            let [first, second] = sides.each_ref().map(|(codes, lengths)| lengths[codes[row] as usize]);
            let gap = first
                .zip(second)
                .map(|(first, second)| if is_swapped { second - first } else { first - second });
            self.length_gaps[item as usize] = self.length_gaps[item as usize].or(gap);
        }
    }

    /// An item has its systems as people's rows do. If those differ it goes by the alphabet, so that the order of the
    /// rows changes nothing.
    pub(super) fn settle_order(&mut self, votes: &mut [ContestVote], judges: &mut [ContestJudge]) {
        if judges.is_empty() {
            return;
        }
        let mut is_turned = vec![false; self.contests.len()];
        for vote in votes.iter().filter(|vote| vote.is_swapped) {
            let [first, second] =
                self.contests[vote.item as usize].systems.map(|it| self.system_keys.name(it));
            is_turned[vote.item as usize] = first > second;
        }

        for item in (0..is_turned.len()).filter(|&item| is_turned[item]) {
            self.contests[item].systems.reverse();
            self.length_gaps.get_mut(item).into_iter().flatten().for_each(|gap| *gap = -*gap);
        }
        let all = votes.iter_mut().chain(judges.iter_mut().flat_map(|judge| &mut judge.verdicts));
        for vote in all.filter(|vote| is_turned[vote.item as usize]) {
            (vote.winner, vote.is_swapped) = (vote.winner.opposite(), !vote.is_swapped);
        }
    }
}

/// For each row, a number for its cells in `columns`, unless the first is empty. With `names`, equal cells get equal
/// numbers in every file. Empty if there are no columns.
fn ids(frame: &DataFrame, columns: &[usize], names: Option<&mut Interner>) -> Vec<Option<u32>> {
    let Some((&first, rest)) = columns.split_first() else { return Vec::new() };
    let filled = |&code: &u32| Some(code).filter(|&code| code != FrameColumn::EMPTY);
    let mut ids: Vec<Option<u32>> = frame.columns[first].codes().iter().map(filled).collect();
    for &at in rest {
        let mut joined = HashMap::default();
        for (id, &code) in ids.iter_mut().zip(frame.columns[at].codes()) {
            let next = joined.len() as u32;
            *id = id.map(|id| *joined.entry((id, code)).or_insert(next));
        }
    }

    let Some(names) = names else { return ids };
    let name = |row: usize| {
        let parts = columns.iter().map(|&at| loose(&canonical(frame.columns[at].cell(row))).into_owned());
        parts.collect::<Vec<_>>().join(ID_JOINT)
    };
    let mut shared = vec![None; frame.rows().max(frame.columns[first].names().len())];
    let share = |(row, id): (usize, Option<u32>)| {
        Some(*shared[id? as usize].get_or_insert_with(|| names.intern(&name(row))))
    };
    ids.into_iter().enumerate().map(share).collect()
}
