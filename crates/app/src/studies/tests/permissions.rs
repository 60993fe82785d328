//! A use case checks its actor itself, whichever front end calls it.

use tacit_base::error::{ErrorKind, Result};
use tacit_files::tabular::ratings::RatingsOptions;
use tacit_files::tabular::write::TableFormat;
use tacit_files::tabular::{Dialect, InputFile};
use tacit_files::{survey, tabular};
use tacit_forms::definition::{CohortKind, EntryMethod, StudyState};
use tacit_store::fieldwork::screenings::ScreeningVerdict;

use super::*;
use crate::accounts::credentials::{AccountName, Email, NewAccount, Password};
use crate::accounts::{Account, Rank, Role, people};
use crate::studies::design::editing::DraftChange;
use crate::studies::design::{editing, uploads};
use crate::studies::erasure::{deleting, erasing};
use crate::studies::fieldwork::payments::{bonuses, submissions};
use crate::studies::fieldwork::simulation::SimulatedCrowd;
use crate::studies::fieldwork::{cohorts, invitations, payments, simulation};
use crate::studies::importing::SurveyImportRequest;
use crate::studies::importing::ratings::RatingsImportRequest;
use crate::studies::participants::review::ReviewDecision;
use crate::studies::participants::{inspection, review, screening, sittings};
use crate::studies::results::export::{Delivery, ExportOptions};
use crate::studies::results::reporting::ReportRequest;
use crate::studies::results::{downloads, export, reporting};
use crate::studies::versions::change_impact::ChangeChoices;
use crate::studies::versions::{change_impact, publishing};

const RATINGS: InputFile<'static> =
    InputFile { name: "r.csv", bytes: b"item,rater,label\n1,Ana,wrong\n1,Bo,wrong\n" };

