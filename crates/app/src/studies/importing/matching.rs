//! Gives each column its question. Where titles and values leave a choice, the columns' order decides;
//! where that too leaves one, the organiser does.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_files::survey::Survey;
use tacit_files::tabular::plain_name;

use super::candidates::{Candidates, ColumnFeatures, MatchEvidence};
use super::corrections::{ColumnAssignment, ResolvedCorrections};
use super::targets::{ColumnTarget, ColumnTargets, TargetKind};

const PERSON_WORDS: [&str; 6] = ["workerid", "mturkid", "prolificid", "prolificpid", "turkworker", "turkid"];
/// Titles and values are compared with this many of a column's different values.
const SAMPLE: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnMatch {
    Question {
        target: usize,
        how: MatchMethod,
        sides: SideOrder,
    },
    /// The respondent's recruitment id.
    Person,
    Ignored,
    /// It could be any of these targets, or another column could be the one.
    Ambiguous(Vec<usize>),
    Unmatched {
        looks_like_answers: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchMethod {
    Map,
    Name,
    Title,
    Values,
    Position,
}

/// How a column's A and B stand to the form's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideOrder {
    Same,
    /// The title does not show them.
    Unseen,
    /// The title has them the other way round, and the organiser has yet to confirm it.
    SeemSwapped,
    Swapped,
}

pub struct ColumnMatching {
    /// One for each column.
    pub roles: Vec<ColumnMatch>,
    /// How many columns name one of the form's own statements or questions.
    pub strength: usize,
}

/// Some of each column's different values.
pub fn samples(survey: &Survey) -> Vec<BTreeSet<&str>> {
    let sample = |column: usize| {
        let mut values = BTreeSet::new();
        for cell in survey.responses.iter().map(|response| &response.cells[column]) {
            values.extend(Some(cell).filter(|cell| !cell.is_empty() && values.len() < SAMPLE));
        }
        values
    };
    (0..survey.columns.len()).map(sample).collect()
}

pub fn match_columns(
    survey: &Survey,
    samples: &[BTreeSet<&str>],
    targets: &ColumnTargets,
    corrected: &ResolvedCorrections,
) -> ColumnMatching {
    let features: Vec<ColumnFeatures> = survey
        .columns
        .iter()
        .zip(samples)
        .map(|(column, values)| ColumnFeatures::new(column, values, targets))
        .collect();
    let mut matcher = ColumnMatcher {
        targets: &targets.all,
        columns: features.iter().map(ColumnFeatures::candidates).collect(),
        assigned: vec![None; features.len()],
    };

    let strength = matcher
        .columns
        .iter()
        .filter(|one| !one.targets.is_empty() && one.evidence >= MatchEvidence::Statement)
        .count();

    for (column, correction) in &corrected.columns {
        match correction.verdict {
            Some(ColumnAssignment::Question(target)) => matcher.assign(*column, target, MatchMethod::Map),
            Some(_) => matcher.columns[*column].targets.clear(),
            None => {}
        }
    }
    let before: Vec<Vec<usize>> = matcher.columns.iter().map(|one| one.targets.clone()).collect();
    matcher.settle();

    // The study's own questions often have options such as Yes, so these count only while one has no column.
    let is_assigned = |target: &ColumnTarget| {
        matcher.assigned.iter().flatten().any(|&(other, _)| targets.all[other].overlaps(target))
    };
    let mut open_own: Vec<&ColumnTarget> = targets.all.iter().filter(|target| target.is_main).collect();
    open_own.retain(|target| {
        target.subject.context.is_none()
            && matches!(target.kind, TargetKind::Choice(_))
            && !is_assigned(target)
    });
    let looks_like_answers = |column: usize| {
        features[column].look_like_answers()
            || open_own.iter().any(|target| features[column].could_answer(target))
    };

    let role = |column: usize| {
        let correction = corrected.columns.get(&column);
        let is_open = matcher.columns[column].evidence > MatchEvidence::Hint && !before[column].is_empty();
        match (matcher.assigned[column], correction.and_then(|correction| correction.verdict)) {
            (Some((target, how)), _) => {
                let swapped = correction.and_then(|correction| correction.swapped);
                ColumnMatch::Question {
                    target,
                    how,
                    sides: sides(&features[column], &targets.all[target], swapped),
                }
            }
            (_, Some(ColumnAssignment::Person)) => ColumnMatch::Person,
            (_, Some(_)) => ColumnMatch::Ignored,
            _ if is_open && !samples[column].is_empty() => ColumnMatch::Ambiguous(before[column].clone()),
            _ if corrected.ignore_unmatched && looks_like_answers(column) => ColumnMatch::Ignored,
            _ => ColumnMatch::Unmatched { looks_like_answers: looks_like_answers(column) },
        }
    };

    let mut roles: Vec<ColumnMatch> = (0..features.len()).map(role).collect();
    if let Some(column) = person_column(survey, samples, &roles) {
        roles[column] = ColumnMatch::Person;
    }
    ColumnMatching { roles, strength }
}

fn sides(features: &ColumnFeatures, target: &ColumnTarget, swapped: Option<bool>) -> SideOrder {
    match swapped {
        _ if !target.has_sides() => SideOrder::Same,
        Some(true) => SideOrder::Swapped,
        None if features.swap_sides(target) => SideOrder::SeemSwapped,
        None if !features.name_a_statement() => SideOrder::Unseen,
        _ => SideOrder::Same,
    }
}

/// A crowd's id if there is one, because payment needs it; otherwise a column of emails.
fn person_column(survey: &Survey, samples: &[BTreeSet<&str>], roles: &[ColumnMatch]) -> Option<usize> {
    if roles.contains(&ColumnMatch::Person) {
        return None;
    }
    let free = || {
        (0..roles.len()).filter(|&column| {
            matches!(roles[column], ColumnMatch::Unmatched { .. }) && !samples[column].is_empty()
        })
    };
    let is_crowd_id = |&column: &usize| {
        let title = plain_name(&survey.columns[column].title);
        PERSON_WORDS.iter().any(|word| title.contains(word))
    };
    let is_email = |&column: &usize| {
        samples[column].iter().all(|value| !value.contains(' '))
            && samples[column].iter().any(|value| value.contains('@'))
    };
    free().find(is_crowd_id).or_else(|| free().find(is_email))
}

struct ColumnMatcher<'a> {
    targets: &'a [ColumnTarget<'a>],
    /// Only targets that are still free stay among the candidates.
    columns: Vec<Candidates>,
    assigned: Vec<Option<(usize, MatchMethod)>>,
}

