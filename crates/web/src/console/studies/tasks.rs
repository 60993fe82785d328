//! A study of a user's table: uploading it, and checking what its columns are taken for.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::{Rank, Role};
use tacit_app::studies::design::editing::DraftChange;
use tacit_app::studies::design::orphaned_settings::ExcludedRows;
use tacit_app::studies::design::uploads::StoredTable;
use tacit_app::studies::design::{built_in, editing, languages, uploads};
use tacit_app::studies::tables;
use tacit_app::studies::tables::{ColumnGuess, ColumnOverrides, TableStudyOptions, TableTask};
use tacit_base::error::Result;
use tacit_base::text::{names, spelling};
use tacit_files::tabular::items::MAX_UPLOAD_MEBIBYTES;
use tacit_files::tabular::{Dialect, WithNotes};
use tacit_forms::definition::{Draft, MAX_PROSE_CHARS, MAX_QUESTION_CHARS, MAX_TITLE_CHARS, TableChoice};
use tacit_items::item_table::{ID_PARTS, ItemTable};
use tacit_items::table_interpretation::TableInterpretation;
use tacit_store::studies::Study;

use super::{language_choice, sample_choice};
use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::{ConsoleRequest, StudyRequest};
use crate::console::router::ConsoleRouter;
use crate::console::table_reading::{dialect, first_rows, marks};
use crate::console::upload::UploadedFile;
use crate::offload;
use crate::requester::Requester;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .upload("/studies/table", MAX_UPLOAD_MEBIBYTES, upload)
        .post("/studies/columns", create);
    table.open_to(Role::Organiser).get("/table", page).post("/table", save).upload(
        "/table/file",
        MAX_UPLOAD_MEBIBYTES,
        replace,
    );
}

pub async fn show_upload(request: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    request
        .form_page("task/upload", json!({ "forms": built_in::all()?, "limit": MAX_UPLOAD_MEBIBYTES }), form)
        .await
}

/// Leads to a study that has just been made.
pub async fn announce_study(request: &ConsoleRequest, study: &Study) -> Result<HttpResponse> {
    let message = "The study is made. Nobody can take part until you publish it.";
    request.flash(message, &format!("/study/{}", study.name)).await
}

async fn upload(
    request: ConsoleRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let Some(WithNotes { value: stored, notes }) =
        form.accept("file", receive(request.requester(), None, file, dialect(&form)).await)?
    else {
        return show_upload(&request, &form).await;
    };
    let guess = tables::guess(&stored.table, &ColumnOverrides::default())?;
    let file = &stored.table.file;
    let name = names::slug(file.rsplit_once('.').map_or(file, |(stem, _)| stem), "task");
    let title = &built_in::named(guess.task.form())?.title;
    let form = fill(&stored, guess.task, &guess.choice).with("name", name).with("title", title);
    let mut form = sample_choice::fill(form, None);
    raise(&mut form, &guess);
    request.form_page("task/new", view(&stored.table, &guess, &remedies::notes(&notes))?, &form).await
}

async fn create(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let store = request.store().clone();
    let name = form.name("name", "study");
    let stored = uploads::fetch(&store, form.text("digest")).await?;
    let title = form.required("title", "a title", MAX_TITLE_CHARS);
    let language = language_choice::read(&mut form);
    let options = TableStudyOptions { sample: sample_choice::read(&mut form), ..Default::default() };
    let guess = read(&mut form, &stored.table, None)?;
    let view = view(&stored.table, &guess, &[])?;

    if form.is_valid() {
        let made =
            offload::run(async move || tables::make(&store, &name, &stored, &guess, options).await).await;
        if let Some(mut draft) = form.accept("", made)?.map(|made| made.draft) {
            draft.definition.title = title;
            draft.definition.language = language;
            languages::translate_defaults(&mut draft)?;
            if let Some(study) = form.accept(
                "name",
                editing::create(request.store(), request.actor(), &draft, None, request.now).await,
            )? {
                return announce_study(&request, &study).await;
            }
        }
    }
    request.form_page("task/new", view, &form).await
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    let stored = uploads::load_whole_table(request.store(), &request.study().draft).await?;
    show(&request, &stored, &[], &as_it_stands(&request.study().draft, &stored)).await
}

