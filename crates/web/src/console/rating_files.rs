//! A report on a file of ratings or of pairwise votes, with no study: uploading it, checking how it is read, and the
//! report. All that was chosen is in the address, so a page can be reloaded, returned to or opened twice.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Rank;
use tacit_app::rating_files;
use tacit_app::rating_files::{RatingsReportRequest, UploadedRatings};
use tacit_base::error::{ErrorKind, Result};
use tacit_files::tabular::Dialect;
use tacit_files::tabular::frame::DataFrame;
use tacit_files::tabular::items::MAX_RATINGS_MEBIBYTES;
use tacit_forms::definition::MAX_TITLE_CHARS;
use tacit_items::table_interpretation::ScaleKind;
use tacit_report::analysis::Results;
use tacit_report::render;

use super::form::FormState;
use super::request::ConsoleRequest;
use super::router::ConsoleRouter;
use super::table_reading::{Choices, buttons, dialect, layouts, preview, with_commas};
use super::upload::UploadedFile;
use super::{remedies, report_page};
use crate::downloads::{download, report_archive};
use crate::fields::FormFields;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/ratings", page)
        .upload("/ratings/file", MAX_RATINGS_MEBIBYTES, upload)
        .upload("/ratings/judge", MAX_RATINGS_MEBIBYTES, add_judge)
        .post("/ratings/discard", discard)
        .get("/ratings/check", check)
        .get("/ratings/report", report)
        .get("/ratings/report.zip", report_files);
}

async fn page(request: ConsoleRequest) -> Result<HttpResponse> {
    show_upload(&request, &FormState::default()).await
}

async fn show_upload(request: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    request.form_page("ratings/upload", json!({ "limit": MAX_RATINGS_MEBIBYTES }), form).await
}

async fn upload(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let dialect = dialect(&form);
    let Some(digest) = receive(&request, &mut form, file, dialect).await? else {
        return show_upload(&request, &form).await;
    };
    let state = FormState::default().with("people", digest).ticked("no_header", dialect.no_header);
    Ok(request.redirect(&format!("/ratings/check{}", state.to_query())))
}

async fn add_judge(
    request: ConsoleRequest,
    sent: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let mut form = carried(&sent)?;
    let Some(digest) = receive(&request, &mut form, file, Dialect::default()).await? else {
        return show_check(&request, form).await;
    };

    let mut judges = with_commas(&form, "judges");
    judges.extend((!judges.contains(&digest)).then_some(digest));
    form = form.with("judges", judges.join(","));
    Ok(request.redirect(&format!("/ratings/check{}", form.to_query())))
}

async fn discard(request: ConsoleRequest, sent: FormState) -> Result<HttpResponse> {
    let form = carried(&sent)?;
    let digests = [with_commas(&form, "people"), with_commas(&form, "judges")].concat();
    rating_files::discard(request.store(), request.actor(), &digests).await?;
    request.flash("The files are deleted from the server.", "/ratings").await
}

async fn check(request: ConsoleRequest) -> Result<HttpResponse> {
    show_check(&request, settled(request.query()?)).await
}

async fn show_check(request: &ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let wanted = report_request(&mut form, false);
    let checked = with_files(request, &form, move |files| {
        let outcome = files.analyse(&wanted).map(|results| {
            let rated = results
                .assessments
                .first()
                .filter(|_| results.contests.is_none())
                .map(|whole| whole.counts.items);
            (results.reading, results.prose, rated)
        });
        let roles =
            outcome.iter().flat_map(|(reading, ..)| reading).flat_map(|reading| reading.columns.clone());
        let view = json!({
            "preview": preview(&DataFrame::of_item_table(&files.people), &Vec::from_iter(roles)),
            "judges": files.judges.iter().map(|table| &table.file).collect::<Vec<_>>(),
            "may_estimate": !wanted.is_sample && outcome.as_ref().is_ok_and(|(.., rated)| rated.is_some_and(|rated| files.has_more_rows_than(rated))),
            "is_pairwise": files.is_pairwise(wanted.is_pairwise),
        });
        Ok((view, outcome.map(|(_, prose, _)| prose)))
    });
    let (mut view, outcome): (Value, _) = match checked.await {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return request
                .flash("That file was deleted, or uploaded over a day ago. Upload it again.", "/ratings")
                .await;
        }
        checked => checked?,
    };

    (view["doubt"], view["prose"]) = (Value::Null, Value::Null);
    match outcome {
        Ok(prose) => view["prose"] = json!(prose),
        Err(error) if error.table_readings().next().is_some() => view["doubt"] = buttons(&error, &[]),
        Err(other) => drop(form.accept("", Err::<(), _>(other))?),
    }
    let scales = ScaleKind::ALL.map(|kind| [kind.name(), kind.meaning()]);
    view["scales"] = json!(Vec::from_iter(std::iter::once(["", "As they appear to be"]).chain(scales)));
    view["layouts"] = json!(layouts());
    view["said"] = json!(Choices::from_form(&form).reminders());
    view["state"] = json!(form.to_query());
    view["limit"] = json!(MAX_RATINGS_MEBIBYTES);
    request.form_page("ratings/check", view, &form).await
}

