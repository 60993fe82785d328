//! The column of Tacit's export that tells of a cohort that weighed its raters.

pub const NAME: &str = "weighing";

const RELIABILITY: &str = "reliability";
const WEIGHED: &str = "weighed";

/// For an item that was stopped by weighing raters. The cell of any other is empty.
pub fn code(is_for_reliability: bool) -> &'static str {
    if is_for_reliability { RELIABILITY } else { WEIGHED }
}

/// Whether the item is in the reliability part, if its raters were weighed.
pub(super) fn read(cell: &str) -> Option<bool> {
    [RELIABILITY, WEIGHED].contains(&cell).then_some(cell == RELIABILITY)
}