impl ColumnMatcher<'_> {
    /// Applies the surest rule that still assigns a column.
    fn settle(&mut self) {
        let mut is_first = true;
        while self.seat_the_only_claimants(std::mem::take(&mut is_first))
            || self.assign_each(Self::beside_neighbours)
            || self.seat_in_order()
            || self.assign_each(Self::leading_question)
            || self.assign_each(Self::in_a_neighbours_grid)
        {}
    }

    fn assign(&mut self, column: usize, target: usize, how: MatchMethod) {
        self.assigned[column] = Some((target, how));
        self.columns[column].targets.clear();
        let is_free = |&other: &usize| !self.targets[other].overlaps(&self.targets[target]);
        self.columns.iter_mut().for_each(|candidates| candidates.targets.retain(is_free));
    }

    /// The unseated columns, by the targets that they could be.
    fn claims(&self) -> BTreeMap<Vec<usize>, Vec<usize>> {
        let mut claims: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (column, candidates) in self.columns.iter().enumerate() {
            let stands_alone = |&target: &usize| self.targets[target].page.context.is_none();
            if !candidates.targets.is_empty()
                && (candidates.evidence > MatchEvidence::Hint || candidates.targets.iter().all(stands_alone))
            {
                claims.entry(candidates.targets.clone()).or_default().push(column);
            }
        }
        claims
    }

    fn seat_the_only_claimants(&mut self, is_first: bool) -> bool {
        let mut seated = false;
        for (targets, mut columns) in self.claims() {
            let best = columns.iter().map(|&column| self.columns[column].evidence).max();
            columns.retain(|&column| {
                Some(self.columns[column].evidence) == best && !self.columns[column].targets.is_empty()
            });
            if let ([target], [column]) = (targets.as_slice(), columns.as_slice()) {
                let how = match &self.columns[*column] {
                    _ if !is_first => MatchMethod::Position,
                    Candidates { evidence: MatchEvidence::Name, .. } => MatchMethod::Name,
                    Candidates { narrowed: true, .. } => MatchMethod::Values,
                    _ => MatchMethod::Title,
                };
                self.assign(*column, *target, how);
                seated = true;
            }
        }
        seated
    }

    /// Columns that could be the same questions, and are as many as those, come in the form's order.
    fn seat_in_order(&mut self) -> bool {
        let mut claims: Vec<_> = self.claims().into_iter().collect();
        claims.retain(|(targets, columns)| targets.len() == columns.len());
        let Some((targets, columns)) = claims.into_iter().min_by_key(|(_, columns)| columns[0]) else {
            return false;
        };
        columns
            .into_iter()
            .zip(targets)
            .for_each(|(column, target)| self.assign(column, target, MatchMethod::Position));
        true
    }

    fn assign_each(&mut self, rule: fn(&Self, usize) -> Option<usize>) -> bool {
        let mut seated = false;
        for column in 0..self.columns.len() {
            if let Some(target) =
                (!self.columns[column].targets.is_empty()).then(|| rule(self, column)).flatten()
            {
                self.assign(column, target, MatchMethod::Position);
                seated = true;
            }
        }
        seated
    }

    fn beside_neighbours(&self, column: usize) -> Option<usize> {
        let [before, after] = self.neighbours(column);
        let candidates = &self.columns[column].targets;
        let first = &self.targets[candidates[0]];
        if first.is_row() {
            // A neighbour tells the text more surely than the section, as two grids can list the same rows.
            let is_one_measure = candidates.iter().all(|&other| self.targets[other].measure == first.measure);
            let is_enclosed = before.zip(after).is_some_and(|(before, after)| before.shares_block(after));
            return self.in_a_neighbours_grid(column).filter(|_| is_one_measure || is_enclosed);
        }
        let following = self.those(column, |target| before.is_some_and(|before| target.shares_round(before)));
        let &next = following.first()?;
        following
            .iter()
            .all(|&other| other == next || self.targets[other].is_twin_of(&self.targets[next]))
            .then_some(next)
    }

    fn in_a_neighbours_grid(&self, column: usize) -> Option<usize> {
        let neighbours = self.neighbours(column);
        let is_beside = |target: &ColumnTarget| {
            neighbours.iter().flatten().any(|neighbour| target.shares_block(neighbour))
        };
        only(&self.those(column, |target| target.is_row() && is_beside(target)))
    }

    /// A statement's first column is the question that its others follow up.
    fn leading_question(&self, column: usize) -> Option<usize> {
        let candidates = &self.columns[column];
        let leader = only(&self.those(column, |target| target.block.condition.is_none()))?;
        let is_one_round =
            candidates.targets.iter().all(|&other| self.targets[other].shares_round(&self.targets[leader]));
        (candidates.evidence >= MatchEvidence::Statement && candidates.targets.len() > 1 && is_one_round)
            .then_some(leader)
    }

    fn neighbours(&self, column: usize) -> [Option<&ColumnTarget<'_>>; 2] {
        [column.checked_sub(1), Some(column + 1)]
            .map(|column| Some(&self.targets[(*self.assigned.get(column?)?)?.0]))
    }

    fn those(&self, column: usize, fits: impl Fn(&ColumnTarget) -> bool) -> Vec<usize> {
        self.columns[column].targets.iter().copied().filter(|&target| fits(&self.targets[target])).collect()
    }
}

fn only(targets: &[usize]) -> Option<usize> {
    targets.first().copied().filter(|_| targets.len() == 1)
}
