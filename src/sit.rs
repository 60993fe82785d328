//! Models as participants.
