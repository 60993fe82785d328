//! The two ways to a run: from texts and a model, or from a run's file.

use std::num::NonZeroUsize;
use std::path::Path;

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::json;
use tacit_app::jobs::Submission;
use tacit_app::pipelines::{PipelineTask, RunName, RunPlan};
use tacit_app::{jobs, pipelines};
use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_base::text::names;
use tacit_files::tabular;
use tacit_files::tabular::WithNotes;
use tacit_items::extraction::Context;
use tacit_items::graph::Method;
use tacit_llm::ModelSpec;
use tacit_llm::config::ModelConfig;
use tacit_store::runs::RunKind;

use super::{path, spending};
use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::ConsoleRequest;
use crate::console::runs::graphs;
use crate::console::upload::UploadedFile;
use crate::offload;

pub const MAX_TEXTS_MEBIBYTES: usize = 32;
pub const MAX_RUN_MEBIBYTES: usize = 100;

#[derive(Serialize)]
struct ModelChoice<'a> {
    label: &'a str,
    model: String,
    is_local: bool,
    /// Why it cannot work, with the remedy.
    problem: Option<String>,
}

pub async fn ask(request: ConsoleRequest) -> Result<HttpResponse> {
    let first_usable = request.server.config.models.iter().find(|config| config.check().is_ok());
    let model = first_usable.map(|config| config.model.to_string()).unwrap_or_default();
    let form = FormState::default()
        .with("kind", request.query()?.text("kind"))
        .with("method", Method::default().name());
    form_page(&request, &form.with("model", model), None).await
}

pub async fn start(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let model = request.server.config.model_config(form.text("model"));
    let options = spending::job_options(&mut form, model);
    let sent = file.as_ref().map(|file| file.name.clone());
    let (Some(WithNotes { value: planned, notes }), Some(model)) =
        (plan(&request, &mut form, file).await?, model)
    else {
        return form_page(&request, &form, sent).await;
    };

    let actor = request.actor();
    let stored = if form.is_ticked("estimate") {
        pipelines::prepare(request.store(), actor, model, planned, options).await.map(|run| (run, None))
    } else {
        let started = pipelines::start(request.store(), actor, model, planned, options).await;
        started.map(|(run, submission)| (run, Some(submission)))
    };
    let Some((run, submission)) = form.accept("name", stored)? else {
        return form_page(&request, &form, sent).await;
    };

    let news = match submission {
        None if !run.finished => "The run is prepared. Read the estimate, and then start it.",
        Some(Submission::Started) => "The run has started.",
        Some(Submission::BudgetChanged) => "The run is under way already, and now keeps to this budget.",
        _ => "These texts already have a run with this model. For another, give a new name.",
    };
    let notes: String = notes.iter().map(|note| format!(" {}", remedies::worded(note))).collect();
    request.flash(&format!("{news}{}", notes.replace(char::is_control, " ")), &path(&run.name)).await
}

pub async fn ask_import(request: ConsoleRequest) -> Result<HttpResponse> {
    import_page(&request, &FormState::default(), None).await
}

pub async fn import(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let sent = file.as_ref().map(|file| file.name.clone());
    let read = match file {
        Some(file) => off_thread(move || pipelines::read_any_run(&file.name, &file.bytes)).await,
        None => Err(Error::invalid("choose the run's JSON file.")),
    };
    if let Some(mut run) = form.accept("file", read)? {
        let name = form.optional("name").unwrap_or_else(|| run.name().to_owned());
        run.rename(name.clone());
        let imported = pipelines::import_as(request.store(), request.actor(), run).await;
        if form.accept("name", imported)?.is_some() {
            return request.flash("The run is imported.", &path(&name)).await;
        }
    }
    import_page(&request, &form, sent).await
}

/// `sent` names the file that came with a faulty form, which a browser cannot be made to keep.
async fn form_page(request: &ConsoleRequest, form: &FormState, sent: Option<String>) -> Result<HttpResponse> {
    let models: Vec<ModelChoice> = request.server.config.models.iter().map(choice).collect();
    let has_prices = request.server.config.models.iter().any(|config| config.prices.is_some());
    let can_start = models.iter().any(|choice| choice.problem.is_none());
    let view = json!({
        "models": models, "can_start": can_start, "has_prices": has_prices, "sent": sent,
        "limit": MAX_TEXTS_MEBIBYTES, "is_relations": is_relations(form), "can_embed": tacit_llm::HAS_EMBEDDED_MODELS,
        "rule_bases": graphs::choosing::rule_bases(request.store()).await?,
    });
    request.form_page("runs/new", view, form).await
}

