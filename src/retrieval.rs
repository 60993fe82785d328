//! Finding the passages of a text that bear on a question.
