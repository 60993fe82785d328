//! Mutated input for the parsers whose results pass through several crates.

mod settings;
mod typed;

pub use self::typed::form;
