//! Letting people in, taking their answers, and paying them.

pub(super) mod adaptive;
pub mod admission;
pub mod answering;
pub mod closing;
pub mod cohorts;
pub mod dashboard;
pub mod entry;
pub mod entry_rate;
pub mod exits;
mod form_loads;
pub mod invitations;
pub mod panel;
pub mod pay_rate;
pub mod payments;
pub mod recruitment;
mod sampled;
pub mod simulation;
pub(crate) mod tally_group;
mod weighing;
