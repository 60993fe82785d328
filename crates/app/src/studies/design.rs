//! What a study is to ask, as its organiser drafts it.

pub mod built_in;
pub mod catalogue;
pub mod design_file;
pub mod drafting;
pub mod editing;
pub mod languages;
pub mod orphaned_settings;
pub(crate) mod safeguards;
pub mod sampling;
pub mod sources;
pub mod starter_kit;
pub mod study_file;
pub mod translation;
pub mod uploads;
pub mod wording;
