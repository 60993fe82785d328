//! Sittings: the list, each one's answers, and the decisions on inclusion and payment.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::Role;
use tacit_app::studies::participants::inspection::{GivenAnswer, SittingFilter};
use tacit_app::studies::participants::review::{ReviewDecision, ReviewUpdate};
use tacit_app::studies::participants::{review, sittings};
use tacit_base::error::{Error, Result};
use tacit_forms::sitting::Review;
use tacit_store::fieldwork::sitting_queries::StandingFilter;

use crate::console::form::FormState;
use crate::console::paging;
use crate::console::paging::Paged;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;

const PAGE_SIZE: usize = 50;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("/sittings", list).get("/sittings/{participant}", page);
    table
        .open_to(Role::Organiser)
        .post("/sittings/{participant}/inclusion", decide_inclusion)
        .post("/sittings/{participant}/payment", decide_payment);
}

async fn list(request: StudyRequest) -> Result<HttpResponse> {
    let query = request.query()?;
    let asked = query.clone();
    let study = request.study().clone();
    let page = request.requester().run(async move |store, actor, now| {
        let places = |total| paging::places(total, PAGE_SIZE, &asked);
        sittings::page(store, actor, &study, &filter(&asked), places, now).await
    });
    let (rows, total) = page.await?;

    let names = request.study().draft.definition.cohorts.iter().map(|cohort| [cohort.name.as_str(); 2]);
    let cohorts: Vec<[&str; 2]> = [["", "All cohorts"]].into_iter().chain(names).collect();
    let view = json!({ "sittings": Paged::showing(rows, total, PAGE_SIZE, &query), "cohorts": cohorts });
    request.form_page("study/sittings", view, &query).await
}

fn filter(query: &FormState) -> SittingFilter {
    SittingFilter {
        cohorts: Vec::from_iter(query.optional("cohort")),
        among: match query.text("show") {
            "included" => StandingFilter::Included,
            "excluded" => StandingFilter::Excluded,
            "unfinished" => StandingFilter::Unfinished,
            "withdrawn" => StandingFilter::Withdrawn,
            _ => StandingFilter::Everyone,
        },
        only_flagged: query.text("show") == "flagged",
        name: query.text("find").to_owned(),
    }
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, FormState::default()).await
}

/// Whatever was not typed into a refused form shows what is stored.
async fn show(request: &StudyRequest, typed: FormState) -> Result<HttpResponse> {
    let participant = request.part("participant");
    let detail =
        sittings::show(request.store(), request.actor(), request.study(), participant, request.now).await?;
    let review = &detail.review;
    let stored = FormState::default()
        .with("include", verdict_code(review.include))
        .with("reason", &review.reason)
        .with("approve", verdict_code(review.approve))
        .with_any("bonus", review.bonus);

    let kinds = [
        ReviewDecision::Include { include: None, reason: String::new() },
        ReviewDecision::Approve(None),
        ReviewDecision::Bonus(None),
    ];
    let stamps: BTreeMap<_, _> =
        kinds.iter().map(|it| (fields(it)[0], it.stored_in(review).stamp())).collect();

    let passages: Vec<&[GivenAnswer]> = detail.answers.chunk_by(|a, b| a.context == b.context).collect();
    let view = json!({
        "sitting": detail.summary,
        "link": detail.token.as_ref().map(|token| request.site().sitting_link(token)),
        "bonus": detail.summary.bonus.map(|bonus| format!("{bonus:.2}")),
        "bonus_waits": detail.summary.bonus.is_none() && review.bonus.is_some_and(|bonus| bonus > 0.0),
        "stamps": stamps,
        "passages": passages,
    });
    request.form_page("study/sitting", view, &typed.over(stored)).await
}

async fn decide_inclusion(request: StudyRequest, form: FormState) -> Result<HttpResponse> {
    let decision = ReviewDecision::Include {
        include: verdict(&form, "include")?,
        reason: form.text("reason").to_owned(),
    };
    decide(&request, form, "reason", vec![decision]).await
}

async fn decide_payment(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let decisions = vec![
        ReviewDecision::Bonus(form.amount("bonus")),
        ReviewDecision::Approve(verdict(&form, "approve")?),
    ];
    decide(&request, form, "bonus", decisions).await
}

/// A refusal is a fault of `field`.
async fn decide(
    request: &StudyRequest,
    mut form: FormState,
    field: &str,
    decisions: Vec<ReviewDecision>,
) -> Result<HttpResponse> {
    let participant = request.part("participant");
    let sent: Vec<ReviewUpdate> = decisions.into_iter().map(|decision| revision(&form, decision)).collect();
    if !form.is_valid() {
        // What could not be read is no decision, but it was typed.
        return show(request, typed(form, &sent, Some(field))).await;
    }

    let saved =
        review::revise(request.store(), request.actor(), request.study(), participant, &sent, request.now)
            .await;
    let Some(saved) = form.accept(field, saved)? else {
        return show(request, typed(form, &sent, None)).await;
    };
    let news =
        if saved.is_empty() { "Nothing changed. This is what is stored." } else { "Your decision is saved." };
    request.flash(news, &format!("/sittings/{participant}")).await
}

/// A form that does not say what it showed can replace no decision.
fn revision(form: &FormState, decision: ReviewDecision) -> ReviewUpdate {
    let seen = form.optional(&format!("was-{}", fields(&decision)[0]));
    ReviewUpdate { seen: seen.unwrap_or_else(|| decision.stored_in(&Review::default()).stamp()), decision }
}

/// Without the fields that were left as they were shown, which may since have changed.
fn typed(form: FormState, sent: &[ReviewUpdate], unreadable: Option<&str>) -> FormState {
    let untouched =
        sent.iter().filter(|it| it.decision.stamp() == it.seen).flat_map(|it| fields(&it.decision));
    untouched.filter(|&&field| Some(field) != unreadable).fold(form, |form, field| form.without(field))
}

fn fields(decision: &ReviewDecision) -> &'static [&'static str] {
    match decision {
        ReviewDecision::Include { .. } => &["include", "reason"],
        ReviewDecision::Approve(_) => &["approve"],
        ReviewDecision::Bonus(_) => &["bonus"],
    }
}

fn verdict(form: &FormState, field: &str) -> Result<Option<bool>> {
    let named = [None, Some(true), Some(false)]
        .into_iter()
        .find(|&verdict| verdict_code(verdict) == form.text(field));
    named.ok_or_else(|| Error::invalid("choose one of the options."))
}

fn verdict_code(verdict: Option<bool>) -> &'static str {
    verdict.map_or("rule", |yes| if yes { "yes" } else { "no" })
}
