//! Different texts, each kept once and known by its number.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Names in order of first appearance. Letter case matters, as it does in many platforms' ids.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    /// All of them end to end, which keeps 100,000 within the processor's cache.
    text: String,
    spans: Vec<(usize, usize)>,
    indices: HashTable<u32>,
    hasher: RandomState,
    /// Tables are usually sorted by something, so the last name is the likeliest next one.
    last: u32,
}

impl Interner {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn name(&self, index: u32) -> &str {
        let (start, end) = self.spans[index as usize];
        &self.text[start..end]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|&(start, end)| &self.text[start..end])
    }

    /// Only these names, numbered in this order. No index may come twice.
    pub(super) fn only(&self, kept: &[u32]) -> Self {
        let mut numbers = vec![None; self.len()];
        kept.iter().zip(0..).for_each(|(&index, number)| numbers[index as usize] = Some(number));
        let mut indices = self.indices.clone();
        indices.retain(|index| numbers[*index as usize].map(|number| *index = number).is_some());
        let spans = kept.iter().map(|&index| self.spans[index as usize]).collect();
        Self { text: self.text.clone(), spans, indices, hasher: self.hasher.clone(), last: 0 }
    }

    pub fn intern(&mut self, name: &str) -> u32 {
        if self.is_empty() || self.name(self.last) != name {
            self.last = self.find(name).unwrap_or_else(|| self.add(name));
        }
        self.last
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.indices.find(self.hasher.hash_one(name), |&index| self.name(index) == name).copied()
    }

    fn add(&mut self, name: &str) -> u32 {
        let Self { text, spans, indices, hasher, .. } = self;
        let index = spans.len() as u32;
        spans.push((text.len(), text.len() + name.len()));
        text.push_str(name);
        let rehash = |&index: &u32| {
            let (start, end) = spans[index as usize];
            hasher.hash_one(&text[start..end])
        };
        // Growing hashes every name again, so it is done seldom.
        if indices.len() == indices.capacity() {
            indices.reserve(3 * indices.len(), rehash);
        }
        *indices.insert_unique(hasher.hash_one(name), index, rehash).get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_are_kept_are_found_by_their_new_numbers() {
        let mut names = Interner::default();
        let [a, _, c] = ["a", "b", "c"].map(|name| names.intern(name));
        let mut kept = names.only(&[c, a]);
        assert_eq!(["a", "b", "c"].map(|name| kept.find(name)), [Some(1), None, Some(0)]);
        assert_eq!((kept.intern("b"), Vec::from_iter(kept.iter())), (2, vec!["c", "a", "b"]));
    }
}
