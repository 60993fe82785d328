//! The ids of stored things. Each noun has a type, so that one cannot be passed for another.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($name:ident,)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl From<i64> for $name {
            fn from(number: i64) -> Self {
                Self(number)
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, ParseIntError> {
                text.parse().map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(out)
            }
        }
    )*};
}

ids! {
    AccountId,
    AnnotationStudyId,
    AnnotatorId,
    ApiTokenId,
    CohortId,
    DocumentId,
    ExpertId,
    FormId,
    JobId,
    JudgeId,
    LinkId,
    ModelCohortId,
    ModelSittingId,
    RuleVersionId,
    RunId,
    SignInId,
    SittingId,
    StudyId,
    TaskId,
    WorkbenchId,
}
