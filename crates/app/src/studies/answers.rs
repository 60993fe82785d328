//! Reading a study's stored answers: people's, and models'.

pub(super) mod model_cohorts;
pub(super) mod sheets;
