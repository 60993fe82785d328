//! The running estimate of a sampled study, and whether it needs more people.
//!
//! It is worked out from the tally's ballots whenever it is wanted, so excluding someone opens the study again.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_forms::adaptive;
use tacit_forms::adaptive::{ItemKey, SampleCounts, SittingVotes, WidthRule};
use tacit_forms::definition::{Draft, SampleSettings, WatchedFigures};
use tacit_forms::observations::population::Population;
use tacit_report::analysis::estimation::{Detail, Estimator, Question, SampleVote, TableEstimates};
use tacit_store::Db;
use tokio::sync::Mutex;

use super::admission::EntryRefusal;
use super::tally_group::TallyGroup;
use crate::studies::design::{drafting, sampling};
use crate::studies::verdicts;
use crate::studies::versions::history::History;

/// So many studies can be in the field at once without their tables being read again.
const KEPT: usize = 8;

/// The latest used is last. Each is under all that it depends on.
static PREPARED: Mutex<VecDeque<(String, Arc<LiveSample>)>> = Mutex::const_new(VecDeque::new());

/// A published sample, ready to be estimated again and again.
pub(super) struct LiveSample {
    pub settings: SampleSettings,
    /// If every drawn row gets its votes.
    pub most_judgments: usize,
    pub judgments_per_form: usize,
    /// Imported votes need not be a fair part of the draw, so then all of it is asked.
    pub has_imports: bool,
    rule: Option<WidthRule>,
    /// By measure.
    estimators: Vec<Estimator<Arc<Population>>>,
    /// The places of each item's measure and of its row.
    items: HashMap<ItemKey, (usize, usize)>,
}

/// Why nobody new is needed for the wanted width, if so. The tally must be up to date.
pub(super) async fn refusal(db: &mut Db, group: &TallyGroup) -> Result<Option<EntryRefusal>> {
    let study = group.first().study;
    let draft = published(db, study).await?;
    if draft.definition.sample.as_ref().is_none_or(|sample| sample.width.is_none()) {
        return Ok(None);
    }

    let sample = LiveSample::load(db, group, &draft).await?;
    let ballots = db.ballots(group.id()).await?;
    let under_way = ballots.iter().filter(|ballot| ballot.is_in_flight()).count();
    let needed =
        blocking(move || sample.participants_needed(sample.counts(&sample.watched(&ballots)))).await?;
    Ok(match needed {
        Some(0) => Some(EntryRefusal::Settled),
        Some(needed) if needed <= under_way => Some(EntryRefusal::Awaited),
        _ => None,
    })
}

pub(super) async fn published(db: &mut Db, study: StudyId) -> Result<Draft> {
    let publication = db.publications(study).await?.pop();
    Ok(publication.ok_or_else(|| Error::internal("a sampled study is not published"))?.draft)
}

/// Not on the background threads, where a participant would wait for reports.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}

impl LiveSample {
    pub async fn load(db: &mut Db, group: &TallyGroup, draft: &Draft) -> Result<Arc<Self>> {
        let cohort = group.first();
        let sample = sampling::key(draft).map(|key| key.sample).unwrap_or_default();
        let judges = verdicts::judge_columns_key(db, cohort.study).await?;
        let has_imports = db.has_imports(cohort.study, &group.cohorts).await?;
        let key = format!("{} {} {sample} {judges} {has_imports}", cohort.study, cohort.study_version);

        let mut prepared = PREPARED.lock().await;
        let known = prepared.iter().position(|(known, _)| *known == key).and_then(|at| prepared.remove(at));
        let sample = match known {
            Some((_, sample)) => sample,
            None => Arc::new(Self::prepare(db, cohort.study, draft, has_imports).await?),
        };
        prepared.push_back((key, Arc::clone(&sample)));
        if prepared.len() > KEPT {
            prepared.pop_front();
        }
        Ok(sample)
    }

    async fn prepare(db: &mut Db, study: StudyId, draft: &Draft, has_imports: bool) -> Result<Self> {
        let drawn = sampling::published(db, draft).await?.zip(draft.definition.sample.clone());
        let (draw, settings) = drawn.ok_or_else(|| Error::internal("the study draws no sample"))?;
        let mut population = sampling::published_population(db, draft).await?;
        verdicts::add_judge_columns(db, study, &mut population).await?;
        let population = Arc::new(population);
        let history = History::load(db, study).await?;
        let plan = drafting::plan(draft)?;
        let judgments_per_form = draft.definition.contexts_per_form * draw.measures.len();

        blocking(move || {
            let lineage = history.lineage();
            let estimator = |measure: &String| {
                let question = Question::of_study(measure, &plan, &lineage.scales, &lineage.shapes);
                Estimator::new(Arc::clone(&population), question)
            };
            let items = adaptive::drawn_items(&draw).into_iter();
            Self {
                has_imports,
                rule: settings
                    .width
                    .filter(|_| !has_imports)
                    .map(|width| WidthRule::new(width, &draw, judgments_per_form)),
                settings,
                most_judgments: draw.judgments(),
                judgments_per_form,
                estimators: draw.measures.iter().map(estimator).collect(),
                items: items.map(|(item, (measure, drawn))| (item, (measure, drawn.row))).collect(),
            }
        })
        .await
    }

    /// By measure, with as much detail as the wanted width is about.
    pub fn watched(&self, ballots: &[SittingVotes]) -> Vec<TableEstimates> {
        let is_of_table = self.settings.width_of == WatchedFigures::Table;
        let detail = if is_of_table { Detail::WholeTable } else { Detail::Everything };
        (0..self.estimators.len()).map(|measure| self.estimate(measure, ballots, detail)).collect()
    }

    pub fn estimate(&self, measure: usize, ballots: &[SittingVotes], detail: Detail) -> TableEstimates {
        let votes =
            (0..).zip(ballots).flat_map(|(rater, ballot)| ballot.votes().map(move |vote| (rater, vote)));
        let own = votes.filter_map(|(rater, (item, answer))| {
            let &(_, row) = self.items.get(&item).filter(|(own, _)| *own == measure)?;
            Some(SampleVote { row, rater, answer })
        });
        self.estimators[measure].estimate(own, detail)
    }

    pub fn counts(&self, estimates: &[TableEstimates]) -> SampleCounts {
        let fewest = |count: fn(&TableEstimates) -> usize| estimates.iter().map(count).min().unwrap_or(0);
        let widths: Option<Vec<f64>> = estimates.iter().map(|it| it.width(self.settings.width_of)).collect();
        SampleCounts {
            judgments: estimates.iter().map(|it| it.whole.judgments).sum(),
            rows: fewest(|it| it.whole.rated_rows),
            contexts: fewest(|it| it.whole.rated_contexts),
            raters: fewest(|it| it.raters),
            width: widths.and_then(|widths| widths.into_iter().reduce(f64::max)),
        }
    }

    /// For the wanted width, if there is one.
    pub fn participants_needed(&self, counts: SampleCounts) -> Option<usize> {
        self.rule.map(|rule| rule.participants_needed(counts))
    }
}
