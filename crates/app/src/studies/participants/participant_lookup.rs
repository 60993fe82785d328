//! Finding a participant by their pseudonym, their recruitment id or their completion code.

use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::text::words::listed;
use tacit_store::Db;

/// The pseudonym of the one sitting that goes by `name`. Only for those who may see recruitment ids.
pub(crate) async fn pseudonym(db: &mut Db, study: StudyId, name: &str) -> Result<String> {
    find(db, study, name).await?.ok_or_else(|| nobody(name))
}

/// As [`pseudonym`], with `None` if no sitting does.
pub(crate) async fn find(db: &mut Db, study: StudyId, name: &str) -> Result<Option<String>> {
    let mut found = db.sittings_known_as(study, name).await?;
    // Someone may type another's pseudonym as their id, and must not hide them by it.
    if let Some(own) = found.iter().position(|pseudonym| pseudonym.eq_ignore_ascii_case(name.trim())) {
        return Ok(Some(found.swap_remove(own)));
    }
    match found.len() {
        0 | 1 => Ok(found.pop()),
        count => Err(Error::invalid(format!(
            "`{name:.80}` fits {count} participants: {}. Name one by their pseudonym or recruitment id.",
            listed(found)
        ))),
    }
}

pub(crate) fn nobody(name: &str) -> Error {
    Error::not_found(format!(
        "the study has no participant `{name:.80}`. Give a whole pseudonym, recruitment id or completion code. \
         `tacit sitting list` shows them."
    ))
}
