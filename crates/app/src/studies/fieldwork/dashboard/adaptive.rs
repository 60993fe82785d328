//! How far an adaptive cohort has come. It is read from the tally, and from no sheet.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::grouped;
use tacit_forms::adaptive::{ItemKey, ItemTally};
use tacit_stats::Z_95;
use tacit_store::Store;
use tacit_store::fieldwork::tallies::ContextGroup;
use tacit_store::studies::cohorts::StoredCohort;

use super::{CohortProgress, DoubtfulCheck, Dropout, is_doubtful, sampled};
use crate::studies::answers::sheets::Forms;
use crate::studies::fieldwork::adaptive;
use crate::studies::fieldwork::tally_group::TallyGroup;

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
    forms: &Forms,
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
    progress.doubtful_checks = doubtful_checks(&db.check_tallies(cohort.id).await?, forms);

    if cohort.is_sampled() && cohort.id == owner {
        progress.sample = Some(sampled::progress(&mut db, &group, &totals).await?);
    }
    let Some(settings) = cohort.settings.adaptive.filter(|_| !cohort.is_sampled()) else { return Ok(()) };
    let contexts = db.headline_contexts(cohort.id).await?;
    let at_cap = totals.settled * settings.max_votes as usize;
    let saved = at_cap.saturating_sub(totals.votes_on_settled);
    progress.adaptive = Some(AdaptiveProgress {
        items: totals.items,
        settled: totals.settled,
        judgments: totals.votes,
        judgments_saved: saved,
        share_saved: (at_cap > 0).then(|| saved as f64 / at_cap as f64),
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

fn doubtful_checks(tallies: &[ItemTally], forms: &Forms) -> Vec<DoubtfulCheck> {
    let doubtful = tallies.iter().filter(|it| is_doubtful(it.failures() as usize, it.votes() as usize));
    let described = doubtful.filter_map(|tally| {
        let key = &forms.get(tally.forms.first()?)?.key;
        let check = key.subjects.values().find(|subject| ItemKey::from_subject(subject) == tally.key)?;
        Some(DoubtfulCheck {
            item: check.item.clone(),
            statement: check.text.clone(),
            text: key.context_of(check).map(|context| context.text.clone()).unwrap_or_default(),
            failed: tally.failures() as usize,
            careful: tally.votes() as usize,
        })
    });
    described.collect()
}
