//! A study's team, and invitations to it.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::credentials::AccountName;
use tacit_app::accounts::links::LinkPurpose;
use tacit_app::accounts::{Actor, Rank, Role, links, members};
use tacit_base::error::{Error, Result};

use super::form::FormState;
use super::people::show_new_link;
use super::router::ConsoleRouter;
use crate::console::request::StudyRequest;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("/members", page);
    table
        .open_to(Role::Owner)
        .post("/members", set_role)
        .post("/members/invitations", invite)
        .post("/members/invitations/{link}/cancel", cancel);
}

async fn page(visit: StudyRequest) -> Result<HttpResponse> {
    show(&visit, FormState::default()).await
}

async fn show(visit: &StudyRequest, sent: FormState) -> Result<HttpResponse> {
    let (mut db, study) = (visit.store().read().await?, visit.study().name.as_str());
    let (members, mut invitations, mut others) =
        (db.members(study).await?, db.links(visit.now).await?, db.accounts().await?);
    drop(db);
    invitations.retain(|link| link.purpose.study() == Some(study));
    others.retain(|other| {
        sees_every_account(visit) && members.iter().all(|member| member.account.id != other.id)
    });
    let others: Vec<[String; 2]> =
        others.into_iter().map(|other| [other.id.to_string(), other.email]).collect();
    let view = json!({ "members": members, "invitations": invitations, "others": others });
    visit
        .form_page("study/members", view, &sent.over(FormState::default().with("invited_as", "analyst")))
        .await
}

async fn set_role(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let (store, study, me) = (visit.store(), visit.study(), &visit.who.account);
    let role = if form.is_ticked("remove") { None } else { Some(form.choice("role")?) };
    let id = form.text("account").parse().unwrap_or_default();
    let is_member =
        store.read().await?.members(&study.name).await?.iter().any(|member| member.account.id == id);
    if !is_member && !sees_every_account(&visit) {
        return Err(Error::not_found("that person is not a member. Invite them by a link."));
    }
    let account = store.read().await?.account(id).await?;
    let changed = members::set_role(store, Actor::Account(me), study, &account, role, visit.now).await;
    match (form.accept("", changed)?, role) {
        (None, _) => show(&visit, form).await,
        (_, None) if account.id == me.id => {
            visit.outside().flash("You have left the study's team.", "").await
        }
        (_, None) => visit.flash(&format!("{} is no longer a member.", account.name), "/members").await,
        (_, Some(role)) => {
            visit.flash(&format!("{} is now an {}.", account.name, role.as_str()), "/members").await
        }
    }
}

/// Anyone else adds members by link alone, and so learns nothing of who has an account.
fn sees_every_account(visit: &StudyRequest) -> bool {
    visit.who.account.rank == Rank::Administrator
}

async fn invite(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let Some(invitee) = form.read("invitee", AccountName::parse)? else { return show(&visit, form).await };
    let (study, role) = (visit.study().name.clone(), form.choice("invited_as")?);
    let purpose = LinkPurpose::Member { invitee: invitee.as_str().to_owned(), study, role };
    show_new_link(&visit, &visit.who.account, &purpose, "/members").await
}

async fn cancel(visit: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let (actor, study) = (Actor::Account(&visit.who.account), Some(visit.study().name.as_str()));
    links::cancel(visit.store(), actor, visit.number("link")?, study, visit.now).await?;
    visit.flash("The invitation is cancelled.", "/members").await
}
