//! Cells that hold several labels.

use serde_json::Value;

/// What may stand between votes in a cell with no brackets, the likeliest first.
pub const SEPARATORS: [&str; 4] = ["|", ";", ",", " "];

/// The members of a list as JSON, Python, R or PostgreSQL writes it. `[deleted]` is a label, and no list.
pub fn members(cell: &str) -> Option<Vec<String>> {
    let between = |cell, open, close| str::strip_prefix(cell, open)?.strip_suffix(close);
    // Label Studio's CSV wraps them.
    let cell = between(cell, r#"{"choices":"#, '}').map_or(cell, str::trim);
    let inside = between(cell, "[", ']')
        .or_else(|| between(cell, "c(", ')'))
        .or_else(|| between(cell, "{", '}').filter(|inside| !inside.is_empty() && !inside.contains(':')))
        .or_else(|| between(cell, "(", ')').filter(|inside| inside.starts_with(['\'', '"'])))?;
    if let Ok(values) = serde_json::from_str::<Vec<Value>>(cell) {
        return values.into_iter().map(member).collect();
    }
    // NumPy leaves out the commas.
    let inside = inside.replace("' '", "', '");
    let mut members = Vec::new();
    let mut rest = inside.trim();
    while !rest.is_empty() {
        let (member, after) = match rest.chars().next().filter(|mark| matches!(mark, '\'' | '"')) {
            Some(mark) => rest[1..].split_once(mark)?,
            None if inside.contains(',') => rest.split_once(',').unwrap_or((rest, "")),
            None => return None,
        };
        let is_null = member.trim() == "None" && rest.starts_with('N');
        members.push(if is_null { String::new() } else { member.trim().to_owned() });
        rest = after.trim_start().strip_prefix(',').unwrap_or(after).trim_start();
    }
    Some(members)
}

fn member(value: Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Object(_) => None,
        other => Some(other.to_string()),
    }
}

/// `["yes"]` as `yes`, and any other cell as it is.
pub fn unwrapped(cell: &str) -> String {
    match members(cell).as_deref() {
        Some([only]) => only.clone(),
        _ => cell.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_usual_programs_write_it() {
        let others = [r#"c("a", "b, c")"#, r#"{a,"b, c"}"#];
        let python = ["['a', 'b, c']", "['a' 'b, c']", "('a', 'b, c')", "{'a', 'b, c'}"];
        for cell in [r#"["a", "b, c"]"#].into_iter().chain(python).chain(others) {
            assert_eq!(members(cell).unwrap(), ["a", "b, c"], "{cell}");
        }
        assert_eq!(members("[1, None, True]").unwrap(), ["1", "", "True"]);
        assert_eq!(
            ["[deleted]", "a", "(1, 2)", r#"[{"a": 1}]"#, "['open]"].map(members),
            [const { None }; 5]
        );
        assert_eq!(["['yes']", "[4]", "[a]"].map(unwrapped), ["yes", "4", "[a]"]);
    }
}
