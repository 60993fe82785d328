//! Tables and texts as people really save them.
