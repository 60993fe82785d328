//! The lists that say who people are: invitations and payments. Each download is audited.

use actix_web::HttpResponse;
use tacit_app::studies::invitations::InvitationResult;
use tacit_app::studies::payments::PaymentList;
use tacit_app::studies::{invitations, payments};
use tacit_base::error::{Error, Result};

use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::StudyRequest;
use crate::console::upload::UploadedFile;
use crate::downloads::{download, logged_as};
use crate::offload;

pub const MAX_FILE_MEBIBYTES: usize = 10;

pub async fn invite(
    visit: StudyRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let cohort = super::stored(&visit).await?;
    let (store, study, name) = (visit.store().clone(), cohort.study, cohort.settings.name.clone());
    let inviting = offload::run(async move || {
        let file = file.ok_or_else(|| Error::invalid("choose a file first."))?;
        invitations::invite(&store, study, &name, &file.name, &file.bytes).await
    });
    let Some(InvitationResult { added, already_invited, notes }) = form.accept("file", inviting.await)?
    else {
        return super::show(&visit, &cohort, &form).await;
    };
    let name = &cohort.settings.name;
    let again = (already_invited > 0).then(|| format!("{already_invited} had a link already."));
    let message: Vec<String> =
        [format!("{added} invited.")].into_iter().chain(again).chain(remedies::notes(&notes)).collect();
    visit
        .done(
            &format!("invited {added} to the cohort {name}"),
            &message.join(" "),
            &format!("/cohort/{name}"),
        )
        .await
}

pub async fn links(visit: StudyRequest) -> Result<HttpResponse> {
    let (study, cohort) = (visit.study(), visit.part("cohort"));
    let links =
        invitations::links(visit.store(), study.id, cohort, |token| visit.site().join_link(token)).await?;
    let file = download(&format!("{}-{cohort}-links.csv", study.name), invitations::to_csv(&links)?);
    Ok(logged_as(&format!("the personal links of the cohort {cohort}"), file))
}

pub async fn payments(visit: StudyRequest) -> Result<HttpResponse> {
    let (study, cohort) = (visit.study(), visit.part("cohort"));
    let list = visit.query()?.choice("list")?;
    let (noun, extension) = match list {
        PaymentList::Approvals => ("approvals", "txt"),
        PaymentList::Bonuses => ("bonuses", "txt"),
        PaymentList::All => ("payments", "csv"),
    };
    let content = payments::write(&payments::of_cohort(visit.store(), study.id, cohort).await?, list)?;
    let file = download(&format!("{}-{cohort}-{noun}.{extension}", study.name), content);
    Ok(logged_as(&format!("the {noun} of the cohort {cohort}"), file))
}
