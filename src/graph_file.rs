//! Character graphs in files.
