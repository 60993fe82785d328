//! Reads the rule files released with the SymbolicThought paper.
