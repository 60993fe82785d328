//! Model pipelines: from texts to the items that people judge.
