//! Users' own prompts as judges of a study's table: adding a version, running it, and seeing how it does.
//!
//! A judge is asked as it would be in production, so nothing is added to its prompt and no unreadable reply is asked
//! for again. [`super::verdicts`] reads the replies, and keeps the hidden part hidden.

mod adding;
mod asking;
mod control;
mod labels;
mod published;
mod reviewing;
mod status;

pub use self::adding::{JudgePlan, TableOutline, add, forecast, outline, words};
pub use self::asking::JudgeForecast;
pub(crate) use self::asking::ask_all;
pub use self::control::{complete, delete, forecast_rest, start, stop};
pub use self::labels::export;
pub use self::reviewing::{Ranking, Review, ReviewRequest, rank, review};
pub use self::status::{JudgeStatus, WholeTable};
pub use super::verdicts::MAX_PROMPT_CHARS;
pub use super::verdicts::judge::Scope;
