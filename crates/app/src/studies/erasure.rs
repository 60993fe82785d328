//! Erasing a participant, and deleting a study.

pub mod deleting;
pub mod erasing;
