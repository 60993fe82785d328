//! Who is in a document, and how they are related. `docs/reference/relations.md` describes the steps.
//!
//! A [`Person`](tacit_reasoner::Person) is here an index into the document's cast.

mod characters;
mod claims;
mod completion;
mod conflict_resolution;
mod counts;
mod document_index;
mod evidence;
#[cfg(test)]
mod fuzz;
mod grammar;
mod layout;
mod name_votes;
mod planning;
mod replies;
mod sampling;
mod sexes;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use characters::DocumentCharacters;
use completion::ClaimSet;
pub use conflict_resolution::{StandaloneConflict, ask_about_conflict, estimate_conflict};
pub use counts::GraphCounts;
use document_index::DocumentIndex;
pub use planning::{
    MAX_QUESTIONS, RelationsOptions, SAMPLES, check_narrator, expected_calls, give_genre, give_narrator,
    named_after, settings_for,
};
pub(super) use planning::{check, estimate};
use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_items::extraction::Context;
use tacit_items::graph::{Graph, GraphRunSettings, Method};
use tacit_llm::config::Config;
use tacit_reasoner::Rules;
use vocabulary::RelationPhrases;

use super::context_caller::{ContextCaller, Pipeline, StopReason};
use super::prompts::{PromptStep, Prompts};
use crate::model_calls::embedding::Embedder;
use crate::model_calls::{Caller, embedding};

const NARRATOR: &str = Context::NARRATOR;
const CHARACTERS: PromptStep = PromptStep { name: "characters", variables: &["text", "title", NARRATOR] };
const RELATIONS: PromptStep =
    PromptStep { name: "relations", variables: &["text", "characters", "relations", "title", NARRATOR] };
const REVIEW: PromptStep = PromptStep {
    name: "review",
    variables: &["text", "characters", "relations", "draft", "title", NARRATOR],
};
const CONFLICT: PromptStep =
    PromptStep { name: "conflict", variables: &["text", "options", "conflict", "title", NARRATOR] };
pub(super) const STEPS: &[PromptStep] = &[CHARACTERS, RELATIONS, REVIEW, CONFLICT];

/// The built-in prompts, but for those that `folder` replaces.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    Prompts::load("relations", STEPS, folder)
}

/// The rule base that a run was made with, from the text of its own if it has one.
pub fn rules_of(own: Option<&str>) -> Result<Rules> {
    match own {
        Some(text) => Rules::parse("the run's rules", text).map_err(Error::invalid),
        None => Ok(Rules::built_in().clone()),
    }
}

pub(super) struct RelationsPipeline {
    method: Method,
    settings: GraphRunSettings,
    rules: Arc<Rules>,
    vocabulary: RelationPhrases,
    /// `None` where passages are ranked by their words alone. A replay does without, so a fault can wait.
    embedder: Result<Option<Embedder>>,
}

/// The work on one document.
struct DocumentExtractor<'a> {
    plan: &'a RelationsPipeline,
    asker: &'a ContextCaller<'a>,
    index: DocumentIndex,
}

/// Why a document gets no graph.
enum DocumentError {
    /// Every reply of a step was unreadable.
    Unreadable(String),
    Stopped(StopReason),
}

impl RelationsPipeline {
    pub(super) fn prepare(
        method: Method,
        settings: GraphRunSettings,
        caller: &Caller,
        config: &Config,
    ) -> Result<Self> {
        let embedder = match embedding::model_config(&settings.retrieval, config) {
            Ok(Some(model)) => Ok(Some(Embedder::new(caller, &model)?)),
            other => other.map(|_| None),
        };
        let rules = Arc::new(rules_of(settings.rules.as_deref())?);
        Ok(Self { method, vocabulary: RelationPhrases::from_rules(&rules), rules, settings, embedder })
    }
}

impl Pipeline for RelationsPipeline {
    type Outcome = Graph;

    async fn work(&self, asker: &ContextCaller<'_>) -> Result<Graph, StopReason> {
        let index = DocumentIndex::open(asker.context.text.clone()).await?;
        let mut graph = Graph::empty(asker.context.clone());
        match (DocumentExtractor { plan: self, asker, index }).fill(&mut graph).await {
            Ok(()) => Ok(graph),
            Err(DocumentError::Unreadable(why)) => Ok(Graph { failure: Some(why), ..graph }),
            Err(DocumentError::Stopped(stop)) => Err(stop),
        }
    }
}

impl DocumentExtractor<'_> {
    async fn fill(&self, graph: &mut Graph) -> Result<(), DocumentError> {
        let RelationsPipeline { method, settings, rules, .. } = self.plan;
        let pieces = self.index.pieces(settings.piece_tokens).await?;
        let mut cast = match settings.casts.get(&graph.context.id) {
            Some(given) => DocumentCharacters::given(given.clone(), self.index.passages()),
            None => self.find_characters(&pieces, &mut graph.warnings).await?,
        };
        if let Some(narrator) = graph.context.tag(NARRATOR) {
            graph.warnings.extend(self.place_narrator(narrator, &mut cast));
        }
        let cast = Arc::new(cast);
        graph.characters = cast.characters.clone();
        graph.alias_groups = cast.alias_groups.clone();

        let claims = self.find_claims(&pieces, &cast, &mut graph.warnings).await?;
        let evidence = self.find_evidence(&cast, &claims).await?;
        let mut held = ClaimSet::new(Arc::clone(rules), cast, claims);
        graph.questions = self.resolve_conflicts(&mut held, &evidence).await?;
        let infers = *method == Method::Symbolic;
        let drawn = off_thread(move || held.draw(evidence, infers)).await?;
        (graph.characters, graph.relations) = (drawn.characters, drawn.edges);
        graph.warnings.extend(drawn.warnings);
        Ok(())
    }

    /// Gives a warning if the model will not learn who the narrator is.
    fn place_narrator(&self, narrator: &str, cast: &mut DocumentCharacters) -> Option<String> {
        if !cast.mark_narrator(narrator) {
            return Some(format!("The narrator, {narrator}, is not among the characters that were given."));
        }
        let prompts = self.asker.prompts;
        let silent = [CHARACTERS, RELATIONS].into_iter().find(|&step| !prompts.mentions(step, NARRATOR))?;
        Some(format!(
            "The prompt {}.toml does not name the narrator. Add {{{{ narrator }}}} to its question.",
            silent.name
        ))
    }
}

/// A novel takes long enough to index or reason about that the pages on this thread would wait.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    background::run(async move || Ok(work())).await
}

impl From<StopReason> for DocumentError {
    fn from(stop: StopReason) -> Self {
        Self::Stopped(stop)
    }
}

impl From<Error> for DocumentError {
    fn from(error: Error) -> Self {
        Self::Stopped(error.into())
    }
}
