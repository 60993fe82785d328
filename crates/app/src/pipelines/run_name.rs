//! What a new run is to be called.

pub enum RunName {
    Chosen(String),
    /// Made of these words, such as a file's name, and the model's name; numbered if that is taken.
    After(String),
}
