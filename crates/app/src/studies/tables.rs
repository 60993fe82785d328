//! Making a study of a user's table.

mod guessing;
mod headings;
mod labels;
mod reading;
mod task;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_forms::compose;
use tacit_forms::compose::Draw;
use tacit_forms::definition::{
    Definition, Draft, DraftRevision, FileOrigin, OrphanedSettings, SampleSettings, TableChoice,
};
use tacit_store::Store;
use tacit_store::studies::Study;

pub use self::guessing::{ColumnGuess, ColumnOverrides, guess};
pub use self::reading::reading;
pub use self::task::TableTask;
use super::design::built_in::FileLanguage;
use super::design::editing::DraftChange;
use super::design::orphaned_settings::ExcludedRows;
use super::design::uploads::StoredTable;
use super::design::{built_in, drafting, editing, orphaned_settings, sampling, uploads};
use super::versions::publishing;
use super::versions::publishing::Composition;
use crate::accounts::{Actor, Rank};

/// A form template of the user's own.
pub struct OwnForm {
    /// As the study's file is to name it.
    pub path: String,
    pub text: String,
}

/// What a new study has besides its columns.
#[derive(Default)]
pub struct TableStudyOptions {
    pub own_form: Option<OwnForm>,
    pub language: Option<String>,
    pub sample: Option<SampleSettings>,
}

/// A new study that is fit to publish, and not yet stored.
pub struct NewTableStudy {
    pub draft: Draft,
    /// The draft as commented TOML.
    pub file: String,
    pub composition: Composition,
    pub draw: Option<Draw>,
    /// The columns that nobody will see and no figure will use.
    pub unused: Vec<String>,
}

/// Fails on the first ambiguity of the guess, and on whatever would stop the study from being published.
pub async fn make(
    store: &Store,
    name: &str,
    stored: &StoredTable,
    guess: &ColumnGuess,
    TableStudyOptions { own_form: own, language, sample }: TableStudyOptions,
) -> Result<NewTableStudy> {
    sample.iter().try_for_each(SampleSettings::validate)?;
    let built_in = built_in::named(guess.task.form())?;
    let choice = guess.settled()?;
    let rows = compose::rows_per_form(&stored.table, &guess.choice, sample.is_some());
    let language = FileLanguage::new(language.as_deref(), own.as_ref().map(|own| own.text.as_str()))?;
    let template = own.as_ref().map_or(&built_in.name, |own| &own.path);
    let file = built_in.table_file(name, template, (choice, sample.as_ref()), rows, language)?;
    let draft = Draft {
        definition: Definition::parse("the new study", &file)?,
        template: own.map(|own| own.text),
        plan: None,
        rules: None,
        table: Some(stored.digest.clone()),
        shelf: OrphanedSettings::default(),
        drawn_before: None,
    };
    let draw = sampling::draw_from(store, &draft, &stored.table).await?;
    let composition = publishing::compose(store, &draft).await?;
    let table = &stored.table;
    let mut used = compose::used_columns(&draft.definition, &drafting::template(&draft)?, table)?;
    used.extend(table.example_column());
    let is_part_of_used = |name: &str| {
        used.iter().any(|&at| name.strip_prefix(&table.columns[at]).is_some_and(|rest| rest.starts_with('.')))
    };
    let unused =
        table.columns.iter().enumerate().filter(|(at, name)| !used.contains(at) && !is_part_of_used(name));
    Ok(NewTableStudy {
        unused: unused.map(|(_, name)| name.clone()).collect(),
        composition,
        draw,
        draft,
        file,
    })
}

/// Stores a new study. An unpublished one of the same name and file is taken to be a first try, and is replaced,
/// unless someone has worked on it in the console.
pub async fn create_or_redo(
    store: &Store,
    actor: Actor<'_>,
    draft: &Draft,
    origin: &FileOrigin,
    now: Timestamp,
) -> Result<Study> {
    actor.require_rank(Rank::Researcher)?;
    let Some(study) = first_try(store, draft).await? else {
        return editing::create(store, actor, draft, Some(origin), now).await;
    };

    let redo = |old: &mut Draft| {
        old.clone_from(draft);
        Ok(())
    };
    editing::edit_from(store, actor, &study, Some(origin), DraftChange::Redone(draft), redo, now).await
}

async fn first_try(store: &Store, draft: &Draft) -> Result<Option<Study>> {
    let file = |draft: &Draft| draft.definition.table.clone().map(|it| it.file);
    let mut db = store.read().await?;
    let Some(study) = db.find_study(&draft.definition.name).await? else { return Ok(None) };

    let is_first_try = study.version == 0
        && file(&study.draft) == file(draft)
        && db.draft_revisions(study.id).await?.iter().all(DraftRevision::is_from_file);
    Ok(is_first_try.then_some(study))
}

/// Gives a study another table, or other columns of its own. What was `left_out` stays so, under whatever id.
pub fn change(
    draft: &mut Draft,
    stored: &StoredTable,
    guess: &ColumnGuess,
    left_out: &ExcludedRows,
) -> Result<()> {
    let definition = &mut draft.definition;
    let old = definition.table.take().unwrap_or_default();
    let mut choice = TableChoice { checks_per_form: old.checks_per_form, ..guess.settled()?.clone() };
    if draft.table.as_ref() == Some(&stored.digest) {
        (choice.no_header, choice.no_quotes) = (old.no_header, old.no_quotes);
    }
    definition.table = Some(choice);
    if draft.template.is_none() && definition.form != guess.task.form() {
        guess.task.form().clone_into(&mut definition.form);
        if draft.plan.is_none() {
            definition.analysis.clone_from(&definition.form);
        }
    }
    draft.table = Some(stored.digest.clone());
    draft.definition.validate()?;

    let asked = match draft.definition.sample {
        Some(_) => sampling::compute(draft, &stored.table)?.0.table,
        None => stored.table.clone(),
    };
    let sources = [compose::ItemSource::of_table(asked, guess.choice.example)];
    let moved = left_out.moved(draft, &sources)?;
    for id in &mut draft.definition.drop {
        *id = moved.get(id).unwrap_or(id).clone();
    }
    orphaned_settings::reconcile_with(draft, &sources)
}

/// The rows and columns that a study uses and no others, as JSON Lines.
pub async fn used_part(store: &Store, draft: &Draft) -> Result<String> {
    let table = uploads::load_table(store, draft).await?.table;
    let used = compose::used_columns(&draft.definition, &drafting::template(draft)?, &table)?;
    Ok(table.to_json_lines(used.iter().copied()))
}
