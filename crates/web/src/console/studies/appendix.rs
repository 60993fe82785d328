//! The appendix for an ethics board or a reviewer, to print or to keep.

use actix_web::HttpResponse;
use tacit_app::accounts::Role;
use tacit_app::studies::appendix;
use tacit_base::error::Result;

use crate::console::report_page;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::downloads::download;
use crate::preview;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("/appendix", page).get("/appendix.html", file);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    let home = request.home();
    let file = format!("{home}/appendix.html{}", request.query()?.to_query());
    let links = [("Back to the study", home), ("Download this page", file)];
    report_page::respond(&request, &html(&request).await?, &links)
}

async fn file(request: StudyRequest) -> Result<HttpResponse> {
    Ok(download(&format!("{}-appendix.html", request.study().name), html(&request).await?))
}

async fn html(request: &StudyRequest) -> Result<String> {
    let study = request.study().clone();
    let of_draft = request.query()?.is_ticked("draft");
    let write = request.requester().run(async move |store, actor, now| {
        preview::appendix(&appendix::of_study(store, actor, &study, of_draft, now).await?)
    });
    write.await
}
