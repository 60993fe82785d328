mod showing;

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use tacit_files::tabular;
use tacit_items::item_table::SHOWN_FIRST;

use crate::compose::{ComposedForm, Composition, ItemSource, compose};
use crate::definition::Definition;
use crate::form::template::Template;
use crate::form::{Form, Input, Page, QuestionSubject};

const CHOICE: &str = "labels = ['yes', 'no']\ntext = 'text'\nid = 'id'\ngold = 'gold'\nmodels = ['judge']";

fn composed(template: &str, settings: &str, choice: &str, csv: &str) -> Result<Composition, String> {
    let study = format!(
        "format = 1\nname = 's'\ntitle = 'T'\nconsent = 'C'\n{settings}\n[table]\nfile = 't.csv'\nquestion = 'Q?'\n{choice}"
    );
    let definition = Definition::parse("s.toml", &study).unwrap();
    let wording = BTreeMap::from([("step".to_owned(), "{number} {count}".to_owned())]);
    let source = ItemSource::of_table(
        tabular::items::read("t.csv", csv.as_bytes(), Default::default()).unwrap().value,
        false,
    );
    Template::parse("form.toml", template, &wording, definition.table.as_ref())
        .and_then(|template| compose(&definition, &template, &[source], Ok))
        .map_err(|error| error.to_string())
}

fn built_in(name: &str) -> String {
    tacit_test_support::repository_file("forms", &format!("{name}.toml"))
}

fn labelled(rows: usize, gold: usize) -> String {
    let row = |at| format!("r{at},Text {at},yes,{}\n", if at < gold { "no" } else { "" });
    format!("id,text,judge,gold\n{}", (0..rows + gold).map(row).collect::<String>())
}

fn subjects(form: &ComposedForm) -> impl Iterator<Item = &QuestionSubject> {
    form.key.subjects.values().filter(|subject| subject.context.is_some())
}

/// Those about rows.
fn pages(form: &Form) -> impl Iterator<Item = &Page> {
    form.pages.iter().filter(|page| page.step.is_some())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..tacit_test_support::property_config() })]

    #[test]
    fn each_row_is_on_one_form_and_each_form_has_its_checks(rows in 1usize..60, gold in 0usize..5, size in 1usize..25) {
        let settings = format!("contexts_per_form = {size}");
        let forms = composed(&built_in("choice"), &settings, CHOICE, &labelled(rows, gold)).unwrap().forms;
        let items = forms.iter().flat_map(subjects).filter(|subject| !subject.is_check());
        let mut asked: Vec<usize> = items.map(|subject| subject.item[1..].parse().unwrap()).collect();
        asked.sort_unstable();
        prop_assert_eq!(asked, Vec::from_iter(gold..gold + rows));
        for form in &forms {
            let checks: BTreeSet<_> = subjects(form).filter(|it| it.is_check()).map(|it| &it.item).collect();
            prop_assert_eq!(checks.len(), gold.min(2));
        }
    }
}

#[test]
fn short_texts_share_a_page_and_long_ones_do_not() {
    let sizes = |csv: &str| {
        let forms = composed(&built_in("choice"), "contexts_per_form = 50", CHOICE, csv).unwrap().forms;
        pages(&forms[0].form)
            .map(|page| page.blocks.iter().map(|block| block.questions.len()).sum())
            .collect::<Vec<usize>>()
    };
    assert_eq!(sizes(&labelled(10, 2)), [6, 6]);
    assert_eq!(sizes(&labelled(3, 0).replace("Text", &"word ".repeat(200))), [1, 1, 1]);
}

