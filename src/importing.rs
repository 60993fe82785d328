//! Brings in answers gathered elsewhere.
