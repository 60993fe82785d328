//! resuming.
