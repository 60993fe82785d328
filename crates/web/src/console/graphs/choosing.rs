//! The fields of a new run's form that only relations have.

use tacit_app::model_calls::embedding::{LEXICAL, MINI_LM};
use tacit_app::pipelines::relations::{Choices, MAX_QUESTIONS, SAMPLES};
use tacit_app::pipelines::{Name, Plan, Task, relations};
use tacit_app::workbench::rules::Version;
use tacit_base::error::Result;
use tacit_items::graph::Method;
use tacit_llm::Offer;
use tacit_store::Store;

use crate::console::form::Form;

/// The values and labels of a list, the built-in rules first.
pub async fn rule_bases(store: &Store) -> Result<Vec<[String; 2]>> {
    let stored = store.read().await?.rule_bases().await?.into_iter().map(|it| [it.name.clone(), it.name]);
    Ok([[String::new(), "Built-in".to_owned()]].into_iter().chain(stored).collect())
}

/// Makes `plan` one for relations. `None` if the form has faults, which are then noted in it.
pub async fn task(store: &Store, form: &mut Form, offer: &Offer, plan: &mut Plan) -> Result<Option<Task>> {
    let method = form.choice::<Method>("method");
    let method = form.accept("method", method)?.unwrap_or_default();
    let rules = match form.optional("rules") {
        Some(name) => form.accept("rules", Version::find(&mut store.read().await?, &name).await)?,
        None => None,
    };
    // The fields that do not fit the method are hidden, and whatever they hold must not get in the way.
    let is_given = |form: &Form, field, fits: bool| fits && !form.text(field).is_empty();
    let samples = is_given(form, "samples", method.votes()).then(|| form.whole("samples", SAMPLES));
    let most = samples.unwrap_or(relations::settings_for(offer).samples);
    let choices = Choices {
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
        rules: rules.map(|version| version.text),
        ..Choices::default()
    };
    relations::give_genre(&mut plan.contexts, Some(&form.limited("genre", 100)));
    plan.prompts = relations::prompts(None)?;
    if let Name::After(source) = &plan.name {
        plan.name = relations::named_after(source, method);
    }
    if form.is_sound() { form.accept("method", choices.task(offer)) } else { Ok(None) }
}
