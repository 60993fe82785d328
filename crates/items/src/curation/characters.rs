//! Who is in the document, by which names, and where.
//!
//! Mentions and relations belong to names, and names to people. So a merge only hands names over, and
//! a name that is split off again takes with it what was said under it.

use std::collections::BTreeMap;
use std::sync::Arc;
use tacit_base::text::same_name::key;

use tacit_base::text::names;
use tacit_reasoner::{Person, Sex};

use super::DecisionError;
use crate::graph::Span;
use tacit_base::text::same_name::tidy;

pub type NameId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CuratorVerdict {
    Confirmed,
    Rejected,
}

#[derive(Clone, Default)]
pub struct CharacterRegistry {
    /// By [`Person`]. `None` was merged away, or proposed by a reading that has been replaced.
    records: Vec<Option<CharacterRecord>>,
    names: Vec<NameRecord>,
    by_key: foldhash::HashMap<Arc<str>, NameId>,
    /// Shared between revisions, since a novel has many thousands and few edits change any.
    mentions: Arc<BTreeMap<Span, Mention>>,
    /// How many readings there have been.
    readings: u32,
}

#[derive(Clone)]
pub struct CharacterRecord {
    pub name: NameId,
    pub verdict: Option<CuratorVerdict>,
    pub sex: Option<Sex>,
    pub votes: Option<u32>,
    /// Whether a decision concerns them, which a new reading must therefore keep.
    is_decided: bool,
}

#[derive(Clone)]
struct NameRecord {
    text: Arc<str>,
    person: Person,
    /// No longer shown or marked in the text, though it still says who is meant.
    is_retired: bool,
    /// Its mentions from readings up to this one are confirmed.
    accepted: Option<u32>,
}

#[derive(Clone, Copy)]
struct Mention {
    name: NameId,
    reading: u32,
    /// About this mention alone.
    verdict: Option<CuratorVerdict>,
}

/// A mention as the text shows it.
#[derive(Clone, Copy)]
pub struct MentionHighlight {
    pub span: Span,
    pub person: Person,
    pub is_confirmed: bool,
}

impl CharacterRegistry {
    pub fn find(&self, name: &str) -> Option<Person> {
        self.name_id(name).map(|id| self.owner(id))
    }

    pub fn require(&self, name: &str) -> Result<Person, DecisionError> {
        self.find(name).ok_or_else(|| {
            let nearest = names::nearest(name, self.records().map(|(person, _)| self.name(person)));
            format!("there is no character called {:.60}.{nearest}", tidy(name))
        })
    }

    pub fn name_id(&self, name: &str) -> Option<NameId> {
        self.by_key.get(key(name).as_str()).copied()
    }

    pub fn owner(&self, name: NameId) -> Person {
        self.names[name].person
    }

    pub fn record(&self, person: Person) -> Option<&CharacterRecord> {
        self.records.get(person as usize)?.as_ref()
    }

    /// The rejected ones too.
    pub fn records(&self) -> impl Iterator<Item = (Person, &CharacterRecord)> {
        (0..).zip(&self.records).filter_map(|(person, record)| Some((person, record.as_ref()?)))
    }

    pub fn is_present(&self, person: Person) -> bool {
        self.record(person).is_some_and(|record| record.verdict != Some(CuratorVerdict::Rejected))
    }

    pub fn name(&self, person: Person) -> &str {
        self.record(person).map_or("", |record| &self.names[record.name].text)
    }

    pub fn is_alias(&self, name: &str) -> bool {
        self.name_id(name).is_some_and(|id| !self.heads(id))
    }

    pub fn aliases(&self) -> impl Iterator<Item = (Person, &str)> {
        let shown = self.names.iter().enumerate().filter(|&(id, name)| !name.is_retired && !self.heads(id));
        shown.map(|(_, name)| (name.person, &*name.text))
    }

    /// In the text's order. Of two that overlap, one that a person marked wins, and then the longer.
    pub fn marks(&self) -> Vec<MentionHighlight> {
        let mut marks: Vec<MentionHighlight> = Vec::new();
        let mut last_rank = (false, 0);
        for (&span, mention) in self.mentions.iter().filter(|(_, mention)| self.is_shown(mention)) {
            let rank = (mention.verdict.is_some(), span.end - span.start);
            if marks.last().is_some_and(|last| span.start < last.span.end) {
                if rank <= last_rank {
                    continue;
                }
                marks.pop();
            }

            let name = &self.names[mention.name];
            let is_confirmed = mention.verdict.is_some() || name.accepted >= Some(mention.reading);
            marks.push(MentionHighlight { span, person: name.person, is_confirmed });
            last_rank = rank;
        }
        marks
    }

    /// The owner of `name`, about whom something is being decided.
    pub fn decide_on(&mut self, name: &str) -> Result<(Person, &mut CharacterRecord), DecisionError> {
        let person = self.require(name)?;
        let record = self.records[person as usize].as_mut().ok_or("that character is gone.")?;
        record.is_decided = true;
        Ok((person, record))
    }

    pub fn accept(&mut self, name: &str) -> Result<Person, DecisionError> {
        let (person, record) = self.decide_on(name)?;
        record.verdict = Some(CuratorVerdict::Confirmed);
        for name in self.names.iter_mut().filter(|name| name.person == person) {
            name.accepted = Some(self.readings);
        }
        Ok(person)
    }

    /// `name` must be nobody's.
    pub fn add_person(&mut self, name: &str, votes: Option<u32>) -> Person {
        let person = self.records.len() as Person;
        let name = self.add_name(name, person);
        self.records.push(Some(CharacterRecord { name, verdict: None, sex: None, votes, is_decided: false }));
        person
    }

