//! reasoner.

pub fn run() {}
