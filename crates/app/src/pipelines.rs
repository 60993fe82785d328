//! Model pipelines: from texts to the items that people judge.
//!
//! A run is first stored with all it needs ([`create`]), and then carried out as a job, by a worker
//! ([`start`], [`resume`]) or in the foreground ([`complete`]), as many times as it takes.

mod context_caller;
mod control;
mod deleting;
mod iie;
mod plans;
mod procedure;
mod prompts;
pub mod queries;
pub mod recording;
pub mod relations;
mod reply_cleanup;
mod run_file;
mod run_name;
mod runs;
#[cfg(test)]
pub(crate) mod scripted;

pub use control::{cancel, complete, prepare, resume, start};
pub use deleting::{deletable, delete, require_may_delete};
pub use iie::prompts as iie_prompts;
pub use plans::{RunPlan, create, estimate_rest, sampling_of};
pub use procedure::PipelineTask;
pub use prompts::{PromptStep, Prompts};
pub use run_file::{MAX_RUN_MEBIBYTES, import, import_as, read_any_run, read_run};
pub use run_name::RunName;
pub(crate) use runs::execute;
