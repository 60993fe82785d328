//! A study's team, and invitations to it.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::credentials::AccountName;
use tacit_app::accounts::links::LinkPurpose;
use tacit_app::accounts::members::Team;
use tacit_app::accounts::{Role, links, members};
use tacit_base::error::Result;

use crate::console::accounts::people::show_new_link;
use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("/members", page);
    table
        .open_to(Role::Owner)
        .post("/members", set_role)
        .post("/members/invitations", invite)
        .post("/members/invitations/{link}/cancel", cancel);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, FormState::default()).await
}

async fn show(request: &StudyRequest, sent: FormState) -> Result<HttpResponse> {
    let actor = request.actor();
    let Team { members, invitations, others } =
        members::team(request.store(), actor, &request.study().name, request.now).await?;

    let others: Vec<[String; 2]> =
        others.into_iter().map(|other| [other.id.to_string(), other.email]).collect();
    let view = json!({ "members": members, "invitations": invitations, "others": others });
    request
        .form_page("study/members", view, &sent.over(FormState::default().with("invited_as", "analyst")))
        .await
}

async fn set_role(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let actor = request.actor();
    let study = &request.study().name;
    let role = if form.is_ticked("remove") { None } else { Some(form.choice("role")?) };
    let id = form.text("account").parse().unwrap_or_default();

    let account = members::manageable_account(request.store(), actor, study, id).await?;
    let changed = members::change_role(request.store(), actor, study, account.id, role, request.now).await;

    match (form.accept("", changed)?, role) {
        (None, _) => show(&request, form).await,
        (_, None) if account.id == request.who.account.id => {
            request.outside().flash("You have left the study's team.", "").await
        }
        (_, None) => request.flash(&format!("{} is no longer a member.", account.name), "/members").await,
        (_, Some(role)) => {
            request.flash(&format!("{} is now an {}.", account.name, role.as_str()), "/members").await
        }
    }
}

async fn invite(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let Some(invitee) = form.read("invitee", AccountName::parse)? else { return show(&request, form).await };
    let study = request.study().name.clone();
    let role = form.choice("invited_as")?;
    let purpose = LinkPurpose::Member { invitee: invitee.as_str().to_owned(), study, role };
    show_new_link(&request, &request.who.account, &purpose, "/members").await
}

async fn cancel(request: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let actor = request.actor();
    let study = Some(request.study().name.as_str());
    links::cancel(request.store(), actor, request.number("link")?, study, request.now).await?;
    request.flash("The invitation is cancelled.", "/members").await
}
