//! How far one figure's votes scatter, as assumed or as a pilot shows, and the interval that follows for any sample.

use serde::Serialize;
use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use tacit_base::error::Result;
use tacit_forms::definition::WatchedFigures;
use tacit_stats::Variance;
use tacit_stats::sampled::unseen_errors;

use crate::analysis::estimation::{Figure, Quantity, TableEstimates};
use crate::sizing::{check_number, check_share};

/// The share of one vote's variance that another person would not repeat, where no row has two votes to show it.
pub(super) const USUAL_NOISE: f64 = 0.4;
/// The standard deviation of scores that are spread evenly over five steps, as a share of their range.
pub(super) const SPREAD_OF_SCORES: f64 = 0.35;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SampleAssumptions {
    /// Of the label that is nearest to half.
    pub share: f64,
    /// From a scale's lowest score to its highest, if the estimate is a mean.
    pub range: Option<f64>,
    /// How many times the judgments people alone would need.
    pub gain: f64,
    pub rows_per_context: f64,
    /// Between the votes on two rows of a context.
    pub correlation: f64,
    /// The standard deviation of people's own means, as a share of the range.
    pub rater_spread: f64,
}

/// Variances times the rows or the people that they are over. In each pair the second is what the models leave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scatter {
    /// What any number of votes on a row would leave.
    rows: [f64; 2],
    /// What one vote a row adds.
    noise: f64,
    person: [f64; 2],
    pub is_on_scale: bool,
}

/// What a design collects.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub rows: f64,
    pub contexts: f64,
    pub people: f64,
    /// The mean over rows of one over their votes.
    pub noise_left: f64,
    /// The share of the table for which the models stand in.
    pub models_share: f64,
}

impl SampleAssumptions {
    pub const USUAL: Self = Self {
        share: 0.5,
        range: None,
        gain: 1.1,
        rows_per_context: 1.0,
        correlation: 0.3,
        rater_spread: 0.05,
    };

    pub(super) fn check(&self) -> Result<()> {
        check_share("the label's share", self.share, 0.01..=0.99)?;
        check_number("the scale's range", self.range.unwrap_or(1.0), 0.001..=1e6)?;
        check_number("the models' gain", self.gain, 1.0..=100.0)?;
        check_number("the items in a context", self.rows_per_context, 1.0..=1000.0)?;
        check_number("the correlation", self.correlation, 0.0..=1.0)?;
        check_share("the raters' spread", self.rater_spread, 0.0..=0.5)
    }

    /// `rows_beside` is the mean size of a row's context.
    pub(super) fn scatter(&self, rows_beside: f64) -> Scatter {
        let of_vote =
            self.range.map_or(self.share * (1.0 - self.share), |range| (SPREAD_OF_SCORES * range).powi(2));
        let alone = of_vote * (1.0 + (rows_beside - 1.0) * self.correlation);
        let noise = (USUAL_NOISE * of_vote).min(alone / self.gain);
        Scatter {
            rows: [alone - noise, alone / self.gain - noise],
            noise,
            person: [(self.rater_spread * self.range.unwrap_or(1.0)).powi(2); 2],
            is_on_scale: self.range.is_some(),
        }
    }
}

impl Scatter {
    /// Of each watched figure that varies. `None` if none does.
    pub fn measured(estimates: &TableEstimates, watched: WatchedFigures) -> Option<Vec<Self>> {
        let (rows, people) = (estimates.whole.rated_rows as f64, estimates.raters as f64);
        let of_figure = |figure: &Figure| {
            let spread = figure.spread;
            let contexts =
                if estimates.models.is_empty() { [spread.contexts[0]; 2] } else { spread.contexts };
            let noise = spread.noise.unwrap_or(USUAL_NOISE * contexts[0]);
            // Few repeated rows can show more noise than there is variance.
            let noise = noise.min(contexts[0].min(contexts[1]) / spread.noise_left);
            Self {
                rows: contexts.map(|variance| rows * (variance - noise * spread.noise_left)),
                noise: rows * noise,
                person: spread.people.map(|variance| people * variance),
                is_on_scale: figure.quantity == Quantity::Mean,
            }
        };
        let varying = estimates.watched(watched).into_iter().filter(|it| it.spread.contexts[0] > 0.0);
        Some(varying.map(of_figure).collect::<Vec<_>>()).filter(|scatters| !scatters.is_empty())
    }

    /// The expected width of the estimator's interval.
    pub fn width(&self, effort: Effort) -> f64 {
        let blend = |[alone, helped]: [f64; 2]| alone + effort.models_share * (helped - alone);
        let gained = ((self.rows[0] - blend(self.rows)) / effort.rows).max(0.0);
        let unseen = if self.is_on_scale { 0.0 } else { effort.models_share * unseen_errors(effort.rows) };
        let contexts = (blend(self.rows) + self.noise * effort.noise_left) / effort.rows + unseen.min(gained);
        let people = blend(self.person) / effort.people;

        // A study measures the people's part with an error, and takes 0 for less. So on average it finds more.
        let error = (contexts + people) * (2.0 / effort.people).sqrt();
        let normal = Normal::standard();
        let found = people * normal.cdf(people / error) + error * normal.pdf(people / error);
        let people = if effort.people > 1.0 { (found, effort.people - 1.0) } else { (0.0, 0.0) };
        2.0 * Variance { contexts: (contexts, effort.contexts - 1.0), people }.margin()
    }
}
