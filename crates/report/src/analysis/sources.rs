//! What a study shows of its sources' triplets, relations and rules, and of what people added to them.

pub mod coded;
pub mod lists;
pub mod origins;
pub mod outputs;
pub mod rows;
pub mod rule_labels;
pub mod sample;
