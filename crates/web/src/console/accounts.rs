//! Signing in, one's own account, other people's, and the audit log.

pub(super) mod account;
pub(super) mod log;
pub(super) mod people;
pub(super) mod sign_in;
