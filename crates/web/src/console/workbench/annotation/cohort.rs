//! A study's annotators, their links and their tasks.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::workbench::annotation::cohort::AnnotatorList;
use tacit_app::workbench::annotation::{Annotator, audit_entry, cohort, judging};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_items::adjudication::pseudonym;

use super::AnnotationRequest;
use crate::console::erasing::{is_confirmed, with_traces};
use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::ConsoleRequest;
use crate::console::upload::UploadedFile;
use crate::downloads::{download, logged_as};

pub const MAX_MEBIBYTES: usize = 10;

pub async fn show(request: ConsoleRequest) -> Result<HttpResponse> {
    page(&AnnotationRequest::by_organiser(&request).await?, &FormState::default()).await
}

pub async fn invite(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let (field, list) = match (file, form.optional("people")) {
        (Some(file), None) => ("file", AnnotatorList::from_file(&file.name, &file.bytes)),
        (None, Some(people)) => ("people", Ok(AnnotatorList::typed(people.lines()))),
        _ => ("people", Err(Error::invalid("either type the people's names or choose a file."))),
    };
    let Some(list) = form.accept(field, list)? else { return page(&current, &form).await };

    let invited = cohort::invite(current.store, current.actor, &current.study, list, request.now).await;
    let Some(invited) = form.accept(field, invited)? else { return page(&current, &form).await };

    let mut news = vec![format!("Added {}.", counted(invited.added, "annotator"))];
    if invited.already_invited > 0 {
        news.push(format!("{} already had a link.", invited.already_invited));
    }
    news.extend(remedies::notes(&invited.notes));
    current.flash(&news.join(" ").replace(char::is_control, " "), "/annotators").await
}

pub async fn links(request: ConsoleRequest) -> Result<HttpResponse> {
    let AnnotationRequest { store, actor, study, .. } = AnnotationRequest::by_organiser(&request).await?;
    let links = cohort::links(store, actor, &study, |token| request.site().annotator_link(token)).await?;

    let file = download(&format!("{}-links.csv", study.name), cohort::links_csv(&links)?);
    Ok(logged_as(&audit_entry(&study, cohort::LINKS_IN_AUDIT_LOG), file))
}

pub async fn purge(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    if !is_confirmed(&mut form) {
        return page(&current, &form).await;
    }

    let (count, traces) =
        cohort::purge_ids(current.store, current.actor, &current.study, request.now).await?;
    let news = format!("Purged {}.", counted(count, "id"));
    current.flash(&with_traces(&news, &traces), "/annotators").await
}

pub async fn assign(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let assigned = cohort::assign(current.store, current.actor, &current.study, request.now).await?;
    current.flash(&assigned.summary_message(), "").await
}

pub async fn show_one(request: ConsoleRequest) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let annotator = named(&current).await?;
    let progress = current.progress().await?;

    let who = pseudonym(annotator.number);
    let view = json!({
        "own": progress.annotators.iter().find(|it| it.annotator == who),
        "progress": progress,
        "annotator": who,
        "id": annotator.identity,
        "standing": annotator.standing(),
        "link": request.site().annotator_link(&annotator.token),
    });
    current.page("annotator", view, &FormState::default()).await
}

pub async fn graphs(request: ConsoleRequest) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let annotator = named(&current).await?;
    let graphs = judging::graphs(current.store, current.actor, &current.study, &annotator).await?;
    Ok(download(&format!("{}-{}.json", current.study.name, graphs.model), judging::to_json(&graphs)?))
}

pub async fn change(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::by_organiser(&request).await?;
    let AnnotationRequest { store, actor, ref study, .. } = current;
    let annotator = named(&current).await?;

    let news = match (form.parsed("reopen", ""), form.text("wish")) {
        (Some(document), _) => {
            cohort::reopen(store, actor, study, &annotator, document, request.now).await?;
            "The task is open again, and does not count until it is handed in."
        }
        (_, "renew") => {
            cohort::renew_link(store, actor, study, &annotator, request.now).await?;
            "Here is the new link. The old one no longer works."
        }
        (_, button @ ("remove" | "erase")) => {
            cohort::remove(store, actor, study, &annotator, button == "erase", request.now).await?;
            "Their places are free. Assign them from the overview."
        }
        _ => return Err(Error::invalid("choose what to do.")),
    };
    current.flash(news, &format!("/annotator/{}", pseudonym(annotator.number))).await
}

async fn named(current: &AnnotationRequest<'_>) -> Result<Annotator> {
    cohort::named(current.store, current.actor, &current.study, current.request.part("annotator")).await
}

async fn page(current: &AnnotationRequest<'_>, form: &FormState) -> Result<HttpResponse> {
    let view =
        json!({ "progress": current.progress().await?, "is_local": current.request.site().is_local() });
    current.page("annotators", view, form).await
}
