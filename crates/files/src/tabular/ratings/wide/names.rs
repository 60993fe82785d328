//! What the names of a wide table's columns tell of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_base::error::Result;
use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::text::words::among;

use crate::tabular::heading::{criterion, has_word, words_of};
use crate::tabular::ratings::columns::{
    LABEL, PERSON, REFERENCE, RatingColumns, is_bookkeeping, names_model,
};

/// Words that tell kinds of rater apart, and not what was rated.
const KINDS: &str = "expert novice crowd student turker human lay senior junior team group";
/// Words in the name of a column about the item or its votes.
const FACTS: &str =
    "final fold split round difficulty length year version flag is has num agree disagree diff range";

pub fn all_are(ambiguity: Ambiguity, columns: &RatingColumns, raters: &[usize]) -> Ambiguity {
    ambiguity.or("all of them are raters", TableSetting::Raters, columns.names(raters))
}

/// Names such as `ana_fluency` and `bo_accuracy` cross raters with what they rated.
pub fn refuse_criteria(columns: &RatingColumns, raters: &[usize]) -> Result<()> {
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for &at in raters {
        parts(columns.name(at)).into_iter().for_each(|part| groups.entry(part).or_default().push(at));
    }

    groups.retain(|_, group| (2..raters.len()).contains(&group.len()));
    let is_grid = raters.iter().all(|at| groups.values().filter(|group| group.contains(at)).count() > 1);
    groups
        .retain(|part, _| !part.starts_with(char::is_numeric) && !among(KINDS, part) && !among(PERSON, part));
    let criteria: BTreeSet<_> = raters.iter().filter_map(|&at| criterion(columns.name(at))).collect();
    if !(is_grid && groups.len() > 1) && criteria.len() < 2 {
        return Ok(());
    }

    if !is_grid {
        let with = |word: String| {
            let group =
                raters.iter().copied().filter(|&at| criterion(columns.name(at)).as_ref() == Some(&word));
            (word.clone(), group.collect())
        };
        groups = criteria.into_iter().map(with).collect();
    }

    let names = columns.frame.names(raters.iter().copied());
    let ambiguity = columns.frame.ambiguity(format!("the columns {names} seem to rate more than one thing."));
    let or = |ambiguity: Ambiguity, (part, group): (&String, &Vec<usize>)| {
        ambiguity.or(
            format!("the raters are the columns with \"{part}\""),
            TableSetting::Raters,
            columns.names(group),
        )
    };
    Err(all_are(groups.iter().take(6).fold(ambiguity, or), columns, raters).into())
}

/// The words and numbers of a name.
fn parts(name: &str) -> BTreeSet<String> {
    let numbers = name.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty());
    words_of(name).into_iter().chain(numbers.map(str::to_owned)).collect()
}

/// Whether another column has its name but for a number or a letter, as `rater1` and `rater2` do.
pub fn is_numbered(columns: &RatingColumns, raters: &[usize], column: usize) -> bool {
    let own = without_numbers_or_letters(columns.name(column));
    raters.iter().any(|&other| other != column && without_numbers_or_letters(columns.name(other)) == own)
}

/// `rater` for both `rater1` and `rater_b`.
fn without_numbers_or_letters(name: &str) -> Vec<String> {
    words_of(name).into_iter().filter(|word| word.chars().count() > 1).collect()
}

/// A model or a true label among people, or `difficulty` beside `rater1` and `rater2`.
pub fn misnamed(columns: &RatingColumns, raters: &[usize]) -> Vec<usize> {
    let those = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let found: Vec<usize> = raters.iter().copied().filter(|&at| test(columns.name(at))).collect();
        if found.len() < raters.len() { found } else { Vec::new() }
    };
    let odd = those(&|name| {
        names_model(name)
            || LABEL.rank(name).is_some()
            || is_bookkeeping(name)
            || has_word(name, FACTS)
            || has_word(name, REFERENCE)
    });

    let without_numbers = |name: &str| words_of(name).join(" ");
    let mut uses: HashMap<String, usize> = HashMap::new();
    raters.iter().for_each(|&at| *uses.entry(without_numbers(columns.name(at))).or_default() += 1);
    let is_numbered = uses.values().any(|&count| count > 1 && count * 2 >= raters.len());
    if !odd.is_empty() || !is_numbered { odd } else { those(&|name| uses[&without_numbers(name)] == 1) }
}
