//! One's own account: the password, and where it is signed in.

use actix_web::HttpResponse;
use serde_json::json;

use super::form::Form;
use super::table::Table;
use super::visit::Visit;
use crate::accounts::credentials::Password;
use crate::accounts::{Actor, Rank, people, sign_ins};
use crate::error::Result;

pub fn routes(table: &mut Table) {
    table
        .open_to(Rank::Guest)
        .get("/account", page)
        .post("/account/password", change_password)
        .post("/account/sign-ins/{number}/end", end_sign_in)
        .post("/account/sign-out", sign_out);
}

async fn page(visit: Visit) -> Result<HttpResponse> {
    show(&visit, &Form::default()).await
}

async fn show(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    let sign_ins = sign_ins::list(visit.store(), &visit.who, visit.now).await?;
    visit.form_page("account", json!({ "sign_ins": sign_ins, "current": visit.sign_in_id() }), form).await
}

async fn change_password(visit: Visit, mut form: Form) -> Result<HttpResponse> {
    if let Some(new) = form.read("password", Password::parse)? {
        let (current, kept) = (form.exact("current"), visit.sign_in_id());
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

async fn end_sign_in(visit: Visit, _: Form) -> Result<HttpResponse> {
    end(&visit, Some(visit.number("number")?)).await?;
    visit.flash("That browser is signed out.", "/account").await
}

async fn sign_out(visit: Visit, _: Form) -> Result<HttpResponse> {
    end(&visit, visit.sign_in_id()).await?;
    Ok(visit.redirect("/sign-in"))
}

async fn end(visit: &Visit, sign_in: Option<i64>) -> Result<usize> {
    sign_ins::end(visit.store(), Actor::Account(&visit.who), &visit.who, |id| Some(id) == sign_in, visit.now)
        .await
}
