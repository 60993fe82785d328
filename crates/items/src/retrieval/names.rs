//! What the form of two names says about whether they are one person's. The titles known are English.

use std::collections::BTreeSet;

use tacit_reasoner::Sex;

use super::words::{folded, is_abbreviation};

const MALE: &[&str] = &[
    "mr", "mister", "sir", "lord", "master", "king", "prince", "duke", "earl", "count", "baron", "uncle",
    "father", "brother", "monsieur", "herr",
];
const FEMALE: &[&str] = &[
    "mrs", "miss", "ms", "lady", "dame", "queen", "princess", "duchess", "countess", "baroness", "aunt",
    "mother", "sister", "madam", "madame", "mme", "mlle", "frau",
];
const NEUTRAL_TITLES: &[&str] = &[
    "dr",
    "doctor",
    "prof",
    "professor",
    "captain",
    "capt",
    "colonel",
    "col",
    "general",
    "gen",
    "major",
    "lieutenant",
    "lt",
    "sergeant",
    "sgt",
    "inspector",
    "reverend",
    "rev",
    "president",
    "senator",
    "judge",
];
const GENERATIONS: &[&str] = &["jr", "junior", "sr", "senior", "elder", "younger", "ii", "iii", "iv"];

const OPENERS: &[&str] = &[
    "the", "he", "she", "it", "we", "you", "they", "his", "her", "my", "this", "that", "and", "but", "when",
    "what", "how", "why", "if", "in", "oh", "yes", "no", "chapter",
];

/// A name, whatever its case, spacing and punctuation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NormalisedName {
    title: Option<String>,
    words: Vec<String>,
}

impl NormalisedName {
    pub fn new(written: &str) -> Self {
        let mut words: Vec<String> = folded(written).collect();
        if words.len() > 1 && words[0] == "the" {
            words.remove(0);
        }
        let title = (words.len() > 1 && is_title(&words[0])).then(|| words.remove(0));
        Self { title, words }
    }

    /// Without the title.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Mr. and Mrs. Bennet, or Dumas Jr. and Dumas Sr.
    pub fn cannot_be(&self, other: &Self) -> bool {
        self.sex().zip(other.sex()).is_some_and(|(ours, theirs)| ours != theirs)
            || self.generation().zip(other.generation()).is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// "Jane" and "Miss Jane" for "Jane Bennet". Not "Miss Bennet", who may be any of the daughters, and
    /// not "Dumas" for "Dumas Jr.".
    pub fn is_short_for(&self, fuller: &Self) -> bool {
        let titles_fit = match (&self.title, &fuller.title) {
            (None, _) => true,
            (Some(ours), theirs) => {
                theirs.as_ref().map_or(fuller.words.len() > self.words.len(), |theirs| ours == theirs)
                    && self.words.first() == fuller.words.first()
            }
        };
        let mut rest = fuller.words.iter();
        let is_possessive = |name: &Self| name.words.iter().any(|word| word == "s" || word == "of");
        self != fuller
            && titles_fit
            && self.words.iter().all(|word| rest.any(|other| other == word))
            && self.generation() == fuller.generation()
            // "Jane's aunt" is not Jane.
            && is_possessive(self) == is_possessive(fuller)
    }

    /// By the title.
    pub fn sex(&self) -> Option<Sex> {
        let title = self.title.as_deref()?;
        let sexes = [(MALE, Sex::Male), (FEMALE, Sex::Female)];
        sexes.into_iter().find_map(|(titles, sex)| titles.contains(&title).then_some(sex))
    }

    fn generation(&self) -> Option<&str> {
        match self.words[self.words.len().min(1)..].last()?.as_str() {
            "junior" => Some("jr"),
            "senior" => Some("sr"),
            word => GENERATIONS.contains(&word).then_some(word),
        }
    }
}

/// Groups of indices into `people`, each given by all their names. Someone joins the one person for whom
/// a name of theirs is short; with two such people, as for "Bennet", nothing is proposed.
pub fn alias_groups(people: &[Vec<NormalisedName>]) -> Vec<Vec<usize>> {
    let any_pair = |a: usize, b: usize, test: fn(&NormalisedName, &NormalisedName) -> bool| {
        people[a].iter().any(|ours| people[b].iter().any(|theirs| test(ours, theirs)))
    };

    let everyone = 0..people.len();
    let fuller_than = |short| {
        everyone
            .clone()
            .filter(move |&other| other != short && any_pair(short, other, NormalisedName::is_short_for))
    };
    let fuller: Vec<Vec<usize>> = everyone.clone().map(|short| fuller_than(short).collect()).collect();

    let mut groups: Vec<Vec<usize>> = everyone.clone().map(|person| vec![person]).collect();
    for short in everyone.clone() {
        let fullest: Vec<usize> =
            fuller[short].iter().copied().filter(|&other| fuller[other].is_empty()).collect();
        if let [only] = fullest[..]
            && !groups[only].iter().any(|&member| any_pair(short, member, NormalisedName::cannot_be))
        {
            groups[only].push(short);
        }
    }

    groups.retain(|group| group.len() > 1);
    groups
}

/// The runs of capitalised words in `text`, among which its names are. The word that opens a sentence may be
/// no part of the name that follows, and is no name if it is also found in lower case.
pub fn candidates(text: &str) -> BTreeSet<String> {
    const LONGEST: usize = 4;
    let lower: BTreeSet<&str> = text.split(|c: char| !c.is_alphabetic()).collect();

    let mut runs = Vec::<Vec<&str>>::new();
    let mut is_open = false;
    for written in
        text.split_whitespace().flat_map(|it| it.split_inclusive('—')).flat_map(|it| it.split_inclusive("--"))
    {
        let rest = written.trim_start_matches(|c: char| !c.is_alphanumeric());
        let word = rest.trim_end_matches(|c: char| !c.is_alphanumeric());
        let word = ["'s", "’s"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        let word = rest.strip_suffix('.').filter(|it| is_abbreviation(it)).map_or(word, |_| rest);
        let is_capital =
            word.starts_with(char::is_uppercase) && word.chars().nth(1).is_some_and(|c| !"'’".contains(c));
        match runs.last_mut() {
            Some(run) if is_capital && is_open && rest == written => run.push(word),
            _ if is_capital => runs.push(vec![word]),
            _ => {}
        }
        is_open = is_capital && word == rest;
    }

    let is_common = |word: &str| {
        let small = word.to_lowercase();
        !is_title(small.trim_end_matches('.')) && (OPENERS.contains(&&*small) || lower.contains(&*small))
    };
    let names = runs.iter().map(|run| &run[usize::from(is_common(run[0]))..]);
    let is_name = |run: &&[&str]| (1..=LONGEST).contains(&run.len()) && !run[run.len() - 1].ends_with('.');
    names.filter(is_name).map(|run| run.join(" ")).collect()
}

/// `word` is in lower case.
pub(crate) fn is_title(word: &str) -> bool {
    [MALE, FEMALE, NEUTRAL_TITLES].iter().any(|titles| titles.contains(&word))
}
