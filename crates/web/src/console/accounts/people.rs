//! The administrator's view of every account.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::credentials::AccountName;
use tacit_app::accounts::links::LinkPurpose;
use tacit_app::accounts::{Account, Actor, Rank, links, people, sign_ins};
use tacit_base::error::Result;

use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;
use crate::console::router::ConsoleRouter;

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
    request: &ConsoleRequest<Who>,
    maker: &Account,
    purpose: &LinkPurpose,
    back: &str,
) -> Result<HttpResponse> {
    let token = links::make(request.store(), Actor::Account(maker), purpose, request.now).await?;
    let link = links::find(request.store(), &token, request.now).await?;
    request
        .page(
            "new_link",
            json!({ "link": link, "address": request.site().account_link(&token), "back": back }),
        )
        .await
}

async fn list(request: ConsoleRequest) -> Result<HttpResponse> {
    show_list(&request, &FormState::default().with("rank", "guest")).await
}

async fn show_list(request: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let actor = request.actor();
    let accounts = people::list(request.store(), actor).await?;
    let links = links::list(request.store(), actor, request.now).await?;
    request.form_page("people", json!({ "accounts": accounts, "links": links }), form).await
}

async fn invite(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let Some(invitee) = form.read("invitee", AccountName::parse)? else {
        return show_list(&request, &form).await;
    };
    let purpose = LinkPurpose::Account { invitee: invitee.as_str().to_owned(), rank: form.choice("rank")? };
    show_new_link(&request, &request.who, &purpose, "/people").await
}

async fn cancel(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    links::cancel(request.store(), request.actor(), request.number("link")?, None, request.now).await?;
    request.flash("The link is cancelled.", "/people").await
}

async fn page(request: ConsoleRequest) -> Result<HttpResponse> {
    show(&request, &person(&request).await?, FormState::default()).await
}

async fn show(request: &ConsoleRequest, person: &Account, sent: FormState) -> Result<HttpResponse> {
    let actor = request.actor();
    let memberships = people::memberships(request.store(), actor, person).await?;
    let sign_ins = sign_ins::list(request.store(), actor, person, request.now).await?.len();
    let view = json!({ "person": person, "memberships": memberships, "sign_ins": sign_ins });
    request
        .form_page("person", view, &sent.over(FormState::default().with("rank", person.rank.as_str())))
        .await
}

async fn set_rank(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let person = person(&request).await?;
    let rank = form.choice("rank")?;
    let changed = people::set_rank(request.store(), request.actor(), &person, rank, request.now).await;
    if form.accept("rank", changed)?.is_none() {
        return show(&request, &person, form).await;
    }
    let onward = if person.id == request.who.id { "" } else { "/people" };
    request.flash(&format!("Saved: {} has the rank of {}.", person.name, rank.as_str()), onward).await
}

async fn reset(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    show_new_link(&request, &request.who, &LinkPurpose::reset(&person(&request).await?), "/people").await
}

async fn sign_out(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let person = person(&request).await?;
    sign_ins::end(request.store(), request.actor(), &person, |_| true, request.now).await?;
    request.flash(&format!("{} is signed out everywhere.", person.name), "/people").await
}

async fn remove(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let person = person(&request).await?;
    let removed = people::remove(request.store(), request.actor(), &person, request.now).await;
    if form.accept("", removed)?.is_none() {
        return show(&request, &person, form).await;
    }
    request.flash(&format!("The account of {} is removed.", person.name), "/people").await
}

async fn person(request: &ConsoleRequest) -> Result<Account> {
    people::with_id(request.store(), request.actor(), request.number("person")?).await
}
