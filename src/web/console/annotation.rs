//! Console pages: annotation.

use super::table::Table;

pub fn routes(_: &mut Table) {}