/// Nothing changes until the columns of the new file are confirmed.
async fn replace(request: StudyRequest, sent: FormState, file: Option<UploadedFile>) -> Result<HttpResponse> {
    let draft = &request.study().draft;
    let old = uploads::load_whole_table(request.store(), draft).await?;
    let mut form = as_it_stands(draft, &old);
    match form.accept(
        "file",
        receive(request.requester(), Some(request.study().clone()), file, dialect(&sent)).await,
    )? {
        Some(WithNotes { value: new, notes }) => {
            show(&request, &new, &remedies::notes(&notes), &as_it_stands(draft, &new)).await
        }
        None => show(&request, &old, &[], &form).await,
    }
}

async fn save(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let draft = &request.study().draft;
    let old = uploads::load_whole_table(request.store(), draft).await?;
    let is_same = form.text("digest") == old.digest;
    let stored = if is_same { old } else { uploads::fetch(request.store(), form.text("digest")).await? };
    if form.optional("replaces").is_some_and(|seen| Some(seen) != draft.table) && !is_same {
        let file = draft.definition.table.as_ref().map_or("", |choice| &choice.file);
        let fault = format!(
            "someone gave the study {file} after you opened the page. Save again to replace that table."
        );
        form.refuse("", &fault);
    }

    form.merge_stored(&as_it_stands(draft, &stored));
    let mut guess = read(&mut form, &stored.table, draft.template.as_deref().map(TableTask::of_template))?;
    guess.choice.example |= is_same && draft.definition.is_example();
    let left_out = ExcludedRows::load(request.store(), draft).await?;
    let sample = sample_choice::read(&mut form);
    let change = |draft: &mut Draft| {
        draft.definition.sample = sample;
        tables::change(draft, &stored, &guess, &left_out)
    };
    if request.edit_draft(&mut form, DraftChange::Table, change).await? {
        return request.flash("The table and its columns are saved.", "/items").await;
    }
    show(&request, &stored, &[], &form).await
}

async fn show(
    request: &StudyRequest,
    stored: &StoredTable,
    notes: &[String],
    form: &FormState,
) -> Result<HttpResponse> {
    let draft = &request.study().draft;
    let mut view = view(&stored.table, &read(&mut form.clone(), &stored.table, None)?, notes)?;
    view["own_form"] = draft.template.is_some().into();
    view["stored"] = json!(draft.table);
    view["is_new"] = (draft.table.as_ref() != Some(&stored.digest)).into();
    request.form_page("study/table", view, form).await
}

/// `study` is the one whose table it is to replace.
async fn receive(
    requester: Requester,
    study: Option<Study>,
    file: Option<UploadedFile>,
    dialect: Dialect,
) -> Result<WithNotes<StoredTable>> {
    let file = UploadedFile::required(file)?;
    let stored = requester.run(async move |store, actor, now| {
        uploads::upload_items(store, actor, study.as_ref(), file.as_input(), dialect, now).await
    });
    stored.await
}

fn view(table: &ItemTable, guess: &ColumnGuess, notes: &[String]) -> Result<Value> {
    let columns = table
        .columns
        .iter()
        .enumerate()
        .map(|(at, name)| json!({ "name": name, "field": field(at), "role": null }));

    let rows = first_rows(table.rows.iter().map(|row| row.cells.iter().map(String::as_str)));
    let reading = tables::reading(table, guess);
    // Columns may be out of sight, so their uses are told in words too.
    let counts = |(name, read): &(String, TableInterpretation)| format!("{name} has {}", read.counts());
    let tasks = built_in::all()?.iter().filter(|form| TableTask::named(&form.name).is_some());
    Ok(json!({
        "file": table.file,
        "rows": table.rows.len(),
        "example": table.is_example(),
        "notes": notes,
        "preview": { "columns": columns.collect::<Vec<_>>(), "rows": rows },
        "counts": std::iter::once(reading.uses()).chain(reading.models.iter().map(counts)).collect::<Vec<_>>(),
        "tasks": tasks.map(|form| [&form.name, &form.label, &form.summary]).collect::<Vec<_>>(),
        "own_form": false,
        "strata": Vec::from_iter([["", "None"]].into_iter().chain(table.columns.iter().map(|name| [name.as_str(); 2]))),
        "languages": language_choice::options(None)?,
    }))
}

fn as_it_stands(draft: &Draft, stored: &StoredTable) -> FormState {
    let task = TableTask::named(&draft.definition.form).unwrap_or(TableTask::Own);
    let form = fill(stored, task, &draft.definition.table.clone().unwrap_or_default());
    sample_choice::fill(form, draft.definition.sample.as_ref()).seen()
}

