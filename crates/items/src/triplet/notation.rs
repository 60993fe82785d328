//! The `(subject, relation, object)` notation, read and written.

use std::fmt;
use std::fmt::Write;
use std::str::FromStr;

use tacit_base::text::words::one_line;

use super::{MAX_DEPTH, MAX_PART_CHARS, Object, Triplet, TripletError};

// Chinese and Japanese keyboards type the full-width forms.
pub(super) const COMMAS: &[char] = &[',', '，'];
pub(super) const OPENING: &[char] = &['(', '（'];
pub(super) const CLOSING: &[char] = &[')', '）'];
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
/// With the limits on depth and on a part, it bounds how far a bracket that is never closed is followed.
const MAX_PARTS: usize = 12;

impl FromStr for Triplet {
    type Err = TripletError;

    /// A part may stand in quotes. The object may be a triplet, `<none>`, or left out.
    fn from_str(text: &str) -> Result<Self, TripletError> {
        let (triplet, rest) = Self::parse_prefix(text)?;
        if rest.trim().is_empty() { Ok(triplet) } else { Err(TripletError::TrailingText) }
    }
}

impl Triplet {
    /// The triplet that `text` starts with, and what follows it.
    #[doc(hidden)]
    pub fn parse_prefix(text: &str) -> Result<(Self, &str), TripletError> {
        parse_separated(text, COMMAS)
    }
}

pub(super) fn parse_separated<'a>(
    text: &'a str,
    separators: &[char],
) -> Result<(Triplet, &'a str), TripletError> {
    let mut reader = NotationParser { rest: text.trim_start(), separators };
    let triplet = assemble(reader.group(1)?)?;
    triplet.check()?;
    Ok((triplet, reader.rest))
}

enum NotationPart {
    Bare(String),
    Quoted(String),
    Group(Vec<NotationPart>),
}

struct NotationParser<'a, 's> {
    rest: &'a str,
    separators: &'s [char],
}

impl NotationParser<'_, '_> {
    fn group(&mut self, depth: usize) -> Result<Vec<NotationPart>, TripletError> {
        self.rest = self.rest.strip_prefix(OPENING).ok_or(TripletError::NotBracketed)?;
        // One level is spare, for brackets that turn out to be part of a name.
        if depth > MAX_DEPTH + 1 {
            return Err(TripletError::TooDeep);
        }

        let mut parts = vec![self.part(depth, "subject")?];
        while let Some(rest) = self.rest.strip_prefix(self.separators) {
            self.rest = rest;
            if parts.len() == MAX_PARTS {
                return Err(TripletError::TooManyParts);
            }
            parts.push(self.part(depth, if parts.len() == 1 { "relation" } else { "object" })?);
        }
        self.rest = self.rest.strip_prefix(CLOSING).ok_or(TripletError::Unclosed)?;
        Ok(parts)
    }

    /// Reads up to the next separator or closing bracket.
    fn part(&mut self, depth: usize, role: &'static str) -> Result<NotationPart, TripletError> {
        let start = self.skip_spaces(self.rest);
        self.rest = start;
        if let Some(text) = self.quoted() {
            return Ok(NotationPart::Quoted(text));
        }
        if start.starts_with(OPENING) {
            let parts = self.group(depth + 1)?;
            if parts.len() > 1 {
                self.rest = self.end_of_part(self.rest).ok_or(TripletError::Unclosed)?;
                return Ok(NotationPart::Group(parts));
            }
            self.rest = start;
        }
        self.bare().map(NotationPart::Bare).ok_or(TripletError::TooLong(role))
    }

    /// A quote that does not enclose the whole part is an ordinary character, as in `'tis`.
    fn quoted(&mut self) -> Option<String> {
        let (inside, closing) = QUOTES
            .iter()
            .find_map(|&(opening, closing)| Some((self.rest.strip_prefix(opening)?, closing)))?;
        let mut text = String::new();
        let mut chars = inside.chars();
        for _ in 0..=MAX_PART_CHARS {
            match chars.next()? {
                '\\' => text.push(unescaped(chars.next()?)),
                c if c != closing => text.push(c),
                c => match self.end_of_part(chars.as_str()) {
                    Some(rest) => {
                        self.rest = rest;
                        return Some(text);
                    }
                    // An apostrophe, as in `'Ana's dog'`.
                    None if chars.as_str().starts_with(char::is_alphabetic) => text.push(c),
                    None => return None,
                },
            }
        }
        None
    }

