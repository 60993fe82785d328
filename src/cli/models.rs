//! `tacit models`.

use serde::Serialize;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::model_calls;
use tacit_app::model_calls::{TestCall, cache};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, grouped};
use tacit_llm::config::Config;
use tacit_llm::{
    EXAMPLE_MODEL, ModelConfig, ModelSpec, Prices, Provider, ProviderKind, RateLimits, Sampling,
};

use super::model_args::ReplyArgs;
use super::{GlobalArgs, output, remedies};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the providers and models, and check that one answers
    #[command(after_help = format!("Examples:\n  tacit models\n  tacit models check {EXAMPLE_MODEL}"))]
    Models {
        #[command(subcommand)]
        action: Option<ModelsCommand>,
    },
}

#[derive(clap::Subcommand)]
pub enum ModelsCommand {
    /// List the providers, what each still needs, and the models in tacit.toml (the default)
    #[command(after_help = "Example:\n  tacit models list --config lab.toml")]
    List,
    /// Make one small call to each model, and explain any failure
    #[command(after_help = format!("Example:\n  tacit models check {EXAMPLE_MODEL} local"))]
    Check {
        /// PROVIDER:NAME, or local [default: those in tacit.toml, but for the embedded one]
        #[arg(value_name = "MODEL")]
        models: Vec<ModelSpec>,
        /// The same, written as other commands take it
        #[arg(long, value_name = "M")]
        model: Vec<ModelSpec>,
        #[command(flatten)]
        replies: ReplyArgs,
    },
    /// Count the cached replies of each model
    #[command(after_help = "Example:\n  tacit models cache")]
    Cache,
    /// Remove a model's replies from the cache. Runs keep their own
    #[command(after_help = format!("Example:\n  tacit models forget {EXAMPLE_MODEL}"))]
    Forget {
        /// PROVIDER:NAME, or local
        model: ModelSpec,
    },
}

#[derive(Serialize)]
struct ListedProvider<'a> {
    name: &'a str,
    kind: ProviderKind,
    /// The scheme, host and port alone.
    address: Option<String>,
    key_variables: Vec<&'a str>,
    problem: Option<String>,
}

#[derive(Serialize)]
struct ListedModel<'a> {
    model: String,
    label: &'a str,
    context_tokens: usize,
    reply_tokens: Option<u32>,
    #[serde(flatten)]
    sampling: Sampling,
    #[serde(flatten)]
    limits: RateLimits,
    prices: Option<Prices>,
    problem: Option<String>,
}

#[derive(Serialize)]
struct ModelCheck {
    model: String,
    #[serde(flatten)]
    trial: Option<TestCall>,
    problem: Option<String>,
}

pub async fn run(Command::Models { action }: Command, global: &GlobalArgs) -> Result<()> {
    match action.unwrap_or(ModelsCommand::List) {
        ModelsCommand::List => list(&global.config()?, global),
        ModelsCommand::Check { models, model, replies } => {
            check(&global.config()?, &[models, model].concat(), &replies, global).await
        }
        ModelsCommand::Cache => {
            let counts = cache::counts(&global.existing_store().await?).await?;
            let listed: Vec<_> =
                counts.iter().map(|(model, count)| json!({ "model": model, "replies": count })).collect();
            let rows = counts.iter().map(|(model, count)| vec![model.clone(), grouped(*count as usize)]);
            global.print(&listed, || match counts.is_empty() {
                true => "No replies are cached.".to_owned(),
                false => output::table(&["Model", "Replies"], rows),
            })
        }
        ModelsCommand::Forget { model } => {
            let count = cache::forget(&global.existing_store().await?, Actor::CommandLine, &model).await?;
            let replies = if count == 1 {
                "1 reply".to_owned()
            } else {
                format!("{} replies", grouped(count as usize))
            };
            global.print(&json!({ "forgotten": count }), || {
                format!("Removed {replies} of {model} from the cache.")
            })
        }
    }
}

fn list(config: &Config, global: &GlobalArgs) -> Result<()> {
    let providers: Vec<_> = config.providers().map(ListedProvider::new).collect();
    let models: Vec<_> = config.models.iter().map(ListedModel::new).collect();
    global.print(&json!({ "providers": providers, "models": models }), || {
        let providers = output::table(&["Provider", "Address", "State"], providers.iter().map(ListedProvider::row));
        let header = ["Model", "Label", "Token window", "At once", "Prices", "Settings", "State"];
        let models = match models.is_empty() {
            true => "No models are listed in tacit.toml, so the console offers none.\n".to_owned(),
            false => output::table(&header, models.iter().map(ListedModel::row)),
        };
        format!("{providers}\n{models}\nCommands take any model as PROVIDER:NAME. Try one: tacit models check {EXAMPLE_MODEL}")
    })
}

