//! `tacit iie`.

use std::path::PathBuf;

use tacit_app::pipelines;
use tacit_app::pipelines::{PipelineTask, RunName, RunPlan};
use tacit_base::disk::in_file;
use tacit_base::error::Result;
use tacit_base::seeded::Seeded;
use tacit_files::tabular;
use tacit_llm::{EXAMPLE_MODEL, ModelSpec};

use super::model_args::model_help;
use super::run::ExecutionArgs;
use super::{GlobalArgs, output};

/// Implicit information extraction: have a model extract what each text states and implies
///
/// The run is stored as it goes. If it is interrupted, the same command continues it.
#[derive(clap::Args)]
#[command(after_help = format!("Examples:\n  tacit iie sentences.txt --model {EXAMPLE_MODEL} --estimate\n  \
    tacit iie sentences.txt --model {EXAMPLE_MODEL} --concurrency 32 --max-calls 5000"))]
pub struct Arguments {
    /// Plain text with one context a line, or a CSV, xlsx, JSON Lines or Parquet table
    file: PathBuf,
    #[arg(long, default_value = "local", value_name = "M", help = model_help())]
    model: ModelSpec,
    /// The column of texts [default: context, premise, sentence or text]
    #[arg(long, value_name = "C")]
    column: Option<String>,
    /// Use only so many contexts, drawn at random
    #[arg(long, value_name = "N")]
    sample: Option<std::num::NonZeroUsize>,
    /// Decides which contexts --sample draws
    #[arg(long, default_value_t = 0, value_name = "S", requires = "sample")]
    seed: u64,
    /// The run's name [default: from the file and the model]
    #[arg(long)]
    name: Option<String>,
    /// A folder of prompts that replace the built-in ones; see `tacit run prompts`
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    execution: ExecutionArgs,
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let Arguments { file, model, column, sample, seed, name, prompts, execution } = arguments;
    let read =
        tabular::contexts::read(&file.to_string_lossy(), &in_file::read_file(&file)?, column.as_deref())?;
    output::notes(&read.notes);
    let contexts = match sample {
        Some(count) => Seeded::new(seed, "contexts").sample(read.value, count.get()),
        None => read.value,
    };
    if sample.is_some_and(|count| count.get() > contexts.len()) {
        output::note(&format!("The file has only {} contexts, so all are used.", contexts.len()));
    }
    let prompts = pipelines::iie_prompts(prompts.as_deref())?;
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = name.map_or(RunName::After(stem), RunName::Chosen);
    let sampling = execution.model_config(&model, global)?.sampling;
    let plan = RunPlan { name, model, sampling, prompts, contexts };
    execution.start(plan, PipelineTask::Iie, global).await
}
