//! The process's threads and signals.

pub mod background;
pub mod shutdown;
