//! Rule bases: their history, and with `?workbench=NAME` their effect on that workbench's graph.

mod editing;

use std::sync::Arc;

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_app::accounts::Rank;
use tacit_app::workbench;
use tacit_app::workbench::rules;
use tacit_app::workbench::rules::RuleBaseVersion;
use tacit_base::error::Result;
use tacit_base::id::WorkbenchId;
use tacit_base::text::line_changes;
use tacit_reasoner::Rules;

use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;
use crate::console::router::ConsoleRouter;
use crate::downloads::download;

/// Of a list of effects or contradictions.
const MAX_SHOWN: usize = 100;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/rules", list)
        .get("/rules/{rules}", show)
        .get("/rules/{rules}/file", file)
        .get("/rules/{rules}/edit", editing::ask)
        // Room for the typed text and a file.
        .upload("/rules/{rules}/edit", 4 * rules::MAX_MEBIBYTES, editing::answer)
        .post("/rules/{rules}/restore", restore)
        .post("/rules/{rules}/adopt", adopt);
}

/// The workbench that the visitor came from.
#[derive(Serialize)]
struct LinkedWorkbench {
    #[serde(skip)]
    id: WorkbenchId,
    name: String,
    title: String,
    /// The reference and the label of its rules.
    uses: String,
    uses_label: String,
}

impl LinkedWorkbench {
    async fn from_query(request: &ConsoleRequest) -> Result<Option<Self>> {
        let Some(name) = request.query()?.optional("workbench") else { return Ok(None) };
        let workbench = workbench::named(request.store(), request.actor(), &name).await?;
        let uses = rules::in_use(request.store(), workbench.id).await?;
        Ok(Some(Self {
            id: workbench.id,
            name,
            title: workbench.setting.title,
            uses: uses.reference(),
            uses_label: uses.label(),
        }))
    }

    /// What keeps it in a link.
    fn query(bench: Option<&Self>) -> String {
        bench.map(|bench| format!("?workbench={}", bench.name)).unwrap_or_default()
    }

    async fn effect(&self, request: &ConsoleRequest, rules: Arc<Rules>) -> Result<Value> {
        let effect = rules::effect(request.store(), self.id, rules).await?;
        let list = |(title, all): (&str, &[String])| json!({ "title": title, "count": all.len(), "first": all[..all.len().min(MAX_SHOWN)] });
        let lists: Vec<Value> = effect.lists().into_iter().map(list).collect();
        Ok(json!({ "lists": lists, "unknown": effect.unknown, "problem": effect.problem }))
    }

    async fn adopt(&self, request: &ConsoleRequest, version: &RuleBaseVersion) -> Result<HttpResponse> {
        rules::adopt(request.store(), request.actor(), self.id, version, request.now).await?;
        let message = format!("This workbench now reasons by {}.", version.label());
        request.flash(&message, &format!("/workbench/{}", self.name)).await
    }
}

async fn list(request: ConsoleRequest) -> Result<HttpResponse> {
    let bench = LinkedWorkbench::from_query(&request).await?;
    let stored = rules::list(request.store()).await?;
    let view = json!({
        "stored": stored,
        "built_in_relations": Rules::built_in().relations().count(),
        "query": LinkedWorkbench::query(bench.as_ref()),
        "bench": bench,
    });
    request.page("rules/list", view).await
}

async fn show(request: ConsoleRequest) -> Result<HttpResponse> {
    let version = named(&request).await?;
    let bench = LinkedWorkbench::from_query(&request).await?;
    let previous = rules::previous(request.store(), &version).await?;
    let history = rules::history(request.store(), &version).await?;
    let effect = match bench.as_ref().filter(|bench| bench.uses != version.reference()) {
        Some(bench) => Some(bench.effect(&request, version.rules()?).await?),
        None => None,
    };

    let view = json!({
        "reference": version.reference(),
        "version": version.stored,
        "text": version.text,
        "previous": previous.label(),
        "changes": line_changes::between(&previous.text, &version.text),
        "history": history,
        "effect": effect,
        "query": LinkedWorkbench::query(bench.as_ref()),
        "bench": bench,
    });
    request.page("rules/version", view).await
}

async fn file(request: ConsoleRequest) -> Result<HttpResponse> {
    let version = named(&request).await?;
    Ok(download(&version.file_name(), version.text))
}

async fn restore(request: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let earlier = named(&request).await?;
    let bench = LinkedWorkbench::from_query(&request).await?;
    let after = form.text("after").parse().ok();

    let latest = rules::restore(request.store(), request.actor(), &earlier, after, request.now).await?;
    request.flash("These rules are the latest again.", &path(&latest, bench.as_ref())).await
}

async fn adopt(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    match LinkedWorkbench::from_query(&request).await? {
        Some(bench) => bench.adopt(&request, &named(&request).await?).await,
        None => Ok(request.redirect("/rules")),
    }
}

async fn named(request: &ConsoleRequest) -> Result<RuleBaseVersion> {
    rules::named(request.store(), request.part("rules")).await
}

fn path(version: &RuleBaseVersion, bench: Option<&LinkedWorkbench>) -> String {
    format!("/rules/{}{}", version.reference(), LinkedWorkbench::query(bench))
}