#[test]
fn twin_forms_show_each_pair_in_both_orders_and_keep_the_tables_codes() {
    let csv = "id,old,new,judge\n1,old 1,new 1,Model B\n2,old 2,new 2,old\n3,old 3,new 3,Tie.\n";
    let choice = "id = 'id'\na = 'old'\nb = 'new'\nmodels = ['judge']";
    let mut seen = BTreeSet::new();
    for ComposedForm { form, key, .. } in composed(&built_in("comparison"), "", choice, csv).unwrap().forms {
        for block in pages(&form).flat_map(|page| &page.blocks) {
            let (subject, Input::Choice { options }) = (&key.subjects[&block.questions[0].id], &block.input)
            else {
                panic!("a comparison is a choice");
            };
            for (shown, option) in block.show.iter().zip(options) {
                assert_eq!(shown.label, option.label);
                assert_eq!(shown.stimulus.to_string().starts_with("old"), option.code == "a");
            }
            assert_eq!(subject.tags[SHOWN_FIRST], options[0].code);
            seen.insert(format!("{} {} {}", subject.item, subject.tags["label_judge"], options[0].code));
        }
    }
    assert_eq!(Vec::from_iter(seen), ["1 b a", "1 b b", "2 a a", "2 a b", "3 tie a", "3 tie b"]);
    let from_zero = format!("{csv}4,o,n,1\n5,o,n,1\n6,o,n,0\n");
    assert!(
        composed(&built_in("comparison"), "", choice, &from_zero).err().unwrap().starts_with("t.csv, line 7")
    );
}

#[test]
fn a_faulty_row_is_named_by_its_line() {
    let with = |rows: &str| composed(&built_in("choice"), "", CHOICE, &(labelled(8, 1) + rows));
    let refusal = |rows| with(rows).err().unwrap();
    assert!(refusal("x,Text,yes,maybe\n").starts_with("t.csv, line 11: the gold answer `maybe`"));
    assert!(refusal("r2,Text,yes,\n").starts_with("t.csv, line 11: the id `r2` is on line 4 too"));
    assert!(
        refusal("x,Text,1,\ny,Text,0,\nz,Text,1,\n").starts_with("t.csv, line 11: `judge` has the label `1`")
    );
    let warnings = with("x,Text,I cannot say,\ny,,yes,\nz,Text,NA,\n").unwrap().warnings;
    assert!(warnings.len() == 2);
    assert!(warnings[0].ends_with("line 12."));
    assert!(warnings[1].ends_with("line 11."));
    assert!(
        composed(&built_in("choice"), "", CHOICE, &labelled(0, 3)).err().unwrap().contains("no row left")
    );
}

#[test]
fn a_fault_in_a_form_of_ones_own_is_named_by_its_line() {
    let [form, csv] =
        ["marking.toml", "answers.csv"].map(|name| tacit_test_support::repository_file("examples", name));
    let cases = [
        ("field = \"answer\"", "field = \"anwser\"", "t.csv has no column `anwser`"),
        ("\"strict_judge\"", "\"stern\"", "t.csv has no column `stern`"),
        ("gold = \"gold\"", "gold = \"golden\"", "t.csv has no column `golden`"),
        ("field = \"answer\"", "field = \"gold\"", "the column `gold` holds answers"),
        ("field = \"answer\"", "field = \"{text}\"", "the form shows a column as `text`"),
        (
            "{ code = \"1\", label = \"Unclear\" }",
            "'1'",
            "invalid type: string \"1\", expected an option such as",
        ),
        ("ordered", "orderd", "unknown field `orderd`"),
        ("is = [\"incorrect\"]", "is = [\"wrong\"]", "`wrong` is not an answer to `correctness`"),
        ("instructions =", "swap = ['answer', 'topic']\ninstructions =", "`swap` takes two different fields"),
    ];
    for (old, new, expected) in cases {
        let line = form.lines().position(|line| line.contains(old)).unwrap() + 1;
        let error = composed(&form.replacen(old, new, 1), "", "", &csv).err().unwrap();
        assert!(error.starts_with(&format!("form.toml, line {line}: {expected}")), "{error}");
    }
    let error =
        composed(&form.replace("How clear is it?", "Is {answer} clear?"), "", "", &csv).err().unwrap();
    assert!(error.starts_with("form.toml, line 26: `{answer}` would stay as it is"), "{error}");
}

#[test]
fn rows_that_would_be_lost_or_asked_twice_are_told_of() {
    let warnings = |choice, csv: &str| composed(&built_in("choice"), "", choice, csv).unwrap().warnings;
    assert!(warnings(CHOICE, &labelled(2, 9))[0].starts_with("The forms have no room for 7 gold rows."));
    let long = "text,model,label\nOne,x,yes\nOne,y,no\nTwo,x,no\n";
    assert!(warnings("labels = ['yes', 'no']\ntext = 'text'", long)[0].contains("another item on line 3."));
}
