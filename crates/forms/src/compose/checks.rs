//! Attention checks. One that an honest participant cannot pass is refused here, before anyone fails it.

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_items::triplet;
use tacit_items::triplet::{Object, Triplet};
use tacit_items::verbaliser::in_words;

use super::{ContextMaterial, ItemSource};
use crate::definition::{AttentionCheck, Definition, SourceKind};
use crate::form::template::Template;
use crate::form::{ATTENTION, FormKey, ON_CHECKS, QuestionSubject, Stimulus};

const OUTSIDERS: [&str; 5] =
    ["Sherlock Holmes", "Robinson Crusoe", "Don Quixote", "Mary Poppins", "Cleopatra"];
/// None of these holds between two people by default, as "is a stranger to" would.
const TIES: [&str; 3] = ["is a cousin of", "is a neighbour of", "is an employer of"];

#[derive(Debug, Serialize)]
pub struct CheckReview {
    /// `SOURCE/CONTEXT`.
    pub context: String,
    pub text: String,
    pub statement: String,
    #[serde(skip)]
    pub stimulus: Stimulus,
    pub answer: String,
    /// Written by the organiser, and not taken from the source.
    pub supplied: bool,
    /// By a rule, so that no careful reader fails it.
    pub made_by_tacit: bool,
}

/// A check as an organiser typed it into a box, in the form that a study's file gives it.
pub fn typed_check(kind: SourceKind, typed: &str) -> Result<String> {
    if kind != SourceKind::Iie {
        return Ok(typed.to_owned());
    }
    let bracketed = if typed.starts_with('(') { typed.to_owned() } else { format!("({typed})") };
    Ok(bracketed.parse::<Triplet>().map_err(|error| Error::invalid(format!("{error}.")))?.to_string())
}

/// A sentence that ties `person` to someone of whom `text` says nothing.
pub(super) fn about_an_outsider(person: &str, text: &str, lot: &mut Seeded) -> Option<String> {
    let text = text.to_lowercase();
    let is_absent =
        |name: &&str| name.rsplit(' ').take(1).all(|surname| !text.contains(&surname.to_lowercase()));
    let absent: Vec<&str> = OUTSIDERS.into_iter().filter(is_absent).collect();
    Some(format!("{person} {} {}", TIES[lot.below(TIES.len())], absent.get(lot.below(absent.len()))?))
}

/// Whether some grid of the context's items takes checks.
pub(super) fn are_asked_of(template: &Template, material: &ContextMaterial) -> bool {
    let sections = template.sections.iter().filter(|it| it.blocks.iter().any(|block| block.get_ref().checks));
    sections.filter_map(|it| material.lists.get(it.items.as_deref()?)).any(|items| !items.is_empty())
}

/// The organiser's checks for a context, after the source's unless one of theirs has the same answer.
pub(super) fn in_force(definition: &Definition, material: &ContextMaterial) -> Vec<AttentionCheck> {
    let supplied = definition.checks.iter().filter(|check| check.context == material.id);
    let stays = |made: &&AttentionCheck| supplied.clone().all(|check| check.answer != made.answer);
    material.made_check.iter().filter(stays).chain(supplied.clone()).cloned().collect()
}

pub(super) fn review(
    definition: &Definition,
    source: &ItemSource,
    material: &ContextMaterial,
) -> Result<Vec<CheckReview>> {
    let read = |check: AttentionCheck| {
        let stimulus = stimulus(source.provenance.kind, &check.statement)
            .map_err(|error| Error::invalid(format!("the check for {}: {error}", material.id)))?;
        let supplied = definition.checks.contains(&check);
        Ok(CheckReview {
            supplied,
            made_by_tacit: !supplied && !material.is_check_brought,
            context: check.context,
            text: material.context.text.clone(),
            statement: stimulus.to_string(),
            stimulus,
            answer: check.answer,
        })
    };
    in_force(definition, material).into_iter().map(read).collect()
}

