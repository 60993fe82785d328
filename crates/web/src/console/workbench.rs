//! Making workbenches, and the page that holds the editor.

pub(super) mod annotation;
pub(super) mod rules;
mod starting;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde_json::json;
use tacit_app::accounts::Rank;
use tacit_app::{jobs, workbench};
use tacit_base::error::Result;
use tacit_store::workbench::Workbench;

use super::erasing::with_traces;
use super::form::FormState;
use super::router::ConsoleRouter;
use super::runs::workbench::{reading, start_reading};
use crate::console::request::ConsoleRequest;
use crate::downloads::download;
use crate::workbench::{EditorHost, answer, ready_models};

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/workbenches", list)
        .get("/workbenches/new", starting::ask)
        .upload("/workbenches/new", starting::MAX_TEXT_MEBIBYTES, starting::of_text)
        .post("/workbenches/of-run", starting::of_run)
        .get("/workbench/{workbench}", show)
        .post("/workbench/{workbench}/call", call)
        .post("/workbench/{workbench}/read", read)
        .get("/workbench/{workbench}/export", export)
        .post("/workbench/{workbench}/to-run", to_run)
        .post("/workbench/{workbench}/delete", delete);
}

async fn list(request: ConsoleRequest) -> Result<HttpResponse> {
    let actor = request.actor();
    let workbenches = workbench::list(request.store(), actor).await?;
    let own = workbenches.iter().filter(|it| workbench::may_delete(actor, it));
    let deletable: Vec<_> = own.map(|it| &it.name).collect();
    request.page("workbench/list", json!({ "workbenches": workbenches, "deletable": deletable })).await
}

async fn show(request: ConsoleRequest) -> Result<HttpResponse> {
    let workbench = named(&request).await?;
    request
        .page(
            "workbench/editor",
            json!({ "workbench": workbench, "models": ready_models(&request.server.config) }),
        )
        .await
}

async fn call(request: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let workbench = named(&request).await?.id;
    let author = Some(request.who.name.as_str());
    answer(
        EditorHost { server: &request.server, workbench, author, asker: Some(request.actor()) },
        form.exact("call"),
    )
    .await
}

async fn export(request: ConsoleRequest) -> Result<HttpResponse> {
    let workbench = named(&request).await?;
    let query = request.query()?;
    let scope = query.optional("scope").map_or(Ok(Default::default()), |_| query.choice("scope"))?;
    let format = query.choice("format")?;

    let content = workbench::export(request.store(), &workbench, scope, format).await?;
    Ok(download(&format!("{}.{}", request.part("workbench"), format.extension()), content))
}

async fn to_run(request: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let actor = request.actor();
    let workbench = named(&request).await?;
    let scope = form.choice("scope")?;
    let run = workbench::to_run::save(request.store(), actor, &[workbench], scope, None, request.now).await?;

    let news =
        format!("The graph is stored as the run `{run}`. Later edits in the workbench do not change it.");
    request.flash(&news, &format!("/studies/new?run={run}")).await
}

async fn delete(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let workbench = named(&request).await?;
    let traces = workbench::delete(request.store(), request.actor(), &workbench, request.now).await?;

    let news =
        format!("Deleted the workbench `{}`. Any run that has its text stays.", request.part("workbench"));
    request.flash(&with_traces(&news, &traces), "/workbenches").await
}

async fn named(request: &ConsoleRequest) -> Result<Workbench> {
    workbench::named(request.store(), request.actor(), request.part("workbench")).await
}

async fn read(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let workbench = named(&request).await?;
    let model = jobs::usable(&request.server.config, form.text("model"))?;
    let seek = form.choice("seek")?;
    let reading = reading(&mut form, model, seek);
    if !form.is_valid() {
        let problem = "Give calls and tokens as whole numbers, and a cost only for a model that has prices.";
        return request.problem(StatusCode::UNPROCESSABLE_ENTITY, problem);
    }
    Ok(request.redirect(&start_reading(&request, &workbench, &reading).await?))
}

fn path(workbench: &Workbench) -> String {
    format!("/workbench/{}", workbench.name.as_deref().unwrap_or_default())
}
