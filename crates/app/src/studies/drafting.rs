//! Making and changing a study's draft. Participants see none of it until it is published, but a
//! cohort's settings apply at once.

use std::path::Path;

use jiff::Timestamp;
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::secret;
use tacit_base::text::{encoding, toml_file};
use tacit_files::tabular;
use tacit_forms::definition::{
    BUILT_IN_RULES, Cohort, Definition, Draft, DraftRevision, FileOrigin, SourceKind,
};
use tacit_forms::form::template::Template;
use tacit_forms::observations::CohortKind;
use tacit_forms::plan::AnalysisPlan;
use tacit_report::render;
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use super::built_in::BuiltInTemplate;
use super::{built_in, sources, tables};

/// A new study of `runs`, with the built-in form called `form`, or else the usual one for them.
pub async fn starter(store: &Store, name: &str, runs: &[String], form: Option<&str>) -> Result<Draft> {
    starter_form(store, runs, form).await?.draft(name, runs)
}

pub async fn starter_form(
    store: &Store,
    runs: &[String],
    form: Option<&str>,
) -> Result<&'static BuiltInTemplate> {
    let kind = sources::kind_of_runs(store, runs).await?;
    let built_in = form.map_or_else(|| built_in::usual(kind), built_in::named)?;
    if built_in.source.is_run() || kind.is_run() {
        built_in.check_fits(kind)?;
    }
    Ok(built_in)
}

/// Reads a study's file, and the template, plan and rule base that it names. Where one of those is not
/// beside it, as with a file printed from the store, the stored study's own is used.
pub async fn read(store: &Store, path: &Path) -> Result<(Draft, FileOrigin)> {
    let text = read_text(path)?;
    let mut definition = Definition::parse(&path.display().to_string(), &text)?;
    fill_in_defaults(store, &mut definition).await?;
    let stored = store.read().await?.find_study(&definition.name).await?.map(|study| study.draft);
    let kept = |name: &str| {
        let Draft { definition, template, plan, rules, .. } = stored.as_ref()?;
        let base = definition.rules.as_ref().map_or("", |choice| &choice.base);
        let own = [(&*definition.form, template), (&*definition.analysis, plan), (base, rules)];
        own.into_iter().find(|(own, _)| *own == name)?.1.clone()
    };
    let beside = |name: &str| match (path.with_file_name(name), kept(name)) {
        (file, Some(text)) if !file.exists() => Ok(Some(text)),
        (file, _) => read_text(&file).map(Some),
    };
    let unless_built_in = |name: &str| match built_in::named(name) {
        Ok(_) => Ok(None),
        // A bare word that is no file was meant as a name.
        Err(unknown) if !name.contains(['.', '/']) => beside(name).map_err(|_| unknown),
        Err(_) => beside(name),
    };
    let own_base = definition.rules.as_ref().filter(|choice| choice.base != BUILT_IN_RULES);
    let draft = Draft {
        table: read_table(store, path, &definition, stored.as_ref()).await?,
        template: unless_built_in(&definition.form)?,
        plan: unless_built_in(&definition.analysis)?,
        rules: own_base.map_or(Ok(None), |choice| beside(&choice.base))?,
        shelf: stored.as_ref().map(|stored| stored.shelf.clone()).unwrap_or_default(),
        definition,
    };
    template(&draft)?;
    plan(&draft)?;
    Ok((draft, origin(store, path, &text).await?))
}

/// Of a study's file that has this `text`, or is about to.
pub async fn origin(store: &Store, path: &Path, text: &str) -> Result<FileOrigin> {
    let absolute = std::path::absolute(path).map_err(Error::at(path))?;
    // A file that moves together with the data folder is still the same file.
    let database = store.sqlite_file().await?;
    let project = database.as_deref().and_then(|file| file.parent()?.parent());
    let inside = project.and_then(|folder| absolute.strip_prefix(folder).ok());
    Ok(FileOrigin::new(&inside.unwrap_or(&absolute).to_string_lossy(), text))
}

