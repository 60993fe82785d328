//! A study's documents.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::workbench::annotation::documents;
use tacit_app::workbench::sources;
use tacit_app::workbench::sources::WorkbenchSource;
use tacit_base::error::{Error, Result};
use tacit_files::tabular::WithNotes;

use super::AnnotationRequest;
use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::ConsoleRequest;
use crate::console::upload::UploadedFile;
use crate::offload;

pub async fn show(request: ConsoleRequest) -> Result<HttpResponse> {
    page(&AnnotationRequest::by_organiser(&request).await?, &request.query()?).await
}

pub async fn add(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let AnnotationRequest { store, actor, ref study, .. } = current;

    let (field, read) = match (file, form.optional("run")) {
        (Some(file), None) => {
            let read = async move || WorkbenchSource::all_of_file(&file.name, &file.bytes, None);
            ("file", offload::run(read).await)
        }
        (None, Some(run)) => ("run", documents::of_run(store, &run).await),
        _ => ("file", Err(Error::invalid("choose either a file or a run."))),
    };
    let Some(WithNotes { value: sources, notes }) = form.accept(field, read)? else {
        return page(&current, &form).await;
    };

    let genre = form.optional("genre");
    let added = documents::add(store, actor, study, sources, genre.as_deref(), request.now).await;
    let Some(added) = form.accept(field, added)? else { return page(&current, &form).await };

    let mut news = vec![added.summary_message()];
    news.extend(remedies::notes(&notes));
    // The next file is likely to be of the same genre.
    let again = FormState::default().with_any("genre", genre).to_query();
    current.flash(&news.join(" ").replace(char::is_control, " "), &format!("/documents{again}")).await
}

pub async fn change(request: ConsoleRequest, form: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let AnnotationRequest { store, actor, ref study, .. } = current;
    let document = current.document().await?;

    if form.is_ticked("remove") {
        documents::remove(store, actor, study, &document, request.now).await?;
        current.flash("The document is removed.", "/documents").await
    } else {
        documents::set_genre(store, actor, study, &document, form.text("genre"), request.now).await?;
        current.flash("The genre is saved.", "/documents").await
    }
}

async fn page(current: &AnnotationRequest<'_>, form: &FormState) -> Result<HttpResponse> {
    let mut runs = vec![[String::new(), "None".to_owned()]];
    for run in sources::graph_runs(current.store).await? {
        runs.push([run.name.clone(), run.name]);
    }

    let view =
        json!({ "progress": current.progress().await?, "runs": runs, "limit": documents::MAX_MEBIBYTES });
    current.page("documents", view, form).await
}
