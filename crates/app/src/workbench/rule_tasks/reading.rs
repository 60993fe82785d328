//! Replies, as models really write them.

use std::collections::HashMap;

use tacit_base::text::same_name::loose_key;
use tacit_reasoner::{Relation, Rules};
use tacit_report::scoring::logic::LogicAnswer;

use crate::model_calls::{ReplyParseResult, unreadable};

/// Finds relations more loosely than a rule base with exact names does.
pub struct RelationMatcher<'r> {
    rules: &'r Rules,
    plain: HashMap<String, Relation>,
}

impl<'r> RelationMatcher<'r> {
    pub fn from_rules(rules: &'r Rules) -> Self {
        Self {
            rules,
            plain: rules.relations().map(|relation| (loose_key(rules.name(relation)), relation)).collect(),
        }
    }

    /// Each distinct name. One that is no relation's is kept as written, to be marked wrong.
    pub fn read(&self, reply: &str) -> ReplyParseResult<Vec<Result<Relation, String>>> {
        if loose_key(reply) == "none" {
            return Ok(Vec::new());
        }
        let mut named = Vec::new();

        // A line that ends in a colon introduces the list.
        for line in reply.lines().map(str::trim).filter(|line| !line.ends_with(':')) {
            let parts = if self.find(line).is_ok() { vec![line] } else { line.split([',', ';']).collect() };
            for name in parts
                .into_iter()
                .filter(|part| part.contains(char::is_alphabetic))
                .map(|part| self.find(part))
            {
                named.extend((!named.contains(&name)).then_some(name));
            }
        }

        if named.iter().any(Result::is_ok) {
            Ok(named)
        } else {
            unreadable("it named no relation from the list")
        }
    }

    fn find(&self, written: &str) -> Result<Relation, String> {
        let unnumbered = written.trim_start_matches(|letter: char| !letter.is_alphabetic());
        let known = [written, unnumbered].into_iter().map(loose_key).find_map(|name| {
            let spelled =
                ["", " x", " of x"].into_iter().find_map(|end| self.plain.get(&format!("{name}{end}")));
            spelled.copied().or_else(|| self.rules.find(&name).ok())
        });
        known.ok_or_else(|| unnumbered.trim().chars().take(80).collect())
    }
}

pub fn verdict(reply: &str) -> ReplyParseResult<LogicAnswer> {
    let reply = loose_key(reply);
    let first = reply.split(' ').find(|&word| word != "answer");
    match LogicAnswer::ALL.into_iter().find(|verdict| Some(verdict.word()) == first) {
        Some(verdict) => Ok(verdict),
        None => unreadable("it did not begin with yes, no or unsure"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_from_any_kind_of_list() {
        let rules = Rules::parse("rules.json", r#"{"relations": ["pal of x", "kith, kin"]}"#).unwrap();
        let [pal, kin] = ["pal of x", "kith, kin"].map(|name| Ok(rules.find(name).unwrap()));
        let names = RelationMatcher::from_rules(&rules);
        assert_eq!(
            names.read("They are:\n1. **Pal**\n- kith, kin\npal of x, pet"),
            Ok(vec![pal, kin, Err("pet".to_owned())])
        );
        assert_eq!(names.read("None."), Ok(Vec::new()));
        assert!(names.read("I cannot tell.").is_err());
    }

    #[test]
    fn a_verdict_is_the_first_word() {
        assert_eq!(
            ["**Yes**, no doubt.", "Answer: no"].map(verdict),
            [Ok(LogicAnswer::Yes), Ok(LogicAnswer::No)]
        );
        assert!(verdict("Not at all, so no.").is_err());
    }
}
