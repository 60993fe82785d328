//! nli.
