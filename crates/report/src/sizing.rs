//! How large a study must be, and what it will cost. `docs/guides/study-size.md` gives the method and its trials.
//!
//! A pilot, or a few assumptions, gives the [`moments::Moments`] of one context's counts for each number of
//! raters. The variance of MHA, or of a difference, follows from those, and the number of contexts from that.

mod assumptions;
mod budget;
mod moments;
mod pilot;
mod precision;
mod prose;
pub mod sample;
mod urn;

use std::ops::RangeInclusive;

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};
use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_stats::{Variance, quantile};

pub use self::assumptions::Assumptions;
pub use self::budget::{ParticipantEffort, Pay, Spending, StudyBudget};
use self::moments::Moments;
pub use self::pilot::{Pilot, PilotModel, PilotSummary};
use self::precision::Precision;

const FORMAT: u32 = 1;
const RATERS: [usize; 10] = [1, 2, 3, 4, 5, 7, 9, 11, 15, 21];
pub const MAX_RATERS: usize = 30;
/// With fewer, there is no majority to outvote a slip.
const LEAST_RATERS: usize = 3;
const MAX_TIES: f64 = 0.1;
/// How far raters' noise may move MHA, as a share of the interval's width: about one standard error.
const MAX_SHIFT: f64 = 0.25;
const RESAMPLES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Goal {
    /// From one end of MHA's 95% interval to the other.
    Width { width: f64 },
    /// The interval of two models' difference leaves out 0 with this `power`, if against a large crowd their
    /// MHAs are `difference` apart.
    Difference { difference: f64, power: f64 },
}

#[derive(Clone, Copy, Debug)]
pub struct SizingRequest {
    pub goal: Goal,
    /// For each item, if that is not left open.
    pub raters: Option<usize>,
    /// What is not given here is as in the pilot, or as usual.
    pub effort: ParticipantEffort,
    pub pay: Pay,
}

pub enum SizingBasis {
    Assumed(Assumptions),
    Piloted(Pilot),
}

#[derive(Debug, Serialize)]
pub struct Sizing {
    format: u32,
    pub goal: Goal,
    /// Says that the pilot's data are not real.
    pub notice: Option<&'static str>,
    pub assumptions: Option<Assumptions>,
    pub pilot: Option<PilotSummary>,
    pub budget: StudyBudget,
    /// Of the first model, against a large crowd.
    pub crowd_mha: f64,
    /// Between two items of a context, in whether the first model agrees with the chosen design's consensus.
    pub correlation: Option<f64>,
    pub chosen: SampleDesign,
    /// The chosen design at each end of a 95% interval, given how little a pilot shows.
    pub range: Option<[SampleDesign; 2]>,
    pub designs: Vec<SampleDesign>,
    pub findings: Vec<String>,
    pub warnings: Vec<String>,
    pub methods: String,
}

/// The fewest contexts that meet the goal with some number of raters.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SampleDesign {
    pub raters: usize,
    pub contexts: usize,
    pub items: usize,
    /// What the report is expected to say of the first model.
    pub mha: f64,
    /// The share of items without a consensus.
    pub ties: f64,
    /// The width or the power, whichever the goal is.
    pub expected: f64,
    pub flaw: Option<DesignFlaw>,
    #[serde(flatten)]
    pub spending: Spending,
    /// The share of the figure's variance that comes from who is asked.
    pub people_share: f64,
    #[serde(skip)]
    precision: Precision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DesignFlaw {
    NoMajority,
    ManyTies,
    ShiftsMha,
}

/// The same request and basis give the same result.
pub fn size(request: &SizingRequest, basis: &SizingBasis) -> Result<Sizing> {
    request.check()?;
    let goal = request.goal;
    let mut raters: Vec<usize> = RATERS.into_iter().chain(request.raters).collect();
    raters.sort_unstable();
    raters.dedup();

    let (assumptions, pilot, by_raters) = match basis {
        SizingBasis::Assumed(assumed) => (Some(*assumed), None, assumed.moments(goal, &raters)?),
        SizingBasis::Piloted(pilot) => (None, Some(pilot), pilot.moments(goal, &raters)?),
    };

    let budget =
        StudyBudget::new(request.effort, pilot.map(|pilot| pilot.effort).unwrap_or_default(), request.pay)?;
    let mut candidates = Vec::new();
    for (&raters, contexts) in raters.iter().zip(&by_raters) {
        let moments: Moments = contexts.iter().sum();
        let Some(per_context) = moments.deviation(goal) else { continue };
        let per_person = match basis {
            SizingBasis::Assumed(assumed) => assumed.per_person(goal, raters)?,
            SizingBasis::Piloted(pilot) => pilot.per_person,
        };

        let forms_per_context = moments.items_per_context() / budget.items_per_participant;
        let precision = Precision {
            per_context,
            per_person: moments.against_crowd(goal, per_person),
            raters,
            forms_per_context,
        };
        candidates.push((SampleDesign::new(goal, &moments, precision, &budget), moments, contexts));
    }

    let is_wanted =
        |design: &SampleDesign| request.raters.map_or(design.flaw.is_none(), |it| it == design.raters);
    let wanted = candidates.iter().filter(|(design, ..)| is_wanted(design));
    let cheapest = wanted.min_by(|a, b| a.0.spending.minutes.total_cmp(&b.0.spending.minutes));
    let fallback = candidates.last().filter(|_| request.raters.is_none());
    let (chosen, moments, contexts) = cheapest.or(fallback).ok_or_else(|| {
        Error::invalid("the pilot shows no variation to go by. Add contexts to it, or work from assumptions.")
    })?;

    let range = pilot.and_then(|_| deviation_range(goal, contexts, chosen.precision.per_context));
    let at_end = |per_context| {
        SampleDesign::new(goal, moments, Precision { per_context, ..chosen.precision }, &budget)
    };
    let mut sizing = Sizing {
        format: FORMAT,
        goal,
        notice: pilot.and_then(|pilot| pilot.notice),
        assumptions,
        pilot: pilot.map(Pilot::summary),
        budget,
        crowd_mha: moments.crowd_mha(),
        correlation: moments.correlation(),
        chosen: *chosen,
        range: range.map(|ends| ends.map(at_end)),
        designs: candidates.iter().map(|(design, ..)| *design).collect(),
        findings: Vec::new(),
        warnings: Vec::new(),
        methods: String::new(),
    };

    sizing.findings = prose::findings(&sizing, request);
    sizing.warnings = prose::warnings(&sizing);
    sizing.methods = prose::methods(&sizing);
    Ok(sizing)
}

