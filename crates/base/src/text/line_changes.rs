//! What changed between two texts, line by line.

use serde::Serialize;

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 2;
/// Past so many pairs of lines, the stretch that differs is shown as replaced whole.
const MAX_PAIRS: usize = 16_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DiffLine {
    pub change: LineChange,
    /// In the new text, or for a removed line in the old one.
    pub number: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LineChange {
    Kept,
    Removed,
    Added,
}

/// Each run of changed lines, with a few of the lines around it.
pub fn between(old: &str, new: &str) -> Vec<Vec<DiffLine>> {
    let lines = aligned(old, new);
    let is_shown = |place: usize| {
        let mut near = lines.iter().take(place + CONTEXT + 1).skip(place.saturating_sub(CONTEXT));
        near.any(|line| line.change != LineChange::Kept)
    };
    let shown: Vec<usize> = (0..lines.len()).filter(|&place| is_shown(place)).collect();
    shown
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| run.iter().map(|&place| lines[place].clone()).collect())
        .collect()
}

/// Every line of both texts, keeping a longest common subsequence.
fn aligned(old: &str, new: &str) -> Vec<DiffLine> {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = steps(&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let (mut in_old, mut in_new) = (0, 0);
    let line = |change| {
        in_old += usize::from(change != LineChange::Added);
        in_new += usize::from(change != LineChange::Removed);
        let (number, lines) = if change == LineChange::Removed { (in_old, &old) } else { (in_new, &new) };
        DiffLine { change, number, text: lines[number - 1].to_owned() }
    };
    [vec![LineChange::Kept; head], middle, vec![LineChange::Kept; tail]]
        .concat()
        .into_iter()
        .map(line)
        .collect()
}

fn steps(old: &[&str], new: &[&str]) -> Vec<LineChange> {
    let (mut steps, mut a, mut b) = (Vec::new(), 0, 0);
    if old.len() * new.len() <= MAX_PAIRS {
        // The shorter text has at most 4,000 lines, so a length fits.
        let mut common = vec![vec![0u16; new.len() + 1]; old.len() + 1];
        for (a, b) in (0..old.len()).rev().flat_map(|a| (0..new.len()).rev().map(move |b| (a, b))) {
            common[a][b] = if old[a] == new[b] {
                common[a + 1][b + 1] + 1
            } else {
                common[a + 1][b].max(common[a][b + 1])
            };
        }
        while a < old.len() && b < new.len() {
            let step = match old[a] == new[b] {
                true => LineChange::Kept,
                false if common[a + 1][b] >= common[a][b + 1] => LineChange::Removed,
                false => LineChange::Added,
            };
            a += usize::from(step != LineChange::Added);
            b += usize::from(step != LineChange::Removed);
            steps.push(step);
        }
    }
    [steps, vec![LineChange::Removed; old.len() - a], vec![LineChange::Added; new.len() - b]].concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn changes_far_apart_are_shown_apart_with_their_line_numbers() {
        let runs = between("a\nb\nc\nd\ne\nf\ng\nh\n", "A\nb\nc\nd\ne\nf\ng\nh\ni");
        let shown = |line: &DiffLine| format!("{:?} {} {}", line.change, line.number, line.text);
        let runs: Vec<Vec<String>> = runs.iter().map(|run| run.iter().map(shown).collect()).collect();
        assert_eq!(runs[0], ["Removed 1 a", "Added 1 A", "Kept 2 b", "Kept 3 c"]);
        assert_eq!(runs[1..], [["Kept 7 g", "Kept 8 h", "Added 9 i"]]);
        assert!(between("a\r\nb\r\n", "a\nb").is_empty());
    }

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]
        #[test]
        fn both_texts_can_be_read_back(old in "([abc]\n){0,12}", new in "([abc]\n){0,12}") {
            let lines = aligned(&old, &new);
            let without = |change| -> String {
                lines.iter().filter(|line| line.change != change).map(|line| format!("{}\n", line.text)).collect()
            };
            prop_assert_eq!((without(LineChange::Added), without(LineChange::Removed)), (old, new));
        }
    }
}
