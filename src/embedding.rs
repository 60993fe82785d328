//! Passages as vectors.
