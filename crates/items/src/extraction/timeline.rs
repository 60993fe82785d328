//! The temporal graph.

use std::collections::BTreeSet;

use super::{Extraction, StatementId, Temporal};

impl Extraction {
    /// Each (earlier, later) pair of events on which both orders of asking agree.
    pub fn precedences(&self) -> impl Iterator<Item = (StatementId, StatementId)> {
        self.temporal.iter().filter_map(|pair| match pair.relation()? {
            Temporal::Before => Some((pair.first, pair.second)),
            Temporal::After => Some((pair.second, pair.first)),
            Temporal::While | Temporal::None => None,
        })
    }

    /// Each group of events that all come before one another. Overlaps play no part, since a long event
    /// may overlap two that follow each other.
    pub fn cycles(&self) -> BTreeSet<Vec<StatementId>> {
        let edges: Vec<_> = self.precedences().collect();
        let reversed: Vec<_> = edges.iter().map(|&(earlier, later)| (later, earlier)).collect();
        let events: BTreeSet<_> = edges.iter().map(|&(earlier, _)| earlier).collect();
        let group =
            |event| reached(&edges, event).intersection(&reached(&reversed, event)).copied().collect();
        events.into_iter().map(group).filter(|group: &Vec<_>| !group.is_empty()).collect()
    }
}

fn reached(edges: &[(StatementId, StatementId)], start: StatementId) -> BTreeSet<StatementId> {
    let mut seen = BTreeSet::new();
    let mut open = vec![start];
    while let Some(event) = open.pop() {
        open.extend(edges.iter().filter(|&&(from, to)| from == event && seen.insert(to)).map(|&(_, to)| to));
    }
    seen
}
