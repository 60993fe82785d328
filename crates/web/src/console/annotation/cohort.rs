//! A study's annotators, their links and their tasks.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::workbench::annotation::{Annotator, audited, cohort, judging};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_items::adjudication::pseudonym;

use super::AnnotationRequest;
use crate::console::erasing::{is_confirmed, with_traces};
use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::upload::UploadedFile;
use crate::downloads::{download, logged_as};

pub const MAX_MEBIBYTES: usize = 10;

pub async fn show(open: AnnotationRequest) -> Result<HttpResponse> {
    page(&open, &FormState::default()).await
}

pub async fn invite(
    open: AnnotationRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let (store, study) = (open.visit.store(), &open.study);
    let (field, invited) = match (file, form.optional("people")) {
        (Some(file), None) => ("file", cohort::invite(store, study, &file.name, &file.bytes).await),
        (None, Some(people)) => ("people", cohort::invite_typed(store, study, people.lines()).await),
        _ => ("people", Err(Error::invalid("either type the people's names or choose a file."))),
    };
    let Some(invited) = form.accept(field, invited)? else { return page(&open, &form).await };
    let added = counted(invited.added, "annotator");
    let repeats =
        (invited.already_invited > 0).then(|| format!("{} already had a link.", invited.already_invited));
    let news: Vec<String> = [format!("Added {added}.")]
        .into_iter()
        .chain(repeats)
        .chain(remedies::notes(&invited.notes))
        .collect();
    open.done(&format!("added {added}"), &news.join(" ").replace(char::is_control, " "), "/annotators").await
}

pub async fn links(open: AnnotationRequest) -> Result<HttpResponse> {
    let links =
        cohort::links(open.visit.store(), &open.study, |token| open.visit.site().annotator_link(token))
            .await?;
    let file = download(&format!("{}-links.csv", open.study.name), cohort::links_csv(&links)?);
    Ok(logged_as(&audited(&open.study, "the annotators' links"), file))
}

pub async fn purge(open: AnnotationRequest, mut form: FormState) -> Result<HttpResponse> {
    if !is_confirmed(&mut form) {
        return page(&open, &form).await;
    }
    let (count, traces) = cohort::purge_ids(open.visit.store(), &open.study).await?;
    let ids = counted(count, "id");
    open.done(&format!("purged {ids}"), &with_traces(&format!("Purged {ids}."), &traces), "/annotators").await
}

pub async fn assign(open: AnnotationRequest) -> Result<HttpResponse> {
    let assigned = cohort::assign(open.visit.store(), &open.study).await?;
    open.done(&format!("assigned {}", counted(assigned.tasks, "task")), &assigned.summary_message(), "").await
}

pub async fn show_one(open: AnnotationRequest) -> Result<HttpResponse> {
    let (annotator, progress) = (named(&open).await?, open.progress().await?);
    let who = pseudonym(annotator.number);
    let view = json!({
        "own": progress.annotators.iter().find(|it| it.annotator == who),
        "progress": progress,
        "annotator": who,
        "id": annotator.identity,
        "standing": annotator.standing(),
        "link": open.visit.site().annotator_link(&annotator.token),
    });
    open.page("annotator", view, &FormState::default()).await
}

pub async fn graphs(open: AnnotationRequest) -> Result<HttpResponse> {
    let graphs = judging::graphs(open.visit.store(), &open.study, named(&open).await?.number).await?;
    Ok(download(&format!("{}-{}.json", open.study.name, graphs.model), judging::to_json(&graphs)?))
}

pub async fn change(open: AnnotationRequest, mut form: FormState) -> Result<HttpResponse> {
    let (store, annotator) = (open.visit.store(), named(&open).await?);
    let who = pseudonym(annotator.number);
    let (action, news) = match (form.parsed("reopen", ""), form.text("wish")) {
        (Some(document), _) => {
            cohort::reopen(store, &annotator, document).await?;
            (
                format!("reopened a task of {who}"),
                "The task is open again, and does not count until it is handed in.",
            )
        }
        (_, "renew") => {
            cohort::renew_link(store, &annotator).await?;
            (format!("gave {who} a new link"), "Here is the new link. The old one no longer works.")
        }
        (_, wish @ ("remove" | "erase")) => {
            cohort::remove(store, &annotator, wish == "erase", open.visit.now).await?;
            (format!("{wish}d {who}"), "Their places are free. Assign them from the overview.")
        }
        _ => return Err(Error::invalid("choose what to do.")),
    };
    open.done(&action, news, &format!("/annotator/{who}")).await
}

async fn named(open: &AnnotationRequest) -> Result<Annotator> {
    cohort::named(&mut open.visit.store().read().await?, &open.study, open.visit.part("annotator")).await
}

async fn page(open: &AnnotationRequest, form: &FormState) -> Result<HttpResponse> {
    let view = json!({ "progress": open.progress().await?, "is_local": open.visit.site().is_local() });
    open.page("annotators", view, form).await
}
