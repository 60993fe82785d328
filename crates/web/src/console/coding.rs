//! Coding a study: how far it has got, a model's suggestions, and the table of codes.

mod context;
mod view;

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::coding;
use tacit_app::studies::coding::{CodingData, background, spreadsheet};
use tacit_base::error::{ErrorKind, Result};
use tacit_base::text::words::counted;
use tacit_files::tabular::write::TableFormat;
use tacit_forms::codes::{CodeQuestion, Coder};

use super::form::FormState;
use super::remedies::sentence;
use super::router::ConsoleRouter;
use super::upload::UploadedFile;
use crate::console::remedies;
use crate::console::request::StudyRequest;
use crate::{downloads, offload};

const HOME: &str = "/coding";

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Analyst)
        .get(HOME, overview)
        .post("/coding/suggest", suggest)
        .post("/coding/stop", stop)
        .post("/coding/discard", discard)
        .get("/coding/table", export)
        .upload("/coding/table", spreadsheet::MAX_MEBIBYTES, import)
        .get("/coding/context/{context}", context::page)
        .post("/coding/context/{context}", context::save);
}

async fn material(visit: &StudyRequest) -> Result<CodingData> {
    let (store, study) = (visit.store().clone(), visit.study().clone());
    offload::queue(async move || CodingData::gather(&store, &study, &[]).await).await
}

fn coder(visit: &StudyRequest) -> Coder {
    Coder::Person(visit.who.account.email.clone())
}

async fn overview(visit: StudyRequest) -> Result<HttpResponse> {
    show(&visit, FormState::default()).await
}

async fn show(visit: &StudyRequest, form: FormState) -> Result<HttpResponse> {
    let job = background::status(visit.store(), visit.study().id).await?;
    let material = material(visit).await?;
    let progress = offload::run(async move || Ok(material.progress())).await?;
    let offers = visit.server.config.models.iter();
    let models: Vec<[String; 2]> =
        offers.map(|offer| [offer.model.to_string(), offer.label.clone()]).collect();
    let form = form.over(FormState::default().with_any("model", job.as_ref().map(|job| &job.model)));
    let outcome = job.as_ref().and_then(|job| job.outcome.as_deref()).map(sentence);
    let view = json!({
        "next": progress.next_open(0), "progress": progress, "job": job, "outcome": outcome, "models": models,
    });
    visit.form_page("coding/overview", view, &form).await
}

async fn suggest(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let model = form.text("model").to_owned();
    let started =
        background::start(visit.store(), &visit.server.config, visit.study(), &model, visit.now).await;
    if form.accept("model", started)?.is_none() {
        return show(&visit, form).await;
    }
    visit.done(&format!("had {model} suggest codes"), "The model has started.", HOME).await
}

async fn stop(visit: StudyRequest, _: FormState) -> Result<HttpResponse> {
    background::stop(visit.store(), visit.study().id).await?;
    visit.done("stopped the suggesting of codes", "Stopped. The suggestions so far are kept.", HOME).await
}

async fn discard(visit: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let (material, store, coder) = (material(&visit).await?, visit.store().clone(), coder(&visit));
    let discarding = async move || {
        let all = &CodeQuestion::all();
        coding::edit(&store, material.study, &material.passages, coder, |it| Ok(it.discard_suggestions(all)))
            .await
    };
    let suggestions = counted(offload::run(discarding).await?, "suggestion");
    visit.done(&format!("discarded {suggestions}"), &format!("{suggestions} discarded."), HOME).await
}

async fn export(visit: StudyRequest) -> Result<HttpResponse> {
    let (format, material): (TableFormat, _) =
        (visit.query()?.choice("format").unwrap_or_default(), material(&visit).await?);
    let bytes = offload::queue(async move || spreadsheet::export(&material, format)).await?;
    Ok(downloads::download(&format!("{}-codes.{}", visit.study().name, format.extension()), bytes))
}

async fn import(
    visit: StudyRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let Some(file) = file else {
        form.refuse("file", "choose the table of codes.");
        return show(&visit, form).await;
    };
    let (material, store, coder) = (material(&visit).await?, visit.store().clone(), coder(&visit));
    let importing =
        async move || spreadsheet::import(&store, &material, coder, &file.name, &file.bytes).await;
    let read = match offload::queue(importing).await {
        Err(faults) if faults.kind() == ErrorKind::Invalid => {
            faults.problem().lines().for_each(|fault| form.refuse("", fault));
            return show(&visit, form).await;
        }
        other => other?,
    };
    let codes = counted(read.value, "code");
    let notes = remedies::notes(&read.notes).join(" ").replace(char::is_control, " ");
    visit.done(&format!("imported {codes}"), &format!("{codes} imported. {notes}"), HOME).await
}
