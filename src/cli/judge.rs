//! `tacit judge`.

mod running;

use std::path::PathBuf;

use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::judges;
use tacit_app::studies::judges::{JudgeStatus, Review, ReviewRequest, Scope, WholeTable};
use tacit_base::disk::out_file;
use tacit_base::error::{Error, Result};
use tacit_base::secret;
use tacit_base::text::words::grouped;
use tacit_files::tabular::write::TableFormat;
use tacit_llm::{EXAMPLE_MODEL, Prices};
use tacit_report::render;
use tacit_store::Store;

use self::running::{NewJudgeArgs, RunArgs};
use super::{GlobalArgs, output, remedies};

const ME: Actor = Actor::CommandLine;

fn examples() -> String {
    format!(
        "Examples:
  tacit judge pilot --prompt judge.txt --model {EXAMPLE_MODEL} --estimate
  tacit judge pilot --prompt judge.txt --model {EXAMPLE_MODEL} --json-field verdict --read pass=correct
  tacit judge pilot compare v1 v2"
    )
}

/// Run a prompt of your own on a table's rated rows, and see how near it comes to people
///
/// Each prompt, model and way of reading is stored as a version. Half of the contexts are a hidden part, which
/// gives figures only when asked.
#[derive(clap::Args)]
#[command(after_help = examples(), subcommand_negates_reqs = true)]
pub struct Arguments {
    /// The study's name
    study: String,
    #[command(flatten)]
    new: NewJudgeArgs,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the judges, and rank them with the table's columns (the default)
    #[command(after_help = "Example:\n  tacit judge pilot list")]
    List {
        #[command(flatten)]
        raters: RaterArgs,
    },
    /// Ask a judge about the rows that were rated or changed since it last ran
    #[command(after_help = "Example:\n  tacit judge pilot run v1")]
    Run(RunArgs),
    /// Show a judge's figures, and the rows on which it differs from people
    #[command(after_help = "Example:\n  tacit judge pilot show v1")]
    Show {
        /// The judge's name
        name: String,
        #[command(flatten)]
        options: ReviewArgs,
    },
    /// Give the paired difference between two judges, and the rows mended and broken
    #[command(
        after_help = "Examples:\n  tacit judge pilot compare v1 v2\n  tacit judge pilot compare v1 v2 --hidden"
    )]
    Compare {
        /// A judge, or a model's column of the table
        earlier: String,
        /// The one that should be better
        later: String,
        #[command(flatten)]
        options: ReviewArgs,
    },
    /// Print a judge's prompt as it was written; --json adds its settings
    #[command(after_help = "Example:\n  tacit judge pilot prompt v1 > judge.txt")]
    Prompt {
        /// The judge's name
        name: String,
    },
    /// Have a judge label every row of the table. This is one use of the hidden part
    #[command(after_help = "Example:\n  tacit judge pilot label v2 --estimate")]
    Label(RunArgs),
    /// Write the labels of a judge that has labelled the whole table
    #[command(after_help = "Example:\n  tacit judge pilot export v2 --out v2.csv")]
    Export {
        /// The judge's name
        name: String,
        /// A file that ends in .csv, .xlsx or .jsonl [default: CSV on standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Stop a judge that a server or another terminal has at work. It can be run again
    #[command(after_help = "Example:\n  tacit judge pilot stop v1")]
    Stop {
        /// The judge's name
        name: String,
    },
    /// Delete a judge with its replies. Its uses of the hidden part stay counted
    #[command(after_help = "Example:\n  tacit judge pilot delete v1")]
    Delete {
        /// The judge's name
        name: String,
    },
}

#[derive(clap::Args, Default)]
struct RaterArgs {
    /// Only this cohort's ratings; repeat for several [default: every cohort of people]
    #[arg(long = "cohort", value_name = "COHORT")]
    cohorts: Vec<String>,
}

#[derive(clap::Args)]
struct ReviewArgs {
    /// Give the hidden part's figures, and none of its rows. Each use is counted, and reported
    #[arg(long)]
    hidden: bool,
    /// How many rows of each kind to print; --json has them all
    #[arg(long, value_name = "N", default_value_t = 5, conflicts_with = "hidden")]
    rows: usize,
    #[command(flatten)]
    raters: RaterArgs,
}

