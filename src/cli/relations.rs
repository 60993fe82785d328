//! `tacit relations`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tacit_app::model_calls::embedding;
use tacit_app::pipelines::relations::RelationsOptions;
use tacit_app::pipelines::{PipelineTask, RunName, RunPlan, relations};
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::encoding;
use tacit_files::tabular::WithNotes;
use tacit_files::{graph_file, tabular};
use tacit_items::extraction::Context;
use tacit_items::graph::{Character, Method};
use tacit_llm::{EXAMPLE_MODEL, ModelSpec};
use tacit_reasoner::Rules;

use super::model_args::model_help;
use super::run::ExecutionArgs;
use super::{GlobalArgs, output};

#[derive(clap::Subcommand)]
pub enum Command {
    Relations(Box<Arguments>),
}

/// Have a model find a document's characters and their relations, and check them by logic
///
/// The run is stored as it goes. If it is interrupted, the same command continues it.
#[derive(clap::Args)]
#[command(after_help = format!("Examples:\n  tacit relations story.txt --out story.svg\n  \
    tacit relations novel.txt --model {EXAMPLE_MODEL} --estimate\n  \
    tacit relations corpus.csv --model {EXAMPLE_MODEL} --method direct --out direct.json"))]
pub struct Arguments {
    /// Plain text, which is one document, or a CSV, xlsx, JSON Lines or Parquet table of id, text, title, narrator and genre
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, default_value = "local", value_name = "M", help = model_help())]
    model: ModelSpec,
    /// Voting, rules and questions about conflicts; or one of three baselines
    #[arg(long, default_value = "symbolic", ignore_case = true, value_parser = methods())]
    method: Method,
    /// A rule base in place of the built-in one
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Take the characters from this graph or run file, and ask only for their relations
    #[arg(long, value_name = "FILE")]
    cast: Option<PathBuf>,
    /// How often each piece of text is read [default: 5]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    /// How many of those samples must agree [default: 2]
    #[arg(long, value_name = "N")]
    threshold: Option<u32>,
    /// How much text the model is shown at once [default: 600 to 3000, by its token window]
    #[arg(long, value_name = "N")]
    piece_tokens: Option<usize>,
    /// The most conflicts of a document that are put to the model [default: 200; 10 for the embedded model]
    #[arg(long, value_name = "N")]
    max_questions: Option<usize>,
    /// What ranks passages: lexical, local (MiniLM), or PROVIDER:NAME of an embedding model
    /// [default: lexical; local for the embedded model]
    #[arg(long, value_name = "R")]
    retrieval: Option<String>,
    /// Decides the order of each question's options
    #[arg(long, default_value_t = 0, value_name = "S")]
    seed: u64,
    /// The column of texts in a table [default: text, document, story or narrative]
    #[arg(long, value_name = "C")]
    column: Option<String>,
    /// The genre of the documents that have none
    #[arg(long, value_name = "G")]
    genre: Option<String>,
    /// Who "I" or "you" is, in the documents that name no narrator
    #[arg(long, value_name = "NAME")]
    narrator: Option<String>,
    /// The run's name [default: from the file and the model]
    #[arg(long)]
    name: Option<String>,
    /// A folder of prompts that replace the built-in ones; see `tacit run prompts --relations`
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    execution: ExecutionArgs,
}

pub async fn run(Command::Relations(arguments): Command, global: &GlobalArgs) -> Result<()> {
    let Arguments { model, method, samples, threshold, piece_tokens, max_questions, seed, .. } = *arguments;
    let mut documents = Vec::new();
    for file in &arguments.files {
        let read = |name: &str, bytes: &[u8]| {
            tabular::contexts::read_documents(name, bytes, arguments.column.as_deref())
        };
        documents.append(&mut read_noting(file, read)?);
    }
    relations::give_genre(&mut documents, arguments.genre.as_deref());
    relations::give_narrator(&mut documents, arguments.narrator.as_deref());

    let choices = RelationsOptions {
        method,
        samples,
        threshold,
        piece_tokens,
        max_questions,
        seed,
        retrieval: arguments.retrieval,
        rules: arguments.rules.as_deref().map(read_rules).transpose()?,
        casts: arguments.cast.map(|file| read_casts(&file, &mut documents)).transpose()?.unwrap_or_default(),
    };

    // A missing key must not come to light only after the model has read a whole novel.
    if let Some(name) = &choices.retrieval {
        embedding::model_config(&embedding::full_name(name)?, &global.config()?)?
            .iter()
            .try_for_each(|it| it.check())?;
    }

    let config = arguments.execution.model_config(&model, global)?;
    let task = PipelineTask::relations(choices, &config)?;
    let stem = arguments.files[0].file_stem().unwrap_or_default().to_string_lossy();
    let name = arguments.name.map_or_else(|| relations::named_after(&stem, method), RunName::Chosen);
    let plan = RunPlan {
        name,
        model,
        sampling: config.sampling,
        prompts: relations::prompts(arguments.prompts.as_deref())?,
        contexts: documents,
    };
    arguments.execution.start(plan, task, global).await
}

fn methods() -> impl TypedValueParser<Value = Method> {
    let named =
        |name: String| Method::ALL.into_iter().find(|method| method.name().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(Method::ALL.map(Method::name)).map(move |name| named(name).unwrap_or_default())
}

fn read_noting<T>(file: &Path, read: impl FnOnce(&str, &[u8]) -> Result<WithNotes<T>>) -> Result<T> {
    let WithNotes { value, notes } = read(&file.to_string_lossy(), &in_file::read_file(file)?)?;
    output::notes(&notes);
    Ok(value)
}

fn read_rules(file: &Path) -> Result<String> {
    let text = read_noting(file, |name, bytes| {
        encoding::decode(name, bytes)
            .map(|WithNotes { value, notes }| WithNotes { value: value.replace("\r\n", "\n"), notes })
    })?;
    Rules::parse(&file.to_string_lossy(), &text).map_err(Error::invalid)?;
    Ok(text)
}

/// A file of one graph fits one document, whatever their ids. A document without a narrator gets its graph's.
fn read_casts(file: &Path, documents: &mut [Context]) -> Result<BTreeMap<String, Vec<Character>>> {
    let graphs = read_noting(file, graph_file::read)?;
    let is_only = graphs.len() == 1 && documents.len() == 1;
    let cast = |document: &mut Context| {
        let graph =
            graphs.iter().find(|graph| is_only || graph.context.id == document.id).ok_or_else(|| {
                Error::invalid(format!(
                    "{} has no characters for the document \"{}\".",
                    file.display(),
                    document.id
                ))
            })?;
        let mut characters = graph.characters.clone();
        if graph.context.text != document.text {
            characters.iter_mut().for_each(|character| character.mentions.clear());
        }
        relations::give_narrator(std::slice::from_mut(document), graph.context.tag(Context::NARRATOR));
        Ok((document.id.clone(), characters))
    };
    documents.iter_mut().map(cast).collect()
}