/// Stores the table that the study's file at `path` names, and gives its digest.
async fn read_table(
    store: &Store,
    path: &Path,
    definition: &Definition,
    stored: Option<&Draft>,
) -> Result<Option<String>> {
    let Some(choice) = &definition.table else { return Ok(None) };
    let file = path.with_file_name(&choice.file);
    let has_it =
        |stored: &&Draft| stored.definition.table.as_ref().is_some_and(|old| old.file == choice.file);
    match stored.filter(has_it) {
        Some(stored) if !file.exists() => Ok(stored.table.clone()),
        _ => {
            let (name, bytes) = (&choice.file, &in_file::read_file(&file)?);
            let dialect = tabular::Dialect { no_header: choice.no_header, no_quotes: choice.no_quotes };
            let read =
                tables::upload(store, tabular::InputFile { name, bytes }, dialect, Timestamp::now()).await?;
            Ok(Some(read.value.digest))
        }
    }
}

/// Names the usual form and plan where the definition names none.
pub async fn fill_in_defaults(store: &Store, definition: &mut Definition) -> Result<()> {
    if definition.form.is_empty() {
        let kind = sources::kind(store, definition).await?;
        if kind == SourceKind::None {
            return Err(Error::invalid(
                "the study names nothing to ask. Give it `runs`, [rules], [table], or a `form` that needs none.",
            ));
        }
        definition.form.clone_from(&built_in::usual(kind)?.name);
    }
    if definition.analysis.is_empty() {
        definition.analysis = usual_plan(store, definition).await?;
    }
    Ok(())
}

