//! A study as a TOML file, with the files beside it that it names.

use std::path::Path;

use jiff::Timestamp;
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_files::tabular;
use tacit_forms::definition::{BUILT_IN_RULES, Definition, Draft, FileOrigin, Overwrite};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::{built_in, drafting, uploads};

/// Reads a study's file, and the template, plan and rule base that it names. Where one of those is not
/// beside it, as with a file printed from the store, the stored study's own is used.
pub async fn read(store: &Store, path: &Path) -> Result<(Draft, FileOrigin)> {
    let text = drafting::read_text(path)?;
    let mut definition = Definition::parse(&path.display().to_string(), &text)?;
    drafting::fill_in_defaults(store, &mut definition).await?;

    let stored = store.read().await?.find_study(&definition.name).await?.map(|study| study.draft);
    let kept = |name: &str| {
        let Draft { definition, template, plan, rules, .. } = stored.as_ref()?;
        let base = definition.rules.as_ref().map_or("", |choice| &choice.base);
        let own = [(&*definition.form, template), (&*definition.analysis, plan), (base, rules)];
        own.into_iter().find(|(own, _)| *own == name)?.1.clone()
    };
    let beside = |name: &str| match (path.with_file_name(name), kept(name)) {
        (file, Some(text)) if !file.exists() => Ok(Some(text)),
        (file, _) => drafting::read_text(&file).map(Some),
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
        drawn_before: stored.as_ref().and_then(|stored| stored.drawn_before),
        definition,
    };

    drafting::template(&draft)?;
    drafting::plan(&draft)?;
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
            let bytes = in_file::read_file(&file)?;
            let dialect = tabular::Dialect { no_header: choice.no_header, no_quotes: choice.no_quotes };
            let table = tabular::items::read(&choice.file, &bytes, dialect)?.value;
            Ok(Some(uploads::keep(store, table, Timestamp::now()).await?.digest))
        }
    }
}

/// The stored edits that `draft`, read from the file of `origin`, would undo.
pub async fn overwrites(
    store: &Store,
    stored: &Study,
    draft: &Draft,
    origin: &FileOrigin,
) -> Result<Vec<Overwrite>> {
    let revisions = store.read().await?.draft_revisions(stored.id).await?;
    Ok(origin.overwrites(draft, &stored.draft, &revisions))
}

/// The path by which the study's file at `study` finds `file`.
pub fn relative_path(study: &Path, file: &Path) -> Result<String> {
    let absolute = file.canonicalize().map_err(Error::at(file))?;
    let is_in_this_folder = study.parent().is_none_or(|folder| folder.as_os_str().is_empty());
    let path = if is_in_this_folder { file } else { &absolute };
    Ok(path.display().to_string())
}
