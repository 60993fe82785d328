//! What every agreement figure is computed from, and those figures: people among themselves, and models against them.

pub mod assessment;
pub mod classes;
pub mod comparison;
pub mod differences;
pub mod disagreements;
pub mod panel;
pub mod ranking;
pub mod scale;
pub mod scores;
pub mod sensitivity;
pub mod stopped;
