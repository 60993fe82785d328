//! One's own account: the password, where it is signed in, and its API tokens.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::credentials::Password;
use tacit_app::accounts::{Actor, Rank, api_tokens, people, sign_ins};
use tacit_base::error::Result;
use tacit_base::id::SignInId;

use super::form::FormState;
use super::request::SIGN_OUT;
use super::router::ConsoleRouter;
use crate::api;
use crate::console::request::ConsoleRequest;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Guest)
        .get("/account", page)
        .post("/account/password", change_password)
        .post("/account/sign-ins/{number}/end", end_sign_in)
        .post("/account/tokens", create_token)
        .post("/account/tokens/{token}/revoke", revoke_token)
        .post(SIGN_OUT, sign_out);
}

async fn page(visit: ConsoleRequest) -> Result<HttpResponse> {
    show(&visit, &FormState::default()).await
}

async fn show(visit: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let actor = Actor::Account(&visit.who);
    let sign_ins = sign_ins::list(visit.store(), actor, &visit.who, visit.now).await?;
    let tokens = api_tokens::list(visit.store(), actor, &visit.who).await?;
    let view = json!({ "sign_ins": sign_ins, "current": visit.sign_in_id(), "tokens": tokens });
    visit.form_page("account", view, form).await
}

async fn change_password(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    if let Some(new) = form.read("password", Password::parse)? {
        let current = form.exact("current");
        let kept = visit.sign_in_id();
        let changed =
            people::change_password(visit.store(), &visit.who, current, &new, kept, visit.now).await;
        if form.accept("current", changed)?.is_some() {
            return visit
                .flash("Your password is changed, and you are signed out everywhere else.", "/account")
                .await;
        }
    }
    show(&visit, &form).await
}

async fn create_token(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = form.text("token_name").to_owned();
    let read_only = form.is_ticked("read_only");
    let actor = Actor::Account(&visit.who);
    let made = api_tokens::create(visit.store(), actor, &visit.who, &name, read_only, visit.now).await;
    let Some(token) = form.accept("token_name", made)? else { return show(&visit, &form).await };

    let description = api::description_link(visit.site());
    let view = json!({ "name": name, "token": token, "read_only": read_only, "description": description });
    visit.page("new_token", view).await
}

async fn revoke_token(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let name = visit.part("token");
    api_tokens::revoke(visit.store(), Actor::Account(&visit.who), &visit.who, name, visit.now).await?;
    visit.flash(&format!("The token `{name}` no longer works."), "/account").await
}

async fn end_sign_in(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    end(&visit, Some(visit.number("number")?)).await?;
    visit.flash("That browser is signed out.", "/account").await
}

async fn sign_out(visit: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    end(&visit, visit.sign_in_id()).await?;
    Ok(visit.redirect("/sign-in"))
}

async fn end(visit: &ConsoleRequest, sign_in: Option<SignInId>) -> Result<usize> {
    sign_ins::end(visit.store(), Actor::Account(&visit.who), &visit.who, |id| Some(id) == sign_in, visit.now)
        .await
}