async fn report(request: ConsoleRequest) -> Result<HttpResponse> {
    let form = settled(request.query()?);
    let Some(html) = from_results(&request, &form, |results| render::html(&results)).await? else {
        return show_check(&request, form).await;
    };
    let [check, archive] =
        ["check", "report.zip"].map(|page| format!("{}/ratings/{page}{}", request.home(), form.to_query()));
    report_page::respond(
        &request,
        &html,
        &[("Back to how the files are read", check), (report_page::ARCHIVE, archive)],
    )
}

async fn report_files(request: ConsoleRequest) -> Result<HttpResponse> {
    let form = settled(request.query()?);
    match from_results(&request, &form, report_archive).await? {
        Some(archive) => Ok(download("ratings-report.zip", archive)),
        None => show_check(&request, form).await,
    }
}

/// `None` if the files cannot be read as the form says.
async fn from_results<T: Send + 'static>(
    request: &ConsoleRequest,
    form: &FormState,
    make: fn(Results) -> Result<T>,
) -> Result<Option<T>> {
    let mut form = form.clone();
    let wanted = report_request(&mut form, true);
    if !form.is_valid() {
        return Ok(None);
    }
    match with_files(request, &form, move |files| make(files.analyse(&wanted)?)).await {
        Err(error) if error.is_refusal() || error.kind() == ErrorKind::NotFound => Ok(None),
        made => made.map(Some),
    }
}

async fn with_files<T: Send + 'static>(
    request: &ConsoleRequest,
    form: &FormState,
    work: impl FnOnce(UploadedRatings) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (people, judges) = (form.text("people").to_owned(), with_commas(form, "judges"));
    request
        .requester()
        .queue(async move |store, actor, _| work(rating_files::fetch(store, actor, &people, &judges).await?))
        .await
}

/// The upload's digest, or `None` with the fault in `form`.
async fn receive(
    request: &ConsoleRequest,
    form: &mut FormState,
    file: Option<UploadedFile>,
    dialect: Dialect,
) -> Result<Option<String>> {
    let stored = request.requester().run(async move |store, actor, now| {
        let file = UploadedFile::required(file)?;
        rating_files::upload(store, actor, file.as_input(), dialect, now).await
    });
    form.accept("file", stored.await)
}

/// The page's choices, which a form that is posted from it carries in one field.
fn carried(sent: &FormState) -> Result<FormState> {
    Ok(FormFields::parse(sent.text("state").trim_start_matches('?').as_bytes())?.into())
}

/// With the button that was pressed taken into the choices, so that it acts once.
fn settled(form: FormState) -> FormState {
    let mut judges = with_commas(&form, "judges");
    if let Some(place) = form.text("remove").parse::<usize>().ok().filter(|&place| place < judges.len()) {
        judges.remove(place);
    }
    let said = json!(Choices::from_form(&form));
    let form = if form.is_ticked("estimate") { form.with("kind", "sample") } else { form };
    form.with("said", said)
        .without("estimate")
        .with("judges", judges.join(","))
        .without("remedy")
        .without("forget")
        .without("remove")
}

fn report_request(form: &mut FormState, has_intervals: bool) -> RatingsReportRequest {
    let mut options = Choices::from_form(form).options(form);
    options.scale = ScaleKind::named(form.text("scale")).or(options.scale);
    options.set_separator = form.optional("set_separator").or(options.set_separator);
    if form.is_ticked("levels") {
        options.levels = with_commas(form, "levels");
    }

    RatingsReportRequest {
        is_pairwise: form.optional("kind").map(|kind| kind == "pairs"),
        is_sample: form.text("kind") == "sample",
        options,
        title: Some(form.limited("title", MAX_TITLE_CHARS)).filter(|title| !title.is_empty()),
        has_intervals,
        word_notes: remedies::notes,
    }
}
