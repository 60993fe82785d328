//! Limits, under a cap on memory and time; the headers of every response; and text that stays text.

mod awkward;
#[cfg(unix)]
mod files;
mod inspector;
#[cfg(unix)]
mod requests;
