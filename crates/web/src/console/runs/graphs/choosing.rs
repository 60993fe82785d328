//! The fields of a new run's form that only relations have.

use tacit_app::model_calls::embedding::{LEXICAL, MINI_LM};
use tacit_app::pipelines::relations::{MAX_QUESTIONS, RelationsOptions, SAMPLES};
use tacit_app::pipelines::{PipelineTask, RunName, RunPlan, queries, relations};
use tacit_app::workbench::rules;
use tacit_base::error::Result;
use tacit_items::graph::Method;
use tacit_llm::ModelConfig;
use tacit_store::Store;

use crate::console::form::FormState;

/// The values and labels of a list, the built-in rules first.
pub async fn rule_bases(store: &Store) -> Result<Vec<[String; 2]>> {
    let stored = queries::rule_bases(store).await?.into_iter().map(|name| [name.clone(), name]);
    Ok([[String::new(), "Built-in".to_owned()]].into_iter().chain(stored).collect())
}

/// Makes `plan` one for relations. `None` if the form has faults, which are then noted in it.
pub async fn task(
    store: &Store,
    form: &mut FormState,
    config: &ModelConfig,
    plan: &mut RunPlan,
) -> Result<Option<PipelineTask>> {
    let method = form.choice::<Method>("method");
    let method = form.accept("method", method)?.unwrap_or_default();
    let rules = match form.optional("rules") {
        Some(name) => form.accept("rules", rules::named(store, &name).await.map(|version| version.text))?,
        None => None,
    };

    // The fields that do not fit the method are hidden, and whatever they hold must not get in the way.
    let is_given = |form: &FormState, field, fits: bool| fits && !form.text(field).is_empty();
    let samples = is_given(form, "samples", method.votes()).then(|| form.whole("samples", SAMPLES));
    let most = samples.unwrap_or(relations::settings_for(config).samples);
    let choices = RelationsOptions {
        method,
        samples,
        threshold: is_given(form, "threshold", method.votes()).then(|| form.whole("threshold", 1..=most)),
        max_questions: is_given(form, "questions", method == Method::Symbolic)
            .then(|| form.whole("questions", 0..=MAX_QUESTIONS)),
        retrieval: match form.text("retrieval") {
            "words" => Some(LEXICAL.to_owned()),
            "meaning" if tacit_llm::HAS_EMBEDDED_MODELS => Some(MINI_LM.to_owned()),
            _ => None,
        },
        rules,
        ..RelationsOptions::default()
    };

    relations::give_genre(&mut plan.contexts, Some(&form.limited("genre", 100)));
    let narrator = form.limited("narrator", 100);
    relations::give_narrator(&mut plan.contexts, Some(&narrator));
    form.accept("narrator", plan.contexts.iter().try_for_each(relations::check_narrator))?;
    plan.prompts = relations::prompts(None)?;
    if let RunName::After(source) = &plan.name {
        plan.name = relations::named_after(source, method);
    }
    if form.is_valid() { form.accept("method", PipelineTask::relations(choices, config)) } else { Ok(None) }
}
