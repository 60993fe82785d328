//! `tacit code`.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::results::coding;
use tacit_app::studies::results::coding::suggesting::{Suggester, SuggestionCounts};
use tacit_app::studies::results::coding::{
    CodingData, CodingProgress, Settlement, control, spreadsheet, suggesting,
};
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_base::text::words::counted;
use tacit_files::tabular::write::TableFormat;
use tacit_forms::codes::{CodeQuestion, Coverage};
use tacit_items::extraction::Named;
use tacit_llm::{EXAMPLE_MODEL, ModelSpec};
use tacit_store::Store;

use super::model_args::{LimitArgs, this_terminal};
use super::{GlobalArgs, output, remedies};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Code added triplets, comments, hallucinations and matches between models
    #[command(after_help = "Example:\n  tacit code first")]
    Code {
        /// The study's name
        study: String,
        /// Only this cohort's answers; repeat for several [default: every cohort of people]
        #[arg(long = "cohort", value_name = "COHORT", global = true)]
        cohorts: Vec<String>,
        #[command(subcommand)]
        action: Option<CodeCommand>,
    },
}

#[derive(clap::Subcommand)]
pub enum CodeCommand {
    /// Show how much is coded (the default)
    #[command(after_help = "Example:\n  tacit code first status")]
    Status,
    /// Write the codes as a table to edit in a spreadsheet
    #[command(after_help = "Example:\n  tacit code first export --out codes.xlsx")]
    Export {
        /// A .csv, .xlsx or .jsonl file [default: STUDY-codes.csv, unless that exists]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Store the changes made to an exported table: all of them, or none
    #[command(after_help = "Example:\n  tacit code first import codes.xlsx")]
    Import {
        /// The edited table
        file: PathBuf,
    },
    /// Have a model suggest the missing codes. Run it again to carry on
    #[command(after_help = format!("Example:\n  tacit code first suggest --model {EXAMPLE_MODEL}"))]
    Suggest {
        /// PROVIDER:NAME, or local. It is sent what participants typed
        #[arg(long)]
        model: ModelSpec,
        /// A folder of prompts to use in place of the built-in ones
        #[arg(long, value_name = "DIR")]
        prompts: Option<PathBuf>,
        #[command(flatten)]
        limits: LimitArgs,
    },
    /// After reading them: make suggestions your own codes
    #[command(after_help = "Example:\n  tacit code first confirm --question sentiment")]
    Confirm(CodeSelectionArgs),
    /// Remove suggestions that are not confirmed
    #[command(after_help = "Example:\n  tacit code first discard --context 2")]
    Discard(CodeSelectionArgs),
    /// Show the model's raw replies
    #[command(after_help = "Example:\n  tacit code first replies")]
    Replies,
}

#[derive(clap::Args)]
pub struct CodeSelectionArgs {
    /// Only in the context with this number
    #[arg(long, value_name = "N")]
    context: Option<usize>,
    /// Only for group, relation, type, hallucinated, sentiment or match; repeat for several
    #[arg(long = "question", value_name = "QUESTION", value_parser = question)]
    questions: Vec<CodeQuestion>,
}

struct CodingSession<'a> {
    global: &'a GlobalArgs,
    store: &'a Store,
    name: &'a str,
    material: &'a CodingData,
}

pub async fn run(Command::Code { study, cohorts, action }: Command, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let material = &CodingData::load(store, &study, &cohorts).await?;
    if material.simulated {
        output::note("These answers are those of simulated participants.");
    }

    let session = CodingSession { global, store, name: &study, material };
    match action.unwrap_or(CodeCommand::Status) {
        CodeCommand::Status => {
            let progress = material.progress();
            global.print(&progress, || describe(&progress, &study))
        }
        CodeCommand::Export { out } => session.export(out).await,
        CodeCommand::Import { file } => session.import(&file).await,
        CodeCommand::Suggest { model, prompts, limits } => {
            session.suggest(&model, prompts.as_deref(), &limits).await
        }
        CodeCommand::Confirm(chosen) => session.settle(chosen, Settlement::Confirm).await,
        CodeCommand::Discard(chosen) => session.settle(chosen, Settlement::Discard).await,
        CodeCommand::Replies => {
            let calls = control::replies(store, Actor::CommandLine, material).await?;
            let lines = calls.iter().map(|call| format!("{} {}: {}\n", call.id, call.model, call.reply.text));
            global.print(&calls, || lines.collect())
        }
    }
}

