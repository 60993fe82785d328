//! Uploading texts, following a run, and reading what it made.

mod context;
mod correction_chains;
mod deleting;
pub(super) mod graphs;
mod overview;
pub(super) mod spending;
mod starting;
pub(super) mod workbench;

use actix_web::HttpResponse;
use tacit_app::accounts::Rank;
use tacit_app::jobs::JobOptions;
use tacit_app::pipelines::queries;
use tacit_app::{jobs, pipelines};
use tacit_base::error::{ErrorKind, Result};

use super::form::FormState;
use super::remedies;
use super::request::ConsoleRequest;
use super::router::ConsoleRouter;
use super::runs::graphs::json_file;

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
        .get("/run/{run}/context/{context}/calls", context::export_calls)
        .get("/workbench/{workbench}/questions", workbench::questions)
        .post("/workbench/{workbench}/questions", workbench::set_budget);
}

async fn export(request: ConsoleRequest) -> Result<HttpResponse> {
    let run = queries::results(request.store(), request.part("run")).await?;
    json_file(run.name(), &run)
}

async fn cancel(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let name = request.part("run");
    match pipelines::cancel(request.store(), request.actor(), name).await {
        // The run may have ended after its page was drawn.
        Err(why) if why.kind() == ErrorKind::Invalid => {
            request.flash(&remedies::worded(&why.message()), &path(name)).await
        }
        outcome => outcome.map(|()| request.redirect(&path(name))),
    }
}

async fn resume(request: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    resume_with(&request, JobOptions { skip_failed: form.is_ticked("skip_failed"), ..JobOptions::default() })
        .await
}

/// The budget replaces the earlier one, so an empty field lifts a limit.
async fn resume_within(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let progress = queries::progress(request.store(), request.part("run")).await?;
    let model = jobs::usable(&request.server.config, &progress.run.model)?;
    let budget = spending::budget(&mut form, progress.job.policy.prices.or(model.prices));
    if !form.is_valid() {
        return overview::page(&request, Some(form)).await;
    }
    resume_with(&request, JobOptions::replacing(budget)).await
}

async fn resume_with(request: &ConsoleRequest, options: JobOptions) -> Result<HttpResponse> {
    let name = request.part("run");
    pipelines::resume(request.store(), request.actor(), &request.server.config, name, options).await?;
    Ok(request.redirect(&path(name)))
}

fn path(run: &str) -> String {
    format!("/run/{run}")
}
