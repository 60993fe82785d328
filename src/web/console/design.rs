//! What a study is made of: its runs, the size of its forms, its form template and its analysis plan.

use actix_web::HttpResponse;
use serde_json::json;

use super::form::Form;
use super::readiness::Readiness;
use super::studies;
use super::table::Table;
use super::upload::File;
use super::visit::{StudyVisit, download};
use crate::accounts::{Rank, Role};
use crate::definition::{BUILT_IN, Definition, Draft, MAX_CONTEXTS_PER_FORM};
use crate::error::{Error, Result};
use crate::study::drafting;
use crate::{assets, tabular};

const MAX_FILE_MEBIBYTES: usize = 1;

/// A file that comes built in, and that a study may replace.
#[derive(Clone, Copy)]
enum Part {
    Template,
    Plan,
}

pub fn routes(table: &mut Table) {
    table
        .open_to(Role::Organiser)
        .get("/design", page)
        .post("/design", save)
        .get("/design/{part}", current)
        .upload("/design/{part}", MAX_FILE_MEBIBYTES, replace)
        .post("/design/{part}/reset", reset);
}

async fn page(visit: StudyVisit) -> Result<HttpResponse> {
    show(&visit, &stored(&visit)).await
}

fn stored(visit: &StudyVisit) -> Form {
    let Definition { contexts_per_form, seed, runs, .. } = &visit.study().draft.definition;
    studies::tick_runs(Form::default().with("contexts_per_form", contexts_per_form).with("seed", seed), runs)
}

async fn save(visit: StudyVisit, mut form: Form) -> Result<HttpResponse> {
    let runs =
        if chooses_runs(&visit) { Some(studies::ticked_runs(visit.store(), &mut form).await?) } else { None };
    let contexts_per_form = form.whole("contexts_per_form", 1..=MAX_CONTEXTS_PER_FORM);
    // TOML has no larger numbers.
    let seed = form.whole("seed", 0..=i64::MAX.unsigned_abs());
    let saved = visit.edit_draft(&mut form, "", |Draft { definition, .. }| {
        (definition.contexts_per_form, definition.seed) = (contexts_per_form, seed);
        runs.into_iter().for_each(|runs| set_runs(definition, runs));
        Ok(())
    });
    if saved.await? {
        return visit.done("changed the design", "The design is saved.", "/design").await;
    }
    show(&visit, &form).await
}

/// Guests see no runs but those of their studies.
fn chooses_runs(visit: &StudyVisit) -> bool {
    visit.who.account.rank >= Rank::Researcher
}

/// Runs that stay keep their order, and what was decided about a run goes with it.
fn set_runs(definition: &mut Definition, mut runs: Vec<String>) {
    runs.sort_by_key(|run| definition.runs.iter().position(|old| old == run).unwrap_or(usize::MAX));
    let stays = |id: &str| id.split_once('/').is_some_and(|(run, _)| runs.iter().any(|kept| kept == run));
    definition.drop.retain(|id| stays(id));
    definition.checks.retain(|check| stays(&check.context));
    definition.runs = runs;
}

async fn current(visit: StudyVisit) -> Result<HttpResponse> {
    let Draft { definition, template, plan } = &visit.study().draft;
    let (name, own, built_in, usual_name) = match Part::of(&visit)? {
        Part::Template => (&definition.form, template, assets::FORMS, "form.toml"),
        Part::Plan => (&definition.analysis, plan, assets::ANALYSIS, "plan.toml"),
    };
    Ok(match own {
        Some(text) => download(name, text.clone()),
        None => download(usual_name, built_in.text(&format!("{BUILT_IN}.toml"))?),
    })
}

async fn replace(visit: StudyVisit, _: Form, file: Option<File>) -> Result<HttpResponse> {
    let (part, mut form) = (Part::of(&visit)?, stored(&visit));
    let saved = visit.edit_draft(&mut form, visit.part("part"), |draft| {
        let File { name, bytes } = file.ok_or_else(|| Error::invalid("choose a file first."))?;
        let text = tabular::decode(&name, &bytes)?.value.into_owned();
        part.set(draft, if name == BUILT_IN { format!("{name}.toml") } else { name }, Some(text))
    });
    if saved.await? {
        let noun = part.noun();
        return visit
            .done(&format!("uploaded a new {noun}"), &format!("The study now has your {noun}."), "/design")
            .await;
    }
    show(&visit, &form).await
}

async fn reset(visit: StudyVisit, _: Form) -> Result<HttpResponse> {
    let part = Part::of(&visit)?;
    drafting::edit(visit.store(), &visit.study().name, |draft| part.set(draft, BUILT_IN.to_owned(), None))
        .await?;
    let noun = part.noun();
    visit
        .done(&format!("reset the {noun}"), &format!("The study has the built-in {noun} again."), "/design")
        .await
}

async fn show(visit: &StudyVisit, form: &Form) -> Result<HttpResponse> {
    let Draft { definition, template, plan } = &visit.study().draft;
    let runs = if chooses_runs(visit) { studies::finished_runs(visit.store()).await? } else { Vec::new() };
    let view = json!({
        "runs": runs,
        "template": template.as_ref().map(|_| &definition.form),
        "plan": plan.as_ref().map(|_| &definition.analysis),
        "readiness": Readiness::of(visit).await?,
    });
    visit.form_page("study/design", view, form).await
}

impl Part {
    fn of(visit: &StudyVisit) -> Result<Self> {
        match visit.part("part") {
            "template" => Ok(Self::Template),
            "plan" => Ok(Self::Plan),
            _ => Err(Error::NotFound("a study has no such file.".to_owned())),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Template => "form template",
            Self::Plan => "analysis plan",
        }
    }

    /// Fails if the text is faulty.
    fn set(self, draft: &mut Draft, name: String, text: Option<String>) -> Result<()> {
        match self {
            Self::Template => {
                (draft.definition.form, draft.template) = (name, text);
                let sections = drafting::template(draft)?.sections;
                draft.definition.instructions.retain(|id, _| sections.iter().any(|it| it.id.get_ref() == id));
                Ok(())
            }
            Self::Plan => {
                (draft.definition.analysis, draft.plan) = (name, text);
                drafting::plan(draft).map(drop)
            }
        }
    }
}
