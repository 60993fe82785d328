//! What a number in the column of a choice stands for: an option's label, or its place among the options.

use tacit_files::tabular::without_point_zero;
use tacit_forms::form::Choice;

use super::cells::{number, option};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberMeaning {
    /// A number is the option that shows it.
    Labels,
    /// 1 is the first option, whatever it shows.
    Positions,
}

/// One measure's different values, as far as the map has not settled them.
pub struct MeasureValues<'a> {
    /// Each with the options of its column.
    pub values: Vec<(&'a [Choice], &'a str)>,
    /// Whether the map gives a code to some other number.
    pub recoded: bool,
}

impl NumberMeaning {
    pub fn read<'o>(self, options: &'o [Choice], value: &str) -> Option<&'o Choice> {
        match (self, integer(value)) {
            (_, None) => option(options, value),
            (Self::Labels, Some(shown)) => option(options, value).or_else(|| showing(options, shown)),
            (Self::Positions, Some(_)) => options.get(number(value)?.checked_sub(1)?),
        }
    }
}

impl MeasureValues<'_> {
    /// `None` if both readings fit every value, and give different answers.
    pub fn reading(&self, may_count: bool, asked: Option<NumberMeaning>) -> Option<NumberMeaning> {
        let values = || self.values.iter().copied();
        let as_label = |(options, value)| NumberMeaning::Labels.read(options, value);
        let as_position = |(options, value)| number(value).and(NumberMeaning::Positions.read(options, value));
        let shows_a_number = values().any(|cell| integer(cell.1).is_some() && as_label(cell).is_some());
        let is_plain_label = !may_count && values().any(|(options, value)| option(options, value).is_some());
        if asked.is_some() && shows_a_number {
            asked
        } else if is_plain_label
            || values().any(|cell| as_position(cell).is_none())
            || values().all(|cell| as_label(cell) == as_position(cell))
        {
            Some(NumberMeaning::Labels)
        } else if values().all(|cell| as_label(cell).is_some()) {
            None
        } else {
            Some(if self.recoded { NumberMeaning::Labels } else { NumberMeaning::Positions })
        }
    }

    /// A value that the two readings differ on, with its code as a label and as a position.
    pub fn ambiguity(&self) -> Option<[String; 3]> {
        self.values.iter().find_map(|&(options, value)| {
            let label = NumberMeaning::Labels.read(options, value)?;
            let position = NumberMeaning::Positions.read(options, value)?;
            (label != position).then(|| [value.to_owned(), label.code.clone(), position.code.clone()])
        })
    }
}

/// The option with this number, on a scale that is numbered in steps of one, as in "0 - Never" or "Never (0)".
fn showing(options: &[Choice], wanted: i64) -> Option<&Choice> {
    let numbered: Vec<(i64, &Choice)> =
        options.iter().filter_map(|option| Some((only_integer(&option.label)?, option))).collect();
    let steps_by = |step| numbered.windows(2).all(|pair| pair[0].0.checked_add(step) == Some(pair[1].0));
    let is_scale = numbered.len() > 1 && (steps_by(1) || steps_by(-1));
    numbered.iter().find(|(shown, _)| is_scale && *shown == wanted).map(|&(_, option)| option)
}

fn only_integer(label: &str) -> Option<i64> {
    let parts = label.split(|c: char| !c.is_ascii_digit() && !"-−–".contains(c));
    let mut numbers = parts.filter(|part| part.contains(|c: char| c.is_ascii_digit()));
    integer(numbers.next().filter(|_| numbers.next().is_none())?.trim_end_matches(['-', '–']))
}

fn integer(value: &str) -> Option<i64> {
    without_point_zero(value.trim()).replace(['−', '–'], "-").parse().ok()
}
