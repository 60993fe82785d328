//! The database as a whole: opening, migrating, checking and copying it, and running a query.

pub(crate) mod columns;
pub(crate) mod connect;
pub(crate) mod connection;
pub(crate) mod direct;
pub mod disk;
pub(crate) mod erasing;
pub(crate) mod failure;
pub mod health;
pub(crate) mod location;
pub(crate) mod migrations;
pub(crate) mod pools;
pub(crate) mod postgres;
mod postgres_url;
pub(crate) mod query;
pub mod transfer;
pub(crate) mod turns;
pub mod write_queue;