    /// `None` as soon as it is too long.
    fn bare(&mut self) -> Option<String> {
        let mut open = 0;
        let mut letters = 0;
        let ends = |&(index, c): &(usize, char)| {
            letters += usize::from(!c.is_whitespace());
            if (CLOSING.contains(&c) && open == 0) || letters > MAX_PART_CHARS + 1 {
                return true;
            }
            open += i32::from(OPENING.contains(&c)) - i32::from(CLOSING.contains(&c));
            open == 0 && self.separators.contains(&c) && !groups_thousands(self.rest, index)
        };
        let end = self.rest.char_indices().find(ends).map_or(self.rest.len(), |(index, _)| index);
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest;
        (letters <= MAX_PART_CHARS + 1).then(|| one_line(text))
    }

    fn end_of_part<'t>(&self, text: &'t str) -> Option<&'t str> {
        let text = self.skip_spaces(text);
        (text.is_empty() || text.starts_with(self.separators) || text.starts_with(CLOSING)).then_some(text)
    }

    fn skip_spaces<'t>(&self, text: &'t str) -> &'t str {
        text.trim_start_matches(|c: char| c.is_whitespace() && !self.separators.contains(&c))
    }
}

/// The comma of `1,000` separates nothing.
fn groups_thousands(text: &str, index: usize) -> bool {
    let digits_after = |after: &str| after.bytes().take(4).take_while(u8::is_ascii_digit).count();
    text[..index].ends_with(|c: char| c.is_ascii_digit())
        && text[index..].strip_prefix(',').map(digits_after) == Some(3)
}

fn assemble(parts: Vec<NotationPart>) -> Result<Triplet, TripletError> {
    let mut parts = parts.into_iter();
    let mut name = || match parts.next() {
        Some(NotationPart::Bare(text) | NotationPart::Quoted(text)) => Ok(text),
        Some(NotationPart::Group(_)) => Err(TripletError::MisplacedNesting),
        None => Err(TripletError::TooFewParts),
    };
    let subject = name()?;
    let relation = name()?;
    let object = match (parts.next(), parts.as_slice()) {
        (None, _) => Object::None,
        (Some(NotationPart::Bare(text)), []) if means_none(&text) => Object::None,
        (Some(NotationPart::Bare(text) | NotationPart::Quoted(text)), []) => Object::Entity(text),
        (Some(NotationPart::Group(inner)), []) => Object::Nested(Box::new(assemble(inner)?)),
        (Some(NotationPart::Bare(first)), [NotationPart::Bare(last)]) if is_one_verb(&relation) => {
            rejoined(&first, last)
        }
        _ => return Err(TripletError::TooManyParts),
    };
    Ok(Triplet { subject, relation, object })
}

/// Where the second part is plainly the relation, a spare comma can only belong to the object.
fn is_one_verb(relation: &str) -> bool {
    relation.starts_with(char::is_lowercase) && !relation.contains(' ')
}

fn rejoined(first: &str, last: &str) -> Object {
    match first {
        _ if means_none(first) && means_none(last) => Object::None,
        _ if means_none(last) => Object::Entity(first.to_owned()),
        "" | "a" | "an" | "the" => Object::Entity(format!("{first} {last}").trim().to_owned()),
        _ => Object::Entity(format!("{first}, {last}")),
    }
}

fn means_none(text: &str) -> bool {
    ["", "<none>", "none", "null", "-"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn unescaped(c: char) -> char {
    match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => other,
    }
}

/// Quotes a part only where it would otherwise be read differently.
impl fmt::Display for Triplet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, ", DisplayPart(&self.subject), DisplayPart(&self.relation))?;
        match &self.object {
            Object::Entity(name) => write!(f, "{})", DisplayPart(name)),
            other => write!(f, "{other})"),
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("<none>"),
            Self::Entity(name) => f.write_str(name),
            Self::Nested(triplet) => triplet.fmt(f),
        }
    }
}

struct DisplayPart<'a>(&'a str);

impl fmt::Display for DisplayPart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0;
        let needs_quotes = [COMMAS, OPENING, CLOSING].iter().any(|&marks| text.contains(marks))
            || QUOTES.iter().any(|&(opening, _)| text.starts_with(opening))
            || means_none(text)
            || one_line(text) != text;
        if !needs_quotes {
            return f.write_str(text);
        }
        f.write_char('"')?;
        text.chars().try_for_each(|c| match c {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", c.escape_default()),
            _ => f.write_char(c),
        })?;
        f.write_char('"')
    }
}
