//! The premises in a file and in the options.

use std::collections::{BTreeMap, BTreeSet};

use tacit_base::disk::in_file;
use tacit_base::error::{Error, Message, Result};
use tacit_base::text::words::{counted, listed, quoted};
use tacit_base::text::{encoding, names};
use tacit_files::graph_file;
use tacit_files::graph_file::FactRow;
use tacit_items::graph::{Claim, EdgeOrigin, Graph};
use tacit_reasoner::{Fact, MAX_FACTS, People, Person, Premises, Relation, Rules, Sex, TooLarge};
use unicode_normalization::UnicodeNormalization;

use super::Arguments;

#[derive(Default)]
pub struct ReasonerInput {
    /// Numbered in the order of their names, so that the order of the rows decides nothing.
    pub people: People,
    /// Its facts are sorted.
    pub premises: Premises,
    /// Each relation as the file spells it.
    pub spellings: BTreeMap<String, Relation>,
    pub notes: Vec<Message>,
    documents: BTreeSet<String>,
    derived_rows: usize,
}

impl ReasonerInput {
    pub fn read(arguments: &Arguments, rules: &Rules) -> Result<Self> {
        let file = arguments.facts.display().to_string();
        let bytes = in_file::read_file(&arguments.facts)?;
        let wanted = arguments.document.as_deref();

        let mut given = Self::default();
        given.notes = if is_graph(&file, &bytes) {
            let graphs = graph_file::read(&file, &bytes)?;
            (graphs.value.iter().try_for_each(|graph| given.add_graph(graph, wanted, rules)))
                .map_err(|problem| Error::invalid(format!("{file}: {problem}")))?;
            graphs.notes
        } else {
            graph_file::for_each_fact(&file, &bytes, |row| given.add(row, wanted, rules))?
        };

        given.require_one_document(&file, wanted)?;
        given.number_by_name();
        given.add_options(arguments, rules)?;
        given.note_oddities(&file);
        Ok(given)
    }

    /// The fact that an option names.
    pub fn fact(
        &self,
        option: &str,
        [subject, relation, object]: &[String; 3],
        rules: &Rules,
    ) -> Result<Fact> {
        let relation =
            rules.find(relation).map_err(|unknown| Error::invalid(format!("{option}: {unknown}")))?;
        Ok(Fact { subject: self.person(option, subject)?, relation, object: self.person(option, object)? })
    }

    fn person(&self, option: &str, name: &str) -> Result<Person> {
        self.people.find(name).ok_or_else(|| {
            let nearest = names::nearest(name, self.people.names());
            Error::invalid(format!("{option}: the facts name nobody called {}.{nearest}", quoted(name)))
        })
    }

    fn add_graph(&mut self, graph: &Graph, wanted: Option<&str>, rules: &Rules) -> Result<(), String> {
        let document = &graph.context.id;
        if self.is_wanted(document, wanted) {
            for character in &graph.characters {
                let person = self.people.id(&character.name);
                self.premises.sexes.extend(character.sex.map(|sex| (person, sex)));
            }
        }
        graph.relations.iter().try_for_each(|edge| {
            let Claim { subject, relation, object } = &edge.claim;
            self.add(FactRow { subject, relation, object, origin: edge.origin, document }, wanted, rules)
        })
    }

    fn add(&mut self, row: FactRow, wanted: Option<&str>, rules: &Rules) -> Result<(), String> {
        if !self.is_wanted(row.document, wanted) {
            return Ok(());
        }
        let relation = match self.spellings.get(row.relation) {
            Some(&relation) => relation,
            None => {
                let relation = rules
                    .find(row.relation)
                    .map_err(|unknown| format!("{unknown} `tacit rules relations` lists them all."))?;
                *self.spellings.entry(row.relation.to_owned()).or_insert(relation)
            }
        };
        let fact =
            Fact { subject: self.people.id(row.subject), relation, object: self.people.id(row.object) };
        match row.origin {
            EdgeOrigin::Annotated | EdgeOrigin::Extracted => self.premises.facts.push(fact),
            EdgeOrigin::Rejected => self.premises.rejected.push(fact),
            EdgeOrigin::Inferred | EdgeOrigin::Suggested => self.derived_rows += 1,
        }
        if self.premises.facts.len() > MAX_FACTS { Err(TooLarge::Facts.to_string()) } else { Ok(()) }
    }

