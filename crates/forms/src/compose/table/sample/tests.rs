use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use tacit_files::tabular;

use super::*;
use crate::compose::{ItemSource, compose};

/// Row `n` is in document `n / size`, and one document in five is about law.
fn table(rows: usize, size: usize) -> String {
    let row = |n: usize| {
        let topic = if (n / size).is_multiple_of(5) { "law" } else { "sport" };
        format!("r{n},Text {n},d{},{topic},{},\n", n / size, ["yes", "no", "ERROR"][n % 3])
    };
    format!("id,text,doc,topic,judge,gold\n{}g,Plain,,,no,yes\n", (0..rows).map(row).collect::<String>())
}

fn study(settings: &str, choice: &str, sample: &str) -> (Definition, Template) {
    let study = format!(
        "format = 1\nname = 's'\ntitle = 'T'\nconsent = 'C'\n{settings}\n[table]\nfile = 't.csv'\nquestion = 'Q?'\n\
         labels = ['yes', 'no']\ntext = 'text'\ngold = 'gold'\nmodels = ['judge']\n{choice}\n[sample]\n{sample}"
    );
    let definition = Definition::parse("s.toml", &study).unwrap();
    let wording = BTreeMap::from([("step".to_owned(), "{number} {count}".to_owned())]);
    let form = tacit_test_support::repository_file("forms", "choice.toml");
    let template = Template::parse("form.toml", &form, &wording, definition.table.as_ref()).unwrap();
    (definition, template)
}

fn try_draw((definition, template): &(Definition, Template), csv: &str) -> Result<(Draw, Population)> {
    let table = tabular::items::read("t.csv", csv.as_bytes(), Default::default())?.value;
    draw(definition, template, &table, &|_, _| 1.0, 0)
}

fn drawn(seed: u64, sample: &str, csv: &str) -> Draw {
    try_draw(&study(&format!("seed = {seed}"), "id = 'id'\ncluster = 'doc'", sample), csv).unwrap().0
}

fn ids(draw: &Draw) -> Vec<&str> {
    draw.rows.iter().map(|row| row.id.as_str()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..tacit_test_support::property_config() })]

    #[test]
    fn a_sample_has_whole_contexts_within_its_budget_and_a_larger_one_begins_with_it(
        seed in 0u64..1000, size in 1usize..5, judgments in 40usize..200
    ) {
        let csv = table(size * 300, size);
        let small = drawn(seed, &format!("judgments = {judgments}"), &csv);
        prop_assert!((judgments - size + 1..=judgments).contains(&small.judgments()));
        prop_assert_eq!(small.rows.len(), small.contexts() * size);

        let large = drawn(seed, &format!("judgments = {}", judgments + 50), &csv);
        prop_assert!(ids(&large).starts_with(&ids(&small)));
    }

    #[test]
    fn with_strata_every_beginning_has_each_stratums_share(seed in 0u64..1000) {
        let draw = drawn(seed, "judgments = 120\nstrata = 'topic'", &table(500, 1));
        let mut of_law = 0.0;
        for (count, row) in (1..).zip(&draw.table.rows[..draw.rows.len()]) {
            of_law += f64::from(row.cells[3] == "law");
            prop_assert!((of_law - f64::from(count) / 5.0).abs() <= 1.0, "{of_law} of {count}");
        }
    }
}

#[test]
fn a_draw_is_the_same_in_every_release_and_however_the_table_is_sorted() {
    let csv = table(200, 1);
    let draw = drawn(1, "judgments = 20", &csv);
    assert_eq!(ids(&draw)[..4], ["r150", "r71", "r82", "r119"]);

    let (header, rows) = csv.split_once('\n').unwrap();
    let reversed = format!("{header}\n{}", rows.lines().rev().collect::<Vec<_>>().join("\n"));
    assert_eq!(ids(&drawn(1, "judgments = 20", &reversed)), ids(&draw));
}

#[test]
fn a_context_alone_in_its_stratum_is_drawn_as_often_as_any_other() {
    let csv = table(40, 1).replacen("law", "rare", 1);
    let has_it = |seed: &u64| {
        ids(&drawn(*seed, "judgments = 10\nrepeated_share = 0\nstrata = 'topic'", &csv)).contains(&"r0")
    };
    let times = (0..120).filter(has_it).count();
    assert!((18..=42).contains(&times), "{times}");
}

#[test]
fn a_tenth_gets_three_votes_and_the_last_forms_get_none_of_those() {
    let draw = drawn(1, "judgments = 600", &table(2000, 1));
    let votes: Vec<u32> = draw.rows.iter().map(|row| row.votes).collect();
    assert_eq!(BTreeSet::from_iter(votes.clone()), BTreeSet::from([1, 3]));
    assert_eq!(votes[..400].iter().filter(|&&votes| votes == 3).count(), 40);
    assert_eq!(votes[votes.len() - 10..], [1; 10]);
}

#[test]
fn the_population_has_every_models_label_and_no_gold_row() {
    let study = study("", "id = 'id'\ncluster = 'doc'", "width = 0.2\nstrata = 'topic'");
    let (draw, population) = try_draw(&study, &table(900, 3)).unwrap();
    assert_eq!((population.rows(), population.context_count()), (900, 300));
    let judge = &population.models[0].answers;
    assert_eq!([0, 1, 2].map(|row| judge.value(row)), [Some("yes"), Some("no"), None]);
    assert_eq!(population.tags[0].name, "tag_topic");
    // One and a half times the 96 that people alone would need.
    assert_eq!(draw.contexts(), 145);
}

#[test]
fn a_row_without_an_id_keeps_its_number_in_the_whole_table() {
    let study = study("", "", "judgments = 30");
    let (draw, _) = try_draw(&study, &table(300, 1)).unwrap();
    let source = ItemSource::of_table(draw.table.clone(), false);
    let forms = compose(&study.0, &study.1, &[source], Ok).unwrap().forms;
    let subjects = forms.iter().flat_map(|form| form.key.subjects.values());
    let asked = subjects.filter(|it| it.measure == draw.measures[0]).map(|it| it.item.as_str());
    assert_eq!(BTreeSet::from_iter(asked), BTreeSet::from_iter(ids(&draw)));
}

#[test]
fn a_sample_that_could_tell_nothing_is_refused_with_its_remedy() {
    let refusal = |choice: &str, sample: &str| {
        try_draw(&study("", choice, sample), &table(300, 100)).map(drop).unwrap_err().to_string()
    };
    assert!(refusal("cluster = 'doc'", "judgments = 150").contains("`rows_apart`"));
    assert!(refusal("", "width = 10").contains("such as 0.1"));
    assert!(refusal("", "width = 0.1\nstrata = 'topics'").contains("for `strata`, t.csv has no column"));

    let apart = study("", "cluster = 'doc'\nrows_apart = true", "judgments = 150");
    assert_eq!(try_draw(&apart, &table(300, 100)).unwrap().0.judgments(), 150);
}