    /// If the name was another's, what was said under it stays theirs.
    pub fn add_name(&mut self, name: &str, person: Person) -> NameId {
        self.by_key.insert(key(name).into(), self.names.len());
        self.names.push(NameRecord { text: name.into(), person, is_retired: false, accepted: None });
        self.names.len() - 1
    }

    /// Gives `person` a name by a decision, with its mentions confirmed.
    pub fn confirm_name(
        &mut self,
        name: &str,
        person: Person,
        mentions: &[Span],
    ) -> Result<NameId, DecisionError> {
        let id = match self.name_id(name) {
            Some(id) if self.owner(id) == person => id,
            Some(id) if !self.names[id].is_retired => {
                let owner = self.name(self.owner(id));
                return Err(format!(
                    "{name} is already a name of {owner}. Merge the two, or choose another name."
                ));
            }
            _ => self.add_name(name, person),
        };

        self.names[id] =
            NameRecord { text: name.into(), person, is_retired: false, accepted: Some(self.readings) };
        for &span in mentions {
            let is_taken = |mention: &Mention| mention.verdict.is_some() || self.is_shown(mention);
            if !self.mentions.get(&span).is_some_and(is_taken) {
                Arc::make_mut(&mut self.mentions)
                    .insert(span, Mention { name: id, reading: self.readings, verdict: None });
            }
        }
        Ok(id)
    }

    pub fn rename(&mut self, character: &str, name: &str, mentions: &[Span]) -> Result<(), DecisionError> {
        let person = self.decide_on(character)?.0;
        let new = self.confirm_name(name, person, mentions)?;
        let old = std::mem::replace(&mut self.decide_on(name)?.1.name, new);
        let is_in_text =
            self.mentions.values().any(|mention| mention.name == old && mention.verdict.is_none());
        self.names[old].is_retired = old != new && !is_in_text;
        Ok(())
    }

    pub fn is_retired(&self, name: &str) -> bool {
        self.name_id(name).is_some_and(|id| self.names[id].is_retired)
    }

    pub fn retire(&mut self, alias: &str) -> Result<(), DecisionError> {
        let id = self.alias_id(alias)?;
        self.names[id].is_retired = true;
        Ok(())
    }

    pub fn reassign_alias(&mut self, alias: &str, to: Person) -> Result<(), DecisionError> {
        let id = self.alias_id(alias)?;
        self.names[id].person = to;
        Ok(())
    }

    /// Makes a person of `alias`.
    pub fn detach(&mut self, alias: &str) -> Result<Person, DecisionError> {
        let name = self.alias_id(alias)?;
        let person = self.records.len() as Person;
        self.names[name].person = person;
        self.names[name].is_retired = false;
        self.records.push(Some(CharacterRecord {
            name,
            verdict: None,
            sex: None,
            votes: None,
            is_decided: true,
        }));
        Ok(person)
    }

    pub fn merge(&mut self, character: &str, into: &str) -> Result<(), DecisionError> {
        let (from, &mut CharacterRecord { sex, votes, .. }) = self.decide_on(character)?;
        let (into, record) = self.decide_on(into)?;
        if from != into {
            record.sex = record.sex.or(sex);
            record.votes = record.votes.max(votes);
            self.records[from as usize] = None;
            self.names.iter_mut().filter(|name| name.person == from).for_each(|name| name.person = into);
        }
        Ok(())
    }

    pub fn mark(&mut self, span: Span, person: Person) {
        let Some(name) = self.record(person).map(|record| record.name) else { return };
        let kept = self.mentions.get(&span).map(|it| it.name).filter(|&name| self.owner(name) == person);
        let verdict = Some(CuratorVerdict::Confirmed);
        Arc::make_mut(&mut self.mentions)
            .insert(span, Mention { name: kept.unwrap_or(name), reading: self.readings, verdict });
    }

    pub fn unmark(&mut self, span: Span) {
        Arc::make_mut(&mut self.mentions)
            .entry(span)
            .and_modify(|mention| mention.verdict = Some(CuratorVerdict::Rejected));
    }

    /// Forgets the people on whom nobody has decided.
    pub fn begin_reading(&mut self) {
        self.readings += 1;
        let Self { records, names, by_key, mentions, .. } = self;
        for record in records.iter_mut() {
            record.take_if(|record| !record.is_decided);
        }
        let is_kept = |name: &NameRecord| records[name.person as usize].is_some();
        by_key.retain(|_, &mut id| is_kept(&names[id]));
        Arc::make_mut(mentions)
            .retain(|_, mention| mention.verdict.is_some() || is_kept(&names[mention.name]));
    }

    pub fn propose_mention(&mut self, span: Span, name: NameId) {
        Arc::make_mut(&mut self.mentions).entry(span).or_insert(Mention {
            name,
            reading: self.readings,
            verdict: None,
        });
    }

    pub fn propose_sex(&mut self, person: Person, sex: Option<Sex>) {
        if let Some(record) = self.records[person as usize].as_mut().filter(|record| !record.is_decided) {
            record.sex = sex;
        }
    }

    fn alias_id(&mut self, alias: &str) -> Result<NameId, DecisionError> {
        self.decide_on(alias)?;
        let id = self.name_id(alias).filter(|&id| !self.heads(id));
        id.ok_or_else(|| format!("{alias} is the character's main name. Rename the character first."))
    }

    fn heads(&self, name: NameId) -> bool {
        self.record(self.owner(name)).is_none_or(|record| record.name == name)
    }

    fn is_shown(&self, mention: &Mention) -> bool {
        let name = &self.names[mention.name];
        self.is_present(name.person)
            && mention.verdict.map_or(!name.is_retired, |it| it == CuratorVerdict::Confirmed)
    }
}
