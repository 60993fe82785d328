//! Cohorts who annotate documents in the workbench, and what their graphs add up to.
