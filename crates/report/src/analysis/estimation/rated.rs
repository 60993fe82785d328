//! The rows that have votes, and the groups that they are in.

use std::collections::HashMap;

use tacit_forms::observations::population::Population;
use tacit_stats::sampled::{Member, Sample};

use super::figures::{Figures, PartEstimates};
use super::groupings::Grouping;
use super::question::Question;

/// A column's groups predict once they have this many rated contexts each, on average. With fewer they add noise.
const CONTEXTS_TO_PREDICT: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct SampleVote<'a> {
    /// A row of the population.
    pub row: usize,
    /// Any number that stands for one person.
    pub rater: u32,
    /// As the study stores it.
    pub answer: &'a str,
}

/// A grouping's index, and one of its groups.
pub type GroupId = (usize, usize);

/// Its rows are numbered in the table's order.
pub struct Rated<'a> {
    pub sample: Sample,
    /// By rated row, the table's.
    pub rows: Vec<usize>,
    /// The different answers, and by vote the place of its own.
    pub answers: Vec<&'a str>,
    pub answer_of_vote: Vec<usize>,
    /// By grouping and group.
    pub members: Vec<Vec<Vec<Member>>>,
    contexts: Vec<u32>,
    judgments: Vec<usize>,
    raters: Vec<u32>,
}

impl<'a> Rated<'a> {
    pub fn new(
        table: &Population,
        table_contexts: usize,
        question: &Question,
        groupings: &[Grouping],
        votes: impl IntoIterator<Item = SampleVote<'a>>,
    ) -> Self {
        let (mut answers, mut places) = (Vec::new(), HashMap::new());
        let mut place = |answer: &'a str| {
            *places.entry(answer).or_insert_with(|| {
                let counts = question.quantities().all(|quantity| question.count(quantity, answer).is_some());
                counts.then(|| {
                    answers.push(answer);
                    answers.len() - 1
                })
            })
        };
        let votes = votes.into_iter().filter(|vote| vote.row < table.rows());
        let mut votes: Vec<(usize, u32, usize)> =
            votes.filter_map(|vote| Some((vote.row, vote.rater, place(vote.answer)?))).collect();
        votes.sort_by_key(|&(row, rater, _)| (row, rater));

        let by_row = || votes.chunk_by(|a, b| a.0 == b.0);
        let rows: Vec<usize> = by_row().map(|own| own[0].0).collect();
        let contexts: Vec<u32> = rows.iter().map(|&row| table.contexts[row]).collect();
        let numbered = by_row().enumerate().flat_map(|(row, own)| own.iter().map(move |vote| (row, vote.1)));

        let members = groupings.iter().map(|grouping| {
            let mut members = vec![Vec::new(); grouping.values.len()];
            for (row, &in_table) in rows.iter().enumerate() {
                let groups = grouping.groups(table, in_table);
                groups.for_each(|(group, is_reversed)| members[group].push(Member { row, is_reversed }));
            }
            members
        });
        Self {
            sample: Sample::new(&contexts, numbered, table_contexts),
            members: members.collect(),
            judgments: by_row().map(<[_]>::len).collect(),
            raters: votes.iter().map(|vote| vote.1).collect(),
            answer_of_vote: votes.iter().map(|vote| vote.2).collect(),
            rows,
            answers,
            contexts,
        }
    }

    pub fn raters(&self) -> usize {
        different(self.raters.clone())
    }

    /// Whether enough is rated for the groups of a grouping to be predictors.
    pub fn can_fit(&self, grouping: usize) -> bool {
        let groups = &self.members[grouping];
        let contexts =
            |members: &Vec<Member>| different(members.iter().map(|it| self.contexts[it.row]).collect());
        groups.iter().map(contexts).sum::<usize>() >= CONTEXTS_TO_PREDICT * groups.len()
    }

    /// The counts of a group of so many `rows`, or of the whole table, without figures.
    pub fn part(&self, rows: usize, group: Option<GroupId>) -> PartEstimates {
        let rated: Vec<usize> = match group {
            Some((grouping, group)) => {
                self.members[grouping][group].iter().map(|member| member.row).collect()
            }
            None => (0..self.rows.len()).collect(),
        };
        PartEstimates {
            rows,
            rated_rows: rated.len(),
            rated_contexts: different(rated.iter().map(|&row| self.contexts[row]).collect()),
            judgments: rated.iter().map(|&row| self.judgments[row]).sum(),
            figures: Figures::default(),
        }
    }
}

fn different(mut numbers: Vec<u32>) -> usize {
    numbers.sort_unstable();
    numbers.dedup();
    numbers.len()
}
