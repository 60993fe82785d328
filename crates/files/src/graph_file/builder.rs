//! Gathers a graph from names and facts in any order.

use std::collections::{BTreeMap, HashMap};
use tacit_base::text::same_name;

use tacit_base::text::words::{grouped, quoted};
use tacit_base::text::xml::printable;
use tacit_items::extraction::Context;
use tacit_items::graph::{Character, Claim, Edge, EdgeOrigin, Graph};

use super::facts::tidy;

pub const MAX_DOCUMENTS: usize = 100_000;
const MAX_CHARACTERS: usize = 20_000;
const MAX_RELATIONS: usize = 500_000;
const MAX_ALIASES: usize = 200;
const MAX_NAME_CHARS: usize = 300;

pub struct GraphBuilder {
    pub graph: Graph,
    /// By [`key`].
    characters: HashMap<String, usize>,
    edges: HashMap<(Claim, EdgeOrigin), usize>,
}

impl GraphBuilder {
    pub fn new(id: &str) -> Self {
        let context = Context { id: id.to_owned(), text: String::new(), tags: BTreeMap::new() };
        Self { graph: Graph::empty(context), characters: HashMap::new(), edges: HashMap::new() }
    }

    /// The character of that name, who is added if new.
    pub fn character(&mut self, name: &str) -> Result<&mut Character, String> {
        check_name(name)?;
        let characters = &mut self.graph.characters;
        let index = *self.characters.entry(key(name)).or_insert(characters.len());
        if index == characters.len() {
            within(index + 1, MAX_CHARACTERS, "characters")?;
            characters.push(Character { name: name.to_owned(), ..Character::default() });
        }
        Ok(&mut characters[index])
    }

    pub fn has(&self, name: &str) -> bool {
        self.characters.contains_key(&key(name))
    }

    pub fn add_aliases(
        &mut self,
        name: &str,
        aliases: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), String> {
        let character = self.character(name)?;
        for alias in aliases {
            let alias = alias.as_ref().trim();
            if !alias.is_empty()
                && alias != character.name
                && !character.aliases.iter().any(|known| known == alias)
            {
                check_name(alias)?;
                within(character.aliases.len() + 1, MAX_ALIASES, "aliases of one character")?;
                character.aliases.push(alias.to_owned());
            }
        }
        Ok(())
    }

    /// The edge of that fact, which is added, with its characters, if new.
    pub fn edge(
        &mut self,
        [subject, relation, object]: [&str; 3],
        origin: EdgeOrigin,
    ) -> Result<&mut Edge, String> {
        check_name(relation)?;
        let subject = self.character(subject)?.name.clone();
        let object = self.character(object)?.name.clone();
        let claim = Claim { subject, relation: relation.to_owned(), object };
        let relations = &mut self.graph.relations;
        let index = *self.edges.entry((claim.clone(), origin)).or_insert(relations.len());
        if index == relations.len() {
            within(index + 1, MAX_RELATIONS, "relations")?;
            relations.push(Edge::new(claim, origin));
        }
        Ok(&mut relations[index])
    }
}

pub fn check_documents(count: usize) -> Result<(), String> {
    if count > MAX_DOCUMENTS {
        return Err(format!("a file holds at most {} graphs. Split it.", grouped(MAX_DOCUMENTS)));
    }
    Ok(())
}

/// Aliases share a cell, parted by semicolons.
pub fn join_aliases(character: &Character) -> String {
    character.aliases.join("; ")
}

pub fn split_aliases(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([';', '|'])
}

/// A name typed in another case, or with other spaces, is the same character's. So is one that differs
/// only in what a table or XML would lose.
fn key(name: &str) -> String {
    same_name::key(&tidy(&printable(name)))
}

fn check_name(name: &str) -> Result<(), String> {
    if printable(name).trim().is_empty() {
        return Err("a name is empty. Fill it in, or remove it.".to_owned());
    }
    match name.chars().nth(MAX_NAME_CHARS) {
        Some(_) => Err(format!("{} is longer than {MAX_NAME_CHARS} letters. Shorten it.", quoted(name))),
        None => Ok(()),
    }
}

fn within(count: usize, limit: usize, what: &str) -> Result<(), String> {
    if count > limit {
        return Err(format!("a graph holds at most {} {what}. Split the document.", grouped(limit)));
    }
    Ok(())
}
