//! Uploading texts, following a run, and reading what it made.

mod context;
mod correction_chains;
mod deleting;
mod overview;
pub(super) mod spending;
mod starting;

use actix_web::HttpResponse;
use tacit_app::accounts::Rank;
use tacit_app::{jobs, pipelines};
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_store::run_usage::RunPolicy;

use super::form::FormState;
use super::remedies::sentence;
use super::router::ConsoleRouter;
use crate::console::remedies;
use crate::console::request::ConsoleRequest;
use crate::downloads::download;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/runs", overview::list)
        .get("/runs/new", starting::ask)
        .upload("/runs/new", starting::MAX_TEXTS_MEBIBYTES, starting::start)
        .get("/runs/import", starting::ask_import)
        .upload("/runs/import", starting::MAX_RUN_MEBIBYTES, starting::import)
        .get("/run/{run}", overview::show)
        .get("/run/{run}/download", export)
        .post("/run/{run}/cancel", cancel)
        .post("/run/{run}/resume", resume)
        .post("/run/{run}/budget", resume_within)
        .get("/run/{run}/delete", deleting::ask)
        .post("/run/{run}/delete", deleting::delete)
        .get("/run/{run}/context/{context}", context::show)
        .get("/run/{run}/context/{context}/calls", context::export_calls);
}

async fn export(visit: ConsoleRequest) -> Result<HttpResponse> {
    let run = visit.store().read().await?.any_finished_run(visit.part("run")).await?;
    json_file(run.name(), &run)
}

async fn cancel(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let name = visit.part("run");
    match jobs::cancel(visit.store(), name).await {
        // The run may have ended after its page was drawn.
        Err(why) if why.kind() == ErrorKind::Invalid => {
            visit.flash(&remedies::worded(&why.message()), &path(name)).await
        }
        outcome => {
            outcome?;
            visit.audit(&format!("cancelled the run {name}")).await?;
            Ok(visit.redirect(&path(name)))
        }
    }
}

async fn resume(visit: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let (name, skip_failed) = (visit.part("run"), form.is_ticked("skip_failed"));
    if jobs::start(visit.store(), &visit.server.config, name, skip_failed).await? {
        let manner = if skip_failed { ", skipping contexts that fail" } else { "" };
        visit.audit(&format!("resumed the run {name}{manner}")).await?;
    }
    Ok(visit.redirect(&path(name)))
}

/// The budget replaces the earlier one, so an empty field lifts a limit.
async fn resume_within(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let (store, name) = (visit.store(), visit.part("run"));
    jobs::check_idle(store, name).await?;
    let run = store.read().await?.run(name).await?;
    let offer = jobs::usable(&visit.server.config, &run.model)?;
    let prices = store.read().await?.ledger(run.id).await?.terms.prices.or(offer.prices);
    let budget = spending::budget(&mut form, prices);
    if !form.is_valid() {
        return overview::page(&visit, Some(form)).await;
    }
    if !run.finished {
        pipelines::update_policy(store, &run, offer, |earlier| RunPolicy { budget, ..earlier }).await?;
        visit.audit(&format!("set the budget of the run {name}")).await?;
    }
    resume(visit, form).await
}

fn path(run: &str) -> String {
    format!("/run/{run}")
}

pub(super) fn json_file(stem: &str, value: &impl serde::Serialize) -> Result<HttpResponse> {
    let json = serde_json::to_string_pretty(value).map_err(Error::internal)?;
    Ok(download(&format!("{stem}.json"), json + "\n"))
}

/// Workflows name the options of commands, which have other names here.
pub(super) fn for_page(message: &str) -> String {
    const WORDS: [(&str, &str); 5] = [
        ("with --max-calls", "below"),
        ("with --max-tokens", "below"),
        ("with --max-cost", "below"),
        ("--concurrency", "the model's `concurrency` in `tacit.toml`"),
        ("with --model openai:NAME", "in `tacit.toml`"),
    ];
    sentence(
        &WORDS.iter().fold(message.to_owned(), |message, (option, words)| message.replace(option, words)),
    )
}
