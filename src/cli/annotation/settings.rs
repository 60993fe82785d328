//! `tacit annotation create` and `set`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{Open, noted};
use crate::adjudication::assignment::Conditions;
use crate::annotation::{self, Settings};
use crate::cli::Global;
use crate::error::Result;
use crate::tabular;
use crate::workbench::rules::Version;

#[derive(clap::Args)]
pub struct Options {
    /// What annotators see at the top
    #[arg(long)]
    title: Option<String>,
    /// Markdown, in place of the standard instructions
    #[arg(long, value_name = "FILE")]
    instructions: Option<PathBuf>,
    /// Markdown, in place of the standard consent text
    #[arg(long, value_name = "FILE")]
    consent: Option<PathBuf>,
    /// Whom annotators can turn to
    #[arg(long)]
    contact: Option<String>,
    /// How many annotators each document goes to [at first: 2]
    #[arg(long, value_name = "N")]
    per_document: Option<usize>,
    /// [at first: both]
    #[arg(long)]
    conditions: Option<Conditions>,
    /// Decides the assignment and the intervals [at first: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// Publish the usability questionnaire, and offer it after a task
    #[arg(long)]
    questionnaire: bool,
}

pub async fn create(name: &str, rules: &str, options: Options, global: &Global) -> Result<()> {
    let (settings, store) = (options.over(Settings::starter())?, global.store().await?);
    let rules = Version::find(&mut store.read().await?, rules).await?;
    let study = annotation::create(&store, name, &settings, &rules, None, Timestamp::now()).await?;
    let news = format!("Made {name}. Add its documents with `tacit annotation add {name} FILE`.");
    options.finish(Open { store, study, global }, "created it", news).await
}

pub async fn set(open: Open<'_>, options: Options) -> Result<()> {
    let settings = options.over(open.study.settings.clone())?;
    let study = annotation::change(&open.store, open.study.id, |study| study.settings = settings).await?;
    options.finish(Open { study, ..open }, "changed the settings", "The settings are saved.".to_owned()).await
}

impl Options {
    fn over(&self, mut settings: Settings) -> Result<Settings> {
        let read = |file: &Path| -> Result<String> {
            let bytes = tabular::read_file(file)?;
            Ok(noted(tabular::decode(&file.display().to_string(), &bytes)?).into_owned())
        };
        let design = &mut settings.design;
        design.per_document = self.per_document.unwrap_or(design.per_document);
        design.conditions = self.conditions.unwrap_or(design.conditions);
        design.seed = self.seed.unwrap_or(design.seed);
        Ok(Settings {
            title: self.title.clone().unwrap_or(settings.title),
            instructions: self.instructions.as_deref().map_or(Ok(settings.instructions), read)?,
            consent: self.consent.as_deref().map_or(Ok(settings.consent), read)?,
            contact: self.contact.clone().unwrap_or(settings.contact),
            ..settings
        })
    }

    async fn finish(&self, mut open: Open<'_>, action: &str, news: String) -> Result<()> {
        open.audit(action).await?;
        if self.questionnaire {
            let asking = annotation::offer_questionnaire(&open.store, &open.study, Timestamp::now()).await?;
            open.study.settings.questionnaire = Some(asking.name);
            open.audit("offered the usability questionnaire").await?;
        }
        open.global.print(&open.study, || news)
    }
}
