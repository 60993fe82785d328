//! How far a sample has come: its estimate, and its interval closing in.

use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped};
use tacit_forms::adaptive::SittingVotes;
use tacit_forms::definition::WatchedFigures;
use tacit_report::analysis::estimation::{Detail, Figure, Quantity, TableEstimates};
use tacit_report::plot;
use tacit_report::plot::{Band, BandPoint, Medium};
use tacit_stats::sampled::Measured;
use tacit_store::Db;
use tacit_store::fieldwork::tallies::TallyTotals;

use crate::studies::fieldwork::sampled;
use crate::studies::fieldwork::sampled::LiveSample;
use crate::studies::fieldwork::tally_group::TallyGroup;

/// Of the curve. Each takes an estimate of its own.
const MOST_POINTS: usize = 20;
/// Of hundreds of labels, the commonest.
const MOST_FIGURES: usize = 12;

#[derive(Debug, Serialize)]
pub struct SampleProgress {
    /// Those that work through the sample together.
    pub cohorts: Vec<String>,
    pub state: SampleState,
    /// From included participants.
    pub judgments: usize,
    pub most_judgments: usize,
    /// Of the widest interval that is watched.
    pub width: Option<f64>,
    pub wanted_width: Option<f64>,
    /// As it looks now, with those who are under way.
    pub participants_needed: usize,
    /// By measure.
    pub estimates: Vec<TableEstimates>,
    #[serde(skip)]
    has_imports: bool,
    #[serde(skip)]
    width_of: WatchedFigures,
    #[serde(skip)]
    curve: Option<Band>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SampleState {
    Collecting,
    NarrowEnough,
    /// Every drawn row has its votes.
    UsedUp,
}

pub(super) async fn progress(
    db: &mut Db,
    group: &TallyGroup,
    totals: &TallyTotals,
) -> Result<SampleProgress> {
    let draft = sampled::published(db, group.first().study).await?;
    let sample = LiveSample::load(db, group, &draft).await?;
    let mut ballots = db.ballots(group.id()).await?;
    ballots.retain(|ballot| ballot.votes().next().is_some());

    let mut estimates = sample.watched(&ballots);
    let counts = sample.counts(&estimates);
    let for_width = sample.participants_needed(counts);
    let for_rest = sample.most_judgments.saturating_sub(counts.judgments).div_ceil(sample.judgments_per_form);
    let (state, participants_needed) = match for_width {
        Some(0) => (SampleState::NarrowEnough, 0),
        _ if totals.settled == totals.items => (SampleState::UsedUp, 0),
        _ => (SampleState::Collecting, for_width.unwrap_or(usize::MAX).min(for_rest.max(1))),
    };

    // Nobody should be tempted to stop when a difference looks significant.
    estimates.iter_mut().for_each(|it| it.differences.clear());
    Ok(SampleProgress {
        cohorts: group.cohorts.iter().map(|cohort| cohort.settings.name.clone()).collect(),
        state,
        judgments: counts.judgments,
        most_judgments: sample.most_judgments.max(counts.judgments),
        width: counts.width,
        wanted_width: sample.settings.width,
        participants_needed,
        has_imports: sample.has_imports,
        width_of: sample.settings.width_of,
        curve: curve(&sample, &estimates, &ballots),
        estimates,
    })
}

/// Of the whole table's figure that has the widest interval, as it stood after ever more people.
fn curve(sample: &LiveSample, estimates: &[TableEstimates], ballots: &[SittingVotes]) -> Option<Band> {
    let figures = estimates.iter().enumerate().flat_map(|(measure, it)| {
        it.whole.figures.0.iter().enumerate().map(move |(place, figure)| (measure, place, figure))
    });
    // Two labels have the same width but for rounding, and the first should stay.
    let width = |figure: &Figure| (figure.width().unwrap_or(0.0) * 1e6).round() as i64;
    let (measure, place, widest) = figures.min_by_key(|(.., figure)| -width(figure))?;

    let point = |people: usize| {
        let whole = sample.estimate(measure, &ballots[..people], Detail::WholeTable).whole;
        let Measured { value, interval, .. } = whole.figures.0.get(place)?.estimate;
        Some(BandPoint { at: whole.judgments as f64, value: value.ok()?, interval: interval.ok()? })
    };
    let steps = ballots.len().min(MOST_POINTS);
    let points: Vec<BandPoint> = (1..=steps).filter_map(|step| point(step * ballots.len() / steps)).collect();
    (points.len() > 1).then(|| Band {
        axes: ["Judgments".to_owned(), title(widest, &estimates[measure], estimates.len())],
        is_percent: widest.quantity != Quantity::Mean,
        points,
        wanted_width: sample.settings.width.filter(|_| sample.settings.width_of == WatchedFigures::Table),
    })
}

impl SampleProgress {
    /// Where the study stands, in a sentence or two.
    pub fn in_words(&self) -> String {
        let state = match self.state {
            SampleState::Collecting if self.has_imports => format!(
                "About {} needed. Ratings were imported, so the estimate is only sure to be fair once every drawn row \
                 has its votes.",
                more_participants(self.participants_needed)
            ),
            SampleState::Collecting => {
                format!("About {} needed, with any under way.", more_participants(self.participants_needed))
            }
            SampleState::NarrowEnough => "The interval is narrow enough, so nobody new is let in.".to_owned(),
            SampleState::UsedUp
                if self.wanted_width.is_some_and(|wanted| self.width.is_none_or(|it| it > wanted)) =>
            {
                "The sample is used up before the wanted width, so nobody new is let in.".to_owned()
            }
            SampleState::UsedUp => "The sample has all its judgments, so nobody new is let in.".to_owned(),
        };
        match &self.cohorts[..] {
            [_] => state,
            all => format!("{state} These cohorts work through it together: {}.", all.join(", ")),
        }
    }

