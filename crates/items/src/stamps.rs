//! What every table and figure says if its data are not real.

pub const SIMULATED: &str = "Simulated participants: not real answers";
pub const MODEL_FOR_PEOPLE: &str = "A model in place of people: not people's answers";
pub const EXAMPLE_ITEMS: &str = "Example items: not any model's output";
