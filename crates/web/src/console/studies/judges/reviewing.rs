//! One judge or two against people: their figures, and the working part's rows.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::studies::judges;
use tacit_app::studies::judges::{Review, ReviewRequest};
use tacit_base::error::Result;
use tacit_base::secret;
use tacit_report::analysis::judges::RowOutcome;
use tacit_report::render::judges::RankingTable;

use crate::console::form::FormState;
use crate::console::paging::Paged;
use crate::console::request::StudyRequest;

const ROWS_ON_A_PAGE: usize = 20;

pub async fn working_part(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, request.query()?, None).await
}

/// It answers with the page itself, since an address that gave these figures would give them uncounted. The form's
/// ticket makes a double click or a reload the same use.
pub async fn hidden_part(request: StudyRequest, form: FormState) -> Result<HttpResponse> {
    let ticket = form.text("ticket").to_owned();
    show(&request, form, Some(ticket)).await
}

async fn show(
    request: &StudyRequest,
    mut form: FormState,
    hidden_ticket: Option<String>,
) -> Result<HttpResponse> {
    let names = Vec::from_iter(["earlier", "later"].into_iter().filter_map(|field| form.optional(field)));
    let mut view =
        json!({ "names": names, "is_hidden": hidden_ticket.is_some(), "ticket": secret::token()? });
    let (study, outcomes) = (request.study().name.clone(), RowOutcome::all(names.len()));
    let wanted = ReviewRequest { names, cohorts: Vec::new(), hidden_ticket };
    let reviewed = request
        .requester()
        .queue(async move |store, actor, _| judges::review(store, actor, &study, &wanted).await);

    if let Some(Review { notice, review, hidden_use }) = form.accept("", reviewed.await)? {
        let first_filled = outcomes.iter().find(|&&outcome| review.with(outcome).next().is_some());
        let chosen = outcomes.iter().find(|outcome| json!(outcome) == form.text("outcome")).or(first_filled);
        let tab = |outcome: &RowOutcome| {
            let count = review.with(*outcome).count();
            json!({ "name": outcome, "title": outcome.title(), "count": count, "current": Some(outcome) == chosen })
        };
        let rows = chosen.into_iter().flat_map(|&outcome| review.with(outcome));
        let rows = rows.map(|row| json!({ "row": row, "people": row.people_in_words() }));

        view["notice"] = json!(notice);
        view["table"] = json!(RankingTable::from(&review.figures));
        view["conclusion"] = json!(review.conclusion());
        view["hidden_use"] = json!(hidden_use.in_words());
        view["outcomes"] = json!(Vec::from_iter(outcomes.iter().map(tab)));
        view["listed"] = json!(Paged::from_query(rows.collect(), ROWS_ON_A_PAGE, &form));
    }
    request.form_page("judges/review", view, &form).await
}
