//! A study's cohorts, their invitations and their payments.

use actix_web::HttpResponse;
use actix_web::http::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::{drafting, invitations, payments};
use tacit_base::error::{Error, Result};
use tacit_forms::definition::{Cohort, Draft};
use tacit_store::cohorts::StoredCohort;
use tacit_store::studies::Study;

use super::call::{ApiRequest, ApiResult, created, reply, typed};
use super::drafts::{DraftPatch, merged};
use super::router::ApiRouter;
use crate::offload;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Invitees {
    ids: Vec<String>,
}

pub fn routes(table: &mut ApiRouter) {
    table
        .open_to(Role::Organiser)
        .get("/cohorts", list)
        .on(Method::POST, "/cohorts", add)
        .get("/cohorts/{cohort}", show)
        .on(Method::PATCH, "/cohorts/{cohort}", change)
        .on(Method::DELETE, "/cohorts/{cohort}", remove)
        .get("/cohorts/{cohort}/invitations", personal_links)
        .on(Method::POST, "/cohorts/{cohort}/invitations", invite)
        .get("/cohorts/{cohort}/payments", list_payments);
}

async fn list(call: ApiRequest, study: Study) -> ApiResult {
    let cohorts = call.store().read().await?.cohorts(study.id).await?;
    reply(cohorts.iter().map(|cohort| about(&call, cohort)).collect::<Vec<_>>())
}

async fn show(call: ApiRequest, study: Study) -> ApiResult {
    reply(about(&call, &stored(&call, &study, call.part("cohort")).await?))
}

async fn add(mut call: ApiRequest, study: Study) -> ApiResult {
    let cohort: Cohort = typed(merged(json!({}), call.body().await?))?;
    let name = cohort.name.clone();
    drafting::edit(call.store(), &study.name, |draft| draft.definition.add_cohort(cohort)).await?;
    call.audit(Some(&study.name), &format!("added the cohort {name}")).await?;
    created(about(&call, &stored(&call, &study, &name).await?))
}

async fn change(mut call: ApiRequest, study: Study) -> ApiResult {
    let changes: DraftPatch = call.body().await?;
    let name = stored(&call, &study, call.part("cohort")).await?.settings.name;
    if changes.get("name").is_some_and(|new| *new != *name) {
        return Err(Error::invalid("a cohort keeps its name. Leave `name` out.").into());
    }
    let apply = |draft: &mut Draft| {
        if let Some(cohort) = draft.definition.cohorts.iter_mut().find(|cohort| cohort.name == name) {
            *cohort = typed(merged(json!(cohort), changes))?;
        }
        Ok(())
    };
    drafting::edit(call.store(), &study.name, apply).await?;
    call.audit(Some(&study.name), &format!("changed the cohort {name}")).await?;
    show(call, study).await
}

async fn remove(call: ApiRequest, study: Study) -> ApiResult {
    let name = stored(&call, &study, call.part("cohort")).await?.settings.name;
    drafting::remove_cohort(call.store(), &study.name, &name).await?;
    call.audit(Some(&study.name), &format!("removed the cohort {name}")).await?;
    Ok(HttpResponse::NoContent().finish())
}

async fn invite(mut call: ApiRequest, study: Study) -> ApiResult {
    let Invitees { ids } = call.body().await?;
    let (store, cohort) = (call.store().clone(), call.part("cohort").to_owned());
    let invited = offload::run(async move || {
        let rows = Value::from_iter(ids.iter().map(|id| json!({ "id": id }))).to_string();
        invitations::invite(&store, study.id, &cohort, "ids.json", rows.as_bytes()).await
    });
    let invited = invited.await?;
    let action = format!("invited {} to the cohort {}", invited.added, call.part("cohort"));
    call.audit(Some(&study.name), &action).await?;
    reply(invited)
}

async fn personal_links(call: ApiRequest, study: Study) -> ApiResult {
    let (cohort, site) = (call.part("cohort"), &call.server.site);
    let links = invitations::links(call.store(), study.id, cohort, |token| site.join_link(token)).await?;
    call.audit(Some(&study.name), &format!("downloaded the personal links of the cohort {cohort}")).await?;
    reply(links)
}

async fn list_payments(call: ApiRequest, study: Study) -> ApiResult {
    let (store, cohort) = (call.store().clone(), call.part("cohort").to_owned());
    let payments = offload::run(async move || payments::of_cohort(&store, study.id, &cohort).await).await?;
    let action = format!("downloaded the payments of the cohort {}", call.part("cohort"));
    call.audit(Some(&study.name), &action).await?;
    reply(payments)
}

async fn stored(call: &ApiRequest, study: &Study, name: &str) -> Result<StoredCohort> {
    call.store().read().await?.cohort_named(study.id, name).await
}

fn about(call: &ApiRequest, StoredCohort { settings, link, .. }: &StoredCohort) -> Value {
    let link = settings.has_shared_link().then(|| call.server.site.cohort_link(link, settings));
    json!({ "name": settings.name, "link": link, "settings": settings })
}
