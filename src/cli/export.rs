//! `tacit export`.

use std::io::IsTerminal;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::results::export;
use tacit_app::studies::results::export::{Delivery, ExportOptions};
use tacit_base::disk::out_file;
use tacit_base::disk::out_file::write_whole;
use tacit_base::error::{Error, Result};
use tacit_files::tabular::write::TableFormat;
use tacit_store::Store;
use tacit_store::studies::Study;

use super::{GlobalArgs, output};
use crate::cli::choices::Choice;

/// Write a study's answers as a table, a row for each answer
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
        tacit export first > answers.csv\n  \
        tacit export first --wide --out answers.xlsx\n  \
        tacit export first --release")]
pub struct Arguments {
    /// The study's name
    study: String,
    /// Only this cohort; repeat for several
    #[arg(long = "cohort", value_name = "COHORT")]
    cohorts: Vec<String>,
    /// The file to write, or with --release the folder [default: standard output, or STUDY-release]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// [default: by the ending of --out, else csv]
    #[arg(long, value_parser = TableFormat::parser())]
    format: Option<TableFormat>,
    /// A row for each participant and a column for each question
    #[arg(long)]
    wide: bool,
    /// Add rows for questions that were skipped or not shown
    #[arg(long, conflicts_with = "wide")]
    unanswered: bool,
    /// Write a data set to publish, with a codebook: no exact times, and only screened free text
    #[arg(long, conflicts_with_all = ["wide", "unanswered"])]
    release: bool,
    /// For a study of a rule base: write the rules that people accepted, as a file for `tacit reason --rules`
    #[arg(long, conflicts_with_all = ["wide", "unanswered", "release", "format"])]
    rules: bool,
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let Arguments { study, cohorts, out, format, wide, unanswered, release, rules } = arguments;
    out.as_deref().map(out_file::refuse_database).transpose()?;
    let store = &global.existing_store().await?;
    let study = catalogue::named(store, &study).await?;
    if rules {
        return write_rules(store, global, &study, &cohorts, out).await;
    }

    let by_ending = || TableFormat::from_extension(out.as_ref()?.extension()?.to_str()?);
    let options =
        ExportOptions { cohorts, format: format.or_else(by_ending).unwrap_or_default(), wide, unanswered };
    match out {
        _ if release => write_release(store, global, &study, &options, out).await,
        Some(path) => {
            let write = async |file| {
                export::answers(
                    store,
                    Actor::CommandLine,
                    &study,
                    &options,
                    file,
                    Delivery::Whole,
                    Timestamp::now(),
                )
                .await
            };
            write_whole(&path, write).await?;
            global.print(&json!({ "file": path }), || format!("Wrote {}", path.display()))
        }
        None if global.json => {
            let options = ExportOptions { format: TableFormat::Json, ..options };
            print_answers(store, &study, &options).await
        }
        None if options.format == TableFormat::Xlsx && std::io::stdout().is_terminal() => {
            Err(Error::invalid("a workbook cannot be shown here. Name a file with --out."))
        }
        None => print_answers(store, &study, &options).await,
    }
}

async fn print_answers(store: &Store, study: &Study, options: &ExportOptions) -> Result<()> {
    let out = output::screen();
    export::answers(store, Actor::CommandLine, study, options, out, Delivery::Streamed, Timestamp::now())
        .await
        .map(drop)
}

async fn write_rules(
    store: &Store,
    global: &GlobalArgs,
    study: &Study,
    cohorts: &[String],
    out: Option<PathBuf>,
) -> Result<()> {
    let base = export::rule_base(store, Actor::CommandLine, study, cohorts, Timestamp::now()).await?;
    output::note(&base.summary);
    let Some(path) = out else { return output::bytes(base.to_json()?.as_bytes()) };
    out_file::write(&path, base.to_json()?)?;
    global.print(&json!({ "file": path }), || format!("Wrote {}", path.display()))
}

async fn write_release(
    store: &Store,
    global: &GlobalArgs,
    study: &Study,
    options: &ExportOptions,
    out: Option<PathBuf>,
) -> Result<()> {
    let release =
        export::release(store, Actor::CommandLine, study, &options.cohorts, options.format, Timestamp::now())
            .await?;

    let folder = out.unwrap_or_else(|| format!("{}-release", study.name).into());
    out_file::create_folder(&folder)?;
    let mut files = Vec::new();
    for (name, mut content) in release.files {
        let path = folder.join(name);
        write_whole(&path, async |mut file| std::io::copy(&mut content, &mut file).map_err(Error::at(&path)))
            .await?;
        files.push(path);
    }

    if release.unscreened > 0 {
        let count = release.unscreened;
        let name = &study.name;
        output::note(&format!(
            "{count} free-text answers are left out until they are screened: tacit screen {name}"
        ));
    }
    global.print(&json!({ "files": files, "unscreened": release.unscreened }), || {
        format!("Wrote {}", folder.display())
    })
}
