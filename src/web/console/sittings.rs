//! Sittings: the list, each one's answers, and the decisions on inclusion and payment.

use actix_web::HttpResponse;
use serde_json::json;

use super::form::Form;
use super::paging::{self, Paged};
use super::table::Table;
use super::visit::StudyVisit;
use crate::accounts::Role;
use crate::error::{Error, Result};
use crate::store::census::Among;
use crate::study::inspection::{self, Filter, GivenAnswer, Identities};
use crate::study::review::{self, Decision};
use crate::web::aside;

const PAGE_SIZE: usize = 50;

pub fn routes(table: &mut Table) {
    table.open_to(Role::Analyst).get("/sittings", list).get("/sittings/{participant}", page);
    table
        .open_to(Role::Organiser)
        .post("/sittings/{participant}/inclusion", decide_inclusion)
        .post("/sittings/{participant}/payment", decide_payment);
}

async fn list(visit: StudyVisit) -> Result<HttpResponse> {
    let (query, store, study) = (visit.query()?, visit.store().clone(), visit.study());
    let (id, asked, identities, now) = (study.id, query.clone(), identities(&visit), visit.now);
    let (rows, total) = aside::run(async move || {
        let places = |total| paging::places(total, PAGE_SIZE, &asked);
        inspection::page(&store, id, &filter(&asked), places, identities, now).await
    })
    .await?;
    let names = study.draft.definition.cohorts.iter().map(|cohort| [cohort.name.as_str(); 2]);
    let cohorts: Vec<[&str; 2]> = [["", "All cohorts"]].into_iter().chain(names).collect();
    let view = json!({ "sittings": Paged::showing(rows, total, PAGE_SIZE, &query), "cohorts": cohorts });
    visit.form_page("study/sittings", view, &query).await
}

fn filter(query: &Form) -> Filter {
    Filter {
        cohorts: Vec::from_iter(query.optional("cohort")),
        among: match query.text("show") {
            "included" => Among::Included,
            "excluded" => Among::Excluded,
            "unfinished" => Among::Unfinished,
            "withdrawn" => Among::Withdrawn,
            _ => Among::Everyone,
        },
        only_flagged: query.text("show") == "flagged",
        name: query.text("find").to_owned(),
    }
}

async fn page(visit: StudyVisit) -> Result<HttpResponse> {
    show(&visit, Form::default()).await
}

/// The page has two forms: the one that was not sent shows what is stored.
async fn show(visit: &StudyVisit, sent: Form) -> Result<HttpResponse> {
    let (study, participant) = (visit.study().id, visit.part("participant"));
    let detail = inspection::inspect(visit.store(), study, participant, identities(visit), visit.now).await?;
    let review = &detail.review;
    let stored = Form::default()
        .with("include", verdict_code(review.include))
        .with("reason", &review.reason)
        .with("approve", verdict_code(review.approve))
        .with_any("bonus", review.bonus);
    let passages: Vec<&[GivenAnswer]> = detail.answers.chunk_by(|a, b| a.context == b.context).collect();
    let view = json!({
        "sitting": detail.summary,
        "link": detail.token.as_ref().map(|token| visit.site().sitting_link(token)),
        "bonus": detail.summary.bonus.map(|bonus| format!("{bonus:.2}")),
        "passages": passages,
    });
    visit.form_page("study/sitting", view, &sent.over(stored)).await
}

async fn decide_inclusion(visit: StudyVisit, form: Form) -> Result<HttpResponse> {
    let decision =
        Decision::Include { include: verdict(&form, "include")?, reason: form.text("reason").to_owned() };
    decide(&visit, form, "reason", &[decision]).await
}

async fn decide_payment(visit: StudyVisit, mut form: Form) -> Result<HttpResponse> {
    // Only the bonus can be refused, so it goes first.
    let decisions = [Decision::Bonus(form.amount("bonus")), Decision::Approve(verdict(&form, "approve")?)];
    decide(&visit, form, "bonus", &decisions).await
}

/// A refusal is a fault of `field`.
async fn decide(
    visit: &StudyVisit,
    mut form: Form,
    field: &str,
    decisions: &[Decision],
) -> Result<HttpResponse> {
    let (study, participant) = (visit.study().id, visit.part("participant"));
    for decision in decisions {
        if !form.is_sound()
            || form
                .accept(field, review::decide(visit.store(), study, participant, decision.clone()).await)?
                .is_none()
        {
            return show(visit, form).await;
        }
        visit.audit(&decision.describe(participant)).await?;
    }
    visit.flash("Your decision is saved.", &format!("/sittings/{participant}")).await
}

fn identities(visit: &StudyVisit) -> Identities {
    if visit.may_organise() { Identities::Shown } else { Identities::Hidden }
}

fn verdict(form: &Form, field: &str) -> Result<Option<bool>> {
    let named = [None, Some(true), Some(false)]
        .into_iter()
        .find(|&verdict| verdict_code(verdict) == form.text(field));
    named.ok_or_else(|| Error::invalid("choose one of the options."))
}

fn verdict_code(verdict: Option<bool>) -> &'static str {
    verdict.map_or("rule", |yes| if yes { "yes" } else { "no" })
}
