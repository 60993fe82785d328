//! Queries: workbench.