/// Models write `isNeighbourOf` or `is_neighbour_of`; people read "is neighbour of". It also keeps an
/// organiser's check from standing out by its spelling.
pub(super) fn shown(triplet: &Triplet) -> Stimulus {
    let mut triplet = triplet.clone();
    let mut level = Some(&mut triplet);
    while let Some(Triplet { relation, object, .. }) = level {
        *relation = in_words(relation);
        level = if let Object::Nested(inner) = object { Some(inner) } else { None };
    }
    Stimulus::Triplet(triplet)
}

/// A check must look like the rows around it.
fn stimulus(kind: SourceKind, statement: &str) -> Result<Stimulus> {
    match (kind, statement.trim().trim_end_matches('.')) {
        (SourceKind::Iie, _) => Ok(shown(&statement.parse().map_err(Error::invalid)?)),
        (_, "") => Err(Error::invalid("its `statement` is empty.")),
        (_, sentence) => Ok(Stimulus::Text(sentence.to_owned())),
    }
}

/// A grid that is to take a context's checks.
pub(super) struct Grid<'a> {
    pub measure: &'a str,
    pub codes: &'a [String],
    pub rows: &'a [(Stimulus, QuestionSubject)],
    /// Its context's place in the form.
    pub context: usize,
}

/// The checks of the context `id` as rows for `grid`. `key` has the form's earlier questions.
pub(super) fn rows(
    id: &str,
    checks: &[CheckReview],
    grid: &Grid<'_>,
    key: &FormKey,
) -> Result<Vec<(Stimulus, QuestionSubject)>> {
    if checks.is_empty() {
        return Err(Error::invalid(format!(
            "{id} has no attention check. Add a [[check]] with context = \"{id}\", a plainly false `statement` and \
             its `answer`, or put the context in `drop`."
        )));
    }

    let mut rows: Vec<(Stimulus, QuestionSubject)> = Vec::new();
    for check in checks {
        let mut subject = QuestionSubject {
            measure: ATTENTION.to_owned(),
            item: format!("{id}/check-{}", fingerprint(check)),
            context: Some(grid.context),
            text: check.stimulus.to_string(),
            ..QuestionSubject::default()
        };

        // In a later grid that asks something else, a check has no right answer and is only one more row.
        let is_scored = || key.subjects.values().any(|earlier| earlier.item == subject.item);
        if !grid.codes.contains(&check.answer) && is_scored() {
            subject.measure = format!("{}{ON_CHECKS}", grid.measure);
        } else {
            refuse_unfair(
                id,
                check,
                grid.rows.iter().chain(&rows).map(|(stimulus, _)| stimulus),
                grid.codes,
            )?;
            subject.expected = Some(check.answer.clone());
        }
        rows.push((check.stimulus.clone(), subject));
    }
    Ok(rows)
}

fn refuse_unfair<'a>(
    context: &str,
    check: &CheckReview,
    mut other_rows: impl Iterator<Item = &'a Stimulus>,
    codes: &[String],
) -> Result<()> {
    let CheckReview { stimulus, answer, .. } = check;
    let is_same = |row: &Stimulus| match (row, stimulus) {
        (Stimulus::Triplet(row), Stimulus::Triplet(check)) => row.same_as(check),
        _ => triplet::folded(&row.to_string()) == triplet::folded(&stimulus.to_string()),
    };
    let fault = if !codes.contains(answer) {
        format!("expects `{answer}`, which participants cannot choose. Use one of: {}.", codes.join(", "))
    } else if other_rows.any(is_same) {
        "is also another row of its grid. Replace it with a check of your own.".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("the attention check {stimulus} for {context} {fault}")))
}

/// An edited check is another item, so its id follows its content.
fn fingerprint(check: &CheckReview) -> String {
    tacit_base::digest::sha256_hex(&format!("{} {}", check.stimulus, check.answer)).chars().take(6).collect()
}
