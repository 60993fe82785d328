//! Weighs the raters of a tally again, from their ballots.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_stats::stopping::WeightedRule;
use tacit_stats::{Label, Ratings, Vote, WeightedConsensus};

use super::tally::{ItemKey, ItemTally, SittingVotes};
use super::weighing::ItemWeighing;
use super::{rounds, weighing};
use crate::definition::AdaptiveSettings;
use crate::form::Originals;
use crate::plan::AnalysisPlan;

/// The votes on the items of one measure and source.
#[derive(Default)]
struct Group<'a> {
    /// Places among all items.
    items: Vec<usize>,
    codes: Vec<&'a str>,
    votes: Vec<(u32, Vote)>,
}

/// Marks those of a new tally's items that are settled by weighing raters.
pub fn mark_weighed(
    items: &mut [ItemTally],
    forms: &Originals<'_>,
    plan: &AnalysisPlan,
    settings: AdaptiveSettings,
) {
    let measures: BTreeSet<String> = weighing::weighed_measures(forms, plan);
    let subjects =
        forms.values().flat_map(|&(form, key)| rounds::items(form, key)).map(|(_, subject)| subject);
    let subjects: HashMap<_, _> = subjects
        .filter(|it| measures.contains(&it.measure))
        .map(|it| (ItemKey::from_subject(it), it))
        .collect();
    for item in items {
        item.weighing = subjects.get(&item.key).map(|subject| ItemWeighing {
            measure: subject.measure.clone(),
            is_for_reliability: weighing::is_for_reliability(&subject.item, settings),
            consensus: None,
            is_sure: false,
            is_stale: false,
        });
    }
}

/// Takes all of a tally's items and ballots, and gives the items that the new fit changes.
pub fn refit(items: &[ItemTally], ballots: &[SittingVotes]) -> Vec<ItemTally> {
    let mut changed = Vec::new();
    for group in groups(items, ballots) {
        let ratings = Ratings::new(group.items.len(), group.codes.len(), group.votes.iter().copied());
        // With too many raters to fit, no item is sure, and each goes to the cap.
        let fit = WeightedConsensus::fit(&ratings).ok();
        for (number, item) in group.items.iter().map(|&place| &items[place]).enumerate() {
            let label = fit.as_ref().and_then(|fit| fit.consensus[number]);
            let weighing = item.weighing.clone().map(|earlier| ItemWeighing {
                consensus: label.map(|label| group.codes[usize::from(label)].to_owned()),
                is_sure: fit.as_ref().is_some_and(|fit| WeightedRule::is_sure(fit.certainty[number])),
                is_stale: false,
                ..earlier
            });
            if weighing != item.weighing {
                let mut item = item.clone();
                item.weighing = weighing;
                changed.push(item);
            }
        }
    }
    changed
}

fn groups<'a>(items: &[ItemTally], ballots: &'a [SittingVotes]) -> Vec<Group<'a>> {
    let mut groups = Vec::<Group>::new();
    let mut by_name = BTreeMap::new();
    let mut numbers = HashMap::new();
    for (place, item) in items.iter().enumerate() {
        let Some(weighing) = &item.weighing else { continue };
        let group = *by_name.entry((&item.source, &weighing.measure)).or_insert(groups.len());
        groups.resize_with(by_name.len(), Group::default);
        numbers.insert(item.key, (group, groups[group].items.len() as u32));
        groups[group].items.push(place);
    }

    for (rater, ballot) in (0..).zip(ballots) {
        for (key, code) in ballot.votes() {
            let Some(&(group, item)) = numbers.get(&key) else { continue };
            let Group { codes, votes, .. } = &mut groups[group];
            let label = codes.iter().position(|&known| known == code).unwrap_or_else(|| {
                codes.push(code);
                codes.len() - 1
            });
            votes.push((item, Vote { rater, label: label as Label }));
        }
    }
    groups
}
