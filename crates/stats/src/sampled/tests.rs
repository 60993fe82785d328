//! Examples, and coverage in simulated studies.
