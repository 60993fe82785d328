use tacit_base::id::SittingId;
use tacit_forms::definition::{Cohort, CohortKind, Draft};
use tacit_forms::form::{Answers, Route};
use tacit_store::studies::forms::PublishedForm;

use super::*;
use crate::studies::design::editing::DraftChange;
use crate::studies::design::{catalogue, editing};
use crate::studies::fieldwork::simulation;
use crate::studies::fieldwork::simulation::SimulatedCrowd;

type ExportFn = fn(&PublishedForm, &[Answers]) -> Vec<u8>;

/// Simulated answers, written in a tool's layout and imported, give the export that they gave before.
async fn check(layout: ExportFn) {
    let lab = ImportFixture::new().await;
    let simulated = Cohort { kind: CohortKind::Simulated, demographics: true, ..Cohort::named("simulated") };
    let add_cohort = |draft: &mut Draft| {
        draft.definition.cohorts.push(simulated);
        Ok(())
    };
    let study = catalogue::named(&lab.store, STUDY).await.unwrap();
    let edit = editing::edit(&lab.store, Actor::CommandLine, &study, DraftChange::Draft, add_cohort, now());
    let study = edit.await.unwrap().id;
    simulation::fill(&lab.store, study, "simulated", 40, &SimulatedCrowd::usual(1), now()).await.unwrap();
    let mut db = lab.store.read().await.unwrap();
    let cohort = db.cohort_named(study, "simulated").await.unwrap().id;
    let id = db.forms(study).await.unwrap().iter().find(|form| form.name == FORM).unwrap().id;
    let form = db.form(id).await.unwrap();
    let mut people = Vec::new();
    for (sitting, sheet) in db.sheets_after(cohort, SittingId(0)).await.unwrap() {
        let route = Route::new(&form.form, &sheet, &sitting.extras);
        let given =
            route.answers().filter_map(|(_, id, answer)| Some((id.to_owned(), answer.given()?.to_owned())));
        people.extend((sitting.form == id && sitting.finished_at.is_some()).then(|| given.collect()));
    }
    drop(db);

    let file = layout(&form, &people);
    let report = lab.try_import("class", None, &file, "").await.unwrap();
    assert_eq!((report.form.as_str(), &report.problems, report.left_out.len()), (FORM, &vec![], 0));
    assert!(report.responses.new >= 4);
    let columns = ["form", "standing", "measure", "item", "status", "answer"];
    let mut expected = lab.export("simulated", true, &columns).await;
    expected.retain(|row| row.starts_with(FORM) && !row.contains(" unfinished "));
    assert_eq!(lab.export("class", true, &columns).await, expected);

    let again = lab.try_import("another", None, &file, &report.map).await.unwrap();
    assert_eq!((again.responses.new, again.responses.known, again.new_cohort), (0, people.len(), false));
    assert_eq!(again.map, report.map);
}

#[tokio::test]
async fn answers_survive_microsoft_forms() {
    check(layouts::microsoft).await;
}

#[tokio::test]
async fn answers_survive_google_forms() {
    check(layouts::google).await;
}

#[tokio::test]
async fn answers_survive_qualtrics() {
    check(layouts::qualtrics).await;
}

#[tokio::test]
async fn answers_survive_mechanical_turk() {
    check(layouts::mturk).await;
}
