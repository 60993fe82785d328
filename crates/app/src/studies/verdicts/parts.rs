//! Which contexts are hidden from whoever works on a judge.
//!
//! Each is placed by a lot of its own, so no other context and no rating bears on it. A later version may reword
//! a context or renumber its rows, and it then stays where its rows were.

use std::collections::{BTreeMap, HashMap};

use tacit_base::seeded::Seeded;
use tacit_forms::judge::{ObservedJudges, Part};
use tacit_forms::observations::Observations;
use tacit_items::item_table;

use crate::studies::versions::history::History;

const HIDDEN_SHARE: f64 = 0.5;

/// By context's text, the ids of its rows.
type Contexts<'a> = BTreeMap<&'a str, Vec<&'a str>>;

struct Split<'a> {
    seed: u64,
    of_contexts: HashMap<&'a str, Part>,
    of_rows: HashMap<&'a str, Part>,
    no_longer_hidden: usize,
}

/// Only the split is filled in. Versions before the one that was `first_judged` had no parts to keep to.
pub fn split(history: &History, first_judged: Option<i64>, observations: &Observations) -> ObservedJudges {
    let first = first_judged.or(history.publications.last().map(|latest| latest.version)).unwrap_or(0);
    let mut versions: BTreeMap<i64, Contexts> = BTreeMap::new();
    for form in history.forms.values().filter(|form| form.version >= first) {
        for subject in form.key.subjects.values() {
            let Some(context) = subject.context.and_then(|place| form.key.contexts.get(place)) else {
                continue;
            };
            versions.entry(form.version).or_default().entry(&context.text).or_default().push(&subject.item);
        }
    }

    let mut split = Split::new(history.publications.first().map_or(0, |first| first.draft.definition.seed));
    versions.values().for_each(|contexts| split.place(contexts));
    let is_hidden = |&place: &usize| split.part_of(&observations.contexts[place].text, &[]) == Part::Hidden;
    ObservedJudges {
        hidden_contexts: (0..observations.contexts.len()).filter(is_hidden).collect(),
        rows_no_longer_hidden: split.no_longer_hidden,
        ..ObservedJudges::default()
    }
}

impl<'a> Split<'a> {
    fn new(seed: u64) -> Self {
        Self { seed, of_contexts: HashMap::new(), of_rows: HashMap::new(), no_longer_hidden: 0 }
    }

    /// Those of the next version.
    fn place(&mut self, contexts: &Contexts<'a>) {
        let parts = Vec::from_iter(contexts.iter().map(|(text, rows)| self.part_of(text, rows)));
        for ((text, rows), part) in contexts.iter().zip(parts) {
            self.of_contexts.insert(unnumbered(text), part);
            for row in rows {
                let was_hidden = self.of_rows.insert(row, part) == Some(Part::Hidden);
                self.no_longer_hidden += usize::from(was_hidden && part == Part::Working);
            }
        }
    }

    /// Where rows of both parts are joined, what has been seen cannot be hidden again.
    fn part_of(&self, context: &str, rows: &[&str]) -> Part {
        let context = unnumbered(context);
        let earlier =
            rows.iter().filter_map(|row| self.of_rows.get(row)).chain(self.of_contexts.get(context));
        earlier.copied().min_by_key(|&part| part == Part::Hidden).unwrap_or_else(|| {
            let is_hidden = Seeded::new(self.seed, &format!("hidden part {context}")).chance(HIDDEN_SHARE);
            if is_hidden { Part::Hidden } else { Part::Working }
        })
    }
}

/// A row with no id and no context is a context of its own, which its words name wherever it moves.
fn unnumbered(context: &str) -> &str {
    item_table::numbered_id(context).map_or(context, |(_, words)| words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_context_keeps_its_part_when_it_is_reworded_renumbered_or_joined_by_others() {
        let names = |pattern: &str| Vec::from_iter((100..300).map(|n| pattern.replace('#', &n.to_string())));
        let (texts, reworded, rows) = (names("Text #"), names("Text #, mended"), names("r#"));
        let mut split = Split::new(7);
        let parts =
            |split: &Split, texts: &[String]| Vec::from_iter(texts.iter().map(|it| split.part_of(it, &[])));
        let by_lot = parts(&split, &texts);
        assert!((80..120).contains(&by_lot.iter().filter(|&&part| part == Part::Hidden).count()));
        assert_eq!(parts(&split, &names("1-abc#")), parts(&split, &names("#-abc#")));
        assert_ne!(parts(&split, &reworded), by_lot);

        for version in [&texts[..50], &texts, &reworded] {
            split.place(&version.iter().zip(&rows).map(|(text, row)| (&**text, vec![&**row])).collect());
            assert_eq!(parts(&split, version), by_lot[..version.len()]);
        }
        assert_eq!(split.no_longer_hidden, 0);

        split.place(&[("All in one", rows.iter().map(|it| &**it).collect())].into());
        assert_eq!(split.part_of("All in one", &[]), Part::Working);
        assert_eq!(split.no_longer_hidden, by_lot.iter().filter(|&&part| part == Part::Hidden).count());
    }
}
