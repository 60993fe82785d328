//! Making, changing and publishing studies.

use actix_web::http::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_app::accounts::{Rank, Role, members};
use tacit_app::studies::design::{catalogue, sources};
use tacit_app::studies::fieldwork::closing::UnderWay;
use tacit_app::studies::fieldwork::{closing, dashboard};
use tacit_app::studies::versions::change_impact::ChangeChoices;
use tacit_app::studies::versions::publishing::PreparedDraft;
use tacit_app::studies::versions::{change_impact, publishing};
use tacit_base::error::Error;
use tacit_base::text::words::first_few;
use tacit_forms::definition::StudyState;
use tacit_store::studies::Study;

use super::call::{ApiRequest, ApiResult, created, reply};
use super::drafts;
use super::drafts::DraftPatch;
use super::router::ApiRouter;
use crate::offload;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewState {
    state: StudyState,
    /// Closing cuts off those under way.
    #[serde(default)]
    now: bool,
}

pub fn routes(table: &mut ApiRouter) {
    table.open_to(Rank::Guest).get("/studies", list);
    table.open_to(Rank::Researcher).on(Method::POST, "/studies", create);
    table.open_to(Role::Analyst).get("", show).get("/progress", progress).get("/changes", changes);
    table
        .open_to(Role::Organiser)
        .on(Method::PATCH, "", change)
        .get("/review", review)
        .on(Method::POST, "/publish", publish)
        .on(Method::PATCH, "/changes", decide)
        .on(Method::PUT, "/state", set_state);
}

async fn list(call: ApiRequest) -> ApiResult {
    let studies = members::studies(call.store(), &call.account).await?;
    reply(studies.iter().map(|(study, role)| about(study, Some(*role))).collect::<Vec<_>>())
}

async fn show(call: ApiRequest, study: Study) -> ApiResult {
    reply(in_full(&call, &study))
}

async fn create(mut call: ApiRequest) -> ApiResult {
    let changes: DraftPatch = call.body().await?;
    let create =
        call.requester().run(async move |store, actor, now| drafts::create(store, actor, changes, now).await);
    let study = create.await?;

    call.role = Some(Role::Owner);
    created(in_full(&call, &study))
}

async fn change(mut call: ApiRequest, study: Study) -> ApiResult {
    let changes: DraftPatch = call.body().await?;
    if changes.get("name").is_some_and(|name| *name != *study.name) {
        return Err(Error::invalid("a study keeps its name. Leave `name` out.").into());
    }

    let change = call
        .requester()
        .run(async move |store, actor, now| drafts::change(store, actor, &study, changes, now).await);
    let study = change.await?;
    show(call, study).await
}

async fn review(call: ApiRequest, study: Study) -> ApiResult {
    let store = call.store().clone();
    let review = offload::by_size(sources::is_large(&store, &study.draft).await?, async move || {
        let draft = study.draft.clone();
        let choices = ChangeChoices::default();
        let PreparedDraft { composition, impact, has_changes, .. } =
            publishing::prepare(&store, draft, Some(study), &choices).await?;
        Ok(json!({
            "forms": composition.forms.iter().map(|form| &form.outline).collect::<Vec<_>>(),
            "checks": composition.checks,
            "warnings": composition.warnings,
            "unpublished_changes": has_changes,
            "changes": impact.changes,
            "participants": impact.participants,
        }))
    });
    reply(review.await?)
}

async fn publish(mut call: ApiRequest, study: Study) -> ApiResult {
    let choices: ChangeChoices = call.body().await?;
    let name = study.name.clone();

    let publish = call.requester().run(async move |store, actor, now| {
        let mut prepared = publishing::prepare(store, study.draft.clone(), Some(study), &choices).await?;
        let undecided = first_few(prepared.impact.undecided().map(|change| change.id.clone()));
        if !undecided.is_empty() {
            return Err(Error::invalid(format!(
                "nothing was published, as these changes may be mends or changes of meaning: {undecided}. The \
                 review describes them. Send each id, or `all`, in `keep` or in `set_aside`."
            )));
        }
        prepared.publish(store, actor, None, now).await
    });
    publish.await?;
    show_afresh(call, &name).await
}

async fn changes(call: ApiRequest, study: Study) -> ApiResult {
    let store = call.store().clone();
    reply(
        offload::run(async move || change_impact::review(&store, &study, &ChangeChoices::default()).await)
            .await?,
    )
}

async fn decide(mut call: ApiRequest, study: Study) -> ApiResult {
    let choices: ChangeChoices = call.body().await?;
    let decide = call
        .requester()
        .run(async move |store, actor, now| change_impact::decide(store, actor, &study, &choices, now).await);
    reply(decide.await?)
}

async fn set_state(mut call: ApiRequest, study: Study) -> ApiResult {
    let NewState { state, now } = call.body().await?;
    if state == StudyState::Draft {
        return Err(Error::invalid("`state` must be `open`, `paused` or `closed`.").into());
    }
    closing::set_state(call.store(), call.actor(), &study.name, (state, UnderWay::cut_off_if(now)), call.now)
        .await?;
    show_afresh(call, &study.name).await
}

async fn progress(call: ApiRequest, study: Study) -> ApiResult {
    let store = call.store().clone();
    let now = call.now;
    let progress = offload::run(async move || dashboard::progress(&store, &study, now).await).await?;
    let by_name = |progress: &dashboard::CohortProgress| {
        // The settings hold completion codes, which are not for analysts.
        let mut about = json!(progress);
        about["cohort"] = json!(progress.cohort.name);
        about["kind"] = json!(progress.cohort.kind);
        about["quota"] = json!(progress.cohort.quota);
        about
    };
    reply(progress.iter().map(by_name).collect::<Vec<_>>())
}

async fn show_afresh(call: ApiRequest, name: &str) -> ApiResult {
    let study = catalogue::named(call.store(), name).await?;
    show(call, study).await
}

fn about(study: &Study, role: Option<Role>) -> Value {
    json!({
        "name": study.name,
        "title": study.draft.definition.title,
        "state": study.state,
        "answers_until": study.answers_until,
        "version": study.version,
        "role": role,
        "created_at": study.created_at,
    })
}

fn in_full(call: &ApiRequest, study: &Study) -> Value {
    let mut about = about(study, call.role);
    about["definition"] = json!((call.role >= Some(Role::Organiser)).then_some(&study.draft.definition));
    about
}