impl CodingSession<'_> {
    async fn export(&self, out: Option<PathBuf>) -> Result<()> {
        let usual = PathBuf::from(format!("{}-codes.csv", self.name));
        if out.is_none() && usual.exists() {
            let problem = "exists, and may hold codes that are not imported. Name a file with --out.";
            return Err(Error::invalid(format!("{} {problem}", usual.display())));
        }
        let path = out.unwrap_or(usual);
        let format = path.extension().and_then(|ending| TableFormat::from_extension(ending.to_str()?));
        let table =
            spreadsheet::export(self.store, Actor::CommandLine, self.material, format.unwrap_or_default());
        out_file::write(&path, table.await?)?;
        self.global.print(&json!({ "file": path }), || {
            format!(
                "Wrote {0}. Fill in its column `code`, then: tacit code {1} import {0}",
                path.display(),
                self.name
            )
        })
    }

    async fn import(&self, file: &Path) -> Result<()> {
        let name = file.to_string_lossy();
        let bytes = in_file::read_file(file)?;
        let read = spreadsheet::import(self.store, Actor::CommandLine, self.material, &name, &bytes).await?;
        output::notes(&read.notes);
        self.report("imported", read.value)
    }

    async fn suggest(&self, model: &ModelSpec, prompts: Option<&Path>, limits: &LimitArgs) -> Result<()> {
        let Self { global, store, name, material } = *self;
        let prompts = &suggesting::prompts(prompts)?;
        let earlier = control::job(store, material.study).await?;
        let mut config = limits.model_config(model, global)?;
        if earlier.model == Some(model.to_string()) && config.prices.is_none() {
            config = limits.resumed(config, &earlier.status.policy);
        }
        let estimate = suggesting::estimate(material, prompts)?;
        if !limits.print_estimate(estimate.for_model(Some(store), &config).await?, &config, global)? {
            return Ok(());
        }

        let counts = &SuggestionCounts::default();
        let suggester = &Suggester { material, prompts, counts };
        let terminal = &this_terminal()?;
        let outcome = tokio::select! {
            outcome = control::complete(store, Actor::CommandLine, suggester, &config, limits.job_options(), terminal) => outcome,
            never = show_progress(counts, estimate.calls) => match never {},
        };

        output::note(&control::job(store, material.study).await?.status.tally.to_string());
        outcome.map_err(|error| match error.kind() {
            ErrorKind::BudgetSpent => remedies::followed_by(
                &error,
                "Nothing is lost. The budget is for all of the study's suggestions.",
            ),
            _ => remedies::followed_by(&error, "Nothing is lost: the same command carries on."),
        })?;
        global.print(counts, || {
            let done = counts.describe();
            format!("{done}\nIts codes are model-labelled until you read and confirm them: tacit code {name} export")
        })
    }

    async fn settle(&self, chosen: CodeSelectionArgs, settlement: Settlement) -> Result<()> {
        let mut questions = CodeQuestion::all();
        questions.retain(|question| chosen.questions.is_empty() || chosen.questions.contains(question));
        let settled = coding::settle(
            self.store,
            Actor::CommandLine,
            self.material,
            settlement,
            chosen.context,
            &questions,
        );
        self.report(settlement.verb(), settled.await?)
    }

    fn report(&self, verb: &str, count: usize) -> Result<()> {
        self.global.print(&json!({ verb: count }), || format!("{} {verb}.", counted(count, "code")))
    }
}

fn question(name: &str) -> Result<CodeQuestion, &'static str> {
    CodeQuestion::named(name).ok_or("use group, relation, type, hallucinated, sentiment or match")
}

async fn show_progress(outcome: &SuggestionCounts, pending: usize) -> Infallible {
    let mut shown = None;
    loop {
        let asked = outcome.asked();
        if shown.replace(asked) != Some(asked) {
            output::note(&format!("Asked {asked} of at most {}.", counted(pending, "question")));
        }
        tokio::time::sleep(PROGRESS_INTERVAL).await;
    }
}

fn describe(progress: &CodingProgress, name: &str) -> String {
    if progress.contexts.is_empty() {
        return "There is nothing to code until the study is published.".to_owned();
    }
    let row = |label: String, Coverage { total, uncoded, model_labelled }| {
        [label].into_iter().chain([total, uncoded, model_labelled].map(|count| count.to_string())).collect()
    };
    let header = |first| [first, "Codes", "Uncoded", "Model-labelled"];
    let questions = progress.questions.iter().map(|it| row(it.title.to_owned(), it.coverage));
    let contexts = (progress.contexts.iter())
        .map(|it| row(format!("{:>3} {:.50}", it.number, it.text.replace('\n', " ")), it.coverage));

    let next = match progress.coverage.is_settled() {
        true => format!("Everything is coded. Next: tacit report {name}"),
        false => format!(
            "Code in the console, or: tacit code {name} export\nFor a first pass: tacit code {name} suggest --model MODEL"
        ),
    };
    format!(
        "{}\n{}\n{next}",
        output::table(&header("Question"), questions),
        output::table(&header("Context"), contexts)
    )
}
