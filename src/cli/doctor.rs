//! `tacit doctor`.

use tacit_app::server::doctor;
use tacit_app::server::doctor::{CheckResult, CheckStatus};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;

use super::GlobalArgs;
use crate::cli::remedies;

/// Check the database, the models and the public URL, and say how to mend what is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit doctor --public-url https://lab.example/tacit")]
pub struct Arguments {
    /// Also make one small call to each model in tacit.toml, which a provider may charge for
    #[arg(long)]
    call_models: bool,
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let (mut findings, is_current) = doctor::database(&global.location()).await;
    findings.extend(doctor::models(global.config(), arguments.call_models).await);

    let unchecked = |why: &str| CheckStatus::Warning.on("Public URL", why);
    findings.push(match &global.public_url {
        None => unchecked("none is set, so links work on this machine alone. Set TACIT_PUBLIC_URL."),
        Some(_) if !is_current => unchecked("it can be checked once the database is in order."),
        Some(site) => {
            let is_exposed = !site.is_https() && !site.is_local();
            doctor::public_url(&global.existing_store().await?, &site.url(""), is_exposed).await
        }
    });

    remedies::word_in_place(findings.iter_mut().map(|finding| &mut finding.detail));
    global.print(&findings, || findings.iter().map(line).collect())?;
    match findings.iter().filter(|finding| finding.verdict == CheckStatus::Problem).count() {
        0 => Ok(()),
        problems => Err(Error::invalid(format!("found {}.", counted(problems, "problem")))),
    }
}

fn line(CheckResult { subject, verdict, detail }: &CheckResult) -> String {
    let verdict = match verdict {
        CheckStatus::Ok => "ok",
        CheckStatus::Warning => "warning",
        CheckStatus::Problem => "PROBLEM",
    };
    format!("{verdict:8} {subject}: {detail}\n")
}
