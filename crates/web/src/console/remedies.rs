//! Errors and notes in the console's words, which name its fields and buttons.

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Message, Remedy};

/// Messages start small, to follow "error:" in a terminal. A file's name keeps its case.
pub fn sentence(message: &str) -> String {
    let first_word = message.split([' ', ',']).next().unwrap_or_default();
    match message.split_at_checked(1) {
        Some((first, rest)) if first_word.chars().all(char::is_alphabetic) => first.to_uppercase() + rest,
        _ => message.to_owned(),
    }
}

pub fn worded(message: &Message) -> String {
    sentence(&message.worded(word))
}

/// What a reader of files had to say.
pub fn notes(notes: &[Message]) -> Vec<String> {
    notes.iter().map(|note| note.worded(word)).collect()
}

fn word(remedy: &Remedy) -> String {
    match remedy {
        Remedy::ChooseColumn => "Or choose with the Column field.".into(),
        Remedy::RaiseCallBudget | Remedy::RaiseTokenBudget | Remedy::RaiseCostBudget => {
            "Raise it below.".into()
        }
        Remedy::ReadTableAs(reading) => match reading.setting {
            TableSetting::NoHeader => {
                "If the first row is data, tick that below and choose the file again.".into()
            }
            TableSetting::NoQuotes => {
                "If quotation marks are part of the texts, tick that below and choose the file again.".into()
            }
            // The page that takes the other readings has a button for each.
            _ => String::new(),
        },
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_starts_with_a_capital_unless_it_starts_with_a_name() {
        let messages = ["choose a file.", "ids.csv, line 2: empty", "pilot/1 has no check", "élan"];
        assert_eq!(messages.map(sentence), ["Choose a file.", messages[1], messages[2], messages[3]]);
    }
}
