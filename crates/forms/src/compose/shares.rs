//! Which of a source's contexts go on which form.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed};

use super::{ItemSource, SourceContent};
use crate::definition::Definition;
use crate::form::{Form, FormKey};

type BuiltForm = (Form, FormKey);

/// The places of each form's contexts, on as few forms as keep within the study's contexts and minutes.
/// `build` makes a form of some of the `count` contexts.
pub(super) fn deal(
    definition: &Definition,
    source: &ItemSource,
    count: usize,
    build: &dyn Fn(&[usize]) -> Result<BuiltForm>,
) -> Result<Vec<Vec<usize>>> {
    if matches!(source.content, SourceContent::None) {
        return Ok(vec![Vec::new()]);
    }
    if count == 0 {
        return Err(Error::invalid(format!(
            "`{}` has no context to ask about. Put some back, or choose another source.",
            source.name()
        )));
    }

    let places = Vec::from_iter(0..count);
    let in_order: Vec<_> = even_shares(&places, definition.contexts_per_form).map(<[_]>::to_vec).collect();
    let Some(minutes) = definition.minutes_per_form else { return Ok(in_order) };

    // Instructions take as long however many contexts follow them.
    let mut fixed = 0.0_f64;
    let mut is_exceeded = false;
    for share in &in_order {
        let (form, _) = build(share)?;
        is_exceeded |= is_too_long(definition, &form);
        fixed = fixed.max(form.estimated_seconds(&[]) - seconds_on_contexts(&form));
    }
    if !is_exceeded {
        return Ok(in_order);
    }

    let room = (60.0 * minutes as f64 - fixed) as u64;
    let alone = |place| build(&[place]).map_or(0.0, |(form, _)| seconds_on_contexts(&form));
    let seconds: Vec<u64> = (0..count).map(|place| alone(place).ceil() as u64).collect();
    Ok(balanced_shares(&seconds, room, definition.contexts_per_form))
}

pub(super) fn is_too_long(definition: &Definition, form: &Form) -> bool {
    definition.minutes_per_form.is_some_and(|most| form.estimated_minutes(&[]) as usize > most)
}

/// About the contexts whose forms are too long.
pub(super) fn length_warning(definition: &Definition, ids: Vec<String>) -> Option<String> {
    let minutes = definition.minutes_per_form.filter(|_| !ids.is_empty())?;
    Some(format!(
        "Even on a form of its own, {} would take over {}. Drop some of its items, or raise `minutes_per_form`.",
        if ids.len() == 1 { listed(ids) } else { format!("each of {}", listed(ids)) },
        counted(minutes, "minute")
    ))
}

/// As few shares of at most `limit` as will do, differing in size by at most one: 11 by 5 is 4, 4 and 3.
pub(super) fn even_shares<T>(mut rest: &[T], limit: usize) -> impl Iterator<Item = &[T]> {
    (1..=rest.len().div_ceil(limit)).rev().map(move |shares_left| {
        let share;
        (share, rest) = rest.split_at(rest.len().div_ceil(shares_left));
        share
    })
}

fn seconds_on_contexts(form: &Form) -> f64 {
    let about_contexts = (0..form.pages.len()).filter(|&number| form.pages[number].step.is_some());
    about_contexts.map(|number| form.estimated_page_seconds(number)).sum()
}

/// The places of each share's contexts. People are paid alike, so the shares are about as long as each other.
/// Only a share of one context may be over `room`.
pub(super) fn balanced_shares(seconds: &[u64], room: u64, limit: usize) -> Vec<Vec<usize>> {
    let mut longest_first: Vec<usize> = (0..seconds.len()).collect();
    longest_first.sort_by_key(|&place| Reverse(seconds[place]));

    // Each context goes to the share that is shortest so far.
    let deal = |count: usize| {
        let mut shares = vec![Vec::new(); count];
        let mut open: BinaryHeap<_> = (0..count).map(|share| Reverse((0, 0, share))).collect();
        for &place in &longest_first {
            let Reverse((taken, contexts, share)) = open.pop()?;
            let taken = taken + seconds[place];
            if contexts > 0 && taken > room {
                return None;
            }
            shares[share].push(place);
            if contexts + 1 < limit {
                open.push(Reverse((taken, contexts + 1, share)));
            }
        }
        Some(shares)
    };

    // A share for each context always does, and more shares than suffice seldom fail.
    let counts: Vec<usize> = (1..=seconds.len()).collect();
    let fewest = counts.partition_point(|&count| deal(count).is_none());
    let mut shares = counts[fewest..].iter().find_map(|&count| deal(count)).unwrap_or_default();
    shares.iter_mut().for_each(|share| share.sort_unstable());
    shares.sort_unstable();
    shares
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tacit_test_support::property_config;

    use super::*;

    #[test]
    fn long_and_short_contexts_are_mixed_so_that_forms_are_alike() {
        assert_eq!(balanced_shares(&[400, 400, 100, 100, 100, 100], 600, 5), [vec![0, 2, 4], vec![1, 3, 5]]);
        assert_eq!(balanced_shares(&[900, 100, 100], 600, 5), [vec![0], vec![1, 2]]);
    }

    proptest! {
        #![proptest_config(property_config())]

        #[test]
        fn shares_cover_every_context_once_and_differ_by_at_most_one(count in 1usize..80, limit in 1usize..12) {
            let contexts: Vec<usize> = (0..count).collect();
            let shares: Vec<&[usize]> = even_shares(&contexts, limit).collect();
            prop_assert_eq!(shares.len(), count.div_ceil(limit));
            prop_assert!(shares[0].len() <= limit);
            prop_assert!(shares[0].len() - shares[shares.len() - 1].len() <= 1);
            prop_assert_eq!(shares.concat(), contexts);
        }

        #[test]
        fn balanced_shares_cover_every_context_once_within_both_limits(
            seconds in prop::collection::vec(0u64..500, 1..60),
            room in 0u64..900,
            limit in 1usize..8,
        ) {
            let shares = balanced_shares(&seconds, room, limit);
            for share in &shares {
                prop_assert!((1..=limit).contains(&share.len()));
                prop_assert!(share.len() == 1 || share.iter().map(|&place| seconds[place]).sum::<u64>() <= room);
            }
            let mut all = shares.concat();
            all.sort_unstable();
            prop_assert_eq!(all, Vec::from_iter(0..seconds.len()));
        }
    }
}
