//! Queries: annotation.
