mod comparisons;

use std::collections::BTreeMap;

use proptest::prelude::*;
use tacit_base::id::FormId;
use tacit_files::tabular;

use super::*;
use crate::compose::{Composition, ItemSource, compose};
use crate::form::IN_PRACTICE;
use crate::form::template::Template;

const WORDS: [&str; 12] = [
    "harbour", "lantern", "meadow", "quartz", "violin", "thicket", "saffron", "glacier", "whisper",
    "compass", "orchard", "jukebox",
];

/// One version of a study of a table.
#[derive(Clone, Debug)]
struct TableVersion {
    form: &'static str,
    question: &'static str,
    labels: Vec<&'static str>,
    /// Made in the built-in form's text.
    edits: Vec<(&'static str, &'static str)>,
    has_ids: bool,
    drop: Vec<&'static str>,
    /// Id, text and gold answer.
    rows: Vec<(String, String, &'static str)>,
}

struct Traced {
    lineage: Lineage,
    /// The first version's forms, whose ids are their places.
    first: Composition,
}

fn table() -> TableVersion {
    let rows = (1..).zip(WORDS).map(|(id, word)| (format!("{id}"), format!("{word}, {word} and {word}"), ""));
    TableVersion {
        form: "choice",
        question: "How good?",
        labels: vec!["good", "bad"],
        edits: Vec::new(),
        has_ids: true,
        drop: Vec::new(),
        rows: rows.collect(),
    }
}

impl TableVersion {
    fn with_gold(mut self, answer: &'static str) -> Self {
        self.rows.push(("g".to_owned(), "Plainly the best".to_owned(), answer));
        self
    }

    fn publish(&self) -> (Definition, Composition) {
        let Self { form, question, labels, drop, .. } = self;
        let id = if self.has_ids { "id" } else { "" };
        let study = format!(
            "format = 1\nname = 's'\ntitle = 'T'\nconsent = 'C'\ndrop = {drop:?}\n[table]\nfile = 't.csv'\n\
             question = '{question}'\nlabels = {labels:?}\ntext = 'text'\nid = '{id}'\ngold = 'gold'"
        );
        let rows = self.rows.iter().map(|(id, text, gold)| format!("{id},\"{text}\",{gold}\n"));
        let csv = format!("id,text,gold\n{}", rows.collect::<String>());
        let text = tacit_test_support::repository_file("forms", &format!("{form}.toml"));
        let text = self.edits.iter().fold(text, |text, (old, new)| {
            assert!(text.contains(old), "{text}");
            text.replace(old, new)
        });
        publish(&study, &text, &csv)
    }
}

fn publish(study: &str, form: &str, csv: &str) -> (Definition, Composition) {
    let definition = Definition::parse("s.toml", study).unwrap();
    let source = ItemSource::of_table(
        tabular::items::read("t.csv", csv.as_bytes(), Default::default()).unwrap().value,
        false,
    );
    let wording = BTreeMap::from([("step".to_owned(), "{number} {count}".to_owned())]);
    let template = Template::parse("form.toml", form, &wording, definition.table.as_ref()).unwrap();
    let composition = compose(&definition, &template, &[source], Ok).unwrap();
    (definition, composition)
}

/// `decision` is made about every change that takes one.
fn trace(tables: &[TableVersion], decision: Option<ChangeDecision>) -> Traced {
    trace_published(tables.iter().map(TableVersion::publish).collect(), decision)
}

fn trace_published(
    mut published: Vec<(Definition, Composition)>,
    decision: Option<ChangeDecision>,
) -> Traced {
    let mut ids = 0..;
    let mut versions = Vec::new();
    for (number, (definition, composition)) in (1..).zip(&published) {
        let forms =
            composition.forms.iter().map(|it| (FormId(ids.next().unwrap()), (&it.form, &it.key))).collect();
        versions.push(PublishedVersion { number, definition, forms });
    }
    let changes = Lineage::trace(&versions, &ChangeDecisions::new()).changes;
    let decisions = changes.into_iter().filter_map(|change| Some((change.id, decision?.into()))).collect();
    let lineage = Lineage::trace(&versions, &decisions);
    Traced { lineage, first: published.remove(0).1 }
}

impl Traced {
    fn questions(&self) -> impl Iterator<Item = (&QuestionSubject, QuestionMeaning<'_>)> {
        (0..).zip(&self.first.forms).flat_map(move |(form, composed)| {
            let subjects = composed
                .key
                .subjects
                .iter()
                .filter(|(_, it)| !it.is_check() && !it.measure.ends_with(IN_PRACTICE));
            subjects.map(move |(id, subject)| (subject, self.lineage.meaning(FormId(form), id).unwrap()))
        })
    }

