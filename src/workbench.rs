//! Editing a character graph, one stored decision at a time.
