//! From sources and a template to forms and their keys.
//!
//! Each kind of [`ItemSource`] has a module that turns it into [`ContextMaterial`]. The rest knows only named lists
//! of items with named fields. A user's table has no contexts to go through, and [`table`] deals out its rows.

mod builder;
mod checks;
mod iie;
pub mod relations;
mod review;
mod rules;
mod shares;
mod source;
mod table;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use checks::{CheckReview, typed_check};
pub use review::ContextReview;
use serde::Serialize;
pub use source::{ItemSource, SourceContent};
pub use table::{
    Criterion, Draw, DrawnRow, MAX_ASKED_ROWS, PairSides, draw, has_images, identities, rows_per_form,
    text_lengths, used_columns,
};
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_items::extraction::{Context, StatementId};

use self::review::ReviewStatement;
use crate::definition::{AttentionCheck, Definition};
use crate::form::template::Template;
use crate::form::{Form, FormKey, FormPresentation, Stimulus};

/// The answer to a statement that the model gave up, and to a fabricated one.
const WRONG: &str = "wrong";
/// The one field of an item that is a sentence.
const SENTENCE: &str = "statement";

/// `F` is what is kept of each form.
pub struct Composition<F = ComposedForm> {
    /// Markdown: all that participants agree to.
    pub consent: String,
    pub forms: Vec<F>,
    /// Every attention check, for the organiser to review.
    pub checks: Vec<CheckReview>,
    pub warnings: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct ComposedForm {
    /// Such as `pilot-2`. It stays the same from one version of a study to the next.
    pub name: String,
    pub form: Form,
    pub key: FormKey,
}

/// The size of a form without its extras.
#[derive(Clone, Debug, Serialize)]
pub struct FormOutline {
    pub name: String,
    pub contexts: usize,
    pub questions: usize,
    pub minutes: u32,
}

/// Makes a context's material when it is needed. That of a large run would not fit in memory all at once.
type MakeMaterial<'a> = Box<dyn Fn() -> ContextMaterial + 'a>;

/// What one source offers to ask about one context.
#[derive(Clone)]
struct ContextMaterial {
    /// `SOURCE/CONTEXT`.
    id: String,
    context: Context,
    /// Why the source has nothing for it.
    failure: Option<String>,
    /// What the organiser can leave out.
    entries: Vec<ReviewStatement>,
    /// A template's `items` names one of these lists. They hold nothing that was left out.
    lists: BTreeMap<&'static str, Vec<SourceItem>>,
    /// The attention check that comes with it.
    made_check: Option<AttentionCheck>,
    /// Whether the source brought that check. Otherwise Tacit made it up.
    is_check_brought: bool,
}

#[derive(Clone, Default)]
struct SourceItem {
    id: String,
    statements: Vec<StatementId>,
    text: String,
    fields: BTreeMap<&'static str, Stimulus>,
    /// The model's answer, by measure.
    answers: BTreeMap<&'static str, &'static str>,
    /// For the export and the analysis.
    tags: BTreeMap<String, String>,
}

/// `sources` are those that the definition names. The same input always gives the same forms.
/// Each goes through `keep` as soon as it is made, so a caller need not hold them all.
pub fn compose<F>(
    definition: &Definition,
    template: &Template,
    sources: &[ItemSource],
    mut keep: impl FnMut(ComposedForm) -> Result<F>,
) -> Result<Composition<F>> {
    check_names(definition, template)?;
    if sources.iter().any(|source| !matches!(source.content, SourceContent::Iie(_))) {
        iie::refuse_own_settings(definition)?;
    }
    let presentation = presentation(definition, template, sources);
    if let [source @ ItemSource { content: SourceContent::Table(rows), .. }] = sources {
        return table::compose(definition, template, (source, rows), &presentation, keep);
    }

    let (mut checks, mut warnings) = (Vec::new(), Vec::new());
    let (mut context_ids, mut item_ids) = (BTreeSet::new(), BTreeSet::new());
    let mut asked_by_source = Vec::new();
    for source in sources {
        let mut asked = Vec::new();
        for make in materials(source, definition, &mut warnings)? {
            let material = make();
            if is_asked(definition, &material, &mut warnings) {
                if checks::are_asked_of(template, &material) {
                    checks.extend(checks::review(definition, source, &material)?);
                }
                asked.push(make);
            }
            context_ids.insert(material.id);
            item_ids.extend(material.entries.into_iter().map(|entry| entry.id));
        }
        asked_by_source.push(asked);
    }
    check_references(definition, context_ids, item_ids)?;

    let mut forms = Vec::new();
    for (source, asked) in sources.iter().zip(asked_by_source) {
        let build = |share: &[usize]| {
            let materials: Vec<ContextMaterial> = share.iter().map(|&place| asked[place]()).collect();
            builder::build(definition, template, presentation.clone(), source, &materials)
        };
        let name = Some(source.name()).filter(|name| !name.is_empty()).unwrap_or("form");
        let mut too_long = Vec::new();
        for (number, share) in (1..).zip(shares::deal(definition, source, asked.len(), &build)?) {
            let (form, key) = build(&share)?;
            if shares::is_too_long(definition, &form) {
                too_long.extend(share.iter().map(|&place| asked[place]().id));
            }
            forms.push(keep(ComposedForm { name: format!("{name}-{number}"), form, key })?);
        }
        warnings.extend(shares::length_warning(definition, too_long));
    }
    Ok(Composition { consent: definition.consent.clone(), forms, checks, warnings })
}

/// Every context of `source`, dropped or not. Unlike composing, this does not fail on a bad check.
pub fn review(
    definition: &Definition,
    template: &Template,
    source: &ItemSource,
) -> Result<Vec<ContextReview>> {
    if let SourceContent::Table(rows) = &source.content {
        return table::review(definition, template, rows);
    }
    let materials = materials(source, definition, &mut Vec::new())?.into_iter().map(|make| make());
    let reviews = materials.map(|material| ContextReview {
        takes_checks: checks::are_asked_of(template, &material),
        checks: checks::in_force(definition, &material),
        id: material.id,
        text: material.context.text,
        failed: material.failure.is_some(),
        entries: material.entries,
        made_check: material.made_check,
        ..ContextReview::default()
    });
    Ok(reviews.collect())
}

pub fn context_id(source: &str, context: &str) -> String {
    format!("{source}/{context}")
}

impl ComposedForm {
    pub fn outline(&self) -> FormOutline {
        let for_everyone = self.form.pages.iter().filter(|page| self.form.is_for_everyone(page));
        FormOutline {
            name: self.name.clone(),
            contexts: self.key.contexts.len(),
            questions: for_everyone.flat_map(|page| &page.blocks).map(|block| block.questions.len()).sum(),
            minutes: self.form.estimated_minutes(&[]),
        }
    }
}

impl SourceItem {
    /// A sentence to be judged, with the source's answer to one measure.
    fn sentence(id: &str, text: &str, (measure, answer): (&'static str, &'static str)) -> Self {
        Self {
            id: id.to_owned(),
            text: text.to_owned(),
            fields: BTreeMap::from([(SENTENCE, Stimulus::Text(text.to_owned()))]),
            answers: BTreeMap::from([(measure, answer)]),
            ..Self::default()
        }
    }
}

/// Of every context, dropped or not.
fn materials<'a>(
    source: &'a ItemSource,
    definition: &'a Definition,
    warnings: &mut Vec<String>,
) -> Result<Vec<MakeMaterial<'a>>> {
    let made = match &source.content {
        SourceContent::Iie(extractions) => {
            return iie::materials(definition, &source.provenance, extractions);
        }
        SourceContent::Relations(graphs, rules) => {
            relations::materials(definition, source.name(), (graphs, rules), warnings)
        }
        SourceContent::Rules(rules) => rules::materials(definition, source.name(), rules)?,
        SourceContent::Table(_) | SourceContent::None => Vec::new(),
    };
    Ok(made.into_iter().map(|material| Box::new(move || material.clone()) as MakeMaterial).collect())
}

