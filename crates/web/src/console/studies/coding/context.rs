//! The page on which one context is coded.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::studies::results::coding;
use tacit_app::studies::results::coding::CodingData;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_forms::codes::{CodeChange, CodeEditor, CodeValue, CodingPassage, Coverage};

use super::view::was_field;
use super::{HOME, material, view};
use crate::console::form::FormState;
use crate::console::request::StudyRequest;

pub async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, &material(&request).await?, &FormState::default()).await
}

/// Every button saves the page; some then merge, split or move on.
pub async fn save(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let mut material = material(&request).await?;
    let passage = material.passage(request.number("context")?)?.clone();
    let sent = PostedAction::read(&form, &passage, &material);
    let number = passage.number();

    let change = |editor: &mut CodeEditor| sent.apply(editor, &mut form);
    let action = |done: &Vec<String>| {
        (!done.is_empty()).then(|| format!("coded context {number}: {}", done.join(", ")))
    };
    let saved = coding::edit(
        request.store(),
        request.actor(),
        &material,
        std::slice::from_ref(&passage),
        change,
        action,
    )
    .await;
    material.reload_codes(request.store()).await?;
    let Some(done) = form.accept("", saved)? else { return show(&request, &material, &form).await };

    let onward = match form.text("do") {
        "next" => material.progress().next_open(number).map_or(HOME.to_owned(), path),
        // Back to where the analyst was working.
        "merge" | "split" => {
            format!("{}#tick-{}", path(number), sent.ticked.first().map_or("", String::as_str))
        }
        _ => path(number),
    };
    if done.is_empty() {
        return request.flash(&format!("Nothing changed in context {number}."), &onward).await;
    }
    request.flash(&format!("Context {number}: {}.", done.join(", ")), &onward).await
}

/// What a posted page asks for.
struct PostedAction {
    changes: Vec<CodeChange>,
    /// The entries whose boxes were ticked.
    ticked: Vec<String>,
}

impl PostedAction {
    /// By slot, since another analyst may have regrouped the entries since the page was shown.
    fn read(form: &FormState, passage: &CodingPassage, material: &CodingData) -> Self {
        let slots = passage.tasks(&material.codes).into_iter().flat_map(|task| task.slots);
        let ids: Vec<String> = slots.map(|slot| slot.key).collect();
        let changes = ids.iter().map(|id| CodeChange {
            id: id.clone(),
            was: form.text(&was_field(id)).to_owned(),
            now: form.text(id).to_owned(),
            confirm: form.is_ticked("confirm"),
        });
        let changes = changes.collect();
        Self { changes, ticked: ids.into_iter().filter(|id| form.is_ticked(&format!("tick-{id}"))).collect() }
    }

    /// Gives a phrase for each thing that was done.
    fn apply(&self, editor: &mut CodeEditor, form: &mut FormState) -> Result<Vec<String>> {
        let mut saved = editor.apply(&self.changes).map_err(|faults| {
            faults.iter().for_each(|fault| form.refuse(&self.changes[fault.change].id, &fault.message));
            Error::invalid("nothing was saved yet. Your choices are still below: check them, and save again.")
        })?;
        for (field, value) in
            [("rest-sound", CodeValue::Hallucinated(false)), ("rest-unmatched", CodeValue::NoMatch)]
        {
            saved += if form.is_ticked(field) { editor.fill(value) } else { 0 };
        }

        let regrouped = match form.text("do") {
            "merge" => match editor.merge(&self.ticked) {
                0 => {
                    return Err(Error::invalid(
                        "to merge, tick two or more separate additions to one source.",
                    ));
                }
                count => Some(format!("{} merged", counted(count, "addition"))),
            },
            "split" => match editor.split(&self.ticked) {
                0 => return Err(Error::invalid("to split, tick what should leave a merged group.")),
                count => Some(format!("{} split off", counted(count, "addition"))),
            },
            _ => None,
        };

        Ok((saved > 0)
            .then(|| format!("{} saved", counted(saved, "code")))
            .into_iter()
            .chain(regrouped)
            .collect())
    }
}

async fn show(request: &StudyRequest, material: &CodingData, sent: &FormState) -> Result<HttpResponse> {
    let passage = material.passage(request.number("context")?)?;
    let number = passage.number();
    let numbers = || material.passages.iter().map(CodingPassage::number);
    let tasks = passage.tasks(&material.codes);
    let is_left = |value| tasks.iter().any(|task| task.value().is_none() && task.options.contains(&value));
    let sources: Vec<_> =
        passage.worksheets(&material.codes).iter().map(|sheet| view::source(sheet, sent)).collect();
    let view = json!({
        "number": number,
        "text": passage.text,
        "previous": numbers().rfind(|&other| other < number),
        "next": numbers().find(|&other| other > number),
        "simulated": material.simulated,
        "coverage": Coverage::from_tasks(&tasks),
        "hallucinations_left": is_left(CodeValue::Hallucinated(false)),
        "matches_left": is_left(CodeValue::NoMatch),
        "sources": sources,
    });
    request.form_page("coding/context", view, sent).await
}

fn path(number: usize) -> String {
    format!("{HOME}/context/{number}")
}
