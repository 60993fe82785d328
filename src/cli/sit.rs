//! `tacit sit`.

use std::path::PathBuf;

use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::jobs::JobOptions;
use tacit_app::studies::model_sittings;
use tacit_app::studies::model_sittings::{EnrolmentPlan, MAX_SAMPLES, ModelCohortStatus, SittingsOverview};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, grouped};
use tacit_llm::{EXAMPLE_MODEL, ModelConfig, ModelSpec, Prices};
use tacit_store::Store;

use super::model_args::{ModelCallArgs, this_terminal};
use super::run::readable_calls;
use super::{GlobalArgs, output, progress, remedies};

fn examples() -> String {
    format!(
        "Examples:
  tacit sit pilot --model {EXAMPLE_MODEL} --samples 3 --shuffle
  tacit sit pilot --model local --form example-a-1
  tacit sit pilot list"
    )
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have a model fill in a study's forms, for the report's leaderboard
    ///
    /// Each page is stored as it is answered. If it is interrupted, the same command continues it.
    #[command(after_help = examples(), subcommand_negates_reqs = true)]
    Sit {
        /// The study's name
        study: String,
        #[command(flatten)]
        start: SitStartArgs,
        #[command(subcommand)]
        action: Option<SitCommand>,
    },
}

#[derive(clap::Args)]
pub struct SitStartArgs {
    /// PROVIDER:NAME, or local for the embedded model; `tacit models` lists the providers
    #[arg(long, value_name = "M")]
    model: Option<ModelSpec>,
    /// How often it fills in each form. Two or more give its self-consistency
    #[arg(long, default_value_t = 1, value_name = "N", requires = "model")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)))]
    samples: u32,
    /// Shuffle the options of each question, which gives its order bias
    #[arg(long, requires = "model")]
    shuffle: bool,
    /// Only this form; repeat for several. `tacit sit STUDY list` names them [default: all]
    #[arg(long = "form", value_name = "FORM", requires = "model")]
    forms: Vec<String>,
    /// Its name on the leaderboard [default: from the model]
    #[arg(long, requires = "model")]
    name: Option<String>,
    /// A folder with a prompt that replaces the built-in one; see `tacit run prompts --sit`
    #[arg(long, value_name = "DIR", requires = "model")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    calling: ModelCallArgs,
}

#[derive(clap::Subcommand)]
pub enum SitCommand {
    /// List the models that sat the study, and its forms (the default)
    #[command(after_help = "Example:\n  tacit sit first list")]
    List,
    /// Continue a model's unfinished sittings, or ask again what it answered unreadably
    #[command(after_help = "Example:\n  tacit sit first resume my-model")]
    Resume {
        /// The model's name on the leaderboard
        name: String,
        /// Count a page on which the model never stops thinking as unreadable, so that the sitting can finish
        #[arg(long)]
        skip_failed: bool,
        #[command(flatten)]
        calling: ModelCallArgs,
    },
    /// Print what a model was asked, and its raw replies; --json adds the instructions
    #[command(after_help = "Example:\n  tacit sit first calls my-model")]
    Calls {
        /// The model's name on the leaderboard
        name: String,
    },
    /// Stop a model that a server or another terminal has at work. It can be resumed
    #[command(after_help = "Example:\n  tacit sit first stop my-model")]
    Stop {
        /// The model's name on the leaderboard
        name: String,
    },
    /// Delete a model's sittings, which takes it off the leaderboard
    #[command(after_help = "Example:\n  tacit sit first delete my-model")]
    Delete {
        /// The model's name on the leaderboard
        name: String,
    },
}

pub async fn run(Command::Sit { study, start, action }: Command, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let study = study.as_str();
    match (start.model.clone(), action) {
        (Some(model), None) => start.run(store, study, model, global).await,
        (Some(_), Some(_)) => {
            Err(Error::invalid("give either --model or an action such as `list`, not both."))
        }
        (None, None | Some(SitCommand::List)) => list(store, study, global).await,
        (None, Some(SitCommand::Resume { name, skip_failed, calling })) => {
            let model = cohort_model(store, study, &name, &calling, global).await?;
            let estimate = model_sittings::estimate_rest(store, study, &name).await?;
            if !calling.limits.print_estimate(
                estimate.for_model(Some(store), &model).await?,
                &model,
                global,
            )? {
                return Ok(());
            }
            complete(store, study, &name, &model, JobOptions { skip_failed, ..calling.job_options() }, global)
                .await
        }
        (None, Some(SitCommand::Calls { name })) => {
            let calls = model_sittings::calls(store, Actor::CommandLine, study, &name).await?;
            global.print(&calls, || readable_calls(&calls))
        }
        (None, Some(SitCommand::Stop { name })) => {
            model_sittings::stop(store, Actor::CommandLine, study, &name).await?;
            global.print(&json!({ "stopped": name }), || {
                format!("Stopped `{name}`. Its answers so far are kept.")
            })
        }
        (None, Some(SitCommand::Delete { name })) => {
            model_sittings::delete(store, Actor::CommandLine, study, &name).await?;
            global.print(&json!({ "deleted": name }), || format!("Deleted the sittings of `{name}`."))
        }
    }
}

