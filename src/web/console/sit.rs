//! Console pages: sit.

use super::table::Table;

pub fn routes(_: &mut Table) {}
