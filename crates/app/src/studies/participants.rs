//! Looking at what each person did, and deciding on it.

pub mod flags;
pub mod inspection;
pub(super) mod participant_lookup;
pub mod review;
pub mod screening;
pub mod sittings;
