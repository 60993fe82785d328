//! Adding a judge, and running one at this terminal.

use std::path::PathBuf;

use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::jobs::JobOptions;
use tacit_app::studies::design::drafting;
use tacit_app::studies::judges;
use tacit_app::studies::judges::{JudgeForecast, JudgePlan, JudgeStatus, Scope};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, grouped};
use tacit_forms::judge::{VerdictPlace, VerdictReading};
use tacit_llm::{Message, MessageRole, ModelConfig, ModelSpec};
use tacit_report::render;
use tacit_store::Store;

use crate::cli::model_args::{ModelCallArgs, model_help, this_terminal};
use crate::cli::{GlobalArgs, output, progress, remedies};

const ME: Actor = Actor::CommandLine;
const READING: &str = "Reading the verdict (by default as a table's cell is read)";

#[derive(clap::Args)]
pub struct NewJudgeArgs {
    /// A text file with your prompt, in which {{column}} stands for a row's cell
    #[arg(long, value_name = "FILE", requires = "model")]
    prompt: Option<PathBuf>,
    /// Another, with a system message
    #[arg(long, value_name = "FILE", requires = "prompt")]
    system: Option<PathBuf>,
    #[arg(long, value_name = "M", requires = "prompt", help = model_help())]
    model: Option<ModelSpec>,
    /// The version's name [default: v1, v2 and so on]
    #[arg(long, requires = "prompt")]
    name: Option<String>,
    /// The one that it answers, if the study has several
    #[arg(long, value_name = "NAME", requires = "prompt")]
    criterion: Option<String>,
    /// It is this field of the reply's last JSON object. A dotted name reaches inside
    #[arg(long, value_name = "FIELD", requires = "prompt", help_heading = READING)]
    json_field: Option<String>,
    /// It is the last match of this regular expression, or that match's group
    #[arg(long, value_name = "REGEX", requires = "prompt", conflicts_with = "json_field", help_heading = READING)]
    pattern: Option<String>,
    /// The study's label for a word of the judge's, as in PASS=correct; repeatable
    #[arg(long, value_name = "WORD=LABEL", requires = "prompt", help_heading = READING)]
    read: Vec<String>,
    /// It is a number on another scale than people's, and is only correlated with theirs
    #[arg(long, requires = "prompt", help_heading = READING)]
    own_scale: bool,
    #[command(flatten)]
    calling: ModelCallArgs,
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// The judge's name
    name: String,
    /// Count a row that gets no reply as a failure of the judge, so that the work can finish
    #[arg(long)]
    skip_failed: bool,
    #[command(flatten)]
    calling: ModelCallArgs,
}

impl NewJudgeArgs {
    pub fn is_given(&self) -> bool {
        self.prompt.is_some()
    }

    pub async fn run(self, store: &Store, study: &str, global: &GlobalArgs) -> Result<()> {
        let Self { prompt, system, model, name, criterion, json_field, pattern, read, own_scale, calling } =
            self;
        // A file saved on Windows is the same prompt.
        let text = |path: Option<PathBuf>| {
            path.map_or(Ok(String::new()), |path| {
                Ok::<_, Error>(drafting::read_text(&path)?.replace("\r\n", "\n"))
            })
        };
        let spec = model.ok_or_else(|| Error::invalid("name the judge's model with --model."))?;
        let model = calling.model_config(&spec, global)?;
        let place = json_field.map(VerdictPlace::JsonField).or(pattern.map(VerdictPlace::Pattern));
        let words = judges::words(read.iter().map(String::as_str))?;
        let plan = JudgePlan {
            name,
            criterion: criterion.unwrap_or_default(),
            system: text(system)?,
            prompt: text(prompt)?,
            model: spec,
            sampling: model.sampling,
            reading: VerdictReading { place: place.unwrap_or_default(), words, own_scale },
        };

        let (forecast, existing) = judges::forecast(store, ME, study, &plan).await?;
        if let Some(name) = existing {
            return RunArgs { name, skip_failed: false, calling }
                .run(store, study, Scope::Rated, global)
                .await;
        }
        if !announce(store, &forecast, &model, &calling, global).await? {
            return Ok(());
        }
        let name = judges::add(store, ME, study, &plan).await?;
        let arguments = RunArgs { name, skip_failed: false, calling };
        arguments.complete(store, study, (Scope::Rated, forecast.rows), &model, global).await
    }
}

