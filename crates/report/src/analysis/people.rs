//! What a study shows of its participants: who they were, how they tend to answer, and what they think.

pub mod clusters;
pub mod opinions;
pub mod participants;
pub mod positions;
