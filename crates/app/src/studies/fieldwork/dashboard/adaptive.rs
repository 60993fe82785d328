//! How far an adaptive cohort has come. It is read from the tally, and from no sheet.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::grouped;
use tacit_forms::adaptive::{ItemKey, ItemTally};
use tacit_stats::Z_95;
use tacit_store::fieldwork::tallies::ContextGroup;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::{Db, Store};

use super::{CohortProgress, DoubtfulCheck, Dropout, is_doubtful, sampled};
use crate::studies::fieldwork::adaptive;
use crate::studies::fieldwork::tally_group::TallyGroup;
use crate::studies::versions::history::History;

/// A 95% interval is this many standard errors wide.
const STANDARD_ERRORS: f64 = 2.0 * Z_95;

#[derive(Debug, Serialize)]
pub struct AdaptiveProgress {
    pub items: usize,
    pub settled: usize,
    /// From included participants.
    pub judgments: usize,
    /// On the settled items, against giving each the cap.
    pub judgments_saved: usize,
    pub share_saved: Option<f64>,
    /// If the cohort weighs raters, the measures on which it can. Their consensus is the weighted one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighed_measures: Option<Vec<String>>,
    /// For each source that has an item with a consensus.
    pub headline: Vec<HeadlineAgreement>,
}

/// Model-human agreement on the plan's first measure.
#[derive(Debug, Serialize)]
pub struct HeadlineAgreement {
    pub source: String,
    pub mha: f64,
    /// Of its 95% interval, from the contexts alone. `None` with a single context, or while all contexts agree alike.
    pub interval_width: Option<f64>,
}

impl AdaptiveProgress {
    /// The figures as a page or a terminal gives them, each with its title.
    pub fn figures(&self) -> Vec<(String, String)> {
        let share = self.share_saved.map(|share| format!(" ({:.0}%)", 100.0 * share)).unwrap_or_default();
        let mut figures = vec![
            ("Items settled".to_owned(), format!("{} of {}", grouped(self.settled), grouped(self.items))),
            ("Judgments".to_owned(), grouped(self.judgments)),
            ("Judgments saved".to_owned(), format!("{}{share}", grouped(self.judgments_saved))),
        ];
        figures.extend(self.weighed_measures.as_ref().map(|measures| {
            let on = if measures.is_empty() {
                "no question: none asks for a class".to_owned()
            } else {
                measures.join(", ")
            };
            ("Raters weighed on".to_owned(), on)
        }));
        for HeadlineAgreement { source, mha, interval_width } in &self.headline {
            let of = if self.headline.len() > 1 { format!(", {source}") } else { String::new() };
            figures.push((format!("Agreement so far{of}"), format!("{:.0}%", 100.0 * mha)));
            figures.extend(interval_width.map(|width| {
                (format!("Interval width{of}"), format!("at least {:.1} points", 100.0 * width))
            }));
        }
        figures
    }
}

/// Fills in what the counts by published form cannot tell, if the cohort's forms are drawn.
pub(super) async fn add(
    progress: &mut CohortProgress,
    store: &Store,
    cohort: &StoredCohort,
    now: Timestamp,
) -> Result<()> {
    if !cohort.has_drawn_forms() {
        return Ok(());
    }
    adaptive::refresh(store, cohort, now).await?;

    let mut db = store.read().await?;
    let group = TallyGroup::load(&mut db, cohort).await?;
    let owner = group.id();
    let totals = db.tally_totals(owner).await?;
    if totals.items == 0 {
        return Ok(());
    }

    progress.forms.retain(|form| form.headcount.started > 0);
    let stopped = db.stopped_in_sections(owner, cohort.id).await?;
    progress.dropouts = stopped.into_iter().map(|(page, people)| Dropout { page, people }).collect();
    let checks = db.check_tallies(cohort.id).await?;
    progress.doubtful_checks = doubtful_checks(&mut db, &checks).await?;

    if cohort.is_sampled() && cohort.id == owner {
        progress.sample = Some(sampled::progress(&mut db, &group, &totals).await?);
    }
    let Some(settings) = cohort.settings.adaptive.filter(|_| !cohort.is_sampled()) else { return Ok(()) };
    let contexts = db.headline_contexts(cohort.id).await?;
    let weighed_measures = match cohort.settings.weighing() {
        Some(_) => Some(Vec::from_iter(History::load(&mut db, cohort.study).await?.weighed_measures()?)),
        None => None,
    };
    let at_cap = totals.settled * settings.max_votes as usize;
    let saved = at_cap.saturating_sub(totals.votes_on_settled);
    progress.adaptive = Some(AdaptiveProgress {
        items: totals.items,
        settled: totals.settled,
        judgments: totals.votes,
        judgments_saved: saved,
        share_saved: (at_cap > 0).then(|| saved as f64 / at_cap as f64),
        weighed_measures,
        headline: contexts.chunk_by(|a, b| a.source == b.source).map(headline).collect(),
    });
    Ok(())
}

/// The width is from the standard error of a ratio over clusters. The tally knows no raters, whom the report adds.
fn headline(alike: &[ContextGroup]) -> HeadlineAgreement {
    let sum = |value: &dyn Fn(f64, f64) -> f64| -> f64 {
        alike.iter().map(|it| f64::from(it.contexts) * value(it.compared.into(), it.agreed.into())).sum()
    };
    let compared = sum(&|compared, _| compared);
    let mha = sum(&|_, agreed| agreed) / compared;
    let error = sum(&|compared, agreed| (agreed - mha * compared).powi(2)).sqrt() / compared;
    let interval_width = (error > 1e-9).then_some((STANDARD_ERRORS * error).min(1.0));
    HeadlineAgreement { source: alike[0].source.clone(), mha, interval_width }
}

async fn doubtful_checks(db: &mut Db, tallies: &[ItemTally]) -> Result<Vec<DoubtfulCheck>> {
    let mut doubtful = Vec::new();
    for tally in tallies {
        let (failed, careful) = (tally.failures() as usize, tally.votes() as usize);
        let Some(&form) = tally.forms.first().filter(|_| is_doubtful(failed, careful)) else { continue };
        let key = &db.form(form).await?.key;
        let check = key.subjects.values().find(|subject| ItemKey::from_subject(subject) == tally.key);
        doubtful.extend(check.map(|check| DoubtfulCheck::new(key, check, failed, careful)));
    }
    Ok(doubtful)
}
