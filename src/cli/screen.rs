//! `tacit screen`.

use jiff::Timestamp;
use tacit_app::accounts::Actor;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::participants::screening;
use tacit_app::studies::participants::screening::{FreeText, FreeTextListing};
use tacit_base::error::Result;
use tacit_store::fieldwork::screenings::ScreeningVerdict;

use super::{GlobalArgs, output};

/// Read free-text answers, and say which may go into `tacit export --release`
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tacit screen first\n  tacit screen first --release-unflagged")]
pub struct Arguments {
    /// The study's name
    study: String,
    /// Release these answers as typed
    #[arg(long, value_name = "ID", num_args = 1..)]
    release: Vec<String>,
    /// Keep these answers out of the release
    #[arg(long, value_name = "ID", num_args = 1..)]
    withhold: Vec<String>,
    /// Release TEXT in place of an answer
    #[arg(long, value_names = ["ID", "TEXT"], num_args = 2)]
    redact: Vec<String>,
    /// After reading them: release every waiting answer in which nothing is pointed out
    #[arg(long)]
    release_unflagged: bool,
    /// List the screened answers too
    #[arg(long)]
    all: bool,
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let study = catalogue::named(store, &arguments.study).await?;

    let mut verdicts = Vec::new();
    if arguments.release_unflagged {
        let waiting =
            screening::list(store, study.id).await?.into_iter().filter(|text| text.verdict.is_none());
        verdicts.extend(
            waiting.filter(|text| text.concerns.is_empty()).map(|text| (text.id, ScreeningVerdict::Release)),
        );
    }

    verdicts.extend(arguments.release.into_iter().map(|id| (id, ScreeningVerdict::Release)));
    verdicts.extend(
        arguments
            .redact
            .as_chunks()
            .0
            .iter()
            .map(|[id, text]| (id.clone(), ScreeningVerdict::Redact(text.clone()))),
    );
    verdicts.extend(arguments.withhold.into_iter().map(|id| (id, ScreeningVerdict::Withhold)));

    let now = Timestamp::now();
    screening::decide(store, Actor::CommandLine, &study, &verdicts, &[], now).await?;

    let FreeTextListing { texts, total, waiting } =
        screening::listing(store, Actor::CommandLine, &study, arguments.all, now).await?;
    output::note(&format!("{waiting} of {total} free-text answers wait to be screened."));
    global.print(&texts, || texts.iter().map(describe).collect())
}

fn describe(text: &FreeText) -> String {
    let verdict = match &text.verdict {
        None => String::new(),
        Some(ScreeningVerdict::Release) => ", released".to_owned(),
        Some(ScreeningVerdict::Withhold) => ", withheld".to_owned(),
        Some(ScreeningVerdict::Redact(redacted)) => format!(", released as: {redacted}"),
    };
    let concerns: String =
        text.concerns.iter().map(|concern| format!("  ! {}: {}\n", concern.kind, concern.excerpt)).collect();
    format!(
        "{} ({}{verdict})\n    {}\n{concerns}\n",
        text.id,
        text.measure,
        text.text.replace('\n', "\n    ")
    )
}
