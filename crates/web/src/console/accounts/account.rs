//! One's own account: the password, where it is signed in, and its API tokens.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::credentials::Password;
use tacit_app::accounts::{Rank, api_tokens, people, sign_ins};
use tacit_base::error::Result;
use tacit_base::id::SignInId;

use crate::api;
use crate::console::form::FormState;
use crate::console::request::{ConsoleRequest, SIGN_OUT};
use crate::console::router::ConsoleRouter;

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

async fn page(request: ConsoleRequest) -> Result<HttpResponse> {
    show(&request, &FormState::default()).await
}

async fn show(request: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let actor = request.actor();
    let sign_ins = sign_ins::list(request.store(), actor, &request.who, request.now).await?;
    let tokens = api_tokens::list(request.store(), actor, &request.who).await?;
    let view = json!({ "sign_ins": sign_ins, "current": request.sign_in_id(), "tokens": tokens });
    request.form_page("account", view, form).await
}

async fn change_password(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    if let Some(new) = form.read("password", Password::parse)? {
        let current = form.exact("current");
        let kept = request.sign_in_id();
        let changed =
            people::change_password(request.store(), &request.who, current, &new, kept, request.now).await;
        if form.accept("current", changed)?.is_some() {
            return request
                .flash("Your password is changed, and you are signed out everywhere else.", "/account")
                .await;
        }
    }
    show(&request, &form).await
}

async fn create_token(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = form.text("token_name").to_owned();
    let read_only = form.is_ticked("read_only");
    let actor = request.actor();
    let made = api_tokens::create(request.store(), actor, &request.who, &name, read_only, request.now).await;
    let Some(token) = form.accept("token_name", made)? else { return show(&request, &form).await };

    let description = api::description_link(request.site());
    let view = json!({ "name": name, "token": token, "read_only": read_only, "description": description });
    request.page("new_token", view).await
}

async fn revoke_token(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    let name = request.part("token");
    api_tokens::revoke(request.store(), request.actor(), &request.who, name, request.now).await?;
    request.flash(&format!("The token `{name}` no longer works."), "/account").await
}

async fn end_sign_in(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    end(&request, Some(request.number("number")?)).await?;
    request.flash("That browser is signed out.", "/account").await
}

async fn sign_out(request: ConsoleRequest, _: FormState) -> Result<HttpResponse> {
    end(&request, request.sign_in_id()).await?;
    Ok(request.redirect("/sign-in"))
}

async fn end(request: &ConsoleRequest, sign_in: Option<SignInId>) -> Result<usize> {
    sign_ins::end(request.store(), request.actor(), &request.who, |id| Some(id) == sign_in, request.now).await
}
