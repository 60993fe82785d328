//! concurrency.

pub fn run() {}
