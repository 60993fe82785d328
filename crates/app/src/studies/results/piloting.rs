//! A study's answers so far, as the pilot of a larger one.

mod sample;

use std::borrow::Cow;

use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::listed;
use tacit_forms::observations::Observations;
use tacit_forms::plan::{AnalysisPlan, Consensus};
use tacit_report::analysis;
use tacit_report::analysis::Assessment;
use tacit_report::sizing::{Goal, ParticipantEffort, Pilot, PilotModel};
use tacit_stats::{Ratings, mean, median, share};
use tacit_store::Store;
use tacit_store::studies::Study;

pub use self::sample::sample_basis;
use super::observing;
use crate::studies::design::drafting;

/// Which of a study's answers to plan from. What is not named is the first that there is.
#[derive(Clone, Debug, Default)]
pub struct PilotSelection {
    /// With none, all cohorts of people.
    pub cohorts: Vec<String>,
    pub measure: Option<String>,
    pub models: Vec<String>,
}

pub async fn pilot(store: &Store, study: &Study, choice: &PilotSelection, goal: Goal) -> Result<Pilot> {
    let observations = observing::observe(store, study, &choice.cohorts).await?;
    let results =
        analysis::analyse(&observations, &AnalysisPlan { resamples: 0, ..drafting::plan(&study.draft)? });
    let assessments = of_measure(&results.assessments, choice.measure.as_deref())?;
    // Votes that went on only where people differed are no sample of a larger crowd's.
    let votes: Vec<_> = assessments.iter().map(|it| it.panel.first_votes()).collect();
    let sides = chosen_sides(&assessments, &votes, &choice.models, goal)?;
    let which = if results.has_stopped_votes() { Pilot::ON_FIRST_VOTES } else { "" };
    let first = sides[0];
    let second = sides.get(1).copied();
    let mut pilot =
        Pilot::new(&format!("{}, {}{which}", study.name, assessments[0].measure().name), first, second)?;
    (pilot.effort, pilot.notice) = (effort(&observations, &assessments), results.stamp());
    Ok(pilot)
}

/// One for each source, and at least one.
fn of_measure<'a>(assessments: &'a [Assessment], measure: Option<&str>) -> Result<Vec<&'a Assessment>> {
    let is_fit = |it: &&Assessment| {
        it.measure().consensus != Consensus::Polarity && it.models.iter().any(|model| model.compared > 0)
    };
    let mut fit: Vec<&Assessment> = assessments.iter().filter(is_fit).collect();
    let mut known: Vec<&str> = fit.iter().map(|it| it.measure().name.as_str()).collect();
    known.dedup();

    let Some(&first) = known.first() else {
        return Err(Error::invalid(
            "no answers that count can be set against a model's yet. Choose a cohort that has some, or plan from \
             assumptions.",
        ));
    };

    let measure = measure.unwrap_or(first);
    fit.retain(|it| it.measure().name == measure);
    if fit.is_empty() {
        let nearest = names::nearest(measure, known);
        return Err(Error::invalid(format!("`{measure}` is no measure that a plurality decides.{nearest}")));
    }
    Ok(fit)
}

/// As many as the goal is about.
fn chosen_sides<'a>(
    assessments: &[&'a Assessment],
    votes: &'a [Cow<'a, Ratings>],
    names: &[String],
    goal: Goal,
) -> Result<Vec<PilotModel<'a>>> {
    let mut others = Vec::new();
    for (&Assessment { panel, .. }, ratings) in assessments.iter().zip(votes) {
        others.extend(panel.items.models.iter().map(|model| PilotModel {
            model: &model.name,
            labels: &model.labels,
            ratings,
            clusters: &panel.items.clusters,
        }));
    }

    let known: Vec<&str> = others.iter().map(|side| side.model).collect();
    let mut sides = Vec::new();
    for name in names {
        let place = others.iter().position(|side| side.model == name.as_str()).ok_or_else(|| {
            let nearest = names::nearest(name, others.iter().map(|side| side.model));
            Error::invalid(format!("`{name}` is not among the study's models, or is named twice.{nearest}"))
        })?;
        sides.push(others.remove(place));
    }
    sides.extend(others);

    if sides.len() < goal.models() {
        return Err(Error::invalid(format!(
            "telling two models apart takes a pilot of both, and this has only {}. Work from assumptions.",
            listed(known)
        )));
    }
    sides.truncate(goal.models());
    Ok(sides)
}

fn effort(observations: &Observations, assessments: &[&Assessment]) -> ParticipantEffort {
    let totals = assessments.iter().flat_map(|it| it.panel.ratings.rater_totals());
    let finished = || observations.raters.iter().filter(|rater| rater.standing.has_finished());
    let included = || finished().filter(|rater| rater.standing.is_included());
    ParticipantEffort {
        items: mean(totals.filter(|&votes| votes > 0).map(|votes| votes as f64)).ok(),
        minutes: median(included().filter_map(|rater| Some(rater.seconds? / 60.0))).ok(),
        excluded: share(finished().count() - included().count(), finished().count()).ok(),
    }
}
