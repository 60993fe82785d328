//! Running an installation: its workers, its backups and its health.

pub mod backup;
pub mod doctor;
pub mod worker;
