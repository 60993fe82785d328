//! workbench.

pub fn run() {}