async fn import_page(
    request: &ConsoleRequest,
    form: &FormState,
    sent: Option<String>,
) -> Result<HttpResponse> {
    request.form_page("runs/import", json!({ "sent": sent, "limit": MAX_RUN_MEBIBYTES }), form).await
}

fn choice(config: &ModelConfig) -> ModelChoice<'_> {
    ModelChoice {
        label: &config.label,
        model: config.model.to_string(),
        is_local: matches!(config.model, ModelSpec::Local(_)),
        problem: config.check().err().map(|error| remedies::worded(&error.message())),
    }
}

/// `None` if the form has faults, all of which are then noted in it.
async fn plan(
    request: &ConsoleRequest,
    form: &mut FormState,
    file: Option<UploadedFile>,
) -> Result<Option<WithNotes<(RunPlan, PipelineTask)>>> {
    let texts = read_texts(form, file).await?;
    let config = match form.text("model") {
        "" => Err(Error::invalid("choose a model.")),
        model => jobs::usable(&request.server.config, model),
    };
    let config = form.accept("model", config)?;
    let sample: Option<NonZeroUsize> =
        form.parsed("sample", "give the sample as a whole number, such as 20.");
    let name = form.optional("name");
    if let Some(Err(problem)) = name.as_ref().map(|name| names::check("run", name)) {
        form.refuse("name", &problem);
    }
    let (Some((source, WithNotes { value: mut contexts, mut notes })), Some(config), true) =
        (texts, config, form.is_valid())
    else {
        return Ok(None);
    };

    if let Some(count) = sample.map(NonZeroUsize::get) {
        if count > contexts.len() {
            notes.push(
                format!("The sample is larger than the {} given, so all are used.", contexts.len()).into(),
            );
        }
        // As `tacit iie --sample` draws by default.
        contexts = Seeded::new(0, "contexts").sample(contexts, count);
    }

    let name = name.map_or(RunName::After(source), RunName::Chosen);
    let mut plan = RunPlan {
        name,
        model: config.model.clone(),
        sampling: config.sampling,
        prompts: pipelines::iie_prompts(None)?,
        contexts,
    };
    let task = if is_relations(form) {
        graphs::choosing::task(request.store(), form, config, &mut plan).await?
    } else {
        Some(PipelineTask::Iie)
    };
    Ok(task.map(|task| WithNotes { value: (plan, task), notes }))
}

fn is_relations(form: &FormState) -> bool {
    form.text("kind") == RunKind::Relations.name()
}

/// The contexts, with a name for where they came from.
async fn read_texts(
    form: &mut FormState,
    file: Option<UploadedFile>,
) -> Result<Option<(String, WithNotes<Vec<Context>>)>> {
    let pasted = form.optional("texts").map(|_| form.exact("texts").to_owned());
    let (field, file) = match (file, pasted) {
        (Some(file), None) => ("file", file),
        (None, Some(texts)) => (
            "texts",
            UploadedFile {
                name: if is_relations(form) { "Pasted text" } else { "Pasted texts" }.to_owned(),
                bytes: texts.into(),
            },
        ),
        (None, None) => {
            return form.accept("file", Err(Error::invalid("choose a file, or paste some texts.")));
        }
        _ => return form.accept("texts", Err(Error::invalid("give a file or pasted texts, but not both."))),
    };

    let source = Path::new(&file.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let column = form.optional("column");
    let read = if is_relations(form) { tabular::contexts::read_documents } else { tabular::contexts::read };
    let read = off_thread(move || read(&file.name, &file.bytes, column.as_deref())).await;
    Ok(form.accept(field, read)?.map(|read| (source, read)))
}

/// A large file must not hold up the participants whom this thread also serves.
async fn off_thread<T: Send + 'static>(read: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    offload::run(async move || read()).await
}
