//! A study's life: drafted, published, entered, answered, reviewed and exported.
//!
//! A function that takes an actor is a use case: it checks the actor's rank or role, acts, and writes the audit
//! entry in the same transaction. Participants have no account, and their links let them in.

mod adaptive;
pub mod admission;
pub mod answering;
pub mod built_in;
pub mod bundle;
pub mod catalogue;
pub mod change_impact;
pub mod coding;
pub mod cohorts;
pub mod dashboard;
pub mod deleting;
pub mod demo;
pub mod design_file;
pub mod downloads;
pub mod drafting;
pub mod editing;
pub mod entry;
pub mod entry_rate;
pub mod erasing;
pub mod export;
pub mod history;
pub mod importing;
pub mod inspection;
pub mod invitations;
pub(crate) mod logic_changes;
mod marking;
mod model_cohorts;
pub mod model_sittings;
pub mod observing;
pub mod orphaned_settings;
mod participant_lookup;
pub mod payments;
pub mod piloting;
pub mod probe;
pub mod publishing;
pub mod recruitment;
pub mod removal;
pub mod reporting;
pub mod review;
pub mod screening;
mod sheets;
pub mod simulation;
pub mod sittings;
pub mod sources;
pub mod starter_kit;
pub mod study_file;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod upgrading;
pub mod uploads;
pub mod wording;
