//! `tacit screen`.

use tacit_app::studies::screening;
use tacit_app::studies::screening::FreeText;
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_store::screenings::ScreeningVerdict;

use super::{GlobalArgs, audit, output};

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
    let study = store.read().await?.study(&arguments.study).await?.id;
    let mut verdicts = Vec::new();
    if arguments.release_unflagged {
        let waiting = screening::list(store, study).await?.into_iter().filter(|text| text.verdict.is_none());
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
    screening::decide(store, study, &verdicts, &[]).await?;
    if !verdicts.is_empty() {
        audit(store, &arguments.study, &format!("screened {} free-text answers", verdicts.len())).await?;
    }
    let mut texts = screening::list(store, study).await?;
    let waiting = texts.iter().filter(|text| text.verdict.is_none()).count();
    output::note(&format!("{waiting} of {} free-text answers wait to be screened.", texts.len()));
    texts.retain(|text| arguments.all || text.verdict.is_none());
    if !texts.is_empty() {
        audit(store, &arguments.study, &format!("listed {}", counted(texts.len(), "free-text answer")))
            .await?;
    }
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
