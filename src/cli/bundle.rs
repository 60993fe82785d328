//! `tacit bundle` and `tacit reproduce`.

use std::path::PathBuf;

use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::results::bundle;
use tacit_app::studies::results::bundle::{Bundle, BundleReplay, PackOptions, Packed, ReplayOutcome};
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed};
use tacit_forms::definition::CohortKind;
use tacit_report::render;

use super::{GlobalArgs, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pack a study with its prompts, recordings and released answers, so that anyone can reproduce its report
    #[command(after_help = "Example:\n  tacit bundle pilot --out pilot.zip")]
    Bundle(BundleArgs),
    /// Make a bundle's report again and replay its models, with no key or network
    ///
    /// It fails unless every file of the report is the very same. The bundle's runs are left in the data folder.
    #[command(after_help = "Example:\n  tacit reproduce pilot.zip --out report")]
    Reproduce(ReproduceArgs),
}

#[derive(clap::Args)]
pub struct BundleArgs {
    /// The study's name
    study: String,
    /// Only this cohort; repeat for several [default: every cohort of people]
    #[arg(long = "cohort", value_name = "COHORT")]
    cohorts: Vec<String>,
    /// The zip file to write [default: STUDY-bundle.zip]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// For publishing: name participants by numbers that match no payment list, and round their times
    #[arg(long)]
    new_pseudonyms: bool,
    /// Leave out the models' replies. The report can still be reproduced, but nothing replayed
    #[arg(long)]
    no_recordings: bool,
}

#[derive(clap::Args)]
pub struct ReproduceArgs {
    /// A file that `tacit bundle` wrote
    bundle: PathBuf,
    /// The folder for the report [default: STUDY-report]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only make the report
    #[arg(long)]
    no_replay: bool,
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    match command {
        Command::Bundle(arguments) => pack(arguments, global).await,
        Command::Reproduce(arguments) => reproduce(arguments, global).await,
    }
}

async fn pack(arguments: BundleArgs, global: &GlobalArgs) -> Result<()> {
    let BundleArgs { study, cohorts, out, new_pseudonyms, no_recordings } = arguments;
    let store = &global.existing_store().await?;
    let options = PackOptions { cohorts, new_pseudonyms, without_recordings: no_recordings };
    let (study, Packed { bytes, held_back }) =
        bundle::export(store, Actor::CommandLine, &study, &options).await?;
    let path = out.unwrap_or_else(|| format!("{}-bundle.zip", study.name).into());
    out_file::write(&path, &bytes)?;

    let is_usual = held_back == 0 && !new_pseudonyms;
    let packed =
        json!({ "file": path, "bytes": bytes.len(), "held_back": held_back, "same_as_report": is_usual });
    global.print(&packed, || {
        let report = if is_usual { "the files of `tacit report`" } else { "the report.html that it holds" };
        format!("Wrote {0}. From it, `tacit reproduce {0}` makes {report}, byte for byte.", path.display())
    })?;
    if held_back > 0 {
        output::note(&format!(
            "Its report lacks {} that `tacit report` has: free text that `tacit screen {}` has not released as it is, \
             and organisers' reasons.",
            counted(held_back, "text"),
            study.name
        ));
    }

    let left_out = study.draft.definition.cohorts.iter().filter(|cohort| cohort.kind != CohortKind::People);
    for cohort in left_out.filter(|_| options.cohorts.is_empty()) {
        output::note(&format!("The simulated cohort goes in only when named: --cohort {}", cohort.name));
    }
    Ok(())
}

async fn reproduce(
    ReproduceArgs { bundle: path, out, no_replay }: ReproduceArgs,
    global: &GlobalArgs,
) -> Result<()> {
    let bundle = Bundle::open(&path.to_string_lossy(), &in_file::read_file(&path)?)?;
    let files = bundle.report()?;
    let folder = out.unwrap_or_else(|| format!("{}-report", bundle.study()).into());
    render::write_files(&files, &folder)?;

    let differing = bundle.differences(&files);
    let (runs, models) = match no_replay {
        true => Default::default(),
        false => (bundle.replay_runs(&global.store().await?).await?, bundle.replay_models().await?),
    };

    let outcome = json!({
        "study": bundle.study(), "folder": folder, "files": files.len(), "differing": differing,
        "runs": runs, "models": models,
    });
    global.print(&outcome, || {
        let verdict = match differing.as_slice() {
            [] => {
                format!("All {} are as the bundle records them, byte for byte.", counted(files.len(), "file"))
            }
            names => format!("These differ from the bundle's: {}.", listed(names)),
        };
        let replays =
            runs.iter().map(|it| line("Run", it)).chain(models.iter().map(|it| line("Participant", it)));
        format!("Wrote {}. {verdict}\n{}", folder.join("report.html").display(), replays.collect::<String>())
    })?;

    if differing.is_empty()
        && runs.iter().chain(&models).all(|it| !matches!(it.outcome, ReplayOutcome::Failed { .. }))
    {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the bundle was not wholly reproduced. Tacit {:.40} made it, and this is {}. Use the same release, on the same \
         kind of machine, with an empty --data folder.",
        bundle.made_by(),
        env!("CARGO_PKG_VERSION")
    )))
}

fn line(kind: &str, BundleReplay { name, outcome }: &BundleReplay) -> String {
    let outcome = match outcome {
        ReplayOutcome::Replayed { calls } => {
            format!("replayed from {}, with the same results.", counted(*calls, "call"))
        }
        ReplayOutcome::Unrecorded => "has no recording, so its results are taken as they are.".to_owned(),
        ReplayOutcome::Failed { why } => format!("was not replayed: {why}"),
    };
    format!("{kind} \"{name}\" {outcome}\n")
}
