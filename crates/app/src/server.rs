//! Running an installation: its workers, its backups, its audit log and its health.

pub mod audit_log;
pub mod backup;
pub mod doctor;
pub mod worker;
