//! What `tacit annotation` does with a study once it is found.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use tacit_app::workbench::annotation;
use tacit_app::workbench::annotation::cohort::AnnotatorList;
use tacit_app::workbench::annotation::progress::AnnotationProgress;
use tacit_app::workbench::annotation::{
    AnnotationStudy, Annotator, AuditedAction, cohort, documents, judging,
};
use tacit_app::workbench::sources::WorkbenchSource;
use tacit_base::disk::in_file;
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_items::adjudication::pseudonym;
use tacit_report::render;
use tacit_store::Store;

use super::{ACTOR, noted, readable};
use crate::cli::erasing::Confirmation;
use crate::cli::{GlobalArgs, erasing, output};

/// A study that a command works on.
pub struct AnnotationSession<'a> {
    pub store: Store,
    pub study: AnnotationStudy,
    pub global: &'a GlobalArgs,
}

impl<'a> AnnotationSession<'a> {
    pub async fn open(name: &str, global: &'a GlobalArgs) -> Result<Self> {
        let store = global.existing_store().await?;
        let study = annotation::named(&store, ACTOR, name).await?;
        Ok(Self { store, study, global })
    }

    pub async fn add(
        &self,
        files: &[PathBuf],
        run: Option<&str>,
        genre: Option<&str>,
        column: Option<&str>,
    ) -> Result<()> {
        let Self { store, study, global } = self;
        let mut sources = Vec::new();
        for file in files {
            let bytes = in_file::read_file(file)?;
            sources.extend(noted(WorkbenchSource::all_of_file(&file.display().to_string(), &bytes, column)?));
        }
        if let Some(run) = run {
            sources.extend(noted(documents::of_run(store, run).await?));
        }

        let added = documents::add(store, ACTOR, study, sources, genre, Timestamp::now()).await?;
        global.print(&added, || added.summary_message())
    }

    /// Without a genre, removes it.
    pub async fn change_document(&self, name: &str, genre: Option<String>) -> Result<()> {
        let Self { store, study, .. } = self;
        let document = documents::named(store, study, name).await?;
        let action = match genre {
            Some(genre) => {
                documents::set_genre(store, ACTOR, study, &document, &genre, Timestamp::now()).await?
            }
            None => documents::remove(store, ACTOR, study, &document, Timestamp::now()).await?,
        };
        self.print_action(action)
    }

    pub async fn invite(&self, file: Option<&Path>, ids: &[String]) -> Result<()> {
        let Self { store, study, global } = self;
        let mut lists = Vec::new();
        if let Some(file) = file {
            lists.push(AnnotatorList::from_file(&file.display().to_string(), &in_file::read_file(file)?)?);
        }
        if !ids.is_empty() {
            lists.push(AnnotatorList::typed(ids.iter().map(String::as_str)));
        }

        let mut added = 0;
        for list in lists {
            let invited = cohort::invite(store, ACTOR, study, list, Timestamp::now()).await?;
            output::notes(&invited.notes);
            added += invited.added;
        }

        let site = global.site(None)?;
        let address = |token: &str| site.annotator_link(token);
        let links = cohort::export_links(store, ACTOR, study, address, Timestamp::now()).await?;
        output::note(&format!("Added {}.", counted(added, "annotator")));
        if global.json { output::json(&links) } else { output::bytes(&cohort::links_csv(&links)?) }
    }

    pub async fn assign(&self) -> Result<()> {
        let assigned = cohort::assign(&self.store, ACTOR, &self.study, Timestamp::now()).await?;
        self.global.print(&assigned, || assigned.summary_message())
    }

    pub async fn status(&self) -> Result<()> {
        let progress = AnnotationProgress::load(&self.store, ACTOR, &self.study).await?;
        self.global.print(&progress, || readable::progress(&progress))
    }

    pub async fn reopen(&self, annotator: &str, document: &str) -> Result<()> {
        let Self { store, study, .. } = self;
        let annotator = self.annotator(annotator).await?;
        let document = documents::named(store, study, document).await?;
        let action = cohort::reopen(store, ACTOR, study, &annotator, document.id, Timestamp::now()).await?;
        self.print_action(action)
    }

    pub async fn renew(&self, annotator: &str) -> Result<()> {
        let Self { store, study, global } = self;
        let annotator = self.annotator(annotator).await?;
        let token = cohort::renew_link(store, ACTOR, study, &annotator, Timestamp::now()).await?;

        let link = global.site(None)?.annotator_link(&token);
        global.print(&json!({ "annotator": pseudonym(annotator.number), "link": link }), || link.clone())
    }

    pub async fn remove(&self, annotator: &str, erase: bool) -> Result<()> {
        let annotator = self.annotator(annotator).await?;
        let action =
            cohort::remove(&self.store, ACTOR, &self.study, &annotator, erase, Timestamp::now()).await?;
        self.print_action(action)
    }

    pub async fn set_closed(&self, is_closed: bool) -> Result<()> {
        let action =
            annotation::set_closed(&self.store, ACTOR, &self.study, is_closed, Timestamp::now()).await?;
        self.print_action(action)
    }

    pub async fn purge_ids(&self, confirmation: &Confirmation) -> Result<()> {
        confirmation.ask("This deletes who the annotators are. Their work stays, under A1, A2 and so on.")?;
        let (count, traces) = cohort::purge_ids(&self.store, ACTOR, &self.study, Timestamp::now()).await?;

        let news = format!("Purged {}.", counted(count, "id"));
        erasing::report(self.global, json!({ "ids": count }), &traces, &news)
    }

    pub async fn delete(&self) -> Result<()> {
        let (action, traces) = annotation::delete(&self.store, ACTOR, &self.study, Timestamp::now()).await?;
        output::notes(&Vec::from_iter(traces.warning().map(Into::into)));
        self.print_action(action)
    }

    pub async fn export(&self, annotator: Option<&str>) -> Result<()> {
        let Self { store, study, .. } = self;
        let annotator = match annotator {
            Some(name) => Some(self.annotator(name).await?),
            None => None,
        };
        let graphs =
            judging::export_graphs(store, ACTOR, study, annotator.as_ref(), Timestamp::now()).await?;
        output::json(&noted(graphs))
    }

    pub async fn report(&self, folder: Option<&Path>) -> Result<()> {
        let results = judging::export_results(&self.store, ACTOR, &self.study, Timestamp::now()).await?;
        self.global.print(&results, || render::annotation::summary(&results))?;

        if let Some(folder) = folder {
            let written = output::files(folder, &render::annotation::files(&results)?)?;
            output::note(&format!("Wrote {} in {}.", counted(written.len(), "file"), folder.display()));
        }
        Ok(())
    }

    async fn annotator(&self, name: &str) -> Result<Annotator> {
        cohort::named(&self.store, ACTOR, &self.study, name).await
    }

    fn print_action(&self, AuditedAction(action): AuditedAction) -> Result<()> {
        let name = &self.study.name;
        self.global.print(&json!({ "study": name, "done": action }), || format!("{name}: {action}."))
    }
}
