//! Drawings of an extraction.