impl RunArgs {
    pub async fn run(self, store: &Store, study: &str, scope: Scope, global: &GlobalArgs) -> Result<()> {
        let Self { name, calling, .. } = &self;
        let JudgeStatus { recipe, job, .. } = JudgeStatus::load(store, ME, study, name).await?;
        calling.limits.check_sampling(recipe.sampling)?;
        let mut model = calling.model_config(&recipe.model.parse()?, global)?;
        model.sampling = recipe.sampling;
        let model = calling.limits.resumed(model, &job.policy);

        let forecast = judges::forecast_rest(store, ME, (study, name), scope).await?;
        if calling.job_options().policy.fresh_since.is_some() && job.tally.calls + job.tally.reused > 0 {
            output::note(&format!(
                "`{name}` keeps its verdicts. With a new --name and --fresh, the model is asked again."
            ));
        }
        if !announce(store, &forecast, &model, calling, global).await? {
            return Ok(());
        }
        self.complete(store, study, (scope, forecast.rows), &model, global).await
    }

    async fn complete(
        &self,
        store: &Store,
        study: &str,
        (scope, rows): (Scope, usize),
        model: &ModelConfig,
        global: &GlobalArgs,
    ) -> Result<()> {
        let name = &self.name;
        let status = async || JudgeStatus::load(store, ME, study, name).await;
        let before = status().await?;
        let look = async || {
            let now = status().await.ok().filter(|now| now.usage != before.usage)?;
            Some((now.rows_done, format!("{}, {}", done(&now), counted(now.usage.calls, "call"))))
        };

        let options = JobOptions { skip_failed: self.skip_failed, ..self.calling.job_options() };
        let terminal = &this_terminal()?;
        let outcome = tokio::select! {
            outcome = judges::complete(store, ME, (study, name), scope, (model, options), terminal) => outcome,
            never = progress::show(rows, look) => match never {},
        };

        let after = status().await?;
        output::note(&after.usage.to_string());
        outcome.map_err(|error| {
            if after.stage.is_live() {
                return error;
            }
            let action = if scope == Scope::Rated { "run" } else { "label" };
            let mut resume =
                format!("Every reply is kept. Continue with `tacit judge {study} {action} {name}`.");
            if after.rows_done > 0 && !after.job.is_at_budget() {
                resume += " If some rows never get a reply, add --skip-failed.";
            }
            remedies::followed_by(&error, &format!("{}. {resume}", done(&after)))
        })?;

        let ranking = judges::rank(store, ME, study, &[]).await?;
        let mut both = json!(ranking);
        both["judge"] = json!(after);
        global.print(&both, || {
            let figures = stamped(ranking.notice, render::judges::summary(&ranking.results));
            format!("`{name}`: {}.\n\n{figures}", done(&after))
        })?;
        output::note(&match scope {
            Scope::Rated if rows == 0 => {
                format!("Nobody has rated a row yet. Once they have: tacit judge {study} run {name}")
            }
            Scope::Rated => {
                format!("Next, read where it differs from people: tacit judge {study} show {name}")
            }
            Scope::WholeTable => {
                format!("Next, write its labels: tacit judge {study} export {name} --out {name}.csv")
            }
        });
        Ok(())
    }
}

pub fn stamped(notice: Option<&str>, text: String) -> String {
    notice.map(|notice| format!("{notice}.\n\n")).unwrap_or_default() + &text
}

/// Prints the estimate, with one row's prompt if that is all that is wanted. Says whether to go on.
async fn announce(
    store: &Store,
    forecast: &JudgeForecast,
    model: &ModelConfig,
    calling: &ModelCallArgs,
    global: &GlobalArgs,
) -> Result<bool> {
    let estimate = forecast.estimate.for_model(Some(store), model).await?;
    if !calling.limits.only_estimates() {
        return calling.limits.print_estimate(estimate, model, global);
    }
    let mut all = json!(estimate);
    (all["rows"], all["example"]) = (json!(forecast.rows), json!(forecast.example));
    let shown = |Message { role, content }: &Message| {
        let heading = if *role == MessageRole::System { "system message" } else { "prompt" };
        format!("One row's {heading}:\n\n{}\n\n", content.trim_end())
    };
    global.print(&all, || format!("{}{estimate}", String::from_iter(forecast.example.iter().map(shown))))?;
    Ok(false)
}

fn done(status: &JudgeStatus) -> String {
    format!("{} of {} done", grouped(status.rows_done), counted(status.rows, "row"))
}
