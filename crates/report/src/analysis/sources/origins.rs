//! How often people accept a relation, by how it came to be in or out of a graph, and so whether the
//! logic helped.
//!
//! The logic changes a graph in two ways: it adds what follows, and gives up one side of a conflict. People
//! side with a change if they accept what was added, or do not accept what was given up. A relation
//! that only says another the other way round is no change of its own.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::observations::Observations;
use tacit_forms::plan::ExtraStatistic;
use tacit_items::graph::EdgeOrigin;
use tacit_stats::{Interval, ItemMean, Strictness, Tally};

use crate::analysis::agreement::panel::AnalysisSettings;
use crate::analysis::estimates::BootstrapBatch;
use crate::analysis::{Assessment, Estimates, Metric};

/// The tag that names the change which an inferred or rejected item is a wording of. Without it, the item is
/// a change of its own.
pub const CHANGE_TAG: &str = "change";
/// Its value for an item that restates what was extracted or annotated, or that a person rejected.
pub const NO_CHANGE: &str = "none";

/// One source's relations.
#[derive(Clone, Debug, Serialize)]
pub struct Acceptance {
    pub source: String,
    pub measure: String,
    pub origins: Vec<OriginRate>,
    pub logic: LogicEffect,
}

#[derive(Clone, Debug, Serialize)]
pub struct OriginRate {
    pub origin: EdgeOrigin,
    /// Those with a consensus.
    pub items: usize,
    pub accepted: usize,
    pub ties: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Debug, Serialize)]
pub struct LogicEffect {
    /// Inferred and rejected relations that have a consensus, each once however many ways it was worded.
    pub changes: usize,
    /// The other inferred and rejected items that have a consensus.
    pub left_out: usize,
    pub upheld: usize,
    pub verdict: LogicEffectVerdict,
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LogicEffectVerdict {
    Helped,
    Harmed,
    Unclear,
}

const ORIGINS: [EdgeOrigin; 4] =
    [EdgeOrigin::Extracted, EdgeOrigin::Annotated, EdgeOrigin::Inferred, EdgeOrigin::Rejected];

impl Acceptance {
    pub(crate) fn all(
        observations: &Observations,
        assessments: &[Assessment],
        settings: AnalysisSettings,
    ) -> Vec<Self> {
        let tagged = observations.items.iter().filter_map(|item| {
            let code = item.tags.get(EdgeOrigin::TAG)?;
            let origin = ORIGINS.into_iter().find(|origin| origin.as_str() == code)?;
            Some((item.id.as_str(), (origin, item.tags.get(CHANGE_TAG).unwrap_or(&item.id).as_str())))
        });
        let tagged: HashMap<&str, (EdgeOrigin, &str)> = tagged.collect();

        let wanted = assessments
            .iter()
            .filter(|it| it.measure().has(ExtraStatistic::Origins) && it.counts.ratings > 0);
        let found = wanted.map(|assessment| {
            let tags = assessment.panel.items.ids.iter().map(|id| tagged.get(id.as_str()).copied().unzip());
            let (origins, changes): (Vec<_>, Vec<_>) = tags.unzip();
            Self::compute(assessment, &origins, &changes, settings)
        });
        found.filter(|acceptance| !acceptance.origins.is_empty()).collect()
    }

    fn compute(
        assessment: &Assessment,
        origins: &[Option<EdgeOrigin>],
        changes: &[Option<&str>],
        settings: AnalysisSettings,
    ) -> Self {
        let strict = assessment.panel.scale.strict();
        let accepted = assessment.consensus.iter().map(|label| label.map(|label| Some(label) != strict));
        let judged = JudgedRelations { assessment, origins, changes, accepted: accepted.collect(), settings };
        let rates = ORIGINS.into_iter().map(|origin| judged.rate(origin));
        Self {
            source: assessment.panel.source.clone(),
            measure: assessment.measure().name.clone(),
            origins: rates.filter(|rate| rate.items + rate.ties > 0).collect(),
            logic: judged.logic(),
        }
    }

    pub(crate) fn finding(&self) -> String {
        let rates = self.origins.iter().filter(|rate| rate.items > 0).map(|rate| {
            format!("{} of {} {}", grouped(rate.accepted), grouped(rate.items), rate.origin.as_str())
        });
        let opening = match listed(rates) {
            rates if rates.is_empty() => String::new(),
            rates => format!("In {}, people accept {rates} relations. ", self.source),
        };

        let LogicEffect { changes, left_out, verdict, estimates, .. } = &self.logic;
        let Some(upheld) = estimates.show(Metric::Upheld) else {
            return format!(
                "{opening}No change that the logic made has a consensus, restated relations aside, so nothing shows \
                 whether it helped."
            );
        };

        let verdict = match verdict {
            LogicEffectVerdict::Helped => "The logic helped",
            LogicEffectVerdict::Harmed => "The logic did harm",
            LogicEffectVerdict::Unclear => "The data do not show whether the logic helped",
        };
        let others = match left_out {
            0 => String::new(),
            _ => format!(
                " That leaves out {}, restated or rejected by a person.",
                counted(*left_out, "relation")
            ),
        };
        format!(
            "{opening}{verdict}: of its {}, people side with {upheld}.{others}",
            counted(*changes, "change")
        )
    }
}

struct JudgedRelations<'a> {
    assessment: &'a Assessment,
    origins: &'a [Option<EdgeOrigin>],
    changes: &'a [Option<&'a str>],
    /// By item; `None` without a consensus.
    accepted: Vec<Option<bool>>,
    settings: AnalysisSettings,
}

