//! The two ways to a workbench: from a text, or from a document of a run.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::jobs;
use tacit_app::workbench::model::SuggestionTarget;
use tacit_app::workbench::sources;
use tacit_app::workbench::sources::WorkbenchSource;
use tacit_base::error::{Error, Result};
use tacit_files::tabular::WithNotes;
use tacit_store::workbench::Workbench;

use super::path;
use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::remedies::sentence;
use crate::console::request::ConsoleRequest;
use crate::console::runs::workbench::{reading, start_reading};
use crate::console::upload::UploadedFile;
use crate::offload;
use crate::workbench::ready_models;

pub const MAX_TEXT_MEBIBYTES: usize = 32;
const MAX_DOCUMENTS_LISTED: usize = 500;

pub async fn ask(request: ConsoleRequest) -> Result<HttpResponse> {
    let query = request.query()?;
    let Some(run) = query.optional("run") else {
        return form_page(&request, &FormState::default(), None).await;
    };

    let mut ids = sources::document_ids(request.store(), &run).await?;
    if let Some(wanted) = query.optional("document") {
        ids.retain(|id| *id == wanted);
    }
    let documents: Vec<_> = ids.into_iter().take(MAX_DOCUMENTS_LISTED).map(|id| [id.clone(), id]).collect();
    request.form_page("workbench/of_run", json!({ "run": run, "documents": documents }), &query).await
}

pub async fn of_text(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let sent = file.as_ref().map(|file| file.name.clone());
    let model = form.optional("model").map(|model| jobs::usable(&request.server.config, &model)).transpose();
    let model = form.accept("model", model)?.flatten();
    let read = read(&mut form, file).await?;
    let reading = model.map(|model| reading(&mut form, model, SuggestionTarget::Everything));

    let Some(WithNotes { value: source, notes }) = read.filter(|_| form.is_valid()) else {
        return form_page(&request, &form, sent).await;
    };
    let Some(source) = form.accept("title", source.titled(form.optional("title").as_deref()))? else {
        return form_page(&request, &form, sent).await;
    };
    let Some(workbench) = form.accept("file", create(&request, source).await)? else {
        return form_page(&request, &form, sent).await;
    };

    let next = match reading {
        Some(reading) => start_reading(&request, &workbench, &reading).await?,
        None => path(&workbench),
    };
    redirect_with_notes(&request, &next, &remedies::notes(&notes)).await
}

pub async fn of_run(request: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let source =
        WorkbenchSource::of_run(request.store(), form.text("run"), form.optional("document").as_deref())
            .await?;
    let workbench = create(&request, source).await?;
    Ok(request.redirect(&path(&workbench)))
}

async fn create(request: &ConsoleRequest, source: WorkbenchSource) -> Result<Workbench> {
    sources::create(request.store(), request.actor(), source, None, request.now).await
}

async fn redirect_with_notes(request: &ConsoleRequest, next: &str, notes: &[String]) -> Result<HttpResponse> {
    if notes.is_empty() {
        return Ok(request.redirect(next));
    }
    let notes: Vec<String> =
        notes.iter().map(|note| sentence(&note.replace(char::is_control, " "))).collect();
    request.flash(&notes.join(" "), next).await
}

async fn read(
    form: &mut FormState,
    file: Option<UploadedFile>,
) -> Result<Option<WithNotes<WorkbenchSource>>> {
    let pasted = form.optional("text").map(|_| form.exact("text").to_owned());
    let (field, file) = match (file, pasted) {
        (Some(file), None) => ("file", file),
        (None, Some(text)) => ("text", UploadedFile { name: "Pasted text".to_owned(), bytes: text.into() }),
        (None, None) => return form.accept("file", Err(Error::invalid("choose a file, or paste a text."))),
        _ => return form.accept("text", Err(Error::invalid("give a file or a pasted text, but not both."))),
    };
    let read = offload::run(async move || WorkbenchSource::of_file(&file.name, &file.bytes, None)).await;
    form.accept(field, read)
}

/// `sent` names the file that came with a faulty form, which a browser cannot be made to keep.
async fn form_page(request: &ConsoleRequest, form: &FormState, sent: Option<String>) -> Result<HttpResponse> {
    let runs = sources::graph_runs(request.store()).await?;
    let view = json!({ "models": ready_models(&request.server.config), "runs": runs, "sent": sent, "limit": MAX_TEXT_MEBIBYTES });
    request.form_page("workbench/new", view, form).await
}
