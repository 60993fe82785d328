use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use proptest::prelude::*;
use tacit_base::id::FormId;
use tacit_base::seeded::Seeded;
use tacit_items::extraction::Run;
use tacit_test_support::property_config;

use super::tally::ItemRole;
use super::*;
use crate::compose::{ComposedForm, compose};
use crate::definition::Definition;
use crate::form::template::Template;
use crate::form::{Block, Form, FormKey, Input, Originals, QuestionSubject, Spliced};
use crate::plan::AnalysisPlan;

/// The example run on the built-in form, which has grids, follow-ups, a checklist and sections that close.
static PUBLISHED: LazyLock<Vec<ComposedForm>> = LazyLock::new(|| {
    let run: Run =
        serde_json::from_str(&tacit_test_support::repository_file("examples", "example-a.json")).unwrap();
    let text =
        "format = 1\nname = 's'\ntitle = 'T'\nconsent = 'C'\nruns = ['example-a']\ncontexts_per_form = 3";
    let template =
        Template::parse("iie.toml", include_str!("../../../../forms/iie.toml"), &BTreeMap::new(), None)
            .unwrap();
    compose(&Definition::parse("s.toml", text).unwrap(), &template, &[run.into()], Ok).unwrap().forms
});

fn originals() -> Originals<'static> {
    (1..)
        .map(FormId)
        .zip(PUBLISHED.iter())
        .map(|(id, published)| (id, (&published.form, &published.key)))
        .collect()
}

fn items() -> Vec<ItemTally> {
    let plan = AnalysisPlan::parse("iie.toml", include_str!("../../../../analysis/iie.toml")).unwrap();
    let mut items = ItemTally::all(&originals(), &plan);
    items.retain(|item| item.role != ItemRole::Check);
    items
}

fn drawn(waiting: &[ItemTally], length: FormLength) -> Spliced {
    let waiting: Vec<_> = waiting.iter().map(|item| (0, item.clone())).collect();
    let (selection, _) = draw(&waiting, &originals(), length, &mut Seeded::new(1, "test")).unwrap();
    selection.splice(&originals()).unwrap()
}

fn of_any_time(items: usize) -> FormLength {
    FormLength { items, seconds: f64::INFINITY }
}

fn asked(form: &Form, key: &FormKey) -> HashSet<ItemKey> {
    rounds::items(form, key).map(|(_, subject)| ItemKey::from_subject(subject)).collect()
}

fn subjects<'a>(block: &'a Block, key: &'a FormKey) -> impl Iterator<Item = &'a QuestionSubject> {
    block.questions.iter().map(|question| &key.subjects[&question.id])
}

#[test]
fn drawing_all_of_a_form_gives_that_form() {
    let ComposedForm { form, key, .. } = &PUBLISHED[1];
    let own: Vec<_> = items().into_iter().filter(|item| item.forms == [FormId(2)]).collect();
    let spliced = drawn(&own, FormLength::estimate(form, key, None).unwrap());
    assert_eq!((&spliced.form, &spliced.key), (form, key));
}

#[test]
fn a_section_that_is_left_out_still_closes_those_before_it() {
    let measures: BTreeMap<ItemKey, &str> = (PUBLISHED.iter().flat_map(|it| it.key.subjects.values()))
        .map(|subject| (ItemKey::from_subject(subject), subject.measure.as_str()))
        .collect();
    let mut waiting = items();
    waiting.retain(|item| ["discard", "timing"].contains(&measures[&item.key]));
    let Spliced { form, key, .. } = drawn(&waiting, of_any_time(100));
    let section_of = |measure: &str| {
        let asks = |block: &Block| subjects(block, &key).any(|subject| subject.measure == measure);
        form.pages.iter().find(|page| page.blocks.iter().any(asks)).map(|page| &form.sections[page.section])
    };
    assert!(section_of("event_state").is_none());
    assert!(section_of("discard").unwrap().closes);
    assert_eq!(key.subjects.values().filter(|subject| subject.measure == "classification").count(), 2);
}

#[test]
fn items_that_are_spread_over_many_texts_make_no_longer_a_sitting() {
    let mut waiting = items();
    waiting.retain(|item| item.place % 3 == 0);
    let length = FormLength::estimate(&PUBLISHED[0].form, &PUBLISHED[0].key, Some(40)).unwrap();
    let seconds = |length| drawn(&waiting, length).form.estimated_seconds(&[]);
    assert!(seconds(of_any_time(40)) > 1.25 * length.seconds);
    assert!((0.75 * length.seconds..=1.25 * length.seconds).contains(&seconds(length)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..property_config() })]

    #[test]
    fn any_drawn_form_is_sound(seed: u64, open in 1usize..120, length in 1usize..60) {
        let waiting = Seeded::new(seed, "open").sample(items(), open);
        let Spliced { form, key, origins } = drawn(&waiting, of_any_time(length));
        let asked = asked(&form, &key);
        prop_assert!(waiting.iter().filter(|item| asked.contains(&item.key)).count() >= length.min(waiting.len()));
        prop_assert!(key.subjects.values().any(QuestionSubject::is_check));

        let titles: Vec<_> = form.sections.iter().map(|section| &section.title).collect();
        let mut in_template = PUBLISHED[0].form.sections.iter().map(|section| &section.title);
        prop_assert!(titles.iter().all(|&title| in_template.any(|other| other == title)), "{titles:?}");

        let (originals, mut earlier) = (originals(), HashSet::new());
        for page in &form.pages {
            for block in &page.blocks {
                prop_assert!(block.condition.iter().all(|condition| earlier.contains(&condition.question)));
                let Some(first) = block.questions.first() else { continue };
                let (home, id) = &origins[&first.id];
                let (home, home_key) = originals[home];
                let mut blocks = home.pages.iter().flat_map(|page| &page.blocks);
                let whole = blocks.find(|block| block.questions.iter().any(|it| it.id == *id)).unwrap();
                let checks = |block, key| subjects(block, key).filter(|subject| subject.is_check()).count();
                prop_assert_eq!(checks(block, &key), checks(whole, home_key));
                prop_assert!(checks(block, &key) < block.questions.len());
                if matches!(block.input, Input::Checklist { .. }) {
                    prop_assert_eq!(block.questions.len(), whole.questions.len());
                }
                for context in subjects(block, &key).filter_map(|subject| key.context_of(subject)) {
                    prop_assert_eq!(page.context.as_ref(), Some(&context.text));
                }
            }
            earlier.extend(page.blocks.iter().flat_map(|block| &block.questions).map(|it| it.id.clone()));
        }

        // Whatever is asked brings its follow-ups.
        let kept: HashSet<_> = origins.values().map(|(form, id)| (*form, id)).collect();
        for (&id, (home, _)) in &originals {
            for block in home.pages.iter().flat_map(|page| &page.blocks) {
                let is_due = block.condition.iter().any(|condition| kept.contains(&(id, &condition.question)));
                prop_assert!(!is_due || block.questions.iter().all(|it| kept.contains(&(id, &it.id))));
            }
        }
    }
}
