//! What a cohort is owed: its payments, Prolific's export, and the rounds of bonuses.

use actix_web::http::Method;
use serde::Deserialize;
use tacit_app::accounts::Role;
use tacit_app::studies::fieldwork::payments;
use tacit_app::studies::fieldwork::payments::lists::PaymentList;
use tacit_app::studies::fieldwork::payments::{Ledger, bonuses, submissions};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::InputFile;
use tacit_store::studies::Study;

use super::call::{ApiRequest, ApiResult, reply};
use super::router::ApiRouter;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Export {
    csv: String,
}

pub fn routes(table: &mut ApiRouter) {
    table
        .open_to(Role::Organiser)
        .get("/cohorts/{cohort}/payments", list)
        .get("/cohorts/{cohort}/actions", actions)
        .on(Method::POST, "/cohorts/{cohort}/submissions", import)
        .get("/cohorts/{cohort}/bonuses", rounds)
        .on(Method::POST, "/cohorts/{cohort}/bonuses", record_round)
        .on(Method::DELETE, "/cohorts/{cohort}/bonuses/{round}", cancel_round);
}

async fn list(call: ApiRequest, study: Study) -> ApiResult {
    reply(ledger(&call, study, PaymentList::All).await?.payments)
}

async fn actions(call: ApiRequest, study: Study) -> ApiResult {
    reply(ledger(&call, study, PaymentList::Actions).await?.actions)
}

async fn import(mut call: ApiRequest, study: Study) -> ApiResult {
    let Export { csv } = call.body().await?;
    let cohort = call.part("cohort").to_owned();
    let imported = call.requester().run(async move |store, actor, now| {
        let file = InputFile { name: "export.csv", bytes: csv.as_bytes() };
        submissions::import(store, actor, &study, &cohort, file, now).await
    });
    reply(imported.await?)
}

async fn rounds(call: ApiRequest, study: Study) -> ApiResult {
    reply(ledger(&call, study, PaymentList::Bonuses).await?.bonuses())
}

async fn record_round(call: ApiRequest, study: Study) -> ApiResult {
    reply(bonuses::record_round(call.store(), call.actor(), &study, call.part("cohort"), call.now).await?)
}

async fn cancel_round(call: ApiRequest, study: Study) -> ApiResult {
    let round =
        call.part("round").parse().map_err(|_| Error::not_found("a bonus round goes by its number."))?;
    bonuses::cancel_round(call.store(), call.actor(), &study, (call.part("cohort"), round), call.now).await?;
    rounds(call, study).await
}

async fn ledger(call: &ApiRequest, study: Study, list: PaymentList) -> Result<Ledger> {
    let cohort = call.part("cohort").to_owned();
    let ledger = call.requester().run(async move |store, actor, now| {
        payments::download(store, actor, &study, &cohort, list, now).await
    });
    ledger.await
}
