//! The order of events, as far as the model's answers settle it.

use std::collections::BTreeSet;

use serde::Serialize;
use tacit_items::extraction::{Aspect, Extraction, StatementId, Temporal};

/// Three times what the pipeline compares. Only an imported run can have more.
const MAX_COMPARED: usize = 60;

type EventPairs = BTreeSet<(StatementId, StatementId)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Timeline {
    /// Whatever comes before an event is in an earlier step, or in its cycle. The moments of one step
    /// are in no known order.
    pub steps: Vec<Vec<Moment>>,
    /// Neither before nor after any event outside them.
    pub unordered: Vec<Moment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Moment {
    pub kind: MomentKind,
    pub events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MomentKind {
    Single,
    /// Each happens while every other does.
    Together,
    /// Each comes before itself by way of the others, which cannot be.
    Cycle,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Event {
    pub id: StatementId,
    /// The earlier events, but for those that come before another of them.
    pub after: Vec<StatementId>,
    /// The events of its own cycle that it is said to follow.
    pub after_in_cycle: Vec<StatementId>,
    /// The events that it overlaps, other than those it stands together with.
    pub during: Vec<StatementId>,
}

impl Timeline {
    /// `None` if too many events were compared to lay them out.
    pub fn from_extraction(extraction: &Extraction) -> Option<Self> {
        let compared: BTreeSet<_> =
            extraction.temporal.iter().flat_map(|pair| [pair.first, pair.second]).collect();
        if compared.len() > MAX_COMPARED {
            return None;
        }
        let order = EventOrder::new(extraction, &compared);

        let mut timeline = Self::default();
        let distances = order.distances();
        for (index, group) in order.groups.iter().enumerate() {
            let leads_on = distances[index].iter().any(Option::is_some);
            match distances.iter().filter_map(|from| from[index]).max().or(leads_on.then_some(0)) {
                Some(step) => {
                    timeline.steps.resize(timeline.steps.len().max(step + 1), Vec::new());
                    timeline.steps[step].push(order.moment(group));
                }
                None => timeline.unordered.push(order.moment(group)),
            }
        }

        let events = extraction.asserted().filter(|statement| statement.aspect == Some(Aspect::Event));
        let uncompared = events.filter(|event| !compared.contains(&event.id));
        timeline
            .unordered
            .extend(uncompared.map(|event| order.moment(&(MomentKind::Single, vec![event.id]))));
        Some(timeline)
    }
}

type EventGroup = (MomentKind, Vec<StatementId>);

/// Events in groups among which "before" has no cycle.
struct EventOrder {
    groups: Vec<EventGroup>,
    /// (earlier, later)
    before: EventPairs,
    /// In both orders.
    overlaps: EventPairs,
}

impl EventOrder {
    fn new(extraction: &Extraction, events: &BTreeSet<StatementId>) -> Self {
        let overlapping = extraction.temporal.iter().filter(|pair| pair.relation() == Some(Temporal::While));
        let mut groups: Vec<EventGroup> =
            extraction.cycles().into_iter().map(|cycle| (MomentKind::Cycle, cycle)).collect();
        let in_cycles: BTreeSet<StatementId> = groups.iter().flat_map(|(_, ids)| ids).copied().collect();
        groups.extend(events.difference(&in_cycles).map(|&id| (MomentKind::Single, vec![id])));
        groups.sort_by(|a, b| a.1.cmp(&b.1));

        let mut order = Self {
            groups,
            before: extraction.precedences().collect(),
            overlaps: overlapping
                .flat_map(|pair| [(pair.first, pair.second), (pair.second, pair.first)])
                .collect(),
        };

        while let Some((kept, joining)) = order.simultaneous_groups() {
            let (_, ids) = order.groups.remove(joining);
            order.groups[kept].0 = MomentKind::Together;
            order.groups[kept].1.extend(ids);
        }
        order
    }

    /// Two groups that can become one: all their events overlap, and neither leads to the other.
    fn simultaneous_groups(&self) -> Option<(usize, usize)> {
        let distances = self.distances();
        let mut pairs =
            (0..self.groups.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        pairs.find(|&(first, second)| {
            let (first_kind, ours) = &self.groups[first];
            let (second_kind, theirs) = &self.groups[second];
            ![first_kind, second_kind].contains(&&MomentKind::Cycle)
                && ours.iter().all(|&a| theirs.iter().all(|&b| self.overlaps.contains(&(a, b))))
                && distances[first][second].or(distances[second][first]).is_none()
        })
    }

    fn leads_directly(&self, from: usize, to: usize) -> bool {
        let (earlier, later) = (&self.groups[from].1, &self.groups[to].1);
        from != to && earlier.iter().any(|&a| later.iter().any(|&b| self.before.contains(&(a, b))))
    }

    /// The length of the longest way from each group to each other, if there is one.
    fn distances(&self) -> Vec<Vec<Option<usize>>> {
        let all = || 0..self.groups.len();
        let direct = |from| all().map(|to| self.leads_directly(from, to).then_some(1)).collect();
        let mut distances: Vec<Vec<_>> = all().map(direct).collect();
        for via in all() {
            for (from, to) in all().flat_map(|from| all().map(move |to| (from, to))) {
                let detour = distances[from][via].zip(distances[via][to]).map(|(there, on)| there + on);
                distances[from][to] = distances[from][to].max(detour);
            }
        }
        distances
    }

    fn moment(&self, (kind, ids): &EventGroup) -> Moment {
        let partners = |pairs: &EventPairs, id| -> Vec<StatementId> {
            pairs.iter().filter(|pair| pair.1 == id).map(|pair| pair.0).collect()
        };
        let event = |&id| {
            let (after_in_cycle, earlier): (Vec<_>, Vec<_>) =
                partners(&self.before, id).into_iter().partition(|other| ids.contains(other));
            let is_implied =
                |a| earlier.iter().any(|&b| self.before.contains(&(a, b)) && !self.share_group(a, b));
            let after = earlier.iter().copied().filter(|&a| !is_implied(a)).collect();
            let mut during = partners(&self.overlaps, id);
            during.retain(|other| *kind != MomentKind::Together || !ids.contains(other));
            Event { id, after, after_in_cycle, during }
        };
        Moment { kind: *kind, events: ids.iter().map(event).collect() }
    }

    fn share_group(&self, a: StatementId, b: StatementId) -> bool {
        self.groups.iter().any(|(_, ids)| ids.contains(&a) && ids.contains(&b))
    }
}
