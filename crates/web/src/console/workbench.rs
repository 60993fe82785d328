//! Making workbenches, and the page that holds the editor.

mod starting;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde_json::json;
use tacit_app::accounts::{Actor, Rank};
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

async fn list(visit: ConsoleRequest) -> Result<HttpResponse> {
    let actor = Actor::Account(&visit.who);
    let workbenches = workbench::list(visit.store(), actor).await?;
    let own = workbenches.iter().filter(|it| workbench::may_delete(actor, it));
    let deletable: Vec<_> = own.map(|it| &it.name).collect();
    visit.page("workbench/list", json!({ "workbenches": workbenches, "deletable": deletable })).await
}

async fn show(visit: ConsoleRequest) -> Result<HttpResponse> {
    let workbench = named(&visit).await?;
    visit
        .page(
            "workbench/editor",
            json!({ "workbench": workbench, "models": ready_models(&visit.server.config) }),
        )
        .await
}

async fn call(visit: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let workbench = named(&visit).await?.id;
    let author = Some(visit.who.name.as_str());
    answer(
        EditorHost { server: &visit.server, workbench, author, asker: Some(Actor::Account(&visit.who)) },
        form.exact("call"),
    )
    .await
}

async fn export(visit: ConsoleRequest) -> Result<HttpResponse> {
    let workbench = named(&visit).await?;
    let query = visit.query()?;
    let scope = query.optional("scope").map_or(Ok(Default::default()), |_| query.choice("scope"))?;
    let format = query.choice("format")?;

    let content = workbench::export(visit.store(), &workbench, scope, format).await?;
    Ok(download(&format!("{}.{}", visit.part("workbench"), format.extension()), content))
}

async fn to_run(visit: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let actor = Actor::Account(&visit.who);
    let workbench = named(&visit).await?;
    let scope = form.choice("scope")?;
    let run = workbench::to_run::save(visit.store(), actor, &[workbench], scope, None, visit.now).await?;

    let news =
        format!("The graph is stored as the run `{run}`. Later edits in the workbench do not change it.");
    visit.flash(&news, &format!("/studies/new?run={run}")).await
}

async fn delete(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let workbench = named(&visit).await?;
    let traces = workbench::delete(visit.store(), Actor::Account(&visit.who), &workbench, visit.now).await?;

    let news =
        format!("Deleted the workbench `{}`. Any run that has its text stays.", visit.part("workbench"));
    visit.flash(&with_traces(&news, &traces), "/workbenches").await
}

async fn named(visit: &ConsoleRequest) -> Result<Workbench> {
    workbench::named(visit.store(), Actor::Account(&visit.who), visit.part("workbench")).await
}

async fn read(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let workbench = named(&visit).await?;
    let model = jobs::usable(&visit.server.config, form.text("model"))?;
    let seek = form.choice("seek")?;
    let reading = reading(&mut form, model, seek);
    if !form.is_valid() {
        let problem = "Give calls and tokens as whole numbers, and a cost only for a model that has prices.";
        return visit.problem(StatusCode::UNPROCESSABLE_ENTITY, problem);
    }
    Ok(visit.redirect(&start_reading(&visit, &workbench, &reading).await?))
}

fn path(workbench: &Workbench) -> String {
    format!("/workbench/{}", workbench.name.as_deref().unwrap_or_default())
}