    /// How many of the first version's items count for one that is still asked, count apart, and do not count.
    fn fates(&self) -> [usize; 3] {
        let fate = |meaning: QuestionMeaning| {
            if meaning.is_counted() { usize::from(!meaning.item.is_current) } else { 2 }
        };
        [0, 1, 2].map(|wanted| self.questions().filter(|&(_, meaning)| fate(meaning) == wanted).count())
    }

    fn code(&self, given: &'static str) -> String {
        self.questions().next().unwrap().1.code(given).into_owned()
    }

    fn kinds(&self) -> Vec<ChangeKind> {
        self.lineage.changes.iter().map(|change| change.kind).collect()
    }

    fn asks(&self) -> bool {
        self.lineage.changes.iter().any(|change| change.awaits_decision)
    }

    fn corrected(&self) -> Vec<Option<String>> {
        self.lineage.corrected_checks(&self.first.forms[0].key, |id| (FormId(0), id)).into_values().collect()
    }
}

#[test]
fn labels_in_capitals_or_another_order_are_the_same_labels() {
    let traced = trace(
        &[table(), TableVersion { labels: vec!["Bad", "Good"], question: "how good", ..table() }],
        None,
    );
    assert_eq!((traced.fates(), traced.asks()), ([12, 0, 0], false));
    assert_eq!([traced.code("good"), traced.code("bad")], ["Good", "Bad"]);
    assert_eq!(traced.lineage.scales["label"], ["Bad", "Good"]);
}

#[test]
fn codes_that_trade_meanings_are_read_by_what_was_shown() {
    let coded = |labels| TableVersion { labels, ..table() };
    let traced = trace(&[coded(vec!["1 = good", "2 = bad"]), coded(vec!["1 = bad", "2 = good"])], None);
    assert_eq!([traced.code("1"), traced.code("2")], ["2", "1"]);
    assert!(!traced.asks());
}

#[test]
fn other_words_are_pooled_only_on_the_organisers_word() {
    let rewordings = [
        TableVersion { question: "How rude?", ..table() },
        TableVersion { labels: vec!["good", "poor"], ..table() },
    ];
    for reworded in rewordings {
        let versions = [table(), reworded];
        let undecided = trace(&versions, None);
        assert_eq!((undecided.fates(), undecided.asks()), ([0, 0, 12], true));
        assert_eq!(trace(&versions, Some(ChangeDecision::SetAside)).fates(), [0, 0, 12]);

        let kept = trace(&versions, Some(ChangeDecision::Keep));
        assert_eq!((kept.fates(), kept.code("bad")), ([12, 0, 0], versions[1].labels[1].to_owned()));
    }
}

#[test]
fn what_is_put_back_brings_its_answers_back() {
    let mut shorter = table();
    shorter.rows.remove(3);
    for detour in [
        TableVersion { question: "How rude?", ..table() },
        TableVersion { drop: vec!["4"], ..table() },
        shorter,
    ] {
        assert!(trace(&[table(), detour.clone()], None).fates()[2] > 0);
        assert_eq!(trace(&[table(), detour, table()], None).fates(), [12, 0, 0]);
    }
}

#[test]
fn a_mended_text_is_asked_about_with_ids_and_without() {
    for has_ids in [true, false] {
        let (first, mut second) = (TableVersion { has_ids, ..table() }, TableVersion { has_ids, ..table() });
        second.rows[5].1 += "!";
        second.rows.remove(0);
        let undecided = trace(&[first.clone(), second.clone()], None);
        assert!(undecided.asks());
        assert!(undecided.kinds().contains(&ChangeKind::TextEdited));
        assert_eq!(undecided.fates(), [10, 0, 2]);
        assert_eq!(trace(&[first, second], Some(ChangeDecision::Keep)).fates(), [11, 1, 0]);
    }
}

#[test]
fn a_new_table_that_uses_the_ids_again_takes_over_no_answer() {
    let mut other = table();
    other.rows.iter_mut().for_each(|(id, text, _)| *text = format!("Remark number {id}"));
    let traced = trace(&[table(), other], None);
    assert_eq!((traced.kinds(), traced.fates()), (vec![ChangeKind::TableReplaced], [0, 12, 0]));
    assert!(
        traced.questions().all(|(asked, meaning)| meaning.item.subject.item == format!("{}@v1", asked.item))
    );
}

#[test]
fn a_check_follows_its_gold_answer() {
    let wrong = table().with_gold("bad");
    assert_eq!(
        trace(&[wrong.clone(), table().with_gold("good")], None).corrected(),
        [Some("good".to_owned())]
    );
    assert_eq!(trace(&[wrong.clone(), table().with_gold("")], None).corrected(), [None]);
    assert_eq!(
        trace(&[wrong.clone(), TableVersion { drop: vec!["g"], ..wrong.clone() }], None).corrected(),
        [None]
    );

    let respelled = TableVersion { labels: vec!["Good", "Bad"], ..wrong.clone() };
    assert_eq!(trace(&[wrong.clone(), respelled], None).corrected(), []);
    assert_eq!(trace(&[wrong.clone(), table()], Some(ChangeDecision::Keep)).corrected(), []);
    assert_eq!(trace(&[wrong, table()], Some(ChangeDecision::SetAside)).corrected(), [None]);
}

#[test]
fn a_choice_that_becomes_a_scale_is_still_one_question() {
    let rated = |form| TableVersion { form, labels: vec!["1", "2", "3"], ..table() };
    let traced = trace(&[rated("choice"), rated("scale")], Some(ChangeDecision::Keep));
    assert_eq!(traced.fates(), [12, 0, 0]);
    assert_eq!(traced.lineage.scales.keys().filter(|measure| !measure.ends_with(IN_PRACTICE)).count(), 1);
}

#[test]
fn a_shifted_scale_is_read_by_its_steps() {
    let rated = |labels| TableVersion { form: "scale", labels, ..table() };
    let shifts = [
        (["0", "1", "2"], ["1", "2", "3"]),
        (["0 = no", "1 = so-so", "2 = yes"], ["3 = no", "2 = so-so", "1 = yes"]),
    ];
    for ((before, after), read) in shifts.into_iter().zip([["1", "2", "3"], ["3", "2", "1"]]) {
        let traced = trace(&[rated(before.to_vec()), rated(after.to_vec())], Some(ChangeDecision::Keep));
        assert_eq!(["0", "1", "2"].map(|code| traced.code(code)), read);
    }
}

#[test]
fn labels_that_could_each_be_several_are_not_guessed() {
    for (labels, unclear) in [
        (vec!["poor", "fine"], vec!["good", "bad"]),
        (vec!["good", "poor", "unsure"], vec!["bad"]),
        (vec!["good", "bad", "unsure"], vec![]),
    ] {
        let traced = trace(&[table(), TableVersion { labels, ..table() }], None);
        assert_eq!(traced.lineage.changes[0].unclear, unclear);
    }
}

#[test]
fn a_title_a_note_or_a_heading_is_part_of_the_question() {
    const BLOCK: &str = "[[section.block]]\n";
    let noted = |note| TableVersion { edits: vec![(BLOCK, note)], ..table() };
    let mut long = table();
    long.rows.iter_mut().for_each(|(_, text, _)| *text = text.repeat(40));
    let headed =
        |heading| TableVersion { edits: vec![("\"{column}\", field = \"{text}\"", heading)], ..long.clone() };
    for versions in [
        [table(), TableVersion { edits: vec![("title = \"", "title = \"Is it rude? ")], ..table() }],
        [
            noted("[[section.block]]\ninput = 'note'\nprompt = 'Polite?'\n[[section.block]]\n"),
            noted("[[section.block]]\ninput = 'note'\nprompt = 'Rude?'\n[[section.block]]\n"),
        ],
        [headed("'Premise', field = '{text}'"), headed("'Hypothesis', field = '{text}'")],
    ] {
        assert!(trace(&versions, None).asks());
        assert_eq!(trace(&versions, Some(ChangeDecision::SetAside)).fates(), [0, 0, 12]);
    }

    // One long row takes every row out of the grid, and gives them headings.
    let mut longer = table();
    longer.rows.push(("13".to_owned(), "Long. ".repeat(200), ""));
    assert_eq!(trace(&[table(), longer], None).kinds(), []);
}

#[test]
fn indentation_is_part_of_a_text_and_spare_spaces_are_not() {
    let with = |text: &str| {
        let mut table = table();
        table.rows[0].1 = text.to_owned();
        table
    };
    let code = with("for x in xs:\n  s += x\nreturn s");
    assert!(trace(&[code.clone(), with("for x in xs:\n  s += x\n  return s")], None).asks());
    assert_eq!(trace(&[code, with("for x in  xs: \r\n  s += x\r\nreturn s")], None).kinds(), []);
}

#[test]
fn a_row_that_comes_back_mended_is_asked_about() {
    let mut mended = table();
    mended.rows[3].1 += "!";
    let versions = [table(), TableVersion { drop: vec!["4"], ..table() }, mended];
    assert!(trace(&versions, None).asks());
    assert_eq!(trace(&versions, Some(ChangeDecision::Keep)).fates(), [12, 0, 0]);
    assert_eq!(trace(&versions, Some(ChangeDecision::SetAside)).fates(), [11, 0, 1]);
}

#[test]
fn a_question_that_is_no_longer_asked_is_listed_and_can_be_set_aside() {
    let other = TableVersion {
        question: "How rude?",
        edits: vec![("measure = \"label\"", "measure = 'tone'")],
        ..table()
    };
    let undecided = trace(&[table(), other.clone()], None);
    assert_eq!((undecided.kinds(), undecided.fates()), (vec![ChangeKind::QuestionRemoved], [0, 12, 0]));
    assert_eq!(trace(&[table(), other.clone()], Some(ChangeDecision::SetAside)).fates(), [0, 0, 12]);
    assert_eq!(trace(&[table(), other, table()], Some(ChangeDecision::SetAside)).fates(), [12, 0, 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..tacit_test_support::property_config() })]

    /// Rows are shuffled, deleted and given each other's ids, in several versions.
    #[test]
    fn an_answer_never_counts_for_another_text(
        later in prop::collection::vec((Just(Vec::from_iter(0..12usize)).prop_shuffle(), 1..=12usize, any::<bool>()), 1..4),
        has_ids: bool,
    ) {
        let mut versions = vec![TableVersion { has_ids, ..table() }];
        for (order, kept, has_ids) in later {
            let rows = (1..).zip(&order[..kept]).map(|(id, &row)| (format!("{id}"), table().rows[row].1.clone(), ""));
            versions.push(TableVersion { has_ids, rows: rows.collect(), ..table() });
        }
        let (traced, last) = (trace(&versions, None), &versions[versions.len() - 1]);
        for (asked, meaning) in traced.questions() {
            prop_assert_eq!(&meaning.item.subject.text, &asked.text);
            let is_still_asked = last.rows.iter().any(|(_, text, _)| *text == asked.text);
            prop_assert_eq!(meaning.item.is_current && meaning.is_counted(), is_still_asked);
        }
        let names: std::collections::HashSet<_> = traced.lineage.items.iter().map(|it| &it.subject.item).collect();
        prop_assert_eq!(names.len(), traced.lineage.items.len());
    }
}
