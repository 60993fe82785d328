//! What a study is made of: its source, the size of its forms, its form template and its analysis plan.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::{Rank, Role};
use tacit_app::studies::design::design_file::DesignFile;
use tacit_app::studies::design::editing::DraftChange;
use tacit_app::studies::design::{built_in, catalogue, drafting, editing, orphaned_settings, sources};
use tacit_app::studies::tables::TableTask;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::text::encoding;
use tacit_forms::definition::{
    BUILT_IN_RULES, Definition, Draft, MAX_CHECKS_PER_FORM, MAX_CONTEXTS_PER_FORM, MAX_EVENT_PAIRS,
    MAX_MINUTES_PER_FORM, MAX_ROWS, SourceKind,
};
use tacit_forms::form::MAX_INSTRUCTED_CHECKS;

use super::readiness::Readiness;
use super::rule_choice;
use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::console::studies;
use crate::console::upload::UploadedFile;
use crate::downloads::download;
use crate::offload;

const MAX_FILE_MEBIBYTES: usize = 1;

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Organiser)
        .get("/design", page)
        .post("/design", save)
        .get("/design/{part}", current)
        .upload("/design/{part}", MAX_FILE_MEBIBYTES, replace)
        .post("/design/{part}/reset", reset);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, &stored(&request).seen()).await
}

fn stored(request: &StudyRequest) -> FormState {
    let definition = &request.study().draft.definition;
    let Definition { contexts_per_form, rows, seed, runs, rules, table, .. } = definition;
    let form = FormState::default()
        .with("contexts_per_form", contexts_per_form)
        .with_any("minutes_per_form", definition.minutes_per_form)
        .with_any("event_pairs", definition.event_pairs)
        .with_any("full_event_grid", definition.full_event_grid.then_some("yes"))
        .with_any("model_checks", definition.model_checks.then_some("yes"))
        .with_any("rows", *rows)
        .with_any("instructed_checks", definition.instructed_checks)
        .with_any("checks_per_form", table.as_ref().map(|table| table.checks_per_form))
        .with("seed", seed);
    studies::tick_runs(rules.iter().fold(form, rule_choice::fill), runs)
}

async fn save(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    form.merge_stored(&stored(&request));
    let runs = if chooses_runs(&request) { Some(chosen_runs(&request, &mut form).await?) } else { None };
    let rules =
        request.study().draft.definition.rules.as_ref().map(|old| rule_choice::read(&mut form, &old.base));
    let contexts_per_form = form.whole("contexts_per_form", 1..=MAX_CONTEXTS_PER_FORM);
    let rows = form.optional("rows").map(|_| form.whole("rows", 1..=MAX_ROWS));
    let minutes =
        form.optional("minutes_per_form").map(|_| form.whole("minutes_per_form", 1..=MAX_MINUTES_PER_FORM));
    let event_pairs = form.optional("event_pairs").map(|_| form.whole("event_pairs", 1..=MAX_EVENT_PAIRS));
    let full_event_grid = form.is_ticked("full_event_grid");
    let model_checks = form.is_ticked("model_checks");
    let checks = (request.source() == SourceKind::Table)
        .then(|| form.whole("checks_per_form", 0..=MAX_CHECKS_PER_FORM));
    let instructed = form
        .optional("instructed_checks")
        .map(|_| form.whole("instructed_checks", 0..=MAX_INSTRUCTED_CHECKS));
    // TOML has no larger numbers.
    let seed = form.whole("seed", 0..=i64::MAX.unsigned_abs());

    let saved = redesign(&request, &mut form, "", DraftChange::Design, |Draft { definition, .. }| {
        (definition.contexts_per_form, definition.rows, definition.seed) = (contexts_per_form, rows, seed);
        definition.minutes_per_form = minutes;
        definition.event_pairs = event_pairs;
        definition.full_event_grid = full_event_grid;
        definition.model_checks = model_checks;
        definition.instructed_checks = instructed;
        definition.rules = rules;
        definition.table.iter_mut().zip(checks).for_each(|(table, checks)| table.checks_per_form = checks);
        runs.into_iter().for_each(|runs| set_runs(definition, runs));
        Ok(())
    });
    if saved.await? {
        return request.flash("The design is saved.", "/design").await;
    }
    show(&request, &form).await
}

/// Guests see no runs but those of their studies.
fn chooses_runs(request: &StudyRequest) -> bool {
    request.source().is_run() && request.who.account.rank >= Rank::Researcher
}

async fn chosen_runs(request: &StudyRequest, form: &mut FormState) -> Result<Vec<String>> {
    let runs = studies::ticked_runs(request.store(), form).await?;
    let kind = form.accept("runs", sources::kind_of_runs(request.store(), &runs).await)?;
    if form.is_valid() && kind != Some(request.source()) {
        form.refuse("runs", &format!("this is a study of {}.", request.source().noun()));
    }
    Ok(runs)
}

