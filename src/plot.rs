//! From results to figures.
