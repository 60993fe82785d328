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
    pub fn with_capacity(names: usize) -> Self {
        Self { spans: Vec::with_capacity(names), indices: HashTable::with_capacity(names), ..Self::default() }
    }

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
        let hash = |&index: &u32| {
            let (start, end) = spans[index as usize];
            hasher.hash_one(&text[start..end])
        };
        *indices.insert_unique(hash(&index), index, hash).get()
    }
}
