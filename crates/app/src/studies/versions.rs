//! Publishing a draft, and what each version does to earlier answers.

pub mod change_impact;
pub mod history;
pub(super) mod marking;
pub mod publishing;
mod sample_changes;
pub mod upgrading;
