//! Asking a model about the logic of relations, and marking it against a rule base.
