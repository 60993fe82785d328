//! What a service that counts its own places, and allows only some checks, asks of forms.

use tacit_forms::definition::{AdaptiveSettings, EntryMethod};

use super::*;
use crate::studies::results::observing;

fn on_connect(quota: Option<u32>, adaptive: Option<AdaptiveSettings>) -> Cohort {
    let completion_code = Some("DONE".to_owned());
    Cohort { entry: EntryMethod::Connect, quota, adaptive, completion_code, ..Cohort::named("main") }
}

impl StudyFixture {
    async fn form_of(&self, token: &str) -> tacit_base::id::FormId {
        answering::open(&self.store, token).await.unwrap().sitting.form
    }

    /// Lets people in until one is refused, a second apart. All but the one called `idle` then save a page.
    async fn fill_all_but(&mut self, most: usize, idle: usize) -> Vec<String> {
        let mut tokens = Vec::new();
        while tokens.len() < most
            && let Ok(token) = self.enter("main", &format!("first-{:04}", tokens.len())).await
        {
            tokens.push(token);
        }
        self.wait(1);
        for (_, token) in tokens.iter().enumerate().filter(|(number, _)| *number != idle) {
            self.answer(token, 1, carefully).await;
        }
        tokens
    }
}

#[tokio::test]
async fn a_replacement_gets_the_form_of_whoever_has_gone_quiet() {
    let mut field = StudyFixture::new(vec![on_connect(Some(5), None)]).await;
    let tokens = field.fill_all_but(5, 3).await;
    let replacement = field.enter("main", "replacement").await.unwrap();
    assert_eq!(field.form_of(&replacement).await, field.form_of(&tokens[3]).await);
}

#[tokio::test]
async fn where_all_votes_are_awaited_a_replacement_takes_over_a_form_and_a_mere_extra_does_not() {
    let mut field = StudyFixture::new(vec![on_connect(None, Some(AdaptiveSettings::default()))]).await;
    let tokens = field.fill_all_but(usize::MAX, 3).await;
    field.wait(3);
    assert_eq!(field.enter("main", "one-extra").await, Err(EntryRefusal::Awaited));

    field.wait(1);
    let replacement = field.enter("main", "after-a-silence").await.unwrap();
    assert_eq!(field.form_of(&replacement).await, field.form_of(&tokens[3]).await);
    assert_eq!(field.enter("main", "one-extra").await, Err(EntryRefusal::Awaited));

    // With all its places held, the service would send nobody unless one was given up.
    field.draft.definition.cohorts[0].quota = Some(tokens.len() as u32);
    field.publish().await;
    let another = field.enter("main", "places-look-full").await.unwrap();
    assert_ne!(field.form_of(&another).await, field.form_of(&replacement).await);
}

#[tokio::test]
async fn every_form_has_its_instructed_checks_among_its_pages_be_it_fixed_or_drawn() {
    let adaptive = AdaptiveSettings { items_per_form: Some(60), ..AdaptiveSettings::default() };
    let drawn = Cohort { adaptive: Some(adaptive), ..Cohort::named("drawn") };
    let mut field = StudyFixture::new(vec![Cohort::named("main"), drawn]).await;
    field.finish(&field.enter("main", "").await.unwrap(), carefully).await;
    field.draft.definition.instructed_checks = Some(2);
    field.publish().await;

    for cohort in ["main", "drawn"] {
        let token = field.enter(cohort, "").await.unwrap();
        let published = answering::open(&field.store, &token).await.unwrap().form;
        let checks = published.form.pages.iter().enumerate().filter_map(|(number, page)| {
            let subject = &published.key.subjects[&page.blocks.first()?.questions[0].id];
            subject
                .is_instructed_check()
                .then(|| (number, subject.expected.clone().unwrap(), &page.blocks[0].prompt))
        });
        let [first, second] = &checks.collect::<Vec<_>>()[..] else { panic!("{cohort} has not two checks") };
        assert!(
            first.0 > 0 && first.0 + 1 < second.0 && first.1 != second.1,
            "{cohort}: {first:?} {second:?}"
        );
        assert!(first.2.ends_with(&format!("Please choose {}.", first.1)));
        field.finish(&token, carefully).await;
    }

    // Adding them set no earlier answer aside.
    let observed = observing::observe(&field.store, &field.study().await, &[]).await.unwrap();
    assert!(observed.raters.len() == 3 && observed.raters.iter().all(|rater| rater.standing.is_included()));
}
