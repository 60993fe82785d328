//! Uploading texts, following a run, and reading what it made.

use super::table::Table;

pub fn routes(_: &mut Table) {}
