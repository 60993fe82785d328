//! The rule base that a workbench reasons by.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::reasoner::Rules;
use crate::store::Db;

/// `None` is the built-in one.
pub async fn load(_: &mut Db, version: Option<i64>) -> Result<Arc<Rules>> {
    match version {
        None => Ok(Arc::new(Rules::built_in().clone())),
        Some(version) => Err(Error::NotFound(format!("there is no version {version} of the rules."))),
    }
}
