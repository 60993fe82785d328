//! `tacit annotation create` and `set`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tacit_app::workbench::annotation::AnnotationSettings;
use tacit_app::workbench::{annotation, rules};
use tacit_base::disk::in_file;
use tacit_base::error::Result;
use tacit_base::text::encoding;
use tacit_items::adjudication::assignment::Conditions;

use super::{ACTOR, AnnotationSession, noted};
use crate::cli::GlobalArgs;
use crate::cli::choices::Choice;

#[derive(clap::Args)]
pub struct AnnotationSettingsArgs {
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
    #[arg(long, value_parser = Conditions::parser())]
    conditions: Option<Conditions>,
    /// Decides the assignment and the intervals [at first: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// Publish the usability questionnaire, and offer it after a task
    #[arg(long)]
    questionnaire: bool,
}

pub async fn create(
    name: &str,
    rules: &str,
    options: AnnotationSettingsArgs,
    global: &GlobalArgs,
) -> Result<()> {
    let mut settings = annotation::starter_settings();
    options.changes()?(&mut settings);

    let store = global.store().await?;
    let rules = rules::named(&store, rules).await?;
    let study = annotation::create(&store, ACTOR, name, &settings, &rules, Timestamp::now()).await?;

    let news = format!("Made {name}. Add its documents with `tacit annotation add {name} FILE`.");
    options.finish(AnnotationSession { store, study, global }, news).await
}

pub async fn set(session: AnnotationSession<'_>, options: AnnotationSettingsArgs) -> Result<()> {
    let apply_options = options.changes()?;
    let change = |mut settings| {
        apply_options(&mut settings);
        Ok(Some(settings))
    };
    let study =
        annotation::change_settings(&session.store, ACTOR, &session.study, change, Timestamp::now()).await?;

    options.finish(AnnotationSession { study, ..session }, "The settings are saved.".to_owned()).await
}

impl AnnotationSettingsArgs {
    /// Sets only what was given, so that it puts back nothing that someone has changed meanwhile.
    fn changes(&self) -> Result<impl FnOnce(&mut AnnotationSettings)> {
        let read = |file: &Path| -> Result<String> {
            let bytes = in_file::read_file(file)?;
            Ok(noted(encoding::decode(&file.display().to_string(), &bytes)?).into_owned())
        };
        let instructions = self.instructions.as_deref().map(read).transpose()?;
        let consent = self.consent.as_deref().map(read).transpose()?;

        Ok(move |settings: &mut AnnotationSettings| {
            let design = &mut settings.design;
            design.per_document = self.per_document.unwrap_or(design.per_document);
            design.conditions = self.conditions.unwrap_or(design.conditions);
            design.seed = self.seed.unwrap_or(design.seed);
            for (text, given) in [
                (&mut settings.title, self.title.clone()),
                (&mut settings.instructions, instructions),
                (&mut settings.consent, consent),
                (&mut settings.contact, self.contact.clone()),
            ] {
                if let Some(given) = given {
                    *text = given;
                }
            }
        })
    }

    async fn finish(&self, session: AnnotationSession<'_>, news: String) -> Result<()> {
        let AnnotationSession { store, mut study, global } = session;
        if self.questionnaire {
            study = annotation::offer_questionnaire(&store, ACTOR, &study, Timestamp::now()).await?;
        }
        global.print(&study, || news)
    }
}
