//! The product from outside: every test runs the real binary on a fresh database.
#![allow(clippy::unwrap_used)]

mod adaptive;
mod agree;
mod annotation;
mod api;
mod browser;
mod budgets;
mod bundle;
mod coding;
mod console;
mod erasing;
mod faults;
mod guards;
mod import;
mod init;
mod manual;
mod mending;
mod operating;
mod participant;
mod pipeline;
mod plan;
mod probe;
mod providers;
mod questionnaires;
mod reason;
mod relations;
mod released;
mod resuming;
mod runs_console;
mod score;
mod simulate;
mod sit;
mod study;
mod tasks;
mod thinking;
mod workbench;