impl JudgedRelations<'_> {
    fn rate(&self, origin: EdgeOrigin) -> OriginRate {
        let panel = &self.assessment.panel;
        let counts = |item: usize| self.origins[item] == Some(origin) && panel.is_rated(item);
        let items = 0..self.accepted.len();
        let accepted: Vec<_> =
            items.clone().map(|item| self.accepted[item].filter(|_| counts(item))).collect();
        let votes = panel.first_votes();
        let sampling = panel.sampling(&votes, self.settings);
        let strict = panel.scale.strict();
        let counted: Arc<[bool]> = items.clone().map(counts).collect();
        let in_favour = move |tally: Tally| 1.0 - strict.map_or(0.0, |strict| tally.share(strict));
        let shares = items.clone().map(|item| counts(item).then(|| in_favour(votes.tally(item))));

        let mut batch = BootstrapBatch::default();
        batch.add(
            Metric::Acceptance,
            self.rate_of(&accepted, counted.iter().map(|&it| it.then_some(true)).collect()),
        );
        batch.add(
            Metric::AcceptanceShare,
            ItemMean::new(shares.collect())
                .recounted(move |vote| counted[vote.item].then(|| in_favour(vote.rest))),
        );
        let mut estimates = batch.estimate(sampling.bootstrap());
        self.fall_back(&mut estimates, Metric::Acceptance, &accepted);

        OriginRate {
            origin,
            items: accepted.iter().flatten().count(),
            accepted: accepted.iter().flatten().filter(|&&accepted| accepted).count(),
            ties: items.filter(|&item| counts(item) && accepted[item].is_none()).count(),
            estimates,
        }
    }

    /// The share of `outcomes` that are true. `hoped` has, for each item that counts, whether accepting it makes it so.
    fn rate_of(&self, outcomes: &[Option<bool>], hoped: Vec<Option<bool>>) -> ItemMean {
        let strict = self.assessment.panel.scale.strict();
        ItemMean::new(outcomes.iter().map(|outcome| outcome.map(f64::from)).collect()).recounted(
            move |vote| {
                let hoped = hoped[vote.item]?;
                Some(vote.by_consensus(|label| f64::from((Some(label) != strict) == hoped)))
            },
        )
    }

    /// Resampling says nothing of one passage, which is common here.
    fn fall_back(&self, estimates: &mut Estimates, metric: Metric, outcomes: &[Option<bool>]) {
        if estimates.interval(metric).is_none()
            && self.settings.resamples > 0
            && let Some(rate) = estimates.value(metric)
        {
            estimates.set_interval(metric, Interval::wilson(rate, outcomes.iter().flatten().count() as f64));
        }
    }

    fn logic(&self) -> LogicEffect {
        let sides = self.origins.iter().zip(&self.accepted).map(|(origin, &accepted)| match origin {
            Some(EdgeOrigin::Inferred) => accepted,
            Some(EdgeOrigin::Rejected) => accepted.map(|accepted| !accepted),
            _ => None,
        });
        let wordings: Vec<Option<bool>> = sides.collect();
        let sides = self.once_each(&wordings);
        let changes = sides.iter().flatten().count();
        let left_out = wordings.iter().flatten().count() - changes;
        let upheld = sides.iter().flatten().filter(|&&upheld| upheld).count();

        let panel = &self.assessment.panel;
        let hoped = sides
            .iter()
            .zip(self.origins)
            .map(|(side, &origin)| side.map(|_| origin == Some(EdgeOrigin::Inferred)));
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::Upheld, self.rate_of(&sides, hoped.collect()));
        let mut estimates = batch.estimate(panel.sampling(&panel.first_votes(), self.settings).bootstrap());
        self.fall_back(&mut estimates, Metric::Upheld, &sides);

        // The graphs with and without the logic differ on just these items, so the test is McNemar's.
        let model_only = upheld as u64;
        let consensus_only = (changes - upheld) as u64;
        let p = Strictness { compared: changes as u64, both: 0, model_only, consensus_only }.mcnemar_p();
        estimates.set(Metric::SignP, p);

        // The test guards against too few changes, and the interval against changes that go together.
        let verdict = match estimates.interval(Metric::Upheld).filter(|_| p.is_ok_and(|p| p < 0.05)) {
            Some(interval) if interval.low > 0.5 => LogicEffectVerdict::Helped,
            Some(interval) if interval.high < 0.5 => LogicEffectVerdict::Harmed,
            _ => LogicEffectVerdict::Unclear,
        };
        LogicEffect { changes, left_out, upheld, verdict, estimates }
    }

    /// Keeps the outcome of each change's first wording. Wordings that people judge differently are a tie.
    fn once_each(&self, wordings: &[Option<bool>]) -> Vec<Option<bool>> {
        let mut firsts = HashMap::new();
        let mut sides = vec![None; wordings.len()];
        for (item, (&side, &change)) in wordings.iter().zip(self.changes).enumerate() {
            if side.is_some() && change != Some(NO_CHANGE) {
                let first = *firsts.entry(change).or_insert(item);
                sides[first] = side.filter(|_| first == item || sides[first] == side);
            }
        }
        sides
    }
}
