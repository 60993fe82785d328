//! A document's characters, by vote.

use std::cmp::Reverse;

use tacit_base::text::words::{grouped, listed};
use tacit_items::graph::{Character, Span};
use tacit_items::retrieval::PassageIndex;
use tacit_items::retrieval::names::{NormalisedName, alias_groups};
use tacit_reasoner::Person;

use super::document_index::Chunk;
use super::planning::MAX_CHARACTER_NAMES;
use super::replies::PersonNames;
use super::sampling::ChunkSamples;
use super::sexes::ListedSexes;
use super::{CHARACTERS, DocumentError, DocumentExtractor, NARRATOR, grammar, name_votes, replies, sexes};
use crate::pipelines::context_caller::{ReplyParseResult, StepQuery, UnreadableReply};
use crate::pipelines::reply_cleanup::without_sign_off;

#[derive(Debug, Default)]
pub struct DocumentCharacters {
    pub characters: Vec<Character>,
    pub alias_groups: Vec<Vec<String>>,
    /// For each character, where they are mentioned, or else where the model saw them. Empty if unknown.
    whereabouts: Vec<Vec<Span>>,
    /// Whether a model listed them. If so it may be wrong about a sex.
    pub is_voted: bool,
    pub narrator: Option<Person>,
}

impl DocumentExtractor<'_> {
    pub async fn find_characters(
        &self,
        pieces: &[Chunk],
        warnings: &mut Vec<String>,
    ) -> Result<DocumentCharacters, DocumentError> {
        let narrator = self.asker.context.tag(NARRATOR);
        let ask = |piece: Chunk, sample| async move {
            // The text may call the narrator nothing but "I".
            let with_narrator = narrator.map(|name| format!("{}\n\n{name}", piece.text));
            let named = with_narrator.as_deref().unwrap_or(&piece.text);
            let grammar = grammar::characters(&piece.text, narrator);
            let question = StepQuery { step: CHARACTERS, values: &[&piece.text], grammar, sample };
            self.asker.ask(question, without_sign_off, |reply| self.read_characters(reply, named)).await
        };

        let mut heard = Vec::new();
        let mut listed_sexes = Vec::new();
        for ChunkSamples { piece, samples } in self.sample("characters", pieces, ask, warnings).await? {
            let (samples, sexes): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
            heard.push(ChunkSamples { piece, samples });
            listed_sexes.extend(sexes);
        }

        let threshold = self.plan.settings.threshold;
        let passages = self.index.passages();
        let mut cast = DocumentCharacters::vote_on_characters(&heard, threshold, passages, warnings);
        for character in &mut cast.characters {
            character.sex = sexes::vote(character, &listed_sexes, threshold);
        }
        match narrator {
            Some(name) => cast.add_narrator(name, passages),
            None if !self.asker.reads_literally && cast.find(NARRATOR).is_some() => {
                warnings.push(
                    "The text has a narrator whose name is not known. Name them, and run it again.".into(),
                );
            }
            None => {}
        }
        warnings.extend(cast.absent_names(passages, narrator));
        Ok(cast)
    }

    fn read_characters(&self, reply: &str, text: &str) -> ReplyParseResult<(Vec<PersonNames>, ListedSexes)> {
        let (names, sexes) = match self.asker.reads_literally {
            true => (reply.to_owned(), ListedSexes::new()),
            false => sexes::split_off(reply),
        };
        let mut people = replies::characters(&names, text)
            .map_err(|bad| UnreadableReply { problem: bad.problem, salvage: None })?;
        if let Some(narrator) = self.asker.context.tag(NARRATOR) {
            let nameless =
                people.iter_mut().flatten().filter(|name| NormalisedName::new(name).words() == [NARRATOR]);
            nameless.for_each(|name| *name = narrator.to_owned());
        }
        Ok((people, sexes))
    }
}

impl DocumentCharacters {
    /// Mentions are looked for only for those who come with none.
    pub fn given(mut characters: Vec<Character>, passages: &PassageIndex) -> Self {
        let found = passages.cast_mentions(&characters);
        for (character, mentions) in characters.iter_mut().zip(found) {
            if character.mentions.is_empty() {
                character.mentions = mentions;
            }
        }
        let whereabouts = characters.iter().map(|character| character.mentions.clone()).collect();
        Self { characters, whereabouts, ..Self::default() }
    }

