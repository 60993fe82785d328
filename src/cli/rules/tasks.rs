//! `tacit rules test`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use indicatif::{ProgressBar, ProgressFinish};
use tacit_app::model_calls::Caller;
use tacit_app::workbench::rule_tasks;
use tacit_app::workbench::rule_tasks::RuleTest;
use tacit_base::error::{Error, Result};
use tacit_forms::plan::AnalysisPlan;
use tacit_llm::{EXAMPLE_MODEL, ModelSpec};
use tacit_report::render::rule_tasks::RuleTestReport;
use tacit_report::scoring::ScoringSettings;
use tacit_report::scoring::logic::{LogicQuestions, LogicScores};

use crate::cli::model_args::ModelCallArgs;
use crate::cli::{GlobalArgs, output, table_report};

const MAX_QUESTIONS: u64 = 5000;

/// Test models on a rule base: what follows from some facts (Add), and whether two conflict (Remove)
#[derive(clap::Args)]
#[command(
    after_help = format!("Example:\n  tacit rules test --model {EXAMPLE_MODEL} --model local --out logic")
)]
pub struct Arguments {
    /// A rule base in TOML or JSON [default: the built-in one]
    file: Option<PathBuf>,
    /// The model, as PROVIDER:NAME. Repeat it to compare several; limits and prices apply to each
    #[arg(long = "model", value_name = "MODEL", required = true)]
    models: Vec<ModelSpec>,
    /// How many questions each task has
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_QUESTIONS))]
    questions: usize,
    /// A folder whose add.toml or remove.toml replaces the built-in prompt
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// A folder for report.html, its tables and its figure
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Resamples of questions for the intervals; 0 skips them
    #[arg(long, value_name = "N", default_value_t = AnalysisPlan::DEFAULT_RESAMPLES, value_parser = table_report::resamples)]
    resamples: usize,
    /// The seed of the questions and the resamples
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    calling: ModelCallArgs,
}

pub async fn run(arguments: &Arguments, global: &GlobalArgs) -> Result<()> {
    let &Arguments { ref file, ref calling, resamples, seed, .. } = arguments;
    let rules = super::load(file.as_deref())?;
    let name = file.as_ref().map_or("the built-in rules".to_owned(), |file| file.display().to_string());
    let questions = LogicQuestions::draw(&rules, arguments.questions, seed);
    if questions.count() == 0 {
        return Err(Error::invalid(format!(
            "no question can be drawn from {name}. See `tacit rules check`."
        )));
    }

    let test = RuleTest::set(&questions, &rule_tasks::prompts(arguments.prompts.as_deref())?)?;
    let configs = arguments
        .models
        .iter()
        .map(|model| calling.model_config(model, global))
        .collect::<Result<Vec<_>>>()?;
    if calling.limits.only_estimates() {
        let store = global.store_if_any().await;
        let mut forecasts = Vec::new();
        for config in &configs {
            forecasts
                .push((config.model.to_string(), test.estimate().for_model(store.as_ref(), config).await?));
        }
        let json: serde_json::Map<_, _> =
            forecasts.iter().map(|(model, forecast)| (model.clone(), serde_json::json!(forecast))).collect();
        return global.print(&json, || {
            forecasts.iter().map(|(model, forecast)| format!("{model}. {forecast}\n")).collect()
        });
    }
    configs.iter().try_for_each(|config| calling.limits.check(config))?;

    let store = global.store().await?;
    let mut models = Vec::new();
    for config in &configs {
        output::note(&format!(
            "{}. {}",
            config.model,
            test.estimate().for_model(Some(&store), config).await?
        ));
        let caller = Caller::new(&store, config, calling.call_policy());
        let bar = ProgressBar::new(questions.count() as u64).with_finish(ProgressFinish::AndClear);
        let replies = test.sit(&caller, &|| bar.inc(1)).await;
        drop(bar);
        output::note(&caller.tally().to_string());
        models.push(LogicScores::compute(&config.model.to_string(), &questions, &replies?, resamples, seed));
    }

    let outcome = RuleTestReport::new(name, ScoringSettings { resamples, seed }, models);
    global.print(&outcome, || outcome.summary())?;
    if let Some(folder) = &arguments.out {
        outcome.write(folder)?;
        output::note(&format!("The report is in {}", folder.join("report.html").display()));
    }
    Ok(())
}
