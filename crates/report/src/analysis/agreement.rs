//! What every agreement figure is computed from, and those figures: people among themselves, and models against them.

pub mod assessment;
pub mod comparison;
pub mod differences;
pub mod disagreements;
pub mod panel;
pub mod scale;
pub mod sensitivity;
