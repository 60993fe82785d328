//! Queries: model_sittings.
