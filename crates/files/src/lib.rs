//! Other people's formats: tables, survey exports, graphs and rule bases, from bytes to values and back.

#[cfg(test)]
mod fuzz;
pub mod graph_file;
pub mod released_rules;
pub mod survey;
pub mod tabular;
