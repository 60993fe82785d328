//! What a cohort is owed: its lists, Prolific's export, and the rounds of bonuses.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::studies::fieldwork::payments;
use tacit_app::studies::fieldwork::payments::bonuses::Bonuses;
use tacit_app::studies::fieldwork::payments::lists::PaymentList;
use tacit_app::studies::fieldwork::payments::{Ledger, bonuses, submissions};
use tacit_base::error::Result;
use tacit_forms::definition::Cohort;

use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::StudyRequest;
use crate::console::upload::UploadedFile;
use crate::downloads::{already_logged, download};

/// The download has them all.
const MAX_ACTIONS_SHOWN: usize = 50;

/// For the cohort's page.
pub fn view(ledger: &Ledger, cohort: &Cohort) -> Value {
    let Bonuses { owed, owed_to, .. } = ledger.bonuses();
    let rounds =
        ledger.rounds.iter().rev().map(|round| json!({ "is": round, "total": cohort.money(round.total) }));
    json!({
        "started": ledger.payments.len(),
        "approved": ledger.payments.iter().filter(|payment| payment.approved).count(),
        "to_approve": ledger.payments.iter().filter(|payment| payment.awaits_approval).count(),
        "owed_to": owed_to,
        "owed": cohort.money(owed),
        "paid": cohort.money(ledger.bonuses_paid()),
        "rounds": rounds.collect::<Vec<_>>(),
        "actions": ledger.actions.iter().take(MAX_ACTIONS_SHOWN).collect::<Vec<_>>(),
        "all_actions": ledger.actions.len(),
        "since_export": ledger.since_export,
        "known_until": ledger.known_until,
    })
}

pub async fn list(request: StudyRequest) -> Result<HttpResponse> {
    let study = request.study();
    let cohort = request.part("cohort");
    let list: PaymentList = request.query()?.choice("list")?;
    let ledger =
        payments::download(request.store(), request.actor(), study, cohort, list, request.now).await?;

    let name = format!("{}-{cohort}-{}.{}", study.name, list.noun(), list.extension());
    Ok(already_logged(download(&name, list.write(&ledger)?)))
}

pub async fn import(
    request: StudyRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let cohort = super::stored(&request).await?;
    let study = request.study().clone();
    let name = cohort.settings.name.clone();
    let importing = request.requester().run(async move |store, actor, now| {
        let file = UploadedFile::required(file)?;
        submissions::import(store, actor, &study, &name, file.as_input(), now).await
    });
    let Some(imported) = form.accept("submissions", importing.await)? else {
        return super::show(&request, &cohort, &form).await;
    };

    let message =
        [vec![imported.in_words()], remedies::notes(&imported.notes).into_iter().collect()].concat();
    request.flash(&message.join(" "), &format!("/cohort/{}", cohort.settings.name)).await
}

pub async fn record_round(request: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let cohort = request.part("cohort");
    let recorded =
        bonuses::record_round(request.store(), request.actor(), request.study(), cohort, request.now).await?;
    let message = match recorded {
        Some(round) => {
            format!("Round {} is recorded as paid. Its list is under Bonuses: pay it once.", round.round)
        }
        None => "All that is owed is on a list already. The latest is under Bonuses.".to_owned(),
    };
    request.flash(&message, &format!("/cohort/{cohort}")).await
}

pub async fn cancel_round(request: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let (cohort, round) = (request.part("cohort"), request.number("round")?);
    bonuses::cancel_round(request.store(), request.actor(), request.study(), (cohort, round), request.now)
        .await?;
    request
        .flash(
            &format!("Round {round} is cancelled, and its money is owed again."),
            &format!("/cohort/{cohort}"),
        )
        .await
}
