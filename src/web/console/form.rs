//! What was typed into a page, and what is wrong with it.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::web::fields::Fields;

/// The `ui.*` components fill themselves from it, and the layout lists its faults.
#[derive(Debug, Default, Serialize)]
pub struct Form {
    values: BTreeMap<String, String>,
    faults: Vec<Fault>,
}

#[derive(Debug, Serialize)]
struct Fault {
    /// Empty if no one field is to blame.
    field: String,
    message: String,
}

impl Form {
    pub fn with(mut self, field: &str, value: impl ToString) -> Self {
        self.values.insert(field.to_owned(), value.to_string());
        self
    }

    /// Without the space around it; empty if it was not sent.
    pub fn text(&self, field: &str) -> &str {
        self.exact(field).trim()
    }

    pub fn exact(&self, field: &str) -> &str {
        self.values.get(field).map_or("", String::as_str)
    }

    pub fn optional(&self, field: &str) -> Option<String> {
        Some(self.text(field).to_owned()).filter(|text| !text.is_empty())
    }

    pub fn is_ticked(&self, field: &str) -> bool {
        !self.text(field).is_empty()
    }

    /// `None` if the field is empty. Anything unreadable is a fault, with `remedy` as its message.
    pub fn parsed<T: FromStr>(&mut self, field: &str, remedy: &str) -> Option<T> {
        self.optional(field)?.parse().inspect_err(|_| self.refuse(field, remedy)).ok()
    }

    /// The variant of `T` that a radio button or a list names.
    pub fn choice<T: DeserializeOwned>(&self, field: &str) -> Result<T> {
        serde_json::from_value(self.text(field).into())
            .map_err(|_| Error::Invalid(format!("choose one of the options for the {field}.")))
    }

    pub fn refuse(&mut self, field: &str, message: &str) {
        self.faults.push(Fault { field: field.to_owned(), message: sentence(message) });
    }

    /// Turns an error that the user can put right into a fault of `field`, and passes any other on.
    pub fn accept<T>(&mut self, field: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Error::Invalid(message) | Error::NotFound(message)) => {
                self.refuse(field, &message);
                Ok(None)
            }
            Err(other) => Err(other),
        }
    }

    /// As [`Form::accept`], with what `parse` makes of the field.
    pub fn read<T>(&mut self, field: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.accept(field, parse(self.exact(field)))
    }

    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }
}

impl From<Fields> for Form {
    fn from(fields: Fields) -> Self {
        Self { values: fields.0, faults: Vec::new() }
    }
}

/// Messages start small, to follow "error:" in a terminal. A file's name keeps its case.
pub fn sentence(message: &str) -> String {
    let first_word = message.split([' ', ',']).next().unwrap_or_default();
    match message.split_at_checked(1) {
        Some((first, rest)) if first_word.chars().all(char::is_alphabetic) => first.to_uppercase() + rest,
        _ => message.to_owned(),
    }
}
