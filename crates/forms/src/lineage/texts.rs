//! Follows what is judged from version to version: a table's row, a run's statement, an attention check.

mod node;

use std::collections::{BTreeMap, HashMap, HashSet};

use tacit_base::text::words::first_few;
use tacit_items::item_table;
use tacit_items::item_table::SHOWN_FIRST;

use self::node::{TextNode, text_id};
use super::change::{ChangeCollector, ChangeKind, ChangeOutcome};
use super::words::{ItemTexts, Shingles};
use super::{AskedQuestion, PublishedVersion};
use crate::definition::{Definition, SourceKind};

/// Rows without ids are compared each with each, to find one that was mended, up to this many pairs.
const MAX_PAIRS: usize = 10_000;

pub(super) struct TextHistory<'a> {
    pub nodes: Vec<TextNode<'a>>,
    /// A study of one version has nothing to compare.
    compares: bool,
    /// The nodes that lead nowhere yet, oldest first.
    open: Vec<usize>,
}

impl<'a> TextHistory<'a> {
    pub fn new(compares: bool) -> Self {
        Self { nodes: Vec::new(), compares, open: Vec::new() }
    }

    /// Gives the index of each question's text.
    pub fn add_version(
        &mut self,
        version: &PublishedVersion<'a>,
        asked: &[AskedQuestion<'a>],
        changes: &mut ChangeCollector<'_>,
    ) -> Vec<usize> {
        let first = self.nodes.len();
        let is_numbered = version.definition.table.as_ref().is_some_and(|table| table.id.is_empty());
        let mut by_id = HashMap::new();
        let index = |asked: &AskedQuestion<'a>| {
            let source = asked.key.source_of(asked.subject);
            let id = text_id(asked);
            *by_id.entry((source, id)).or_insert_with(|| {
                self.nodes.push(TextNode::new(version.number, asked, id, is_numbered));
                self.nodes.len() - 1
            })
        };
        let indices: Vec<usize> = asked.iter().map(index).collect();

        if self.compares {
            self.read_words(asked, &indices);
            self.link_earlier(first, version.definition, changes);
        }
        indices
    }

