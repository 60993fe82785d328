//! Console pages: workbench.

use super::table::Table;

pub fn routes(_: &mut Table) {}
