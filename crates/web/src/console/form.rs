//! What was typed into a page, and what is wrong with it.

mod edit_conflicts;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;

use super::remedies;
use super::remedies::sentence;
use crate::fields::{FormFields, encode};

/// The `ui.*` components fill themselves from it, and the layout lists its faults.
#[derive(Clone, Default, Serialize)]
pub struct FormState {
    values: BTreeMap<String, String>,
    faults: Vec<FieldError>,
}

#[derive(Clone, Serialize)]
struct FieldError {
    /// Empty if no one field is to blame.
    field: String,
    message: String,
}

impl FormState {
    pub fn with(mut self, field: &str, value: impl ToString) -> Self {
        self.values.insert(field.to_owned(), value.to_string());
        self
    }

    pub fn with_any(self, field: &str, value: Option<impl ToString>) -> Self {
        self.with(field, value.map(|value| value.to_string()).unwrap_or_default())
    }

    pub fn ticked(self, field: &str, is_ticked: bool) -> Self {
        self.with_any(field, is_ticked.then_some("yes"))
    }

    pub fn without(mut self, field: &str) -> Self {
        self.values.remove(field);
        self
    }

    /// Takes the fields that it lacks from `stored`, for a page with several forms.
    pub fn over(mut self, mut stored: Self) -> Self {
        stored.values.append(&mut self.values);
        Self { values: stored.values, faults: self.faults }
    }

    /// The fields as a query string, with its `?`.
    pub fn to_query(&self) -> String {
        let pairs = self.values.iter().map(|(name, value)| format!("{}={}", encode(name), encode(value)));
        format!("?{}", pairs.collect::<Vec<_>>().join("&"))
    }

    /// Without the space around it; empty if it was not sent.
    pub fn text(&self, field: &str) -> &str {
        self.exact(field).trim()
    }

    pub fn exact(&self, field: &str) -> &str {
        self.values.get(field).map_or("", String::as_str)
    }

    /// The fields whose names have `prefix`, by the rest of their names.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value.as_str())))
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

    /// Like the readers below, it notes a fault and carries on, so that a page lists all its faults at once.
    pub fn limited(&mut self, field: &str, max_chars: usize) -> String {
        let text = self.text(field).to_owned();
        let length = text.chars().count();
        if length > max_chars {
            self.refuse(field, &format!("this has {length} characters. Shorten it to {max_chars}."));
        }
        text
    }

    pub fn required(&mut self, field: &str, what: &str, max_chars: usize) -> String {
        if self.text(field).is_empty() {
            self.refuse(field, &format!("enter {what}."));
        }
        self.limited(field, max_chars)
    }

    /// The name of a `kind` of thing. "Pilot 2" is read as `pilot-2`.
    pub fn name(&mut self, field: &str, kind: &str) -> String {
        let name = self.text(field).to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
        match names::check(kind, &name) {
            Err(_) if name.is_empty() => self.refuse(field, &format!("enter a short name for the {kind}.")),
            Err(fault) => self.refuse(field, &fault),
            Ok(()) => {}
        }
        name
    }

    pub fn whole<T: FromStr + PartialOrd + Display + Copy>(
        &mut self,
        field: &str,
        range: RangeInclusive<T>,
    ) -> T {
        self.text(field).parse().ok().filter(|number| range.contains(number)).unwrap_or_else(|| {
            self.refuse(field, &format!("enter a whole number from {} to {}.", range.start(), range.end()));
            *range.start()
        })
    }

    /// With a decimal point or comma. Three digits after a comma are refused, since "1,500" could be either.
    pub fn number(&mut self, field: &str) -> f64 {
        let typed = self.text(field).trim_end_matches(['%', ' ']);
        let is_clear =
            typed.split_once(',').is_none_or(|(units, decimals)| units == "0" || decimals.len() != 3);
        let number = typed.replace(',', ".").parse::<f64>().ok().filter(|_| is_clear);
        number.unwrap_or_else(|| {
            self.refuse(field, "enter a number, such as 12 or 0.5.");
            0.0
        })
    }

    /// Money, with a decimal point or comma. Three decimals are refused, since "1,500" could be either.
    pub fn amount(&mut self, field: &str) -> Option<f64> {
        let typed = self.optional(field)?.replace(',', ".");
        let (units, cents) = typed.split_once('.').unwrap_or((&typed, ""));
        let is_plain =
            cents.len() <= 2 && units.bytes().chain(cents.bytes()).all(|byte| byte.is_ascii_digit());
        let amount = typed.parse().ok().filter(|_| is_plain);
        if amount.is_none() {
            self.refuse(field, "enter an amount such as 1.50, without a currency sign.");
        }
        amount
    }

    /// The variant of `T` that a radio button or a list names.
    pub fn choice<T: DeserializeOwned>(&self, field: &str) -> Result<T> {
        serde_json::from_value(self.text(field).into())
            .map_err(|_| Error::invalid(format!("choose one of the options for the {field}.")))
    }

    pub fn refuse(&mut self, field: &str, message: &str) {
        self.faults.push(FieldError { field: field.to_owned(), message: sentence(message) });
    }

    /// Turns an error that the user can put right into a fault, and passes any other on. The fault is of the field
    /// that the error names, if the page has it, and otherwise of `field`.
    pub fn accept<T>(&mut self, field: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is_refusal() => {
                let field = error.field().filter(|own| self.values.contains_key(*own)).unwrap_or(field);
                self.refuse(field, &remedies::worded(&error.message()));
                Ok(None)
            }
            Err(other) => Err(other),
        }
    }

    /// As [`FormState::accept`], with what `parse` makes of the field.
    pub fn read<T>(&mut self, field: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.accept(field, parse(self.exact(field)))
    }

    pub fn is_valid(&self) -> bool {
        self.faults.is_empty()
    }
}

impl From<FormFields> for FormState {
    fn from(fields: FormFields) -> Self {
        Self { values: fields.0, faults: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_stands_beside_its_own_field_if_the_page_has_it() {
        let mut form = FormState::default().with("title", "");
        for field in ["title", "consent"] {
            form.accept::<()>("file", Err(Error::invalid("it is empty.").in_field(field))).unwrap();
        }
        let fields: Vec<&str> = form.faults.iter().map(|fault| fault.field.as_str()).collect();
        assert_eq!(fields, ["title", "file"]);
    }

    #[test]
    fn an_amount_has_a_point_or_a_comma_and_is_never_guessed() {
        let read = |typed: &str| FormState::default().with("bonus", typed).amount("bonus");
        assert_eq!(["1.50", " 1,5 ", "2", ".5"].map(read), [1.5, 1.5, 2.0, 0.5].map(Some));
        assert_eq!(["1,500", "1.000,50", "-1", "NaN", "1e3", "£2", "."].map(read), [None; 7]);
    }
}
