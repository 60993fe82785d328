//! The administrator's view of every account.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::credentials::AccountName;
use tacit_app::accounts::links::LinkPurpose;
use tacit_app::accounts::{Account, Actor, Rank, links, people, sign_ins};
use tacit_base::error::Result;

use super::form::FormState;
use super::router::ConsoleRouter;
use crate::console::request::ConsoleRequest;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Administrator)
        .get("/people", list)
        .post("/people", invite)
        .post("/people/links/{link}/cancel", cancel)
        .get("/people/{person}", page)
        .post("/people/{person}", set_rank)
        .post("/people/{person}/reset", reset)
        .post("/people/{person}/sign-out", sign_out)
        .post("/people/{person}/remove", remove);
}

/// Makes a link and shows it. There is no redirect, since the link is stored nowhere.
pub async fn show_new_link<Who>(
    visit: &ConsoleRequest<Who>,
    maker: &Account,
    purpose: &LinkPurpose,
    back: &str,
) -> Result<HttpResponse> {
    let token = links::make(visit.store(), Actor::Account(maker), purpose, visit.now).await?;
    let link = links::find(visit.store(), &token, visit.now).await?;
    visit
        .page("new_link", json!({ "link": link, "address": visit.site().account_link(&token), "back": back }))
        .await
}

async fn list(visit: ConsoleRequest) -> Result<HttpResponse> {
    show_list(&visit, &FormState::default().with("rank", "guest")).await
}

async fn show_list(visit: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let actor = Actor::Account(&visit.who);
    let accounts = people::list(visit.store(), actor).await?;
    let links = links::list(visit.store(), actor, visit.now).await?;
    visit.form_page("people", json!({ "accounts": accounts, "links": links }), form).await
}

async fn invite(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let Some(invitee) = form.read("invitee", AccountName::parse)? else {
        return show_list(&visit, &form).await;
    };
    let purpose = LinkPurpose::Account { invitee: invitee.as_str().to_owned(), rank: form.choice("rank")? };
    show_new_link(&visit, &visit.who, &purpose, "/people").await
}

async fn cancel(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    links::cancel(visit.store(), Actor::Account(&visit.who), visit.number("link")?, None, visit.now).await?;
    visit.flash("The link is cancelled.", "/people").await
}

async fn page(visit: ConsoleRequest) -> Result<HttpResponse> {
    show(&visit, &person(&visit).await?, FormState::default()).await
}

async fn show(visit: &ConsoleRequest, person: &Account, sent: FormState) -> Result<HttpResponse> {
    let actor = Actor::Account(&visit.who);
    let memberships = people::memberships(visit.store(), actor, person).await?;
    let sign_ins = sign_ins::list(visit.store(), actor, person, visit.now).await?.len();
    let view = json!({ "person": person, "memberships": memberships, "sign_ins": sign_ins });
    visit.form_page("person", view, &sent.over(FormState::default().with("rank", person.rank.as_str()))).await
}

async fn set_rank(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let person = person(&visit).await?;
    let rank = form.choice("rank")?;
    let changed = people::set_rank(visit.store(), Actor::Account(&visit.who), &person, rank, visit.now).await;
    if form.accept("rank", changed)?.is_none() {
        return show(&visit, &person, form).await;
    }
    let onward = if person.id == visit.who.id { "" } else { "/people" };
    visit.flash(&format!("Saved: {} has the rank of {}.", person.name, rank.as_str()), onward).await
}

async fn reset(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    show_new_link(&visit, &visit.who, &LinkPurpose::reset(&person(&visit).await?), "/people").await
}

async fn sign_out(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let person = person(&visit).await?;
    sign_ins::end(visit.store(), Actor::Account(&visit.who), &person, |_| true, visit.now).await?;
    visit.flash(&format!("{} is signed out everywhere.", person.name), "/people").await
}

async fn remove(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let person = person(&visit).await?;
    let removed = people::remove(visit.store(), Actor::Account(&visit.who), &person, visit.now).await;
    if form.accept("", removed)?.is_none() {
        return show(&visit, &person, form).await;
    }
    visit.flash(&format!("The account of {} is removed.", person.name), "/people").await
}

async fn person(visit: &ConsoleRequest) -> Result<Account> {
    people::with_id(visit.store(), Actor::Account(&visit.who), visit.number("person")?).await
}
