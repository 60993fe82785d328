//! verbaliser.