    fn read_words(&mut self, asked: &[AskedQuestion<'a>], indices: &[usize]) {
        // Twin forms are read in the same order in every version: by the side that they show first.
        let mut shown: BTreeMap<(usize, Option<&'a String>), Vec<String>> = BTreeMap::new();
        for (asked, &index) in asked.iter().zip(indices) {
            let Some(context) = self.nodes[index].context else { continue };
            let parts: Vec<String> = match self.nodes[index].kind {
                SourceKind::Table => asked.stimuli().collect(),
                _ => vec![context.text.clone(), asked.subject.text.clone()],
            };
            let known = shown.entry((index, asked.subject.tags.get(SHOWN_FIRST))).or_default();
            let unseen: Vec<String> = parts.into_iter().filter(|part| !known.contains(part)).collect();
            known.extend(unseen);
        }
        for ((index, side), parts) in shown {
            let node = &mut self.nodes[index];
            node.sides.extend(side.map(String::as_str));
            if node.words.is_empty() {
                node.words = ItemTexts::new(&parts);
            } else if node.sides.len() == 2 {
                node.mirrored = ItemTexts::new(&parts);
            }
        }
    }

    /// Ties the open nodes to those from `first` on.
    fn link_earlier(&mut self, first: usize, definition: &Definition, changes: &mut ChangeCollector<'_>) {
        let mut new: Vec<usize> = (first..self.nodes.len()).collect();
        let mut old = std::mem::take(&mut self.open);
        self.join_unchanged(&mut old, &mut new, changes);

        let rows = |nodes: &mut dyn Iterator<Item = usize>| {
            nodes.filter(|&index| self.nodes[index].is_row() && !self.nodes[index].is_check).count()
        };
        let is_replaced = 2 * rows(&mut new.iter().copied()) > rows(&mut (first..self.nodes.len()));

        let mut gone = self.leave_out_dropped(&old, first, definition, changes);
        for (old, new) in self.edits(&mut gone, &mut new, is_replaced) {
            if !self.follow_edit(old, new, is_replaced, changes) && is_replaced {
                gone.push(old);
            }
        }
        self.settle_gone(&gone, first, is_replaced, changes);
        for (old, new) in self.returns(&old, &mut new) {
            self.follow_edit(old, new, is_replaced, changes);
        }

        old.retain(|&index| self.nodes[index].next.is_none());
        old.iter().for_each(|&index| self.nodes[index].is_gone = true);
        self.open = old.into_iter().chain(first..self.nodes.len()).collect();
    }

    /// Takes out of both lists the texts that read the same, wherever they now stand.
    fn join_unchanged(
        &mut self,
        old: &mut Vec<usize>,
        new: &mut Vec<usize>,
        changes: &mut ChangeCollector<'_>,
    ) {
        let moves = |node: &TextNode| node.is_row() || node.is_check;
        let in_place = self.pair(old, new, |node| Some((node.source, node.id, node.words.clone())));
        let moved = self.pair(old, new, |node| moves(node).then(|| (node.source, node.words.clone())));
        let traded = self.pair(old, new, |node| {
            let words = if node.version == changes.version { &node.mirrored } else { &node.words };
            (!node.mirrored.is_empty()).then(|| (node.source, words.clone()))
        });

        for &(old, new) in in_place.iter().chain(&moved).chain(&traded) {
            self.join(old, new);
        }
        let renumbered = moved.iter().map(|&(old, _)| old).filter(|&old| self.nodes[old].is_row());
        self.note(ChangeKind::Renumbered, &renumbered.collect::<Vec<_>>(), changes);
        let traded: Vec<usize> = traded.iter().map(|&(old, _)| old).collect();
        traded.iter().for_each(|&old| self.nodes[old].is_traded = true);
        self.note(ChangeKind::SidesTraded, &traded, changes);
    }

    /// Takes the nodes that have the same key out of both lists, in pairs. Equal keys pair off in their order.
    fn pair<K: Eq + std::hash::Hash>(
        &self,
        old: &mut Vec<usize>,
        new: &mut Vec<usize>,
        key: impl Fn(&TextNode<'a>) -> Option<K>,
    ) -> Vec<(usize, usize)> {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for &index in old.iter().rev() {
            if let Some(key) = key(&self.nodes[index]) {
                waiting.entry(key).or_default().push(index);
            }
        }
        let partner = |&index: &usize| Some((waiting.get_mut(&key(&self.nodes[index])?)?.pop()?, index));
        let pairs: Vec<(usize, usize)> = new.iter().filter_map(partner).collect();
        remove_pairs(&pairs, old, new);
        pairs
    }

    fn join(&mut self, old: usize, new: usize) {
        let node = &mut self.nodes[old];
        node.next = Some(new);
        (node.words, node.mirrored) = Default::default();
        // What comes back brings its answers back.
        if node.is_gone {
            node.changes.clear();
        }
    }

    /// Gives the others that this version is the first to go without.
    fn leave_out_dropped(
        &mut self,
        old: &[usize],
        first: usize,
        definition: &Definition,
        changes: &mut ChangeCollector<'_>,
    ) -> Vec<usize> {
        let sources = self.sources(first);
        let drop: HashSet<&str> = definition.drop.iter().map(String::as_str).collect();
        let digests: HashSet<&str> =
            drop.iter().filter_map(|id| Some(item_table::numbered_id(id)?.1)).collect();
        let is_dropped = |node: &TextNode| match node.kind {
            _ if node.is_left_out || !sources.contains(node.source) => false,
            // A later table may use a row's id again.
            SourceKind::Table if node.is_gone => false,
            SourceKind::Table => {
                drop.contains(node.id) || node.numbered().is_some_and(|(_, it)| digests.contains(it))
            }
            _ => node.drop_ids().iter().any(|id| drop.contains(id.as_str())),
        };
        let (dropped, mut others): (Vec<usize>, Vec<usize>) =
            old.iter().partition(|&&index| is_dropped(&self.nodes[index]));
        self.note(ChangeKind::Dropped, &dropped, changes);
        others.retain(|&index| !self.nodes[index].is_gone);
        others
    }

    /// Takes out of both lists the pairs of which the second may be the first, mended.
    fn edits(&self, old: &mut Vec<usize>, new: &mut Vec<usize>, is_replaced: bool) -> Vec<(usize, usize)> {
        let shingles = |index: usize| self.nodes[index].words.shingles();
        let mut pairs = Vec::new();
        if (1..=MAX_PAIRS).contains(&(old.len() * new.len())) {
            let mut candidates: Vec<(usize, Shingles)> =
                new.iter().map(|&index| (index, shingles(index))).collect();
            for &index in old.iter().filter(|&&index| self.nodes[index].is_row()) {
                let own = shingles(index);
                let likeness = |(place, (other, theirs)): (usize, &(usize, Shingles))| {
                    let lacks_id = self.nodes[index].is_numbered || self.nodes[*other].is_numbered;
                    Some((own.similarity(theirs).filter(|_| lacks_id)?, place))
                };
                let best =
                    candidates.iter().enumerate().filter_map(likeness).max_by(|a, b| a.0.total_cmp(&b.0));
                pairs.extend(best.map(|(_, place)| (index, candidates.remove(place).0)));
            }
        }
        remove_pairs(&pairs, old, new);

        let mut in_place = self.pair(&mut old.clone(), &mut new.clone(), TextNode::place);
        in_place.retain(|&(old, new)| !is_replaced || self.nodes[old].is_like(&self.nodes[new]));
        remove_pairs(&in_place, old, new);
        pairs.into_iter().chain(in_place).collect()
    }

    /// The pairs of a text that an earlier version went without, and a new one in its place that may be it, mended.
    fn returns(&self, old: &[usize], new: &mut Vec<usize>) -> Vec<(usize, usize)> {
        let is_absent = |&index: &usize| self.nodes[index].is_gone && self.nodes[index].next.is_none();
        let mut absent: Vec<usize> = old.iter().copied().rev().filter(is_absent).collect();
        let mut pairs = self.pair(&mut absent, new, TextNode::place);
        pairs.retain(|&(old, new)| self.nodes[old].is_like(&self.nodes[new]));
        pairs
    }

    /// Tells whether the two are one text.
    fn follow_edit(
        &mut self,
        old: usize,
        new: usize,
        is_replaced: bool,
        changes: &mut ChangeCollector<'_>,
    ) -> bool {
        let (before, after) = (&self.nodes[old], &self.nodes[new]);
        let is_traded = before.is_mirrored_in(after);
        let now = if is_traded { &after.mirrored } else { &after.words };
        let index = changes.add(ChangeKind::TextEdited, after.id, &before.words.joined(), &now.joined());
        let change = &mut changes.list[index];
        let is_one = change.outcome == ChangeOutcome::Pooled;
        if is_one {
            self.join(old, new);
        }

        let node = &mut self.nodes[old];
        node.changes.push(index);
        node.is_traded = is_one && is_traded;
        if !is_one {
            // A failed check stands until the organiser says otherwise.
            let stays = is_replaced || node.is_gone || (node.is_check && change.decision.is_none());
            node.is_left_out |= !stays;
            change.outcome = if node.is_left_out { ChangeOutcome::SetAside } else { ChangeOutcome::Separate };
        }
        is_one
    }

    /// A run's item that is merely not sampled again keeps its answers, and so does a question about no item.
    fn settle_gone(
        &mut self,
        gone: &[usize],
        first: usize,
        is_replaced: bool,
        changes: &mut ChangeCollector<'_>,
    ) {
        let sources = self.sources(first);
        let mut groups: BTreeMap<(ChangeKind, &str), Vec<usize>> = BTreeMap::new();
        for &index in gone {
            let node = &self.nodes[index];
            let group = match node {
                TextNode { context: None, .. } => continue,
                TextNode { is_check: true, .. } if is_replaced || !sources.contains(node.source) => continue,
                TextNode { is_check: true, .. } => (ChangeKind::CheckRemoved, node.id),
                _ if !sources.contains(node.source) => (ChangeKind::SourceRemoved, node.source),
                _ if !node.is_row() => continue,
                _ if is_replaced => (ChangeKind::TableReplaced, ""),
                _ => (ChangeKind::RowsDeleted, ""),
            };
            groups.entry(group).or_default().push(index);
        }

        for ((kind, _), nodes) in groups {
            self.note(kind, &nodes, changes);
        }
    }

    /// Records one change that befalls all of `nodes`.
    pub fn note(&mut self, kind: ChangeKind, nodes: &[usize], changes: &mut ChangeCollector<'_>) {
        let Some(first) = nodes.first().map(|&index| &self.nodes[index]) else { return };
        let ids = first_few(nodes.iter().map(|&index| self.nodes[index].id.to_owned()));
        let index = match kind {
            ChangeKind::CheckRemoved => changes.add(kind, first.id, &first.words.joined(), ""),
            ChangeKind::SourceRemoved => changes.add(kind, first.source, first.source, ""),
            _ => changes.add(kind, &ids, "", ""),
        };
        for &node in nodes {
            self.nodes[node].changes.push(index);
            self.nodes[node].is_left_out |= changes.list[index].outcome == ChangeOutcome::SetAside;
        }
    }

    fn sources(&self, first: usize) -> HashSet<&'a str> {
        self.nodes[first..].iter().map(|node| node.source).collect()
    }

    /// For each node, the last that it became.
    pub fn ends(&self) -> Vec<usize> {
        let mut ends: Vec<usize> = (0..self.nodes.len()).collect();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            ends[index] = node.next.map_or(index, |next| ends[next]);
        }
        ends
    }

    /// For each node, the codes of its two sides if they have since traded places.
    pub fn traded_sides(&self) -> Vec<Option<[&'a str; 2]>> {
        let mut traded = vec![None; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let Some(next) = node.next else { continue };
            let sides = &self.nodes[next].sides;
            traded[index] = match (node.is_traded, traded[next]) {
                (false, later) => later,
                (true, None) => sides.first().zip(sides.last()).map(|(&a, &b)| [a, b]),
                (true, Some(_)) => None,
            };
        }
        traded
    }

    pub fn changes_since(&self) -> Vec<Vec<usize>> {
        let mut since = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let later = node.next.map_or(&[][..], |next| &since[next]);
            since[index] = [&node.changes[..], later].concat();
        }
        since
    }
}

fn remove_pairs(pairs: &[(usize, usize)], old: &mut Vec<usize>, new: &mut Vec<usize>) {
    let paired: HashSet<usize> = pairs.iter().flat_map(|&(old, new)| [old, new]).collect();
    old.retain(|index| !paired.contains(index));
    new.retain(|index| !paired.contains(index));
}
