//! A model for tests, whose replies are written beforehand.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use tacit_base::error::Result;
use tacit_items::extraction::{Context, Run};
use tacit_llm::config::Config;
use tacit_llm::{ChatReply, ChatRequest, Model, ModelConfig, ModelError};
use tacit_store::Store;
use tacit_store::runs::RunSummary;

use super::{PipelineTask, RunName, RunPlan, complete, create, iie, iie_prompts};
use crate::accounts::Actor;
use crate::jobs::{Foreground, JobOptions};

type ReplyFn = Arc<dyn Fn(&ChatRequest) -> Result<ChatReply, ModelError> + Send + Sync>;

/// Unless told otherwise it finds one triplet, infers nothing, and keeps whatever it is asked about.
#[derive(Clone)]
pub struct ScriptedModel {
    rules: Vec<(&'static str, &'static str, ReplyFn)>,
    asked: Arc<Mutex<Vec<(String, ChatRequest)>>>,
    concurrency: usize,
}

impl ScriptedModel {
    pub fn new() -> Self {
        Self { rules: Vec::new(), asked: Arc::default(), concurrency: 1 }
            .says("entities", "", "Zoë: person\nkite: object")
            .says("explicit", "", "(Zoë, drops, kite) | dropped the kite")
            .says("implicit", "", "none")
            .says("duplicate", "", "new")
            .says("challenge", "", "yes")
            .says("challenge", "(kite, eats, Zoë)", "no: Kites do not eat.")
            .says("correction", "", "none")
            .says("premises", "", "1")
            .says("inference", "", "fact")
            .for_each_line("aspect", |_| "state")
            .says("fabricate", "", "(kite, eats, Zoë)")
    }

    /// For questions of `step` that hold `cue`. Later rules come before earlier ones.
    pub fn answers(
        mut self,
        step: &'static str,
        cue: &'static str,
        answer: impl Fn(&ChatRequest) -> Result<ChatReply, ModelError> + Send + Sync + 'static,
    ) -> Self {
        self.rules.push((step, cue, Arc::new(answer)));
        self
    }

    pub fn says(self, step: &'static str, cue: &'static str, text: &str) -> Self {
        let reply = saying(text);
        self.answers(step, cue, move |_| Ok(reply.clone()))
    }

    /// Answers each numbered line of a question.
    pub(crate) fn for_each_line(self, step: &'static str, answer: fn(&str) -> &'static str) -> Self {
        self.answers(step, "", move |request| {
            let lines = question(request).lines().filter_map(|line| line.split_once(". "));
            Ok(saying(
                &lines.map(|(number, line)| format!("{number}. {}\n", answer(line))).collect::<String>(),
            ))
        })
    }

    /// The requests so far for `step`, or for every step if it is empty.
    pub fn requests(&self, step: &str) -> Vec<ChatRequest> {
        let asked = self.asked.lock().unwrap();
        asked
            .iter()
            .filter(|(asked, _)| step.is_empty() || asked == step)
            .map(|(_, request)| request.clone())
            .collect()
    }

    pub(crate) fn at_once(self, concurrency: usize) -> Self {
        Self { concurrency, ..self }
    }

    pub fn model_config(&self) -> ModelConfig {
        ModelConfig::of_model(Arc::new(self.clone()), self.concurrency)
    }

    /// Does what is left of a run of any kind, without waiting for the lease of a try that was dropped.
    pub async fn finish(&self, store: &Store, run: &RunSummary, options: JobOptions) -> Result<()> {
        let mut db = store.write().await?;
        db.let_claims_lapse().await?;
        db.commit().await?;
        let model = &self.model_config();
        complete(store, Actor::CommandLine, &Config::default(), run, model, options, &Foreground::default())
            .await
    }

    /// Creates or continues the run `test` on `texts`.
    pub async fn run(&self, store: &Store, texts: &[&str], options: JobOptions) -> Result<Run> {
        let summary = create(store, plan(RunName::Chosen("test".into()), texts), PipelineTask::Iie).await?;
        self.finish(store, &summary, options).await?;
        let run = store.read().await?.finished_run("test").await?;
        assert_eq!(run.check(), Ok(()), "what the pipeline makes can be imported");
        Ok(run)
    }
}

#[async_trait]
impl Model for ScriptedModel {
    async fn reply(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        let step = &request.messages[0].content;
        self.asked.lock().unwrap().push((step.clone(), request.clone()));
        let rule = self.rules.iter().rfind(|(name, cue, _)| name == step && question(request).contains(cue));
        rule.unwrap_or_else(|| panic!("no rule for {step}: {}", question(request))).2(request)
    }
}

/// Its prompts have the built-in questions, and the step's name for instructions.
pub fn plan(name: RunName, texts: &[&str]) -> RunPlan {
    let mut sources = iie_prompts(None).unwrap().sources();
    for (step, source) in &mut sources {
        let question = &source.parse::<toml::Table>().unwrap()["question"];
        *source = format!("format = 1\ninstructions = \"{step}\"\nquestion = {question}");
    }
    let context =
        |(id, text): (u32, &&str)| Context { id: id.to_string(), text: text.to_string(), tags: [].into() };
    RunPlan {
        name,
        model: "openai:scripted".parse().unwrap(),
        sampling: Default::default(),
        prompts: super::prompts::Prompts::parse(iie::STEPS, &sources).unwrap(),
        contexts: (1..).zip(texts).map(context).collect(),
    }
}

pub fn saying(text: &str) -> ChatReply {
    ChatReply { text: text.to_owned(), ..ChatReply::default() }
}

pub fn question(request: &ChatRequest) -> &str {
    &request.messages.last().unwrap().content
}

/// Whether a model that is held to `grammar` could give `reply`.
#[cfg(feature = "embedded")]
pub fn allows(grammar: &str, reply: &str) -> bool {
    use llguidance::api::TopLevelGrammar;
    use llguidance::toktrie::ApproximateTokEnv;
    use llguidance::{Matcher, ParserFactory};

    let factory = ParserFactory::new_simple(&ApproximateTokEnv::single_byte_env()).unwrap();
    let parser = factory.create_parser(TopLevelGrammar::from_lark(grammar.to_owned())).unwrap();
    let mut matcher = Matcher::new(Ok(parser));
    let bytes: Vec<u32> = reply.bytes().map(u32::from).collect();
    matcher.try_consume_tokens(&bytes).unwrap() == bytes.len() && matcher.is_accepting().unwrap()
}