    fn is_wanted(&mut self, document: &str, wanted: Option<&str>) -> bool {
        let document = document.to_lowercase();
        let is_wanted = wanted.is_none_or(|wanted| wanted.to_lowercase() == document);
        self.documents.insert(document);
        is_wanted
    }

    /// The Ann of one story is not the Ann of another.
    fn require_one_document(&self, file: &str, wanted: Option<&str>) -> Result<()> {
        let known = listed(self.documents.iter().map(|id| quoted(id)));
        let problem = match wanted {
            None if self.documents.len() > 1 => {
                format!(
                    "holds {}: {known}. Choose one with --document.",
                    counted(self.documents.len(), "document")
                )
            }
            Some(_) if self.documents.iter().all(String::is_empty) => {
                "names no documents. Leave out --document.".to_owned()
            }
            Some(wanted) if !self.documents.contains(&wanted.to_lowercase()) => {
                format!("has no document {}. It has {known}.", quoted(wanted))
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(format!("{file} {problem}")))
    }

    fn number_by_name(&mut self) {
        let as_met = std::mem::take(&mut self.people);
        let mut order: Vec<usize> = (0..as_met.names().len()).collect();
        order.sort_unstable_by_key(|&index| &as_met.names()[index]);
        let mut numbers = vec![0; order.len()];
        order.into_iter().for_each(|index| numbers[index] = self.people.id(&as_met.names()[index]));
        let Premises { facts, rejected, sexes, .. } = &mut self.premises;
        let in_facts =
            facts.iter_mut().chain(rejected).flat_map(|fact| [&mut fact.subject, &mut fact.object]);
        for person in in_facts.chain(sexes.iter_mut().map(|(person, _)| person)) {
            *person = numbers[*person as usize];
        }
        facts.sort_unstable();
        facts.dedup();
    }

    fn add_options(&mut self, arguments: &Arguments, rules: &Rules) -> Result<()> {
        self.premises.assume_usual = arguments.assume_usual;
        for parts in arguments.reject.as_chunks().0 {
            self.premises.rejected.push(self.fact("--reject", parts, rules)?);
        }

        let rejected: BTreeSet<Fact> = self.premises.rejected.iter().copied().collect();
        self.premises.facts.retain(|fact| !rejected.contains(fact));
        if let Some(name) = arguments.female.iter().find(|name| arguments.male.contains(name)) {
            return Err(Error::invalid(format!(
                "{} is under both --female and --male. Keep one.",
                quoted(name)
            )));
        }

        for (option, names, sex) in
            [("--female", &arguments.female, Sex::Female), ("--male", &arguments.male, Sex::Male)]
        {
            for name in names {
                self.premises.sexes.push((self.person(option, name)?, sex));
            }
        }
        Ok(())
    }

    fn note_oddities(&mut self, file: &str) {
        let mut folded: foldhash::HashMap<String, &str> = Default::default();
        let alike: Vec<String> = (self.people.names().iter())
            .filter_map(|name| {
                let other = folded.insert(
                    name.trim_end_matches(['.', ',']).nfkc().flat_map(char::to_lowercase).collect(),
                    name,
                )?;
                Some(format!("{} beside {}", quoted(name), quoted(other)))
            })
            .collect();
        if !alike.is_empty() {
            self.notes.push(format!(
                "{file}: names that differ only in letter case or a final stop are taken for different people: {}. \
                 If they are one person, spell them alike.",
                listed(alike)
            ).into());
        }

        let own = self.premises.facts.iter().filter(|fact| fact.subject == fact.object);
        let own: BTreeSet<String> = own.map(|fact| quoted(self.people.name(fact.subject))).collect();
        if !own.is_empty() {
            self.notes
                .push(format!("{file}: a fact relates each of these to themselves: {}.", listed(own)).into());
        }

        if self.derived_rows > 0 {
            self.notes.push(format!(
                "{file}: what is marked as inferred or suggested ({}) is worked out again, and not taken as given.",
                counted(self.derived_rows, "row")
            ).into());
        }
    }
}

/// A table is read row by row, which keeps its line numbers for errors.
fn is_graph(file: &str, bytes: &[u8]) -> bool {
    encoding::decode(file, bytes).is_ok_and(|text| match text.value.trim_start().chars().next() {
        Some('<') => true,
        Some('{') => ["\"relations\"", "\"documents\""].iter().any(|key| text.value.contains(key)),
        _ => false,
    })
}
