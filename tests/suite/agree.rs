//! `tacit agree`.
