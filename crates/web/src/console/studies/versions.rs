//! A study's published versions, what they changed, and what becomes of the earlier answers.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::versions::change_impact::ChangeChoices;
use tacit_app::studies::versions::{change_impact, history};
use tacit_base::error::Result;
use tacit_forms::lineage::{ChangeDecision, OfferedOption, VersionChange};

use crate::console::form::FormState;
use crate::console::paging::Paged;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::offload;

const PAGE_SIZE: usize = 20;
/// Begins the name of a list that says which new option an earlier one is. It sends both codes, as JSON.
const READ: &str = "read-";

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("/versions", page);
    table.open_to(Role::Organiser).post("/versions", decide);
}

/// What `study.change` shows.
pub fn about(change: &VersionChange) -> Value {
    let VersionChange { kind, outcome, .. } = *change;
    let option = |decision: ChangeDecision| {
        json!([decision, kind.reason(decision), kind.consequence(kind.outcome(Some(decision)))])
    };
    let options = [ChangeDecision::Keep, ChangeDecision::SetAside].map(option);
    json!({
        "is": change,
        "title": kind.title(),
        "consequence": kind.consequence(outcome),
        "undecided": change.awaits_decision,
        "standing": change.effective_decision(),
        "options": if kind.takes_decision() { &options[..] } else { &[] },
        "lists": lists(change),
    })
}

/// One for each earlier option, if the options have other words.
fn lists(change: &VersionChange) -> Vec<Value> {
    let list = |(number, old): (usize, &OfferedOption)| {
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
pub fn read_lists(form: &mut FormState, choices: &mut ChangeChoices) {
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

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, &FormState::default()).await
}

async fn show(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    let store = request.store().clone();
    let study = request.study().clone();
    let impact =
        offload::run(async move || change_impact::review(&store, &study, &ChangeChoices::default()).await)
            .await?;
    let mut changes: Vec<&VersionChange> = impact.changes.iter().collect();
    changes.sort_by_key(|change| (!change.awaits_decision, -change.version));

    let publications = history::publications(request.store(), request.study()).await?;
    let versions =
        publications.iter().rev().map(|it| json!({ "version": it.version, "at": it.published_at }));
    let view = json!({
        "versions": versions.collect::<Vec<_>>(),
        "undecided": impact.undecided().count(),
        "changes": Paged::from_query(changes.into_iter().map(about).collect(), PAGE_SIZE, &request.query()?),
    });
    request.form_page("study/versions", view, form).await
}

async fn decide(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let named = |field| Vec::from_iter(form.optional(field));
    let mut choices =
        ChangeChoices { keep: named("keep"), set_aside: named("set_aside"), ..ChangeChoices::default() };
    read_lists(&mut form, &mut choices);
    if !form.is_valid() {
        return show(&request, &form).await;
    }

    let study = request.study().clone();
    let decided = request
        .requester()
        .run(async move |store, actor, now| change_impact::decide(store, actor, &study, &choices, now).await);
    let impact = decided.await?;

    let participants = impact.participants.in_words().unwrap_or_default();
    request
        .flash(&format!("Your decision is saved, and the report follows it. {participants}"), "/versions")
        .await
}