/// That of the study's form if it is built in, and otherwise the usual one for its source.
pub async fn usual_plan(store: &Store, definition: &Definition) -> Result<String> {
    match built_in::named(&definition.form) {
        Ok(built_in) => Ok(built_in.name.clone()),
        Err(_) => Ok(built_in::usual(sources::kind(store, definition).await?)?.name.clone()),
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = in_file::read_file_within(path, toml_file::MAX_MEBIBYTES)?;
    Ok(encoding::decode(&path.display().to_string(), &bytes)?.value.into_owned())
}

pub fn template(draft: &Draft) -> Result<Template> {
    let Definition { form, table, .. } = &draft.definition;
    Template::parse(form, &template_text(draft)?, super::wording::built_in()?, table.as_ref())
}

pub fn template_text(draft: &Draft) -> Result<String> {
    draft.template.clone().map_or_else(|| built_in::named(&draft.definition.form)?.template(), Ok)
}

pub fn plan(draft: &Draft) -> Result<AnalysisPlan> {
    checked_plan(&draft.definition.analysis, &plan_text(draft)?)
}

pub fn plan_text(draft: &Draft) -> Result<String> {
    match &draft.plan {
        Some(own) => Ok(own.clone()),
        None if draft.table.is_some() && draft.template.is_some() => {
            tables::plan_for(&template(draft)?, built_in::named(&draft.definition.analysis)?)
        }
        None => built_in::named(&draft.definition.analysis)?.plan(),
    }
}

/// The plan in `file` if there is one, and otherwise the draft's.
pub fn plan_or_file(draft: &Draft, file: Option<&Path>) -> Result<AnalysisPlan> {
    file.map_or_else(|| plan(draft), |path| checked_plan(&path.display().to_string(), &read_text(path)?))
}

fn checked_plan(file_name: &str, text: &str) -> Result<AnalysisPlan> {
    let plan = AnalysisPlan::parse(file_name, text)?;
    render::check(&plan)?;
    Ok(plan)
}

/// Stores a new study, whose name must be free.
pub async fn create(store: &Store, draft: &Draft, now: Timestamp) -> Result<Study> {
    create_from(store, draft, None, now).await
}

pub(super) async fn create_from(
    store: &Store,
    draft: &Draft,
    file: Option<&FileOrigin>,
    now: Timestamp,
) -> Result<Study> {
    draft.definition.validate()?;
    let name = &draft.definition.name;
    let mut db = store.write().await?;
    let Some(id) = db.insert_study(draft, now).await? else {
        return Err(Error::invalid(format!("a study is already called `{name}`. Choose another name.")));
    };
    replace(&mut db, id, None, draft, file).await?;
    let study = db.study(name).await?;
    db.commit().await?;
    Ok(study)
}

/// Changes the stored draft. Two organisers who edit different things at once both keep their change.
pub async fn edit(store: &Store, name: &str, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<Study> {
    edit_from(store, name, None, change).await
}

/// Stores `edited`, which was made from the draft of `study`, unless another edit has come between.
pub async fn put(store: &Store, study: &Study, edited: Draft) -> Result<Study> {
    let swap = |stored: &mut Draft| {
        if *stored != study.draft && *stored != edited {
            return Err(edit_conflict());
        }
        *stored = edited;
        Ok(())
    };
    edit(store, &study.name, swap).await
}

pub fn edit_conflict() -> Error {
    Error::invalid("someone saved another change at this very moment. Save yours again.")
}

pub(super) async fn edit_from(
    store: &Store,
    name: &str,
    file: Option<&FileOrigin>,
    change: impl FnOnce(&mut Draft) -> Result<()>,
) -> Result<Study> {
    let mut db = store.write().await?;
    let id = db.study(name).await?.id;
    db.lock_study(id).await?;
    let mut study = db.study(name).await?;
    let before = study.draft.clone();
    change(&mut study.draft)?;
    study.draft.definition.name = study.name.clone();
    replace(&mut db, id, Some(&before), &study.draft, file).await?;
    db.commit().await?;
    Ok(study)
}

/// Refused if the cohort has participants or invitations.
pub async fn remove_cohort(store: &Store, study: &str, cohort: &str) -> Result<()> {
    let take_out = |draft: &mut Draft| {
        draft.definition.cohorts.retain(|other| other.name != cohort);
        Ok(())
    };
    edit(store, study, take_out).await.map(drop)
}

/// A new, unpublished study like `name`, with links of its own and no participants.
pub async fn duplicate(store: &Store, name: &str, new_name: &str, now: Timestamp) -> Result<Study> {
    let mut draft = store.read().await?.study(name).await?.draft;
    draft.definition.name = new_name.to_owned();
    draft.definition.cohorts.retain(|cohort| cohort.kind == CohortKind::People);
    create(store, &draft, now).await
}

/// `file` is where the draft was read from. The study must be locked.
pub async fn replace(
    db: &mut Db,
    study: StudyId,
    before: Option<&Draft>,
    draft: &Draft,
    file: Option<&FileOrigin>,
) -> Result<()> {
    draft.definition.validate()?;
    db.set_draft(study, draft).await?;
    if let Some(revision) = DraftRevision::between(before, draft, file) {
        db.insert_draft_revision(study, &revision).await?;
    }
    if let Some(digest) = &draft.table {
        db.claim_item_table(digest).await?;
    }
    save_cohorts(db, study, &draft.definition.cohorts).await
}

async fn save_cohorts(db: &mut Db, study: StudyId, cohorts: &[Cohort]) -> Result<()> {
    for stored in db.cohorts(study).await? {
        let name = &stored.settings.name;
        let kept = cohorts.iter().find(|cohort| cohort.name == *name);
        let stops_adapting =
            stored.settings.adaptive.is_some() && kept.is_some_and(|it| it.adaptive.is_none());
        if stops_adapting && db.cohort_is_used(stored.id).await? {
            return Err(Error::invalid(format!(
                "the cohort `{name}` is in use, so it must stay `adaptive`: its report depends on that. Add another \
                 cohort for fixed forms."
            )));
        }
        if kept.is_some_and(|cohort| cohort.kind == stored.settings.kind) {
            continue;
        }
        if stored.settings.kind == CohortKind::Simulated {
            db.delete_simulated_sittings(stored.id).await?;
        }
        if db.cohort_is_used(stored.id).await? {
            return Err(Error::invalid(format!(
                "the cohort `{name}` has participants or invitations, so it cannot be removed, renamed or \
                 change its kind. Keep it, and set `closes` to stop new entries."
            )));
        }
        db.delete_cohort(stored.id).await?;
    }
    let models = db.model_cohorts(study).await?;
    for cohort in cohorts {
        if models.iter().any(|model| model.name == cohort.name) {
            return Err(Error::invalid(format!(
                "a model sat the study as `{}`. Give the cohort another name.",
                cohort.name
            )));
        }
        db.save_cohort(study, cohort, &secret::letters(16)?).await?;
    }
    Ok(())
}
