//! `tacit import`.

mod ratings;
mod readable;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tacit_app::accounts::Actor;
use tacit_app::studies::design::{catalogue, drafting};
use tacit_app::studies::importing;
use tacit_app::studies::importing::{Corrections, NumberMeaning, SurveyImportRequest};
use tacit_base::disk::out_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_files::survey;
use tacit_files::tabular::InputFile;
use tacit_files::tabular::ratings::RatingsOptions;
use tacit_store::Store;

use super::GlobalArgs;
use super::layout::{LayoutArgs, contents, files};
use crate::cli::choices::Choice;
use crate::cli::remedies;

#[derive(clap::Subcommand)]
pub enum Command {
    Import(Arguments),
}

/// Import responses from Microsoft Forms, Google Forms, Qualtrics or Mechanical Turk, or any table of ratings
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
        tacit import first responses.xlsx --cohort classroom\n  \
        tacit import first responses.xlsx --cohort classroom --yes\n  \
        tacit import first ratings.csv --cohort experts --raters Ana,Bo,Chen")]
pub struct Arguments {
    /// The study's name
    study: String,
    /// The responses as the tool exported them, or a table of ratings. Several files are one for each rater
    #[arg(required_unless_present = "questions")]
    file: Vec<PathBuf>,
    /// The cohort that they join; it is created if need be
    #[arg(long, required_unless_present = "questions")]
    cohort: Option<String>,
    /// The form that they answered, as NAME or NAME@VERSION [default: the one that fits the columns]
    #[arg(long, value_name = "NAME")]
    form: Option<String>,
    /// Write the matching to this file, to correct it
    #[arg(long, value_name = "FILE")]
    write_map: Option<PathBuf>,
    /// Read corrections to the matching from this file
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// What the numbers of a scale such as 0 to 4 are, where the file does not show it
    #[arg(long, conflicts_with = "questions", value_parser = NumberMeaning::parser())]
    numbers: Option<NumberMeaning>,
    /// The zone of times whose own is missing or unclear, such as Europe/Athens or +02:00 [default: UTC if missing]
    #[arg(long, value_name = "ZONE", value_parser = survey::parse_time_zone)]
    #[arg(allow_hyphen_values = true, conflicts_with = "questions")]
    time_zone: Option<TimeZone>,
    /// Count a submitted response as finished even if it lacks required answers
    #[arg(long)]
    allow_gaps: bool,
    /// Store the responses. Without this, the matching is only shown
    #[arg(long)]
    yes: bool,
    /// Print the form's questions, ready to paste into one of those tools
    #[arg(long, conflicts_with_all = ["file", "cohort", "write_map", "map", "allow_gaps", "yes"])]
    questions: bool,
    /// For a table of ratings: the question that it answers [default: the one that has its labels]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["form", "write_map", "map", "numbers", "questions"])]
    measure: Option<String>,
    /// For a table of ratings: whether those that look like stored ones are the same again, or new
    #[arg(long, value_parser = ["same", "new"], conflicts_with_all = ["form", "write_map", "map", "numbers", "questions"])]
    overlap: Option<String>,
    #[command(flatten)]
    layout: LayoutArgs,
}

impl Arguments {
    fn options(&self) -> RatingsOptions {
        RatingsOptions {
            measure: self.measure.clone(),
            overlap: self.overlap.clone(),
            ..self.layout.options()
        }
    }
}

pub async fn run(Command::Import(arguments): Command, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let study = arguments.study.as_str();
    let form = arguments.form.as_deref();
    let Some(cohort) = &arguments.cohort else {
        let questionnaire = importing::questionnaire(store, study, form).await?;
        return global.print(&questionnaire, || readable::questionnaire(&questionnaire));
    };

    let contents = contents(&arguments.file)?;
    let files = files(&contents);
    let file = match files[..] {
        [file] if !holds_ratings(store, &arguments, file).await? => file,
        _ => return ratings::run(store, global, &arguments, &files, cohort).await,
    };

    let read = survey::read(file.name, file.bytes, arguments.time_zone.as_ref())?;
    let map = arguments.map.as_deref().map(named_text).transpose()?;
    let corrections = map.as_ref().map(|(name, text)| Corrections::parse(name, text)).transpose()?;
    arguments.write_map.as_deref().map(out_file::refuse_database).transpose()?;
    if let Some(path) =
        arguments.write_map.as_ref().filter(|path| path.exists() && arguments.map.as_ref() != Some(path))
    {
        return Err(Error::invalid(format!(
            "{} already exists. Pass it with --map, or name another file.",
            path.display()
        )));
    }

    let request = SurveyImportRequest {
        study,
        cohort,
        survey: &read.value,
        form,
        corrections: corrections.as_ref(),
        numbers: arguments.numbers,
        allow_gaps: arguments.allow_gaps,
        confirmed: arguments.yes,
    };
    let import = importing::import(store, Actor::CommandLine, &request, Timestamp::now());
    let mut report = with_progress(store, (study, cohort), read.value.responses.len(), import).await?;
    report.notes.splice(..0, read.notes);
    remedies::word_in_place(report.notes.iter_mut().chain(&mut report.problems));
    if let Some(path) = &arguments.write_map {
        std::fs::write(path, &report.map).map_err(Error::at(path))?;
    }

    let map = arguments.write_map.as_deref().or(arguments.map.as_deref());
    global.print(&report, || readable::report(&report, study, map))?;
    match report.problems.first() {
        Some(first) if arguments.yes => Err(Error::invalid(format!(
            "nothing was stored, because of {}. {first}",
            counted(report.problems.len(), "problem")
        ))),
        _ => Ok(()),
    }
}

/// Shows how many of the file's `people` the `import` has stored.
async fn with_progress<T>(
    store: &Store,
    (study, cohort): (&str, &str),
    people: usize,
    import: impl Future<Output = Result<T>>,
) -> Result<T> {
    // The import itself reports a name that is wrong.
    let before = importing::participants(store, study, cohort).await.unwrap_or(0);
    let (store, study, cohort) = (store.clone(), study.to_owned(), cohort.to_owned());
    let look = async move || {
        let now = importing::participants(&store, &study, &cohort).await.ok()?;
        let stored = now.checked_sub(before).filter(|&stored| stored > 0)?;
        Some((stored, format!("{} stored", counted(stored, "participant"))))
    };
    // In a task of its own, since the import computes for seconds without a pause.
    let mut shown = tokio::task::JoinSet::new();
    shown.spawn(super::progress::show(people, look));
    let outcome = import.await;
    shown.shutdown().await;
    outcome
}

/// An option of either kind of import settles it. Otherwise ratings are expected only for a study of a table.
async fn holds_ratings(store: &Store, arguments: &Arguments, file: InputFile<'_>) -> Result<bool> {
    if arguments.options() != RatingsOptions::default() {
        return Ok(true);
    }
    let is_said = arguments.form.is_some() || arguments.map.is_some() || arguments.write_map.is_some();
    let has_table = catalogue::named(store, &arguments.study).await?.draft.table.is_some();
    Ok(!is_said && has_table && !survey::holds_responses(file.name, file.bytes))
}

fn named_text(path: &Path) -> Result<(String, String)> {
    Ok((path.display().to_string(), drafting::read_text(path)?))
}
