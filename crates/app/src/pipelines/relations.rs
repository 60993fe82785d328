//! Who is in a document, and how they are related. `docs/relations.md` describes the steps.
//!
//! A [`Person`](tacit_reasoner::Person) is here an index into the document's cast.

mod cast;
mod claims;
mod completion;
mod counts;
mod evidence;
#[cfg(test)]
mod fuzz;
mod grammar;
mod layout;
mod library;
mod planning;
mod replies;
mod sampling;
mod settling;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use cast::Cast;
use completion::Held;
pub use counts::Counts;
use library::Library;
pub use planning::{Choices, MAX_QUESTIONS, SAMPLES, expected_calls, give_genre, named_after, settings_for};
pub(super) use planning::{check, estimate};
pub use settling::{Disagreement, put_to_model};
use tacit_base::error::{Error, Result};
use tacit_items::graph::{Graph, Method, Settings};
use tacit_llm::config::Config;
use tacit_reasoner::Rules;
use tacit_store::Store;
use vocabulary::Vocabulary;

use super::asker::{Asker, Halt};
use super::prompts::{Prompts, Step};
use super::runs::Pipeline;
use crate::model_calls::embedding;
use crate::model_calls::embedding::Embedder;

const CHARACTERS: Step = Step { name: "characters", variables: &["text"] };
const RELATIONS: Step = Step { name: "relations", variables: &["text", "characters", "relations"] };
const REVIEW: Step = Step { name: "review", variables: &["text", "characters", "relations", "draft"] };
const CONFLICT: Step = Step { name: "conflict", variables: &["text", "options", "conflict"] };
pub(super) const STEPS: &[Step] = &[CHARACTERS, RELATIONS, REVIEW, CONFLICT];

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

pub(super) struct Relations {
    method: Method,
    settings: Settings,
    rules: Arc<Rules>,
    vocabulary: Vocabulary,
    /// `None` where passages are ranked by their words alone. A replay does without, so a fault can wait.
    embedder: Result<Option<Embedder>>,
}

/// The work on one document.
struct Work<'a> {
    plan: &'a Relations,
    asker: &'a Asker<'a>,
    library: Library,
}

/// Why a document gets no graph.
enum Stop {
    /// Every reply of a step was unreadable.
    Unreadable(String),
    Halt(Halt),
}

impl Relations {
    pub(super) fn prepare(
        method: Method,
        settings: Settings,
        store: &Store,
        config: &Config,
    ) -> Result<Self> {
        let offer = embedding::offer(&settings.retrieval, config);
        let embedder = offer.map(|offer| offer.map(|offer| Embedder::new(store, &offer)));
        let rules = Arc::new(rules_of(settings.rules.as_deref())?);
        Ok(Self { method, vocabulary: Vocabulary::of(&rules), rules, settings, embedder })
    }
}

impl Pipeline for Relations {
    type Outcome = Graph;

    async fn work(&self, asker: &Asker<'_>) -> Result<Graph, Halt> {
        let library = Library::open(asker.context.text.clone()).await?;
        let mut graph = Graph::empty(asker.context.clone());
        match (Work { plan: self, asker, library }).fill(&mut graph).await {
            Ok(()) => Ok(graph),
            Err(Stop::Unreadable(why)) => Ok(Graph { failure: Some(why), ..graph }),
            Err(Stop::Halt(halt)) => Err(halt),
        }
    }
}

impl Work<'_> {
    async fn fill(&self, graph: &mut Graph) -> Result<(), Stop> {
        let Relations { method, settings, rules, .. } = self.plan;
        let pieces = self.library.pieces(settings.piece_tokens).await?;
        let cast = Arc::new(match settings.casts.get(&graph.context.id) {
            Some(given) => Cast::given(given.clone(), self.library.passages()),
            None => self.find_cast(&pieces, &mut graph.warnings).await?,
        });
        graph.characters = cast.characters.clone();
        graph.alias_groups = cast.alias_groups.clone();

        let claims = self.find_claims(&pieces, &cast, &mut graph.warnings).await?;
        let evidence = self.find_evidence(&cast, &claims).await?;
        let mut held = Held::new(Arc::clone(rules), cast, claims);
        graph.questions = self.settle(&mut held, &evidence).await?;
        let infers = *method == Method::Symbolic;
        let drawn = off_thread(move || held.draw(evidence, infers)).await?;
        (graph.characters, graph.relations) = (drawn.characters, drawn.edges);
        graph.warnings.extend(drawn.warnings);
        Ok(())
    }
}

/// A novel takes long enough to index or reason about that the pages on this thread would wait.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Halt(error.into())
    }
}
