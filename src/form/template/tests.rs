use std::collections::BTreeMap;

use super::Template;

const HEAD: &str = r#"format = 1
language = "en"
[scale]
yes_no = [{ code = "yes", label = "Yes" }, { code = "no", label = "No" }]
[[section]]
id = "only"
title = "Only"
[[section.block]]
input = "choice"
measure = "likes"
scale = "yes_no"
prompt = "Do you?"
"#;

fn parse(text: &str) -> Result<Template, String> {
    let wording = BTreeMap::from([("back".to_owned(), "Back".to_owned())]);
    Template::parse("mine.toml", text, &wording).map_err(|error| error.to_string())
}

/// The added block starts on line 13.
#[track_caller]
fn check_block(block: &str, expected: &str) {
    let error = parse(&format!("{HEAD}[[section.block]]\nprompt = 'Why?'\n{block}")).unwrap_err();
    assert!(error.starts_with("mine.toml, line 1") && error.contains(expected), "{error}");
}

#[test]
fn a_faulty_block_is_refused_with_its_line_and_the_remedy() {
    let why = "input = 'text'\nmeasure = 'why'\n";
    check_block(
        "input = 'choice'\nmeasure = 'm'\nscale = 'yesno'",
        "line 13: no scale is called `yesno`. Choose from: yes_no.",
    );
    check_block("input = 'choice'\nmeasure = 'm'", "needs a `scale`");
    check_block("input = 'text'", "needs a `measure`");
    check_block("input = 'text'\nmeasure = 'likes'", "has other answer codes");
    check_block("input = 'text'\nmeasure = 'attention'", "kept for attention checks");
    check_block("input = 'slider'", "line 15: unknown variant `slider`");
    check_block(&format!("{why}optionl = true"), "line 17: unknown field `optionl`");
    check_block(&format!("{why}show = [{{ field = 'triplet' }}]"), "need a section with `repeat = \"item\"`");
    check_block(&format!("{why}show = [{{ triplet = '(a, b' }}]"), "line 17");
    check_block(&format!("{why}when = {{ measure = 'likes', is = ['no'] }}"), "set `new_page = true`");
    check_block(
        &format!("{why}new_page = true\nwhen = {{ measure = 'likes', is = ['nope'] }}"),
        "Choose from: yes, no.",
    );
}

#[test]
fn only_wording_that_exists_can_be_replaced() {
    assert!(parse(&format!("{HEAD}[wording]\nback = 'Zurück'")).is_ok());
    let error = parse(&format!("{HEAD}[wording]\nbakc = 'Zurück'")).unwrap_err();
    assert_eq!(error, "mine.toml, line 14: no wording is called `bakc`. Choose from: back.");
}

#[test]
fn a_newer_format_asks_for_an_upgrade_and_not_about_unknown_keys() {
    assert!(parse("format = 2\nnovel = true").unwrap_err().contains("Upgrade Tacit"));
}
