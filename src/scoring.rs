//! Character graphs against gold ones.
