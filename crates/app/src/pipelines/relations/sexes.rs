//! The sex that a list of characters gives each of them, where the text shows it.

use tacit_items::graph::Character;
use tacit_items::retrieval::folded;
use tacit_items::retrieval::names::NormalisedName;
use tacit_reasoner::Sex;

use super::layout::without_comment;
use crate::pipelines::reply_cleanup::{plain, without_bullet};

/// A sex is kept only if the samples that give it are so many times those that give the other.
const MAJORITY: usize = 3;

/// What one sample says, by a name of each person.
pub type ListedSexes = Vec<(NormalisedName, Sex)>;

/// Takes each `(female)`, or `| female`, out of a reply, so that the rest is only names.
pub fn split_off(reply: &str) -> (String, ListedSexes) {
    let mut sexes = ListedSexes::new();
    let mut lines = Vec::new();
    for line in plain(reply).lines() {
        let mut cells: Vec<String> = Vec::new();
        for cell in line.split('|').filter(|cell| !is_heading(cell)) {
            match (mark(cell), cells.iter().find(|cell| cell.contains(char::is_alphabetic))) {
                (Some(sex), Some(name)) => sexes.extend(sex.map(|sex| (name_in(name), sex))),
                _ => cells.push(without_bracketed(&in_round_brackets(cell), &mut sexes)),
            }
        }
        lines.push(cells.join("|"));
    }
    (lines.join("\n"), sexes)
}

/// The sex that at least `threshold` samples give `character`, under any of their names.
pub fn vote(character: &Character, samples: &[ListedSexes], threshold: u32) -> Option<Sex> {
    let names: Vec<NormalisedName> = character.names().map(NormalisedName::new).collect();
    let votes = |wanted: Sex| {
        let gives =
            |sample: &&ListedSexes| sample.iter().any(|(name, sex)| *sex == wanted && names.contains(name));
        samples.iter().filter(gives).count()
    };
    let (female, male) = (votes(Sex::Female), votes(Sex::Male));
    let (sex, most, others) =
        if female > male { (Sex::Female, female, male) } else { (Sex::Male, male, female) };
    (most >= threshold as usize && most >= MAJORITY * others).then_some(sex)
}

/// Also for "Ann [female]", "Ann ♀" and "Ann - female".
fn in_round_brackets(cell: &str) -> String {
    let cell = cell.replace('♀', "(female)").replace('♂', "(male)");
    let last = [", ", " - ", " – ", " — ", ": ", " ["].iter().filter_map(|gap| cell.rsplit_once(gap));
    match last.filter(|(_, words)| !words.contains(')')).find(|(_, words)| mark(words).is_some()) {
        Some((name, words)) => format!("{name} ({words})"),
        None => cell,
    }
}

fn without_bracketed(cell: &str, sexes: &mut ListedSexes) -> String {
    let mut kept = String::new();
    for part in cell.split_inclusive(')') {
        let bracketed = part.strip_suffix(')').and_then(|part| part.rsplit_once('('));
        match bracketed.and_then(|(before, inside)| Some((before, inside.split([',', ';']).find_map(mark)?)))
        {
            Some((before, sex)) => {
                sexes.extend(sex.map(|sex| (name_in(before), sex)));
                kept += before.trim_end();
            }
            None => kept += part,
        }
    }
    kept
}

/// `Some(None)` for a mark that says the sex is not known.
fn mark(words: &str) -> Option<Option<Sex>> {
    let words: Vec<String> = folded(words).filter(|word| word != "a" && !is_heading(word)).collect();
    match words.join(" ").as_str() {
        "female" | "woman" | "f" | "she her" => Some(Some(Sex::Female)),
        "male" | "man" | "m" | "he him" => Some(Some(Sex::Male)),
        "unknown" | "unspecified" | "unclear" | "not shown" | "not stated" => Some(None),
        _ => None,
    }
}

fn is_heading(word: &str) -> bool {
    ["sex", "gender"].iter().any(|heading| heading.eq_ignore_ascii_case(word.trim()))
}

fn name_in(text: &str) -> NormalisedName {
    NormalisedName::new(without_comment(without_bullet(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(name: &str, sex: Sex) -> (NormalisedName, Sex) {
        (NormalisedName::new(name), sex)
    }

    #[test]
    fn a_sex_is_read_in_brackets_or_in_a_cell_and_is_never_an_alias() {
        let expected = vec![said("Ann Lee", Sex::Female), said("Bo", Sex::Male)];
        for (reply, names) in [
            ("Ann Lee (female) | Annie\nBo (Male)\nCy", "Ann Lee | Annie\nBo\nCy"),
            (
                "1. Ann Lee | Annie | female\n2. Bo | male\n3. Cy | unknown",
                "1. Ann Lee | Annie \n2. Bo \n3. Cy ",
            ),
            ("Ann Lee (female, the cook), Bo (sex: male), Cy (unknown)", "Ann Lee, Bo, Cy"),
            ("Ann Lee [female]\nBo ♂", "Ann Lee\nBo"),
            ("Ann Lee, a woman\nBo — male", "Ann Lee\nBo"),
            ("Ann Lee (narrator, she/her)\nBo: m", "Ann Lee\nBo"),
            ("Name | Sex\nAnn Lee | F\nBo | M", "Name \nAnn Lee \nBo "),
            ("| 1 | Ann Lee | Female |\n| 2 | Bo (a boy) | Male |", "| 1 | Ann Lee |\n| 2 | Bo (a boy) |"),
        ] {
            assert_eq!(split_off(reply), (names.to_owned(), expected.clone()), "{reply}");
        }
    }

    #[test]
    fn a_sex_needs_enough_samples_and_few_against() {
        let sam = Character { name: "Sam Lee".into(), aliases: vec!["Sam".into()], ..Character::default() };
        let voted = |female: usize, male: usize| {
            let samples =
                [vec![vec![said("Sam", Sex::Female)]; female], vec![vec![said("Sam Lee", Sex::Male)]; male]];
            vote(&sam, &samples.concat(), 2)
        };
        assert_eq!([voted(2, 0), voted(1, 4)], [Some(Sex::Female), Some(Sex::Male)]);
        assert_eq!([voted(0, 0), voted(1, 0), voted(3, 2)], [None; 3]);
    }
}
