//! `tacit iie` and `tacit run`.
