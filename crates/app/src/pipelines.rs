//! Model pipelines: from texts to the items that people judge.
//!
//! A run is first stored with all it needs ([`create`]), and then carried out by name ([`execute`]),
//! as many times as it takes.

mod context_caller;
mod deleting;
mod iie;
mod plans;
mod prompts;
pub mod recording;
pub mod relations;
mod reply_cleanup;
mod run_file;
mod runs;
#[cfg(test)]
pub mod scripted;

pub use deleting::{deletable, delete};
pub use iie::prompts as iie_prompts;
pub use plans::{PipelineTask, RunName, RunPlan, create, estimate_rest};
pub use prompts::{PromptStep, Prompts};
pub use run_file::{MAX_RUN_MEBIBYTES, import, read_any_run, read_run};
pub use runs::{RunOptions, execute, update_policy};
