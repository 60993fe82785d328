//! Console pages: graphs.

use super::table::Table;

pub fn routes(_: &mut Table) {}