/// Each call as it is written, with the kind of its error.
type Outcomes = Vec<(&'static str, Option<ErrorKind>)>;

macro_rules! outcomes {
    ($($call:expr),+ $(,)?) => { vec![$((stringify!($call), error_kind(Box::pin($call).await))),+] };
}

fn error_kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[tokio::test]
async fn an_actor_whose_role_is_too_low_is_refused_and_nothing_is_written() {
    let invited = Cohort { entry: EntryMethod::Invitation, ..Cohort::named("invited") };
    let simulated = Cohort { kind: CohortKind::Simulated, ..Cohort::named("made-up") };
    let field = StudyFixture::new(vec![Cohort::named("main"), invited, simulated]).await;
    let who = field.finish(&field.enter("main", "").await.unwrap(), carefully).await;
    // An open study could not be purged or deleted by anyone.
    field.set_state(StudyState::Closed, UnderWay::AreCutOff).await;

    let outsider = guest(&field, "outsider", None).await;
    let analyst = guest(&field, "analyst", Some(Role::Analyst)).await;
    let organiser = guest(&field, "organiser", Some(Role::Organiser)).await;
    let before = stored(&field).await;

    for (outcomes, expected) in [
        (for_analysts(&field, Actor::Account(&outsider), &who).await, ErrorKind::NotFound),
        (for_organisers(&field, Actor::Account(&analyst), &who).await, ErrorKind::Forbidden),
        (for_owners(&field, Actor::Account(&organiser)).await, ErrorKind::Forbidden),
        (for_researchers(&field, Actor::Account(&organiser)).await, ErrorKind::Forbidden),
    ] {
        for (call, kind) in outcomes {
            assert_eq!(kind, Some(expected), "{call}");
        }
    }
    assert_eq!(stored(&field).await, before);
}

async fn for_analysts(field: &StudyFixture, actor: Actor<'_>, who: &str) -> Outcomes {
    let StudyFixture { ref store, now, .. } = *field;
    let study = &field.study().await;
    let text = screening::list(store, study.id).await.unwrap().pop().map_or_else(String::new, |text| text.id);
    let verdicts = [(text, ScreeningVerdict::Withhold)];
    outcomes![
        reporting::report(store, actor, study, &ReportRequest::default(), now),
        export::answers(store, actor, study, &ExportOptions::default(), Vec::new(), Delivery::Streamed, now),
        export::release(store, actor, study, &[], TableFormat::Csv, now),
        export::rule_base(store, actor, study, &[], now),
        downloads::record(store, actor, Some("field"), "field.toml", now),
        appendix::of_study(store, actor, study, false, now),
        sittings::list(store, actor, study, &[], now),
        sittings::show(store, actor, study, who, now),
        screening::listing(store, actor, study, true, now),
        screening::decide(store, actor, study, &verdicts, &[], now),
    ]
}

async fn for_organisers(field: &StudyFixture, actor: Actor<'_>, who: &str) -> Outcomes {
    let StudyFixture { ref store, now, .. } = *field;
    let study = &field.study().await;
    let choices = &ChangeChoices::default();
    let mut edited = study.draft.clone();
    edited.definition.consent += " More.";
    let mut prepared =
        publishing::prepare(store, edited.clone(), Some(study.clone()), choices).await.unwrap();

    let people = InputFile { name: "ids.txt", bytes: b"ana@example.org\n" };
    let options = &RatingsOptions::default();
    let ratings = &tabular::ratings::read(&[RATINGS], options).unwrap().value;
    let ratings = RatingsImportRequest { study: "field", cohort: "new", ratings, options, confirmed: true };
    let survey =
        &survey::read("responses", b"Timestamp,Q\n2025/03/20 10:00:30 AM GMT+1,Wrong\n", None).unwrap().value;
    let responses = SurveyImportRequest {
        study: "field",
        cohort: "new",
        survey,
        form: None,
        corrections: None,
        numbers: None,
        allow_gaps: true,
        confirmed: true,
    };

    outcomes![
        editing::put(store, actor, study, DraftChange::Wording, edited, now),
        prepared.publish(store, actor, None, now),
        closing::set_state(store, actor, "field", (StudyState::Open, UnderWay::MayFinish), now),
        change_impact::decide(store, actor, study, choices, now),
        cohorts::list(store, actor, study),
        cohorts::add(store, actor, study, &Cohort::named("new"), now),
        cohorts::change(store, actor, study, "main", |_| Ok(()), now),
        cohorts::remove(store, actor, study, "invited", now),
        invitations::invite(store, actor, study, "invited", people, now),
        invitations::links(store, actor, study, "invited", str::to_owned, now),
        payments::download(store, actor, study, "main", PaymentList::All, now),
        submissions::import(store, actor, study, "main", people, now),
        bonuses::record_round(store, actor, study, "main", now),
        bonuses::cancel_round(store, actor, study, ("main", 1), now),
        simulation::cohort_for(store, actor, study, Some("main")),
        simulation::rehearse(store, actor, study, "made-up", 1, &SimulatedCrowd::usual(1), now),
        simulation::clear(store, actor, study, "made-up", now),
        uploads::upload_items(store, actor, Some(study), RATINGS, Dialect::default(), now),
        uploads::upload_ratings(store, actor, study, RATINGS, Dialect::default(), now),
        importing::ratings::import(store, actor, &ratings, now),
        importing::import(store, actor, &responses, now),
        sittings::look_up(store, actor, study, who, now),
        review::decide(store, actor, study, who, vec![ReviewDecision::Approve(Some(false))], now),
        review::revise(store, actor, study, who, &[], now),
        erasing::person(store, actor, study, who),
        erasing::erase(store, actor, study, who, now),
    ]
}

async fn for_owners(field: &StudyFixture, actor: Actor<'_>) -> Outcomes {
    let StudyFixture { ref store, now, .. } = *field;
    let study = &field.study().await;
    outcomes![
        erasing::held_ids(store, actor, study, now),
        erasing::purge_ids(store, actor, study, now),
        deleting::preview(store, actor, study, now),
        deleting::delete(store, actor, study, now),
    ]
}

async fn for_researchers(field: &StudyFixture, actor: Actor<'_>) -> Outcomes {
    let StudyFixture { ref store, now, .. } = *field;
    let study = &field.study().await;
    let mut new = study.draft.clone();
    new.definition.name = "new".to_owned();
    let mut prepared =
        publishing::prepare(store, new.clone(), None, &ChangeChoices::default()).await.unwrap();
    let mut with_other_runs = study.draft.clone();
    with_other_runs.definition.runs.push("example-b".to_owned());

    outcomes![
        editing::create(store, actor, &new, None, now),
        editing::duplicate(store, actor, study, "copy", now),
        editing::put(store, actor, study, DraftChange::Design, with_other_runs, now),
        prepared.publish(store, actor, None, now),
        uploads::upload_items(store, actor, None, RATINGS, Dialect::default(), now),
    ]
}

async fn guest(field: &StudyFixture, name: &str, role: Option<Role>) -> Account {
    let new = NewAccount {
        email: Email::parse(&format!("{name}@example.org")).unwrap(),
        name: AccountName::parse(name).unwrap(),
        password: Password::parse("four plain words here").unwrap(),
    };
    let account = people::add(&field.store, Actor::CommandLine, &new, Rank::Guest, field.now).await.unwrap();
    let study = field.study().await;

    let mut db = field.store.write().await.unwrap();
    // The first account is made an administrator, whatever was asked.
    db.set_rank(account.id, Rank::Guest).await.unwrap();
    db.set_role(study.id, account.id, role).await.unwrap();
    db.commit().await.unwrap();
    Account { rank: Rank::Guest, ..account }
}

/// All that the refused calls would have changed.
async fn stored(field: &StudyFixture) -> serde_json::Value {
    let store = &field.store;
    let study = field.study().await;
    let sittings = inspection::list(store, study.id, &[], inspection::IdentityAccess::Shown, field.now).await;
    let texts = screening::list(store, study.id).await.unwrap();

    let mut db = store.write().await.unwrap();
    let invited = db.cohort_named(study.id, "invited").await.unwrap();
    serde_json::json!({
        "study": (study.draft, study.state, study.version),
        "sittings": sittings.unwrap(),
        "texts": texts,
        "studies": db.studies().await.unwrap().len(),
        "invitations": db.invitations(invited.id).await.unwrap().len(),
        "uploads": db.lock_item_tables().await.unwrap().len(),
        "log": db.audit(None, i64::MAX, 1000).await.unwrap().len(),
    })
}