/// As [`StudyRequest::edit_draft`], for a change after which the study may have other items or sections.
async fn redesign(
    request: &StudyRequest,
    form: &mut FormState,
    field: &str,
    about: DraftChange<'_>,
    change: impl FnOnce(&mut Draft) -> Result<()>,
) -> Result<bool> {
    let store = request.store().clone();
    let mut draft = request.study().draft.clone();
    if !form.is_valid() || form.accept(field, change(&mut draft))?.is_none() {
        return Ok(false);
    }

    let settled =
        offload::run(async move || orphaned_settings::reconcile(&store, &mut draft).await.map(|()| draft))
            .await;
    let Some(settled) = form.accept(field, settled)? else { return Ok(false) };

    let saved =
        editing::put(request.store(), request.actor(), request.study(), about, settled, request.now).await;
    Ok(form.accept(field, saved)?.is_some())
}

/// Runs that stay keep their order.
fn set_runs(definition: &mut Definition, mut runs: Vec<String>) {
    runs.sort_by_key(|run| definition.runs.iter().position(|old| old == run).unwrap_or(usize::MAX));
    definition.runs = runs;
}

async fn current(request: StudyRequest) -> Result<HttpResponse> {
    let part = file_in_path(&request)?;
    let draft = &request.study().draft;
    let (usual_name, text) = match part {
        DesignFile::Template => ("form.toml", drafting::template_text(draft)?),
        DesignFile::Plan => ("plan.toml", drafting::plan_text(draft)?),
        DesignFile::Rules => ("rules.toml", sources::rules_text(draft).to_owned()),
    };
    Ok(download(part.own_name(draft).map_or(usual_name, String::as_str), text))
}

async fn replace(request: StudyRequest, sent: FormState, file: Option<UploadedFile>) -> Result<HttpResponse> {
    let part = file_in_path(&request)?;
    let mut form = stored(&request).seen();
    let saved = redesign(&request, &mut form, request.part("part"), DraftChange::Uploaded(part), |draft| {
        let UploadedFile { name, bytes } = UploadedFile::required(file)?;
        let text = encoding::decode(&name, &bytes)?.value.into_owned();
        // The second half of a double click brings the file that is stored.
        if part.own_digest(draft) != Some(digest::sha256_hex(&text)) {
            check_seen(part, draft, &sent)?;
        }
        let is_reserved = name == BUILT_IN_RULES || built_in::named(&name).is_ok();
        part.set(draft, if is_reserved { format!("{name}.toml") } else { name }, Some(text))
    });
    if saved.await? {
        let noun = part.noun();
        return request.flash(&format!("The study now has your {noun}."), "/design").await;
    }
    show(&request, &form).await
}

async fn reset(request: StudyRequest, sent: FormState) -> Result<HttpResponse> {
    let part = file_in_path(&request)?;
    let definition = &request.study().draft.definition;
    let name = match part {
        DesignFile::Template => match &definition.table {
            Some(table) if !table.a.is_empty() => TableTask::Comparison.form().to_owned(),
            Some(_) if TableTask::named(&definition.analysis).is_some_and(TableTask::is_single) => {
                definition.analysis.clone()
            }
            _ => built_in::usual(request.source())?.name.clone(),
        },
        DesignFile::Plan => drafting::usual_plan(request.store(), definition).await?,
        DesignFile::Rules => BUILT_IN_RULES.to_owned(),
    };

    let mut form = stored(&request).seen();
    let saved = redesign(&request, &mut form, request.part("part"), DraftChange::Reset(part), |draft| {
        check_seen(part, draft, &sent)?;
        part.set(draft, name, None)
    });
    if !saved.await? {
        return show(&request, &form).await;
    }
    let noun = part.noun();
    request.flash(&format!("The study has the built-in {noun} again."), "/design").await
}

async fn show(request: &StudyRequest, form: &FormState) -> Result<HttpResponse> {
    let draft = &request.study().draft;
    let runs = if chooses_runs(request) {
        catalogue::runs_of_kind(request.store(), request.source()).await?
    } else {
        Vec::new()
    };
    let view = json!({
        "runs": runs,
        "template": file_view(DesignFile::Template, draft),
        "plan": file_view(DesignFile::Plan, draft),
        "rules": file_view(DesignFile::Rules, draft),
        "readiness": Readiness::at_a_glance(request).await?,
    });
    request.form_page("study/design", view, form).await
}

fn file_in_path(request: &StudyRequest) -> Result<DesignFile> {
    match request.part("part") {
        "template" => Ok(DesignFile::Template),
        "plan" => Ok(DesignFile::Plan),
        "rules" if request.source() == SourceKind::Rules => Ok(DesignFile::Rules),
        _ => Err(Error::not_found("a study has no such file.")),
    }
}

fn file_view(file: DesignFile, draft: &Draft) -> Value {
    json!({ "own": file.own_name(draft), "digest": file.own_digest(draft).unwrap_or_default() })
}

/// A file that someone uploaded after the page was opened may be their only copy.
fn check_seen(file: DesignFile, draft: &Draft, sent: &FormState) -> Result<()> {
    if file.own_digest(draft).is_none_or(|stored| stored == sent.text("was")) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "nothing was saved: someone uploaded another {} after you opened the page. Download it and look, \
         before you replace it.",
        file.noun()
    )))
}
