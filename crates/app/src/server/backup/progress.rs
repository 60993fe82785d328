//! How far a backup or a restore has got.

use std::cell::Cell;

#[derive(Default)]
pub struct BackupProgress {
    step: Cell<(&'static str, usize)>,
    done: Cell<usize>,
}

impl BackupProgress {
    /// The step under way, if one has begun, and how many hundredths of it are done.
    pub fn current_step(&self) -> Option<(&'static str, usize)> {
        let (step, total) = self.step.get();
        Some((step, (self.done.get() * 100).checked_div(total)?))
    }

    pub(super) fn begin(&self, step: &'static str, total: usize) {
        self.step.set((step, total));
        self.done.set(0);
    }

    pub(super) fn advance(&self, amount: usize) {
        self.done.update(|done| done + amount);
    }
}
