//! `tacit doctor`.

use tacit_app::server::doctor;
use tacit_app::server::doctor::{Finding, Verdict};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;

use super::Global;

/// Check the database, the models and the public URL, and say how to mend what is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit doctor --public-url https://lab.example/tacit")]
pub struct Arguments {
    /// Also make one small call to each model in tacit.toml, which a provider may charge for
    #[arg(long)]
    call_models: bool,
}

pub async fn run(arguments: Arguments, global: &Global) -> Result<()> {
    let (mut findings, is_current) = doctor::database(&global.location()).await;
    findings.extend(doctor::models(global.config(), arguments.call_models).await);
    let unchecked = |why: &str| Verdict::Warning.on("Public URL", why);
    findings.push(match &global.public_url {
        None => unchecked("none is set, so links work on this machine alone. Set TACIT_PUBLIC_URL."),
        Some(_) if !is_current => unchecked("it can be checked once the database is in order."),
        Some(site) => {
            let is_exposed = !site.is_https() && !site.is_local();
            doctor::public_url(&global.existing_store().await?, &site.url(""), is_exposed).await
        }
    });
    global.print(&findings, || findings.iter().map(line).collect())?;
    match findings.iter().filter(|finding| finding.verdict == Verdict::Problem).count() {
        0 => Ok(()),
        problems => Err(Error::Invalid(format!("found {}.", counted(problems, "problem")))),
    }
}

fn line(Finding { subject, verdict, detail }: &Finding) -> String {
    let verdict = match verdict {
        Verdict::Ok => "ok",
        Verdict::Warning => "warning",
        Verdict::Problem => "PROBLEM",
    };
    format!("{verdict:8} {subject}: {detail}\n")
}
