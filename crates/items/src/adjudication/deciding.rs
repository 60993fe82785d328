//! From what an adjudicator asks for to the ruling that is stored.

use tacit_base::text::names;
use tacit_base::text::words::one_line;

use super::{AnnotatedCharacter, Pool, PooledCharacter, Ruling};
use crate::curation::MAX_NAME_CHARS;

/// Each gives the ruling to store, or says why there can be none.
impl Pool<'_> {
    pub fn rule_on(&self, id: &str, accept: bool) -> Result<Ruling, String> {
        if let Some(character) = self.roles.iter().find(|character| character.id == id) {
            return Ok(Ruling::Character { who: character.anchor(), accept });
        }
        let relation = self.ties.iter().find(|relation| relation.id == id);
        let fact = relation.ok_or_else(|| format!("the document has no item `{id:.40}`."))?.fact;
        let [subject, object] =
            [fact.subject, fact.object].map(|person| self.roles[person as usize].anchor());
        Ok(Ruling::Relation { subject, relation: self.rules.name(fact.relation).to_owned(), object, accept })
    }

    pub fn add_character(&self, name: &str) -> Result<Ruling, String> {
        let name = one_line(&name.replace(char::is_control, " "));
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
            return Err(format!("enter a name of up to {MAX_NAME_CHARS} letters."));
        }
        let who = self
            .character_named(&name)
            .map_or_else(|_| vec![AnnotatedCharacter { annotator: None, name }], PooledCharacter::anchor);
        Ok(Ruling::Character { who, accept: true })
    }

    pub fn add_relation(&self, subject: &str, relation: &str, object: &str) -> Result<Ruling, String> {
        let subject = self.character_named(subject)?;
        let object = self.character_named(object)?;
        if subject.id == object.id {
            return Err("a relation joins two characters. Choose another.".to_owned());
        }

        let relation = self.rules.name(self.rules.find(relation).map_err(|unknown| unknown.to_string())?);
        let (subject, object) = (subject.anchor(), object.anchor());
        Ok(Ruling::Relation { subject, relation: relation.to_owned(), object, accept: true })
    }

    /// `member` is as [`AnnotatedCharacter`] displays, and `to` a pooled character's name.
    pub fn rematch(&self, member: &str, to: Option<&str>) -> Result<Ruling, String> {
        let members = || self.roles.iter().flat_map(|character| &character.members).map(|(member, _)| member);
        let found = members().find(|it| it.to_string() == member).ok_or_else(|| {
            let nearest = names::nearest(member, members().map(AnnotatedCharacter::to_string));
            format!("no annotator has the character `{member:.80}`.{nearest}")
        })?;
        let mut others = to
            .map(|name| self.character_named(name))
            .transpose()?
            .map(PooledCharacter::anchor)
            .unwrap_or_default();
        others.retain(|other| other != found);
        Ok(Ruling::Move { member: found.clone(), to: others })
    }

    fn character_named(&self, name: &str) -> Result<&PooledCharacter<'_>, String> {
        self.roles.iter().find(|character| character.name == name).ok_or_else(|| {
            let nearest = names::nearest(name, self.roles.iter().map(|character| &character.name));
            format!("there is no character `{name:.80}`.{nearest}")
        })
    }
}
