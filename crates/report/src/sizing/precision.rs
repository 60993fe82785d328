//! How precise a design is at any number of contexts, counting both those and the people who judge them.

use tacit_stats::{ENOUGH_CLUSTERS, Variance};

use super::Goal;

/// The two standard errors are of the goal's figure. A difference is scaled to what a large crowd would show.
#[derive(Clone, Copy, Debug)]
pub(super) struct Precision {
    /// With one context.
    pub per_context: f64,
    /// With one person.
    pub per_person: f64,
    pub raters: usize,
    pub forms_per_context: f64,
}

/// No goal within the limits needs more.
const MOST_CONTEXTS: usize = 1 << 32;

impl Precision {
    /// Each form has a panel of its own.
    pub fn variance(self, contexts: f64) -> Variance {
        let panels = (contexts * self.forms_per_context - 1e-9).ceil().max(1.0);
        let people = panels * self.raters as f64;
        // People who rate alone are compared with each other, and otherwise within their panels.
        let freedom = if self.raters == 1 { people - 1.0 } else { people - panels };
        Variance {
            contexts: (self.per_context.powi(2) / contexts, contexts - 1.0),
            people: (self.per_person.powi(2) / people, freedom),
        }
    }

    pub fn fewest_contexts(self, goal: Goal) -> usize {
        let (mut too_few, mut enough) = (ENOUGH_CLUSTERS - 1, MOST_CONTEXTS);
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if goal.is_met(self.variance(middle as f64)) {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        enough
    }
}