    /// The counts as a page or a terminal gives them, each with its title.
    pub fn figures(&self) -> Vec<(String, String)> {
        let most = if self.wanted_width.is_some() { "Most judgments" } else { "Wanted judgments" };
        let counts = [("Judgments", self.judgments), (most, self.most_judgments)];
        let mut figures = Vec::from(counts.map(|(title, count)| (title.to_owned(), grouped(count))));

        let title = match self.width_of {
            WatchedFigures::Table => "Interval width",
            WatchedFigures::Groups => "Widest interval of a group",
            WatchedFigures::Differences => "Widest interval of a difference",
        };
        figures.extend(self.width.map(|width| (title.to_owned(), format!("{width:.3}"))));
        figures.extend(self.wanted_width.map(|width| ("Wanted width".to_owned(), width.to_string())));
        figures
    }

    /// For each of the whole table's figures: its title, its estimate, and that from people alone.
    pub fn rows(&self) -> Vec<[String; 3]> {
        let mut rows = Vec::new();
        for estimates in self.estimates.iter().filter(|it| it.whole.judgments > 0) {
            let mut figures: Vec<&Figure> = estimates.whole.figures.0.iter().collect();
            if figures.len() > MOST_FIGURES {
                let value = |figure: &Figure| figure.estimate.value.unwrap_or(0.0);
                figures.sort_by(|a, b| value(b).total_cmp(&value(a)));
                figures.truncate(MOST_FIGURES);
            }
            rows.extend(figures.into_iter().map(|figure| {
                let [estimate, alone] =
                    [figure.estimate, figure.people_only].map(|it| shown(it, figure.quantity));
                [title(figure, estimates, self.estimates.len()), estimate, alone]
            }));
        }
        rows
    }

    /// The curve as SVG, for a wide screen and for a phone.
    pub fn charts(&self, stamp: Option<&str>) -> Result<Vec<String>> {
        let description = "The estimate and its 95% interval, as the judgments came in";
        let media = self.curve.iter().flat_map(|curve| [(curve, Medium::Paper), (curve, Medium::Phone)]);
        media.map(|(curve, medium)| plot::svg(curve, description, stamp, medium)).collect()
    }
}

fn more_participants(count: usize) -> String {
    format!("{} {}", counted(count, "more participant"), if count == 1 { "is" } else { "are" })
}

fn title(figure: &Figure, of: &TableEstimates, measures: usize) -> String {
    let own = match figure.quantity {
        Quantity::Share => format!("Share of “{}”", figure.wording),
        Quantity::Mean => "Mean".to_owned(),
        Quantity::WinRate => "Win rate".to_owned(),
    };
    if measures > 1 { format!("{own}, {}", of.measure) } else { own }
}

fn shown(Measured { value, interval, .. }: Measured, quantity: Quantity) -> String {
    let number = |value: f64| match quantity {
        Quantity::Mean => format!("{value:.2}"),
        Quantity::Share | Quantity::WinRate => format!("{:.1}%", 100.0 * value),
    };
    let interval = interval.map(|it| format!(" ({} to {})", number(it.low), number(it.high)));
    value.map_or_else(|_| "none yet".to_owned(), |value| number(value) + &interval.unwrap_or_default())
}
