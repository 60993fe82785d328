//! Erasing a participant, purging a study's recruitment ids, and deleting the study. Each page first says what
//! would go, and needs no script to ask.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::erasure::deleting::StudyContents;
use tacit_app::studies::erasure::{deleting, erasing};
use tacit_base::error::{ErrorKind, Result};
use tacit_base::text::words::listed;
use tacit_store::DeletionTraces;

use super::form::FormState;
use super::router::ConsoleRouter;
use crate::console::remedies;
use crate::console::request::StudyRequest;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Organiser).get("/erase", ask_erase).post("/erase", erase);
    table
        .open_to(Role::Owner)
        .get("/purge", async |request| show_purge(&request, &FormState::default()).await)
        .post("/purge", purge)
        .get("/delete", async |request| show_delete(&request, &FormState::default()).await)
        .post("/delete", delete);
}

/// `news`, and a warning if the deletion has left traces.
pub fn with_traces(news: &str, traces: &DeletionTraces) -> String {
    match traces.warning() {
        Some(warning) => format!("{news} {warning}"),
        None => news.to_owned(),
    }
}

/// What a page offers to delete, or else why it cannot.
pub fn or_refusal_reason<T>(found: Result<T>) -> Result<(Option<T>, Option<String>)> {
    match found {
        Ok(found) => Ok((Some(found), None)),
        Err(why) if why.kind() == ErrorKind::Invalid => Ok((None, Some(remedies::worded(&why.message())))),
        Err(other) => Err(other),
    }
}

/// Notes a fault unless the box `confirm` is ticked.
pub fn is_confirmed(form: &mut FormState) -> bool {
    if !form.is_ticked("confirm") {
        form.refuse("confirm", "nothing was deleted. Tick the box to go ahead.");
    }
    form.is_valid()
}

async fn ask_erase(request: StudyRequest) -> Result<HttpResponse> {
    show_erase(&request, request.query()?).await
}

async fn show_erase(request: &StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let person = match form.optional("who") {
        Some(name) => {
            let found = erasing::person(request.store(), request.actor(), request.study(), &name).await;
            form.accept("who", found)?
        }
        None => None,
    };
    request.form_page("study/erase", json!({ "person": person }), &form).await
}

async fn erase(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    if !is_confirmed(&mut form) {
        return show_erase(&request, form).await;
    }

    let study = request.study().clone();
    let name = form.text("who").to_owned();
    let erased = request
        .requester()
        .queue(async move |store, actor, now| erasing::erase(store, actor, &study, &name, now).await);
    let news = match erased.await {
        Ok((person, traces)) => with_traces(&format!("Erased {}.", person.label()), &traces),
        // The button was pressed twice, or a colleague was first.
        Err(error) if error.kind() == ErrorKind::NotFound => "They are already erased.".to_owned(),
        Err(error) => return Err(error),
    };
    request.flash(&news, "/sittings").await
}

async fn show_purge(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    let (held, obstacle) = or_refusal_reason(
        erasing::held_ids(request.store(), request.actor(), request.study(), request.now).await,
    )?;
    request.form_page("study/purge", json!({ "held": held, "obstacle": obstacle }), form).await
}

async fn purge(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    if !is_confirmed(&mut form) {
        return show_purge(&request, &form).await;
    }

    let study = request.study().clone();
    let purged = request
        .requester()
        .queue(async move |store, actor, now| erasing::purge_ids(store, actor, &study, now).await);
    let purged = purged.await?;
    request.flash(&with_traces(&purged.summary_message(), &purged.traces), "/purge").await
}

async fn show_delete(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    let (contents, obstacle) = or_refusal_reason(
        deleting::preview(request.store(), request.actor(), request.study(), request.now).await,
    )?;
    let view = json!({ "contents": contents.as_ref().map(StudyContents::in_words), "obstacle": obstacle });
    request.form_page("study/delete", view, form).await
}

async fn delete(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = &request.study().name;
    if !form.text("name").eq_ignore_ascii_case(name) {
        form.refuse("name", &format!("nothing was deleted. Type `{name}` to go ahead."));
        return show_delete(&request, &form).await;
    }

    let study = request.study().clone();
    let deleted = request
        .requester()
        .queue(async move |store, actor, now| deleting::delete(store, actor, &study, now).await);
    let (contents, traces) = deleted.await?;

    let mut news = format!("Deleted the study `{name}`, with {}.", contents.in_words());
    if !contents.unused_runs.is_empty() {
        let runs = listed(contents.unused_runs.iter().map(|run| format!("the run `{run}`")));
        news += &format!(" No study uses {runs} now. An administrator can delete a run on its page.");
    }
    request.outside().flash(&with_traces(&news, &traces), "").await
}
