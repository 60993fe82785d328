//! Inviting people, and their personal links. Each download is audited.

use actix_web::HttpResponse;
use tacit_app::studies::fieldwork::invitations;
use tacit_app::studies::fieldwork::invitations::InvitationResult;
use tacit_base::error::Result;

use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::StudyRequest;
use crate::console::upload::UploadedFile;
use crate::downloads::{already_logged, download};

pub const MAX_FILE_MEBIBYTES: usize = 10;

pub async fn invite(
    request: StudyRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let cohort = super::stored(&request).await?;
    let study = request.study().clone();
    let name = cohort.settings.name.clone();
    let inviting = request.requester().run(async move |store, actor, now| {
        let file = UploadedFile::required(file)?;
        invitations::invite(store, actor, &study, &name, file.as_input(), now).await
    });
    let Some(InvitationResult { added, already_invited, notes }) = form.accept("file", inviting.await)?
    else {
        return super::show(&request, &cohort, &form).await;
    };

    let mut message = vec![format!("{added} invited.")];
    if already_invited > 0 {
        message.push(format!("{already_invited} had a link already."));
    }
    message.extend(remedies::notes(&notes));
    request.flash(&message.join(" "), &format!("/cohort/{}", cohort.settings.name)).await
}

pub async fn links(request: StudyRequest) -> Result<HttpResponse> {
    let study = request.study();
    let cohort = request.part("cohort");
    let address = |token: &str| request.site().join_link(token);
    let links =
        invitations::links(request.store(), request.actor(), study, cohort, address, request.now).await?;

    let name = format!("{}-{cohort}-links.csv", study.name);
    Ok(already_logged(download(&name, invitations::to_csv(&links)?)))
}
