//! Finding the label in a cell that says it another way, or says more.

use std::collections::{HashMap, HashSet};

use super::{key, lists, unpadded};

/// What a judge writes before its verdict, followed by a colon or "is".
const LEAD_INS: [&str; 8] =
    ["answer", "verdict", "label", "score", "rating", "grade", "judgment", "judgement"];
/// What may stand between a verdict and its explanation.
const BREAKS: [&str; 13] =
    [", ", ". ", ": ", "; ", "! ", "\n", " (", " - ", "–", "—", " because ", "。", "，"];
const MAX_VERDICT_BYTES: usize = 80;
const MAX_WORDS_IN_NEW_VERDICT: usize = 3;

/// The key of the label that a judge's `cell` stands for. `is_label` tests a key.
pub fn label_in(cell: &str, is_label: &dyn Fn(&str) -> bool) -> Option<String> {
    let cell = lists::unwrapped(cell);
    known(&cell, is_label).or_else(|| leading(&cell, is_label)).or_else(|| announced(&cell, is_label))
}

/// The label that each of a column's different `cells` stands for, where only the others tell what is a label.
/// `may_explain` says by its index whether a cell can be more than a label.
pub fn unified<'a>(cells: &[&'a str], may_explain: impl Fn(usize) -> bool) -> Vec<&'a str> {
    let verdict = |index: usize| explained(cells[index]).filter(|_| may_explain(index));
    let verdicts: Vec<Option<&str>> = (0..cells.len()).map(verdict).collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (cell, verdict) in cells.iter().zip(&verdicts) {
        *uses.entry(key(verdict.unwrap_or(cell))).or_default() += 1;
    }
    let shared = |(&cell, verdict): (&&'a str, Option<&'a str>)| {
        verdict.filter(|it| uses[&key(it)] > 1).unwrap_or(cell)
    };
    let labels: Vec<&str> = cells.iter().zip(verdicts).map(shared).collect();

    let keys: HashSet<String> = labels.iter().map(|label| key(label)).collect();
    let numbers = || keys.iter().filter(|key| key.parse::<f64>().is_ok());
    let is_binary = numbers().count() > 0 && numbers().all(|number| number == "0" || number == "1");
    let twin = |label: &'a str| match key(label).as_str() {
        "true" if is_binary => "1",
        "false" if is_binary => "0",
        _ if keys.contains(unpadded(label)) => unpadded(label),
        _ => label,
    };
    labels.into_iter().map(twin).collect()
}

/// The opening words of a cell such as "No, it names another town."
fn explained(cell: &str) -> Option<&str> {
    let (verdict, explanation) = splits(cell).next()?;
    let words = explanation.split_whitespace().count();
    let is_sentence = words > 3 || (words > 1 && explanation.ends_with(['.', '!']));
    (is_sentence && verdict.split_whitespace().count() <= MAX_WORDS_IN_NEW_VERDICT).then_some(verdict)
}

/// `text` itself, or its twin: `True` for `1`, or `01` for `1`.
fn known(text: &str, is_label: &dyn Fn(&str) -> bool) -> Option<String> {
    let key = key(text);
    let is_binary = !is_label("2");
    let twin = match key.as_str() {
        "true" if is_binary => "1",
        "false" if is_binary => "0",
        "1" => "true",
        "0" => "false",
        other => unpadded(other),
    };
    [key.as_str(), twin].into_iter().find(|key| is_label(key)).map(str::to_owned)
}

/// The longest label that `text` begins with, if a break and no other label follows it.
fn leading(text: &str, is_label: &dyn Fn(&str) -> bool) -> Option<String> {
    let is_numbered_list = text.starts_with("1. ") && (text.contains("\n2. ") || text.contains(" 2. "));
    let verdict = |(head, rest): (&str, &str)| {
        let next = splits(rest).next().map_or(rest, |(next, _)| next);
        let label = known(head.trim_matches(['"', '\'', '*']), is_label)?;
        known(next, is_label).is_none_or(|next| next == label).then_some(label)
    };
    splits(text).filter(|_| !is_numbered_list).filter_map(verdict).last()
}

/// The one label that `text` gives as in "Verdict: yes", "the answer is yes" or "[[4]]".
fn announced(text: &str, is_label: &dyn Fn(&str) -> bool) -> Option<String> {
    let text = text.to_lowercase().replace(['*', '"'], "");
    let after_lead_ins = LEAD_INS.iter().flat_map(|word| text.split(word).skip(1));
    let stated = after_lead_ins.filter_map(|rest| rest.strip_prefix(':').or(rest.strip_prefix(" is ")));
    let bracketed = text.split("[[").skip(1).filter_map(|rest| Some(rest.split_once("]]")?.0));
    let label = |rest: &str| {
        let rest = rest.trim().trim_end_matches('}');
        known(rest, is_label).or_else(|| leading(rest, is_label))
    };
    let labels: HashSet<String> = stated.chain(bracketed).filter_map(label).collect();
    let mut labels = labels.into_iter();
    labels.next().filter(|_| labels.next().is_none())
}

/// What stands before and after each break near the start of `text`.
fn splits(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = text.char_indices().map(|(at, _)| at).skip(1).take_while(|&at| at <= MAX_VERDICT_BYTES);
    starts.filter_map(|at| {
        let rest = BREAKS.iter().find_map(|mark| text[at..].strip_prefix(mark))?;
        Some((text[..at].trim_end(), rest.trim_start()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn among(labels: &[&str], cell: &str) -> Option<String> {
        label_in(cell, &|key| labels.contains(&key))
    }

    #[test]
    fn a_verdict_is_found_before_or_after_its_explanation() {
        let cells = [
            "No, it names another town.",
            "**No** — the sum is off",
            "No.\n\nIt is wrong.",
            "['No']",
            "It names Leeds, so the answer is no.",
            "Reasoning: it is off.\nVerdict: **No**",
            r#"{"verdict": "no", "why": "it is off"}"#,
        ];
        for cell in cells {
            assert_eq!(among(&["yes", "no"], cell).as_deref(), Some("no"), "{cell}");
        }
        assert_eq!(
            among(&["no", "no, but close"], "No, but close. It is off by one.").unwrap(),
            "no, but close"
        );
        assert_eq!(among(&["1", "2", "4"], "It is fluent. Rating: [[4]]").unwrap(), "4");
    }

    #[test]
    fn what_only_looks_like_a_verdict_is_none() {
        for cell in ["No idea", "Yes, no", "The answer is not yes", "Answer: yes. Verdict: no", "Nope"] {
            assert_eq!(among(&["yes", "no"], cell), None, "{cell}");
        }
        for cell in ["1.5", "1. Read it.\n2. Judge it.", "True", "1,5"] {
            assert_eq!(among(&["1", "2", "3"], cell), None, "{cell}");
        }
    }

    #[test]
    fn a_column_tells_which_of_its_cells_are_one_label() {
        assert_eq!(
            unified(&["1", "TRUE", "False", "01", "007"], |_| true),
            ["1", "TRUE", "False", "1", "007"]
        );
        assert_eq!(unified(&["1", "TRUE", "False"], |_| true), ["1", "1", "0"]);
        let cells = ["No", "No, it is far off.", "No, but close", "Maybe, it is hard to say."];
        assert_eq!(unified(&cells, |_| true), ["No", "No", cells[2], cells[3]]);
        assert_eq!(unified(&cells, |_| false), cells);
    }
}
