//! Numbers for people's names.

use foldhash::HashMap;

use crate::Person;

/// Gives each distinct name a [`Person`], counting from 0.
#[derive(Clone, Debug, Default)]
pub struct People {
    names: Vec<String>,
    ids: HashMap<String, Person>,
}

impl People {
    /// The number of `name`, which is added if it is new.
    pub fn id(&mut self, name: &str) -> Person {
        self.find(name).unwrap_or_else(|| {
            let id = self.names.len() as Person;
            self.names.push(name.to_owned());
            self.ids.insert(name.to_owned(), id);
            id
        })
    }

    /// The number of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<Person> {
        self.ids.get(name).copied()
    }

    /// Empty for a number that was not given out here.
    pub fn name(&self, person: Person) -> &str {
        self.names.get(person as usize).map_or("", String::as_str)
    }

    /// In the order of their numbers.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}
