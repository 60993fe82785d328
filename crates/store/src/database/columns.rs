//! Reading a row's columns as the types of the fields that they fill.
//!
//! sqlx's `Any` knows only integers, reals and text, so its `FromRow` cannot give times, ids or JSON.

use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{Any, Decode, Row, Type};
use tacit_base::error::Result;
use tacit_base::id::{
    AccountId, AnnotationStudyId, AnnotatorId, ApiTokenId, CohortId, DocumentId, ExpertId, FormId, JobId,
    JudgeId, ModelCohortId, RuleVersionId, RunId, SignInId, SittingId, StudyId, TaskId, WorkbenchId,
};

use crate::database::failure::db_error;
use crate::{from_json, time};

pub(crate) trait Columns {
    fn read<T: FromColumn>(&self, column: &str) -> Result<T>;

    /// SQL's NULL is read as JSON's.
    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T>;

    /// Whether an integer column is not NULL.
    fn has(&self, column: &str) -> Result<bool> {
        Ok(self.read::<Option<i64>>(column)?.is_some())
    }
}

impl Columns for AnyRow {
    fn read<T: FromColumn>(&self, column: &str) -> Result<T> {
        T::from_stored(self.try_get(column).map_err(db_error)?)
    }

    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        let text: Option<&str> = self.try_get(column).map_err(db_error)?;
        from_json(text.unwrap_or("null"))
    }
}

pub(crate) trait FromColumn: Sized {
    type Stored: for<'r> Decode<'r, Any> + Type<Any>;

    fn from_stored(stored: Self::Stored) -> Result<Self>;
}

impl<T: FromColumn> FromColumn for Option<T> {
    type Stored = Option<T::Stored>;

    fn from_stored(stored: Self::Stored) -> Result<Self> {
        stored.map(T::from_stored).transpose()
    }
}

macro_rules! stored_as {
    ($stored:ty => $($field:ty),+: $convert:expr) => {$(
        impl FromColumn for $field {
            type Stored = $stored;

            fn from_stored(stored: $stored) -> Result<Self> {
                $convert(stored)
            }
        }
    )+};
}

stored_as!(String => String: Ok);
stored_as!(f64 => f64: Ok);
stored_as!(i64 => i64: Ok);
stored_as!(i64 => bool: |flag| Ok(flag != 0));
stored_as!(i64 => u32, usize: |count| Ok(count as Self));
stored_as!(i64 => Timestamp: time);
stored_as!(i64 => Duration: |milliseconds| Ok(Self::from_millis(u64::try_from(milliseconds).unwrap_or(0))));
stored_as!(i64 => AccountId, ApiTokenId, SignInId, JobId, JudgeId, RunId: |id| Ok(Self(id)));
stored_as!(i64 => StudyId, CohortId, ExpertId, FormId, SittingId, ModelCohortId: |id| Ok(Self(id)));
stored_as!(i64 => WorkbenchId, RuleVersionId, AnnotationStudyId, DocumentId, AnnotatorId, TaskId: |id| Ok(Self(id)));