impl SitStartArgs {
    async fn run(self, store: &Store, study: &str, model: ModelSpec, global: &GlobalArgs) -> Result<()> {
        let Self { samples, shuffle, forms, name, prompts, calling, .. } = self;
        let prompts = model_sittings::prompts(prompts.as_deref())?;
        let sampling = calling.model_config(&model, global)?.sampling;
        let plan = EnrolmentPlan { name, model, sampling, prompts, shuffle, samples, forms };

        let (estimate, existing) = model_sittings::estimate(store, study, &plan).await?;
        let model = match &existing {
            Some(name) => cohort_model(store, study, name, &calling, global).await?,
            None => calling.model_config(&plan.model, global)?,
        };
        if !calling.limits.print_estimate(estimate.for_model(Some(store), &model).await?, &model, global)? {
            return Ok(());
        }

        if let Some(name) = &existing {
            model_sittings::wait_until_free(store, Actor::CommandLine, study, name, &this_terminal()?)
                .await?;
        }
        let name = model_sittings::enrol(store, Actor::CommandLine, study, &plan).await?;
        complete(store, study, &name, &model, calling.job_options(), global).await
    }
}

async fn cohort_model(
    store: &Store,
    study: &str,
    name: &str,
    calling: &ModelCallArgs,
    global: &GlobalArgs,
) -> Result<ModelConfig> {
    let status = ModelCohortStatus::load(store, study, name).await?;
    calling.limits.check_sampling(status.sampling)?;
    let mut model = calling.model_config(&status.model.parse()?, global)?;
    model.sampling = status.sampling;
    Ok(calling.limits.resumed(model, &status.job.policy))
}

async fn complete(
    store: &Store,
    study: &str,
    name: &str,
    model: &ModelConfig,
    options: JobOptions,
    global: &GlobalArgs,
) -> Result<()> {
    let status = async || ModelCohortStatus::load(store, study, name).await;
    let before = status().await?;
    output::note(&format!("`{name}` is {}: {}.", before.model, done(&before)));
    if before.finished == before.sittings {
        output::note(&match before.unparseable {
            0 => {
                "Nothing is left to ask. With a new --name and --fresh, the model is asked again.".to_owned()
            }
            count => format!("Asking again for {}.", counted(count, "unreadable answer")),
        });
    }

    let look = async || {
        let now = status().await.ok().filter(|now| now.usage != before.usage)?;
        let message =
            format!("{} of {} pages done, {}", now.pages_done, now.pages, counted(now.usage.calls, "call"));
        Some((now.pages_done, message))
    };

    let terminal = &this_terminal()?;
    let work = model_sittings::complete(store, Actor::CommandLine, study, name, model, options, terminal);
    let outcome = tokio::select! {
        outcome = work => outcome,
        never = progress::show(before.pages, look) => match never {},
    };

    let after = status().await?;
    output::note(&after.usage.to_string());
    outcome.map_err(|error| {
        if after.stage.is_live() {
            return error;
        }
        let resume = format!("Every reply is kept. Continue with `tacit sit {study} resume {name}`.");
        remedies::followed_by(&error, &format!("{}. {resume}", done(&after)))
    })?;

    global.print(&after, || format!("`{name}`: {}.", done(&after)))?;
    if after.unparseable > 0 {
        output::note(&format!(
            "It gave no readable answer to {}, and nothing was assumed. `tacit sit {study} calls {name}` shows its \
             replies, and `tacit sit {study} resume {name}` asks again.",
            counted(after.unparseable, "question")
        ));
    }
    output::note(&format!("Next, see the leaderboard: tacit report {study}"));
    Ok(())
}

fn done(status: &ModelCohortStatus) -> String {
    format!("{} of {} finished", grouped(status.finished), counted(status.sittings, "sitting"))
}

async fn list(store: &Store, study: &str, global: &GlobalArgs) -> Result<()> {
    let mut overview = SittingsOverview::load(store, study).await?;
    remedies::word_in_place(overview.models.iter_mut().filter_map(|model| model.last_error.as_mut()));
    let SittingsOverview { models, forms } = &overview;

    global.print(&overview, || {
        let row = |it: &ModelCohortStatus| {
            vec![
                it.name.clone(),
                it.model.clone(),
                it.samples.to_string(),
                if it.shuffled { "shuffled" } else { "in order" }.to_owned(),
                format!("{} of {}", it.finished, it.sittings),
                json!(it.stage).as_str().unwrap_or_default().to_owned(),
                grouped(it.usage.calls),
                it.usage.cost.map(Prices::amount).unwrap_or_default(),
            ]
        };
        let header = ["Name", "Model", "Samples", "Options", "Sittings", "State", "Calls", "Cost"];
        let table = match models.as_slice() {
            [] => {
                format!("No model has sat the study. Start one with `tacit sit {study} --model M`.\n")
            }
            models => output::table(&header, models.iter().map(row)),
        };
        let forms = if forms.is_empty() { "none is published".to_owned() } else { forms.join(", ") };
        format!("{table}\nForms: {forms}.")
    })
}
