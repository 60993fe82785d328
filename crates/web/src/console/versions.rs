//! A study's published versions, what they changed, and what becomes of the earlier answers.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::mending;
use tacit_app::studies::mending::Choices;
use tacit_base::error::Result;
use tacit_forms::lineage::{Change, Decision, Offered};

use super::form::Form;
use super::paging::Paged;
use super::table::Table;
use crate::console::request::StudyVisit;
use crate::offload;

const PAGE_SIZE: usize = 20;
/// Begins the name of a list that says which new option an earlier one is. It sends both codes, as JSON.
const READ: &str = "read-";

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
        "lists": lists(change),
    })
}

/// One for each earlier option, if the options have other words.
fn lists(change: &Change) -> Vec<Value> {
    let list = |(number, old): (usize, &Offered)| {
        let pair = |new: &str| json!([old.code, new]).to_string();
        let read_as = change.recoded.get(&old.code).unwrap_or(&old.code);
        let is_offered = change.later_options.iter().any(|new| new.code == *read_as);
        let chosen = match change.unclear.contains(&old.code) {
            true => String::new(),
            false => pair(if is_offered { read_as } else { "" }),
        };

        let mut options = vec![[String::new(), "Choose one".to_owned()]];
        options.extend(change.later_options.iter().map(|new| [pair(&new.code), new.label.clone()]));
        options.push([pair(""), "None of them".to_owned()]);
        let name = format!("{READ}{}-{number}", change.id);
        json!({ "name": name, "label": old.label, "options": options, "chosen": chosen })
    };
    change.earlier_options.iter().enumerate().map(list).collect()
}

/// Adds what the form's lists say about the changes that are kept. A list that says nothing is a fault.
pub fn read_lists(form: &mut Form, choices: &mut Choices) {
    for change in &choices.keep {
        let prefix = format!("{READ}{change}-");
        let lists: Vec<String> =
            form.starting_with(&prefix).map(|(number, _)| format!("{prefix}{number}")).collect();
        for list in lists {
            match serde_json::from_str(form.text(&list)) {
                Ok((old, new)) => drop(choices.read.entry(change.clone()).or_default().insert(old, new)),
                Err(_) => form.refuse(&list, "to keep the answers, say what this label is now."),
            }
        }
    }
}

async fn page(visit: StudyVisit) -> Result<HttpResponse> {
    show(&visit, &Form::default()).await
}

async fn show(visit: &StudyVisit, form: &Form) -> Result<HttpResponse> {
    let (store, study) = (visit.store().clone(), visit.study().clone());
    let impact =
        offload::run(async move || mending::review(&store, &study, &Choices::default()).await).await?;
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
    visit.form_page("study/versions", view, form).await
}

async fn decide(visit: StudyVisit, mut form: Form) -> Result<HttpResponse> {
    let (store, study) = (visit.store().clone(), visit.study().clone());
    let named = |field| Vec::from_iter(form.optional(field));
    let mut choices = Choices { keep: named("keep"), set_aside: named("set_aside"), ..Choices::default() };
    read_lists(&mut form, &mut choices);
    if !form.is_sound() {
        return show(&visit, &form).await;
    }
    let impact = offload::run(async move || mending::decide(&store, &study, &choices).await).await?;
    if let Some(decided) = impact.decisions_in_words() {
        visit.audit(&decided).await?;
    }
    let participants = impact.participants.in_words().unwrap_or_default();
    visit
        .flash(&format!("Your decision is saved, and the report follows it. {participants}"), "/versions")
        .await
}
