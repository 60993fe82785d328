//! Rehearsing a cohort with made-up participants.

use actix_web::HttpResponse;
use tacit_app::studies::fieldwork::simulation;
use tacit_app::studies::fieldwork::simulation::{Mix, SimulatedCrowd};
use tacit_base::error::Result;

use super::{show, stored};
use crate::console::form::FormState;
use crate::console::request::StudyRequest;

/// The page waits for them. The command takes more.
const MAX_PARTICIPANTS: usize = 1_000;

pub fn usual_form(request: &StudyRequest) -> FormState {
    let crowd = SimulatedCrowd::usual(request.study().draft.definition.seed);
    let form =
        FormState::default().with("seed", crowd.seed).with("agreement", (crowd.agreement * 100.0).round());
    crowd.mix.weights().fold(form, |form, (kind, weight)| form.with(kind.as_str(), weight))
}

/// Replaces any earlier rehearsal. Fields that were not sent have their usual values.
pub async fn simulate(request: StudyRequest, form: FormState) -> Result<HttpResponse> {
    let named = stored(&request).await?;
    let mut form = form.over(usual_form(&request));
    let count = form.optional("count").map(|_| form.whole("count", 1..=MAX_PARTICIPANTS));
    let seed = form.whole("seed", 0..=u64::MAX);
    let agreement = form.whole("agreement", 0..=100_u8);
    let mix = Mix::new(|kind| form.whole(kind, 0..=100));
    let Some(mix) = form.accept("careful", mix)?.filter(|_| form.is_valid()) else {
        return show(&request, &named, &form).await;
    };

    let cohort =
        simulation::cohort_for(request.store(), request.actor(), request.study(), Some(&named.settings.name))
            .await;
    let Some(cohort) = form.accept("", cohort)? else { return show(&request, &named, &form).await };
    let study = request.study().clone();
    let name = cohort.settings.name.clone();
    let crowd = SimulatedCrowd { seed, mix, agreement: f64::from(agreement) / 100.0 };

    let rehearsal = request.requester().queue(async move |store, actor, now| {
        let name = &cohort.settings.name;
        let usual = simulation::usual_participants(store, &cohort).await?.min(MAX_PARTICIPANTS);
        simulation::clear(store, actor, &study, name, now).await?;
        simulation::rehearse(store, actor, &study, name, count.unwrap_or(usual), &crowd, now).await
    });
    rehearsal.await?;

    // The next page shows the settings that were used.
    let fields =
        ["count", "seed", "agreement"].into_iter().chain(mix.weights().map(|(kind, _)| kind.as_str()));
    let used = fields.fold(FormState::default(), |used, field| used.with(field, form.text(field)));
    request.flash("The rehearsal is done.", &format!("/cohort/{name}{}", used.to_query())).await
}

pub async fn clear(request: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let name = request.part("cohort");
    simulation::clear(request.store(), request.actor(), request.study(), name, request.now).await?;
    request.flash("The made-up participants are removed.", &format!("/cohort/{name}")).await
}
