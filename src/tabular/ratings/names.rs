//! The names of items, raters, clusters or labels, each kept once.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::tabular::row::without_point_zero;

/// Names in order of first appearance. Letter case matters, as it does in many platforms' ids.
#[derive(Debug, Default)]
pub struct Names {
    names: Vec<Arc<str>>,
    indices: HashMap<Arc<str>, u32>,
    /// Tables are usually sorted by something, so the last name is the likeliest next one.
    last: u32,
}

impl Names {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn name(&self, index: u32) -> &str {
        &self.names[index as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    pub(super) fn find(&self, name: &str) -> Option<u32> {
        self.indices.get(&*canonical(name)).copied()
    }

    pub(super) fn intern(&mut self, name: &str) -> u32 {
        if self.names.get(self.last as usize).is_none_or(|last| **last != *name) {
            self.last = self.find(name).unwrap_or_else(|| {
                let (name, index) = (Arc::<str>::from(canonical(name)), self.names.len() as u32);
                self.names.push(name.clone());
                self.indices.insert(name, index);
                index
            });
        }
        self.last
    }
}

fn canonical(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        return without_point_zero(name).into();
    }
    name.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect()
}
