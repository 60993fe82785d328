//! Weighing raters in an adaptive cohort: on which questions, and what the latest fit says of each item.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tacit_base::seeded::Seeded;
use tacit_items::table_interpretation::ScaleKind;
use tacit_stats::stopping::WeightedRule;

use super::rounds;
use crate::definition::AdaptiveSettings;
use crate::form::Originals;
use crate::plan::{AnalysisPlan, Measure, MeasureKind};

/// What an item's tally keeps if its raters are weighed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ItemWeighing {
    /// Raters are weighed anew for each measure and source.
    pub measure: String,
    pub is_for_reliability: bool,
    /// The code of the likeliest answer at the latest fit.
    pub consensus: Option<String>,
    pub is_sure: bool,
    /// Its votes have changed since that fit.
    pub is_stale: bool,
}

/// The measures whose items can be settled by weighing raters: those that ask everyone for one of a few classes.
/// Scores, numbers, sets and reviews have no true label to find.
pub fn weighed_measures(forms: &Originals<'_>, plan: &AnalysisPlan) -> BTreeSet<String> {
    let mut measures = BTreeMap::new();
    for &(form, key) in forms.values() {
        let blocks = form.pages.iter().flat_map(|page| &page.blocks);
        let inputs: HashMap<&str, _> = blocks
            .flat_map(|block| block.questions.iter().map(|it| (it.id.as_str(), &block.input)))
            .collect();
        for (question, subject) in rounds::items(form, key) {
            measures.entry(&subject.measure).or_insert_with(|| {
                let codes = inputs.get(question).and_then(|input| input.codes());
                codes.is_some_and(|codes| has_classes(plan.measure(&subject.measure), &codes))
            });
        }
    }
    measures.into_iter().filter(|&(_, is_weighed)| is_weighed).map(|(name, _)| name.clone()).collect()
}

fn has_classes(planned: Option<&Measure>, codes: &[String]) -> bool {
    let unplanned = Measure::default();
    let measure = planned.unwrap_or(&unplanned);
    let is_number =
        |code: &String| code.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit());
    let may_be_steps = codes.len() > 2 && (measure.ordered || codes.iter().all(is_number));
    let is_nominal = measure.scale.map_or(!may_be_steps, |scale| scale == ScaleKind::Nominal);
    is_nominal
        && measure.kind == MeasureKind::Choice
        && !measure.is_review()
        && codes.len() <= WeightedRule::MAX_LABELS
}

/// Whether the item with this id is in the random part that gets four votes. The id alone seeds the draw, so the part
/// is the same for every measure, version and cohort, and a larger share only adds to it.
pub fn is_for_reliability(item: &str, settings: AdaptiveSettings) -> bool {
    Seeded::new(0, &format!("reliability {item}")).chance(settings.reliability_share)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Consensus;

    #[test]
    fn only_a_few_classes_are_weighed() {
        let check = |measure: Measure, codes: &str| {
            has_classes(Some(&measure), &Vec::from_iter(codes.split(' ').map(str::to_owned)))
        };
        let usual = Measure::default;
        assert!(check(usual(), "cat dog bird"));
        assert!(check(usual(), "0 1"));
        assert!(check(Measure { scale: Some(ScaleKind::Nominal), ..usual() }, "1 2 3"));
        assert!(!check(usual(), "-1 0 1"));
        assert!(!check(Measure { ordered: true, ..usual() }, "low mid high"));
        assert!(!check(Measure { consensus: Consensus::Polarity, ..usual() }, "agree disagree"));
        assert!(!check(Measure { kind: MeasureKind::Opinion, ..usual() }, "yes no"));
        assert!(!check(usual(), &["label"; 21].join(" ")));
    }

    #[test]
    fn the_reliability_part_has_its_share_and_grows_with_it() {
        let part = |reliability_share| {
            let settings = AdaptiveSettings { reliability_share, ..AdaptiveSettings::default() };
            BTreeSet::from_iter((0..1000).filter(|item| is_for_reliability(&item.to_string(), settings)))
        };
        assert!((75..125).contains(&part(0.1).len()), "{}", part(0.1).len());
        assert!(part(0.1).is_subset(&part(0.3)));
    }
}
