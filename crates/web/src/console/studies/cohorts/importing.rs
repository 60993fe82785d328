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
use tacit_base::error::{Error, ErrorKind, Message, Result};
use tacit_base::text::words::{first_few, quoted};
use tacit_files::tabular;
use tacit_files::tabular::frame::DataFrame;
use tacit_files::tabular::items::MAX_MEBIBYTES;
use tacit_files::tabular::ratings::{ColumnRoles, RatingsLayout, RatingsOptions};
use tacit_files::tabular::{WithNotes, ratings};
use tacit_store::Store;

use crate::console::form::FormState;
use crate::console::remedies::sentence;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::console::studies::tasks::{dialect, first_rows, marks};
use crate::console::upload::UploadedFile;

const MAX_SHOWN_COLUMNS: usize = 60;
/// How the name of a column's list begins.
const USE: &str = "use-";

/// What the user chose where the table had two readings.
type ImportChoices = Vec<(String, TableSetting, Vec<String>)>;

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
        .upload("/cohorts/ratings/file", MAX_MEBIBYTES, upload)
        .post("/cohorts/ratings", check);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show_upload(&request, &FormState::default()).await
}

async fn show_upload(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    request.form_page("study/ratings-upload", json!({ "limit": MAX_MEBIBYTES }), form).await
}

async fn upload(
    request: StudyRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let study = request.study().clone();
    let dialect = dialect(&form);
    let stored = request.requester().run(async move |store, actor, now| {
        let UploadedFile { name, bytes } = file.ok_or_else(|| Error::invalid("choose a file first."))?;
        let file = tabular::InputFile { name: &name, bytes: &bytes };
        uploads::upload_ratings(store, actor, &study, file, dialect, now).await
    });

    match form.accept("file", stored.await)? {
        Some(stored) => check(request, form.with("digest", stored.digest).with("cohort", "imported")).await,
        None => show_upload(&request, &form).await,
    }
}

async fn check(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let mut said: ImportChoices = serde_json::from_str(form.text("said")).unwrap_or_default();
    said.extend(serde_json::from_str(form.text("remedy")).ok());
    if form.is_ticked("forget") {
        said.clear();
    }

    let cohort = form.name("cohort", "cohort");
    let options = options(&form, &said);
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
        "said": said.iter().map(reminder).collect::<Vec<_>>(),
        "layouts": std::iter::once(["", "As it appears to be"]).chain(RatingsLayout::ALL.map(|it| [it.name(), it.meaning()])).collect::<Vec<_>>(),
        "doubt": null,
        "report": null,
    });
    match outcome {
        Ok(report) if report.stored => return finish(&request, &report).await,
        Ok(report) => {
            view["report"] = json!({ "lines": [report.matching(), report.outcome()], "notes": report.notes, "adds": report.ratings.new > 0 })
        }
        Err(error) if error.table_readings().next().is_some() => view["doubt"] = buttons(&error),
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
    let unread = preview(&frame, None);
    let WithNotes { value: ratings, notes } = match ratings::of_frame(frame, options) {
        Ok(read) => read,
        Err(error) => return Ok(ImportAttempt { preview: unread, notes: Vec::new(), outcome: Err(error) }),
    };

    let ImportTarget { ref study, ref cohort, confirmed } = *target;
    let import_request = RatingsImportRequest { study, cohort, ratings: &ratings, options, confirmed };
    match importing::import_upload(store, actor, upload, &import_request, now).await {
        Err(gone) if gone.kind() == ErrorKind::NotFound => Err(gone),
        outcome => {
            Ok(ImportAttempt { preview: preview(&ratings.frame, Some(&ratings.roles)), notes, outcome })
        }
    }
}

fn reminder((case, setting, values): &(String, TableSetting, Vec<String>)) -> String {
    match setting {
        TableSetting::Layout | TableSetting::Overlap => sentence(&format!("{case}.")),
        _ => sentence(&format!("{case} ({}).", first_few(values.iter().map(|value| quoted(value))))),
    }
}

fn options(form: &FormState, said: &ImportChoices) -> RatingsOptions {
    let mut options = RatingsOptions { dialect: dialect(form), ..RatingsOptions::default() };
    for (_, setting, values) in said {
        values.iter().for_each(|value| options.set(*setting, value));
    }
    for (column, role) in form.starting_with(USE) {
        serde_json::from_value(role.into()).into_iter().for_each(|setting| options.set(setting, column));
    }
    options.layout = RatingsLayout::named(form.text("layout")).or(options.layout);
    options.missing.extend(marks(form));
    options
}

fn preview(frame: &DataFrame, roles: Option<&ColumnRoles>) -> Value {
    let named = roles.map(ColumnRoles::named).unwrap_or_default();
    let role = |at: usize| {
        named.iter().find(|(_, columns)| columns.contains(&at)).map(|&(role, _)| role.trim_end_matches('s'))
    };
    let shown =
        || frame.columns.iter().enumerate().filter(|(_, column)| !column.is_unnested).take(MAX_SHOWN_COLUMNS);
    let columns = shown().map(|(at, column)| json!({ "name": column.name, "field": format!("{USE}{}", column.name), "role": role(at) }));
    let rows = first_rows((0..frame.rows()).map(|row| shown().map(move |(_, column)| column.cell(row))));
    json!({ "file": frame.file_name, "count": frame.rows(), "columns": columns.collect::<Vec<_>>(), "rows": rows })
}

fn buttons(error: &Error) -> Value {
    // A dialect is chosen with the file, and no model is imported.
    let remedies = error.table_readings().filter(|it| {
        ![TableSetting::NoHeader, TableSetting::NoQuotes, TableSetting::AgainstColumn].contains(&it.setting)
    });
    let buttons = remedies.map(|it| json!({ "label": sentence(&it.case), "value": json!((&it.case, it.setting, &it.values)).to_string() }));
    let needs_file = error.table_readings().any(|it| it.setting == TableSetting::NoHeader);
    json!({ "problem": error.problem(), "buttons": buttons.collect::<Vec<_>>(), "needs_file": needs_file })
}
