//! Queries: rule_bases.
