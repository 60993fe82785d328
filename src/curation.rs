//! What a person's decisions make of a character graph.
