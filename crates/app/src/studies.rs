//! A study's life: drafted, published, entered, answered, reviewed and exported.

mod adaptive;
pub mod answering;
pub mod built_in;
pub mod dashboard;
pub mod deleting;
pub mod demo;
pub mod drafting;
pub mod entry;
pub mod entry_rate;
pub mod erasing;
pub mod export;
pub mod finding;
pub mod history;
pub mod inspection;
pub mod invitations;
pub mod logic_changes;
mod marking;
pub mod mending;
mod model_cohorts;
pub mod observing;
pub mod payments;
pub mod piloting;
pub mod publishing;
pub mod recruitment;
pub mod review;
pub mod screening;
mod sheets;
pub mod shelving;
pub mod simulation;
pub mod sources;
pub mod starter_kit;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod upgrading;
pub mod wording;
