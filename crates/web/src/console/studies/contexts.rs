//! A study's contexts, with their addresses and what the organiser has decided about them.

use serde::Serialize;
use tacit_app::studies::design::{drafting, sources};
use tacit_base::error::Result;
use tacit_forms::compose;
use tacit_forms::compose::ContextReview;
use tacit_forms::definition::{Definition, Draft};
use tacit_store::Store;

#[derive(Serialize)]
pub struct ReviewedContext {
    pub place: ContextAddress,
    #[serde(flatten)]
    pub about: ContextReview,
    pub kept: bool,
    entries_kept: usize,
    pub needs_check: bool,
}

#[derive(Clone, Serialize)]
pub struct ContextAddress {
    pub id: String,
    /// Below the study's address.
    pub path: String,
}

pub async fn all(store: &Store, draft: &Draft) -> Result<Vec<ReviewedContext>> {
    let definition = &draft.definition;
    let template = drafting::template(draft)?;
    let mut contexts = Vec::new();
    for source in sources::load(store, draft).await? {
        for (number, about) in (1..).zip(compose::review(definition, &template, &source)?) {
            contexts.push(ReviewedContext::new(
                definition,
                format!("/items/{}/{number}", source.name()),
                about,
            ));
        }
    }
    Ok(contexts)
}

/// The codes and labels of the answers that a check can expect; none if the form has no checks.
pub fn check_answers(draft: &Draft) -> Result<Vec<(String, String)>> {
    let template = drafting::template(draft)?;
    let mut blocks =
        template.sections.iter().flat_map(|section| &section.blocks).map(|block| block.get_ref());
    let scale =
        blocks.find(|block| block.checks).and_then(|block| template.scales.get(block.scale.as_ref()?));
    let choices = scale.into_iter().flat_map(|scale| scale.get_ref());
    Ok(choices.map(|choice| (choice.code.clone(), choice.label.clone())).collect())
}

impl ReviewedContext {
    fn new(definition: &Definition, path: String, about: ContextReview) -> Self {
        let kept = !definition.drop.contains(&about.id);
        Self {
            place: ContextAddress { id: about.id.clone(), path },
            kept,
            entries_kept: about.entries.iter().filter(|entry| !definition.drop.contains(&entry.id)).count(),
            needs_check: about.takes_checks && kept && !about.failed && about.checks.is_empty(),
            about,
        }
    }

    /// The id and the checkbox of the context, and of each of its entries.
    pub fn boxes(&self) -> impl Iterator<Item = (&String, String)> {
        let entries = self.about.entries.iter().map(|entry| (&entry.id, format!("keep-{}", entry.number)));
        entries.chain([(&self.place.id, "keep".to_owned())])
    }
}
