//! The ways in: signing in, and the one-time links.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::credentials::{AccountName, Email, NewAccount, Password};
use tacit_app::accounts::links::{LinkPurpose, OneTimeLink};
use tacit_app::accounts::{links, people, sign_ins};
use tacit_base::error::Result;

use crate::console::cookie;
use crate::console::form::FormState;
use crate::console::request::{Anyone, ConsoleRequest};
use crate::console::router::ConsoleRouter;
use crate::console::unsent::UnsentForm;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Anyone)
        .get("/sign-in", sign_in_page)
        .post("/sign-in", sign_in)
        .get("/link/{token}", link_page)
        .post("/link/{token}", use_link);
}

async fn sign_in_page(request: ConsoleRequest<Anyone>) -> Result<HttpResponse> {
    let query = request.query()?;
    match request.signed_in() {
        Some(_) => Ok(request.redirect(onward(&query))),
        None => {
            let form =
                FormState::default().with("next", onward(&query)).ticked("ended", query.is_ticked("ended"));
            show_sign_in(&request, &form).await
        }
    }
}

async fn sign_in(request: ConsoleRequest<Anyone>, mut form: FormState) -> Result<HttpResponse> {
    let unsent = UnsentForm::carried_by(&form);
    if let Some(email) = form.read("email", Email::parse)? {
        let attempt = sign_ins::sign_in(request.store(), &email, form.exact("password"), request.now).await;
        if let Some(key) = form.accept("password", attempt)? {
            return match unsent {
                Some(unsent) => unsent.page(&request.signed_in_with(key).await?),
                None => cookie::set(request.redirect(onward(&form)), request.site(), &key),
            };
        }
    }
    show_sign_in(&request, &form).await
}

async fn show_sign_in(request: &ConsoleRequest<Anyone>, form: &FormState) -> Result<HttpResponse> {
    let needs_set_up = people::needs_set_up(request.store()).await?;
    request
        .form_page(
            "sign_in",
            json!({ "needs_set_up": needs_set_up, "unsent": UnsentForm::carried_by(form) }),
            form,
        )
        .await
}

/// Only ever a path within the console.
fn onward(form: &FormState) -> &str {
    let next = form.text("next");
    let is_plain = next.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-_".contains(&byte));
    if next.starts_with('/') && is_plain { next } else { "" }
}

/// Opening a link spends nothing, since mail scanners open links too.
async fn link_page(request: ConsoleRequest<Anyone>) -> Result<HttpResponse> {
    let link = links::find(request.store(), request.part("token"), request.now).await?;
    show_link(&request, &link, &FormState::default()).await
}

async fn use_link(request: ConsoleRequest<Anyone>, mut form: FormState) -> Result<HttpResponse> {
    let store = request.store();
    let token = request.part("token");
    let link = links::find(store, token, request.now).await?;
    let onward = link.purpose.study().map(|study| format!("/study/{study}")).unwrap_or_default();

    let key = match (&link.purpose, request.signed_in()) {
        (LinkPurpose::Member { .. }, Some(account)) => {
            links::accept(store, token, account, request.now).await?;
            return request.flash("You have joined the study.", &onward).await;
        }
        (LinkPurpose::Reset { .. }, _) => match form.read("password", Password::parse)? {
            Some(password) => Some(links::reset(store, token, &password, request.now).await?),
            None => None,
        },
        _ => match new_account(&mut form)? {
            Some(new) => form.accept("email", links::register(store, token, &new, request.now).await)?,
            None => None,
        },
    };

    match key {
        Some(key) => cookie::set(request.redirect(&onward), request.site(), &key),
        None => show_link(&request, &link, &form).await,
    }
}

fn new_account(form: &mut FormState) -> Result<Option<NewAccount>> {
    let name = form.read("name", AccountName::parse)?;
    let email = form.read("email", Email::parse)?;
    let password = form.read("password", Password::parse)?;
    Ok(name.zip(email).zip(password).map(|((name, email), password)| NewAccount { email, name, password }))
}

async fn show_link(
    request: &ConsoleRequest<Anyone>,
    link: &OneTimeLink,
    form: &FormState,
) -> Result<HttpResponse> {
    let title = links::study_title(request.store(), link).await?;
    let view = json!({ "purpose": link.purpose, "title": title, "token": request.part("token") });
    request.form_page("link", view, form).await
}