pub async fn run(Arguments { study, new, action }: Arguments, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let study = study.as_str();
    match action {
        None if new.is_given() => new.run(store, study, global).await,
        Some(_) if new.is_given() => {
            Err(Error::invalid("give either --prompt or an action such as `list`, not both."))
        }
        None => list(store, study, &RaterArgs::default(), global).await,
        Some(Action::List { raters }) => list(store, study, &raters, global).await,
        Some(Action::Run(arguments)) => arguments.run(store, study, Scope::Rated, global).await,
        Some(Action::Label(arguments)) => arguments.run(store, study, Scope::WholeTable, global).await,
        Some(Action::Show { name, options }) => options.review(store, study, vec![name], global).await,
        Some(Action::Compare { earlier, later, options }) => {
            options.review(store, study, vec![earlier, later], global).await
        }
        Some(Action::Prompt { name }) => {
            let recipe = JudgeStatus::load(store, ME, study, &name).await?.recipe;
            if global.json { output::json(&recipe) } else { output::bytes(recipe.prompt.as_bytes()) }
        }
        Some(Action::Export { name, out }) => export(store, (study, &name), out, global).await,
        Some(Action::Stop { name }) => {
            judges::stop(store, ME, study, &name).await?;
            global.print(&json!({ "stopped": name }), || {
                format!("Stopped `{name}`. Its verdicts so far are kept.")
            })
        }
        Some(Action::Delete { name }) => {
            judges::delete(store, ME, study, &name).await?;
            global.print(&json!({ "deleted": name }), || format!("Deleted the judge `{name}`."))
        }
    }
}

impl ReviewArgs {
    async fn review(self, store: &Store, study: &str, names: Vec<String>, global: &GlobalArgs) -> Result<()> {
        let hidden_ticket = self.hidden.then(secret::token).transpose()?;
        let request = ReviewRequest { names, cohorts: self.raters.cohorts, hidden_ticket };
        let reviewed = judges::review(store, ME, study, &request).await?;
        let Review { notice, review, hidden_use } = &reviewed;
        global.print(&reviewed, || {
            let text = render::judges::review(review, request.names.len(), self.rows, &hidden_use.in_words());
            running::stamped(*notice, text)
        })
    }
}

async fn list(store: &Store, study: &str, raters: &RaterArgs, global: &GlobalArgs) -> Result<()> {
    let mut all = JudgeStatus::all(store, ME, study).await?;
    remedies::word_in_place(all.iter_mut().filter_map(|judge| judge.last_error.as_mut()));
    let ranking = judges::rank(store, ME, study, &raters.cohorts).await?;
    let mut both = json!(ranking);
    both["judges"] = json!(all);

    global.print(&both, || {
        if all.is_empty() {
            let uses = ranking.results.hidden_use.in_words();
            return format!(
                "The study has no judge. Add one with `tacit judge {study} --prompt FILE --model M`.\n{uses}"
            );
        }
        let header = ["Judge", "Criterion", "Model", "Rows", "State", "Whole table", "Calls", "Cost"];
        let figures = running::stamped(ranking.notice, render::judges::summary(&ranking.results));
        format!("{}\n{figures}", output::table(&header, all.iter().map(row)))
    })
}

fn row(judge: &JudgeStatus) -> Vec<String> {
    let whole_table = match judge.whole_table {
        WholeTable::NotAsked => "",
        WholeTable::Begun => "begun",
        WholeTable::Labelled => "labelled",
        WholeTable::Outdated => "changed since: label it again",
    };
    let stage = json!(judge.stage);
    vec![
        judge.name.clone(),
        judge.recipe.criterion.clone(),
        judge.recipe.model.clone(),
        format!("{} of {}", grouped(judge.rows_done), grouped(judge.rows)),
        if judge.job.is_at_budget() { "budget spent" } else { stage.as_str().unwrap_or_default() }.to_owned(),
        whole_table.to_owned(),
        grouped(judge.usage.calls),
        judge.usage.cost.map(Prices::amount).unwrap_or_default(),
    ]
}

async fn export(store: &Store, judge: (&str, &str), out: Option<PathBuf>, global: &GlobalArgs) -> Result<()> {
    let Some(path) = out else {
        let format = if global.json { TableFormat::Json } else { TableFormat::Csv };
        return judges::export(store, ME, judge, format, output::screen()).await.map(drop);
    };
    let format = path.extension().and_then(|ending| TableFormat::from_extension(ending.to_str()?));
    let write = async |file| judges::export(store, ME, judge, format.unwrap_or_default(), file).await;
    out_file::write_whole(&path, write).await?;
    global.print(&json!({ "file": path }), || format!("Wrote {}", path.display()))
}
