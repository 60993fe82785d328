//! A judge's prompt: any text, in which `{{column}}` stands for a row's cell.

use tacit_base::text::words::grouped;
use tacit_items::item_table::ItemTable;

pub const MAX_PROMPT_CHARS: usize = 50_000;
const MAX_PLACEHOLDERS: usize = 100;

#[derive(Debug)]
pub struct Prompt {
    /// Each column, with the text before it.
    parts: Vec<(String, usize)>,
    ending: String,
}

impl Prompt {
    /// The error is a sentence.
    pub fn parse(text: &str, table: &ItemTable) -> Result<Self, String> {
        if text.chars().count() > MAX_PROMPT_CHARS {
            return Err(format!("a prompt can have up to {} characters.", grouped(MAX_PROMPT_CHARS)));
        }
        let (mut parts, mut literal, mut rest) = (Vec::new(), String::new(), text);
        while let Some(next) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("\\{{") {
                literal += "{{";
                rest = after;
            } else if let Some((column, after)) = placeholder(rest, table)? {
                parts.push((std::mem::take(&mut literal), column));
                rest = after;
            } else {
                literal.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        if parts.len() > MAX_PLACEHOLDERS {
            return Err(format!("a prompt can show up to {MAX_PLACEHOLDERS} cells."));
        }
        Ok(Self { parts, ending: literal })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().map(|&(_, column)| column)
    }

    /// A cell is put in as it is, whatever braces it has.
    pub fn render<'a>(&self, cell: impl Fn(usize) -> &'a str) -> String {
        let mut text = String::new();
        for (before, column) in &self.parts {
            text += before;
            text += cell(*column);
        }
        text + &self.ending
    }
}

/// The column that `text` begins with, and what follows it. Braces around anything like JSON are only text.
fn placeholder<'a>(text: &'a str, table: &ItemTable) -> Result<Option<(usize, &'a str)>, String> {
    let Some(inside) = text.strip_prefix("{{") else { return Ok(None) };
    let (name, rest) = inside.split_at(inside.find(['{', '}', '\n']).unwrap_or(inside.len()));
    let Some(after) = rest.strip_prefix("}}") else { return Ok(None) };
    match table.column(name.trim()) {
        Ok(column) => Ok(Some((column, after))),
        Err(_) if name.contains(['"', '\'', ':']) || !name.contains(char::is_alphanumeric) => Ok(None),
        Err(fault) => Err(format!("{fault} To keep the braces as text, write `\\{{{{`.")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tacit_test_support::property_config;

    use super::*;

    fn rendered(text: &str, cells: [&str; 2]) -> Result<String, String> {
        let table =
            ItemTable { columns: vec!["question".into(), "The answer".into()], ..ItemTable::default() };
        Ok(Prompt::parse(text, &table)?.render(|column| cells[column]))
    }

    #[test]
    fn cells_are_put_in_once_and_other_braces_stay() {
        let text = r#"{{question}} {{{ the answer }}} {"a": {"b": 1}} {{"a": 1}} {x} {{}} \{{question}} {{"#;
        assert_eq!(
            rendered(text, ["{{The answer}}", "é"]).unwrap(),
            r#"{{The answer}} {é} {"a": {"b": 1}} {{"a": 1}} {x} {{}} {{question}} {{"#
        );
    }

    #[test]
    fn an_unknown_column_and_a_prompt_past_its_limits_are_refused() {
        assert!(rendered("{{qestion}}", ["", ""]).unwrap_err().contains("Choose from: question"));
        assert!(rendered(&"{{question}}".repeat(101), ["", ""]).unwrap_err().contains("100 cells"));
        assert!(rendered(&"{".repeat(50_001), ["", ""]).unwrap_err().contains("50,000"));
    }

    proptest! {
        #![proptest_config(property_config())]
        #[test]
        fn a_cell_comes_through_as_it_is(cell in r"[{}\\a é\n]{0,12}(\{\{question\}\})?", around in "[{}\":é ]{0,6}") {
            let text = rendered(&format!("{around}{{{{question}}}}{around}"), [&cell, ""]).unwrap();
            prop_assert_eq!(text, format!("{around}{cell}{around}"));
        }
    }
}
