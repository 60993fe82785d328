//! What a sample of a table gives for an amount of money, and what a wanted width costs.

mod prose;
mod scatter;
#[cfg(test)]
mod tests;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_forms::compose::MAX_ASKED_ROWS;
use tacit_forms::definition::SampleSettings;
use tacit_stats::ENOUGH_CLUSTERS;

pub use self::scatter::SampleAssumptions;
use self::scatter::{Effort, Scatter};
use super::{FORMAT, MAX_RATERS, ParticipantEffort, Pay, Spending, StudyBudget, check_number};
use crate::analysis::estimation::TableEstimates;

const USUAL_FIXED_VOTES: usize = 5;
/// With fewer rated contexts, assumptions say more than the votes do.
const FEWEST_PILOTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SampleGoal {
    /// With the fee, and the pay of those who are excluded.
    Money(f64),
    Judgments(usize),
    /// Of the widest interval, from end to end: as a share, or in a scale's points.
    Width(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct SampleRequest {
    /// Without it, the study's own `judgments` or `width`, or the usual width.
    pub goal: Option<SampleGoal>,
    /// The table's, in place of what the basis says.
    pub rows: Option<usize>,
    /// For each row of the fixed design that the sample is set beside.
    pub fixed_votes: Option<usize>,
    pub assumptions: SampleAssumptions,
    pub effort: ParticipantEffort,
    pub pay: Pay,
}

/// What a study or a pilot's files tell. The default is nothing.
#[derive(Debug, Default)]
pub struct SampleBasis {
    pub subject: String,
    pub settings: SampleSettings,
    pub table: Option<TableShape>,
    /// From the lowest score to the highest, if the estimate is a mean.
    pub range: Option<f64>,
    /// The closed questions about a row, each of which takes a judgment.
    pub measures: Option<usize>,
    pub effort: ParticipantEffort,
    /// From the votes so far.
    pub estimates: Option<TableEstimates>,
    /// Says that those are not real.
    pub notice: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub struct TableShape {
    pub rows: usize,
    pub contexts: usize,
    /// The mean size of a row's context, which is more than rows over contexts if their sizes differ.
    pub rows_beside: f64,
    pub has_models: bool,
}

#[derive(Debug, Serialize)]
pub struct SampleSizing {
    format: u32,
    pub goal: SampleGoal,
    pub notice: Option<&'static str>,
    /// `None` if the figures come from votes.
    pub assumptions: Option<SampleAssumptions>,
    /// How many contexts those votes are on.
    pub piloted_contexts: Option<usize>,
    /// `None` for a table that is taken to be very large.
    pub table_rows: Option<usize>,
    /// Widths are in a scale's points, and not shares.
    pub is_on_scale: bool,
    pub budget: StudyBudget,
    /// What to put in `[sample]`.
    pub settings: SampleSettings,
    /// The sample with the models, and by people alone. Then the same for the fixed design, if it can be afforded.
    pub designs: Vec<PlannedSample>,
    pub findings: Vec<String>,
    pub warnings: Vec<String>,
    pub methods: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct PlannedSample {
    /// `None` for one vote a row, with several on a part.
    pub fixed_votes: Option<usize>,
    pub uses_models: bool,
    pub contexts: usize,
    pub rows: usize,
    #[serde(flatten)]
    pub spending: Spending,
    pub width: f64,
    /// It takes the whole table, or as many rows as a study can ask about.
    pub is_at_limit: bool,
}

struct Planner<'a> {
    settings: &'a SampleSettings,
    budget: StudyBudget,
    /// One for each figure that is watched.
    scatters: Vec<Scatter>,
    rows_per_context: f64,
    table_rows: Option<usize>,
    measures: usize,
}

/// The same request and basis give the same result.
pub fn size_sample(request: &SampleRequest, basis: &SampleBasis) -> Result<SampleSizing> {
    let settings = &basis.settings;
    let mut assumed =
        SampleAssumptions { range: request.assumptions.range.or(basis.range), ..request.assumptions };
    let own = settings
        .judgments
        .map(|it| SampleGoal::Judgments(it as usize))
        .or(settings.width.map(SampleGoal::Width));
    let usual = SampleGoal::Width(super::Goal::USUAL_WIDTH * assumed.range.unwrap_or(1.0));
    let goal = request.goal.or(own).unwrap_or(usual);
    request.check(goal)?;

    let mut rows_beside = assumed.rows_per_context;
    if let Some(table) = basis.table {
        assumed.rows_per_context = table.rows as f64 / table.contexts.max(1) as f64;
        assumed.gain = if table.has_models { assumed.gain } else { 1.0 };
        rows_beside = table.rows_beside;
    }
    let pilot = basis.estimates.as_ref().filter(|it| it.whole.rated_contexts >= FEWEST_PILOTED);
    let piloted = pilot.and_then(|it| Scatter::measured(it, settings.width_of));
    let pilot = pilot.filter(|_| piloted.is_some());
    // A pilot that rated its whole table stands for a larger one.
    let own_rows =
        basis.table.map(|it| it.rows).filter(|&rows| pilot.is_none_or(|it| it.whole.rated_rows < rows));

    let planner = Planner {
        settings,
        budget: StudyBudget::new(request.effort, basis.effort, request.pay)?,
        scatters: piloted.unwrap_or_else(|| vec![assumed.scatter(rows_beside)]),
        rows_per_context: assumed.rows_per_context.max(1.0),
        table_rows: request.rows.or(own_rows),
        measures: basis.measures.unwrap_or(1).max(1),
    };
    let is_on_scale = planner.scatters.iter().any(|it| it.is_on_scale);
    if let SampleGoal::Width(width) = goal
        && width >= assumed.range.unwrap_or(if is_on_scale { f64::INFINITY } else { 1.0 })
    {
        return Err(Error::invalid(format!(
            "a width of {width} covers all that the estimate could be. For a share, 0.1 is as in 70% to 80%."
        )));
    }

    let fixed = Some(request.fixed_votes.unwrap_or(USUAL_FIXED_VOTES));
    let kinds = [(None, true), (None, false), (fixed, true), (fixed, false)];
    let designs: Vec<PlannedSample> = kinds
        .into_iter()
        .filter_map(|(votes, uses_models)| planner.for_goal(goal, votes, uses_models))
        .collect();
    let [chosen @ PlannedSample { fixed_votes: None, .. }, alone, ..] = designs[..] else {
        return Err(Error::invalid(
            "this is too little for a sample of two contexts. Allow more, or assume shorter forms.",
        ));
    };

    let judgments = |design: PlannedSample| Some(design.spending.judgments.clamp(10, 1_000_000) as u32);
    let (judgments, width) = match goal {
        SampleGoal::Width(width) => (judgments(alone).max(judgments(chosen)), Some(width)),
        SampleGoal::Judgments(given) => {
            (Some(given as u32), settings.width.filter(|_| request.goal.is_none()))
        }
        SampleGoal::Money(_) => (judgments(chosen), None),
    };
    let mut sizing = SampleSizing {
        format: FORMAT,
        goal,
        notice: basis.notice.filter(|_| pilot.is_some()),
        assumptions: pilot.is_none().then_some(assumed),
        piloted_contexts: pilot.map(|it| it.whole.rated_contexts),
        table_rows: planner.table_rows,
        is_on_scale,
        budget: planner.budget,
        settings: SampleSettings { judgments, width, ..settings.clone() },
        designs,
        findings: Vec::new(),
        warnings: Vec::new(),
        methods: String::new(),
    };
    sizing.findings = prose::findings(&sizing);
    sizing.warnings = prose::warnings(&sizing);
    sizing.methods = prose::methods(&sizing, &basis.subject);
    Ok(sizing)
}

impl SampleRequest {
    fn check(&self, goal: SampleGoal) -> Result<()> {
        match goal {
            SampleGoal::Money(money) => check_number("the money", money, 0.0..=1e9)?,
            SampleGoal::Judgments(judgments) => check_number("the judgments", judgments as f64, 10.0..=1e6)?,
            SampleGoal::Width(width) => check_number("the interval's width", width, 0.001..=1e6)?,
        }
        check_number("the table's rows", self.rows.unwrap_or(2) as f64, 2.0..=1e9)?;
        check_number(
            "the raters for each item",
            self.fixed_votes.unwrap_or(1) as f64,
            1.0..=MAX_RATERS as f64,
        )?;
        self.assumptions.check()
    }
}

impl SampleBasis {
    /// For a pilot that is only files.
    pub fn of_files(subject: String, estimates: TableEstimates) -> Self {
        let (rows, contexts) = (estimates.whole.rows, estimates.contexts);
        let rows_beside = rows as f64 / contexts.max(1) as f64;
        let table = TableShape { rows, contexts, rows_beside, has_models: !estimates.models.is_empty() };
        Self { subject, table: Some(table), estimates: Some(estimates), ..Self::default() }
    }
}

impl Planner<'_> {
    /// `None` if there is not enough for two contexts.
    fn for_goal(
        &self,
        goal: SampleGoal,
        fixed_votes: Option<usize>,
        uses_models: bool,
    ) -> Option<PlannedSample> {
        let design = |contexts| self.design(contexts, fixed_votes, uses_models);
        let most = self.most_contexts();
        let within =
            |votes: f64| (votes / (self.votes_per_row(fixed_votes) * self.rows_per_context) + 1e-9) as usize;
        let contexts = match goal {
            SampleGoal::Money(money) => within(self.budget.items_for(money)),
            SampleGoal::Judgments(judgments) => within((judgments / self.measures) as f64),
            SampleGoal::Width(width) => {
                (ENOUGH_CLUSTERS..most).find(|&it| design(it).width <= width).unwrap_or(most)
            }
        };
        (contexts.min(most) >= 2).then(|| design(contexts.min(most)))
    }

    fn most_contexts(&self) -> usize {
        let rows = self.table_rows.map_or(MAX_ASKED_ROWS, |rows| rows.min(MAX_ASKED_ROWS));
        (rows as f64 / self.rows_per_context + 1e-9) as usize
    }

    fn votes_per_row(&self, fixed_votes: Option<usize>) -> f64 {
        fixed_votes.map_or(self.settings.votes_per_row(), |votes| votes as f64)
    }

    fn design(&self, contexts: usize, fixed_votes: Option<usize>, uses_models: bool) -> PlannedSample {
        let rows = contexts as f64 * self.rows_per_context;
        let votes = (rows * self.votes_per_row(fixed_votes)).round() as usize;
        let spending = Spending { judgments: votes * self.measures, ..self.budget.in_full_forms(votes) };

        let SampleSettings { repeated_share, repeated_votes, .. } = *self.settings;
        let of_sample = 1.0 - repeated_share + repeated_share / f64::from(repeated_votes);
        let rated_share = self.table_rows.map_or(0.0, |all| (rows / all as f64).min(1.0));
        let effort = Effort {
            rows,
            contexts: contexts as f64,
            people: spending.included.max(fixed_votes.unwrap_or(1)) as f64,
            noise_left: fixed_votes.map_or(of_sample, |votes| 1.0 / votes as f64),
            models_share: if uses_models { 1.0 - rated_share } else { 0.0 },
        };
        PlannedSample {
            fixed_votes,
            uses_models,
            contexts,
            rows: rows.round() as usize,
            spending,
            width: self.scatters.iter().map(|scatter| scatter.width(effort)).fold(0.0, f64::max),
            is_at_limit: contexts >= self.most_contexts(),
        }
    }
}
