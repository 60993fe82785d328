//! What every other crate needs: errors, text, seeds, digests, and files in and out.
//!
//! The modules that touch the machine are behind the feature `io`, which the crates without I/O leave off.

#[cfg(feature = "io")]
pub mod assets;
pub mod digest;
#[cfg(feature = "io")]
pub mod disk;
pub mod error;
pub mod format_version;
pub mod id;
pub mod parallel;
#[cfg(feature = "io")]
pub mod process;
#[cfg(feature = "io")]
pub mod secret;
pub mod seeded;
pub mod text;
