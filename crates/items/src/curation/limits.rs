//! How much a workbench holds.

pub const MAX_NAME_CHARS: usize = 200;
pub const MAX_CHARACTERS: usize = 5_000;
pub const MAX_RELATIONS: usize = 50_000;
pub const MAX_ENTRIES: usize = 200_000;
