//! A study's life: drafted, published, entered, answered, reviewed and exported.
//!
//! A function that takes an actor is a use case: it checks the actor's rank or role, acts, and writes the audit
//! entry in the same transaction. Participants have no account, and their links let them in.

mod answers;
pub mod appendix;
pub mod demo;
pub mod design;
pub mod erasure;
pub mod fieldwork;
pub mod importing;
pub mod judges;
pub mod model_sittings;
pub mod participants;
pub mod results;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod verdicts;
pub mod versions;
