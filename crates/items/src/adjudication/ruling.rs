//! An adjudicator's decisions. They name characters as the annotators did, so that they still apply
//! when another graph comes in or one is withdrawn.

use serde::{Deserialize, Serialize};
use tacit_base::text::names;
use tacit_base::text::words::one_line;

use super::{AnnotatedCharacter, Pool, PooledCharacter};
use crate::curation::MAX_NAME_CHARS;

/// The version of a stored ruling's JSON.
pub const FORMAT: u32 = 1;

/// A character, as its members at the time. It stands for the role of the first that is still there.
pub type CharacterAnchor = Vec<AnnotatedCharacter>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ruling {
    Character {
        who: CharacterAnchor,
        accept: bool,
    },
    /// Accepting one that no annotator gave adds it.
    Relation {
        subject: CharacterAnchor,
        relation: String,
        object: CharacterAnchor,
        accept: bool,
    },
    /// Corrects the matching. With nobody to go `to`, the member is a person of their own.
    Move {
        member: AnnotatedCharacter,
        to: CharacterAnchor,
    },
}

/// What was ruled about a character does not follow a member who is later moved out of it.
pub(super) fn in_force(rulings: &[Ruling]) -> Vec<Ruling> {
    let mut kept: Vec<Ruling> = Vec::new();
    for ruling in rulings {
        if let Ruling::Move { member, .. } = ruling {
            let anchors = kept.iter_mut().flat_map(|earlier| match earlier {
                Ruling::Character { who, .. } => vec![who],
                Ruling::Relation { subject, object, .. } => vec![subject, object],
                Ruling::Move { .. } => Vec::new(),
            });
            anchors.for_each(|anchor| anchor.retain(|other| other != member));
        }
        kept.push(ruling.clone());
    }
    kept
}

/// Each gives the ruling to store, or says why there can be none.
impl Pool<'_> {
    pub fn rule_on(&self, id: &str, accept: bool) -> Result<Ruling, String> {
        if let Some(role) = self.roles.iter().find(|role| role.id == id) {
            return Ok(Ruling::Character { who: role.anchor(), accept });
        }
        let tie = self.ties.iter().find(|tie| tie.id == id);
        let fact = tie.ok_or_else(|| format!("the document has no item `{id:.40}`."))?.fact;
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
            .role(&name)
            .map_or_else(|_| vec![AnnotatedCharacter { annotator: None, name }], PooledCharacter::anchor);
        Ok(Ruling::Character { who, accept: true })
    }

    pub fn add_relation(&self, subject: &str, relation: &str, object: &str) -> Result<Ruling, String> {
        let (subject, object) = (self.role(subject)?, self.role(object)?);
        if subject.id == object.id {
            return Err("a relation joins two characters. Choose another.".to_owned());
        }

        let relation = self.rules.name(self.rules.find(relation).map_err(|unknown| unknown.to_string())?);
        let (subject, object) = (subject.anchor(), object.anchor());
        Ok(Ruling::Relation { subject, relation: relation.to_owned(), object, accept: true })
    }

    /// `member` is as [`AnnotatedCharacter`] displays, and `to` a role's name.
    pub fn rematch(&self, member: &str, to: Option<&str>) -> Result<Ruling, String> {
        let members = || self.roles.iter().flat_map(|role| &role.members).map(|(member, _)| member);
        let found = members().find(|it| it.to_string() == member).ok_or_else(|| {
            let nearest = names::nearest(member, members().map(AnnotatedCharacter::to_string));
            format!("no annotator has the character `{member:.80}`.{nearest}")
        })?;
        let mut others =
            to.map(|name| self.role(name)).transpose()?.map(PooledCharacter::anchor).unwrap_or_default();
        others.retain(|other| other != found);
        Ok(Ruling::Move { member: found.clone(), to: others })
    }

    fn role(&self, name: &str) -> Result<&PooledCharacter<'_>, String> {
        self.roles.iter().find(|role| role.name == name).ok_or_else(|| {
            let nearest = names::nearest(name, self.roles.iter().map(|role| &role.name));
            format!("there is no character `{name:.80}`.{nearest}")
        })
    }
}
