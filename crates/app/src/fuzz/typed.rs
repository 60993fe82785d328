//! What participants type and post.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tacit_forms::form::{Form, Input, PostedPage, Route, Sheet, SubmitOutcome};
use tacit_items::triplet::{Triplet, read_lines};
use tacit_test_support::fuzz::run_text;

use super::settings;

/// The built-in form on triplets, about one text.
pub fn form() -> &'static Form {
    static FORM: LazyLock<Form> =
        LazyLock::new(|| settings::forms(settings::STUDY, settings::TEMPLATE).unwrap().remove(0));
    &FORM
}

#[test]
fn triplets_are_written_as_they_were_read_and_nothing_typed_is_lost() {
    let samples = [
        "(Zoë, hopes, (Zoë, movesTo, \"Paris, \\\"Texas\\\"\"))",
        "1. (Ana, sleeps, <none>); also (tin (red), costs, 1,000)\n- Ana | reads | 'Bo's letter'",
        "[（猫，吃，鱼）, (a, is, the, b)]\nAna, reads, letter; Bo\twrites\tit.",
    ];
    run_text(500, &samples, |text| {
        let entries = read_lines(text);
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        assert_eq!(entries.iter().map(|entry| letters(&entry.raw)).collect::<String>(), letters(text));
        let whole = text.parse::<Triplet>().ok();
        let triplets: Vec<_> = entries.into_iter().filter_map(|entry| entry.triplet).chain(whole).collect();
        for triplet in &triplets {
            assert_eq!(triplet.check(), Ok(()));
            assert_eq!(triplet.to_string().parse().as_ref(), Ok(triplet));
        }
        !triplets.is_empty()
    });
}

/// A line is a post: its page, then `name=value` for each field.
#[test]
fn a_refused_page_changes_nothing_and_a_sheet_holds_only_offered_answers() {
    run_text(150, &[&way_through(form())], |text| {
        let (form, mut sheet, mut saved) = (form(), Sheet::default(), 0);
        let stored = |sheet: &Sheet| serde_json::to_string(sheet).unwrap();
        for line in text.lines() {
            let Ok(page) = line.split(' ').next().unwrap_or_default().parse() else { continue };
            let pairs = line.split(' ').filter_map(|pair| pair.split_once('='));
            let fields = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            let post = PostedPage { page, revision: sheet.revision(page), fields, ..PostedPage::default() };
            let before = stored(&sheet);
            match sheet.submit(form, &[], &post, 0) {
                SubmitOutcome::Saved => saved += 1,
                // It drops the page's draft, which is older.
                SubmitOutcome::Repeated => {}
                _ => {
                    assert_eq!(stored(&sheet), before);
                    sheet.keep_draft(form, &[], &post);
                }
            }
        }
        assert_eq!(stored(&serde_json::from_str(&stored(&sheet)).unwrap()), stored(&sheet));
        let route = Route::new(form, &sheet, &[]);
        for block in form.pages.iter().flat_map(|page| &page.blocks) {
            let mut given = block.questions.iter().filter_map(|question| route.given(&question.id));
            let codes = block.input.codes();
            assert!(given.all(|answer| codes.as_ref().is_none_or(|it| it.iter().any(|code| code == answer))));
        }
        saved > 5
    });
}

fn way_through(form: &Form) -> String {
    let (mut sheet, mut lines) = (Sheet::default(), String::new());
    while let Some(page) = Route::new(form, &sheet, &[]).frontier() {
        let mut fields = BTreeMap::new();
        for block in Route::new(form, &sheet, &[]).blocks(page) {
            let answer = match &block.input {
                Input::Checklist { ticked, .. } => ticked.clone(),
                other => other.codes().map_or("(a,is,b)".to_owned(), |codes| codes[0].clone()),
            };
            fields.extend(block.questions.iter().map(|question| (question.id.clone(), answer.clone())));
        }
        let pairs: String = fields.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        lines += &format!("{page}{pairs}\n");
        let post = PostedPage { page, revision: 0, fields, ..PostedPage::default() };
        assert_eq!(sheet.submit(form, &[], &post, 0), SubmitOutcome::Saved);
    }
    lines
}
