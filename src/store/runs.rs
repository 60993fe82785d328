//! Runs and their model calls.
