//! The exports of other survey tools.
