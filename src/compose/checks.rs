//! Attention checks. One that an honest participant cannot pass is refused here, before anyone fails it.

use super::{AttentionCheck, CheckReview, Material};
use crate::error::{Error, Result};
use crate::form::template::Template;
use crate::form::{ATTENTION, Stimulus, Subject};

pub(super) fn are_asked(template: &Template) -> bool {
    template.sections.iter().flat_map(|section| &section.blocks).any(|block| block.get_ref().checks)
}

pub(super) fn review(material: &Material) -> impl Iterator<Item = CheckReview> {
    material.checks.iter().map(|check| CheckReview {
        context: material.id.clone(),
        text: material.context.text.clone(),
        triplet: check.stimulus.to_string(),
        answer: check.answer.clone(),
        supplied: check.supplied,
    })
}

/// The context's checks as rows for a grid that already has `real_rows` and is answered with `codes`.
pub(super) fn rows(
    material: &Material,
    context: Option<usize>,
    real_rows: &[(Stimulus, Subject)],
    codes: &[String],
) -> Result<Vec<(Stimulus, Subject)>> {
    let id = &material.id;
    if material.checks.is_empty() {
        return Err(Error::Invalid(format!(
            "{id} has no attention check. Add a [[check]] with context = \"{id}\", a plainly false `triplet` and \
             its `answer`, or put the context in `drop`."
        )));
    }
    let mut rows: Vec<(Stimulus, Subject)> = Vec::new();
    for check in &material.checks {
        refuse_unfair(id, check, real_rows.iter().chain(&rows).map(|(stimulus, _)| stimulus), codes)?;
        let subject = Subject {
            measure: ATTENTION.to_owned(),
            item: format!("{id}/check-{}", fingerprint(check)),
            context,
            statements: Vec::new(),
            text: check.stimulus.to_string(),
            expected: Some(check.answer.clone()),
        };
        rows.push((check.stimulus.clone(), subject));
    }
    Ok(rows)
}

fn refuse_unfair<'a>(
    context: &str,
    check: &AttentionCheck,
    mut other_rows: impl Iterator<Item = &'a Stimulus>,
    codes: &[String],
) -> Result<()> {
    let AttentionCheck { stimulus, answer, .. } = check;
    let is_same = |row: &Stimulus| match (row, stimulus) {
        (Stimulus::Triplet(row), Stimulus::Triplet(check)) => row.same_as(check),
        _ => row == stimulus,
    };
    let fault = if !codes.contains(answer) {
        format!("expects `{answer}`, which participants cannot choose. Use one of: {}.", codes.join(", "))
    } else if other_rows.any(is_same) {
        "is also another row of its grid. Replace it with a check of your own.".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("the attention check {stimulus} for {context} {fault}")))
}

/// An edited check is another item, so its id follows its content.
fn fingerprint(check: &AttentionCheck) -> String {
    crate::digest::of(&format!("{} {}", check.stimulus, check.answer)).chars().take(6).collect()
}
