//! What the workbench's editor asks of the server. A page that holds the editor gives it one address to
//! post to, checks who is asking, and hands the field `call` to [`answer`].

use std::time::Duration;

use actix_web::HttpResponse;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacit_app::accounts::Actor;
use tacit_app::jobs::{Foreground, JobOptions};
use tacit_app::model_calls::EstimateView;
use tacit_app::pipelines::relations::estimate_conflict;
use tacit_app::workbench::model::PendingRun;
use tacit_app::workbench::{Snapshot, WorkbenchEdit, model};
use tacit_app::{jobs, workbench};
use tacit_base::error::{Error, Result};
use tacit_base::id::WorkbenchId;
use tacit_base::text::words::counted;
use tacit_items::curation::{CurationDecision, CurationMode, LogAction, LogEntry, ViewDiff};
use tacit_items::graph::Claim;
use tacit_llm::config::Config;
use tacit_llm::{ModelConfig, Prices};
use tacit_reasoner::Rules;
use tacit_report::diagram::network;

use crate::{AppState, offload};

const LOG_PAGE: usize = 100;
const MAX_CLAIMS: usize = 100;

/// The page that holds the editor.
pub struct EditorHost<'a> {
    pub server: &'a AppState,
    pub workbench: WorkbenchId,
    /// Goes into the log with each edit.
    pub author: Option<&'a str>,
    /// Who pays for questions to the server's models. With nobody, none is on offer.
    pub asker: Option<Actor<'a>>,
}

/// `since` is the revision that the page shows, and is sent the changes to.
#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
enum EditorRequest {
    Open,
    Poll { since: usize },
    Edit { since: Option<usize>, key: String, action: EditorAction },
    Activity { milliseconds: u64 },
    About { claims: Vec<Claim> },
    Ask { model: String, claims: Vec<Claim> },
    StopWaiting,
    Log { before: Option<usize> },
    Layout { sizes: Vec<(u8, u8)>, links: Vec<(usize, usize)> },
}

/// The actions that a page may ask for.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum EditorAction {
    Decide(CurationDecision),
    Undo(usize),
    Redo(usize),
}

#[derive(Serialize)]
struct EditorResponse<'a> {
    /// `None` if the page is up to date.
    changes: Option<ViewDiff<'a>>,
    /// Sent when the rules are new to the page.
    relations: Option<Vec<Value>>,
    #[serde(flatten)]
    extra: Value,
}

/// JSON, in which a refusal is `{"error": …}`.
pub async fn answer(host: EditorHost<'_>, call: &str) -> Result<HttpResponse> {
    match host.answer(call).await {
        Ok(json) => Ok(HttpResponse::Ok().content_type("application/json").body(json)),
        Err(error) if crate::failure::status(&error).is_client_error() => {
            Ok(HttpResponse::build(crate::failure::status(&error))
                .json(json!({ "error": error.to_string() })))
        }
        Err(error) => Err(error),
    }
}