/// The first of each group, then the second of each, and so on. Groups take their turns in order.
fn in_turns<T, G: Ord + Copy>(values: Vec<T>, group_of: impl Fn(&T) -> G) -> Vec<T> {
    let mut turns: BTreeMap<G, usize> = BTreeMap::new();
    let placed = values.into_iter().map(|value| {
        let turn = turns.entry(group_of(&value)).and_modify(|turn| *turn += 1).or_default();
        ((*turn, group_of(&value)), value)
    });
    placed.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn is_asked(definition: &Definition, material: &ContextMaterial, warnings: &mut Vec<String>) -> bool {
    let id = &material.id;
    match &material.failure {
        _ if definition.drop.contains(id) => {}
        Some(failure) => {
            warnings.push(format!("{id} is left out, because the pipeline failed on it: {failure}"));
        }
        None if material.lists.values().all(Vec::is_empty) => {
            warnings.push(format!("{id} is left out, because it has no statement to ask about."));
        }
        None => return true,
    }
    false
}

fn presentation(definition: &Definition, template: &Template, sources: &[ItemSource]) -> FormPresentation {
    FormPresentation {
        title: definition.title.clone(),
        contact: definition.contact.clone(),
        language: template.language.get_ref().clone(),
        right_to_left: template.right_to_left,
        wording: template.wording.iter().map(|(key, text)| (key.get_ref().clone(), text.clone())).collect(),
        example: sources.iter().any(|source| source.provenance.example),
        approval: definition.approval.trim().to_owned(),
        counts_activity: definition.count_activity,
    }
}

/// A mistyped id would silently leave an item in, or a check out.
fn check_references(
    definition: &Definition,
    contexts: BTreeSet<String>,
    items: BTreeSet<String>,
) -> Result<()> {
    let example =
        |ids: &BTreeSet<String>| ids.first().map(|id| format!(", such as `{id}`")).unwrap_or_default();
    if let Some(id) = definition.drop.iter().find(|id| !contexts.contains(*id) && !items.contains(*id)) {
        return Err(Error::invalid(format!(
            "`drop` names `{id}`, which the study does not ask about. Remove it, or give an item's id{}.",
            example(&items)
        )));
    }

    match definition.checks.iter().find(|check| !contexts.contains(&check.context)) {
        Some(check) => Err(Error::invalid(format!(
            "a [[check]] names `{}`, which is not in the study. Give a context's id{}.",
            check.context,
            example(&contexts)
        ))),
        None => Ok(()),
    }
}

fn check_names(definition: &Definition, template: &Template) -> Result<()> {
    let ids = || template.sections.iter().map(|section| section.id.get_ref());
    if let Some(unknown) = definition.instructions.keys().find(|&id| !ids().any(|known| known == id)) {
        let nearest = names::nearest(unknown, ids());
        return Err(Error::invalid(format!(
            "[instructions] names `{unknown}`, which is no section of the form.{nearest}"
        )));
    }
    let offers = |extra| template.sections.iter().any(|section| section.extra == Some(extra));
    match definition.cohorts.iter().find(|cohort| !cohort.extras().into_iter().all(offers)) {
        Some(cohort) => Err(Error::invalid(format!(
            "cohort `{}` asks for practice or demographics, but the form has no section with that `extra`. \
             Copy one from a built-in form, as `tacit init` writes them.",
            cohort.name
        ))),
        None => Ok(()),
    }
}
