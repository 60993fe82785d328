//! People's sittings, and all that is kept about them.

pub mod experts;
pub mod imports;
pub(crate) mod page_batcher;
pub(crate) mod participant_lookup;
mod payments;
pub mod recruits;
pub mod screenings;
pub(crate) mod simulations;
pub mod sitting_queries;
pub mod sittings;
pub mod tallies;
pub(crate) mod versions;
mod weighing;
