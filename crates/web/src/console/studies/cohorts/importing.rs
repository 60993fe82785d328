//! Importing a table of ratings: uploading it, checking how it is read, and storing it.

use actix_web::HttpResponse;
use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_app::accounts::{Actor, Role};
use tacit_app::studies::design::uploads;
use tacit_app::studies::design::uploads::StoredTable;
use tacit_app::studies::importing::ratings::{
    RatingsImportReport, RatingsImportRequest, {self as importing},
};
use tacit_base::digest;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{ErrorKind, Message, Result};
use tacit_files::tabular::frame::DataFrame;
use tacit_files::tabular::items::MAX_RATINGS_MEBIBYTES;
use tacit_files::tabular::ratings::RatingsOptions;
use tacit_files::tabular::{WithNotes, ratings};
use tacit_store::Store;

use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::console::table_reading::{Choices, buttons, dialect, layouts, preview};
use crate::console::upload::UploadedFile;

/// An import has one measure, and no model.
const NOT_IMPORTED: [TableSetting; 4] =
    [TableSetting::AgainstColumn, TableSetting::ByColumn, TableSetting::Criteria, TableSetting::SystemColumn];

/// Where the ratings are to go.
struct ImportTarget {
    study: String,
    cohort: String,
    /// Otherwise the import is only shown.
    confirmed: bool,
}

/// One try at reading and importing.
struct ImportAttempt {
    /// The table's first rows, with what each column was taken for.
    preview: Value,
    notes: Vec<Message>,
    outcome: Result<RatingsImportReport>,
}

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Organiser)
        .get("/cohorts/ratings", page)
        .upload("/cohorts/ratings/file", MAX_RATINGS_MEBIBYTES, upload)
        .post("/cohorts/ratings", check);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show_upload(&request, &FormState::default()).await
}

async fn show_upload(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    request.form_page("study/ratings-upload", json!({ "limit": MAX_RATINGS_MEBIBYTES }), form).await
}

async fn upload(
    request: StudyRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let study = request.study().clone();
    let dialect = dialect(&form);
    let stored = request.requester().run(async move |store, actor, now| {
        let file = UploadedFile::required(file)?;
        uploads::upload_ratings(store, actor, &study, file.as_input(), dialect, now).await
    });

    match form.accept("file", stored.await)? {
        Some(stored) => check(request, form.with("digest", stored.digest).with("cohort", "imported")).await,
        None => show_upload(&request, &form).await,
    }
}

async fn check(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let said = Choices::from_form(&form);
    let cohort = form.name("cohort", "cohort");
    let options = said.options(&form);
    // Nothing is stored under a reading that its owner has not seen.
    let reading = digest::sha256_hex(&format!("{options:?}"));
    let confirmed = form.is_ticked("confirm") && form.text("previewed") == reading && form.is_valid();
    let target = ImportTarget {
        study: request.study().name.clone(),
        cohort: if form.is_valid() { cohort } else { "imported".to_owned() },
        confirmed,
    };

    let digest = form.text("digest").to_owned();
    let tried = request.requester().queue(async move |store, actor, now| {
        let upload = uploads::fetch(store, &digest).await?;
        attempt(store, actor, upload, &options, &target, now).await
    });
    let ImportAttempt { preview, notes, outcome } = match tried.await {
        // As after a second press of the button.
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let message = "That file has been imported, or was uploaded over a day ago.";
            return request.flash(message, "/cohorts").await;
        }
        tried => tried?,
    };

    let mut view = json!({
        "preview": preview,
        "notes": notes.iter().map(|note| &note.text).collect::<Vec<_>>(),
        "said": said.reminders(),
        "layouts": layouts(),
        "doubt": null,
        "report": null,
    });
    match outcome {
        Ok(report) if report.stored => return finish(&request, &report).await,
        Ok(report) => {
            view["report"] = json!({ "lines": [report.matching(), report.outcome()], "notes": report.notes, "adds": report.ratings.new > 0 })
        }
        Err(error) if error.table_readings().next().is_some() => {
            view["doubt"] = buttons(&error, &NOT_IMPORTED)
        }
        Err(other) => drop(form.accept("", Err::<(), _>(other))?),
    }
    let form = form.with("said", json!(said)).with("previewed", reading);
    request.form_page("study/ratings", view, &form).await
}

async fn finish(request: &StudyRequest, report: &RatingsImportReport) -> Result<HttpResponse> {
    if report.ratings.new == 0 {
        return request.flash(&report.outcome(), "/cohorts").await;
    }
    request.flash(&report.outcome().replace('`', ""), &format!("/cohort/{}", report.cohort)).await
}

/// Fails only if the upload is gone.
async fn attempt(
    store: &Store,
    actor: Actor<'_>,
    upload: StoredTable,
    options: &RatingsOptions,
    target: &ImportTarget,
    now: Timestamp,
) -> Result<ImportAttempt> {
    let frame = DataFrame::of_item_table(&upload.table);
    let unread = preview(&frame, &[]);
    let WithNotes { value: ratings, notes } = match ratings::of_frame(frame, options) {
        Ok(read) => read,
        Err(error) => return Ok(ImportAttempt { preview: unread, notes: Vec::new(), outcome: Err(error) }),
    };

    let ImportTarget { ref study, ref cohort, confirmed } = *target;
    let import_request = RatingsImportRequest { study, cohort, ratings: &ratings, options, confirmed };
    match importing::import_upload(store, actor, upload, &import_request, now).await {
        Err(gone) if gone.kind() == ErrorKind::NotFound => Err(gone),
        outcome => {
            Ok(ImportAttempt { preview: preview(&ratings.frame, &ratings.reading.columns), notes, outcome })
        }
    }
}
