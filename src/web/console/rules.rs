//! Console pages: rules.

use super::table::Table;

pub fn routes(_: &mut Table) {}
