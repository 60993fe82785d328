//! Does the model give one label, such as "wrong", more often than the consensus does?

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::{Estimate, Label, Pairs, Undefined};

/// Who gave the strict label, over the compared items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Strictness {
    pub compared: u64,
    pub both: u64,
    pub model_only: u64,
    pub consensus_only: u64,
}

impl Strictness {
    pub fn new(pairs: &Pairs, strict: Label) -> Self {
        let mut counts = Self::default();
        for &(model, human) in pairs.as_slice().iter().flatten() {
            counts.compared += 1;
            counts.both += u64::from(model == strict && human == strict);
            counts.model_only += u64::from(model == strict && human != strict);
            counts.consensus_only += u64::from(model != strict && human == strict);
        }
        counts
    }

    /// McNemar's exact two-sided test, on the items where only one side gave the label.
    pub fn mcnemar_p(self) -> Estimate {
        let fewer = self.model_only.min(self.consensus_only);
        Ok((2.0 * self.at_most(fewer, self.model_only + self.consensus_only, 0.5)?).min(1.0))
    }

    /// The chance of at most the consensus's count at the model's rate. One-sided, and it ignores the
    /// pairing, so prefer [`Self::mcnemar_p`].
    pub fn binomial_p(self) -> Estimate {
        let rate = (self.both + self.model_only) as f64 / self.compared as f64;
        self.at_most(self.both + self.consensus_only, self.compared, rate)
    }

    fn at_most(self, successes: u64, trials: u64, rate: f64) -> Estimate {
        let binomial = Binomial::new(rate, trials).ok().filter(|_| self.compared > 0);
        Ok(binomial.ok_or(Undefined::NothingCompared)?.cdf(successes))
    }
}
