//! A study's documents.

use actix_web::{HttpResponse, web};
use serde_json::json;
use tacit_app::workbench::annotation::documents;
use tacit_app::workbench::sources::WorkbenchSource;
use tacit_base::error::{Error, Result};
use tacit_files::tabular::WithNotes;
use tacit_store::runs::RunKind;

use super::AnnotationRequest;
use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::upload::UploadedFile;

pub async fn show(open: AnnotationRequest) -> Result<HttpResponse> {
    page(&open, &open.visit.query()?).await
}

pub async fn add(
    open: AnnotationRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let store = open.visit.store();
    let (field, read) = match (file, form.optional("run")) {
        (Some(file), None) => (
            "file",
            web::block(move || WorkbenchSource::all_of_file(&file.name, &file.bytes, None))
                .await
                .map_err(Error::internal)?,
        ),
        (None, Some(run)) => ("run", documents::of_run(store, &run).await),
        _ => ("file", Err(Error::invalid("choose either a file or a run."))),
    };
    if let Some(WithNotes { value: starts, notes }) = form.accept(field, read)? {
        let added = documents::add(store, &open.study, starts, form.optional("genre").as_deref()).await;
        if let Some(added) = form.accept(field, added)? {
            let news = [vec![added.summary_message()], remedies::notes(&notes)]
                .concat()
                .join(" ")
                .replace(char::is_control, " ");
            // The next file is likely to be of the same genre.
            let again = FormState::default().with("genre", form.text("genre")).to_query();
            return open.done("added documents", &news, &format!("/documents{again}")).await;
        }
    }
    page(&open, &form).await
}

pub async fn change(open: AnnotationRequest, form: FormState) -> Result<HttpResponse> {
    let (store, document) = (open.visit.store(), open.document().await?);
    if form.is_ticked("remove") {
        documents::remove(store, &open.study, &document).await?;
        return open
            .done(&format!("removed \"{}\"", document.name), "The document is removed.", "/documents")
            .await;
    }
    documents::set_genre(store, &document, form.text("genre")).await?;
    open.done(&format!("changed the genre of \"{}\"", document.name), "The genre is saved.", "/documents")
        .await
}

async fn page(open: &AnnotationRequest, form: &FormState) -> Result<HttpResponse> {
    let runs = open.visit.store().read().await?.runs().await?.into_iter();
    let runs = runs
        .filter(|run| run.finished && run.kind == RunKind::Relations)
        .map(|run| [run.name.clone(), run.name]);
    let runs: Vec<_> = [[String::new(), "None".to_owned()]].into_iter().chain(runs).collect();
    let view = json!({ "progress": open.progress().await?, "runs": runs, "limit": documents::MAX_MEBIBYTES });
    open.page("documents", view, form).await
}
