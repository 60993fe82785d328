//! From observations to results.