async fn check(config: &Config, named: &[ModelSpec], replies: &ReplyArgs, global: &GlobalArgs) -> Result<()> {
    let wanted: Vec<ModelConfig> = match named {
        [] => config.models.iter().filter(|listed| !listed.is_embedded()).cloned().collect(),
        named => named.iter().map(|model| config.resolve(model)).collect::<Result<_>>()?,
    };
    if wanted.is_empty() {
        return Err(Error::invalid(format!("name a model, as in `tacit models check {EXAMPLE_MODEL}`.")));
    }

    let checks = wanted.into_iter().map(|model| ModelCheck::run(replies.applied_to(model)));
    let checked = futures_util::future::join_all(checks).await;
    global
        .print(&checked, || checked.iter().filter_map(ModelCheck::success).collect::<Vec<_>>().join("\n"))?;
    let failures: Vec<String> =
        checked.iter().filter_map(|it| Some(format!("{}: {}", it.model, it.problem.as_ref()?))).collect();
    match failures.as_slice() {
        [] => Ok(()),
        [only] => Err(Error::invalid(only)),
        _ => Err(Error::invalid(format!(
            "{} failed.\n{}",
            counted(failures.len(), "model"),
            failures.join("\n")
        ))),
    }
}

impl<'a> ListedProvider<'a> {
    fn new(provider: &'a Provider) -> Self {
        Self {
            name: &provider.name,
            kind: provider.kind,
            address: provider.origin(),
            key_variables: provider.key_variables(),
            problem: provider.check().err().map(|error| remedies::worded(&error.message())),
        }
    }

    fn row(&self) -> Vec<String> {
        vec![self.name.to_owned(), self.address.clone().unwrap_or_default(), state(self.problem.as_deref())]
    }
}

impl<'a> ListedModel<'a> {
    fn new(listed: &'a ModelConfig) -> Self {
        Self {
            model: listed.model.to_string(),
            label: &listed.label,
            context_tokens: listed.context_tokens,
            reply_tokens: listed.reply_tokens,
            sampling: listed.sampling,
            limits: listed.limiter().limits(),
            prices: listed.prices,
            problem: listed.check().err().map(|error| remedies::worded(&error.message())),
        }
    }

    fn row(&self) -> Vec<String> {
        vec![
            self.model.clone(),
            self.label.to_owned(),
            grouped(self.context_tokens),
            self.limits.most_in_flight().to_string(),
            self.prices
                .map(|prices| format!("{} in, {} out", prices.input, prices.output))
                .unwrap_or_default(),
            self.settings(),
            state(self.problem.as_deref()),
        ]
    }

    fn settings(&self) -> String {
        let settings = [
            self.sampling.temperature.map(|temperature| format!("temperature {temperature}")),
            self.sampling.reasoning_effort.map(|effort| format!("effort {}", effort.name())),
            self.reply_tokens.map(|tokens| format!("replies of {} tokens", grouped(tokens as usize))),
        ];
        settings.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl ModelCheck {
    async fn run(listed: ModelConfig) -> Self {
        let trial = model_calls::make_test_call(&listed).await;
        let problem = trial.as_ref().err().map(|error| remedies::worded(&error.message()));
        Self { model: listed.model.to_string(), trial: trial.ok(), problem }
    }

    fn success(&self) -> Option<String> {
        let TestCall { seconds, served_by, usage, thinking_tokens, dropped } = self.trial.as_ref()?;
        let name = served_by.as_ref().map(|name| format!(" as {name:.80}")).unwrap_or_default();
        let thinking = match *thinking_tokens as usize {
            0 => String::new(),
            tokens => format!(" It thought for about {} of those.", grouped(tokens)),
        };
        let dropped: String =
            dropped.iter().map(|name| format!(" It refuses {name}, so Tacit does without.")).collect();
        Some(format!("{} answered{name} in {seconds:.1} s, with {usage}.{thinking}{dropped}", self.model))
    }
}

fn state(problem: Option<&str>) -> String {
    problem.unwrap_or("ready to try").to_owned()
}
