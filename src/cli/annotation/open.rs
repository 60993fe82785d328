//! What `tacit annotation` does with a study once it is found.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use tacit_app::workbench::annotation;
use tacit_app::workbench::annotation::{AnnotationStudy, cohort, documents, judging};
use tacit_app::workbench::sources::WorkbenchSource;
use tacit_base::disk::in_file;
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_files::tabular::WithNotes;
use tacit_items::adjudication::pseudonym;
use tacit_report::render;
use tacit_store::Store;

use super::noted;
use crate::cli::{GlobalArgs, audit_server, output};

/// A study that a command works on.
pub struct AnnotationSession<'a> {
    pub store: Store,
    pub study: AnnotationStudy,
    pub global: &'a GlobalArgs,
}

impl AnnotationSession<'_> {
    pub async fn add(
        &self,
        files: &[PathBuf],
        run: Option<&str>,
        genre: Option<&str>,
        column: Option<&str>,
    ) -> Result<()> {
        let mut starts = Vec::new();
        for file in files {
            starts.extend(noted(WorkbenchSource::all_of_file(
                &file.display().to_string(),
                &in_file::read_file(file)?,
                column,
            )?));
        }
        if let Some(run) = run {
            starts.extend(noted(documents::of_run(&self.store, run).await?));
        }
        let added = documents::add(&self.store, &self.study, starts, genre).await?;
        self.audit("added documents").await?;
        self.global.print(&added, || added.summary_message())
    }

    /// Without a genre, removes it.
    pub async fn change_document(&self, name: &str, genre: Option<String>) -> Result<()> {
        let document = self.document(name).await?;
        let action = match genre {
            Some(genre) => {
                documents::set_genre(&self.store, &document, &genre).await.map(|()| "changed the genre of")
            }
            None => documents::remove(&self.store, &self.study, &document).await.map(|()| "removed"),
        };
        self.done(&format!("{} \"{name}\"", action?)).await
    }

    pub async fn invite(&self, file: Option<&Path>, ids: &[String]) -> Result<()> {
        let Self { store, study, global } = self;
        let mut added = 0;
        if let Some(file) = file {
            let invited =
                cohort::invite(store, study, &file.display().to_string(), &in_file::read_file(file)?).await?;
            added += noted(WithNotes { value: invited.added, notes: invited.notes });
        }
        added += cohort::invite_typed(store, study, ids.iter().map(String::as_str)).await?.added;
        let (site, added) = (global.site(None)?, counted(added, "annotator"));
        let links = cohort::links(store, study, |token| site.annotator_link(token)).await?;
        self.audit(&format!("added {added} and listed the links")).await?;
        output::note(&format!("Added {added}."));
        if global.json { output::json(&links) } else { output::bytes(&cohort::links_csv(&links)?) }
    }

    pub async fn close_at(&self, at: Option<Timestamp>, action: &str) -> Result<()> {
        annotation::change(&self.store, self.study.id, |study| study.closed_at = at).await?;
        self.done(action).await
    }

    pub async fn export(&self, annotator: Option<&str>) -> Result<()> {
        let graphs = match annotator {
            Some(name) => {
                judging::graphs(&self.store, &self.study, self.annotator(name).await?.0.number).await?
            }
            None => noted(judging::gold(&self.store, &self.study).await?),
        };
        self.audit("exported graphs").await?;
        output::json(&graphs)
    }

    pub async fn report(&self, folder: Option<&Path>) -> Result<()> {
        let results = judging::results(&self.store, &self.study).await?;
        self.audit("made the report").await?;
        self.global.print(&results, || render::annotation::summary(&results))?;
        if let Some(folder) = folder {
            let written = output::files(folder, &render::annotation::files(&results)?)?;
            output::note(&format!("Wrote {} in {}.", counted(written.len(), "file"), folder.display()));
        }
        Ok(())
    }

    /// With their pseudonym.
    pub async fn annotator(&self, name: &str) -> Result<(annotation::Annotator, String)> {
        let annotator = cohort::named(&mut self.store.read().await?, &self.study, name).await?;
        let pseudonym = pseudonym(annotator.number);
        Ok((annotator, pseudonym))
    }

    pub async fn document(&self, name: &str) -> Result<annotation::AnnotationDocument> {
        documents::named(&mut self.store.read().await?, &self.study, name).await
    }

    pub async fn audit(&self, action: &str) -> Result<()> {
        audit_server(&self.store, &annotation::audited(&self.study, action)).await
    }

    pub async fn done(&self, action: &str) -> Result<()> {
        self.audit(action).await?;
        let name = &self.study.name;
        self.global.print(&json!({ "study": name, "done": action }), || format!("{name}: {action}."))
    }
}