    /// The names that `threshold` samples of one piece give, the most mentioned character first.
    pub fn vote_on_characters(
        heard: &[ChunkSamples<Vec<PersonNames>>],
        threshold: u32,
        passages: &PassageIndex,
        warnings: &mut Vec<String>,
    ) -> Self {
        let (characters, pieces): (Vec<Character>, Vec<_>) =
            name_votes::people(heard, threshold).into_iter().unzip();
        let mentions = passages.cast_mentions(&characters);

        let mut members = Vec::new();
        for ((character, mentions), pieces) in characters.into_iter().zip(mentions).zip(pieces) {
            let whereabouts = if mentions.is_empty() { pieces } else { mentions.clone() };
            members.push((Character { mentions, ..character }, whereabouts));
        }

        members.sort_by_cached_key(|(it, _)| (Reverse(it.mentions.len()), it.name.clone()));
        if members.len() > MAX_CHARACTER_NAMES {
            let found = grouped(members.len());
            let most = grouped(MAX_CHARACTER_NAMES);
            warnings.push(format!("Of {found} characters, only the {most} most mentioned are kept."));
            members.truncate(MAX_CHARACTER_NAMES);
        }

        let (characters, whereabouts): (Vec<Character>, _) = members.into_iter().unzip();
        Self { alias_groups: proposals(&characters), characters, whereabouts, is_voted: true, narrator: None }
    }

    /// Under this name too, if the model listed them by another form of it.
    fn add_narrator(&mut self, name: &str, passages: &PassageIndex) {
        let Some(person) = self.find(name) else {
            let mentions = passages.mentions(name);
            self.characters.push(Character { name: name.to_owned(), mentions, ..Character::default() });
            self.whereabouts.push(Vec::new());
            return;
        };
        let character = &mut self.characters[person as usize];
        if character.names().all(|known| NormalisedName::new(known) != NormalisedName::new(name)) {
            character.aliases.push(name.to_owned());
        }
    }

    /// A narrator is present in every piece. `false` if nobody has that name.
    pub fn mark_narrator(&mut self, name: &str) -> bool {
        self.narrator = self.find(name);
        if let Some(person) = self.narrator {
            self.whereabouts[person as usize].clear();
        }
        self.narrator.is_some()
    }

    /// Whoever has this name, or else the only one whose name is its fuller or shorter form.
    fn find(&self, name: &str) -> Option<Person> {
        let wanted = NormalisedName::new(name);
        let those = |fits: &dyn Fn(NormalisedName) -> bool| -> Vec<Person> {
            let fitting =
                (0..).zip(&self.characters).filter(|(_, it)| it.names().map(NormalisedName::new).any(fits));
            fitting.map(|(person, _)| person).collect()
        };
        let similar = those(&|name| name.is_short_for(&wanted) || wanted.is_short_for(&name));
        those(&|name| name == wanted).first().or(similar.first().filter(|_| similar.len() == 1)).copied()
    }

    /// As a warning.
    pub fn absent_names(&self, passages: &PassageIndex, narrator: Option<&str>) -> Option<String> {
        let narrator = narrator.and_then(|name| self.find(name));
        let others = (0..).zip(&self.characters).filter(|(person, _)| Some(*person) != narrator);
        let absent = others.filter(|(_, it)| it.names().all(|name| passages.mentions(name).is_empty()));
        let absent = listed(absent.map(|(_, it)| it.name.as_str()));
        (!absent.is_empty()).then(|| format!("The model gave names that are not in the text: {absent}."))
    }

    pub fn present_in(&self, piece: Span) -> Vec<Person> {
        let is_present = |places: &[Span]| places.is_empty() || places.iter().any(|it| it.overlaps(piece));
        (0..).zip(&self.whereabouts).filter(|(_, places)| is_present(places)).map(|(who, _)| who).collect()
    }

    pub fn character(&self, person: Person) -> &Character {
        &self.characters[person as usize]
    }

    pub fn name(&self, person: Person) -> &str {
        &self.character(person).name
    }
}

fn proposals(characters: &[Character]) -> Vec<Vec<String>> {
    let people: Vec<Vec<NormalisedName>> =
        characters.iter().map(|it| it.names().map(NormalisedName::new).collect()).collect();
    let named = |group: Vec<usize>| group.into_iter().map(|person| characters[person].name.clone()).collect();
    alias_groups(&people).into_iter().map(named).collect()
}