impl EditorHost<'_> {
    async fn answer(&self, call: &str) -> Result<String> {
        let store = &self.server.store;
        let id = self.workbench;
        let now = Timestamp::now();
        let unreadable =
            |error| Error::invalid(format!("the request cannot be read ({error}). Reload the page."));
        match serde_json::from_str(call).map_err(unreadable)? {
            EditorRequest::Open => {
                let status = self.status().await?;
                let snapshot = workbench::open(store, id).await?;
                let text = &snapshot.curation.document.context.text;
                let mode = snapshot.curation.mode;
                let opening = json!({ "text": text, "assisted": mode == CurationMode::Assisted });
                let extra = json!({ "opening": opening, "status": status });
                snapshot.compute(move |it| reply(it, None, extra)).await?
            }
            EditorRequest::Poll { since } => {
                let extra = json!({ "status": self.status().await? });
                workbench::open(store, id).await?.compute(move |it| reply(it, Some(since), extra)).await?
            }
            EditorRequest::Edit { since, key, action } => {
                let edit = WorkbenchEdit { key: &key, action: action.try_into()?, author: self.author };
                let (snapshot, number) = workbench::edit(store, id, edit, now).await?;
                let extra = json!({ "made": snapshot.curation.summary(number) });
                snapshot.compute(move |it| reply(it, since, extra)).await?
            }
            EditorRequest::Activity { milliseconds } => {
                workbench::report_activity(store, id, Duration::from_millis(milliseconds), now).await?;
                text(&json!({}))
            }
            EditorRequest::About { claims } => {
                check_claims(&claims)?;
                let snapshot = workbench::open(store, id).await?;
                text(&snapshot.compute(move |it| it.curation.about(&claims, &it.rules)).await?)
            }
            EditorRequest::Ask { model, claims } => {
                let asker = self.asker()?;
                check_claims(&claims)?;
                let model = jobs::usable(&self.server.config, &model)?;
                text(
                    &model::advise(
                        store,
                        asker,
                        id,
                        claims,
                        model,
                        JobOptions::default(),
                        &Foreground::default(),
                    )
                    .await?,
                )
            }
            EditorRequest::StopWaiting => {
                self.asker()?;
                text(&model::stop_waiting(store, id).await?)
            }
            EditorRequest::Layout { sizes, links } => {
                if sizes.len() > network::MAX_CHARACTERS || links.len() > network::MAX_RELATIONS {
                    return Err(Error::invalid("that is too much to draw. Filter the graph."));
                }
                let sizes: Vec<_> =
                    sizes.into_iter().map(|(width, height)| (width.into(), height.into())).collect();
                text(&offload::run(async move || Ok(network::layout(&sizes, &links))).await?)
            }
            EditorRequest::Log { before } => {
                let snapshot = workbench::open(store, id).await?;
                let earlier =
                    snapshot.curation.log().rev().filter(|(number, ..)| before.is_none_or(|it| *number < it));
                let shown = earlier.take(LOG_PAGE).map(|(number, LogEntry { at, author, summary, .. }, undone)| {
                    json!({ "number": number, "undone": undone, "at": at, "author": author, "summary": summary })
                });
                text(&json!({ "entries": shown.collect::<Vec<_>>() }))
            }
        }
    }

    /// Takes in a run that has finished, so call it before opening the workbench.
    async fn status(&self) -> Result<Value> {
        let AppState { store, site, config, .. } = self.server;
        let (is_finished, run) = model::poll(store, self.workbench, Timestamp::now()).await?;
        let run = run.map(|PendingRun { name, stage }| {
            json!({ "address": format!("{}/run/{name}", site.console()), "name": name, "stage": stage })
        });

        let ready = config.models.iter().filter(|listed| self.asker.is_some() && listed.check().is_ok());
        let mut models = Vec::new();
        for model in ready {
            models.push(model_choice(model, estimate_conflict().for_model(Some(store), model).await?));
        }
        Ok(json!({ "finished": is_finished, "models": models, "run": run }))
    }

    fn asker(&self) -> Result<Actor<'_>> {
        self.asker.ok_or_else(|| Error::invalid("no model is on offer here."))
    }
}

/// With what one question is likely to use.
fn model_choice(config: &ModelConfig, estimate: EstimateView) -> Value {
    let tokens = counted(estimate.usage.total() as usize, "token");
    let cost = estimate.cost.map(|cost| format!(", costing {}", Prices::amount(cost))).unwrap_or_default();
    json!({ "model": config.model.to_string(), "label": config.label, "estimate": format!("about {tokens}{cost}") })
}

/// The name and the label of each.
pub fn ready_models(config: &Config) -> Vec<[String; 2]> {
    let ready = config.models.iter().filter(|listed| listed.check().is_ok());
    ready.map(|listed| [listed.model.to_string(), listed.label.clone()]).collect()
}

fn reply(snapshot: &Snapshot, since: Option<usize>, extra: Value) -> Result<String> {
    if since == Some(snapshot.curation.revision()) {
        return text(&EditorResponse { changes: None, relations: None, extra });
    }
    let shown = since.and_then(|since| snapshot.earlier(since));
    let knows_rules = shown.as_ref().is_some_and(|shown| shown.curation.rules() == snapshot.curation.rules());
    let changes = ViewDiff::between(shown.as_deref().map(Snapshot::view), snapshot.view());
    text(&EditorResponse {
        changes: Some(changes),
        relations: (!knows_rules).then(|| relations(&snapshot.rules)),
        extra,
    })
}

/// In `says`, `{0}` and `{1}` stand for the two people.
fn relations(rules: &Rules) -> Vec<Value> {
    let described = |it| json!({ "name": rules.name(it), "group": rules.group(it), "says": rules.sentence("{0}", it, "{1}") });
    rules.relations().map(described).collect()
}

fn check_claims(claims: &[Claim]) -> Result<()> {
    match claims.len() {
        1..=MAX_CLAIMS => Ok(()),
        _ => Err(Error::invalid(format!("ask about 1 to {MAX_CLAIMS} relations at a time."))),
    }
}

fn text(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

impl TryFrom<EditorAction> for LogAction {
    type Error = Error;

    fn try_from(action: EditorAction) -> Result<Self> {
        Ok(match action {
            // An annotator must work by the study's rules.
            EditorAction::Decide(CurationDecision::UseRules { .. }) => {
                return Err(Error::invalid("rules are chosen on their own page."));
            }
            EditorAction::Decide(decision) => Self::Decide(decision),
            EditorAction::Undo(number) => Self::Undo(number),
            EditorAction::Redo(number) => Self::Redo(number),
        })
    }
}
