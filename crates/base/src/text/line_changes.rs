//! What changed between two texts, line by line.

use std::time::Duration;

use serde::Serialize;
use similar::{Change, ChangeTag, DiffOp, TextDiff};

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 2;
/// After this, what is left of the stretch that differs is shown as replaced whole.
const TIMEOUT: Duration = Duration::from_secs(1);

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
    with_context(old, new, CONTEXT)
}

fn with_context(old: &str, new: &str, context: usize) -> Vec<Vec<DiffLine>> {
    let old: Vec<&str> = old.lines().collect();
    let new: Vec<&str> = new.lines().collect();
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_slices(&old, &new);

    let run =
        |steps: &Vec<DiffOp>| steps.iter().flat_map(|step| step.iter_changes(&old, &new)).map(line).collect();
    diff.grouped_ops(context).iter().map(run).collect()
}

fn line(change: Change<&str>) -> DiffLine {
    let index = change.new_index().or(change.old_index()).unwrap_or_default();
    let kind = match change.tag() {
        ChangeTag::Equal => LineChange::Kept,
        ChangeTag::Delete => LineChange::Removed,
        ChangeTag::Insert => LineChange::Added,
    };
    DiffLine { change: kind, number: index + 1, text: change.value().to_owned() }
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
            prop_assume!(old != new);
            let lines = with_context(&old, &new, 24).concat();
            let without = |change| -> String {
                lines.iter().filter(|line| line.change != change).map(|line| format!("{}\n", line.text)).collect()
            };
            prop_assert_eq!((without(LineChange::Added), without(LineChange::Removed)), (old, new));
        }
    }
}
