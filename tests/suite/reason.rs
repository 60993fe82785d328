//! reason.
