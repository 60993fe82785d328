//! Randomness that gives the same result on every machine and in every release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use sha2::{Digest, Sha256};

pub struct Seeded(ChaCha8Rng);

impl Seeded {
    /// Each `purpose` gets its own stream, so that adding one draw does not move any other.
    pub fn new(seed: u64, purpose: &str) -> Self {
        let key = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(purpose).finalize();
        Self(ChaCha8Rng::from_seed(key.into()))
    }

    /// An index in `0..bound`, or 0 if `bound` is 0. The bias is below `bound` in 2^64.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// A number in `[0, 1)`.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A draw from the standard normal distribution, by Box and Muller's method.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (std::f64::consts::TAU * self.unit()).cos()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    pub fn shuffle<T>(&mut self, values: &mut [T]) {
        for last in (1..values.len()).rev() {
            values.swap(last, self.below(last + 1));
        }
    }

    /// At most `count` of `values`, in their original order.
    pub fn sample<T>(&mut self, values: Vec<T>, count: usize) -> Vec<T> {
        let mut kept: Vec<bool> = (0..values.len()).map(|index| index < count).collect();
        self.shuffle(&mut kept);
        values.into_iter().zip(kept).filter_map(|(value, kept)| kept.then_some(value)).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tacit_test_support::property_config;

    use super::*;

    #[test]
    fn purposes_draw_from_separate_streams() {
        let draw = |purpose| Seeded::new(7, purpose).below(usize::MAX);
        assert_eq!(draw("rows"), draw("rows"));
        assert_ne!(draw("rows"), draw("pairs"));
    }

    #[test]
    fn a_shuffle_reaches_every_position_about_equally() {
        let mut landed = [0; 4];
        for seed in 0..4000 {
            let mut values = [0, 1, 2, 3];
            Seeded::new(seed, "test").shuffle(&mut values);
            landed[values.iter().position(|&value| value == 0).unwrap()] += 1;
        }
        assert!(landed.iter().all(|count| (900..1100).contains(count)), "{landed:?}");
    }

    proptest! {
        #![proptest_config(property_config())]
        #[test]
        fn a_sample_keeps_order_and_size(seed: u64, length in 0usize..40, count in 0usize..50) {
            let sample = Seeded::new(seed, "test").sample((0..length).collect(), count);
            prop_assert_eq!(sample.len(), count.min(length));
            prop_assert!(sample.windows(2).all(|pair| pair[0] < pair[1]));
        }
    }
}
