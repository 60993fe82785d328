//! A study's published versions, what they changed, and what becomes of the earlier answers.

use actix_web::HttpResponse;
use serde_json::{Value, json};

use super::form::Form;
use super::paging::Paged;
use super::table::Table;
use super::visit::StudyVisit;
use crate::accounts::Role;
use crate::error::Result;
use crate::lineage::{Change, Decision};
use crate::study::mending::{self, Choices};
use crate::web::aside;

const PAGE_SIZE: usize = 20;

pub fn routes(table: &mut Table) {
    table.open_to(Role::Analyst).get("/versions", page);
    table.open_to(Role::Organiser).post("/versions", decide);
}

/// What `study.change` shows.
pub fn about(change: &Change) -> Value {
    let Change { kind, outcome, .. } = *change;
    let option = |decision: Decision| {
        json!([decision, kind.reason(decision), kind.consequence(kind.outcome(Some(decision)))])
    };
    let options = [Decision::Keep, Decision::SetAside].map(option);
    json!({
        "is": change,
        "title": kind.title(),
        "consequence": kind.consequence(outcome),
        "undecided": change.awaits_decision,
        "standing": change.standing_decision(),
        "options": if kind.takes_decision() { &options[..] } else { &[] },
    })
}

async fn page(visit: StudyVisit) -> Result<HttpResponse> {
    let (store, study) = (visit.store().clone(), visit.study().clone());
    let impact = aside::run(async move || mending::review(&store, &study, &Choices::default()).await).await?;
    let mut changes: Vec<&Change> = impact.changes.iter().collect();
    changes.sort_by_key(|change| (!change.awaits_decision, -change.version));

    let publications = visit.store().read().await?.publications(visit.study().id).await?;
    let versions =
        publications.iter().rev().map(|it| json!({ "version": it.version, "at": it.published_at }));
    let view = json!({
        "versions": versions.collect::<Vec<_>>(),
        "undecided": impact.undecided().count(),
        "changes": Paged::of(changes.into_iter().map(about).collect(), PAGE_SIZE, &visit.query()?),
    });
    visit.page("study/versions", view).await
}

async fn decide(visit: StudyVisit, form: Form) -> Result<HttpResponse> {
    let (store, study) = (visit.store().clone(), visit.study().clone());
    let named = |field| Vec::from_iter(form.optional(field));
    let choices = Choices { keep: named("keep"), set_aside: named("set_aside") };
    let impact = aside::run(async move || mending::decide(&store, &study, &choices).await).await?;
    if let Some(decided) = impact.decisions_in_words() {
        visit.audit(&decided).await?;
    }
    let participants = impact.participants.in_words().unwrap_or_default();
    visit
        .flash(&format!("Your decision is saved, and the report follows it. {participants}"), "/versions")
        .await
}