/// Each column has a list that says what it is for.
fn fill(StoredTable { digest, table }: &StoredTable, task: TableTask, choice: &TableChoice) -> FormState {
    let form = FormState::default()
        .with("digest", digest)
        .with("task", task.form())
        .with("question", &choice.question);
    let about = [("cluster", &choice.cluster), ("gold", &choice.gold)];
    let lists = choice
        .tags
        .iter()
        .map(|name| ("tags", name))
        .chain(choice.models.iter().map(|name| ("models", name)));
    let uses = lists
        .chain(about)
        .map(|(key, name)| (key, name.as_str()))
        .chain(choice.shown())
        .chain(choice.systems());
    let uses = uses.filter_map(|(key, name)| Some((field(table.column(name).ok()?), key)));
    let id = table.id_columns(&choice.id).unwrap_or_default().into_iter().map(|at| (field(at), "id"));
    let form = form
        .with("labels", choice.labels.join("\n"))
        .with("step", choice.step.map(|step| step.to_string()).unwrap_or_default())
        .with("criteria", choice.criteria.join("\n"))
        .with("missing", choice.missing.join(", "))
        .with("markdown", choice.markdown.map(|is_so| is_so.to_string()).unwrap_or_default())
        .ticked("rows_apart", choice.rows_apart)
        .with("practice_row", &choice.practice_row);
    id.chain(uses).fold(form, |form, (field, key)| form.with(&field, key))
}

/// `task` is given if the study has a form of its own.
fn read(form: &mut FormState, table: &ItemTable, task: Option<TableTask>) -> Result<ColumnGuess> {
    let labels = entries(&form.limited("labels", MAX_PROSE_CHARS));
    let criteria = entries(&form.limited("criteria", MAX_PROSE_CHARS));
    let step = form.optional("step").map(|step| spelling::value(&spelling::key(&step)));
    if step == Some(None) {
        form.refuse("step", "Write a number such as 0.5, or leave it empty.");
    }
    let question = Some(form.limited("question", MAX_QUESTION_CHARS)).filter(|question| !question.is_empty());
    let sent = form.clone();
    let all = |key: &str| -> Vec<String> {
        let columns = table.columns.iter().enumerate().filter(|&(at, _)| sent.text(&field(at)) == key);
        columns.map(|(_, name)| name.clone()).collect()
    };
    let mut one = |key: &str| {
        let mut names = all(key);
        if let [first, second, ..] = &names[..] {
            form.refuse(
                "columns",
                &format!("`{first}` and `{second}` have the same use, which only one can have."),
            );
        }
        Some(names.pop().unwrap_or_default())
    };

    let overrides = ColumnOverrides {
        task: task.or(TableTask::named(sent.text("task"))),
        question,
        labels,
        step: step.flatten(),
        criteria: Some(criteria).filter(|criteria| !criteria.is_empty()),
        id: Some(all("id").join(ID_PARTS)),
        context: one("context"),
        prompt: one("prompt"),
        text: one("text"),
        a: one("a"),
        b: one("b"),
        system: one("system"),
        system_a: one("system_a"),
        system_b: one("system_b"),
        cluster: one("cluster"),
        gold: one("gold"),
        models: Some(all("models")),
        tags: Some(all("tags")),
        missing: marks(&sent),
        markdown: sent.text("markdown").parse().ok(),
        rows_apart: sent.is_ticked("rows_apart"),
        practice_row: sent.optional("practice_row").unwrap_or_default(),
        ..ColumnOverrides::default()
    };
    let guess = tables::guess(table, &overrides)?;
    raise(form, &guess);
    Ok(guess)
}

/// One on each line, or on one line with commas between.
fn entries(typed: &str) -> Vec<String> {
    let entries = typed.split(if typed.contains('\n') { '\n' } else { ',' }).map(str::trim);
    entries.filter(|entry| !entry.is_empty()).map(str::to_owned).collect()
}

fn raise(form: &mut FormState, guess: &ColumnGuess) {
    for (key, ambiguity) in &guess.ambiguities {
        match *key {
            "labels" => form.refuse("labels", &format!("{ambiguity} Type the labels here.")),
            "criteria" => form.refuse("criteria", &format!("{ambiguity} Type the criteria here.")),
            _ => form.refuse("columns", &format!("{ambiguity} Say what each column is for.")),
        }
    }
}

fn field(column: usize) -> String {
    format!("column-{column}")
}
