//! Finding the part of a judge's reply that is its verdict.

use regex_lite::Regex;
use serde_json::{Deserializer, Value};
use tacit_base::error::{Error, Result};
use tacit_forms::judge::VerdictPlace;

const MAX_PLACE_CHARS: usize = 1000;
/// Each try may read to the end of the reply.
const MAX_OPENING_BRACES: usize = 200;
/// These are taken off a reply that has nothing else, as it arrives.
const ANSWER_MARKS: (&str, &str) = ("<answer>", "</answer>");

pub enum VerdictFinder {
    Reply,
    JsonField(String),
    Pattern(Regex),
}

impl VerdictFinder {
    pub fn new(place: &VerdictPlace) -> Result<Self> {
        let refuse = |fault: String| Err(Error::invalid(fault).in_field("place"));
        match place {
            VerdictPlace::Reply => Ok(Self::Reply),
            VerdictPlace::JsonField(text) | VerdictPlace::Pattern(text)
                if !(1..=MAX_PLACE_CHARS).contains(&text.chars().count()) =>
            {
                refuse(format!("a field's name or a pattern has from 1 to {MAX_PLACE_CHARS} characters."))
            }
            VerdictPlace::JsonField(field) => Ok(Self::JsonField(field.clone())),
            VerdictPlace::Pattern(pattern) => Regex::new(pattern)
                .map(Self::Pattern)
                .or_else(|fault| refuse(format!("the pattern is no regular expression: {fault}."))),
        }
    }

    pub fn find(&self, reply: &str) -> Option<String> {
        match self {
            Self::Reply => Some(reply.to_owned()),
            Self::JsonField(field) => json_field(reply, field),
            Self::Pattern(pattern) => last_match(pattern, reply).or_else(|| {
                let (open, close) = ANSWER_MARKS;
                pattern
                    .as_str()
                    .contains(open)
                    .then(|| last_match(pattern, &format!("{open}{reply}{close}")))?
            }),
        }
    }
}

/// Its first group that took part, or all of it if the pattern has none.
fn last_match(pattern: &Regex, reply: &str) -> Option<String> {
    let groups = pattern.captures_iter(reply).last()?;
    let found = groups.iter().skip(usize::from(groups.len() > 1)).flatten().next()?;
    Some(found.as_str().to_owned())
}

/// Of the last object that has it, whatever stands around the objects. A dotted name reaches inside.
fn json_field(reply: &str, field: &str) -> Option<String> {
    let (mut rest, mut found) = (reply, None);
    for _ in 0..MAX_OPENING_BRACES {
        let Some(start) = rest.find('{') else { return found };
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(Ok(object)) = values.next() else {
            rest = &rest[start + 1..];
            continue;
        };
        rest = &rest[start + values.byte_offset()..];
        match object.get(field).or_else(|| field.split('.').try_fold(&object, |inner, name| inner.get(name)))
        {
            Some(Value::String(text)) => found = Some(text.clone()),
            Some(Value::Null | Value::Object(_)) => found = None,
            Some(other) => found = Some(other.to_string()),
            None => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(place: VerdictPlace, reply: &str) -> Option<String> {
        VerdictFinder::new(&place).ok()?.find(reply)
    }

    #[test]
    fn a_field_is_of_the_last_object_that_has_it() {
        let field = |name: &str, reply| found(VerdictPlace::JsonField(name.into()), reply);
        let reply =
            "Say {\"ok\": \"no\"} or {so}.\n```json\n{\"why\": \"a } b\", \"ok\": true}\n``` {\"n\": 1}";
        assert_eq!(field("ok", reply).unwrap(), "true");
        assert_eq!(field("a.b", r#"{"a": {"b": ["x", "y"]}}"#).unwrap(), r#"["x","y"]"#);
        assert_eq!(
            ["ok: yes", r#"{"ok": null}"#, r#"{"ok": "yes""#].map(|it| field("ok", it)),
            [None, None, None]
        );
    }

    #[test]
    fn a_pattern_gives_the_group_of_its_last_match() {
        let last = |pattern: &str, reply| found(VerdictPlace::Pattern(pattern.into()), reply);
        assert_eq!(last(r"Grade: (\d)|\[(\d)\]", "Grade: 2, or rather [4]").unwrap(), "4");
        assert_eq!(last("yes|no", "yes, or no").unwrap(), "no");
        assert_eq!(last("<answer>(.*)</answer>", "yes").unwrap(), "yes");
        assert_eq!([last(r"Grade: (\d)", "4"), last("(", "("), last("", "4")], [None, None, None]);
    }
}
