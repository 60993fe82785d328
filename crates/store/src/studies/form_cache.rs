//! What is kept in memory of stored forms. They never change, so nothing here goes stale.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tacit_base::id::{FormId, StudyId};
use tacit_forms::form::FormLandmarks;

use super::forms::{FormEntry, PublishedForm};

/// Published forms weigh the bytes of their JSON, and take about four times that in memory.
const MAX_PUBLISHED_BYTES: usize = 16 << 20;
/// Drawn forms are kept apart, so that going through them all pushes out no published one.
const MAX_DRAWN: usize = 512;
const MAX_LANDMARKS: usize = 20_000;
const MAX_LISTED_FORMS: usize = 100_000;

#[derive(Clone)]
pub(crate) struct FormCache {
    pub published: Recent<FormId, PublishedForm>,
    pub drawn: Recent<FormId, PublishedForm>,
    pub landmarks: Recent<FormId, FormLandmarks>,
    /// By study and version.
    pub lists: Recent<(StudyId, i64), Vec<FormEntry>>,
}

impl Default for FormCache {
    fn default() -> Self {
        Self {
            published: Recent::new(MAX_PUBLISHED_BYTES),
            drawn: Recent::new(MAX_DRAWN),
            landmarks: Recent::new(MAX_LANDMARKS),
            lists: Recent::new(MAX_LISTED_FORMS),
        }
    }
}

/// Keeps what was used last, up to a total weight. It also finds whatever someone else still holds, so a report
/// that has loaded a whole study reads no form twice.
pub(crate) struct Recent<K, V>(Arc<Mutex<Generations<K, V>>>);

struct Generations<K, V> {
    max_weight: usize,
    known: HashMap<K, (Weak<V>, usize)>,
    newer: HashMap<K, Arc<V>>,
    newer_weight: usize,
    older: HashMap<K, Arc<V>>,
}

impl<K, V> Clone for Recent<K, V> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<K: Copy + Eq + Hash, V> Recent<K, V> {
    fn new(max_weight: usize) -> Self {
        let (known, newer, older) = Default::default();
        Self(Arc::new(Mutex::new(Generations { max_weight, known, newer, newer_weight: 0, older })))
    }

    pub fn get(&self, key: K) -> Option<Arc<V>> {
        let mut kept = self.lock();
        let (value, weight) = kept.known.get(&key)?;
        let (value, weight) = (value.upgrade()?, *weight);
        kept.renew(key, &value, weight);
        Some(value)
    }

    pub fn put(&self, key: K, value: V, weight: usize) -> Arc<V> {
        let value = Arc::new(value);
        let mut kept = self.lock();
        kept.known.insert(key, (Arc::downgrade(&value), weight));
        kept.renew(key, &value, weight);
        value
    }

    fn lock(&self) -> MutexGuard<'_, Generations<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Copy + Eq + Hash, V> Generations<K, V> {
    fn renew(&mut self, key: K, value: &Arc<V>, weight: usize) {
        if self.newer.insert(key, Arc::clone(value)).is_some() {
            return;
        }
        self.newer_weight += weight;
        if 2 * self.newer_weight >= self.max_weight {
            self.older = mem::take(&mut self.newer);
            self.newer_weight = 0;
            self.known.retain(|_, (value, _)| value.strong_count() > 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_is_in_use_or_held_and_little_else() {
        let recent = Recent::new(100);
        let held = recent.put(0, "held", 10);
        recent.put(1, "in use", 10);
        for key in 2..200 {
            recent.put(key, "passing", 10);
            assert_eq!(recent.get(1).as_deref(), Some(&"in use"));
        }
        assert!(recent.lock().known.len() <= 11);
        assert!(Arc::ptr_eq(&recent.get(0).unwrap(), &held));
        assert_eq!((recent.get(2), recent.get(199).as_deref()), (None, Some(&"passing")));
    }
}
