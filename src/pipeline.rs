//! Model pipelines: from texts to the items that people judge.
//!
//! A run is first stored with all it needs ([`create`]), and then carried out by name ([`execute`]),
//! as many times as it takes.

mod asker;
mod iie;
mod prompts;
pub mod relations;
mod run_file;
mod runs;
#[cfg(test)]
mod scripted;

pub use asker::{Halt, Reading, ask_until_readable, unreadable};
pub use iie::prompts as iie_prompts;
pub use prompts::{Prompts, Step};
pub use run_file::{import, read_any_run, read_run};
pub use runs::{Name, Options, Plan, create, create_relations, delete_unfinished, execute};
