//! Studies, their forms and their answers. There is no I/O here.

pub mod adaptive;
pub mod codes;
pub mod compose;
pub mod definition;
pub mod form;
pub mod judge;
pub mod language;
pub mod lineage;
pub mod model_cohort;
pub mod observations;
pub mod panel;
pub mod personal_details;
pub mod plan;
pub mod sitting;
pub mod submission;