/// A bootstrap of a few contexts understates how uncertain a variance is, and the chi-squared interval does so
/// for skewed counts. Each end is the further of the two.
fn deviation_range(goal: Goal, contexts: &[Moments], deviation: f64) -> Option<[f64; 2]> {
    let mut random = Seeded::new(1, "pilot contexts");
    let resample = |_| {
        let drawn = (0..contexts.len()).map(|_| &contexts[random.below(contexts.len())]);
        drawn.sum::<Moments>().deviation(goal)
    };
    let mut deviations: Vec<f64> = (0..RESAMPLES).filter_map(resample).collect();
    deviations.sort_by(f64::total_cmp);

    let freedom = contexts.len() as f64 - 1.0;
    let chi_squared = ChiSquared::new(freedom).ok()?;
    let if_normal = |probability| deviation * (freedom / chi_squared.inverse_cdf(probability)).sqrt();
    Some([
        quantile(&deviations, 0.025).ok()?.min(if_normal(0.975)),
        quantile(&deviations, 0.975).ok()?.max(if_normal(0.025)),
    ])
}

impl Goal {
    pub const USUAL_WIDTH: f64 = 0.1;
    pub const USUAL_POWER: f64 = 0.8;

    /// How many models it is about.
    pub fn models(self) -> usize {
        match self {
            Self::Width { .. } => 1,
            Self::Difference { .. } => 2,
        }
    }

    /// The width or the power that is wanted.
    pub fn target(self) -> f64 {
        match self {
            Self::Width { width } => width,
            Self::Difference { power, .. } => power,
        }
    }

    fn is_met(self, variance: Variance) -> bool {
        match self {
            Self::Width { width } => self.outcome(variance) <= width,
            Self::Difference { power, .. } => self.outcome(variance) >= power,
        }
    }

    fn outcome(self, variance: Variance) -> f64 {
        match self {
            Self::Width { .. } => 2.0 * variance.margin(),
            Self::Difference { difference, .. } => {
                Normal::standard().cdf((difference - variance.margin()) / variance.total().sqrt())
            }
        }
    }
}

impl SizingRequest {
    fn check(&self) -> Result<()> {
        match self.goal {
            Goal::Width { width } => check_share("the interval's width", width, 0.005..=0.5)?,
            Goal::Difference { difference, power } => {
                check_share("the difference", difference, 0.005..=0.5)?;
                check_share("the power", power, 0.5..=0.999)?;
            }
        }
        check_number("the raters for each item", self.raters.unwrap_or(1) as f64, 1.0..=MAX_RATERS as f64)
    }
}

impl SampleDesign {
    fn new(goal: Goal, moments: &Moments, precision: Precision, budget: &StudyBudget) -> Self {
        let (raters, contexts) = (precision.raters, precision.fewest_contexts(goal));
        let variance = precision.variance(contexts as f64);
        let items = (contexts as f64 * moments.items_per_context()).round() as usize;
        let mha = moments.mha();
        let ties = moments.ties();

        // What noise does to a difference is paid for in contexts.
        let shifts =
            matches!(goal, Goal::Width { width } if (mha - moments.crowd_mha()).abs() > MAX_SHIFT * width);
        let flaws = [
            (raters < LEAST_RATERS, DesignFlaw::NoMajority),
            (ties > MAX_TIES, DesignFlaw::ManyTies),
            (shifts, DesignFlaw::ShiftsMha),
        ];

        Self {
            raters,
            contexts,
            items,
            mha,
            ties,
            expected: goal.outcome(variance),
            flaw: flaws.into_iter().find_map(|(has, flaw)| has.then_some(flaw)),
            spending: budget.spending(items, raters),
            people_share: variance.people.0 / variance.total(),
            precision,
        }
    }

    /// The width or the power that another number of contexts would give.
    pub(crate) fn expected_with(&self, goal: Goal, contexts: f64) -> f64 {
        goal.outcome(self.precision.variance(contexts))
    }
}

/// To one decimal.
pub(crate) fn in_percent(share: f64) -> f64 {
    (share * 1000.0).round() / 10.0
}

fn check_share(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let [low, high] = [range.start(), range.end()].map(|&share| in_percent(share));
    Err(Error::invalid(format!("{what} must be from {low}% to {high}%.")))
}

fn check_number(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} must be from {} to {}.", range.start(), range.end())))
}
